"""The parts of a search that suit some games only. Each game's tuning has its choice."""

import dataclasses

from ..base.errors import InputError, brief
from ..jit.struct import Static, Struct


class Techniques(Struct):
    """Each is 0 or 1 and compiled in, so one that is off costs nothing."""

    quiescence: int
    quiescence_table: int
    forced_extension: int
    singular_extension: int
    reductions: int
    adaptive_reductions: int
    continuation_history: int
    capture_history: int
    pawn_history: int
    threat_history: int
    null_move: int
    futility: int
    see_pruning: int
    endings: int
    correction_history: int
    probcut: int
    shallow_ordering: int
    light_playouts: int  # of Monte Carlo search


NAMES = tuple(field.name.replace("_", "-") for field in dataclasses.fields(Techniques))


def parse_techniques(text: str) -> Techniques:
    """From left to right: `name` adds one, `-name` drops one, and `none` drops all."""
    chosen: set[str] = set()
    for word in text.lower().replace(",", " ").split():
        name = word.lstrip("+-")
        if word == "none":
            chosen.clear()
        elif name in NAMES and word.startswith("-"):
            chosen.discard(name)
        elif name in NAMES:
            chosen.add(name)
        elif word != "auto":
            raise InputError(f"unknown technique '{brief(word)}'; use none, {', '.join(NAMES)}")
    return Techniques(*(Static(name in chosen) for name in NAMES))
