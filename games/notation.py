"""The default text of a position: a symbol for each cell, a space, and the mover's symbol."""

from collections.abc import Sequence

from ..base.errors import InputError, brief
from ..jit.bits import U64
from .board import Board

_EMPTY = "-."


def write_cells(board: Board, planes: Sequence[U64], side: int) -> str:
    return "".join(board.symbols(planes, "-").values()) + " " + board.pieces[0].symbols[side]


def read_cells(board: Board, text: str) -> tuple[tuple[U64, ...], int]:
    """The planes and the side to move. Rows may be set apart by spaces or slashes."""
    by_symbol = {
        symbol: (side, kind)
        for kind, piece in enumerate(board.pieces)
        for side, symbol in enumerate(piece.symbols)
    }
    by_symbol = {symbol.swapcase(): meaning for symbol, meaning in by_symbol.items()} | by_symbol
    first, second = list(board.pieces[0].symbols)
    form = f"{len(board.cells)} cells, a space, and {first} or {second} to move"
    *rows, mover = text.replace("/", " ").split() or [""]
    cells = "".join(rows)
    if mover not in by_symbol or not rows:
        raise InputError(f"the position '{brief(text)}' names no side to move; write {form}")
    if len(cells) != len(board.cells):
        raise InputError(f"the position has {len(cells)} cells; write {form}")
    occupants = []
    for cell, symbol in zip(board.cells, cells, strict=True):
        if symbol in by_symbol:
            occupants.append((cell, *by_symbol[symbol]))
        elif symbol not in _EMPTY:
            known = " ".join(symbol for piece in board.pieces for symbol in piece.symbols)
            raise InputError(f"cell {cell.name} holds '{brief(symbol)}'; use one of {known} -")
    return board.planes_of(occupants), by_symbol[mover][0]
