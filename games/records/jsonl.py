"""JSON lines: the record format of every game. docs/records.md lists its keys."""

import contextlib
import functools
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from ...base.arguments import argument
from ...base.errors import InputError, brief, error_context, whole_number
from ...base.files import content_lines, decode_stream, peek_text
from ..game import AnyGame, part_of
from ..registry import load_game, split_spec
from ..state import HistoryRules, Result, State, check_length
from .ambiguity import after_recorded
from .record import DRAWS, NO_REASON, Format, Record, RecordEntry, parse_lines
from .tree import Node, check_size, nesting_of

VERSION = 1
_WINNERS = {
    **dict.fromkeys(("p1win", "1-0", "2-0"), 0),
    **dict.fromkeys(("p2win", "0-1", "0-2"), 1),
    **dict.fromkeys(("draw", "1-1", "\u00bd-\u00bd", *DRAWS), None),
}
_UNFINISHED = ("none", "*", "")
_MAX_LINE = 64 << 20
_IS_DOCUMENT = re.compile(r"\s*(\[\s*\{|\{[ \t\r]*\n)")
_NOTES = {"comment": str, "comment_before": str, "unplayed": str, "is_implied": bool}
_KINDS = {"parent": int, "move": str, "fen": str, "nags": list, "properties": dict, **_NOTES}
_ESCAPED = re.compile(r"(?s)(?:[^\]\\]|\\.)*+")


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
    tree = None if record.is_bare or _is_plain(record.root) else tree_to_json(record.root)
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
        record = Record(_tree_from_json(nodes, first), tags=tags)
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
    if not 0 <= margin <= 1e9:
        raise InputError(f"the margin must be a number from 0 up, not {brief(str(margin))}")
    return Result(winner, _field(fields, "reason", str, known.reason), margin)


def _is_plain(root: Node) -> bool:
    """Whether the tree is only moves in one line, with comments after them."""
    return not any(
        len(node.children) > 1
        or (node.parent and not node.has_move)
        or node.nags
        or node.properties
        or node.comment_before
        or node.is_implied
        for node in root.line()
    )


def tree_to_json(root: Node) -> list[dict[str, Any]]:
    """A flat list in the order of `Node.walk`, so that no line is too long to nest."""
    numbers = {node: number for number, node in enumerate(root.walk())}
    check_size(len(numbers), nesting_of(root))
    nodes = []
    for node, number in numbers.items():
        fields: dict[str, Any] = {}
        if node.parent and numbers[node.parent] != number - 1:
            fields["parent"] = numbers[node.parent]
        if node.has_move:
            fields["move"] = node.move
        elif not node.parent or node.state is not node.parent.state:
            fields["fen"] = node.state.fen
        notes = {name: getattr(node, name) for name in _NOTES}
        notes |= {"nags": list(node.nags), "properties": node.properties}
        nodes.append(fields | {name: value for name, value in notes.items() if value})
    return nodes


def _tree_from_json(items: list[Any], first: State) -> Node:
    """The root, which is at `first` unless it has a `fen`. Every move is checked."""
    check_size(len(items), 0)
    nodes: list[Node] = []
    for number, fields in enumerate(items):
        with error_context(f'node {number} of "tree"'):
            _check_kinds(fields)
            node = _placed(fields, nodes, first)
            for name in _NOTES.keys() & fields.keys():
                setattr(node, name, fields[name])
            node.nags, node.properties = tuple(fields.get("nags", ())), fields.get("properties", {})
        nodes.append(node)
    check_size(len(nodes), nesting_of(nodes[0]))
    return nodes[0]


def _placed(fields: dict[str, Any], nodes: list[Node], first: State) -> Node:
    if nodes and not 0 <= fields.get("parent", 0) < len(nodes):
        raise InputError('its "parent" must be the number of an earlier node')
    parent: Node | None = nodes[fields.get("parent", -1)] if nodes else None
    if "move" in fields:
        if not parent:
            raise InputError("the first node is the first position, and has no move")
        before, state = parent.state, None
        if fields.get("is_implied") and fields["move"] == "pass":
            check_length(before.plies + 1)
            state = part_of(before.game, HistoryRules).after_implied_pass(before)
        state = state or before.after([fields["move"]], before.plies + 1, resumes=True)
        return parent.extend(state)
    if "fen" in fields:
        return Node(State.start(first.game, fields["fen"]), parent)
    return Node(parent.state if parent else first, parent)


def _check_kinds(fields: object) -> None:
    if not isinstance(fields, dict):
        raise InputError('a node is an object such as {"move": "e2e4"}')
    for name, kind in _KINDS.items():
        if name in fields and not (type(fields[name]) is kind and _is_valid(name, fields[name])):
            raise InputError(f'"{name}" cannot be {brief(json.dumps(fields[name]))}')


def _is_valid(name: str, value: Any) -> bool:
    if name == "nags":
        return all(type(nag) is int and 0 <= nag < 10**9 for nag in value)
    return name != "properties" or all(
        re.fullmatch("[A-Z]{1,64}", key)
        and isinstance(texts, list)
        and texts
        and all(isinstance(text, str) and _ESCAPED.fullmatch(text) for text in texts)
        for key, texts in value.items()
    )


def _read(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[RecordEntry]:
    if _IS_DOCUMENT.match(peek_text(stream)):
        yield from _read_document(decode_stream(stream).read(_MAX_LINE), game)
        return
    wanted, holds_json = "a game as a JSON object", re.compile(r"[{\[]").search
    lines = content_lines(stream, holds_json, wanted, _MAX_LINE >> 20)
    for entry in parse_lines(lines, lambda line: from_json(_parse(line), game)):
        yield _with_header(entry)


def _read_document(text: str, game: AnyGame | None) -> Iterator[RecordEntry]:
    """One JSON document: a list of games, or a single indented game."""
    if len(text) == _MAX_LINE:
        raise InputError(f"the JSON is over {_MAX_LINE >> 20} MB; write a game on each line")
    document = _parse(text)
    for fields in document if isinstance(document, list) else [document]:
        read = functools.partial(from_json, fields, game)
        yield _with_header(RecordEntry({}, "", read, json.dumps(fields).encode() + b"\n"))


def _with_header(entry: RecordEntry) -> RecordEntry:
    with contextlib.suppress(InputError):  # reading the game reports it
        if isinstance(fields := _parse(entry.source.decode()), dict):
            word = _field(fields, "result", str, "")
            result = "" if word in _UNFINISHED else word
            is_stated = word in _WINNERS
            return entry._replace(
                tags=_texts(fields, "tags"),
                result=result,
                game_name=split_spec(_field(fields, "game", str, ""))[0],
                outcome=Result(_WINNERS[word], NO_REASON) if is_stated else None,
            )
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
