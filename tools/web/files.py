"""The file of games that the page has open, and the files that it saves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...base.errors import InputError, error_context
from ...games.game import AnyGame
from ...games.records.formats import writer_for
from ...games.records.jsonl import from_json, tree_to_json
from ...games.records.notation import move_number
from ...games.records.record import NO_REASON, PLAYER_TAGS, Record, RecordEntry
from ...games.records.tree import Node
from ...games.state import Result
from ..analysis.annotation import annotate
from ..analysis.moves import MoveAnalysis
from .views import describe_move, describe_result


class OpenFile(NamedTuple):
    entries: Sequence[RecordEntry] = ()
    suffix: str = ""

    def rows(self) -> list[list[str]]:
        """For each game: the players, the event, the date and the result."""
        names = *PLAYER_TAGS, "event", "date"
        return [
            [*(_known(entry.tags.get(name, "")) for name in names), entry.result]
            for entry in self.entries
        ]

    def _entry(self, number: int) -> RecordEntry:
        if not 1 <= number <= len(self.entries):
            raise InputError(f"the file has no game {number}")
        return self.entries[number - 1]

    def describe(self, number: int) -> dict[str, Any]:
        """The game of this number, from 1, or why it cannot be read."""
        entry = self._entry(number)
        try:
            record = entry.read()
        except InputError as error:
            return {"error": str(error)}
        if record.warning:
            record.root.comment = f"Warning: {record.warning}.\n{record.root.comment}".strip()
        game, declared = record.game, record.result
        if declared and record.state.final_result:  # its reason would be untrue of an edited line
            declared = declared._replace(reason=NO_REASON)
        fields = {"spec": game.spec, "tags": record.tags, "tree": _tree(record)}
        return {"record": fields | {"declared": declared and describe_result(declared, game)}}

    def export(self, suffix: str, games: Sequence[object], fallback: AnyGame) -> bytes:
        """Each of `games` is a record from the page, or the number of one of this file's games.

        Those are copied as they are if the format stays, so even an unreadable one is not lost.
        """
        parts = []
        for place, game in enumerate(games, 1):
            with error_context(f"game {place}"):
                if not isinstance(game, int):
                    record = _record(game, fallback)
                elif (entry := self._entry(game)).source and suffix == self.suffix:
                    parts.append(entry.source)
                    continue
                else:
                    record = entry.read()
                parts.append(writer_for(suffix, record.game)(record))
        return b"".join(parts)


def _known(text: str) -> str:
    """Without PGN's question marks for what is not known, and short enough for a list."""
    return text.replace(".??", "")[:100] if text.strip("?. ") else ""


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
    if record.result and record.result != record.state.final_result:
        items[record.root.line()[-1]]["result"] = describe_result(record.result, record.game)
    return list(items.values())


def _record(fields: Any, shown: AnyGame) -> Record:
    """From `recordOf` in page/game.js. A plug-in is known only as the game that is shown."""
    is_shown = isinstance(fields, dict) and fields.get("game") == shown.spec
    record = from_json(fields, shown if is_shown else None)
    given, declared = _result(fields.get("given")), _result(fields.get("declared"))
    record.result = given or record.result or declared
    items = zip(record.root.walk(), fields.get("tree", ()), strict=False)
    annotate(record, {node: MoveAnalysis(it["review"]) for node, it in items if "review" in it})
    return record


def _result(fields: dict[str, Any] | None) -> Result | None:
    if not fields:
        return None
    return Result(fields["winner"], fields["reason"], fields.get("margin", 0))
