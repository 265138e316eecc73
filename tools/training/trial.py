"""The matches that a training plays, to test what it has learned."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...evaluators.registry import EvaluatorSource, evaluator_label
from ...games.registry import GameSource
from ...search.limits import Limits
from ...search.seats import TRAINING_TECHNIQUES
from ..arena.engine_config import EngineConfig
from ..arena.match import play_match
from ..arena.results import Results
from ..parallel.jobs import Workers

_MAX_PLIES = 600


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
