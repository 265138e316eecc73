"""Sets that users' code makes and adds to. They are lists, since a game's sets are small.

A loop over one must take Python's order, which a game's moves may depend on. For a set that has
only been added to, that follows from the items and the order in which they came.
"""

import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import signature
from numba.extending import overload, overload_method, register_model

from ..bits import U64, unsigned
from .containers import Keyed, PartsModel
from .frontend import define

# CPython's own: of its hashes of integers and tuples, and of its table.
_MODULUS = (1 << 61) - 1
_PRIME_1, _PRIME_2, _PRIME_5 = map(
    U64, (11400714785074694791, 14029467366897019727, 2870177450012600261)
)
_LENGTH_SALT = _PRIME_5 ^ U64(3527539)
_FIRST_SIZE, _LINEAR_PROBES, _PERTURB_SHIFT, _LARGE = 8, 9, 5, 50_000


class LocalSet(Keyed):
    def __init__(self, item: Any) -> None:
        self.dtype, self.parts = item, {"_keys": types.List(item)}
        super().__init__(f"local set({item})")

    def is_precise(self) -> bool:
        return bool(self.dtype.is_precise())

    def unify(self, _: Any, other: Any) -> Any:
        return self if isinstance(other, LocalSet) and not other.is_precise() else None


register_model(LocalSet)(PartsModel)


@functools.cache
def empty_of(kind: Any) -> Callable[[], Any]:
    """A function that gives a new list or set of this type in compiled code."""

    def empty() -> Any:
        raise NotImplementedError

    @define(empty, lambda: signature(kind))
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        items = context.build_list(builder, types.List(kind.dtype), [])
        return (
            cgutils.make_anonymous_struct(builder, [items]) if isinstance(kind, LocalSet) else items
        )

    return empty


def _is_member_type(kind: Any) -> bool:
    parts = list(kind) if isinstance(kind, types.BaseTuple) else [kind]
    return bool(parts) and all(part == types.int64 for part in parts)


def contains(items: Iterable[Any], wanted: Any) -> bool:
    """Numba's own would first convert what is wanted to the type of the items."""
    for item in items:
        if are_equal(item, wanted):
            return True
    return False


def are_equal(one: Any, other: Any) -> Any:
    """Numba's `==` raises for None."""
    if one is None or other is None:
        return one is None and other is None
    return one == other


@overload(operator.contains)
def _has(members, item):  # type: ignore[no-untyped-def]
    if isinstance(members, LocalSet):
        return lambda members, item: contains(members._keys, item)
    return None


@overload_method(LocalSet, "add")
def _add(members, item):  # type: ignore[no-untyped-def]
    def add(members, item):  # type: ignore[no-untyped-def]
        if item not in members:
            members._keys.append(item)

    is_alike = types.unliteral(item) == members.dtype
    return add if is_alike and _is_member_type(members.dtype) else None


@overload_method(LocalSet, "update")
def _update(members, items):  # type: ignore[no-untyped-def]
    def update(members, items):  # type: ignore[no-untyped-def]
        for item in items:
            members.add(item)

    return None if isinstance(items, Keyed) else update  # Python would first enlarge its table


def _hash_of_integer(number: int) -> U64:
    rest = int(unsigned(abs(number)) % _MODULUS)
    return unsigned(rest if number >= 0 else -2 if rest == 1 else -rest)


def _hash_of_tuple(items: tuple[int, ...]) -> U64:
    total = _PRIME_5
    for item in items:
        total += _hash_of_integer(item) * _PRIME_2
        total = ((total << 31) | (total >> 33)) * _PRIME_1
    return total + (unsigned(len(items)) ^ _LENGTH_SALT)


def _python_hash(item: Any) -> U64:
    raise NotImplementedError


@overload(_python_hash)
def _choose_hash(item):  # type: ignore[no-untyped-def]
    hash_of = _hash_of_tuple if isinstance(item, types.BaseTuple) else _hash_of_integer
    return lambda item: hash_of(item)


def _insert(table: list[int], place: int, code: U64) -> None:
    mask, perturb = len(table) - 1, code
    start = int(code & mask)
    while True:
        last = start + _LINEAR_PROBES if start + _LINEAR_PROBES <= mask else start
        for slot in range(start, last + 1):
            if table[slot] < 0:
                table[slot] = place
                return
        perturb >>= _PERTURB_SHIFT
        start = int((perturb + 5 * start + 1) & mask)


def in_order(members: Any) -> Iterator[Any]:
    """It fills a hash table as CPython does, with the items' places."""
    items = members._keys
    table, count = [-1] * _FIRST_SIZE, len(items)
    for place in range(count):
        _insert(table, place, _python_hash(items[place]))
        used = place + 1
        if 5 * used >= 3 * (len(table) - 1):
            old, size = table, _FIRST_SIZE
            while size <= used * (2 if used > _LARGE else 4):
                size *= 2
            table = [-1] * size
            for earlier in old:
                if earlier >= 0:
                    _insert(table, earlier, _python_hash(items[earlier]))
    for place in table:
        if place >= 0:
            yield items[place]
            if len(items) != count:
                raise RuntimeError("the set has changed its size during a loop over it")
