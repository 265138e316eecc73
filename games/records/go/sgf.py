"""SGF's nodes, read and written: moves, set-up stones, comments and marks."""

import functools
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from sgfmill import sgf_grammar, sgf_properties

from ....base.errors import IllegalMoveError, InputError, brief
from ...board import Cell
from ...game import AnyGame
from ...go.bitboards import point_at
from ...go.editing import game_with, go_of, stone_points, with_stones, with_turn
from ...go.game import Go
from ...go.grid import grid, handicap_points, max_handicap
from ...go.position import PASS, PASSES
from ...go.rules import GoRules
from ...state import State, check_length
from ..record import Format, Record, RecordEntry
from ..tree import Node, check_size
from .sgf_header import allows_suicide, game_of, header_of, notes_of, record_of, root_of
from .sgf_text import (
    ROOT,
    Properties,
    Tree,
    escaped,
    game_texts,
    in_utf8,
    parse_root,
    parse_tree,
    text_of,
)

_SET_UP = ("AB", "AW", "AE")
_LOOK_AHEAD = 32  # nodes whose moves are played in one call
_MARKS = {1: ("TE", b"1"), 2: ("BM", b"1"), 3: ("TE", b"2"), 4: ("BM", b"2")}  # by NAG
_MARKS |= {5: ("IT", b""), 6: ("DO", b"")}


def sgf_entries(
    stream: io.BufferedReader, game: AnyGame | None, move_limit: int | None = None
) -> Iterator[RecordEntry]:
    """`game` gives the rules and the komi, where a record has none.

    With a `move_limit`, only so many moves of the main line are read, and no variation.
    """
    for text in game_texts(stream):
        if isinstance(text, InputError):
            yield RecordEntry.failing(text)
        else:
            read = functools.partial(_record, text, game, move_limit)
            tags, result, outcome = header_of(parse_root(text))
            yield RecordEntry(tags, result, read, in_utf8(text), "go", outcome)


class _SgfLine(NamedTuple):
    """SGF's nodes from a branching point to the end, taking each first child."""

    nodes: list[Properties]
    parent: int  # the index of the line that it leaves
    follows: int  # the index of the node there that it follows
    nesting: int


def _lines_of(tree: Tree) -> list[_SgfLine]:
    """The main line, and each variation after the line that it leaves.

    Some servers open a bracket for each move, so only a later child counts as nested.
    """
    lines, trees, count = [_SgfLine([], parent=0, follows=0, nesting=0)], [tree], 0
    for index, (line, tree) in enumerate(zip(lines, trees, strict=True)):  # both grow
        while tree:
            line.nodes.extend(tree.sequence)
            tree, *others = tree.children or [None]
            trees += others
            lines += (_SgfLine([], index, len(line.nodes) - 1, line.nesting + 1) for _ in others)
        count += len(line.nodes)
        check_size(count - 1, line.nesting)
    return lines


def _record(text: str, default: AnyGame | None, limit: int | None) -> Record:
    line, *variations = _lines_of(parse_tree(text))
    header, base = line.nodes[0], default if isinstance(default, GoRules) else _without_komi()
    game = game_of(header, base)
    check_length(len([node for node in line.nodes if _mover(node)]))
    _add_handicap_stones(line.nodes, game)
    if (default is None or base.handicap) and _has_fixed_handicap(header, game):
        game = game_with(game, handicap=game.free_handicap, free_handicap=0)
    try:
        nodes = _play_main_line(line.nodes, game, limit)
    except IllegalMoveError:  # servers let a board repeat, whatever rules they name
        game = game_with(game, suicide=game.suicide or allows_suicide(header), superko=False)
        nodes = _play_main_line(line.nodes, game, limit)
    played = [nodes]
    for variation in variations if limit is None else ():
        node = played[variation.parent][variation.follows]
        played.append([])
        for index in range(len(variation.nodes)):
            node = _variation_node(node, variation.nodes, index)
            played[-1].append(node)
    return record_of(header, nodes[0].path()[0])


@functools.cache
def _without_komi() -> GoRules:
    return Go(komi=0)


def _add_handicap_stones(nodes: list[Properties], game: GoRules) -> None:
    """Add the fixed handicap stones, if White moves first and the record has placed none."""
    for node in nodes:
        if "AB" in node or "B" in node or not game.free_handicap:
            return
        if "W" in node:
            break
    try:
        stones = handicap_points(game.size, game.free_handicap)
    except InputError as error:
        raise InputError(f"HA has no AB to place its stones, and {error}") from None
    nodes[0]["AB"] = [_point_text(game, point) for point in stones]


