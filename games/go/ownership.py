"""Monte Carlo ownership: who ends up with each point. It finds dead stones and settled games."""

from functools import cached_property

import numpy as np

from ...jit.call import Call
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ...jit.vectors import Vector, pack
from ..simulator import Cleanup
from ..state import State
from .bitboards import (
    POINTS,
    adjacent,
    areas,
    first_point,
    flood,
    from_points,
    is_any,
    point_bit,
    size_of,
    to_points,
)
from .chains import Chains
from .patterns import BLACK, EMPTY, WHITE, opponent
from .playout import Playout
from .position import PASS, PASSES, PRISONERS, Position, stones
from .rules import GoRules

_QUICK_PLAYOUTS = 12  # to rule out a settled game
_FULL_PLAYOUTS = 200  # to confirm one
_SETTLED_SHARE = 0.7  # of playouts that must agree on each point of a settled board
_MAX_UNSETTLED_SHARE = 0.15  # of the points, in the quick playouts
_DEAD_SHARE = 0.6  # of playouts in which the opponent gets a dead chain's points
_DOUBTFUL_SHARE = 0.25  # the same, for a surrounded group whose border was left open
_MIN_OPEN_BORDER = 3  # neutral points, not counting shared liberties

# How a search scores two passes. Under area scoring a referee may take every stone as alive, so the
# searching side assumes the worse of the two scores, and captures what it must. NEAR_END is
# DEAD_REMOVED when any move but a pass may cost a point of territory.
ALL_ALIVE, DEAD_REMOVED, NEAR_END, WORSE_FOR_BLACK, WORSE_FOR_WHITE = range(5)


class OwnerMap(Struct):
    game: GoRules
    root: Chains
    playout: Playout
    counts: Array  # [colour, point]: playouts in which that colour got it; EMPTY is nobody

    halted = Variable(shared=True)
    first = Variable()  # the colour that begins each playout; with EMPTY they take turns at that
    squared_leads = Variable()  # the sum over the playouts, of Black's lead in area

    @classmethod
    def create(cls, game: GoRules) -> "OwnerMap":
        return cls(game, Chains.create(game.size), Playout.create(game.size), zeros((3, POINTS)))

    @cached_property
    def call(self) -> Call:
        return Call(count_owners, self, self.game.start(), 0)

    def ownership(self, pos: Position, playouts: int, first: int = EMPTY) -> Array:
        """`counts` as shares of the playouts. A fixed seed makes the answer repeatable."""
        self.counts.fill(0)
        self.first, self.squared_leads = first, 0
        self.playout.random.seed(1)
        self.call(pos, playouts)
        return self.counts / playouts

    def cleanup(self, state: State) -> Cleanup:
        """The moves that end the game, if it is settled or the opponent has passed."""
        game, pos = self.game, state.position
        scoring_mode = DEAD_REMOVED if game.by_territory else ALL_ALIVE
        points, opponent_passed = np.array(list(game.board.by_bit)), pos[PASSES] > 0
        if not self.call.is_compiled or (not opponent_passed and self._looks_open(pos, points)):
            return Cleanup([], scoring_mode)
        ownership, (black, white) = self.ownership(pos, _FULL_PLAYOUTS), stones(pos)
        dead = dead_stones(game, pos, ownership)
        black_area, white_area = areas(black & ~dead, white & ~dead, pack(game.on_board))
        # Against a large handicap, playouts give Black the whole board before the game has begun.
        both_have_area = is_any(black_area) and is_any(white_area)
        is_early = not both_have_area and 3 * size_of(black | white) < len(points)
        if self.halted or (is_early and not opponent_passed):
            return Cleanup([], scoring_mode)
        if game.by_territory:
            scoring_mode = NEAR_END
        elif is_any(dead):
            scoring_mode = WORSE_FOR_BLACK + state.side
        owners = np.full(POINTS, EMPTY)
        owners[to_points(black_area)], owners[to_points(white_area)] = BLACK, WHITE
        disputed = set(points[ownership[owners[points], points] < _SETTLED_SHARE])
        if disputed and not opponent_passed:
            return Cleanup([], scoring_mode)
        return Cleanup(self._final_moves(state, ownership, dead, disputed), scoring_mode)

    def _looks_open(self, pos: Position, points: Array) -> bool:
        is_unsettled = self.ownership(pos, _QUICK_PLAYOUTS).max(axis=0)[points] < _SETTLED_SHARE
        return bool(is_unsettled.mean() > _MAX_UNSETTLED_SHARE)

    def _final_moves(
        self, state: State, ownership: Array, dead: Vector, wanted: set[int]
    ) -> list[int]:
        """A pass if it wins or the game is lost anyway; else `wanted`, and captures of the dead."""
        game, pos, sign = self.game, state.position, 1 - 2 * state.side
        black, white = stones(pos)
        expected = game.lead_after_komi(0) + 100 * (ownership[BLACK] - ownership[WHITE]).sum()
        if_passed = sign * game.lead_without_dead(black, white, pos[PRISONERS], dead)
        if game.by_territory:
            expected += 100 * (pos[PRISONERS] - size_of(black) + size_of(white))
        else:
            if_passed = min(if_passed, game.outcome(pos))
            wanted = wanted | set(to_points(adjacent(dead & (black if state.side else white))))
        if if_passed > 0 or sign * expected < 25:
            return [PASS]
        return [move for move in state.legal_moves if move in wanted and move != PASS]


