"""Writes a game as SGF."""

from ...games.go.editing import go_of, stone_points
from ...games.go.position import PASS, PASSES
from ...games.state import State
from ..record import Record
from ..tree import Node, check_writable
from .sgf_header import root_of
from .sgf_nodes import SET_UP, point_text, written_notes
from .sgf_text import Properties, new_tree, serialised


def sgf_bytes(record: Record) -> bytes:
    check_writable(record.root)
    root, top = record.root, new_tree()
    top.sequence.append(written_notes(root) | root_of(record) | _set_up(None, root.state))
    stack = [(root, top)]
    while stack:
        node, tree = stack.pop()
        children = _written_children(node)
        for child in children:
            branch = new_tree() if len(children) > 1 else tree
            if branch is not tree:
                tree.children.append(branch)
            branch.sequence.append(_properties(child))
            stack.append((child, branch))
    return serialised(top)


def _written_children(node: Node) -> list[Node]:
    """Leaves out the passes that were inserted between two moves of one colour."""
    found, stack = [], node.children[::-1]
    while stack:
        child = stack.pop()
        is_pass = child.has_move and child.state.last_move == PASS
        is_inserted = is_pass and (child.is_implied or not child.state.position[PASSES])
        if is_inserted and not written_notes(child):
            stack += reversed(child.children)
        else:
            found.append(child)
    return found


def _properties(node: Node) -> Properties:
    assert node.parent
    found, before, state = written_notes(node), node.parent.state, node.state
    if node.has_move:
        found["BW"[before.side]] = [point_text(go_of(state), state.last_move)]
    elif state is not before and not found.keys() & SET_UP:
        found |= _set_up(before, state)
    return found


def _set_up(before: State | None, state: State) -> Properties:
    """The properties that lead to `state` from `before`, or from an empty board."""
    black, white = map(set, stone_points(state))
    old_black, old_white = map(set, stone_points(before) if before else ([], []))
    changes = black - old_black, white - old_white, (old_black | old_white) - black - white
    found = {
        name: [point_text(go_of(state), point) for point in sorted(points)]
        for name, points in zip(SET_UP, changes, strict=True)
        if points
    }
    if found or state.side != (before.side if before else 0):
        found["PL"] = [b"W" if state.side else b"B"]
    return found
