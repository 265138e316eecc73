"""JSON lines: the record format of every game. docs/records.md lists its keys."""

import contextlib
import functools
import io
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from ..base.arguments import argument
from ..base.errors import InputError, brief, whole_number
from ..base.files import content_lines, decode_stream, peek_text
from ..games.game import AnyGame
from ..games.registry import load_game, split_spec
from ..games.state import Result, State
from .ambiguity import after_recorded
from .json_tree import is_plain, tree_from_json, tree_to_json
from .record import DRAWS, NO_REASON, Entry, Format, Record, parse_lines

VERSION = 1
_WINNERS = {
    **dict.fromkeys(("p1win", "1-0", "2-0"), 0),
    **dict.fromkeys(("p2win", "0-1", "0-2"), 1),
    **dict.fromkeys(("draw", "1-1", "\u00bd-\u00bd", *DRAWS), None),
}
_UNFINISHED = ("none", "*", "")
_MAX_LINE = 64 << 20
_IS_DOCUMENT = re.compile(r"\s*(\[\s*\{|\{[ \t\r]*\n)")


def result_fields(result: Result | None) -> dict[str, Any]:
    if result is None:
        return {"result": "none"}
    margin = {"margin": result.margin} if result.margin else {}
    return {"result": result.word, "reason": result.reason} | margin


def to_json(record: Record) -> dict[str, Any]:
    fields = {
        "version": VERSION,
        "game": record.game.spec,
        "fen": record.state.history()[0].fen,
        "moves": record.moves,
    }
    tree = None if is_plain(record.root) else tree_to_json(record.root)
    extras = {"tags": record.tags, "comments": record.comments, "tree": tree}
    return fields | result_fields(record.result) | {key: it for key, it in extras.items() if it}


def from_json(fields: object, game: AnyGame | None) -> Record:
    """Every move is checked. A record never loads a Python file, whatever it names."""
    if isinstance(fields, dict):
        fields = {key.lower(): value for key, value in fields.items()}
    if not isinstance(fields, dict) or not ("moves" in fields or fields.get("tree")):
        raise InputError('a record is an object such as {"game": "othello", "moves": ["f5"]}')
    if _field(fields, "version", int | float, VERSION) > VERSION:
        raise InputError(f"the record has version {fields['version']}; upgrade anyply to read it")
    game = _game_of(_field(fields, "game", str, ""), game)
    fen, tags = _field(fields, "fen", str, "").strip(), _texts(fields, "tags")
    first = State.start(game, None if fen in ("", "startpos") else fen)
    if nodes := _field(fields, "tree", list, []):
        record = Record(tree_from_json(nodes, first), tags=tags)
        if "moves" in fields and _move_texts(fields) != record.moves:
            raise InputError('"moves" is not the main line of "tree"; remove one of the two')
        record.result = _result_of(fields, record.state)
        return record
    state = after_recorded(first, _move_texts(fields))
    comments = {
        whole_number(ply, "a comment's ply"): text
        for ply, text in _texts(fields, "comments").items()
    }
    return Record(state, _result_of(fields, state), tags, comments)


def _field(fields: dict[str, Any], key: str, kind: Any, default: Any) -> Any:
    value = fields.get(key)
    if value is not None and not isinstance(value, kind):
        example = {str: "a string", list: "a list", dict: "an object"}.get(kind, "a number")
        raise InputError(f'"{key}" must be {example}, not {brief(json.dumps(value))}')
    return default if value is None else value


def _texts(fields: dict[str, Any], key: str) -> dict[str, str]:
    return {name: str(it) for name, it in _field(fields, key, dict, {}).items() if it is not None}


def _move_texts(fields: dict[str, Any]) -> list[str]:
    if isinstance(text := fields["moves"], str):
        return text.split()
    return [str(move).strip() for move in _field(fields, "moves", list, [])]


def _game_of(spec: str, given: AnyGame | None) -> AnyGame:
    if not spec.strip():
        if given is None:
            raise InputError(f'the record has no "game"; name it with {argument("game")}')
        return given
    if given and spec.strip().lower() in (given.spec.lower(), given.name.lower()):
        return given
    if given and split_spec(spec)[0] != given.name.lower():
        raise InputError(f"the record is of {brief(spec)}, not of {given.name}")
    return load_game(spec, trusted=False)


def _result_of(fields: dict[str, Any], state: State) -> Result | None:
    word = _field(fields, "result", str, "").strip().lower()
    if word in _UNFINISHED:
        return None
    if word not in _WINNERS:
        raise InputError(f"the result must be p1win, p2win, draw or none, not '{brief(word)}'")
    winner = _WINNERS[word]
    by_rules = None if fields.get("reason") else state.final_result
    known = by_rules if by_rules and by_rules.winner == winner else Result(winner, NO_REASON)
    margin = _field(fields, "margin", int | float, known.margin)
    if not 0 <= margin < math.inf or margin > 1e9:
        raise InputError(f"the margin must be a number from 0 up, not {brief(str(margin))}")
    return Result(winner, _field(fields, "reason", str, known.reason), margin)


def _read(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[Entry]:
    if _IS_DOCUMENT.match(peek_text(stream)):
        yield from _read_document(decode_stream(stream).read(_MAX_LINE), game)
        return
    wanted, holds_json = "a game as a JSON object", re.compile(r"[{\[]").search
    lines = content_lines(stream, holds_json, wanted, _MAX_LINE >> 20)
    for entry in parse_lines(lines, lambda line: from_json(_parse(line), game)):
        yield _with_header(entry)


def _read_document(text: str, game: AnyGame | None) -> Iterator[Entry]:
    """One JSON document: a list of games, or a single indented game."""
    if len(text) == _MAX_LINE:
        raise InputError(f"the JSON is over {_MAX_LINE >> 20} MB; write a game on each line")
    document = _parse(text)
    for fields in document if isinstance(document, list) else [document]:
        read = functools.partial(from_json, fields, game)
        yield _with_header(Entry({}, "", read, json.dumps(fields).encode() + b"\n"))


def _with_header(entry: Entry) -> Entry:
    with contextlib.suppress(InputError):  # reading the game reports it
        if isinstance(fields := _parse(entry.source.decode()), dict):
            word = _field(fields, "result", str, "")
            result = "" if word in _UNFINISHED else word
            return entry._replace(tags=_texts(fields, "tags"), result=result)
    return entry


def _parse(line: str) -> object:
    try:
        return json.loads(line)
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError as error:
        cause = getattr(error, "msg", "a number is too long")
        raise InputError(f"bad JSON ({cause}); write each game as one object on one line") from None


def _write(record: Record) -> bytes:
    return json.dumps(to_json(record)).encode() + b"\n"


JSON_LINES = Format(
    "jsonl", (".jsonl", ".ndjson", ".json"), _read, _write, lambda start: start.lstrip()[:2] == '{"'
)
