"""A record as the page holds it, and back. page/types.d.ts has the shapes."""

from typing import Any

from ...games.game import AnyGame
from ...games.records.jsonl import from_json, tree_to_json
from ...games.records.notation import move_number
from ...games.records.record import NO_REASON, Record
from ...games.records.tree import Node
from ...games.state import Result
from ..analysis.annotation import annotate, remove_review
from ..analysis.moves import MoveAnalysis
from ..analysis.saved import chosen_moves, saved_review
from .views import describe_move, describe_result, describe_row


def describe_record(record: Record) -> dict[str, Any]:
    """As the page stores a game."""
    if record.warning:
        record.root.comment = f"Warning: {record.warning}.\n{record.root.comment}".strip()
    game, declared = record.game, record.result
    if declared and record.state.final_result:  # its reason would be untrue of an edited line
        declared = declared._replace(reason=NO_REASON)
    fields = {"spec": game.spec, "tags": record.tags, "tree": _tree(record)}
    return fields | {"declared": declared and describe_result(declared, game)}


def _tree(record: Record) -> list[dict[str, Any]]:
    """The record's tree, with the keys that the page adds. page/types.d.ts lists them."""
    items = dict(zip(record.root.walk(), tree_to_json(record.root), strict=True))
    numbers: dict[Node, int] = {}  # of the move to be made there
    for node, item in items.items():
        if node.parent and node.has_move:
            before = node.parent.state
            item |= describe_move(before, node.state, numbers[node.parent])
            begins_pair = before.side == 1 and node.state.side == 0
            numbers[node] = numbers[node.parent] + (1 if begins_pair else 0)
        elif node.parent:
            item |= {"side": node.state.side, "number": numbers[node.parent]}
            numbers[node] = numbers[node.parent]
        else:
            numbers[node] = move_number(node.state)
    for node, row in saved_review(record).items():
        assert node.state.previous
        items[node]["review"] = describe_row(row, node.state.previous)
    if record.result and record.result != record.state.final_result:
        items[record.root.line()[-1]]["result"] = describe_result(record.result, record.game)
    return list(items.values())


def record_of(fields: Any, shown: AnyGame) -> Record:
    """From `recordOf` in page/game.js."""
    record = _read(fields, shown)
    given, declared = _result(fields.get("given")), _result(fields.get("declared"))
    record.result = given or record.result or declared
    if fields.get("with_review", True):
        items = zip(record.root.walk(), fields.get("tree", ()), strict=False)
        annotate(record, {node: MoveAnalysis(it["review"]) for node, it in items if "review" in it})
    else:
        remove_review(record, chosen_moves(record))
    return record


def _read(fields: Any, shown: AnyGame) -> Record:
    """A plug-in is known only as the game that is shown."""
    is_shown = isinstance(fields, dict) and fields.get("game") == shown.spec
    return from_json(fields, shown if is_shown else None)


def _result(fields: dict[str, Any] | None) -> Result | None:
    if not fields:
        return None
    return Result(fields["winner"], fields["reason"], fields.get("margin", 0))


def describe_unreviewed(fields: Any, shown: AnyGame) -> list[dict[str, Any]]:
    """How each node changes when the review that is written in the record is taken out."""
    record = _read(fields, shown)
    before = {node: _notes(node) for node in record.root.walk()}
    remove_review(record, chosen_moves(record))
    after = {node: _notes(node) for node in record.root.walk()}
    return [
        {"number": number, "notes": after.get(node)}
        for number, (node, notes) in enumerate(before.items())
        if after.get(node) != notes and (node in after or node.parent in after)
    ]


def _notes(node: Node) -> dict[str, Any]:
    return {"comment": node.comment, "nags": node.nags, "properties": dict(node.properties)}
