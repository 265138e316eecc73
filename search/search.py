"""What every kind of search is given, and what it gives back."""

import functools
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from ..evaluators.evaluator import Evaluator
from ..evaluators.wdl import Wdl
from ..games.game import AnyGame
from ..games.state import State
from ..jit.call import Call
from .control import Control
from .limits import Limits
from .parameters import SearchParameters, parameters_for
from .scores import Score
from .tables.probe import Prober
from .techniques import Techniques, parse_techniques


class Setup(NamedTuple):
    game: AnyGame
    evaluator: Evaluator
    techniques: Techniques
    parameters: SearchParameters
    megabytes: int
    threads: int
    prober: Prober | None = None  # of the endgame tables

    @classmethod
    def create(
        cls, game: AnyGame, evaluator: Evaluator, techniques: str, megabytes: int, threads: int
    ) -> "Setup":
        """`techniques` changes the game's own choice."""
        parameters = parameters_for(game)
        chosen = parse_techniques(f"{parameters.techniques} {techniques}")
        return cls(game, evaluator, chosen, parameters, megabytes, threads)


class Job(NamedTuple):
    state: State
    moves: list[int]  # to choose from; never empty
    limits: Limits
    control: Control
    line_count: int
    rng: random.Random
    is_watched: bool = True  # or only the last report is wanted
    lists_untried: bool = False  # whether MCTS also gives lines for moves that it has not tried


class Line(NamedTuple):
    score: Score
    moves: tuple[int, ...]  # the move, then the play that is expected
    visits: int = 0  # Monte Carlo search only, like the next three
    win_rate: float | None = None
    prior: float | None = None
    lead: float | None = None  # in points, from a net that counts them

    def win_chance(self, wdl: Wdl) -> float:
        return self.score.win_chance(wdl) if self.win_rate is None else self.win_rate


class Report(NamedTuple):
    lines: tuple[Line, ...]  # the best first
    depth: int
    seldepth: int = 0
    nodes: int = 0
    hashfull: int = 0  # in thousandths
    is_exact: bool = False  # the scores hold whatever the depth
    seconds: float = 0
    choice: Line | None = None  # what a level plays, if that is not the first line

    @property
    def line(self) -> Line:
        """The line of the move to play."""
        return self.choice or self.lines[0]

    @property
    def move(self) -> int:
        return self.line.moves[0]

    @property
    def score(self) -> Score:
        return self.line.score


class Search(ABC):
    has_depth: ClassVar[bool] = True  # or its effort is counted in nodes alone
    node_cost = 1  # about how many playouts a node's time would pay for

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @functools.cached_property
    def calls(self) -> list[Call]:
        """What to compile."""
        return []

    def new_game(self) -> None:  # noqa: B027 - most searches remember nothing
        """Forget all that was learned, so that the next search repeats exactly."""

    @abstractmethod
    def run(self, job: Job) -> Iterator[Report]:
        """Yield ever better reports, at least one, until a limit is reached or it is halted."""
