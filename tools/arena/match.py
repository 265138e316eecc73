"""A match: who plays whom, in which order, and when to stop.

Games are counted in the order of their ids, whichever finishes first, and each is seeded by its
id. So neither the number of workers nor an interruption changes the result.
"""

import contextlib
import dataclasses
import itertools
import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...base.arguments import argument
from ...base.errors import error_context
from ...base.results import Notify
from ...games.registry import GameSource
from ...games.rules import rules_of
from ...protocol.client import client_class
from ...search.player import Player
from ..parallel import open_workers
from ..parallel.jobs import Workers
from .engine_config import EngineConfig, with_names
from .openings import Openings
from .results import GameSummary, Results, Standings
from .settings import MatchSettings
from .worker import FinishedGame, GameJob, MatchWorker

_DEFAULT_GAMES, _DEFAULT_SPRT_GAMES = 100, 40_000
_MIN_GAMES_UNTIL_CLEAR = 20
_MAX_FORFEITS_REPORTED = 10


class Match:
    def __init__(
        self, settings: MatchSettings, games: int | None = None, notify: Notify = lambda _: None
    ) -> None:
        """`games` is for each pairing. All that can be checked without playing is checked here."""
        if games is None:
            games = _DEFAULT_SPRT_GAMES if settings.sprt else _DEFAULT_GAMES
        self.settings, self.game, self._notify = settings, settings.loaded_game, notify
        self.engines = with_names(settings.configs)
        count = len(self.engines)
        for engine in self.engines:
            with error_context(f"engine {engine.name}"):
                self._check(engine)
        round_robin = list(itertools.combinations(range(count), 2))
        self.pairings = round_robin[: count - 1] if settings.gauntlet else round_robin
        self._games, self.total = games, games * len(self.pairings)
        rules_of(self.game).call.compile()
        source, plies = str(settings.openings), settings.opening_plies
        seed = None if settings.in_order else settings.seed
        self._openings = Openings(self.game, source, plies, seed, rounds=(games + 1) // 2)
        self.standings = Standings(count)
        self.verdict: str | None = None  # why it stopped early, if it did
        self.last_id = 0  # the id of the last game counted
        self._faults = 0
        self._warned: set[str] = set()

    def _check(self, engine: EngineConfig) -> None:
        if engine.command:
            client_class(engine.protocol or self.game.default_protocol).check(self.game)
            engine.find_command()
        else:
            Player(engine.player_options(self.game) | {"Hash": 1})

    @property
    def is_finished(self) -> bool:
        return self.verdict is not None or self.standings.games == self.total

    def includes(self, game_id: int) -> bool:
        """Whether the game is one of those asked for. Ids do not depend on how many that is."""
        pair, second = divmod(game_id - 1, 2)
        return 0 <= 2 * (pair // len(self.pairings)) + second < self._games

    def rename(self, player: int, name: str) -> None:
        self.engines[player] = dataclasses.replace(self.engines[player], name=name)

    def _ids(self) -> Iterator[int]:
        return filter(self.includes, range(1, (self._games + 1) * len(self.pairings) + 1))

    def players_of(self, game_id: int) -> tuple[int, int]:
        pair, is_second = divmod(game_id - 1, 2)
        one, other = self.pairings[pair % len(self.pairings)]
        return (other, one) if is_second else (one, other)

    def _job(self, game_id: int) -> GameJob:
        number = (game_id - 1) // 2 // len(self.pairings)
        return GameJob(game_id, number, self.players_of(game_id), self._openings[number])

    def play(
        self,
        workers: Workers,
        earlier: Mapping[int, GameSummary] | None = None,
        on_counted: Callable[[], None] = lambda: None,
        on_finished: Callable[[FinishedGame], None] = lambda _: None,
        keeps_log: bool = False,
        deadline: float = math.inf,
    ) -> None:
        """Count the `earlier` games, and play the rest.

        It starts no pair of games but the first that would end after `deadline`.
        """
        worker = MatchWorker(self.settings, self.engines, keeps_log)
        earlier = earlier or {}
        unplayed = (game_id for game_id in self._ids() if game_id not in earlier)
        jobs = map(self._job, self._in_time(unplayed, deadline))
        uncounted = dict(earlier)  # and those that finish before a game with a lower id
        with contextlib.closing(workers.map(MatchWorker.play, worker, jobs)) as finished:
            for game_id in self._ids():
                while game_id not in uncounted:
                    if not (played := next(finished, None)):
                        return  # the time is up
                    on_finished(played)
                    self._report_problems(played)
                    uncounted[played.summary.id] = played.summary
                self.standings.add(uncounted.pop(game_id))
                self.last_id, self.verdict = game_id, self._verdict()
                # Small games repeat now and then by chance, so warn only from a quarter up.
                pairs = self.standings.games // 2
                if self.standings.repeated_pairs >= max(pairs / 4, 1):
                    self.warn(
                        "the games repeat, and only distinct pairs count as evidence; give more"
                        f" {argument('openings')}, or more {argument('opening_plies')}"
                    )
                on_counted()
                if self.verdict:
                    break

    def _in_time(self, ids: Iterator[int], deadline: float) -> Iterator[int]:
        began = time.monotonic()
        for started, game_id in enumerate(ids):
            now, counted = time.monotonic(), self.standings.games
            seconds_a_game = (now - began) / max(counted, 1)
            pair_ends = now + seconds_a_game * (started - counted + 2)
            if started and started % 2 == 0 and pair_ends > deadline:
                return
            yield game_id

    def warn(self, warning: str) -> None:
        """Each warning is given once."""
        if warning not in self._warned:
            self._warned.add(warning)
            self._notify(f"warning: {warning}")

    def _report_problems(self, played: FinishedGame) -> None:
        for warning in played.warnings:
            self.warn(warning)
        game = played.summary
        if game.fault and self._faults < _MAX_FORFEITS_REPORTED:
            self._faults += 1
            names = " v ".join(self.engines[player].name for player in game.players)
            self._notify(f"game {game.id}, {names}: {played.reason}")

    def _verdict(self) -> str | None:
        settings, results = self.settings, self.standings.totals[0]
        if results.games % 2:
            return None
        if settings.test and (accepted := settings.test.verdict(results.effective_pairs)):
            return accepted
        if (score := settings.score_to_clear) and results.games >= _MIN_GAMES_UNTIL_CLEAR:
            found = results.estimate
            if not found.low <= score <= found.high:
                return "above" if found.low > score else "below"
        return None


def play_match(
    game: GameSource,
    first: EngineConfig | str,
    second: EngineConfig | str,
    games: int,
    *,
    workers: Workers | None = None,
    deadline: float = math.inf,
    on_games: Callable[[int], None] = lambda _: None,
    **settings: Any,
) -> Results:
    """Play a match without storing it, and return the first engine's results.

    An engine is an `EngineConfig`, or its keys as text. `settings` go to `MatchSettings`.
    """
    match = Match(MatchSettings(game, [first, second], **settings), games)
    results = match.standings.totals[0]
    match.play(
        workers or open_workers(), on_counted=lambda: on_games(results.games), deadline=deadline
    )
    return results
