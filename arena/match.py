"""A match: who plays whom, in which order, and when to stop.

Games are counted in the order of their ids, whichever finishes first, and each is seeded by its
id. So neither the number of workers nor an interruption changes the result.
"""

import contextlib
import dataclasses
import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..base.errors import InputError
from ..games.registry import load_game
from ..games.rules import rules_of
from ..parallel import open_workers
from ..parallel.jobs import Workers
from ..protocol.client import client_class, default_protocol
from ..search.player import Player
from .engine_config import EngineConfig, parse_engine_config, with_names
from .openings import RANDOM, Openings
from .referee import Adjudication
from .results import GameSummary, Results, Standings
from .statistics import Sprt
from .worker import FinishedGame, GameJob, MatchWorker, naming_engine

if TYPE_CHECKING:
    from .store import Store

_GAMES_BEFORE_A_LOOK = 20
_FAULTS_TO_TELL = 10


@dataclass(frozen=True)
class MatchSettings:
    """All that must stay the same when a match is resumed."""

    game: str
    engines: Sequence[EngineConfig]
    gauntlet: bool = False  # only the first engine meets the others
    seed: int = 1
    openings: str = RANDOM
    opening_plies: int | None = None
    in_order: bool = False
    adjudication: Adjudication = field(default_factory=Adjudication)
    sprt: Sprt | None = None
    until_clear: float | None = None  # stop once the first engine's interval excludes this score


class Match:
    def __init__(self, settings: MatchSettings, games: int) -> None:
        """`games` is for each pairing. Whatever can be refused without playing is refused here."""
        self.settings, self.game = settings, load_game(settings.game)
        self.engines = with_names(settings.engines)
        count = len(self.engines)
        if count < 2:
            raise InputError("a match needs two engines; give --engine for each")
        if count > 2 and (settings.sprt or settings.until_clear is not None):
            raise InputError("--sprt and --until-clear are for a match of two engines")
        if settings.sprt:
            settings.sprt.check()
        for engine in self.engines:
            with naming_engine(engine):
                self._check(engine)
        everyone = list(itertools.combinations(range(count), 2))
        self.pairings = everyone[: count - 1] if settings.gauntlet else everyone
        self._games, self.total = games, games * len(self.pairings)
        rules_of(self.game).call.compile()
        order = None if settings.in_order else settings.seed
        rounds = (games + 1) // 2
        self._openings = Openings(
            self.game, settings.openings, settings.opening_plies, order, rounds
        )
        self.standings = Standings(count)
        self.verdict: str | None = None  # why it stopped early
        self.last_id = 0  # of the games that count
        self._is_stopped = False
        self._faults = 0
        self._warned: set[str] = set()

    def _check(self, engine: EngineConfig) -> None:
        if engine.command:
            client = client_class(engine.protocol or default_protocol(self.game))
            client.check(self.game, engine.limits)
            engine.find_command()
        else:
            Player({**engine.options, "Game": self.settings.game})

    @property
    def is_finished(self) -> bool:
        return self.verdict is not None or self.standings.games == self.total

    def includes(self, game_id: int) -> bool:
        """Whether the game is one of those asked for. Ids do not depend on how many that is."""
        pair, second = divmod(game_id - 1, 2)
        return 2 * (pair // len(self.pairings)) + second < self._games

    def rename(self, player: int, name: str) -> None:
        self.engines[player] = dataclasses.replace(self.engines[player], name=name)

    def stop(self) -> None:
        """From a callback: `play` returns once the game that it waits for is counted."""
        self._is_stopped = True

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
        store: "Store | None" = None,
        on_counted: Callable[[], None] = lambda: None,
        on_finished: Callable[[FinishedGame], None] = lambda _: None,
        keeps_log: bool = False,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Count the stored games, and play the rest. `notify` gets forfeits and warnings."""
        settings = self.settings
        worker = MatchWorker(
            settings.game, self.engines, settings.adjudication, settings.seed, keeps_log
        )
        missing = (it for it in self._ids() if not (store and store.outcome(it)))
        early: dict[int, GameSummary] = {}
        with contextlib.closing(
            workers.map(MatchWorker.play, worker, map(self._job, missing))
        ) as new:
            for game_id in self._ids():
                outcome = early.pop(game_id, None) or (store and store.outcome(game_id))
                while not outcome:
                    played = next(new)
                    if store:
                        store.add(played)
                    on_finished(played)
                    self._warn(played.warnings, notify)
                    self._tell_fault(played, notify)
                    early[played.summary.id] = played.summary
                    outcome = early.pop(game_id, None)
                self.standings.add(outcome)
                self.last_id = game_id
                self.verdict = self._verdict()
                self._warn(self._repetition_warnings(), notify)
                on_counted()
                if self.verdict or self._is_stopped:
                    break

    def _warn(self, warnings: Sequence[str], notify: Callable[[str], None]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                notify(f"warning: {warning}")

    def _tell_fault(self, played: FinishedGame, notify: Callable[[str], None]) -> None:
        game = played.summary
        self._faults += bool(game.fault)
        if game.fault and self._faults <= _FAULTS_TO_TELL:
            names = " v ".join(self.engines[player].name for player in game.players)
            notify(f"game {game.id}, {names}: {json.loads(played.record)['reason']}")

    def _repetition_warnings(self) -> list[str]:
        """Small games repeat now and then by chance, which is no cause for a warning."""
        pairs = self.standings.games // 2
        if self.standings.repeated_pairs < max(pairs / 4, 1):
            return []
        return [
            "the games repeat, and only distinct pairs count as evidence;"
            " give more --openings, or more --opening-plies"
        ]

    def _verdict(self) -> str | None:
        settings, results = self.settings, self.standings.totals[0]
        if results.games % 2:
            return None
        if settings.sprt and (accepted := settings.sprt.verdict(results.evidence)):
            return accepted
        if settings.until_clear is not None and results.games >= _GAMES_BEFORE_A_LOOK:
            found = results.estimate
            if not found.low <= settings.until_clear <= found.high:
                return "above" if found.low > settings.until_clear else "below"
        return None


def play_match(
    game: str,
    first: EngineConfig | str,
    second: EngineConfig | str,
    games: int,
    *,
    workers: Workers | None = None,
    **settings: Any,
) -> Results:
    """The first player's results in a match that is not stored.

    A player is an `EngineConfig`, or what `--engine` takes. `settings` go to `MatchSettings`.
    """
    engines = [parse_engine_config(it) if isinstance(it, str) else it for it in (first, second)]
    match = Match(MatchSettings(game, engines, **settings), games)
    match.play(workers or open_workers())
    return match.standings.totals[0]
