"""A board's shape and pieces, in plain Python: for notation, drawing and evaluators."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

from ..base.errors import InputError, brief
from ..jit.bits import U64
from .layout import BoardLayout

Permutation = tuple[int, ...]  # for each cell's index, the index of its image
Symmetry = Literal["none", "mirror", "all"]
View = Literal["same", "flipped", "rotated", "transposed"]
# The drawing style: plain cells, green felt, light and dark squares, a grid of lines, hexagons
# with each row half a cell to the right of the one above, or hollows for seeds.
Look = Literal["plain", "felt", "chequered", "lines", "hex", "pits"]
EDGES = "top", "right", "bottom", "left"


class Cell(NamedTuple):
    name: str
    row: int  # as drawn, from the top
    column: int
    bit: int  # its bit in a plane; from 64 on, in the plane's later words


class Piece(NamedTuple):
    name: str
    symbols: str  # the first player's, then the second's
    value: float = 1.0
    figure: str = ""  # a character that pictures it, such as ♞; without one it is a disc


@dataclass(frozen=True)
class Board:
    """`Game.planes` holds, for each player in turn and each of `pieces`, `words` bitboards."""

    rows: int
    columns: int
    cells: tuple[Cell, ...]  # in the order of a position's text
    pieces: tuple[Piece, ...] = (Piece("piece", "XO"),)
    symmetry: Symmetry | tuple[Permutation, ...] = "none"  # of the rules; "mirror" is left to right
    second_view: View | Permutation = "same"  # the second player's
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()
    look: Look = "plain"
    # For a game of counters, such as Nim: the size of each pile, given the planes. People are
    # then shown the piles, and only evaluators see the cells.
    piles: Callable[[Sequence[U64]], Sequence[int]] | None = None
    layout: BoardLayout | None = None  # where the cells are drawn, if not at their rows and columns
    edge_owners: tuple[tuple[str, int], ...] = ()  # those of `EDGES` that have a side's colour
    # So many of the last cells stand for a game's variables. They lie in rows below the others,
    # with a last kind of piece of their own, and only evaluators see them.
    variable_cells: int = 0

    @classmethod
    def grid(
        cls,
        columns: int,
        rows: int,
        *,
        upward: bool = False,
        bit: Callable[[int, int], int] | None = None,
        letters: str = ascii_lowercase,
        symmetry: Symmetry = "none",
        second_view: View = "same",
        look: Look = "plain",
    ) -> "Board":
        """Cells a1, b1, ... Row 1 is on top, unless `upward`.

        `bit(column, row)` places a cell in a plane, counting from a1; by default, row by row.
        """
        cells = tuple(
            Cell(
                f"{letters[column]}{row + 1}",
                rows - 1 - row if upward else row,
                column,
                bit(column, row) if bit else row * columns + column,
            )
            for row in range(rows)
            for column in range(columns)
        )
        numbers = tuple(str(row + 1) for row in range(rows))[:: -1 if upward else 1]
        board = cls(rows, columns, cells, symmetry=symmetry, second_view=second_view, look=look)
        return dataclasses.replace(board, row_labels=numbers, column_labels=(*letters[:columns],))

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since another thread may cache a property while this is pickled."""
        return vars(self).copy()

    @cached_property
    def visible(self) -> "Board":
        """Without the `variable_cells`."""
        if not self.variable_cells:
            return self
        cells = self.cells[: -self.variable_cells]
        return dataclasses.replace(
            self,
            rows=max(cell.row for cell in cells) + 1,
            cells=cells,
            pieces=self.pieces[:-1],
            symmetry=tuple(image[: len(cells)] for image in self.symmetries),
            second_view=self.view(1)[: len(cells)],
            variable_cells=0,
        )

    @cached_property
    def words(self) -> int:
        return max(cell.bit for cell in self.cells) // 64 + 1

    @cached_property
    def by_bit(self) -> dict[int, Cell]:
        return {cell.bit: cell for cell in self.cells}

    @cached_property
    def by_name(self) -> dict[str, Cell]:
        return {cell.name: cell for cell in self.cells}

    @cached_property
    def symmetries(self) -> tuple[Permutation, ...]:
        """The identity comes first."""
        if not isinstance(self.symmetry, str):
            return self.symmetry
        flips, is_square = (False, True), self.rows == self.columns
        found = [
            self._image(across, down, transpose)
            for transpose in (flips if self.symmetry == "all" and is_square else [False])
            for down in (flips if self.symmetry == "all" else [False])
            for across in (flips if self.symmetry != "none" else [False])
        ]
        return tuple(dict.fromkeys(found))

    def view(self, side: int) -> Permutation:
        """Where each cell lies as `side` sees the board. The first player sees it as drawn."""
        turn = self.second_view if side else "same"
        if not isinstance(turn, str):
            return turn
        return self._image(turn == "rotated", turn in ("flipped", "rotated"), turn == "transposed")

    @property
    def is_oriented(self) -> bool:
        """Whether the first player sits at the bottom, and the second may want it turned round."""
        return self.second_view in ("flipped", "rotated")

    def _image(self, across: bool, down: bool, transpose: bool) -> Permutation:
        index = {(cell.row, cell.column): place for place, cell in enumerate(self.cells)}
        image = []
        for cell in self.cells:
            row = self.rows - 1 - cell.row if down else cell.row
            column = self.columns - 1 - cell.column if across else cell.column
            image.append(index[(column, row) if transpose else (row, column)])
        return tuple(image)

    def locate(self, side: int, piece: int, cell: Cell) -> tuple[int, int]:
        """Which word of the planes, and which bit of it, says that this piece is on `cell`."""
        return (side * len(self.pieces) + piece) * self.words + cell.bit // 64, cell.bit % 64

    def occupants(self, planes: Sequence[U64]) -> Iterator[tuple[Cell, int, int]]:
        """The cell, side and kind of each piece."""
        words = [int(word) for word in planes]
        kinds = [(side, piece) for side in (0, 1) for piece in range(len(self.pieces))]
        for cell in self.cells:
            word, place = self.locate(0, 0, cell)
            for side, piece in kinds:
                if (words[word] >> place) & 1:
                    yield cell, side, piece
                word += self.words

    def symbols(self, planes: Sequence[U64], empty: str) -> dict[Cell, str]:
        shown = dict.fromkeys(self.cells, empty)
        for cell, side, piece in self.occupants(planes):
            shown[cell] = self.pieces[piece].symbols[side]
        return shown

    def planes_of(self, occupants: Sequence[tuple[Cell, int, int]]) -> tuple[U64, ...]:
        """The inverse of `occupants`."""
        words = [0] * (2 * len(self.pieces) * self.words)
        for cell, side, piece in occupants:
            word, place = self.locate(side, piece, cell)
            words[word] |= 1 << place
        return tuple(map(U64, words))

    def write(self, planes: Sequence[U64], side: int) -> str:
        """A position's default text: a symbol for each cell, a space, and the mover's symbol."""
        return "".join(self.symbols(planes, "-").values()) + " " + self.pieces[0].symbols[side]

    def read(self, text: str) -> tuple[tuple[U64, ...], int]:
        """The inverse of `write`. Rows may be set apart by spaces or slashes."""
        by_symbol = {
            symbol: (side, kind)
            for kind, piece in enumerate(self.pieces)
            for side, symbol in enumerate(piece.symbols)
        }
        by_symbol = {
            symbol.swapcase(): meaning for symbol, meaning in by_symbol.items()
        } | by_symbol
        first, second = list(self.pieces[0].symbols)
        form = f"{len(self.cells)} cells, a space, and {first} or {second} to move"
        *rows, mover = text.replace("/", " ").split() or [""]
        cells = "".join(rows)
        if mover not in by_symbol or not rows:
            raise InputError(f"the position '{brief(text)}' names no side to move; write {form}")
        if len(cells) != len(self.cells):
            raise InputError(f"the position has {len(cells)} cells; write {form}")
        occupants = []
        for cell, symbol in zip(self.cells, cells, strict=True):
            if symbol in by_symbol:
                occupants.append((cell, *by_symbol[symbol]))
            elif symbol not in "-.":
                known = " ".join(symbol for piece in self.pieces for symbol in piece.symbols)
                raise InputError(f"cell {cell.name} holds '{brief(symbol)}'; use one of {known} -")
        return self.planes_of(occupants), by_symbol[mover][0]

    def draw(self, planes: Sequence[U64]) -> str:
        return self.draw_symbols(self.symbols(planes, "."))

    def draw_symbols(self, symbols: Mapping[Cell, str]) -> str:
        if self.layout:
            return self._draw_layout(self.layout, symbols)
        width = max(map(len, ["", *symbols.values(), *self.column_labels]))
        grid = [[" " * width] * self.columns for _ in range(self.rows)]
        for cell in self.cells:
            grid[cell.row][cell.column] = symbols.get(cell, ".").rjust(width)
        labels = self.row_labels or ("",) * self.rows
        lines = [f"{label:>2} {' '.join(row)}" for label, row in zip(labels, grid, strict=True)]
        if self.look == "hex":  # each row lies half a cell right of the one above
            lines = [" " * (row * (width + 1) // 2) + line for row, line in enumerate(lines)]
        if self.column_labels:
            lines.insert(0, "   " + " ".join(label.rjust(width) for label in self.column_labels))
        return "\n".join(line.rstrip() for line in lines)

    def _draw_layout(self, layout: BoardLayout, symbols: Mapping[Cell, str]) -> str:
        """The cells' names stand in a second picture, beside the first."""
        labels = [symbols.get(cell, ".") for cell in self.cells]
        if self.look == "pits":
            stores = dict(layout.stores)
            labels = [f"[{it:>2}]" if n in stores else f"({it:>2})" for n, it in enumerate(labels)]
        names = [cell.name for cell in self.cells]
        pictures = zip(layout.text(labels), layout.text(names), strict=True)
        return "\n".join(f"{left}     {right}".rstrip() for left, right in pictures)


def input_board(game: Any) -> Board:
    board: Board | None = game.board
    if board is None:
        raise InputError(f"a model's inputs are the cells of a board, and {game.name} has none")
    return board
