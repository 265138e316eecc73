"""The count of a finished game: dead stones are removed, then area or territory is added up."""

import itertools
from collections.abc import Collection
from typing import NamedTuple

from ...base.errors import InputError, brief, counted
from ...jit.vectors import Vector
from ..state import Count, Result, State
from .bitboards import (
    adjacent,
    first_point,
    flood,
    from_points,
    is_any,
    point_bit,
    size_of,
    to_points,
)
from .editing import go_of
from .ownership import COUNT_PLAYOUTS, BoardSurvey, owner_map_of
from .position import PASS, stones
from .rules import GoRules

_MAX_DISPUTED_SHARE = 0.25  # of the board; playouts misjudge a little in finished games too


class PointStatus(NamedTuple):
    """Lists of points. Territory includes the points of the dead stones."""

    dead: list[int]
    seki: list[int]
    black_territory: list[int]
    white_territory: list[int]
    neutral: list[int]
    doubt: str  # why the game looks unfinished, if it does


def final_status(state: State, named_dead: Collection[str] | None = None) -> PointStatus:
    """The status of each point, from playouts. Waits for the compiler.

    If `named_dead` is given, the dead chains are those on the points that it names.
    """
    game, pos = go_of(state), state.position
    owner_map = owner_map_of(game)
    owner_map.call.compile()
    named = None if named_dead is None else _chains_on(state, named_dead)
    survey = BoardSurvey(game, pos, owner_map.shares(pos, COUNT_PLAYOUTS), named)
    (black, white), (black_area, white_area), neutral = survey.living, survey.areas, survey.neutral
    shared = adjacent(survey.shared)
    seki = flood(shared, black) | flood(shared, white)
    black_territory, white_territory = black_area ^ black, white_area ^ white
    if game.by_territory:
        unscored = flood(adjacent(seki), black_territory | white_territory)
        unscored |= _forced_connections(black & ~seki, black_territory)
        unscored |= _forced_connections(white & ~seki, white_territory)
        black_territory, white_territory = black_territory & ~unscored, white_territory & ~unscored
        neutral = neutral | unscored
    groups = survey.dead, seki, black_territory, white_territory, neutral
    return PointStatus._make([*map(to_points, groups), _doubt(game, survey)])


def _doubt(game: GoRules, survey: BoardSurvey) -> str:
    black, white = survey.living
    dame = adjacent(black) & adjacent(white)
    if unenclosed := size_of(flood(survey.unclaimed & ~dame, survey.neutral)):
        return f"open borders leave {counted(unenclosed, 'point')} neutral"
    if (disputed := size_of(survey.disputed)) > _MAX_DISPUTED_SHARE * game.size**2:
        return f"unsettled groups leave {counted(disputed, 'point')} in doubt"
    return ""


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
        black_lost, white_lost = _stones_lost(state)
        extras = white_lost + size_of(white & dead), black_lost + size_of(black & dead)
    else:
        extras = size_of(black & ~dead), size_of(white & ~dead)
    scores = [len(points) + extra for points, extra in zip(territory, extras, strict=True)]
    lead = game.lead_after_komi(scores[0] - scores[1])

    def names(points: list[int]) -> tuple[str, ...]:
        return tuple(game.board.by_bit[point].name for point in points)

    reason = game.score_text(*scores)
    if status.dead:
        reason += f", {counted(len(status.dead), 'dead stone')} lifted"
    if status.doubt:
        reason += f"; {status.doubt}"
    winner = 0 if lead > 0 else 1
    result = Result(winner if lead else None, reason, abs(lead) / 100)
    owned = names(status.black_territory), names(status.white_territory)
    return Count(result, names(status.dead), owned, status.doubt)


def _stones_lost(state: State) -> list[int]:
    """How many stones Black has lost to captures, then White."""
    history = state.history()
    first, last = stones(history[0].position), stones(state.position)
    lost = [size_of(before) - size_of(now) for before, now in zip(first, last, strict=True)]
    for before, after in itertools.pairwise(history):
        if after.last_move != PASS:
            lost[before.side] += 1
    return lost
