"""Numbers a game's moves for a policy net. Stored nets rest on this numbering.

An action is (variant, origin, target), without what the game does not need. The cells count row by
row over the whole grid, as the mover sees it. Moves that name no cell, such as a pass, come last.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from ..jit.bits import U64, as_words, lowest
from ..jit.memory import Array, zeros
from ..jit.struct import Struct
from .board import Board, Permutation, input_board
from .checks.trials import AnyGame, Position, Turn, random_turns

MAX_ACTIONS = 1 << 17  # beyond it, moves that differ only in their variant may share an action
NO_CELL = -1
_SURVEYED_TURNS, _SURVEYED_MOVES = 400, 4000


class MoveReader(Struct):
    """Takes a move apart. This one serves where a move is a cell's bit."""

    cells: int = 1  # that an action has: a target, or an origin too, or neither
    variants: int = 1

    def parts(self, game: AnyGame, pos: Position, move: int) -> tuple[int, int, int]:
        """The origin's bit, the target's bit or NO_CELL, and the variant. Compiled."""
        return 0, NO_CELL if move == game.pass_move else move, 0


class NumberReader(MoveReader):
    def parts(self, game: AnyGame, pos: Position, move: int) -> tuple[int, int, int]:
        return 0, 0, game.move_key(move)


class ChangeReader(MoveReader):
    """Reads a move from what it changes on the board, so it needs no help from the game.

    The variant is a third cell that changes, such as that of a piece which the move takes.
    """

    words: int = 1  # of a plane

    def parts(self, game: AnyGame, pos: Position, move: int) -> tuple[int, int, int]:
        before, after = as_words(game.planes(pos)), as_words(game.planes(game.play(pos, move)))
        half = len(before) // 2
        own = half * game.side(pos)
        origin = filled = gained = changed = third = NO_CELL
        for word in range(self.words):
            was_taken = was_own = is_own = differs = U64(0)
            for index in range(word, len(before), self.words):
                was_taken |= before[index]
                differs |= before[index] ^ after[index]
                if own <= index < own + half:
                    was_own, is_own = was_own | before[index], is_own | after[index]
            origin = _first_cell(origin, word, was_own & ~is_own)
            filled = _first_cell(filled, word, is_own & ~was_taken)
            gained = _first_cell(gained, word, is_own & ~was_own)
            changed = _first_cell(changed, word, differs)
            third = _first_cell(third, word, differs & ~(was_own ^ is_own))
        target = filled if filled != NO_CELL else (gained if gained != NO_CELL else changed)
        return target if origin == NO_CELL else origin, target, third + 1


def _first_cell(found: int, word: int, bits: U64) -> int:
    return 64 * word + lowest(bits) if found == NO_CELL and bits else found


class MoveReading:
    """An optional part of a game: how its moves may be taken apart."""

    # Whether its one reader is known to be right, so that no games are played to try it.
    has_exact_reader = True

    def move_readers(self) -> Sequence[MoveReader]:
        """The first that tells its moves apart is used, before the general ones."""
        raise NotImplementedError


class Actions(Struct):
    game: AnyGame
    reader: MoveReader
    places: Array  # [twice a symmetry's number plus the mover, a cell's bit]: its place
    others: Array  # the moves that name no cell
    area: int  # of the grid
    first_other: int

    @classmethod
    def create(cls, game: AnyGame, reader: MoveReader, others: Sequence[int]) -> Self:
        board = input_board(game)
        area, listed = board.visible.rows * board.columns, np.array(others, np.int64)
        first_other = reader.variants * area**reader.cells
        # Nobody knows what a symmetry does to a variant, or to moves that name no cell.
        can_turn = reader.cells > 0 and reader.variants == 1 and len(others) < 2
        symmetries = board.visible.symmetries if can_turn else board.visible.symmetries[:1]
        return cls(game, reader, _grid_places(board, symmetries), listed, area, first_other)

    @property
    def size(self) -> int:
        return self.first_other + len(self.others)

    @property
    def symmetries(self) -> int:
        return len(self.places) // 2

    def of(self, pos: Position, move: int, symmetry: int) -> int:
        """On the board as that symmetry turns it; 0 leaves it. Compiled."""
        origin, target, variant = self.reader.parts(self.game, pos, move)
        if target == NO_CELL:
            index = 0
            while index < len(self.others) - 1 and self.others[index] != move:
                index += 1
            return self.first_other + index
        action, view = variant % self.reader.variants, 2 * symmetry + self.game.side(pos)
        if self.reader.cells == 2:
            action = action * self.area + int(self.places[view, origin])
        if self.reader.cells > 0:
            action = action * self.area + int(self.places[view, target])
        return action


def _grid_places(board: Board, symmetries: Sequence[Permutation]) -> Array:
    places = zeros((2 * len(symmetries), 64 * board.words))
    for row, (image, side) in enumerate(itertools.product(symmetries, (0, 1))):
        for cell, index in zip(board.visible.cells, board.visible.view(side), strict=True):
            viewed = board.cells[image[index]]
            places[row, cell.bit] = viewed.row * board.columns + viewed.column
    return places


@functools.lru_cache(maxsize=64)
def actions_of(game: AnyGame) -> Actions:
    passes = [game.pass_move] if game.pass_move >= 0 else []
    if isinstance(game, MoveReading) and game.has_exact_reader:
        return Actions.create(game, game.move_readers()[0], passes)
    if game.moves_are_cells:
        return Actions.create(game, MoveReader(), passes)
    turns = list(random_turns(game, _SURVEYED_TURNS))
    tried = turns[:: 1 + sum(len(turn.moves) for turn in turns) // _SURVEYED_MOVES]
    ranked: list[tuple[int, int, Actions]] = []
    for reader in _readers(game, turns):
        off_board = {
            move
            for turn in tried
            for move in turn.moves
            if reader.parts(game, turn.position, move)[1] == NO_CELL
        }
        # One more, for a pass that these games did not show.
        actions = Actions.create(game, reader, sorted(off_board) or [-1])
        clashes = sum(
            len(turn.moves) - len({actions.of(turn.position, move, 0) for move in turn.moves})
            for turn in tried
        )
        if clashes == 0:
            return actions
        ranked.append((clashes, len(ranked), actions))
    return min(ranked)[2]


def _readers(game: AnyGame, turns: Sequence[Turn]) -> Iterator[MoveReader]:
    """Those that suit a convolutional net best come first."""
    if isinstance(game, MoveReading):
        yield from game.move_readers()
    board, reader = input_board(game), ChangeReader(words=input_board(game).words)
    played = [reader.parts(game, turn.position, turn.move) for turn in turns if turn.move >= 0]
    cells = 2 if any(origin != target for origin, target, _ in played) else 1
    yield ChangeReader(cells, 1, board.words)
    yield ChangeReader(cells, fitting_variants(board, cells, max(board.by_bit) + 2), board.words)
    highest = max((game.move_key(move) for turn in turns for move in turn.moves), default=0)
    yield NumberReader(0, 1 << highest.bit_length())


def fitting_variants(board: Board, cells: int, wanted: int) -> int:
    return max(min(wanted, MAX_ACTIONS // (board.visible.rows * board.columns) ** cells), 1)
