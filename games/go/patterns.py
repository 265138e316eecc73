"""One table for each 3x3 neighbourhood: MoGo's patterns, eyes, and the empty neighbours.

The patterns are those of Gelly, Wang, Munos and Teytaud, "Modification of UCT with Patterns in
Monte-Carlo Go" (2006).
"""

import functools

import numpy as np

from ...jit.memory import Array
from .bitboards import STRIDE

EMPTY, BLACK, WHITE, EDGE = range(4)
# A neighbourhood's code has two bits for each of these, the first lowest.
SURROUNDING = (-STRIDE - 1, -STRIDE, -STRIDE + 1, -1, 1, STRIDE - 1, STRIDE, STRIDE + 1)

# Flags in the table, each shifted left by a colour.
PATTERN, EYE = 1, 4
EMPTIES_SHIFT = 5  # the bits from here on count the empty neighbours

# Three rows, with the move in the middle. x is "not X", o is "not O", and # is the edge.
_FOR_BOTH = (
    "XOX .*. ???",  # hane that encloses
    "XO. .*. ?.?",  # hane that cannot be cut
    "XO? X*. ?.?",  # turn
    "XO? O*X ???",  # cuts, unless they are protected
    "XO? O*? ?X?",
    "XO? O*O ?O?",
    "XO? O*. ?.?",
    "?X? O*O ooo",  # push through
    "X.? O*? ###",  # chase along the edge
    "?X? x*O ###",  # block on the edge
)
_FOR_X = (
    "XOO .*. ?.?",  # hane at the head of two
    "?XO ?*? ###",  # descend
    "?OX ?*o ###",  # hane on the edge
    "?OX X*O ###",  # cut on the edge
)


def opponent(colour: int) -> int:
    return BLACK + WHITE - colour


@functools.cache
def pattern_table() -> Array:
    table = np.zeros((4,) * len(SURROUNDING), np.uint8)
    for own, other in (BLACK, WHITE), (WHITE, BLACK):
        for pattern in _FOR_BOTH:
            _mark(table, pattern, own, other, (PATTERN << BLACK) | (PATTERN << WHITE))
        for pattern in _FOR_X:
            _mark(table, pattern, own, other, PATTERN << own)
        # An eye is false once the opponent holds two of its corners, or one on the edge.
        for pattern in "?Xo X*X oXo", "oXo X*X ###", "oX# X*# ###":
            _mark(table, pattern, own, other, EYE << own)
    for axis in 1, 3, 4, 6:
        table.swapaxes(0, axis)[EMPTY] += 1 << EMPTIES_SHIFT
    return table.reshape(-1)


def _mark(table: Array, pattern: str, own: int, other: int, flags: int) -> None:
    meanings = {
        "X": slice(own, own + 1),
        "O": slice(other, other + 1),
        "x": slice(EMPTY, other + 1, other),
        "o": slice(EMPTY, own + 1, own),
        ".": slice(EMPTY, EMPTY + 1),
        "#": slice(EDGE, None),
        "?": slice(None),
    }
    rows = pattern.split()
    for _ in range(4):
        rows = ["".join(column) for column in zip(*rows[::-1], strict=True)]
        for image in rows, rows[::-1]:
            table[tuple(meanings[symbol] for symbol in "".join(image).replace("*", ""))] |= flags
