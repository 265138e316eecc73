"""An optional part of a game: evaluation terms beyond the cells, for `regression` to weigh."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

from ...jit.bits import U64
from ...jit.memory import Array
from ...jit.struct import Struct


class Features(Struct):
    feature_tables: ClassVar[Mapping[str, int]] = {}
    max_features: ClassVar[int] = 0  # in any one position

    def list_features(self, planes: Sequence[U64], side: int, out: Array) -> int:
        """Write them to `out` with `add_feature`, and return their number. Compiled."""
        return 0


class FeatureTables(dict[str, int]):
    """Each table's size, by name. A feature is an entry, and entries are numbered through all."""

    def add(self, name: str, *shape: int) -> int:
        """The number of the new table's first entry."""
        first = sum(self.values())
        self[name] = math.prod(shape)
        return first


def add_feature(out: Array, count: int, owner: int, feature: int) -> int:
    """Add one to the `count` features in `out`. Owner 0 is the mover. Compiled."""
    out[count] = 2 * feature + owner
    return count + 1
