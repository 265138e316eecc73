"""Monte Carlo ownership: who ends up with each point. It finds dead stones and open borders."""

import functools
import math
import threading
from collections.abc import Callable

import numpy as np

from ...jit.call import Call
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ...jit.vectors import Vector, pack
from ..parts.estimates import CountEstimate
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
from .position import PASS, PRISONERS, Position, stones
from .rules import GoRules

COUNT_PLAYOUTS = 600  # for the count of a finished game
_BATCH = 12  # playouts between looks at the clock, and for a glance. Even, so both colours begin
_SETTLED_SHARE = 0.7  # of playouts that must agree on each point of a settled board
_MAX_UNSETTLED_SHARE = 0.15  # of the points, at a glance
_DEAD_SHARE = 0.6  # of playouts in which the opponent gets a dead chain's points
_DOUBTFUL_SHARE = 0.25  # the same, for a surrounded group whose border was left open
_MIN_OPEN_BORDER = 3  # neutral points, not counting shared liberties


class OwnerMap(Struct):
    game: GoRules
    root: Chains
    playout: Playout
    counts: Array  # [colour, point]: playouts in which that colour got it; EMPTY is nobody

    first = Variable()  # the colour that begins each playout; with EMPTY they take turns at that
    squared_leads = Variable()  # the sum over the playouts, of Black's lead in area

    @functools.cached_property
    def call(self) -> Call:
        return Call(count_owners, self, self.game.start(), 0)

    def shares(
        self,
        pos: Position,
        playouts: int,
        first: int = EMPTY,
        is_halted: Callable[[], bool] = lambda: False,
    ) -> Array:
        """`counts` as shares of the playouts. A fixed seed makes the answer repeatable."""
        self.counts.fill(0)
        self.first, self.squared_leads, done = first, 0, 0
        self.playout.random.seed(1)
        while done == 0 or (done < playouts and not is_halted()):
            batch = min(_BATCH, playouts - done)
            self.call(pos, batch)
            done += batch
        return self.counts / done


def owner_map_of(game: GoRules) -> OwnerMap:
    return _owner_map(game, threading.get_ident())


@functools.lru_cache(maxsize=8)
def _owner_map(game: GoRules, thread: int) -> OwnerMap:
    return OwnerMap(game, Chains.create(game.size), Playout.create(game.size), zeros((3, POINTS)))


def count_owners(owner_map: OwnerMap, pos: Position, playouts: int) -> None:
    playout, board = owner_map.playout, owner_map.playout.board
    on_board = pack(owner_map.game.on_board)
    black, white = stones(pos)
    owner_map.root.set_up(black, white, on_board)
    for number in range(playouts):
        board.copy(owner_map.root)
        colour = BLACK + number % 2 if owner_map.first == EMPTY else owner_map.first
        passes = 0
        playout.last = playout.before_last = board.ko = PASS
        for _ in range(playout.max_plies()):
            move = playout.policy_move(colour)
            playout.play(move, colour)
            colour = opponent(colour)
            passes = passes + 1 if move == PASS else 0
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


class BoardSurvey:
    """A board as the count would see it, given each point's `ownership`. Sets are bitboards."""

    def __init__(
        self, game: GoRules, pos: Position, ownership: Array, dead: Vector | None = None
    ) -> None:
        self.ownership, on_board = ownership, pack(game.on_board)
        found_dead, self.doubtful = _dead_and_doubtful(game, pos, ownership)
        self.dead = found_dead if dead is None else dead
        all_black, all_white = stones(pos)
        self.living = black, white = all_black & ~self.dead, all_white & ~self.dead
        self.areas = black_area, white_area = areas(black, white, on_board)
        self.neutral = on_board & ~(black_area | white_area)
        # The liberties that chains in a seki share, which most playouts leave empty.
        self.shared = self.neutral & _where(ownership[EMPTY] > 0.5)
        is_sure = ownership >= _SETTLED_SHARE
        owned = _where(is_sure[BLACK] | is_sure[WHITE])
        # Points that only an open border keeps neutral: they have an owner, or touch no stone.
        self.unclaimed = self.neutral & (owned | ~adjacent(black | white))
        self.disputed = self.owned_less_than(_SETTLED_SHARE)
        unsettled = on_board & ~_where(is_sure.any(axis=0))
        self.looks_unsettled = size_of(unsettled) > _MAX_UNSETTLED_SHARE * game.size**2
        # Against a large handicap, playouts give Black the whole board before the game has begun.
        is_sparse = 3 * size_of(all_black | all_white) < game.size**2
        self.is_early = is_sparse and not (is_any(black_area) and is_any(white_area))

    def owned_less_than(self, share: float) -> Vector:
        """The points that the count gives to a side, but fewer than `share` of the playouts do."""
        (black_area, white_area), is_weak = self.areas, self.ownership < share
        return (black_area & _where(is_weak[BLACK])) | (white_area & _where(is_weak[WHITE]))


def _where(is_chosen: Array) -> Vector:
    return from_points(np.flatnonzero(is_chosen))


def glance(game: GoRules, pos: Position) -> BoardSurvey | None:
    """A rough survey, which is quick enough for every move. None until playouts are compiled."""
    return _glance(game, pos) if owner_map_of(game).call.is_compiled else None


@functools.lru_cache(maxsize=1)
def _glance(game: GoRules, pos: Position) -> BoardSurvey:
    return BoardSurvey(game, pos, owner_map_of(game).shares(pos, _BATCH))


def estimate(game: GoRules, state: State, playouts: int) -> CountEstimate:
    pos, owner_map = state.position, owner_map_of(game)
    owner_map.call.compile()
    shares = owner_map.shares(pos, playouts, first=BLACK + state.side)
    ownership = shares[BLACK] - shares[WHITE]
    lead = expected_lead(game, pos, shares)
    deviation = math.sqrt(max(owner_map.squared_leads / playouts - ownership.sum() ** 2, 0))
    if count := state.count:
        lead, deviation = count.result.margin * (-1 if count.result.winner else 1), 0
    return CountEstimate(lead, deviation, [float(ownership[cell.bit]) for cell in game.board.cells])


def expected_lead(game: GoRules, pos: Position, ownership: Array) -> float:
    """Black's, in points."""
    lead = float((ownership[BLACK] - ownership[WHITE]).sum()) + game.lead_after_komi(0) / 100
    if game.by_territory:  # both sides will play about as many more stones
        black, white = stones(pos)
        lead += pos[PRISONERS] - size_of(black) + size_of(white)
    return lead


def _dead_and_doubtful(game: GoRules, pos: Position, ownership: Array) -> tuple[Vector, Vector]:
    """Dead are the chains that die in most playouts, and the groups that the players abandoned."""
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
    return dead, doubtful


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
