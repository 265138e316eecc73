"""Which stones are dead, and whether the game is settled, judged by who ends up with each point."""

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
from .patterns import BLACK, EDGE, EMPTY, WHITE
from .playout import Playout
from .position import PASS, PASSES, PRISONERS, Position, stones
from .rules import GoRules

_QUICK_PLAYOUTS, _FULL_PLAYOUTS = (
    12,
    200,
)  # playouts to see that a game is not settled, and then that it is
_SETTLED_SHARE = 0.7  # the share of playouts that must agree on each point of a settled board
_MAX_UNSETTLED_SHARE = 0.15  # the share of the points that may look disputed at a glance
_DEAD_SHARE = 0.6  # the share in which the opponent must get the points of a dead chain
_DOUBTFUL_SHARE = 0.25  # the same, if the chain is walled in and its border was left open
_MIN_OPEN_BORDER = 3  # points that are nobody's, and more than a shared liberty

# How a search counts after two passes. Under area scoring a referee may take every stone as alive,
# so the side that searches expects the worse of the two counts, and captures what it must.
# NEAR_END is DEAD_LIFTED at a time when any move but a pass may cost a point of territory.
ALL_ALIVE, DEAD_REMOVED, NEAR_END, WORSE_FOR_BLACK, WORSE_FOR_WHITE = range(5)


class OwnerMap(Struct):
    game: GoRules
    root: Chains
    playout: Playout
    counts: Array  # [colour, point]: how often it was that colour's in the end; EMPTY is nobody's

    halted = Variable(shared=True)

    @classmethod
    def create(cls, game: GoRules) -> "OwnerMap":
        return cls(game, Chains.create(game.size), Playout.create(game.size), zeros((3, POINTS)))

    @cached_property
    def call(self) -> Call:
        return Call(count_owners, self, self.game.start(), 0)

    def ownership(self, pos: Position, playouts: int) -> Array:
        """Like `counts`, from 0 to 1. The same position always gives the same answer."""
        self.counts.fill(0)
        self.playout.random.seed(1)
        self.call(pos, playouts)
        return self.counts / playouts

    def cleanup(self, state: State) -> Cleanup:
        """A pass once the game is settled. If the opponent has passed, what is left to do."""
        game, pos = self.game, state.position
        scoring_mode = DEAD_REMOVED if game.by_territory else ALL_ALIVE
        points, opponent_passed = np.array(list(game.board.by_bit)), pos[PASSES] > 0
        if not self.call.is_compiled:
            return Cleanup([], scoring_mode)
        if not opponent_passed:
            is_open = self.ownership(pos, _QUICK_PLAYOUTS).max(axis=0)[points] < _SETTLED_SHARE
            if is_open.mean() > _MAX_UNSETTLED_SHARE:
                return Cleanup([], scoring_mode)
        ownership, (black, white) = self.ownership(pos, _FULL_PLAYOUTS), stones(pos)
        dead = dead_stones(game, pos, ownership)
        owners = np.full(POINTS, EMPTY)
        black_area, white_area = areas(black & ~dead, white & ~dead, pack(game.on_board))
        owners[to_points(black_area)], owners[to_points(white_area)] = BLACK, WHITE
        disputed = points[ownership[owners[points], points] < _SETTLED_SHARE]
        # Against a large handicap, playouts give up a game that has hardly begun.
        both_have_area = is_any(black_area) and is_any(white_area)
        is_early = not both_have_area and 3 * size_of(black | white) < len(points)
        if self.halted or (is_early and not opponent_passed):
            return Cleanup([], scoring_mode)
        if game.by_territory:
            scoring_mode = NEAR_END
        elif is_any(dead):
            scoring_mode = WORSE_FOR_BLACK + state.side
        if len(disputed) and not opponent_passed:
            return Cleanup([], scoring_mode)

        sign, wanted = 1 - 2 * state.side, set(disputed)
        expected = game.lead_after_komi(0) + 100 * (ownership[BLACK] - ownership[WHITE]).sum()
        if_passed = sign * lead_without_dead(game, black, white, pos[PRISONERS], dead)
        if game.by_territory:
            expected += 100 * (pos[PRISONERS] - size_of(black) + size_of(white))
        else:
            if_passed = min(if_passed, game.outcome(pos))
            wanted.update(to_points(adjacent(dead & (black if state.side else white))))
        if if_passed > 0 or sign * expected < 25:
            return Cleanup([PASS], scoring_mode)
        return Cleanup(
            [move for move in state.legal_moves if move in wanted - {PASS}], scoring_mode
        )


