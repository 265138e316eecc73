"""Which pieces a move takes, as told by the boards before and after it."""

import functools
from collections import Counter

from ...games.board import Piece
from ...games.game import AnyGame, Position
from ...games.state import State

Taken = Counter[tuple[int, Piece]]  # by the side that lost them, and their kind


def captured_in(state: State) -> Taken:
    """Since the game's first position."""
    taken: Taken = Counter()
    for after in state.history()[1:]:
        taken.update(taken_by_last_move(after))
    return taken


def taken_by_last_move(after: State) -> Taken:
    before = after.previous
    assert before
    if not after.game.board or after.game.board.piles or after.last_move < 0:
        return Counter()
    return _taken(after.game, before.position, after.last_move, after.position)


@functools.lru_cache(maxsize=1 << 15)
def _taken(game: AnyGame, before: Position, move: int, after: Position) -> Taken:
    """A piece that only changes its colour, its kind or its cell is not taken."""
    old, new = (
        {cell.name: (side, it) for cell, side, it in game.shown_pieces(pos) if side is not None}
        for pos in (before, after)
    )
    mover, path = int(game.side(before)), game.move_path(before, move)
    gone = Counter(piece for name, piece in old.items() if name not in new or name in path)
    fewer = Counter(old.values()) - Counter(new.values())
    taken = gone & fewer
    own = [piece for piece in taken if piece[0] == mover]
    is_placed_and_lost = len(path) == 1 and path[0] not in old and path[0] not in new
    for piece in own:
        if is_placed_and_lost:  # a suicide, in which the new stone dies too
            taken[piece] += 1
        else:
            del taken[piece]
    return taken