def _has_fixed_handicap(header: Properties, game: GoRules) -> bool:
    if not 2 <= game.free_handicap <= max_handicap(game.size):
        return False
    return {*_points(game, header, "AB")} == {*handicap_points(game.size, game.free_handicap)}


def _play_main_line(line: list[Properties], game: GoRules, limit: int | None) -> list[Node]:
    """The tree's node for each of SGF's."""
    node = Node(_set_up(State.start(game), line, 0, is_opening=True))
    nodes, count = list[Node](), 0
    while (index := len(nodes)) < len(line):
        most = _LOOK_AHEAD if limit is None else min(_LOOK_AHEAD, limit - count)
        if index and (states := _plain_states(node.state, line[index : index + most])):
            for state, properties in zip(states, line[index : index + most], strict=False):
                nodes.append(node := Node(state, node))
                if len(properties) > 1:
                    _give_notes(node, properties)
            count += len(states)
            continue
        properties = line[index]
        if index:
            node = _before_move(node, line, index, is_opening=not count)
        if _mover(properties):
            if count == limit:
                return [*nodes, node]
            count += 1
            node = _after_move(node, properties, count)
        _give_notes(node, properties if index else notes_of(properties))
        nodes.append(node)
    return nodes


def _plain_states(state: State, line: list[Properties]) -> list[State]:
    """After the first nodes, for as long as each only puts a stone of the side to move."""
    names, texts, side = _point_names(go_of(state).size), [], state.side
    for properties in line:
        colour = "BW"[side]
        if _mover(properties) != colour or not properties.keys().isdisjoint(_SET_UP):
            break
        if not (name := names.get(properties[colour][0])):
            break
        texts.append(name)
        side = 1 - side
    return state.plain_line(texts) if texts else []


@functools.cache
def _point_names(size: int) -> dict[bytes, str]:
    return {_cell_text(cell): cell.name for cell in grid(size).cells}


def _variation_node(parent: Node, line: list[Properties], index: int) -> Node:
    """A bad move here does not spoil the game. It and those after it are kept as written."""
    properties, count = line[index], len(parent.children)
    if not parent.unplayed:
        try:
            node = _before_move(parent, line, index, is_opening=False)
            if _mover(properties):
                node = _after_move(node, properties, 0)
            _give_notes(node, properties)
            return node
        except InputError:
            del parent.children[count:]
    node = Node(parent.state, parent)
    _give_notes(node, properties)
    colour = _mover(properties)
    node.unplayed = f"{colour}[{text_of(properties, colour)}]" if colour else "..."
    return node


def _before_move(parent: Node, line: list[Properties], index: int, is_opening: bool) -> Node:
    """A new node for a set-up or for a node with no move. Else the parent."""
    properties = line[index]
    if not properties.keys() & _SET_UP:
        return parent if _mover(properties) else Node(parent.state, parent)
    node = Node(_set_up(parent.state, line, index, is_opening), parent)
    _give_notes(node, {name: properties[name] for name in _SET_UP if name in properties})
    return node


def _set_up(state: State, line: list[Properties], index: int, is_opening: bool) -> State:
    """The side to move is whoever moves next, or else the one that PL names."""
    game, side = go_of(state), None
    if line[index].keys() & _SET_UP and is_opening and (game.handicap or game.free_handicap):
        side = 1
    for ahead in range(index, len(line)):
        properties = line[ahead]
        if ahead > index and properties.keys() & _SET_UP:
            break
        if (colour := _mover(properties) or text_of(properties, "PL").upper()) in ("B", "W"):
            side = "BW".index(colour)
        if _mover(properties):
            break
    black, white, empty = (_points(game, line[index], name) for name in _SET_UP)
    return with_stones(state, black, white, empty, side)


def _after_move(parent: Node, properties: Properties, number: int) -> Node:
    colour = _mover(properties)
    text = _move_text(go_of(parent.state), properties[colour][0], number)
    state = with_turn(parent.state, "BW".index(colour)).after([text], number)
    if state.plies > parent.state.plies + 1 and parent.children and parent.children[-1].is_implied:
        return Node(state, parent.children[-1])  # variations of one move share the pass before it
    node = parent.extend(state)
    if node.parent and node.parent is not parent:
        node.parent.is_implied = True
    return node


