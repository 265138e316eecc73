"""Draws a position as SVG, for notebooks and reviews."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from .board import EDGES, Board, Cell, Piece
from .game import AnyGame, Position
from .layout import BoardLayout

Pixel = tuple[int, int]
Centres = dict[Cell, Pixel]

_CELL, _LAYOUT_STEP = 36, 44  # pixels
_HEX_RADIUS = _CELL * 2 // 3  # to the top corner; rows then fit together a cell apart
_LINE_HEIGHT, _LETTER_WIDTH = 18, 9
# By look: the light and the dark cells' colours, and the grid's.
_COLOURS = {
    "plain": ("#dfe5ec", "#dfe5ec", "#97a3b0"),
    "felt": ("#2a8763", "#2a8763", "#1a5c42"),
    "chequered": ("#eedcbc", "#a9764f", "none"),
    "lines": ("#e2b96f", "#e2b96f", "none"),
}
_LINES = "#5e4419"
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
        board = game.board and game.board.visible
    if board is None or board.piles:
        parts = [f'<rect width="100%" height="100%" fill="{_COLOURS["plain"][0]}"/>']
        (width, height), lines, ink = (0, 0), game.draw(pos).splitlines() or [""], "#000"
    else:
        centres = _centres(board)
        drawn = _layout(game, board, board.layout, centres) if board.layout else _grid(board)
        parts = [*drawn, *_edges(game, board, centres), *_labels(board, centres)]
        for cell, side, piece in game.shown_pieces(pos):
            parts.append(_piece(game, board, centres[cell], side, piece))
        for kind, path in (moves or {}).items():
            if path:
                parts.append(_move([centres[board.by_name[name]] for name in path], kind))
        width, height = (max(axis) + _CELL for axis in zip(*centres.values(), strict=True))
        lines, ink = game.shown_variables(pos), "#888"
    for line in lines:
        width, height = max(width, _LETTER_WIDTH * (len(line) + 2)), height + _LINE_HEIGHT
        parts.append(
            f'<text x="{_LETTER_WIDTH}" y="{height}" font-family="monospace" font-size="14"'
            f' fill="{ink}" xml:space="preserve">{escape(line)}</text>'
        )
    height += _LINE_HEIGHT if lines else 0
    frame = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    frame = f'xmlns="http://www.w3.org/2000/svg" {frame}'
    return f"<svg {frame}><title>{escape(game.position_text(pos))}</title>{''.join(parts)}</svg>"


def _centre(board: Board, row: int, column: int) -> Pixel:
    """Row and column -1 hold the labels."""
    shift = _CELL // 2 * row if board.look == "hex" else 0
    return _CELL * (column + 1) + _CELL // 2 + shift, _CELL * (row + 1) + _CELL // 2


def _centres(board: Board) -> dict[Cell, Pixel]:
    if not board.layout:
        return {cell: _centre(board, cell.row, cell.column) for cell in board.cells}
    return {
        cell: (_CELL + round(_LAYOUT_STEP * x), _CELL + round(_LAYOUT_STEP * y))
        for cell, (x, y) in zip(board.cells, board.layout.points, strict=True)
    }


def _text(centre: Pixel, text: str, size: int, style: str) -> str:
    x, y = centre
    return (
        f'<text x="{x}" y="{y}" dy=".35em" text-anchor="middle" font-family="sans-serif"'
        f' font-size="{size}" {style}>{escape(text)}</text>'
    )


def _corners(board: Board, centre: Pixel) -> list[str]:
    """Of a square or a hexagon, clockwise from the top left."""
    half, tip = _CELL // 2, _HEX_RADIUS // 2
    steps = [(-half, -half), (half, -half), (half, half), (-half, half)]
    if board.look == "hex":
        steps = [(-half, -tip), (0, -2 * tip), (half, -tip)]
        steps += [(-across, -down) for across, down in steps]
    return [f"{centre[0] + across} {centre[1] + down}" for across, down in steps]


def _grid(board: Board) -> Iterator[str]:
    light, dark, grid = _COLOURS.get(board.look, _COLOURS["plain"])
    places = [(cell.row, cell.column) for cell in board.cells]
    if board.look == "chequered":  # draughts has no cells on its light squares
        places = [(row, column) for row in range(board.rows) for column in range(board.columns)]
    for row, column in places:
        if board.look == "hex":
            outline = "L".join(_corners(board, _centre(board, row, column)))
            yield f'<path d="M{outline}z" fill="{light}" stroke="{grid}"/>'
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
        yield f'<path d="{across}{down}" stroke="{_LINES}"/>'


def _layout(game: AnyGame, board: Board, layout: BoardLayout, centres: Centres) -> Iterator[str]:
    points, stores = list(centres.values()), dict(layout.stores)
    width, height = (max(axis) + _CELL for axis in zip(*points, strict=True))
    yield f'<rect width="{width}" height="{height}" rx="12" fill="{_COLOURS["lines"][0]}"/>'
    for first, second in layout.lines:
        (x1, y1), (x2, y2) = points[first], points[second]
        yield f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{_LINES}"/>'
    radius = _CELL // 2 if board.look != "lines" else _CELL // 4
    for index, (x, y) in enumerate(points):
        reach, outline = radius, f'stroke="{_LINES}"'
        if index in stores:
            reach += _LAYOUT_STEP // 2
            outline = f'stroke="{_colour(game, stores[index])}" stroke-width="3"'
        yield (
            f'<rect x="{x - radius}" y="{y - reach}" width="{2 * radius}" height="{2 * reach}"'
            f' rx="{radius}" fill="#f1d7a1" {outline}/>'
        )


def _edges(game: AnyGame, board: Board, centres: Centres) -> Iterator[str]:
    on_hexagon = {"top": (0, 1, 2), "right": (1, 2, 3), "bottom": (3, 4, 5), "left": (4, 5, 0)}
    on_square = {"top": (0, 1), "right": (1, 2), "bottom": (2, 3), "left": (3, 0)}
    for edge, side in board.edge_owners:
        outer = (on_hexagon if board.look == "hex" else on_square)[edge]
        strokes = ""
        for cell, centre in centres.items():
            rest = board.columns - 1 - cell.column, board.rows - 1 - cell.row
            if dict(zip(EDGES, (cell.row, *rest, cell.column), strict=True))[edge] == 0:
                strokes += "M" + "L".join(_corners(board, centre)[corner] for corner in outer)
        for colour, width in ("#222", 7), (_colour(game, side), 5):  # so that white shows too
            yield (
                f'<path d="{strokes}" fill="none" stroke="{colour}" stroke-width="{width}"'
                ' stroke-linecap="round" stroke-linejoin="round"/>'
            )


def _labels(board: Board, centres: Centres) -> Iterator[str]:
    grey = 'fill="#888"'
    if board.layout or not board.column_labels:  # each cell shows its name, unless it is covered
        stores = dict(board.layout.stores) if board.layout else {}
        for index, (cell, (x, y)) in enumerate(centres.items()):
            corner = (
                (x, y - _CELL * 2 // 3) if index in stores else (x - _CELL // 2, y - _CELL // 2)
            )
            yield _text(corner if board.look == "pits" else (x, y), cell.name, 11, 'fill="#0007"')
        return
    for row, label in enumerate(board.row_labels):
        yield _text(_centre(board, row, -1), label, 13, grey)
    for column, label in enumerate(board.column_labels):
        yield _text(_centre(board, -1, column), label, 13, grey)


def _move(points: Sequence[Pixel], kind: str) -> str:
    """An arrow along its cells, or a ring on its only one. The page's style gives the stroke."""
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


def _colour(game: AnyGame, side: int) -> str:
    return _SIDE_COLOURS.get(game.sides[side].lower(), _DEFAULT_COLOURS[side])


def _piece(game: AnyGame, board: Board, centre: Pixel, side: int | None, piece: Piece) -> str:
    if side is None:
        return _text(centre, piece.figure, 18, 'fill="#222"')
    paint = f'fill="{_colour(game, side)}" stroke="#222" stroke-width="1.5" paint-order="stroke"'
    if all(it.figure for it in board.pieces):
        # The variation selector keeps a browser from drawing a pawn as an emoji.
        return _text(centre, f"{piece.figure}\ufe0e", 30, paint)
    x, y = centre
    disc = f'<circle cx="{x}" cy="{y}" r="{_CELL // 2 - 3}" {paint}/>'
    mark = piece.figure or (piece.symbols[side] if piece in board.pieces[1:] else "")
    return disc + _text(centre, mark, 18, 'fill="#888"') if mark else disc
