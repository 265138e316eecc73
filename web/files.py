"""The file of games that the page has open, and the files that it saves."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..analysis.annotation import annotate
from ..analysis.moves import MoveAnalysis
from ..base.errors import InputError, error_context
from ..games.game import AnyGame
from ..records.formats import list_games, writer_for
from ..records.json_tree import tree_to_json
from ..records.jsonl import from_json, to_json
from ..records.notation import move_number
from ..records.record import PLAYER_TAGS, Entry, Record
from ..records.tree import Node
from .views import describe_move, describe_result


class OpenFile(NamedTuple):
    entries: Sequence[Entry] = ()
    suffix: str = ""

    @classmethod
    def read(
        cls, data: bytes, suffix: str, fallback: AnyGame, companions: Mapping[str, bytes]
    ) -> "OpenFile":
        if not (entries := list_games(data, suffix, fallback, companions) if data else []):
            raise InputError("this file holds no game")
        return cls(entries, suffix.lower())

    def rows(self) -> list[list[str]]:
        """For each game: the players, the event, the date and the result."""
        names = *PLAYER_TAGS, "event", "date"
        return [
            [*(_known(entry.tags.get(name, "")) for name in names), entry.result]
            for entry in self.entries
        ]

    def _entry(self, number: int) -> Entry:
        if not 1 <= number <= len(self.entries):
            raise InputError(f"the file has no game {number}")
        return self.entries[number - 1]

    def describe(self, number: int) -> dict[str, Any]:
        """The game of this number, from 1, or why it cannot be read."""
        entry, rest = self._entry(number), {"has_more": number < len(self.entries)}
        try:
            record = entry.read()
        except InputError as error:
            return {"error": str(error)} | rest
        text = record.result and record.result.describe(record.game)
        return {"record": to_json(record) | {"tree": _tree(record), "result_text": text}} | rest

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
    """The record's tree, with the keys that the page adds. page/tree.js lists them."""
    items = dict(zip(record.root.walk(), tree_to_json(record.root), strict=True))
    numbers: dict[Node, int] = {}  # of the move to be made there
    for node, item in items.items():
        if node.parent and node.has_move:
            before = node.parent.state
            item |= describe_move(before, node.state, numbers[node.parent])
            numbers[node] = numbers[node.parent] + (before.side > node.state.side)
        elif node.parent:
            item |= {"side": node.state.side, "number": numbers[node.parent]}
            numbers[node] = numbers[node.parent]
        else:
            numbers[node] = move_number(node.state)
    if record.result and record.result != record.state.final_result:
        items[record.root.line()[-1]]["result"] = describe_result(record.result, record.game)
    return list(items.values())


def _record(fields: Any, fallback: AnyGame) -> Record:
    is_named = isinstance(fields, dict) and "game" in fields
    record = from_json(fields, None if is_named else fallback)
    if fields.get("with_review"):
        items = dict(zip(record.root.walk(), fields["tree"], strict=True))
        found = (items[node].get("review") for node in record.main_line())
        if rows := [MoveAnalysis(row) for row in found if row]:
            annotate(record, rows)
    return record
