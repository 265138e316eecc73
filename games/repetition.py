"""The one repetition rule, for the referee, the searches and self-play."""

from ..jit.memory import Array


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