def _mover(properties: Properties) -> str:
    if "B" in properties:
        return "B"
    return "W" if "W" in properties else ""


def _points(game: GoRules, properties: Properties, name: str) -> list[int]:
    presenter = sgf_properties.Presenter(game.size, "UTF-8")
    try:
        places = presenter.interpret(name, properties.get(name, [b""]))
    except ValueError:
        raise InputError("AB, AW or AE names a point that is not on the board") from None
    return [point_at(column, row) for row, column in places]


def _move_text(game: GoRules, raw: bytes, number: int) -> str:
    text = raw.strip().lower()
    if text in (b"", b"tt", b"pass"):
        return "pass"
    try:
        row, column = sgf_properties.interpret_go_point(text, game.size)
    except ValueError:
        place = f"move {number} ([{brief(text.decode())}])"
        raise InputError(f"{place} is no point of a board of {game.size}") from None
    return game.board.by_bit[point_at(column, row)].name


def _point_text(game: GoRules, point: int) -> bytes:
    cell = game.board.by_bit.get(point)
    return _cell_text(cell) if cell else b""


def _cell_text(cell: Cell) -> bytes:
    return bytes((ord("a") + cell.column, ord("a") + cell.row))


def _give_notes(node: Node, properties: Properties) -> None:
    """As its comment, its marks and the rest. A move leaves its set-up to the node before it."""
    used = (_mover(properties), *_SET_UP) if node.has_move else ()
    rest = {name: values for name, values in properties.items() if name not in used}
    node.comment = "\n".join(sgf_grammar.text_value(it).decode() for it in rest.pop("C", ()))
    for nag, (name, value) in _MARKS.items():
        if rest.get(name) == [value]:
            node.nags += (nag,)
            del rest[name]
    node.properties = {name: [it.decode() for it in values] for name, values in rest.items()}


def _written_notes(node: Node) -> Properties:
    """The inverse of `_give_notes`."""
    found = {
        name: [value.encode(errors="replace") for value in values]
        for name, values in node.properties.items()
    }
    found |= {name: [value] for nag, (name, value) in _MARKS.items() if nag in node.nags}
    if comment := "\n".join(filter(None, [node.comment_before, node.comment])):
        found["C"] = [escaped(comment)]
    return found


def sgf_bytes(record: Record) -> bytes:
    record.check_writable()
    root = record.root
    header = _written_notes(root) | root_of(record) | _set_up_properties(None, root.state)
    tree = sgf_grammar.make_coarse_game_tree(
        root, _written_children, lambda node: header if node is root else _properties(node)
    )
    return bytes(sgf_grammar.serialise_game_tree(tree))


def _written_children(node: Node) -> list[Node]:
    """Leaves out the passes that were inserted between two moves of one colour."""
    found, stack = [], node.children[::-1]
    while stack:
        child = stack.pop()
        is_pass = child.has_move and child.state.last_move == PASS
        is_inserted = is_pass and (child.is_implied or not child.state.position[PASSES])
        if is_inserted and not _written_notes(child):
            stack += reversed(child.children)
        else:
            found.append(child)
    return found


def _properties(node: Node) -> Properties:
    assert node.parent
    found, before, state = _written_notes(node), node.parent.state, node.state
    if node.has_move:
        found["BW"[before.side]] = [_point_text(go_of(state), state.last_move)]
    elif state is not before and not found.keys() & _SET_UP:
        found |= _set_up_properties(before, state)
    return found


def _set_up_properties(before: State | None, state: State) -> Properties:
    """The properties that lead to `state` from `before`, or from an empty board."""
    black, white = map(set, stone_points(state))
    old_black, old_white = map(set, stone_points(before) if before else ([], []))
    changes = black - old_black, white - old_white, (old_black | old_white) - black - white
    found = {
        name: [_point_text(go_of(state), point) for point in sorted(points)]
        for name, points in zip(_SET_UP, changes, strict=True)
        if points
    }
    if found or state.side != (before.side if before else 0):
        found["PL"] = [b"W" if state.side else b"B"]
    return found


def _recognises(text: str) -> bool:
    is_ggf = "gm[othello]" in text.lower()
    return not is_ggf and bool(re.search(r"\(\s*;", text) or ROOT.search(text))


FORMATS = (Format("sgf", (".sgf",), sgf_entries, sgf_bytes, _recognises),)
