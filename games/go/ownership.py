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
    areas,
    beside,
    first_of,
    flood,
    from_points,
    is_any,
    only,
    size_of,
    to_points,
)
from .chains import Chains
from .patterns import BLACK, EDGE, EMPTY, WHITE
from .playout import Playout
from .position import PASS, PASSES, PRISONERS, Position, stones
from .rules import GoRules

_GLANCE, _LOOK = 12, 200  # playouts to see that a game is not settled, and then that it is
_SURE = 0.7  # the share of playouts that must agree on each point of a settled board
_OPEN = 0.15  # the share of the points that may look disputed at a glance
_DEAD = 0.6  # the share in which the opponent must get the points of a dead chain
_DOUBTFUL = 0.25  # the same, if the chain is walled in and its border was left open
_OPEN_BORDER = 3  # points that are nobody's, and more than a shared liberty

# How a search counts after two passes. Under area scoring a referee may take every stone as alive,
# so the side that searches expects the worse of the two counts, and captures what it must.
# NEAR_END is DEAD_LIFTED at a time when any move but a pass may cost a point of territory.
ALL_ALIVE, DEAD_LIFTED, NEAR_END, WORSE_FOR_BLACK, WORSE_FOR_WHITE = range(5)


class Survey(Struct):
    game: GoRules
    root: Chains
    playout: Playout
    counts: Array  # [colour, point]: how often it was that colour's in the end; EMPTY is nobody's

    halted = Variable(shared=True)

    @classmethod
    def create(cls, game: GoRules) -> "Survey":
        return cls(game, Chains.create(game.size), Playout.create(game.size), zeros((3, POINTS)))

    @cached_property
    def call(self) -> Call:
        return Call(count_owners, self, self.game.start(), 0)

    def shares(self, pos: Position, playouts: int) -> Array:
        """Like `counts`, from 0 to 1. The same position always gives the same answer."""
        self.counts.fill(0)
        self.playout.random.seed(1)
        self.call(pos, playouts)
        return self.counts / playouts

    def cleanup(self, state: State) -> Cleanup:
        """A pass once the game is settled. If the opponent has passed, what is left to do."""
        game, pos = self.game, state.position
        scoring_mode = DEAD_LIFTED if game.by_territory else ALL_ALIVE
        points, is_offered = np.array(list(game.board.by_bit)), pos[PASSES] > 0
        if not self.call.is_compiled:
            return Cleanup([], scoring_mode)
        if not is_offered:
            is_open = self.shares(pos, _GLANCE).max(axis=0)[points] < _SURE
            if is_open.mean() > _OPEN:
                return Cleanup([], scoring_mode)
        shares, (black, white) = self.shares(pos, _LOOK), stones(pos)
        dead = dead_stones(game, pos, shares)
        owners = np.full(POINTS, EMPTY)
        black_area, white_area = areas(black & ~dead, white & ~dead, pack(game.on_board))
        owners[to_points(black_area)], owners[to_points(white_area)] = BLACK, WHITE
        disputed = points[shares[owners[points], points] < _SURE]
        # Against a large handicap, playouts give up a game that has hardly begun.
        is_shared = is_any(black_area) and is_any(white_area)
        is_early = not is_shared and 3 * size_of(black | white) < len(points)
        if self.halted or (is_early and not is_offered):
            return Cleanup([], scoring_mode)
        if game.by_territory:
            scoring_mode = NEAR_END
        elif is_any(dead):
            scoring_mode = WORSE_FOR_BLACK + state.side
        if len(disputed) and not is_offered:
            return Cleanup([], scoring_mode)

        sign, wanted = 1 - 2 * state.side, set(disputed)
        expected = game.after_komi(0) + 100 * (shares[BLACK] - shares[WHITE]).sum()
        if_passed = sign * lead_without(game, black, white, pos[PRISONERS], dead)
        if game.by_territory:
            expected += 100 * (pos[PRISONERS] - size_of(black) + size_of(white))
        else:
            if_passed = min(if_passed, game.outcome(pos))
            wanted.update(to_points(beside(dead & (black if state.side else white))))
        if if_passed > 0 or sign * expected < 25:
            return Cleanup([PASS], scoring_mode)
        return Cleanup(
            [move for move in state.legal_moves if move in wanted - {PASS}], scoring_mode
        )


def lead_without(game: GoRules, black: Vector, white: Vector, captured: int, dead: Vector) -> int:
    """Black's lead in hundredths, once the `dead` stones are prisoners too."""
    lifted = size_of(white & dead) - size_of(black & dead)
    return game.lead(black & ~dead, white & ~dead, captured + lifted)


def count_owners(survey: Survey, pos: Position, playouts: int) -> None:
    playout, board, on_board = survey.playout, survey.playout.board, pack(survey.game.on_board)
    black, white = stones(pos)
    survey.root.set_up(black, white, on_board)
    for number in range(playouts):
        board.copy(survey.root)
        colour, passes = BLACK + number % 2, 0
        playout.last = playout.before_last = board.ko = PASS
        for _ in range(playout.longest()):
            move = playout.policy_move(colour)
            playout.play(move, colour)
            colour, passes = EDGE - colour, passes + 1 if move == PASS else 0
            if passes == 2:
                break
        black, white = areas(board.points(BLACK), board.points(WHITE), on_board)
        for owner, owned in (BLACK, black), (WHITE, white), (EMPTY, on_board & ~(black | white)):
            left = owned
            while point := first_of(left):
                left = left ^ only(point)
                survey.counts[owner, point] += 1
        if survey.halted:
            return


def dead_stones(game: GoRules, pos: Position, shares: Array) -> Vector:
    chains = []  # each with the share of playouts in which it died, and its side
    for side, left in enumerate(stones(pos)):
        while point := first_of(left):
            chain = flood(only(point), left)
            left = left ^ chain
            chains.append((shares[WHITE - side, to_points(chain)].mean(), side, chain))

    def weaker_than(share: float) -> Vector:
        return from_points(
            it for risk, _, chain in chains if risk > share for it in to_points(chain)
        )

    dead, doubtful = weaker_than(_DEAD), weaker_than(_DOUBTFUL)
    for risk, side, chain in sorted(chains, key=lambda it: -it[0]):
        if risk > _DOUBTFUL and not is_any(chain & dead):
            own, other = stones(pos)[side], stones(pos)[1 - side] & ~dead
            dead = dead | _abandoned(game, chain, own & ~dead, other, doubtful)
    return dead


def _abandoned(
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
    unclaimed = region & ~(own_area | other_area) & ~(beside(own) & beside(other))
    is_walled_in = not is_any(group & ~doubtful) and size_of(other & ~doubtful) >= game.size
    return group if is_walled_in and size_of(unclaimed) >= _OPEN_BORDER else group ^ group
