"""The tags of PGN and its relatives, to and from those of a record.

A record keeps every tag but those that the writer would derive, unchanged, from its game.
"""

import contextlib
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...base.errors import InputError
from ...games.state import Result, State
from ..record import NO_REASON, PLAYER_TAGS, Record, unused_name
from .tokens import TAG_NAME, in_plain

if TYPE_CHECKING:
    from .reader import Dialect

_SHARED = {name.title(): name for name in ("event", "site", "date", "round")}
_SHARED |= zip(("White", "Black"), PLAYER_TAGS, strict=True)
_SETUP = ("GameType", "Variant", "SetUp", "FEN")
_DETAILS = "TerminationDetails"
_SPELLINGS = {name.lower(): name for name in (*_SHARED, *_SETUP, "Result", "Termination", _DETAILS)}
# The values of Termination, as Cute Chess uses them, each with the signs of it in a reason.
_TERMINATIONS = {
    "adjudication": "adjudicat",
    "time forfeit": r"\btime\b",
    "illegal move": "illegal move|gave no move",
    "abandoned": "abandon|crash|closed its output|disconnect",
    "stalled connection": "stalled",
    "rules infraction": "rules infraction",
    "death": "^death",
    "emergency": "^emergency",
    "unterminated": "^unterminated",
}


def spelt(name: str) -> str:
    return _SPELLINGS.get(name.lower(), name)


def read_tags(dialect: "Dialect", tags: Mapping[str, str], state: State, terminator: str) -> Record:
    stated, winners = in_plain(tags.get("Result", "")), dialect.winners
    record = Record(state)
    if (text := stated if stated in winners else terminator) in winners:
        record.result = _result(winners[text], tags, state)
    implied = {*dialect.unknown_tags.items(), *dialect.setup_tags(record.fen).items()}
    held = {"FEN"} if record.fen else set()
    if stated in ("", "*", *winners):
        held.add("Result")
    ending = _ending_tags(record.result, state, None)
    if all(tags.get(name) == value for name, value in ending.items()):
        held |= set(ending)
    record.tags = {
        _SHARED.get(name, name): value
        for name, value in tags.items()
        if name not in held and (name, value) not in implied
    }
    return record


def _result(winner: int | None, tags: Mapping[str, str], state: State) -> Result:
    if state.result and state.result.winner == winner:
        return state.result._replace(reason=tags.get(_DETAILS) or state.result.reason)
    return Result(winner, tags.get(_DETAILS) or tags.get("Termination") or NO_REASON)


def _ending_tags(result: Result | None, state: State, termination: str | None) -> dict[str, str]:
    """Those that give the reason back, beside a `termination` that the record may have."""
    tags = {} if termination is None else {"Termination": termination}
    if result and result.reason and result.reason != _result(result.winner, tags, state).reason:
        tags.setdefault("Termination", _termination(result.reason))
        if result.reason != _result(result.winner, tags, state).reason:
            tags[_DETAILS] = result.reason
    return tags


def _termination(reason: str) -> str:
    """By the first sign, since a reason may end with what an engine said."""
    signs = {word: re.search(sign, reason, re.I) for word, sign in _TERMINATIONS.items()}
    places = {word: found.start() for word, found in signs.items() if found}
    return min(places, key=places.__getitem__, default="normal")


def result_text(dialect: "Dialect", result: Result | None) -> str:
    if result is None:
        return "*"
    return next(text for text, side in dialect.winners.items() if side == result.winner)


def written_tags(dialect: "Dialect", record: Record) -> dict[str, str]:
    others, tags = dict(record.tags), dict(dialect.unknown_tags)
    for name, shared in _SHARED.items():
        if (key := shared if shared in others else name) in others:
            tags[name] = others.pop(key)
    if "Date" in tags:
        tags["Date"] = re.sub(r"^(\d{4})-(\d\d)-(\d\d)$", r"\1.\2.\3", tags["Date"])
    tags["Result"] = result_text(dialect, record.result)
    if not record.result and in_plain(others.get("Result", "")) not in ("", *dialect.winners):
        tags["Result"] = others.pop("Result")  # such as 0-0, a loss for both
    tags |= _ending_tags(record.result, record.state, others.pop("Termination", None))
    tags |= dialect.setup_tags(record.fen)
    first = record.state.history()[0]
    for name, value in others.items():
        if name in _SETUP and _sets_up(dialect, tags | {name: value}, first):
            tags[name] = value
        elif tags.get(name) != value:
            word = _tag_name(name)
            is_free = word == spelt(word) == _DETAILS or word.lower() not in _SPELLINGS
            tags[unused_name(word if is_free else f"{word}_", tags)] = value
    return tags


def _sets_up(dialect: "Dialect", tags: Mapping[str, str], first: State) -> bool:
    with contextlib.suppress(InputError):
        return bool(dialect.first_state(first.game, tags, "").position == first.position)
    return False


def _tag_name(name: str) -> str:
    if re.fullmatch(TAG_NAME, name) and name not in PLAYER_TAGS:
        return name
    word = re.sub(r"\W", "_", name)
    return word[0].upper() + word[1:] if word[:1].isalpha() else f"X{word}"
