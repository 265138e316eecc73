"""Final scoring: dead stones are removed, then area or territory is counted."""

import itertools
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError, brief, counted
from ...jit.vectors import Vector, pack
from ..state import Count, Result, State
from .bitboards import (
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
from .editing import go_of
from .ownership import OwnerMap, dead_stones
from .patterns import EMPTY
from .position import PASS, own_and_other, stones

_PLAYOUTS = 600


class Status(NamedTuple):
    """Lists of points. Territory includes the points of the dead stones."""

    dead: list[int]
    seki: list[int]
    black_territory: list[int]
    white_territory: list[int]
    neutral: list[int]


def final_status(state: State, named_dead: Collection[str] | None = None) -> Status:
    """The status of each point, from playouts. Waits for the compiler.

    If `named_dead` is given, the dead chains are those on the points that it names.
    """
    game = go_of(state)
    owner_map = OwnerMap.create(game)
    owner_map.call.compile()
    ownership, on_board = owner_map.ownership(state.position, _PLAYOUTS), pack(game.on_board)
    if named_dead is None:
        dead = dead_stones(game, state.position, ownership)
    else:
        dead = _chains_on(state, named_dead)
    black, white = (colour & ~dead for colour in stones(state.position))
    black_area, white_area = areas(black, white, on_board)
    neutral = on_board & ~(black_area | white_area)
    # Seki: chains next to neutral points that most playouts leave empty.
    shared = adjacent(neutral & from_points(np.flatnonzero(ownership[EMPTY] > 0.5)))
    seki = flood(shared, black) | flood(shared, white)
    black_territory, white_territory = black_area ^ black, white_area ^ white
    if game.by_territory:
        unscored = flood(adjacent(seki), black_territory | white_territory)
        unscored |= _forced_connections(black & ~seki, black_territory)
        unscored |= _forced_connections(white & ~seki, white_territory)
        black_territory, white_territory = black_territory & ~unscored, white_territory & ~unscored
        neutral |= unscored
    return Status(*map(to_points, (dead, seki, black_territory, white_territory, neutral)))


def _chains_on(state: State, names: Collection[str]) -> Vector:
    cells = {cell.name.lower(): cell.bit for cell in go_of(state).board.cells}
    if unknown := [name for name in names if name.lower() not in cells]:
        raise InputError(f"'{brief(unknown[0])}' is no point of the board")
    points, (black, white) = from_points(cells[it.lower()] for it in names), stones(state.position)
    return flood(points & black, black) | flood(points & white, white)


def _forced_connections(own: Vector, territory: Vector) -> Vector:
    """Teire: the points of its territory that a side must fill once the dame are filled."""
    filled, left = from_points(()), own
    while point := first_point(left):
        chain = flood(point_bit(point), own | filled)
        liberties = adjacent(chain) & territory & ~filled
        if size_of(liberties) == 1 and is_any(adjacent(liberties) & own & ~chain):
            filled |= liberties  # the joined chain is examined again
        else:
            left = left & ~chain
    return filled


def count(state: State, named_dead: Collection[str] | None = None) -> Count:
    """Score the board as it stands, even if the game is not over."""
    game, status = go_of(state), final_status(state, named_dead)
    dead, territory = from_points(status.dead), (status.black_territory, status.white_territory)
    black, white = stones(state.position)
    if game.by_territory:
        lost = _stones_lost(state)
        extras = lost[1] + size_of(white & dead), lost[0] + size_of(black & dead)
    else:
        extras = size_of(black & ~dead), size_of(white & ~dead)
    scores = [len(points) + extra for points, extra in zip(territory, extras, strict=True)]
    lead = game.lead_after_komi(scores[0] - scores[1])

    def names(points: list[int]) -> tuple[str, ...]:
        return tuple(game.board.by_bit[point].name for point in points)

    lifted = f", {counted(len(status.dead), 'dead stone')} lifted"
    reason = game.score_text(*scores) + lifted * bool(status.dead)
    result = Result(int(lead < 0) if lead else None, reason, abs(lead) / 100)
    return Count(result, names(status.dead), (names(territory[0]), names(territory[1])))


def cleanup_moves(state: State) -> list[int]:
    """Moves towards capturing the dead stones.

    These are their liberties that are safe to fill, or else any point of the territory around them.
    """
    status, other = final_status(state), own_and_other(state.position)[1]
    dead = from_points(status.dead) & other
    territory = from_points(status.white_territory if state.side else status.black_territory)
    liberties = adjacent(dead) & ~other
    useful = to_points(liberties | flood(dead, territory))
    moves = [move for move in state.legal_moves if move != PASS and move in useful]
    safe = [move for move in moves if move in to_points(liberties) and _is_safe(state, move)]
    return safe or moves


def _is_safe(state: State, move: int) -> bool:
    """Whether the move captures, or leaves its chain two liberties."""
    other, own = own_and_other(state.play(move).position)
    liberties = adjacent(flood(point_bit(move), own)) & go_of(state).empty_points(own | other)
    return size_of(liberties) > 1 or size_of(other) < size_of(own_and_other(state.position)[1])


def _stones_lost(state: State) -> list[int]:
    """How many stones Black has lost to captures, then White."""
    history = state.history()
    first, last = stones(history[0].position), stones(state.position)
    lost = [size_of(before) - size_of(now) for before, now in zip(first, last, strict=True)]
    for before, after in itertools.pairwise(history):
        lost[before.side] += after.last_move != PASS
    return lost
