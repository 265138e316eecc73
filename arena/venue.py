"""What a worker holds for a match: the entrants, seated once, and ready to play any game of it."""

import contextlib
import datetime
import functools
import json
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..base.errors import InputError
from ..evaluators.registry import evaluator_names
from ..games.game import AnyGame
from ..games.registry import load_game
from ..games.rules import rules_of
from ..parallel.portable import Portable
from ..protocol.client import LimitError
from ..records.jsonl import to_json
from ..records.record import PLAYER_TAGS
from ..search.limits import Limits
from .entrant import Entrant
from .openings import Opening
from .referee import Adjudication, Referee
from .seats import OutsideSeat, OwnSeat, Seat, hash_of
from .tally import Outcome

_LOG_BUDGET = 4 << 20  # characters of a game's log, for each engine and each kind of line


class Fixture(NamedTuple):
    id: int
    round: int  # from 0; its games share an opening
    players: tuple[int, int]
    opening: Opening


class Played(NamedTuple):
    outcome: Outcome
    record: str  # a JSON line
    log: str
    warnings: list[str]  # about the engines; the same with each game


class Venue:
    def __init__(
        self,
        game: str,
        entrants: Sequence[Entrant],
        adjudication: Adjudication,
        seed: int,
        keeps_log: bool,
    ) -> None:
        self._portable_game, self._entrants = Portable.of(game), entrants
        self._evaluators = [evaluator_of(entrant, load_game(game)) for entrant in entrants]
        self._adjudication, self._seed, self._keeps_log = adjudication, seed, keeps_log
        self._seats: list[Seat] = []
        self._log: list[str] = []
        self._logged: dict[tuple[str, str], int] = {}
        self._began = 0.0

    def play(self, fixture: Fixture) -> Played:
        self._began = time.monotonic()
        if not self._seats:
            self._seat_all()
        state = fixture.opening.play(self._game, random.Random(f"{self._seed} {fixture.round}"))
        seats = [self._seats[player] for player in fixture.players]
        referee = Referee(seats, state, self._adjudication)
        record = referee.play(f"{self._seed} {fixture.id}")
        record.tags = {
            **{tag: seat.entrant.name for tag, seat in zip(PLAYER_TAGS, seats, strict=True)},
            "date": f"{datetime.date.today():%Y.%m.%d}",
            "round": str(fixture.id),
            **dict(fixture.opening.tags),
            **_engine_tags(self._game, seats),
        }
        fields = to_json(record)
        assert record.result
        outcome = Outcome(
            fixture.id,
            fixture.players,
            record.result.winner,
            referee.fault,
            fingerprint_of(fields),
            (referee.seconds[0], referee.seconds[1]),
            (referee.moves[0], referee.moves[1]),
        )
        log, self._log, self._logged = self._log, [], {}
        warnings = [f"engine {it.entrant.name}: {it.warning}" for it in self._seats if it.warning]
        return Played(outcome, json.dumps(fields), "".join(log), warnings)

    def _seat_all(self) -> None:
        spec = self._portable_game.here()
        self._game = load_game(spec)
        rules_of(self._game).call.compile()
        try:
            for entrant, evaluator in zip(self._entrants, self._evaluators, strict=True):
                log = functools.partial(self._note, entrant.name) if self._keeps_log else None
                options = {**entrant.options, "Game": spec, "Evaluator": evaluator.here()}
                with blaming(entrant):
                    self._seats.append(
                        OutsideSeat(entrant, self._game, log)
                        if entrant.command
                        else OwnSeat(entrant, options, log)
                    )
        except BaseException:
            self.close()
            raise

    def _note(self, name: str, mark: str, line: str) -> None:
        before = self._logged.get((name, mark), 0)
        if before < _LOG_BUDGET:
            entry = f"{time.monotonic() - self._began:8.3f} {name} {mark} {line}\n"
            self._logged[name, mark] = before + len(entry)
            is_last = before + len(entry) >= _LOG_BUDGET
            self._log.append(entry + f"(further `{name} {mark}` lines are left out)\n" * is_last)

    def close(self) -> None:
        while self._seats:
            self._seats.pop().close()


def fingerprint_of(fields: Mapping[str, Any]) -> int:
    """Of a record's first position and moves."""
    return hash_of(" ".join([fields["fen"], *fields["moves"]]))


def _engine_tags(game: AnyGame, seats: Sequence[Seat]) -> dict[str, str]:
    """Time controls that differ get a tag each, as Cute Chess writes them."""
    tags = {}
    controls = [_time_control(seat.entrant.limits) for seat in seats]
    for side, seat, control in zip(game.sides, seats, controls, strict=True):
        tags["TimeControl" if controls[0] == controls[1] else f"{side.title()}TimeControl"] = (
            control
        )
        if seat.engine_name:
            tags[f"{side.title()}Engine"] = seat.engine_name
    return dict(sorted(tags.items()))


def _time_control(limits: Limits) -> str:
    """In PGN's notation. That has none for a time per move, so Cute Chess's is used."""
    if limits.clock is None:
        return "-" if limits.movetime is None else f"{limits.movetime:.12g}/move"
    moves = f"{limits.moves_to_go}/" if limits.moves_to_go else ""
    increment = f"+{limits.increment:.12g}" if limits.increment else ""
    return f"{moves}{limits.clock:.12g}{increment}"


def evaluator_of(entrant: Entrant, game: AnyGame) -> Portable:
    spec = "auto" if entrant.command else entrant.options.get("Evaluator", "auto")
    return Portable.of(spec, ["auto", *evaluator_names(game)])


@contextlib.contextmanager
def blaming(entrant: Entrant) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        kind = LimitError if isinstance(error, LimitError) else InputError
        raise kind(f"engine {entrant.name}: {error}") from None
