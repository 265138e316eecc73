"""Draws a position as SVG, for notebooks and reviews."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from .board import Board, Cell, Piece
from .game import AnyGame, Position

_CELL = 36  # pixels
_HEX_RADIUS = _CELL * 2 // 3  # to the top corner; rows then fit together a cell apart
_LINE_HEIGHT, _LETTER_WIDTH = 18, 9
# By look: the light and the dark cells' colours, and the grid's.
_COLOURS = {
    "plain": ("#dfe5ec", "#dfe5ec", "#97a3b0"),
    "felt": ("#2a8763", "#2a8763", "#1a5c42"),
    "chequered": ("#eedcbc", "#a9764f", "none"),
    "lines": ("#e2b96f", "#e2b96f", "none"),
}
_SIDE_COLOURS = {"black": "#111", "white": "#fff", "red": "#d33", "yellow": "#fd0"}
_DEFAULT_COLOURS = ("#111", "#fff")


def position_svg(
    game: AnyGame,
    pos: Position,
    board: Board | None = None,
    moves: Mapping[str, Sequence[str]] | None = None,
) -> str:
    """The board and its pieces. A game that has no cells to show gets its own drawing, as text.

    `board` replaces the game's own. `moves` has the cells of each move to draw, by a CSS class.
    """
    if board is None and type(game).draw.__module__.startswith("anyply."):
        board = game.board
    if board is None or board.piles:
        lines = game.draw(pos).splitlines() or [""]
        size = _LETTER_WIDTH * (max(map(len, lines)) + 2), _LINE_HEIGHT * (len(lines) + 1)
        parts = [f'<rect width="100%" height="100%" fill="{_COLOURS["plain"][0]}"/>']
        parts += [
            f'<text x="{_LETTER_WIDTH}" y="{_LINE_HEIGHT * number}" font-family="monospace"'
            f' font-size="14" xml:space="preserve">{escape(line)}</text>'
            for number, line in enumerate(lines, 1)
        ]
    else:
        right, bottom = _centre(board, board.rows - 1, board.columns - 1)
        size = right + _CELL // 2, bottom + (_HEX_RADIUS if board.look == "hex" else _CELL // 2)
        parts = [*_cells(board), *_labels(board)]
        parts += [_piece(game, board, *shown) for shown in game.shown_pieces(pos)]
        parts += [_move(board, path, kind) for kind, path in (moves or {}).items() if path]
    frame = 'width="{0}" height="{1}" viewBox="0 0 {0} {1}"'.format(*size)
    frame = f'xmlns="http://www.w3.org/2000/svg" {frame}'
    return f"<svg {frame}><title>{escape(game.position_text(pos))}</title>{''.join(parts)}</svg>"


def _centre(board: Board, row: int, column: int) -> tuple[int, int]:
    """Row and column -1 hold the labels."""
    shift = _CELL // 2 * row if board.look == "hex" else 0
    return _CELL * (column + 1) + _CELL // 2 + shift, _CELL * (row + 1) + _CELL // 2


def _text(board: Board, row: int, column: int, text: str, size: int, style: str) -> str:
    x, y = _centre(board, row, column)
    return (
        f'<text x="{x}" y="{y}" dy=".35em" text-anchor="middle" font-family="sans-serif"'
        f' font-size="{size}" {style}>{escape(text)}</text>'
    )


def _cells(board: Board) -> Iterator[str]:
    light, dark, grid = _COLOURS.get(board.look, _COLOURS["plain"])
    places = [(cell.row, cell.column) for cell in board.cells]
    if board.look == "chequered":  # draughts has no cells on its light squares
        places = [(row, column) for row in range(board.rows) for column in range(board.columns)]
    for row, column in places:
        if board.look == "hex":
            (x, y), dx, dy = _centre(board, row, column), _CELL // 2, _HEX_RADIUS // 2
            outline = f"l{dx} {dy}v{2 * dy}l{-dx} {dy}l{-dx} {-dy}v{-2 * dy}z"
            yield f'<path d="M{x} {y - 2 * dy}{outline}" fill="{light}" stroke="{grid}"/>'
            continue
        yield (
            f'<rect x="{_CELL * (column + 1)}" y="{_CELL * (row + 1)}" width="{_CELL}"'
            f' height="{_CELL}" fill="{dark if (row + column) % 2 else light}" stroke="{grid}"/>'
        )
    if board.look == "lines":
        left, top = _centre(board, 0, 0)
        right, bottom = _centre(board, board.rows - 1, board.columns - 1)
        across = "".join(f"M{left} {y}H{right}" for y in range(top, bottom + 1, _CELL))
        down = "".join(f"M{x} {top}V{bottom}" for x in range(left, right + 1, _CELL))
        yield f'<path d="{across}{down}" stroke="#5e4419"/>'


def _labels(board: Board) -> Iterator[str]:
    grey = 'fill="#888"'
    for row, label in enumerate(board.row_labels):
        yield _text(board, row, -1, label, 13, grey)
    for column, label in enumerate(board.column_labels):
        yield _text(board, -1, column, label, 13, grey)
    if not board.column_labels:  # then each cell shows its name, until a piece covers it
        for cell in board.cells:
            yield _text(board, cell.row, cell.column, cell.name, 11, 'fill="#0007"')


def _move(board: Board, path: Sequence[str], kind: str) -> str:
    """An arrow along its cells, or a ring on its only one. The page's style gives the stroke."""
    points = [_centre(board, board.by_name[it].row, board.by_name[it].column) for it in path]
    x, y = points[-1]
    if len(points) == 1:
        return f'<circle class="{kind}" cx="{x}" cy="{y}" r="{_CELL // 3}"/>'
    back = math.atan2(points[-2][1] - y, points[-2][0] - x)
    left, right = (
        f"{x + _CELL / 3 * math.cos(angle):.0f} {y + _CELL / 3 * math.sin(angle):.0f}"
        for angle in (back - 0.6, back + 0.6)
    )
    shaft = "L".join("{} {}".format(*point) for point in points)
    return f'<path class="{kind}" d="M{shaft}M{left}L{x} {y}M{right}L{x} {y}"/>'


def _piece(game: AnyGame, board: Board, cell: Cell, side: int | None, piece: Piece) -> str:
    if side is None:
        return _text(board, cell.row, cell.column, piece.figure, 18, 'fill="#222"')
    colour = _SIDE_COLOURS.get(game.sides[side].lower(), _DEFAULT_COLOURS[side])
    paint = f'fill="{colour}" stroke="#222" stroke-width="1.5" paint-order="stroke"'
    if all(it.figure for it in board.pieces):
        # The variation selector keeps a browser from drawing a pawn as an emoji.
        return _text(board, cell.row, cell.column, f"{piece.figure}\ufe0e", 30, paint)
    x, y = _centre(board, cell.row, cell.column)
    disc = f'<circle cx="{x}" cy="{y}" r="{_CELL // 2 - 3}" {paint}/>'
    mark = piece.figure or (piece.symbols[side] if piece in board.pieces[1:] else "")
    return disc + _text(board, cell.row, cell.column, mark, 18, 'fill="#888"') if mark else disc
