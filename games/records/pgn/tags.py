"""Translates between PGN's tags and a record's.

A record keeps every tag except those that the writer would regenerate from the game.
"""

import contextlib
import re
from collections.abc import Mapping

from ....base.errors import InputError
from ...game import AnyGame
from ...state import Result, State
from ..record import NO_REASON, PLAYER_TAGS, Record, unused_name
from .dialect import Dialect
from .tokens import TAG_NAME, normalised

_COMMON = {name.title(): name for name in ("event", "site", "date", "round")}
_SETUP = ("GameType", "Variant", "SetUp", "FEN")
_DETAILS = "TerminationDetails"
_CANONICAL_NAMES = {
    name.lower(): name
    for name in (*_COMMON, "White", "Black", *_SETUP, "Result", "Termination", _DETAILS)
}
# The values of Termination, as Cute Chess uses them, each with a pattern for the reasons.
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


def canonical_name(name: str) -> str:
    return _CANONICAL_NAMES.get(name.lower(), name)


def _common_names(game: AnyGame) -> dict[str, str]:
    """A record's names for PGN's tags. In English draughts, Black is the first player."""
    return _COMMON | dict(zip(map(str.title, game.sides), PLAYER_TAGS, strict=True))


def _names_for_reading(dialect: Dialect, game: AnyGame, tags: Mapping[str, str]) -> dict[str, str]:
    names = {own: name for name, own in dialect.respelt_tags.items() if name not in tags}
    if "White" not in tags and "Black" not in tags:  # as at PlayStrategy
        names |= zip(("P1", "P2"), PLAYER_TAGS, strict=True)
    return names | _common_names(game)


def header_of(
    dialect: Dialect, game: AnyGame, tags: Mapping[str, str], terminator: str
) -> tuple[dict[str, str], str, Result | None]:
    """The known tags under a record's names, the result as written, and its meaning if certain."""
    outcome = None
    with contextlib.suppress(InputError):  # reading the game reports it
        if variant := dialect.variant_of(game, tags):
            game, outcome = variant, _stated_result(dialect, tags, terminator)
        else:
            game = dialect.first_states(game, tags, "")[0].game
    common, unknown = _names_for_reading(dialect, game, tags), dialect.required_tags
    known = {common.get(name, name): it for name, it in tags.items() if it != unknown.get(name)}
    results = [known.pop("Result", ""), terminator]
    return known, next((text for text in results if text not in ("", "*")), ""), outcome


def _stated_result(dialect: Dialect, tags: Mapping[str, str], terminator: str) -> Result | None:
    return dialect.result_of(normalised(tags.get("Result", ""))) or dialect.result_of(terminator)


def read_tags(dialect: Dialect, tags: Mapping[str, str], record: Record, terminator: str) -> None:
    """Gives the record its result and its tags."""
    stated, state, fen = normalised(tags.get("Result", "")), record.state, record.fen
    if result := _stated_result(dialect, tags, terminator):
        record.result = _result(result, tags, state)
    implied = {*dialect.required_tags.items(), *dialect.setup_tags(record.game, fen).items()}
    derived = {"FEN"} if fen else set()
    if stated in ("", "*") or dialect.result_of(stated):
        derived.add("Result")
    termination = _termination_tags(record.result, state, None)
    if all(tags.get(name) == value for name, value in termination.items()):
        derived |= set(termination)
    common = _names_for_reading(dialect, state.game, tags)
    record.tags = {
        common.get(name, name): value
        for name, value in tags.items()
        if name not in derived and (name, value) not in implied
    }
    if (points := stated if dialect.result_of(stated) else terminator) in dialect.other_points:
        record.tags["Result"] = points


def _result(result: Result, tags: Mapping[str, str], state: State) -> Result:
    """With the reason that the tags or the rules give."""
    if state.result and state.result.winner == result.winner:
        return state.result._replace(reason=tags.get(_DETAILS) or state.result.reason)
    termination = tags.get("Termination", "")
    if termination.strip().lower() in ("", "?", "normal"):  # these give no reason
        termination = NO_REASON
    return result._replace(reason=tags.get(_DETAILS) or termination)


def _termination_tags(
    result: Result | None, state: State, termination: str | None
) -> dict[str, str]:
    """The tags from which the reason reads back. `termination` is the record's own, if any."""
    tags = {} if termination is None else {"Termination": termination}
    if result and result.reason and result.reason != _result(result, tags, state).reason:
        tags.setdefault("Termination", _termination(result.reason))
        if result.reason != _result(result, tags, state).reason:
            tags[_DETAILS] = result.reason
    return tags


def _termination(reason: str) -> str:
    """The earliest match wins, since a reason may end with what an engine said."""
    matches = {word: re.search(pattern, reason, re.I) for word, pattern in _TERMINATIONS.items()}
    starts = {word: found.start() for word, found in matches.items() if found}
    return min(starts, key=starts.__getitem__, default="normal")


def result_text(dialect: Dialect, record: Record) -> str:
    """In the points that the game's file counted, so that an edited game fits the others."""
    if (result := record.result) is None:
        return "*"
    has_other_points = record.tags.get("Result") in dialect.other_points
    winners = dialect.other_points if has_other_points else dialect.winners
    return next(text for text, side in winners.items() if side == result.winner)


def written_tags(dialect: Dialect, record: Record) -> dict[str, str]:
    others, tags = dict(record.tags), dict(dialect.required_tags)
    for name, common in _common_names(record.game).items():
        if (key := common if common in others else name) in others:
            tags[name] = others.pop(key)
    if "Date" in tags:
        tags["Date"] = re.sub(r"^(\d{4})-(\d\d)-(\d\d)$", r"\1.\2.\3", tags["Date"])
    tags["Result"] = result_text(dialect, record)
    if others.get("Result") in dialect.other_points:
        del others["Result"]
    if not record.result and normalised(others.get("Result", "")) not in ("", *dialect.winners):
        tags["Result"] = others.pop("Result")  # such as 0-0, a loss for both
    tags |= _termination_tags(record.result, record.state, others.pop("Termination", None))
    tags |= dialect.setup_tags(record.game, record.fen)
    first = record.root.state
    if "PlyCount" in others:  # the game may have been edited
        others["PlyCount"] = str(record.state.plies)
    for name, value in others.items():
        if name in _SETUP and _gives_position(dialect, tags | {name: value}, first):
            tags[name] = value
        elif tags.get(name) != value:
            word = dialect.respelt_tags.get(name) or _tag_name(name)
            is_free = (
                word == canonical_name(word) == _DETAILS or word.lower() not in _CANONICAL_NAMES
            )
            tags[unused_name(word if is_free else f"{word}_", tags)] = value
    return tags


def _gives_position(dialect: Dialect, tags: Mapping[str, str], first: State) -> bool:
    with contextlib.suppress(InputError):
        return dialect.first_states(first.game, tags, "")[0] == first
    return False


def _tag_name(name: str) -> str:
    if re.fullmatch(TAG_NAME, name) and name not in PLAYER_TAGS:
        return name
    word = re.sub(r"\W", "_", name)
    return word[0].upper() + word[1:] if word[:1].isalpha() else f"X{word}"
