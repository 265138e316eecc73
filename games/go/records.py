"""SGF, through sgfmill. A game's main line is read; its variations are passed over."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from sgfmill import sgf, sgf_grammar

from ..errors import IllegalMoveError, InputError, brief
from ..files import decode_stream, detect_encoding
from ..game import AnyGame
from ..records import MAX_NESTING, Format, Record
from ..splitting import split_before
from ..state import Result, State, check_length
from .bitboards import point_at
from .editing import changed, go_of, stone_points, with_stones, with_turn
from .rules import Go

# Only a game's first node has these properties, so this is never the start of a variation.
_ROOT = re.compile(
    r"\(\s{0,9};(?=(?:[\sA-Za-z]{0,20}+\[[^\]]{0,500}+\]){0,60}?\s{0,9}(?:GM|FF|SZ|CA)\[[\w:-]{1,30}\])"
)
_LOWER_CASE_NAME = re.compile(rb"(?<![A-Za-z])[a-z]{1,9}(?=\s{0,9}\[)")
_VALUE_OR_NAME = re.compile(rb"(?s)(\[(?:[^\]\\]|\\.)*+\]?)|" + _LOWER_CASE_NAME.pattern)
_TAGS = {"PB": "first", "PW": "second", "EV": "event", "PC": "site", "DT": "date", "RO": "round"}
_OWN_TAGS = ("BR", "WR", "GN", "GC", "OT", "SO")
_ENDINGS = {"R": "resignation", "T": "time forfeit", "F": "forfeit"}
_NUMBER = re.compile(r"[+-]?[0-9]{1,9}(?:[.,][0-9]{1,20})?")
_MAX_MEGABYTES = 16

Node = Any  # sgfmill's


def read_sgf(
    stream: io.BufferedReader, game: AnyGame | None, move_limit: int | None = None
) -> Iterator[Record | InputError]:
    """`game` gives the rules, and the komi where a record has none."""
    has_games = False
    for data in _texts_in_utf8(stream):
        try:
            for tree in _trees(data):
                has_games = True
                yield _record_or_error(tree, game, move_limit)
        except InputError as error:
            has_games = True
            yield error
    if not has_games:
        raise InputError("there is no SGF game; one begins with (;")


def _texts_in_utf8(stream: io.BufferedReader) -> Iterator[bytes | InputError]:
    """sgfmill parses bytes, and in Shift JIS, GBK and Big5 half a letter may look like `]`."""
    is_wide = detect_encoding(stream.peek(4)[:4]).startswith("utf-16")
    text = decode_stream(stream) if is_wide else io.TextIOWrapper(stream, "latin-1", newline="")
    for piece in split_before(text, _ROOT, _MAX_MEGABYTES):
        if isinstance(piece, str) and not is_wide:
            piece = _decode(piece.encode("latin-1"))
        yield piece.encode(errors="replace") if isinstance(piece, str) else piece


def _decode(data: bytes) -> str:
    """Text that is good UTF-8 seldom is anything else, whatever an editor left in CA."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        named = re.search(rb"CA\[\s*([\w-]{1,30})\s*\]", data)
    try:
        encoding = codecs.lookup(named[1].decode() if named else "utf-8").name
        if not encoding.startswith("utf") and b"(;[]".decode(encoding) == "(;[]":
            return data.decode("gb18030" if encoding == "gb2312" else encoding, "replace")
    except (LookupError, UnicodeError):
        pass
    return data.decode("utf-8", "anyply-latin")


def _trees(data: bytes | InputError) -> list[Any]:
    if isinstance(data, InputError):
        raise data
    if _LOWER_CASE_NAME.search(data):  # sgfmill would drop those properties without a word
        data = _VALUE_OR_NAME.sub(lambda found: found[1] or found[0].upper(), data)
    try:
        return sgf_grammar.parse_sgf_collection(data) if re.search(rb"\(\s*;", data) else []
    except ValueError as error:
        moves = sum(token in (("I", b"B"), ("I", b"W")) for token in sgf_grammar.tokenise(data)[0])
        cause = str(error).partition(": ")[2]
        raise InputError(f"the SGF is broken near move {moves}: {cause}") from None


def _record_or_error(tree: Any, game: AnyGame | None, limit: int | None) -> Record | InputError:
    try:
        _check_nesting(tree)
        size = tree.sequence[0].get("SZ", [b"19"])[0].decode().strip()
        if not (square := re.fullmatch(r"([0-9]{1,3})(?::\1)?", size)):
            raise InputError(f"SZ[{brief(size)}] is not the size of a square board")
        tree.sequence[0]["SZ"] = [square[1].encode()]
        base = game if isinstance(game, Go) else Go(komi=0)
        rules = changed(base, size=int(square[1]), handicap=0)
        parsed = sgf.Sgf_game.from_coarse_game_tree(tree, "UTF-8")
        return _record(list(parsed.main_sequence_iter()), rules, limit)
    except InputError as error:
        return error


def _check_nesting(tree: Any) -> None:
    level = [tree]
    for _ in range(MAX_NESTING):
        if not (level := [child for parent in level for child in parent.children]):
            return
    raise InputError(f"the variations are nested more than {MAX_NESTING:,} deep")


def _text(node: Node, name: str) -> str:
    raw = node.get_raw(name) if node.has_property(name) else b""
    return str(sgf_grammar.text_value(raw).decode().strip())


