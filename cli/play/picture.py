"""Draws a board for the terminal. Stars mark legal moves; without colour, brackets the last."""

from typing import NamedTuple

from rich.text import Text

from ...analysis.display import cell_board, last_path, path_of, pieces_of
from ...games.board import Board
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
    marked = legal if len(legal) <= _MAX_MARKS else set()
    palette, pieces, last = _PALETTES[board.look], pieces_of(state), last_path(state)
    names = {(cell.row, cell.column): cell.name for cell in board.cells}
    empty = " " if coloured and board.look != "lines" else "."

    def square(row: int, column: int) -> tuple[str, str]:
        """Three characters, and their style."""
        name, colour = names.get((row, column), ""), palette.foreground
        if name in pieces:
            side, kind = pieces[name]
            symbol, colour = _piece(board, game.sides[side].lower(), side, kind, coloured)
        else:
            symbol = "*" if name in marked else empty if name else " "
        text = f"*{symbol}*" if name in marked and name in pieces else f" {symbol} "
        if not coloured:
            return f"({symbol})" if name in last else text, ""
        background = palette.dark if (row + column) % 2 else palette.light
        return text, f"bold {colour} on {palette.last if name in last else background}"

    rows = list(range(board.rows))[:: -1 if flipped else 1]
    columns = list(range(board.columns))[:: -1 if flipped else 1]
    lines = []
    if board.column_labels:
        labels = "".join(f"{board.column_labels[column]:^3}" for column in columns)
        lines.append(Text(f"   {labels}".rstrip(), "dim"))
    for row in rows:
        label = Text(f"{board.row_labels[row] if board.row_labels else '':>2} ", "dim")
        line = Text.assemble(label, *(square(row, column) for column in columns))
        if not board.column_labels:  # then the cells' names stand beside the board
            legend = "".join(f"{names.get((row, column), ''):>3}" for column in columns)
            line.append(f"   {legend}".rstrip(), "dim")
        lines.append(line)
    return Text("\n").join(lines)


def _piece(board: Board, side_name: str, side: int, kind: int, coloured: bool) -> tuple[str, str]:
    """Its symbol and colour."""
    piece = board.pieces[kind]
    if coloured and side_name in _SIDE_COLOURS and (piece.figure or kind == 0):
        # The variation selector keeps a terminal from drawing a pawn as a wide emoji.
        return piece.figure.replace("♟", "♟\ufe0e") or "●", _SIDE_COLOURS[side_name]
    return piece.symbols[side], _SIDE_COLOURS.get(side_name, _DEFAULT_COLOURS[side])