def lead_without_dead(
    game: GoRules, black: Vector, white: Vector, captured: int, dead: Vector
) -> int:
    """Black's lead in hundredths, once the `dead` stones are prisoners too."""
    lifted = size_of(white & dead) - size_of(black & dead)
    return game.lead(black & ~dead, white & ~dead, captured + lifted)


def count_owners(owner_map: OwnerMap, pos: Position, playouts: int) -> None:
    playout, board, on_board = (
        owner_map.playout,
        owner_map.playout.board,
        pack(owner_map.game.on_board),
    )
    black, white = stones(pos)
    owner_map.root.set_up(black, white, on_board)
    for number in range(playouts):
        board.copy(owner_map.root)
        colour, passes = BLACK + number % 2, 0
        playout.last = playout.before_last = board.ko = PASS
        for _ in range(playout.max_plies()):
            move = playout.policy_move(colour)
            playout.play(move, colour)
            colour, passes = EDGE - colour, passes + 1 if move == PASS else 0
            if passes == 2:
                break
        black, white = areas(board.points(BLACK), board.points(WHITE), on_board)
        for owner, owned in (BLACK, black), (WHITE, white), (EMPTY, on_board & ~(black | white)):
            left = owned
            while point := first_point(left):
                left = left ^ point_bit(point)
                owner_map.counts[owner, point] += 1
        if owner_map.halted:
            return


def dead_stones(game: GoRules, pos: Position, ownership: Array) -> Vector:
    chains = []  # each with the share of playouts in which it died, and its side
    for side, left in enumerate(stones(pos)):
        while point := first_point(left):
            chain = flood(point_bit(point), left)
            left = left ^ chain
            chains.append((ownership[WHITE - side, to_points(chain)].mean(), side, chain))

    def dying_above(share: float) -> Vector:
        return from_points(
            item
            for share_lost, _, chain in chains
            if share_lost > share
            for item in to_points(chain)
        )

    dead, doubtful = dying_above(_DEAD_SHARE), dying_above(_DOUBTFUL_SHARE)
    for share_lost, side, chain in sorted(chains, key=lambda item: -item[0]):
        if share_lost > _DOUBTFUL_SHARE and not is_any(chain & dead):
            own, other = stones(pos)[side], stones(pos)[1 - side] & ~dead
            dead = dead | _abandoned_group(game, chain, own & ~dead, other, doubtful)
    return dead


def _abandoned_group(
    game: GoRules, chain: Vector, own: Vector, other: Vector, doubtful: Vector
) -> Vector:
    """The group of `chain` if the players left it for dead, else nothing.

    Playouts attack badly, and let many such groups live. But had the players thought it alive,
    they would have closed the border between it and the wall around it.
    """
    on_board = pack(game.on_board)
    region = flood(chain, on_board & ~other)
    group = region & own
    own_area, other_area = areas(own, other, on_board)
    unclaimed = region & ~(own_area | other_area) & ~(adjacent(own) & adjacent(other))
    is_walled_in = not is_any(group & ~doubtful) and size_of(other & ~doubtful) >= game.size
    return group if is_walled_in and size_of(unclaimed) >= _MIN_OPEN_BORDER else group ^ group
