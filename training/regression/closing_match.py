"""The short match after a training, which shows what the new model has gained."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

from ...arena.engine_config import EngineConfig
from ...arena.match import Match
from ...arena.results import Results
from ...arena.settings import MatchSettings
from ...parallel.jobs import Workers
from ...search.limits import Limits

TIME_SHARE = 0.04  # of a training's time limit
_MIN_GAMES = 20  # even when the time is up


class ClosingMatch(NamedTuple):
    opponent: str
    opponent_options: dict[str, str]
    search: str  # the new model's
    depth: int
    opening_plies: int | None = None

    @classmethod
    def against(cls, evaluator: str) -> Self:
        return cls(evaluator, {"Search": "alphabeta", "Evaluator": evaluator}, "alphabeta", 4)

    @classmethod
    def against_random(cls) -> Self:
        return cls("random", {"Search": "random"}, "greedy", depth=1, opening_plies=0)

    def play(
        self,
        game_spec: str,
        model: Path,
        games: int,
        seconds: float,
        workers: Workers,
        on_games: Callable[[int], None],
    ) -> Results:
        """The model's results. The clock starts after the first game, which may have to compile."""
        sides = {"Search": self.search, "Evaluator": str(model.absolute())}, self.opponent_options
        engines = [EngineConfig(limits=Limits(depth=self.depth), options=side) for side in sides]
        match = Match(MatchSettings(game_spec, engines, opening_plies=self.opening_plies), games)
        results, deadline = match.standings.totals[0], math.inf

        def on_counted() -> None:
            nonlocal deadline
            on_games(results.games)
            if results.games == 1:
                deadline = time.monotonic() + seconds
            is_enough = results.games >= _MIN_GAMES and results.games % 2 == 0
            if is_enough and time.monotonic() > deadline:
                match.stop()

        match.play(workers, on_counted=on_counted)
        return results
