"""The parts of a search that suit some games only. A game names those that help it."""

import dataclasses

from ..base.errors import InputError, brief
from ..games.game import AnyGame
from ..jit.struct import Static, Struct


class Techniques(Struct):
    """Each is 0 or 1 and compiled in, so one that is off costs nothing."""

    quiescence: int
    forced_extension: int
    singular_extension: int
    reductions: int
    informed_reductions: int
    follow_ups: int
    null_move: int
    futility: int
    exchange_pruning: int
    endings: int
    hindsight: int
    probcut: int
    look_ahead: int
    light_playouts: int  # of Monte Carlo search


NAMES = tuple(field.name.replace("_", "-") for field in dataclasses.fields(Techniques))


def parse_techniques(text: str, game: AnyGame) -> Techniques:
    """From the game's own choice: `none` clears it, `-name` drops one, and `name` adds one."""
    chosen = set(game.techniques)
    for word in text.lower().replace(",", " ").split():
        name = word.lstrip("+-")
        if word == "none":
            chosen.clear()
        elif name in NAMES:
            (chosen.discard if word[0] == "-" else chosen.add)(name)
        elif word != "auto":
            raise InputError(f"unknown technique '{brief(word)}'; use none, {', '.join(NAMES)}")
    return Techniques(*(Static(name in chosen) for name in NAMES))
