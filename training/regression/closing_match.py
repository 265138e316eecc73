"""The short match after a training, which shows what the new model has gained."""

import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from ...arena.engine_syntax import parse_engine_config
from ...arena.match import Match
from ...arena.results import Results
from ...arena.settings import MatchSettings
from ...evaluators.registry import EvaluatorSource, evaluator_label
from ...games.registry import GameSource
from ...parallel.jobs import Workers

TIME_SHARE = 0.04  # of a training's time limit
_MIN_GAMES = 20  # even when the time is up


class ClosingMatch(NamedTuple):
    opponent: str
    opponent_keys: Mapping[str, object]
    search: str  # the new model's
    depth: int
    opening_plies: int | None = None

    @classmethod
    def against(cls, evaluator: EvaluatorSource) -> Self:
        keys = {"option.Search": "alphabeta", "option.Evaluator": evaluator}
        return cls(evaluator_label(evaluator), keys, "alphabeta", 4)

    @classmethod
    def against_random(cls) -> Self:
        return cls("random", {"option.Search": "random"}, "greedy", depth=1, opening_plies=0)

    def play(
        self,
        game_spec: GameSource,
        model: Path,
        games: int,
        seconds: float,
        workers: Workers,
        on_games: Callable[[int], None],
    ) -> Results:
        """The model's results. The clock starts after the first game, which may have to compile."""
        ours = {"option.Search": self.search, "option.Evaluator": model.absolute()}
        engines = [
            parse_engine_config({"depth": self.depth}, it) for it in (ours, self.opponent_keys)
        ]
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
