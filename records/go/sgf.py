"""Reads SGF."""

import functools
import io
import itertools
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ...base.errors import IllegalMoveError, InputError
from ...games.game import AnyGame
from ...games.go.editing import game_with, go_of, with_stones, with_turn
from ...games.go.game import Go
from ...games.go.grid import handicap_points, max_handicap
from ...games.go.rules import GoRules
from ...games.state import State, check_length
from ..record import Entry, Format, Record, read_each
from ..tree import Node
from .sgf_header import allows_suicide, game_of, header_of, notes_of, result_of, tags_of
from .sgf_nodes import SET_UP, move_text, mover, point_text, points, read_notes
from .sgf_text import ROOT, Properties, Tree, game_texts, in_utf8, parse_root, parse_tree, text_of
from .sgf_writer import sgf_bytes


def read_sgf(
    stream: io.BufferedReader, game: AnyGame | None, move_limit: int | None = None
) -> Iterator[Record | InputError]:
    """`game` gives the rules and the komi, where a record has none.

    With a `move_limit`, only so many moves of the main line are read, and no variation.
    """
    return read_each(_entries(stream, game, move_limit))


def _entries(
    stream: io.BufferedReader, game: AnyGame | None, move_limit: int | None = None
) -> Iterator[Entry]:
    for text in game_texts(stream):
        if isinstance(text, InputError):
            yield Entry.failing(text)
        else:
            read = functools.partial(_record, text, game, move_limit)
            yield Entry(*header_of(parse_root(text)), read, in_utf8(text))


class _Line(NamedTuple):
    """SGF's nodes from a branching point to the end, taking each first child."""

    nodes: list[Properties]
    variations: list[tuple[int, Tree]]  # each with the index of the node that it follows

    @classmethod
    def of(cls, tree: Tree) -> "_Line":
        line = cls([], [])
        while tree:
            line.nodes.extend(tree.sequence)
            line.variations.extend((len(line.nodes) - 1, child) for child in tree.children[1:])
            tree = tree.children and tree.children[0]
        return line


def _record(text: str, default: AnyGame | None, limit: int | None) -> Record:
    line = _Line.of(parse_tree(text))
    header, base = line.nodes[0], default if isinstance(default, GoRules) else Go(komi=0)
    game = game_of(header, base)
    check_length(sum(bool(mover(node)) for node in line.nodes))
    _add_handicap_stones(line.nodes, game)
    if (default is None or base.handicap) and _has_fixed_handicap(header, game):
        game = game_with(game, handicap=game.free_handicap, free_handicap=0)
    try:
        nodes = _play_main_line(line.nodes, game, limit)
    except IllegalMoveError:  # servers let a board repeat, whatever rules they name
        game = game_with(game, suicide=game.suicide or allows_suicide(header), superko=False)
        nodes = _play_main_line(line.nodes, game, limit)
    if limit is None:
        _play_variations(line, nodes)
    record = Record(nodes[0].path()[0], result_of(header, nodes[-1].state))
    record.tags = tags_of(header, record)
    return record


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
    nodes[0]["AB"] = [point_text(game, point) for point in stones]


def _has_fixed_handicap(header: Properties, game: GoRules) -> bool:
    if not 2 <= game.free_handicap <= max_handicap(game.size):
        return False
    return {*points(game, header, "AB")} == {*handicap_points(game.size, game.free_handicap)}


def _play_main_line(line: list[Properties], game: GoRules, limit: int | None) -> list[Node]:
    """The tree's node for each of SGF's."""
    node = Node(_set_up(State.start(game), line, 0, is_opening=True))
    nodes, count = list[Node](), 0
    for index, properties in enumerate(line):
        if index:
            node = _before_move(node, line, index, is_opening=not count)
        if mover(properties):
            if count == limit:
                return [*nodes, node]
            count += 1
            node = _after_move(node, properties, count)
        _give_notes(node, properties if index else notes_of(properties))
        nodes.append(node)
    return nodes


def _play_variations(main_line: _Line, main_nodes: list[Node]) -> None:
    waiting = deque((main_nodes[index], tree) for index, tree in main_line.variations)
    while waiting:
        node, tree = waiting.popleft()
        line, nodes = _Line.of(tree), []
        for index in range(len(line.nodes)):
            nodes.append(node := _variation_node(node, line.nodes, index))
        waiting.extend((nodes[index], tree) for index, tree in line.variations)


def _variation_node(parent: Node, line: list[Properties], index: int) -> Node:
    """A bad move here does not spoil the game. It and those after it are kept as written."""
    properties, count = line[index], len(parent.children)
    if not parent.unplayed:
        try:
            node = _before_move(parent, line, index, is_opening=False)
            if mover(properties):
                node = _after_move(node, properties, 0)
            _give_notes(node, properties)
            return node
        except InputError:
            del parent.children[count:]
    node = Node(parent.state, parent)
    read_notes(node, properties)
    colour = mover(properties)
    node.unplayed = f"{colour}[{text_of(properties, colour)}]" if colour else "..."
    return node


def _before_move(parent: Node, line: list[Properties], index: int, is_opening: bool) -> Node:
    """A new node for a set-up or for a node with no move. Else the parent."""
    properties = line[index]
    if not properties.keys() & SET_UP:
        return parent if mover(properties) else Node(parent.state, parent)
    node = Node(_set_up(parent.state, line, index, is_opening), parent)
    read_notes(node, {name: properties[name] for name in SET_UP if name in properties})
    return node


def _set_up(state: State, line: list[Properties], index: int, is_opening: bool) -> State:
    """The side to move is whoever moves next, or else the one that PL names."""
    game, side = go_of(state), None
    if line[index].keys() & SET_UP and is_opening and (game.handicap or game.free_handicap):
        side = 1
    for ahead, properties in enumerate(itertools.islice(line, index, None)):
        if ahead and properties.keys() & SET_UP:
            break
        if (colour := mover(properties) or text_of(properties, "PL").upper()) in ("B", "W"):
            side = "BW".index(colour)
        if mover(properties):
            break
    black, white, empty = (points(game, line[index], name) for name in SET_UP)
    return with_stones(state, black, white, empty, side)


def _after_move(parent: Node, properties: Properties, number: int) -> Node:
    colour = mover(properties)
    text = move_text(go_of(parent.state), properties[colour][0], number)
    state = with_turn(parent.state, "BW".index(colour)).after([text], number)
    if state.plies > parent.state.plies + 1 and parent.children and parent.children[-1].is_implied:
        return Node(state, parent.children[-1])  # variations of one move share the pass before it
    node = parent.extend(state)
    if node.parent and node.parent is not parent:
        node.parent.is_implied = True
    return node


def _give_notes(node: Node, properties: Properties) -> None:
    """A node with a move leaves its set-up to the node before it."""
    used = (mover(properties), *SET_UP) if node.has_move else ()
    read_notes(node, {name: values for name, values in properties.items() if name not in used})


def _recognises(text: str) -> bool:
    is_ggf = "gm[othello]" in text.lower()
    return not is_ggf and bool(re.search(r"\(\s*;", text) or ROOT.search(text))


FORMATS = (Format("sgf", (".sgf",), _entries, sgf_bytes, _recognises),)
