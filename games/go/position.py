"""A position: Black's words, White's words, the ko, the passes in a row, prisoners, and the side.

The prisoners are how many more stones White has lost than Black. Under area scoring they stay 0.
"""

from typing import Any, TypeAlias

from ...jit.vectors import Vector, pack
from .bitboards import words_of

Position: TypeAlias = tuple[Any, ...]

PASS = NO_POINT = 0  # a point of the margin
KO, PASSES, PRISONERS, SIDE = 16, 17, 18, 19


def position(
    black: Vector, white: Vector, ko: int, passes: int, prisoners: int, side: int
) -> Position:
    return words_of(black) + words_of(white) + (int(ko), int(passes), int(prisoners), int(side))


def stones(pos: Position) -> tuple[Vector, Vector]:
    """Black's, then White's."""
    return pack(pos[:8]), pack(pos[8:16])


def own_and_other(pos: Position) -> tuple[Vector, Vector]:
    black, white = stones(pos)
    return (white, black) if pos[SIDE] else (black, white)
