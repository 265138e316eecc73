"""The matches that a training plays, to test what it has learned."""

import math
import random
import time
from collections.abc import Callable
from typing import NamedTuple

from ...base.arguments import argument, is_command_line
from ...base.results import Fields
from ...evaluators.registry import EvaluatorSource, evaluator_label
from ...games.registry import GameSource
from ...games.state import random_game
from ...search.limits import Limits
from ...search.seats import TRAINING_TECHNIQUES
from ..arena.engine_config import EngineConfig
from ..arena.match import play_match
from ..arena.results import Results
from ..parallel.jobs import Workers
from .settings import TrainingSettings

_MAX_PLIES = 600
# The last match, against untrained MCTS. Playouts gain more from time than a shallow search does,
# so its moves are as long as the fewest games allow.
_MCTS_SHARE, _MOST_MCTS_SECONDS = 0.04, 120  # of a training's time
_MCTS_GAMES, _FEWEST_MCTS_GAMES = 20, 12
_SHORTEST_MOVE_MS, _LONGEST_MOVE_MS = 4, 100
_TYPICAL_PLIES_AT_MOST = 150  # random games are far longer than real ones where pieces move


def engine(evaluator: EvaluatorSource, limits: Limits, search: str = "alphabeta") -> EngineConfig:
    options = {"Evaluator": evaluator_label(evaluator), "Search": search}
    if not limits.is_timed:
        options |= {"Techniques": TRAINING_TECHNIQUES, "Hash": "1"}
    return EngineConfig(limits=limits, options=options, evaluator=evaluator)


class Trial(NamedTuple):
    game: GameSource
    ours: EngineConfig
    theirs: EngineConfig
    opening_plies: int | None = None

    def compile(self) -> None:
        """Call it before the clock starts, with any weights of the right shape."""
        play_match(self.game, self.ours, self.theirs, 1, max_plies=1)

    def play(
        self,
        games: int,
        workers: Workers,
        deadline: float = math.inf,
        seed: int = 1,
        until_clear: float | None = None,
        on_games: Callable[[int], None] = lambda _: None,
    ) -> Results:
        """Our results, in as many of the `games` as end by the deadline, and at least two."""
        return play_match(
            self.game,
            self.ours,
            self.theirs,
            games,
            workers=workers,
            deadline=deadline,
            on_games=on_games,
            seed=seed,
            opening_plies=self.opening_plies,
            max_plies=_MAX_PLIES,
            until_clear=until_clear,
        )


def mcts_reserve(seconds: float) -> float:
    """What a budget of so many seconds keeps back for `against_mcts`."""
    return min(_MCTS_SHARE * seconds, _MOST_MCTS_SECONDS)


def against_mcts(
    settings: TrainingSettings, workers: Workers, budget: float, spent: float
) -> tuple[Fields, str]:
    """Play `out` against what a user has with no training. Returns the figures, and a last line.

    The training had a `budget` of so many seconds, which may be infinite, and has `spent` some.
    """
    seconds = mcts_reserve(budget) if budget < math.inf else max(mcts_reserve(spent), 1)
    typical = random_game(settings.loaded_game, random.Random(0), _TYPICAL_PLIES_AT_MOST)
    moves = _FEWEST_MCTS_GAMES * typical.plies
    affordable = int(1000 * seconds * workers.count / max(moves, 1))
    milliseconds = min(max(affordable, _SHORTEST_MOVE_MS), _LONGEST_MOVE_MS)
    limits = Limits(movetime=milliseconds / 1000)
    ours = engine(settings.path.absolute(), limits, "auto")
    trial = Trial(settings.game, ours, engine("none", limits, "mcts"))

    def show(games: int) -> None:
        settings.listener.update("against untrained MCTS", games, _MCTS_GAMES)

    show(0)
    trial.compile()
    results = trial.play(_MCTS_GAMES, workers, time.monotonic() + seconds, on_games=show)
    found = Fields(games=results.games, score=results.score, movetime=milliseconds)
    line = f"untrained MCTS at {milliseconds} ms a move: {results}"
    if results.losses > results.wins:
        return found, f"it loses to {line}; {_advice(settings)}"
    return found, f"against {line}"


def _advice(settings: TrainingSettings) -> str:
    remedies = [f"a longer training with {argument('minutes')}"]
    if settings.loaded_game.board and settings.kind != "alphazero":
        command = "anyply train alphazero" if is_command_line() else 'anyply.train("alphazero")'
        remedies.append(f"`{command}`")
    return f"try {', or '.join(remedies)}; until then use Search=mcts and Evaluator=none"
