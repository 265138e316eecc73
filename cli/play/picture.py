"""Draws a board for the terminal. Stars mark legal moves; without colour, brackets the last."""

from typing import NamedTuple

from rich.text import Text

from ...analysis.display import cell_board, last_path, path_of, pieces_of
from ...games.board import Board, Cell
from ...games.state import State


class Palette(NamedTuple):
    light: str
    dark: str
    last: str
    foreground: str  # for empty cells and legal moves


_PALETTES = {
    "plain": Palette("#5f87af", "#5f5f87", "#878700", "#d0d0d0"),
    "felt": Palette("#00875f", "#008700", "#878700", "#afffd7"),
    "chequered": Palette("#bf9a6b", "#96693f", "#afaf00", "#5f0000"),
    "lines": Palette("#d7af5f", "#d7af5f", "#d75f00", "#875f00"),
}
_SIDE_COLOURS = {"black": "#000000", "white": "#ffffff", "red": "#ff0000", "yellow": "#ffd700"}
_DEFAULT_COLOURS = ("#ffaf5f", "#87ffff")
_MAX_MARKS = 32  # with more legal cells, marks would only clutter the board


def picture(state: State, coloured: bool, flipped: bool = False, shows_moves: bool = True) -> Text:
    game = state.game
    board = cell_board(game)
    if board is None:
        text = Text(game.draw(state.position))
        text.highlight_regex(r"\bo\b", "bold yellow")  # counters
        return text
    paths = [path_of(state, move) for move in state.legal_moves if shows_moves and not state.result]
    legal = {path[-1] for path in paths if path}
    painter = _Painter(state, board, coloured, legal if len(legal) <= _MAX_MARKS else set())
    rows = list(range(board.rows))[:: -1 if flipped else 1]
    columns = list(range(board.columns))[:: -1 if flipped else 1]
    lines = []
    if board.column_labels:
        labels = "".join(f"{board.column_labels[column]:^3}" for column in columns)
        lines.append(Text(f"   {labels}".rstrip(), "dim"))
    for row in rows:
        label = Text(f"{board.row_labels[row] if board.row_labels else '':>2} ", "dim")
        line = Text.assemble(label, *(painter.square(row, column) for column in columns))
        if not board.column_labels:  # then the cells' names stand beside the board
            names = "".join(f"{painter.name(row, column):>3}" for column in columns)
            line.append(f"   {names}".rstrip(), "dim")
        lines.append(line)
    return Text("\n").join(lines)


class _Painter:
    def __init__(self, state: State, board: Board, coloured: bool, legal: set[str]) -> None:
        self._board, self._coloured, self._legal = board, coloured, legal
        self._sides = [name.lower() for name in state.game.sides]
        self._pieces, self._last = pieces_of(state), last_path(state)
        self._cells = {(cell.row, cell.column): cell for cell in board.cells}

    def name(self, row: int, column: int) -> str:
        cell = self._cells.get((row, column))
        return cell.name if cell else ""

    def square(self, row: int, column: int) -> tuple[str, str]:
        """Three characters, and their style."""
        cell, palette = self._cells.get((row, column)), _PALETTES[self._board.look]
        name = cell.name if cell else None
        symbol, colour = self._content(cell, palette) if cell else (" ", palette.foreground)
        text = f"*{symbol}*" if name in self._legal and name in self._pieces else f" {symbol} "
        if not self._coloured:
            return f"({symbol})" if name in self._last else text, ""
        background = palette.dark if (row + column) % 2 else palette.light
        return text, f"bold {colour} on {palette.last if name in self._last else background}"

    def _content(self, cell: Cell, palette: Palette) -> tuple[str, str]:
        if cell.name not in self._pieces:
            is_blank = self._coloured and self._board.look != "lines"
            return "*" if cell.name in self._legal else " " if is_blank else ".", palette.foreground
        side, kind = self._pieces[cell.name]
        piece, owner = self._board.pieces[kind], self._sides[side]
        symbol = piece.symbols[side]
        if self._coloured and owner in _SIDE_COLOURS and (piece.figure or kind == 0):
            # The variation selector keeps a terminal from drawing a pawn as a wide emoji.
            symbol = piece.figure.replace("♟", "♟\ufe0e") or "●"
        return symbol, _SIDE_COLOURS.get(owner, _DEFAULT_COLOURS[side])
