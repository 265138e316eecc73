"""A net's shape, and which row of its first layer each input adds."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...base.errors import InputError
from ...games.board import Board, Permutation
from ...games.game import AnyGame
from ...games.inputs import input_count, input_numbers
from ...jit.bits import U64
from ...jit.memory import Array
from ..evaluator import board_of
from ..regression.patterns import PatternLayout, parse_patterns

UNITS = (8, 16, 32, 64, 128, 256, 512)  # vectors need a power of two
MAX_BUCKETS = 16
_BUCKETS_BY_PIECES = 8


@dataclass(frozen=True)
class Architecture:
    """The first layer's rows: each (owner, piece, cell), the bias, then the patterns' entries."""

    layout: PatternLayout
    units: int
    king: str
    phases: int  # the game's own; 1 where the count of pieces stands in for them

    @classmethod
    def for_game(cls, game: AnyGame, units: int | None = None) -> Self:
        inputs = game.net_inputs
        patterns = [list(group) for group in game.patterns()] if inputs.uses_patterns else []
        settings = {"units": units or inputs.units, "patterns": patterns, "king": inputs.king}
        return cls.from_settings(game, settings)

    @classmethod
    def from_settings(cls, game: AnyGame, settings: dict[str, Any]) -> Self:
        board, units, king = board_of(game, "nnue"), settings.get("units"), settings.get("king")
        layout = PatternLayout(board, parse_patterns(board, settings.get("patterns")))
        if type(units) is not int or units not in UNITS:
            raise InputError(f"a net's units must be one of {', '.join(map(str, UNITS))}")
        if king != "" and (king not in [piece.name for piece in board.pieces] or board.words > 1):
            raise InputError(f"its 'king' is no piece of {game.name} that can mirror a view")
        if layout.places and (king or layout.index_bits > 16 or board.second_view != "same"):
            raise InputError("a net's patterns must be small, and look the same to both players")
        return cls(layout, units, king, game.phases)

    @property
    def settings(self) -> dict[str, Any]:
        return {"units": self.units, "patterns": self.layout.names, "king": self.king}

    @property
    def board(self) -> Board:
        return self.layout.board

    @property
    def bias_row(self) -> int:
        return input_count(self.board)

    @property
    def rows(self) -> int:
        return self.bias_row + 1 + self.layout.entries

    @property
    def bucket_of_phase(self) -> Array:
        """The output bucket, by the game's phase or else by the count of pieces."""
        count = self.phases if self.phases > 1 else len(self.board.cells) + 1
        buckets = min(count, MAX_BUCKETS if self.phases > 1 else _BUCKETS_BY_PIECES)
        return np.arange(count) * buckets // count

    @property
    def buckets(self) -> int:
        return int(self.bucket_of_phase[-1]) + 1

    @property
    def images(self) -> tuple[Permutation, ...]:
        """How a view may be turned: by its king, or at random while the net learns."""
        board = dataclasses.replace(self.board, symmetry="mirror") if self.king else self.board
        return board.symmetries

    def cell_rows(self, image: Permutation) -> Array:
        """[view, word of the planes, bit]: the row which that piece adds."""
        kinds, cells = np.divmod(input_numbers(self.board), len(self.board.cells))
        return kinds * len(self.board.cells) + np.array(image)[cells]

    def digits(self, image: Permutation) -> Array:
        """[word of the planes, bit, place]: what that piece adds to each pattern's index."""
        digits = self.layout.digits().reshape(self.bias_row, len(self.layout.places))
        return digits[self.cell_rows(image)[0]]

    def mirror_tests(self) -> tuple[tuple[int, int], tuple[U64, U64]]:
        """For each view: its king's word of the planes, and the bits on which it is mirrored."""
        board, names = self.board, [piece.name for piece in self.board.pieces]
        piece = names.index(self.king) if self.king else 0
        masks = [0, 0]
        for side in 0, 1:
            for cell, seen in zip(board.cells, board.view(side), strict=True):
                if self.king and 2 * board.cells[seen].column >= board.columns:
                    masks[side] |= 1 << cell.bit
        return (piece, len(names) + piece), (U64(masks[0]), U64(masks[1]))
