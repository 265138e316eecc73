"""A match: who plays whom, in which order, and when to stop.

Games are counted in the order of their ids, whichever finishes first, and each is seeded by its
id. So neither the number of workers nor an interruption changes the result.
"""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...base.arguments import argument
from ...base.errors import error_context
from ...base.results import Notify
from ...games.game import AnyGame
from ...games.registry import GameSource
from ...games.rules import rules_of
from ...protocol.client import client_class
from ...search.agent import load_agent
from ...search.player import Player
from ..parallel import open_workers
from ..parallel.jobs import Workers
from .engine_config import EngineConfig, with_names
from .players import ILLEGAL_LINE
from .results import GameSummary, Results, Scoreboard
from .schedule import LineUp, MatchSchedule
from .settings import MatchSettings
from .worker import FinishedGame, GameJob, MatchWorker

_DEFAULT_GAMES, _DEFAULT_SPRT_GAMES = 100, 40_000
_MAX_FORFEITS_REPORTED = 10


class Notices:
    """Tells the user of each warning once, and of the first forfeits."""

    def __init__(self, notify: Notify) -> None:
        self._notify, self._warned, self._forfeits = notify, set[str](), 0

    def warn(self, warning: str) -> None:
        # Each worker finds its own example of an engine's illegal line.
        subject = "".join(warning.partition(ILLEGAL_LINE)[:2])
        if subject not in self._warned:
            self._warned.add(subject)
            self._notify(f"warning: {warning}")

    def report(self, played: FinishedGame, names: Sequence[str]) -> None:
        for warning in played.warnings:
            self.warn(warning)
        game = played.summary
        if game.fault and self._forfeits < _MAX_FORFEITS_REPORTED:
            self._forfeits += 1
            players = " v ".join(names[player] for player in game.players)
            self._notify(f"game {game.id}, {players}: {played.reason}")


def check_engine(engine: EngineConfig, game: AnyGame) -> None:
    """As far as that needs no other process."""
    if engine.command:
        client_class(engine.protocol or game.default_protocol).check(game)
        engine.find_command()
    elif engine.agent:
        load_agent(engine.agent)
    else:
        Player(engine.player_options(game) | {"Hash": 1})


class Match:
    def __init__(
        self, settings: MatchSettings, games: int | None = None, notify: Notify = lambda _: None
    ) -> None:
        """`games` is for each pairing. All that can be checked without playing is checked here."""
        if games is None:
            games = _DEFAULT_SPRT_GAMES if settings.sprt else _DEFAULT_GAMES
        self.settings, self.game, self._games = settings, settings.loaded_game, games
        self.notices = Notices(notify)
        self.line_up(with_names(settings.configs))
        for engine in self.engines:
            with error_context(f"engine {engine.name}"):
                check_engine(engine, self.game)
        self.total = games * len(self.board.schedule.pairings)
        rules_of(self.game).call.compile()
        self._openings = settings.openings_for(rounds=(games + 1) // 2)
        self.last_id = 0  # the id of the last game counted

    def line_up(
        self, engines: Sequence[EngineConfig], earlier: Sequence[LineUp] = (), first: int = 0
    ) -> None:
        """Before any game is counted, a store may give the engines its names and its order."""
        settings, self.engines = self.settings, list(engines)
        self.board = Scoreboard(
            self.game.spec,
            self.game.sides,
            [engine.name for engine in engines],
            MatchSchedule(len(engines), settings.gauntlet, earlier),
            settings.seed,
            settings.test,
            settings.score_to_clear,
            first,
        )
        self.standings = self.board.standings

    @property
    def is_finished(self) -> bool:
        return self.board.verdict is not None or self.standings.games == self.total

    def includes(self, game_id: int) -> bool:
        """Whether the game is one of those asked for."""
        return self.board.schedule.includes(game_id, self._games)

    def _ids(self) -> Iterator[int]:
        return self.board.schedule.ids(self._games)

    def _job(self, game_id: int) -> GameJob:
        fixture = self.board.schedule[game_id]
        return GameJob(game_id, fixture.round, fixture.players, self._openings[fixture.round])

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
                    self.notices.report(played, self.board.names)
                    uncounted[played.summary.id] = played.summary
                self.standings.add(uncounted.pop(game_id))
                self.standings.update_history()
                self.board.judge()
                self.last_id = game_id
                # Small games repeat now and then by chance, so warn only from a quarter up.
                pairs = self.standings.games // 2
                if self.standings.repeated_pairs >= max(pairs / 4, 1):
                    self.notices.warn(
                        "the games repeat, and only distinct pairs count as evidence; give more"
                        f" {argument('openings')}, or more {argument('opening_plies')}"
                    )
                on_counted()
                if self.board.verdict:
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
