"""Traits: what a game sees in a position beyond the cells, for the `regression` evaluator."""

import math

from ..jit.memory import Array


class TraitTables(dict[str, int]):
    """Each table's size, by name. A trait is an entry, and entries are numbered through all."""

    def add(self, name: str, *shape: int) -> int:
        """The number of the new table's first entry."""
        first = sum(self.values())
        self[name] = math.prod(shape)
        return first


def note(out: Array, count: int, owner: int, trait: int) -> int:
    """Add one to the `count` traits in `out`. Owner 0 is the mover. Compiled."""
    out[count] = 2 * trait + owner
    return count + 1
