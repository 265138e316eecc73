"""The rules in which the variants differ."""

import dataclasses

from ...jit.struct import Static, Struct

# Whose rules draw an ending: the FMJD's for 10x10, those of its Section 64, or the WCDF's.
FMJD, SECTION_64, WCDF = range(3)


class Variant(Struct):
    """The defaults are international draughts."""

    size: int = 10
    men_capture_backwards: int = True
    kings_fly: int = True
    must_take_most: int = True  # the majority rule
    crowns_in_passing: int = False  # a man that reaches the far row captures on as a king
    draw_rules: int = FMJD
    max_king_plies: int = 50  # so many in a row draw the game, if nothing is taken
    sides: tuple[str, str] = ("white", "black")
    notation: str = "numeric"  # or "algebraic"


def _compiled_in(variant: Variant) -> Variant:
    numbers = {name: Static(it) for name, it in vars(variant).items() if isinstance(it, int)}
    return dataclasses.replace(variant, **numbers)  # type: ignore[arg-type]


_BRAZILIAN = Variant(Static(8), draw_rules=SECTION_64, max_king_plies=30, notation="algebraic")

# For speed, international draughts has its rules compiled in. The others read theirs as they run,
# so one compiled search serves all three.
VARIANTS = {
    "international": _compiled_in(Variant()),
    "english": Variant(
        Static(8),
        men_capture_backwards=False,
        kings_fly=False,
        must_take_most=False,
        draw_rules=WCDF,
        max_king_plies=80,
        sides=("black", "white"),
    ),
    "russian": dataclasses.replace(_BRAZILIAN, must_take_most=False, crowns_in_passing=True),
    "brazilian": _BRAZILIAN,
}
