"""Stored positions and policies as the arrays that a policy net learns from."""

import math
from typing import NamedTuple

import numpy as np

from ....base.errors import InputError
from ....games.game import AnyGame, Position
from ....games.observations import Observer, new_observer
from ....games.rules import rules_of
from ....jit.call import Call
from ....jit.memory import Array, zeros
from .games import Games

_SHARE = np.dtype([("move", np.int64), ("share", np.float32)])


class Encoded(NamedTuple):
    """With a row for each position."""

    observations: Array
    policies: Array  # by action
    is_legal: Array
    owners: Array  # by place in the grid, at the game's end


def policy_rows(games: Games) -> Array:
    """For each row its moves with their shares, or None where the move played must serve."""
    rows = np.full(len(games.moves), None, object)
    entries = np.empty(len(games.policy_moves), _SHARE)
    entries["move"], entries["share"] = games.policy_moves, games.policy_shares
    stops = np.cumsum(games.policy_sizes)
    for row in np.flatnonzero(games.policy_sizes).tolist():
        rows[row] = entries[stops[row] - games.policy_sizes[row] : stops[row]]
    return rows


class RowEncoder:
    """Its results last until its next call."""

    def __init__(self, game: AnyGame, rows: int) -> None:
        observer = new_observer(game)
        actions, area = observer.actions.size, observer.actions.area
        self.out = Encoded(
            zeros((rows, *observer.shape), np.float32),
            zeros((rows, actions), np.float32),
            zeros((rows, actions), np.bool_),
            zeros((rows, area), np.float32),
        )
        flat = Encoded._make(part.reshape(-1) for part in self.out)
        self._game, self._positions_of = game, rules_of(game).positions_of
        self._moves, self._shares = zeros(game.max_moves), zeros(game.max_moves, np.float32)
        scratch = zeros(game.max_moves), self._moves, self._shares
        self._encode = Call(_encode, observer, flat, actions, *scratch, game.start(), 0, 0, 0)
        self._own = Call(_write_owners, observer, flat.owners, game.start(), 0, 0, 0)
        self.calls = [self._encode, self._own] if observer.has_owners else [self._encode]

    @staticmethod
    def rows_within(game: AnyGame, size: int) -> int:
        """So many rows take about `size` bytes."""
        observer = new_observer(game)
        return max(size // (4 * math.prod(observer.shape) + 5 * observer.actions.size), 1)

    def encode(
        self, positions: Array, moves: Array, policies: Array, symmetries: int = 1
    ) -> Encoded:
        """Of positions' words, the moves played in them, and their `policy_rows`.

        The rows take turns at so many of the board's `symmetries`.
        """
        self._encode.compile()
        out = Encoded._make(part[: len(positions)] for part in self.out)
        out.policies.fill(0)
        out.is_legal.fill(False)
        rows = zip(self._positions_of(positions), moves, policies, strict=True)
        for row, (pos, move, policy) in enumerate(rows):
            if policy is None:
                count, self._moves[0], self._shares[0] = 1, move, 1
            else:
                count = min(len(policy), len(self._moves))
                self._moves[:count] = policy["move"][:count]
                self._shares[:count] = policy["share"][:count]
            if not self._encode(pos, row, row % symmetries, count):
                raise InputError(f"a policy has a move that the rules of {self._game.spec} forbid")
        np.divide(out.policies, out.policies.sum(axis=1, keepdims=True), out=out.policies)
        return out

    def add_owners(self, ends: Array, sides: Array, symmetries: int) -> None:
        """For the rows just encoded: their games' last positions, and their own movers."""
        self._own.compile()
        for row, (end, side) in enumerate(zip(self._positions_of(ends), sides, strict=True)):
            self._own(end, row, row % symmetries, int(side))


def _encode(
    observer: Observer,
    out: Encoded,
    actions: int,
    legal: Array,
    moves: Array,
    shares: Array,
    pos: Position,
    row: int,
    symmetry: int,
    count: int,
) -> bool:
    """Returns whether all `count` moves of the policy are legal."""
    observer.write(pos, symmetry, out.observations[row * observer.size() :])
    found = 0
    for index in range(observer.game.moves(pos, legal)):
        action = row * actions + observer.actions.of(pos, int(legal[index]), symmetry)
        out.is_legal[action] = True
        # A policy mostly has its moves in the rules' order.
        for step in range(count):
            entry = found + step if found + step < count else found + step - count
            if moves[entry] == legal[index]:
                out.policies[action] += shares[entry]
                found += 1
                break
    return found == count


def _write_owners(
    observer: Observer, owners: Array, end: Position, row: int, symmetry: int, side: int
) -> None:
    observer.write_owners(end, side, symmetry, owners[row * observer.actions.area :])
