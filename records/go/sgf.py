"""SGF. A game's main line is read; its variations are skipped."""

import io
import itertools
import re
from collections.abc import Iterator

from sgfmill import sgf_properties

from ...base.errors import IllegalMoveError, InputError, brief
from ...games.game import AnyGame
from ...games.go.bitboards import point_at
from ...games.go.editing import game_with, go_of, stone_points, with_stones, with_turn
from ...games.go.game import Go
from ...games.go.grid import handicap_points, max_handicap
from ...games.go.position import PASS, PASSES
from ...games.go.rules import GoRules
from ...games.state import State, check_length
from ..record import Format, Record, parse_each
from .sgf_header import allows_suicide, game_of, result_of, root_of, tags_of
from .sgf_text import ROOT, Node, escaped, main_lines, serialised, text_of

_SET_UP = ("AB", "AW", "AE")


def read_sgf(
    stream: io.BufferedReader, game: AnyGame | None, move_limit: int | None = None
) -> Iterator[Record | InputError]:
    """`game` gives the rules and the komi, where a record has none."""
    return parse_each(main_lines(stream), lambda nodes: _record(nodes, game, move_limit))


def _record(nodes: list[Node], default: AnyGame | None, limit: int | None) -> Record:
    root, base = nodes[0], default if isinstance(default, GoRules) else Go(komi=0)
    game = game_of(root, base)
    check_length(sum(bool(_mover(node)) for node in nodes))
    _add_handicap_stones(nodes, game)
    if (default is None or base.handicap) and _has_fixed_handicap(root, game):
        game = game_with(game, handicap=game.free_handicap, free_handicap=0)
    try:
        state, comments = _replay(nodes, game, limit)
    except IllegalMoveError:  # servers let a board repeat, whatever rules they name
        game = game_with(game, suicide=game.suicide or allows_suicide(root), superko=False)
        state, comments = _replay(nodes, game, limit)
    record = Record(state, result_of(root, state), {}, comments)
    record.tags = tags_of(root, record)
    return record


def _mover(node: Node) -> str:
    return "B" if "B" in node else "W" if "W" in node else ""


def _add_handicap_stones(nodes: list[Node], game: GoRules) -> None:
    """Add the fixed handicap stones, if White moves first and the record has placed none."""
    for node in nodes:
        if "AB" in node or "B" in node or not game.free_handicap:
            return
        if "W" in node:
            break
    try:
        points = handicap_points(game.size, game.free_handicap)
    except InputError as error:
        raise InputError(f"HA has no AB to place its stones, and {error}") from None
    nodes[0]["AB"] = [_point_text(game, point) for point in points]


def _has_fixed_handicap(root: Node, game: GoRules) -> bool:
    if not 2 <= game.free_handicap <= max_handicap(game.size):
        return False
    return {*_points(game, root, "AB")} == {*handicap_points(game.size, game.free_handicap)}


def _replay(nodes: list[Node], game: GoRules, limit: int | None) -> tuple[State, dict[int, str]]:
    state, count = State.start(game), 0
    comments: dict[int, str] = {}
    for node in nodes:
        if any(name in node for name in _SET_UP):
            black, white, empty = (_points(game, node, name) for name in _SET_UP)
            is_handicap = (game.handicap or game.free_handicap) and not count
            state = with_stones(state, black, white, empty, 1 if is_handicap else None)
            if count:
                comments = {0: f"Set up after move {count}; the moves before that are left out."}
        if not state.plies and (mover := text_of(node, "PL").upper()) in ("B", "W"):
            state = with_stones(state, side="BW".index(mover))
        if colour := _mover(node):
            side = "BW".index(colour)
            if not state.plies:
                state = with_stones(state, side=side)
            if count == limit:
                break
            count += 1
            state = with_turn(state, side).after([_move_text(game, node[colour][0], count)], count)
        if comment := text_of(node, "C"):
            comments[state.plies] = f"{comments.get(state.plies, '')}\n{comment}".strip()
    return state, comments


def _points(game: GoRules, node: Node, name: str) -> list[int]:
    try:
        places = sgf_properties.Presenter(game.size, "UTF-8").interpret(name, node.get(name, [b""]))
    except ValueError:
        raise InputError("AB, AW or AE names a point that is not on the board") from None
    return [point_at(column, row) for row, column in places]


def _move_text(game: GoRules, raw: bytes, number: int) -> str:
    text = raw.decode().strip().lower()
    if text in ("", "tt", "pass"):
        return "pass"
    column, row = (ord(letter) - ord("a") for letter in text) if len(text) == 2 else (-1, -1)
    if not (0 <= column < game.size and 0 <= row < game.size):
        raise InputError(f"move {number} ([{brief(text)}]) is no point of a board of {game.size}")
    return game.board.cells[row * game.size + column].name


def _point_text(game: GoRules, point: int) -> bytes:
    cell = game.board.by_bit.get(point)
    return bytes((ord("a") + cell.column, ord("a") + cell.row)) if cell else b""


def sgf_bytes(record: Record) -> bytes:
    game, states, root = go_of(record.state), record.state.history(), root_of(record)
    black, white = stone_points(states[0])
    for name, points in ("AB", black), ("AW", white):
        if points:
            root[name] = [_point_text(game, point) for point in points]
    if black or white or states[0].side:
        root["PL"] = [b"W" if states[0].side else b"B"]
    nodes = [root]
    for before, state in itertools.pairwise([states[0], *states]):
        # Leave out the passes that were inserted between two moves of one colour.
        if state is not before and (state.last_move != PASS or state.position[PASSES]):
            nodes.append({"BW"[before.side]: [_point_text(game, state.last_move)]})
        if state.plies in record.comments:
            nodes[-1]["C"] = [escaped(record.comments[state.plies])]
    return serialised(nodes)


def _recognises(text: str) -> bool:
    is_ggf = "gm[othello]" in text.lower()
    return not is_ggf and bool(re.search(r"\(\s*;", text) or ROOT.search(text))


FORMATS = (Format("sgf", (".sgf",), read_sgf, sgf_bytes, _recognises),)
