"""How the engine ends a game: it passes only when the count would be true.

A pass is withheld only while a safe move does the missing work, so the engine is never driven to
fill its own eyes or to break a seki.
"""

from collections.abc import Callable, Iterator

from ...jit.vectors import Vector, pack
from ..parts.estimates import Closing, CountEstimate
from ..state import State
from .bitboards import adjacent, areas, flood, from_points, is_any, point_bit, size_of, to_points
from .editing import go_of
from .ownership import COUNT_PLAYOUTS, BoardSurvey, expected_lead, glance, owner_map_of
from .position import PASS, PASSES, PRISONERS, own_and_other, stones
from .scoring import final_status

_PLAYOUTS_TO_PLAY_ON = 200
_CLOSE_GAME = 300  # hundredths: within such a lead, a needless stone might cost the game
_CLEAR_OWNER = 0.7  # of a net's ownership, which runs from -1 to 1
_FIRM_SHARE = 0.8  # of playouts that agree with the count on a point
_MAX_SHAKY_SHARE = 0.2  # of the board; playouts misjudge so much in games that are really over


def is_far_from_the_end(state: State, estimate: CountEstimate) -> bool:
    """Many points have no clear owner, and unlike dame and a seki's liberties, some lie free."""
    game, (black, white) = go_of(state), stones(state.position)
    cells = zip(game.board.cells, estimate.ownership, strict=True)
    unclear = from_points(cell.bit for cell, owner in cells if abs(owner) < _CLEAR_OWNER)
    is_open = size_of(unclear) > game.size and is_any(
        unclear & ~adjacent(black | white) & ~(black | white)
    )
    return is_open and not state.position[PASSES]


def closing(state: State, moves: list[int], is_halted: Callable[[], bool]) -> Closing:
    game, pos = go_of(state), state.position
    if PASS not in moves or len(moves) == 1:
        return Closing(moves, [])
    playing_on = Closing([move for move in moves if move != PASS], [])
    seen = glance(game, pos)
    if seen is None:  # with no playouts, every stone is taken for alive
        black_area, white_area = areas(*stones(pos), pack(game.on_board))
        is_open = any(_safe_moves(state, moves, ~(black_area | white_area)))
        return playing_on if is_open else Closing(moves, [])
    is_wide_open = seen.looks_unsettled and size_of(seen.neutral & ~seen.shared) > game.size
    if is_wide_open and not pos[PASSES]:
        return playing_on
    # Fewer playouts may withhold the pass, but only the count's own may allow it.
    for playouts in _PLAYOUTS_TO_PLAY_ON, COUNT_PLAYOUTS:
        survey = BoardSurvey(
            game, pos, owner_map_of(game).shares(pos, playouts, is_halted=is_halted)
        )
        if survey.is_early and not pos[PASSES]:
            return playing_on
        if needed := _needed_moves(state, moves, survey):
            return playing_on._replace(preferred=[] if is_any(survey.disputed) else needed)
    return Closing(moves, _last_moves(state, moves, survey))


def _needed_moves(state: State, moves: list[int], survey: BoardSurvey) -> list[int]:
    """The moves that must come before a pass."""
    game, pos = go_of(state), state.position
    lead, (own, other) = _counted_lead(state, survey), own_and_other(pos)
    # A large area may be counted as one side's only because the stones in it are likelier dead.
    shaky = survey.owned_less_than(_FIRM_SHARE)
    if pos[PASSES]:  # the opponent is content, and may leave the dame unfilled
        must_close = is_any(survey.unclaimed)
        must_settle = size_of(shaky) > _MAX_SHAKY_SHARE * game.size**2 and abs(lead) > _CLOSE_GAME
    else:
        must_close = True
        must_settle = abs(lead) > _CLOSE_GAME or is_any(survey.disputed & (own | other))
    wanted = survey.neutral & ~survey.shared if must_close else from_points(())
    if must_settle:
        not_own_eyes = adjacent(pack(game.on_board) & ~own)
        wanted = wanted | (shaky & not_own_eyes)
    if not game.by_territory and game.outcome(pos) <= 0 < lead:
        # A referee may take every stone as alive, and that would cost the game.
        dead = survey.dead & other
        wanted = wanted | flood(dead, survey.areas[state.side] & ~survey.living[state.side])
        if captures := [*_safe_moves(state, moves, adjacent(dead))]:
            return captures
    return [*_safe_moves(state, moves, wanted)]


def _last_moves(state: State, moves: list[int], survey: BoardSurvey) -> list[int]:
    """A pass if it wins or the game is lost anyway; else disputed points, and captures."""
    game, pos = go_of(state), state.position
    if is_any(survey.disputed) and not pos[PASSES]:
        return []
    expected = expected_lead(game, pos, survey.ownership) * (-1 if state.side else 1)
    lead, wanted = _counted_lead(state, survey), survey.disputed | (survey.neutral & ~survey.shared)
    if not game.by_territory:
        lead = min(lead, game.outcome(pos))
        wanted = wanted | adjacent(survey.dead & own_and_other(pos)[1])
    return [PASS] if lead > 0 or expected < 0.25 else _moves_on(moves, wanted)


def _counted_lead(state: State, survey: BoardSurvey) -> int:
    """The mover's, in hundredths, with the dead stones removed."""
    pos = state.position
    lead = go_of(state).lead_without_dead(*stones(pos), pos[PRISONERS], survey.dead)
    return -lead if state.side else lead


def cleanup_moves(state: State) -> list[int]:
    """Moves towards capturing the dead stones.

    These are their liberties that are safe to fill, or else any point of the territory around them.
    """
    status, moves = final_status(state), state.legal_moves
    dead = from_points(status.dead) & own_and_other(state.position)[1]
    territory = from_points(status.white_territory if state.side else status.black_territory)
    liberties, around = adjacent(dead), flood(dead, territory)
    return [*_safe_moves(state, moves, liberties)] or _moves_on(moves, liberties | around)


def _moves_on(moves: list[int], points: Vector) -> list[int]:
    wanted = set(to_points(points)) - {PASS}
    return [move for move in moves if move in wanted]


def _safe_moves(state: State, moves: list[int], points: Vector) -> Iterator[int]:
    """Those of the moves on `points` that capture, or leave their chain two liberties."""
    opponents = size_of(own_and_other(state.position)[1])
    for move in _moves_on(moves, points):
        other, own = own_and_other(state.play(move).position)
        liberties = adjacent(flood(point_bit(move), own)) & go_of(state).empty_points(own | other)
        if size_of(liberties) > 1 or size_of(other) < opponents:
            yield move
