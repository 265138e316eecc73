"""How much of a clock one move gets."""

import math
from typing import TYPE_CHECKING, NamedTuple

from .limits import Limits

if TYPE_CHECKING:
    from ..games.state import State
    from .parameters import SearchParameters

DEFAULT_SECONDS = 1.0


class Deadlines(NamedTuple):
    soft: float  # start no new work after this
    hard: float  # stop wherever the search is


def expected_moves(state: "State", plan: "SearchParameters") -> int:
    """Over how many more of its own moves a player should spread its time."""
    game, moves = state.game, plan.base_moves
    if game.board and (plan.moves_per_piece or plan.moves_per_empty_cell):
        pieces = sum(int(word).bit_count() for word in game.planes(state.position))
        moves += plan.moves_per_piece * pieces
        moves += plan.moves_per_empty_cell * (len(game.board.cells) - pieces)
    return max(int(moves), plan.min_moves)


def patience(best_share: float, stable_depths: int, drop: float) -> float:
    """In proportion to the time that a move deserves: an easy one leaves it to the hard ones.

    A move is hard if the best so far took a small share of the nodes, if it has been best for few
    depths, or if its score has dropped, by so many clear leads.
    """
    by_share = 1.25 - best_share
    by_stability = 1.4 - 0.1 * min(stable_depths, 6)
    by_score = min(max(1 + 2 * drop, 0.75), 1.6)
    return by_share * by_stability * by_score


def allocate_time(limits: Limits, horizon: int, overhead: float) -> Deadlines:
    """`overhead` is what a move loses between our answer and the controller's clock."""
    if not limits.is_timed:
        return Deadlines(math.inf, math.inf)
    soft = hard = math.inf
    if limits.clock is not None:
        usable = max(limits.clock - overhead, 0)
        moves = max(min(limits.moves_to_go or horizon, horizon), 1)
        share = usable / moves + 0.8 * max(limits.increment, 0)
        # The increment comes only after the move, so it never raises this ceiling.
        hard = min(3 * share, 0.6 * usable)
        # A depth takes about as long as all before it, so the last one starts early.
        soft = min(0.6 * share, hard)
    if limits.movetime is not None or limits.clock is None:
        fixed = DEFAULT_SECONDS if limits.movetime is None else max(limits.movetime, 0)
        hard = min(hard, fixed - min(overhead, 0.05 * fixed))
    return Deadlines(min(soft, hard), hard)
