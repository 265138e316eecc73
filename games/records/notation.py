"""Moves as people read them, which is as the game's usual record format writes them."""

import itertools
from collections.abc import Iterable

from ..state import State
from .formats import formats_of


def move_text(before: State, after: State) -> str:
    """Of the move that leads from one state to the next. In chess this is SAN."""
    return formats_of(before.game)[0].move_text(before, after)


def line_text(state: State, moves: Iterable[str]) -> list[str]:
    """From the engine's notation, for moves that follow one another from `state`."""
    states = itertools.accumulate(moves, lambda it, text: it.after([text]), initial=state)
    return list(itertools.starmap(move_text, itertools.pairwise(states)))


def move_number(state: State) -> int:
    """Of the move to be made. It goes up whenever the turn comes back to the first player."""
    known = state
    while known.previous and known.move_number is None:
        known = known.previous
    number = known.move_number or formats_of(state.game)[0].first_number(known)
    for before, after in itertools.pairwise([known, *state.since(known)]):
        if before.side > after.side:
            number += 1
        after.move_number = number
    return number
