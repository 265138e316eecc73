"""The expected final count of a position, from playouts."""

import functools
import math
import threading

from ..estimates import Estimate
from ..state import State
from .bitboards import size_of
from .editing import go_of
from .ownership import OwnerMap
from .patterns import BLACK, WHITE
from .position import PRISONERS, stones
from .rules import GoRules


@functools.lru_cache(maxsize=8)
def _owner_map(game: GoRules, thread: int) -> OwnerMap:
    owner_map = OwnerMap.create(game)
    owner_map.call.compile()
    return owner_map


def estimate(state: State, playouts: int) -> Estimate:
    game, pos = go_of(state), state.position
    owner_map = _owner_map(game, threading.get_ident())
    shares = owner_map.ownership(pos, playouts, first=BLACK + state.side)
    ownership = shares[BLACK] - shares[WHITE]
    area = float(ownership.sum())
    lead = area + game.lead_after_komi(0) / 100
    deviation = math.sqrt(max(owner_map.squared_leads / playouts - area**2, 0))
    if count := state.count:
        lead, deviation = count.result.margin * (-1 if count.result.winner else 1), 0
    elif game.by_territory:  # both sides will play about as many more stones
        black, white = stones(pos)
        lead += pos[PRISONERS] - size_of(black) + size_of(white)
    return Estimate(lead, deviation, [float(ownership[cell.bit]) for cell in game.board.cells])
