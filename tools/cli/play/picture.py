"""Draws a board for the terminal. Stars mark legal moves; without colour, brackets the last."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text

from ....games.board import EDGES, Board, Piece
from ....games.layout import BoardLayout
from ....games.state import Count, State
from ...playing.display import cell_board, last_path, path_of, pieces_of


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
    "hex": Palette("#d7af5f", "#d7af5f", "#d75f00", "#875f00"),
    "pits": Palette("#875f00", "#875f00", "#d75f00", "#d7af5f"),
}
_SIDE_COLOURS = {"black": "#000000", "white": "#ffffff", "red": "#ff0000", "yellow": "#ffd700"}
_DEFAULT_COLOURS = ("#ffaf5f", "#87ffff")
_EDGE_SYMBOLS = "xo"  # as the sides' pieces, but small
_MAX_MARKS = 32  # with more legal cells, marks would only clutter the board


def picture(
    state: State,
    coloured: bool,
    flipped: bool = False,
    shows_moves: bool = True,
    count: Count | None = None,
) -> Text:
    """With a `count`, dead stones and territory are drawn in small letters."""
    game = state.game
    board = cell_board(game)
    if drawing := game.own_drawing(state.position):
        return Text(drawing)
    if board is None:
        text = Text(game.draw(state.position))
        text.highlight_regex(r"\bo\b", "bold yellow")  # counters
        return text
    paths = [path_of(state, move) for move in state.legal_moves if shows_moves and not state.result]
    legal = {path[-1] for path in paths if path}
    marked = legal if len(legal) <= _MAX_MARKS else set()
    palette, pieces, last = _PALETTES[board.look], pieces_of(state), last_path(state)
    is_shaded = coloured and board.look not in ("lines", "hex") and not board.layout
    empty = " " if is_shaded else "."
    symbols = {
        name: _piece(game.sides, side, piece, piece in board.pieces[1:], coloured)
        for name, (side, piece) in pieces.items()
    }
    for side, cells in enumerate(count.territory if count else ()):
        colour = _colour(game.sides, side)
        symbols |= {name: (game.sides[side][0].lower(), colour) for name in cells}
    for name in count.dead if count else ():
        owner, piece = pieces[name]
        symbols[name] = piece.symbols[owner or 0].lower(), _colour(game.sides, owner)
    width = 2 + max([1, *(len(it.figure) for _, it in pieces.values())])
    if board.look == "hex":
        width += width % 2  # so that a row can be indented by half a cell
    if board.look == "pits":
        width = max(width, 4)  # so that the board keeps its size as the stores fill

    def square(name: str, is_dark: bool = False) -> tuple[str, str]:
        """Its characters, and their style."""
        blank = empty if name else " "
        if name in marked:
            blank = "*"
        symbol, colour = symbols.get(name, (blank, palette.foreground))
        edges = "**" if name in marked and name in pieces else "  "
        if not coloured and name in last:
            edges = "()"
        text = " " * (width - 2 - len(symbol)) + edges[0] + symbol + edges[1]
        background = palette.dark if is_dark else palette.light
        style = f"bold {colour} on {palette.last if name in last else background}"
        return text, style if coloured else ""

    def paint(side: int | None) -> str:
        return f"bold {_colour(game.sides, side)} on {palette.light}" if coloured else ""

    if board.layout:
        layout = board.layout.turned() if flipped else board.layout
        ground = f"{palette.foreground} on {palette.light}" if coloured else ""
        lines = _layout_lines(board, layout, square, paint, ground)
    else:
        lines = _grid_lines(board, flipped, square, paint, width)
    return Text("\n").join([*lines, *map(Text, game.shown_variables(state.position))])


def _grid_lines(
    board: Board,
    flipped: bool,
    square: Callable[[str, bool], tuple[str, str]],
    paint: Callable[[int], str],
    width: int,
) -> list[Text]:
    names = {(cell.row, cell.column): cell.name for cell in board.cells}
    rows = sorted(range(board.rows), reverse=flipped)
    columns = sorted(range(board.columns), reverse=flipped)
    slant = width // 2 if board.look == "hex" else 0  # each row's indent over the last
    owners = dict(board.edge_owners)
    top, right, bottom, left = map(owners.get, [*EDGES[2:], *EDGES[:2]] if flipped else EDGES)

    def edge(side: int | None, length: int) -> tuple[str, str]:
        return ("", "") if side is None else (_EDGE_SYMBOLS[side] * length, paint(side))

    margin, lines = " " * (3 if left is None else 4), []
    if board.column_labels:
        labels = "".join(f"{board.column_labels[column]:>{width - 1}} " for column in columns)
        lines.append(Text(f"{margin}{labels}".rstrip(), "dim"))
    if top is not None:
        lines.append(Text.assemble(margin, edge(top, width * board.columns)))
    for place, row in enumerate(rows):
        label = Text(f"{board.row_labels[row] if board.row_labels else '':>2} ", "dim")
        squares = [square(names.get((row, it), ""), (row + it) % 2 == 1) for it in columns]
        line = Text.assemble(" " * slant * place, label, edge(left, 1), *squares, edge(right, 1))
        if not board.column_labels:  # then the cells' names stand beside the board
            legend = "".join(f"{names.get((row, column), ''):>3}" for column in columns)
            line.append(f"   {legend}".rstrip(), "dim")
        lines.append(line)
    if bottom is not None:
        indent = " " * slant * (board.rows - 1)
        lines.append(Text.assemble(indent, margin, edge(bottom, width * board.columns)))
    return lines


def _layout_lines(
    board: Board,
    layout: BoardLayout,
    square: Callable[[str], tuple[str, str]],
    paint: Callable[[int], str],
    ground: str,
) -> list[Text]:
    """The cells' names stand in a second picture, beside the first."""
    names = [cell.name for cell in board.cells]
    labels, styles = map(list, zip(*map(square, names), strict=True))
    for store, side in layout.stores:
        labels[store], styles[store] = f"[{labels[store][1:-1]}]", paint(side)
    width = max(map(len, labels))
    if layout.lines:  # which then reach the pieces
        labels = [label.strip() for label in labels]
    return [
        Text.assemble(
            *((text, ground if cell is None else styles[cell]) for text, cell in runs),
            (f"     {legend}".rstrip(), "dim"),
        )
        for runs, legend in zip(layout.runs(labels, width), layout.text(names), strict=True)
    ]


def _colour(sides: tuple[str, str], side: int | None) -> str:
    if side is None:
        return "#ffffff"
    return _SIDE_COLOURS.get(sides[side].lower(), _DEFAULT_COLOURS[side])


def _piece(
    sides: tuple[str, str], side: int | None, piece: Piece, is_later_kind: bool, coloured: bool
) -> tuple[str, str]:
    """Its symbol and colour."""
    colour, figure = _colour(sides, side), piece.figure
    if side is None or figure.lstrip("-").isdigit():  # a count, or a value with no picture
        return figure or piece.symbols[0], colour
    if coloured and sides[side].lower() in _SIDE_COLOURS and (figure or not is_later_kind):
        # The variation selector keeps a terminal from drawing a pawn as a wide emoji.
        return figure.replace("♟", "♟\ufe0e") or "●", colour
    return piece.symbols[side], colour
