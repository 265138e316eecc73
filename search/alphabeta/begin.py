"""Prepares a search from compiled code, as `AlphaBeta.run` does from Python.

That takes Python longer than a shallow search takes, so a match of such searches calls this.
tests/arena/test_compiled_game.py checks that both ways give the same games.
"""

import math

from ...games.game import Position
from ...jit.memory import Array
from .aspiration import RootSearch
from .deepening import SOLVING_RATIO
from .searcher import UNLIMITED


def begin_search(root: RootSearch, pos: Position, keys: Array, here: int, nodes: int) -> None:
    """`keys` has the game's hashes, and `here` is this position's place among them. Compiled."""
    s, game = root.searcher, root.searcher.game
    s.table.next_search()
    first = here - min(game.reversible_plies(pos), here)
    for ply in range(first, here):
        is_repeated = _count(keys, ply, here, int(keys[ply])) > 1
        if is_repeated and _count(s.keys, 0, s.past_plies, int(keys[ply])) < 2:
            s.table.expire_proofs()
    s.past_plies = here - first
    for ply in range(first, here + 1):
        s.keys[ply - first] = keys[ply]
    s.root_count = game.moves(pos, s.moves[0])
    s.nodes = s.seldepth = root.mate_to_beat = 0
    s.node_limit = nodes
    root.solves_after = math.ceil(min(s.endgame.solving_nodes(pos), UNLIMITED) / SOLVING_RATIO)


def _count(keys: Array, first: int, last: int, key: int) -> int:
    count = 0
    for index in range(first, last + 1):
        count += keys[index] == key
    return int(count)