def _record(nodes: list[Node], game: Go, limit: int | None) -> Record:
    root = nodes[0]
    if _text(root, "GM") not in ("", "1"):
        raise InputError(f"GM[{brief(_text(root, 'GM'))}] is not Go, which is GM[1]")
    if komi := _text(root, "KM"):
        if not _NUMBER.fullmatch(komi):
            raise InputError(f"the komi KM[{brief(komi)}] is no number")
        game = changed(game, komi=float(komi.replace(",", ".")))
    check_length(sum(bool(node.get_raw_move()[0]) for node in nodes))
    try:
        state, comments = _replay(nodes, game, limit)
    except IllegalMoveError:  # which the record's own rules may allow
        named = _text(root, "RU").lower()
        suicide = game.suicide or bool(re.search(r"nz|zealand|goe|\bing|tromp", named))
        superko = game.superko and not re.search("jap|korea|aga|nz|zealand|simple ko", named)
        state, comments = _replay(nodes, changed(game, suicide=suicide, superko=superko), limit)
    names = _TAGS | {name: name for name in _OWN_TAGS}
    tags = {tag: _text(root, name) for name, tag in names.items() if _text(root, name)}
    return Record(state, _result(_text(root, "RE"), state), tags, comments)


def _replay(nodes: list[Node], game: Go, limit: int | None) -> tuple[State, dict[int, str]]:
    state, count = State.start(game), 0
    comments: dict[int, str] = {}
    for node in nodes:
        if node.has_setup_stones():
            state = _set_up(state, node, _text(nodes[0], "HA") not in ("", "0", "1") and not count)
            if count:
                comments = {0: f"Set up after move {count}; the moves before that are left out."}
        if not state.plies and (mover := _text(node, "PL").upper()) in ("B", "W"):
            state = with_stones(state, side="BW".index(mover))
        colour, raw = node.get_raw_move()
        if colour:
            side = "bw".index(colour)
            if not state.plies:
                state = with_stones(state, side=side)
            if count == limit:
                break
            count += 1
            state = with_turn(state, side).after([_move_text(game, raw, count)], count)
        if comment := _text(node, "C"):
            comments[state.plies] = f"{comments.get(state.plies, '')}\n{comment}".strip()
    return state, comments


def _set_up(state: State, node: Node, is_handicap: bool) -> State:
    try:
        groups = node.get_setup_stones()
    except ValueError:
        raise InputError("AB, AW or AE names a point that is not on the board") from None
    black, white, empty = ([point_at(column, row) for row, column in group] for group in groups)
    return with_stones(state, black, white, empty, 1 if is_handicap else None)


def _move_text(game: Go, raw: bytes, number: int) -> str:
    text = raw.decode().strip().lower()
    if text in ("", "tt", "pass"):
        return "pass"
    column, row = (ord(letter) - ord("a") for letter in text) if len(text) == 2 else (-1, -1)
    if not (0 <= column < game.size and 0 <= row < game.size):
        raise InputError(f"move {number} ([{brief(text)}]) is no point of a board of {game.size}")
    return game.board.cells[row * game.size + column].name


def _result(text: str, state: State) -> Result | None:
    winner, plus, how = (part.strip() for part in text.upper().partition("+"))
    if winner in ("0", "DRAW", "JIGO"):
        result = Result(None, "as recorded")
    elif plus and winner in ("B", "W", "BLACK", "WHITE"):
        margin = abs(float(number[0].replace(",", "."))) if (number := _NUMBER.match(how)) else 0
        result = Result("BW".index(winner[0]), _ENDINGS.get(how[:1], "as recorded"), margin)
    else:
        return None
    agrees = state.result and state.result._replace(reason="as recorded") == result
    return state.result if agrees else result


def _result_text(result: Result) -> str:
    if result.winner is None:
        return "0"
    ending = next((key for key, word in _ENDINGS.items() if word[:4] in result.reason), "")
    return f"{'BW'[result.winner]}+{f'{result.margin:g}' if result.margin else ending}"


def _sgf_bytes(record: Record) -> bytes:
    game, states = go_of(record.state), record.state.history()
    places = {cell.bit: (game.size - 1 - cell.row, cell.column) for cell in game.board.cells}
    tree = sgf.Sgf_game(game.size)
    node = tree.get_root()
    node.set("KM", game.komi)
    node.set("RU", ("NZ" if game.suicide else "Chinese") + ", simple ko" * (not game.superko))
    for name, tag in (_TAGS | {name: name for name in _OWN_TAGS}).items():
        if tag in record.tags:
            node.set(name, record.tags[tag])
    if record.result:
        node.set("RE", _result_text(record.result))
    black, white = ([places[point] for point in points] for points in stone_points(states[0]))
    node.set_setup_stones(black, white)
    if len(black) > 1 and not white and states[0].side:
        node.set("HA", len(black))
    elif black or white or states[0].side:
        node.set("PL", "bw"[states[0].side])
    for before, state in itertools.pairwise([states[0], *states]):
        if state is not before:
            node = tree.extend_main_sequence()
            node.set_move("bw"[before.side], places.get(state.last_move))
        if state.plies in record.comments:
            node.set("C", record.comments[state.plies])
    return bytes(tree.serialise())


def _write(records: Iterable[Record], stream: BinaryIO) -> None:
    for record in records:
        stream.write(_sgf_bytes(record))


def _recognises(text: str) -> bool:
    return bool(re.search(r"\(\s*;", text)) and "gm[othello]" not in text.lower()


FORMATS = (Format("sgf", (".sgf",), read_sgf, _write, _recognises),)
