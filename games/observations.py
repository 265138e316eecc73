"""A position as a policy net sees it: planes over the grid, in the mover's view.

First come the mover's kinds of piece and the opponent's, then the cells of the board, then ones if
the first player is to move, and then the game's extra planes. Stored nets rest on this order.
"""

import functools
from typing import Any, ClassVar, Self

import numpy as np

from ..base.errors import InputError
from ..jit.bits import U64, as_words, lowest
from ..jit.memory import Array, zeros
from ..jit.struct import Struct
from .actions import Actions, actions_of
from .board import input_board
from .game import AnyGame, Game, GameDefinition, Position
from .inputs import Spreader
from .rules import PatientCall

POINTS_SCALE = 20  # points that a 1 in the last plane stands for, where a game `counts_points`
_MOST_EXTRA_PLANES = 64


class Observer(Struct):
    """One for each thread. Its output is flat, so that boards of all sizes share their code."""

    game: AnyGame
    actions: Actions
    bits: Array  # of the cells
    extra: Array  # [plane, bit]: what `fill_planes` writes
    owners: Array  # [bit]: what `fill_owners` writes
    pieces: int
    kinds: int  # in `Game.planes`; a game's variables are one more, but have extra planes here
    words: int  # of a plane of `Game.planes`

    # Whether the mover's lead in points is its share of the ownership, plus the last plane.
    counts_points: ClassVar[bool] = False

    @classmethod
    def create(cls, game: AnyGame, extra_planes: int, **own_fields: Any) -> Self:
        board = input_board(game)
        return cls(
            game,
            actions_of(game),
            np.array([cell.bit for cell in board.visible.cells]),
            zeros((extra_planes, 64 * board.words), np.float32),
            zeros(64 * board.words, np.float32),
            len(board.visible.pieces),
            len(board.pieces),
            board.words,
            **own_fields,
        )

    @property
    def shape(self) -> tuple[int, int, int]:
        board = input_board(self.game).visible
        return 2 * self.pieces + 2 + len(self.extra), board.rows, board.columns

    @property
    def has_owners(self) -> bool:
        return type(self.game).fill_owners is not Game.fill_owners

    # The rest is compiled.

    def size(self) -> int:
        return (2 * self.pieces + 2 + len(self.extra)) * self.actions.area

    def fill_planes(self, pos: Position) -> None:
        self.game.fill_planes(pos, self.extra)

    def fill_owners(self, pos: Position) -> None:
        self.game.fill_owners(pos, self.owners)

    def write(self, pos: Position, symmetry: int, out: Array) -> None:
        side, area = self.game.side(pos), self.actions.area
        places = self.actions.places[2 * symmetry + side]
        for index in range(self.size()):
            out[index] = 0
        for index, word in enumerate(as_words(self.game.planes(pos))):
            owner, kind = divmod(index // self.words, self.kinds)
            plane = (owner ^ side) * self.pieces + kind
            left = word if kind < self.pieces else U64(0)
            while left:
                out[plane * area + places[64 * (index % self.words) + lowest(left)]] = 1
                left &= left - 1
        cells = 2 * self.pieces * area
        for bit in self.bits:
            out[cells + places[bit]] = 1
            # Komi is all that tells the sides apart in a game of points, and it has its own plane.
            out[cells + area + places[bit]] = 0 if side or self.counts_points else 1
        self.fill_planes(pos)
        for plane in range(len(self.extra)):
            for bit in self.bits:
                out[cells + (2 + plane) * area + places[bit]] = self.extra[plane, bit]
                self.extra[plane, bit] = 0

    def write_owners(self, end: Position, side: int, symmetry: int, out: Array) -> None:
        """Of a finished game, for `side` and in its view."""
        self.fill_owners(end)
        places = self.actions.places[2 * symmetry + side]
        for bit in self.bits:
            out[places[bit]] = -self.owners[bit] if side else self.owners[bit]
            self.owners[bit] = 0


class Observed:
    """An optional part of a game: an observer of its own, whose planes need scratch space."""

    def observer(self) -> Observer:
        raise NotImplementedError


def new_observer(game: AnyGame) -> Observer:
    if isinstance(game, Observed):
        return game.observer()
    return Observer.create(game, checked_plane_count(game))


def checked_plane_count(game: GameDefinition) -> int:
    count = game.extra_planes
    if type(count) is not int or not 0 <= count <= _MOST_EXTRA_PLANES:
        raise InputError(f"{game.name}'s extra_planes must be from 0 to {_MOST_EXTRA_PLANES}")
    return count


def _observe(observer: Observer, out: Array, pos: Position) -> None:
    observer.write(pos, 0, out)


@functools.lru_cache(maxsize=64)
def observation_spreader(game: AnyGame) -> Spreader:
    def bind(out: Array) -> PatientCall:
        return PatientCall(_observe, new_observer(game), out, game.start())

    return Spreader(game, new_observer(game).shape, bind)
