"""Translates between an SGF node's properties and a node of the tree: points, comments, marks."""

from sgfmill import sgf_grammar, sgf_properties

from ...base.errors import InputError, brief
from ...games.go.bitboards import point_at
from ...games.go.rules import GoRules
from ..tree import Node
from .sgf_text import Properties, escaped

SET_UP = ("AB", "AW", "AE")
_MARKS = {1: ("TE", b"1"), 2: ("BM", b"1"), 3: ("TE", b"2"), 4: ("BM", b"2")}  # by NAG
_MARKS |= {5: ("IT", b""), 6: ("DO", b"")}


def mover(properties: Properties) -> str:
    return "B" if "B" in properties else "W" if "W" in properties else ""


def points(game: GoRules, properties: Properties, name: str) -> list[int]:
    presenter = sgf_properties.Presenter(game.size, "UTF-8")
    try:
        places = presenter.interpret(name, properties.get(name, [b""]))
    except ValueError:
        raise InputError("AB, AW or AE names a point that is not on the board") from None
    return [point_at(column, row) for row, column in places]


def move_text(game: GoRules, raw: bytes, number: int) -> str:
    text = raw.decode().strip().lower()
    if text in ("", "tt", "pass"):
        return "pass"
    column, row = (ord(letter) - ord("a") for letter in text) if len(text) == 2 else (-1, -1)
    if not (0 <= column < game.size and 0 <= row < game.size):
        raise InputError(f"move {number} ([{brief(text)}]) is no point of a board of {game.size}")
    return game.board.cells[row * game.size + column].name


def point_text(game: GoRules, point: int) -> bytes:
    cell = game.board.by_bit.get(point)
    return bytes((ord("a") + cell.column, ord("a") + cell.row)) if cell else b""


def read_notes(node: Node, properties: Properties) -> None:
    """Give the node these properties, as its comment, its marks and the rest."""
    rest = dict(properties)
    node.comment = "\n".join(sgf_grammar.text_value(it).decode() for it in rest.pop("C", ()))
    for nag, (name, value) in _MARKS.items():
        if rest.get(name) == [value]:
            node.nags += (nag,)
            del rest[name]
    node.properties = {name: [it.decode() for it in values] for name, values in rest.items()}


def written_notes(node: Node) -> Properties:
    """The inverse of `read_notes`."""
    found = {
        name: [value.encode(errors="replace") for value in values]
        for name, values in node.properties.items()
    }
    found |= {name: [value] for nag, (name, value) in _MARKS.items() if nag in node.nags}
    if comment := "\n".join(filter(None, [node.comment_before, node.comment])):
        found["C"] = [escaped(comment)]
    return found
