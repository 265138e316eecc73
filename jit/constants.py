"""Users' lists, dicts, sets and ragged tuples, which compiled code takes as constants."""

import copy
from typing import Any

import numpy as np

MOST_ITEMS = 100_000  # of a list, a dict or a set
_DEEPEST = 8
_LEAVES = int, float, np.generic, str, range, type(None)


def is_collection(value: object) -> bool:
    """Whether it is one of these, or a tuple that holds one. Numba has no constant for any."""
    if not isinstance(value, tuple):
        return isinstance(value, list | dict | set | frozenset | range)
    is_of_rows = all(item is None or isinstance(item, tuple) for item in value)
    is_ragged = is_of_rows and len(set(map(_form, value))) > 1
    return is_ragged or any(map(is_collection, value))


def _form(value: object) -> object:
    return tuple(map(_form, value)) if isinstance(value, tuple) else value is None


def parts_of(value: Any) -> list[Any]:
    """The items of a collection or a tuple, with a dict's values. Anything else has none."""
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value) if isinstance(value, list | tuple | set | frozenset) else []


def is_plain_data(value: object, depth: int = 0) -> bool:
    """Whether it holds only numbers and text, and not too many."""
    if isinstance(value, _LEAVES):
        return True
    if not isinstance(value, list | tuple | dict | set | frozenset):
        return False
    fits = depth < _DEEPEST and len(value) <= MOST_ITEMS
    return fits and all(is_plain_data(part, depth + 1) for part in parts_of(value))


class Snapshot:
    """A collection as it was at one moment. Two are equal if they held the same."""

    def __init__(self, source: Any) -> None:
        self.source, self.value, self._text = source, copy.deepcopy(source), repr(source)

    def is_current(self, *_: object) -> bool:
        return bool(self.source == self.value)

    def __repr__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)