def count_owners(owner_map: OwnerMap, pos: Position, playouts: int) -> None:
    playout, board = owner_map.playout, owner_map.playout.board
    on_board = pack(owner_map.game.on_board)
    black, white = stones(pos)
    owner_map.root.set_up(black, white, on_board)
    for number in range(playouts):
        board.copy(owner_map.root)
        colour, passes = BLACK + number % 2 if owner_map.first == EMPTY else owner_map.first, 0
        playout.last = playout.before_last = board.ko = PASS
        for _ in range(playout.max_plies()):
            move = playout.policy_move(colour)
            playout.play(move, colour)
            colour, passes = opponent(colour), passes + 1 if move == PASS else 0
            if passes == 2:
                break
        black, white = areas(board.points(BLACK), board.points(WHITE), on_board)
        lead = size_of(black) - size_of(white)
        owner_map.squared_leads += lead * lead
        for owner, owned in (BLACK, black), (WHITE, white), (EMPTY, on_board & ~(black | white)):
            left = owned
            while point := first_point(left):
                left = left ^ point_bit(point)
                owner_map.counts[owner, point] += 1
        if owner_map.halted:
            return


def dead_stones(game: GoRules, pos: Position, ownership: Array) -> Vector:
    """The chains that die in most playouts, and the groups that the players abandoned."""
    dead = doubtful = from_points(())
    doubtful_chains = []
    for side, left in enumerate(stones(pos)):
        while point := first_point(left):
            chain = flood(point_bit(point), left)
            left = left ^ chain
            share_lost = ownership[WHITE - side, to_points(chain)].mean()
            if share_lost > _DEAD_SHARE:
                dead = dead | chain
            if share_lost > _DOUBTFUL_SHARE:
                doubtful = doubtful | chain
                doubtful_chains.append((share_lost, side, chain))
    for _, side, chain in sorted(doubtful_chains, key=lambda item: -item[0]):
        if not is_any(chain & dead):
            own, other = stones(pos)[side], stones(pos)[1 - side] & ~dead
            dead = dead | _abandoned_group(game, chain, own & ~dead, other, doubtful)
    return dead


def _abandoned_group(
    game: GoRules, chain: Vector, own: Vector, other: Vector, doubtful: Vector
) -> Vector:
    """The group of `chain` if the players left it for dead, else nothing.

    Playouts attack badly, and let many such groups live. But had the players thought it alive, they
    would have closed the border between it and the surrounding stones.
    """
    on_board = pack(game.on_board)
    region = flood(chain, on_board & ~other)
    group = region & own
    own_area, other_area = areas(own, other, on_board)
    unclaimed = region & ~(own_area | other_area) & ~(adjacent(own) & adjacent(other))
    is_walled_in = not is_any(group & ~doubtful) and size_of(other & ~doubtful) >= game.size
    return group if is_walled_in and size_of(unclaimed) >= _MIN_OPEN_BORDER else group ^ group
