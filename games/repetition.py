"""The rules on repeating a position, for the referee, the searches and the game runner."""

from typing import ClassVar

from ..jit.memory import Array
from ..jit.struct import Struct
from .game import Position


class Superko(Struct):
    """An optional part of a game: no move but a pass may bring back an earlier board. Compiled."""

    past_words: ClassVar[int] = 0  # that `drop_repeats` notes for each ply

    def superko_key(self, pos: Position) -> int:
        """A hash of what may not recur, or 0 if the rule is off."""
        return 0

    def drop_repeats(self, pos: Position, past: Array, ply: int, moves: Array, count: int) -> int:
        """Note the board in `past`, and keep the moves that the rule allows. Gives their number."""
        return count


def is_repetition(keys: Array | list[int], here: int, reversible_plies: int, ply: int = 0) -> bool:
    """Whether `keys[here]` is the third occurrence of a position's hash. Compiled.

    In a search, `ply` plies from the root, a second occurrence inside the tree is enough: what
    could be repeated once can be repeated again.
    """
    seen = False
    for back in range(1, min(reversible_plies, here) + 1):  # odd ones too, for extra turns
        if keys[here - back] == keys[here]:
            if seen or back < ply:
                return True
            seen = True
    return False
