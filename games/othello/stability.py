"""Stable discs, which can never be flipped again. They bound the final score."""

import numpy as np

from ...jit.bits import U64, lowest
from ...jit.vectors import load, or_lanes
from .bitboards import RAYS, STEPS

_SIDES, _ENDS = 0x8181818181818181, 0xFF000000000000FF
# For each direction, the squares at which a line ends.
_BORDERS = np.array([_SIDES, _ENDS, _SIDES | _ENDS, _SIDES | _ENDS], np.uint64)
_LINES = RAYS[:, 0] | RAYS[:, 1]


def stable_discs(discs: U64, empty: U64) -> U64:
    """A subset: on each line, the disc is on a full line, an edge, or next to a stable one."""
    open_lines = load(_LINES[lowest(empty)], 4)
    rest = empty & empty - 1
    while rest:
        open_lines = open_lines | load(_LINES[lowest(rest)], 4)
        rest &= rest - 1
    exposed, step = open_lines & ~load(_BORDERS, 4), load(STEPS, 4)
    stable, found = U64(0), discs & ~or_lanes(exposed)
    while found != stable:
        stable = found
        # A shift that wraps around lands on a border, where nothing is exposed.
        found = discs & ~or_lanes(exposed & ~(stable << step | stable >> step))
    return stable
