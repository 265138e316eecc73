"""A game's tree as JSON: a flat list of nodes, depth first, so that no line is too long to nest."""

import json
import re
from typing import Any

from ..base.errors import InputError, brief, error_context
from ..games.game import part_of
from ..games.state import HistoryRules, State, check_length
from .tree import Node, check_size, nesting_of

_NOTES = {"comment": str, "comment_before": str, "unplayed": str, "is_implied": bool}
_KINDS = {"parent": int, "move": str, "fen": str, "nags": list, "properties": dict, **_NOTES}
_ESCAPED = re.compile(r"(?s)(?:[^\]\\]|\\.)*+")


def is_plain(root: Node) -> bool:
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
    """In the order of `Node.walk`. `parent` is left out where it is the node before."""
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


def tree_from_json(items: list[Any], first: State) -> Node:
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
