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
from ..parallel.jobs import Workers, open_workers
from ..protocol.client import client_class, usual_protocol
from ..search.player import Player
from .entrant import Entrant, parse_entrant, with_names
from .openings import RANDOM, Openings
from .referee import Adjudication
from .statistics import Sprt
from .tally import Outcome, Standings, Tally
from .venue import Fixture, Played, Venue, blaming

if TYPE_CHECKING:
    from .store import Store

_GAMES_BEFORE_A_LOOK = 20
_FAULTS_TO_TELL = 10


@dataclass(frozen=True)
class Terms:
    """All that must stay the same when a match is resumed."""

    game: str
    entrants: Sequence[Entrant]
    gauntlet: bool = False  # only the first entrant meets the others
    seed: int = 1
    openings: str = RANDOM
    opening_plies: int | None = None
    in_order: bool = False
    adjudication: Adjudication = field(default_factory=Adjudication)
    sprt: Sprt | None = None
    until_clear: float | None = None  # stop once the first entrant's interval excludes this score


class Match:
    def __init__(self, terms: Terms, games: int) -> None:
        """`games` is for each pairing. Whatever can be refused without playing is refused here."""
        self.terms, self.game = terms, load_game(terms.game)
        self.entrants = with_names(terms.entrants)
        count = len(self.entrants)
        if count < 2:
            raise InputError("a match needs two engines; give --engine for each")
        if count > 2 and (terms.sprt or terms.until_clear is not None):
            raise InputError("--sprt and --until-clear are for a match of two engines")
        if terms.sprt:
            terms.sprt.check()
        for entrant in self.entrants:
            with blaming(entrant):
                self._check(entrant)
        everyone = list(itertools.combinations(range(count), 2))
        self.pairings = everyone[: count - 1] if terms.gauntlet else everyone
        self._games, self.total = games, games * len(self.pairings)
        rules_of(self.game).call.compile()
        order = None if terms.in_order else terms.seed
        rounds = (games + 1) // 2
        self._openings = Openings(self.game, terms.openings, terms.opening_plies, order, rounds)
        self.standings = Standings(count)
        self.verdict: str | None = None  # why it stopped early
        self.last_id = 0  # of the games that count
        self._is_stopped = False
        self._faults = 0
        self._warned: set[str] = set()

    def _check(self, entrant: Entrant) -> None:
        if entrant.command:
            client = client_class(entrant.protocol or usual_protocol(self.game))
            client.check(self.game, entrant.limits)
            entrant.find_command()
        else:
            Player({**entrant.options, "Game": self.terms.game})

    @property
    def is_finished(self) -> bool:
        return self.verdict is not None or self.standings.games == self.total

    def includes(self, game_id: int) -> bool:
        """Whether the game is one of those asked for. Ids do not depend on how many that is."""
        pair, second = divmod(game_id - 1, 2)
        return 2 * (pair // len(self.pairings)) + second < self._games

    def rename(self, player: int, name: str) -> None:
        self.entrants[player] = dataclasses.replace(self.entrants[player], name=name)

    def stop(self) -> None:
        """From a callback: `play` returns once the game that it waits for is counted."""
        self._is_stopped = True

    def _ids(self) -> Iterator[int]:
        return filter(self.includes, range(1, (self._games + 1) * len(self.pairings) + 1))

    def players_of(self, game_id: int) -> tuple[int, int]:
        pair, is_second = divmod(game_id - 1, 2)
        one, other = self.pairings[pair % len(self.pairings)]
        return (other, one) if is_second else (one, other)

    def _fixture(self, game_id: int) -> Fixture:
        number = (game_id - 1) // 2 // len(self.pairings)
        return Fixture(game_id, number, self.players_of(game_id), self._openings[number])

    def play(
        self,
        workers: Workers,
        store: "Store | None" = None,
        on_count: Callable[[], None] = lambda: None,
        on_played: Callable[[Played], None] = lambda _: None,
        keeps_log: bool = False,
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Count the games that `store` has, and play the rest. `say` gets forfeits and warnings."""
        terms = self.terms
        venue = Venue(terms.game, self.entrants, terms.adjudication, terms.seed, keeps_log)
        missing = (it for it in self._ids() if not (store and store.outcome(it)))
        early: dict[int, Outcome] = {}
        with contextlib.closing(workers.map(Venue.play, venue, map(self._fixture, missing))) as new:
            for game_id in self._ids():
                outcome = early.pop(game_id, None) or (store and store.outcome(game_id))
                while not outcome:
                    played = next(new)
                    if store:
                        store.add(played)
                    on_played(played)
                    self._warn(played.warnings, say)
                    self._tell_fault(played, say)
                    early[played.outcome.id] = played.outcome
                    outcome = early.pop(game_id, None)
                self.standings.add(outcome)
                self.last_id = game_id
                self.verdict = self._verdict()
                self._warn(self._repetition_warnings(), say)
                on_count()
                if self.verdict or self._is_stopped:
                    break

    def _warn(self, warnings: Sequence[str], say: Callable[[str], None]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                say(f"warning: {warning}")

    def _tell_fault(self, played: Played, say: Callable[[str], None]) -> None:
        game = played.outcome
        self._faults += bool(game.fault)
        if game.fault and self._faults <= _FAULTS_TO_TELL:
            names = " v ".join(self.entrants[player].name for player in game.players)
            say(f"game {game.id}, {names}: {json.loads(played.record)['reason']}")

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
        terms, tally = self.terms, self.standings.totals[0]
        if tally.games % 2:
            return None
        if terms.sprt and (accepted := terms.sprt.verdict(tally.evidence)):
            return accepted
        if terms.until_clear is not None and tally.games >= _GAMES_BEFORE_A_LOOK:
            found = tally.estimate
            if not found.low <= terms.until_clear <= found.high:
                return "above" if found.low > terms.until_clear else "below"
        return None


def play_match(
    game: str,
    first: Entrant | str,
    second: Entrant | str,
    games: int,
    *,
    workers: Workers | None = None,
    **terms: Any,
) -> Tally:
    """The first player's results in a match that is not stored.

    A player is an `Entrant`, or what `--engine` takes. `terms` are the fields of `Terms`.
    """
    entrants = [parse_entrant(it) if isinstance(it, str) else it for it in (first, second)]
    match = Match(Terms(game, entrants, **terms), games)
    match.play(workers or open_workers())
    return match.standings.totals[0]
