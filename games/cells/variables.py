"""A `CellGame`'s variables: their start values, their text, and what random games show of them.

Their integers lie in a position one to a word, and are called its numbers here.
"""

import collections
import keyword
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.errors import InputError, brief, whole_number
from ...jit.packed import Variables, numbers_in
from ..board import Permutation

_MOST_NUMBERS = 64
_USUAL_SHARE = 0.9  # of a number's changes must fit its role
_FEWEST_NAMED = 3  # different cells that a number must have named
_MOST_NAMED = 400  # the cells of the board, times the variables that name one


def declared_variables(declared: Mapping[Any, Any]) -> Variables:
    for name in declared:
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
            raise InputError(f"a variable's name must do for `v.name`, and {name!r} does not")
    start = tuple(_start_value(name, value) for name, value in declared.items())
    size = len(numbers_in(start, start))
    if size > _MOST_NUMBERS:
        raise InputError(f"the `variables` hold {size} numbers, and the limit is {_MOST_NUMBERS}")
    return Variables(tuple(declared), start, size)


def _start_value(name: str, value: Any) -> Any:
    if isinstance(value, int | np.integer | np.bool_) and -(2**63) <= int(value) < 2**63:
        return int(value)
    if isinstance(value, list | tuple) and value:
        parts = [_start_value(name, part) for part in value]
        return parts if isinstance(value, list) else tuple(parts)
    raise InputError(
        f"the variable `{name}` holds {brief(repr(value))}, but must start as an integer, or as a"
        " list or tuple of them with the length that it will keep; for None, write -1"
    )


def spans_of(variables: Variables) -> dict[str, range]:
    """Each variable's places among the numbers."""
    spans, first = {}, 0
    for name, start in zip(variables.names, variables.start, strict=True):
        spans[name] = range(first, first + len(numbers_in(start, start)))
        first = spans[name].stop
    return spans


def variables_text(variables: Variables, numbers: Sequence[int]) -> list[str]:
    """A word for each, as in `in_hand=9,9`."""
    return [
        f"{name}={','.join(str(numbers[place]) for place in span)}"
        for name, span in spans_of(variables).items()
    ]


def parse_variables(variables: Variables, words: Sequence[str]) -> tuple[int, ...]:
    given = {name: text.split(",") for name, _, text in (word.partition("=") for word in words)}
    spans = spans_of(variables)
    lengths = {name: len(span) for name, span in spans.items()}
    if len(words) != len(spans) or {name: len(it) for name, it in given.items()} != lengths:
        start = variables_text(variables, numbers_in(variables.start, variables.start))
        raise InputError(f"the position must end with each variable once, as in {' '.join(start)}")
    numbers = [whole_number(text, f"`{name}`", 20) for name in spans for text in given[name]]
    if not all(-(2**63) <= number < 2**63 for number in numbers):
        raise InputError("a variable of the position is too large for 64 bits")
    return tuple(numbers)


class Roles(NamedTuple):
    """What the numbers stand for, as far as that changes when the board is turned."""

    shape: tuple[int, ...] = ()
    # The places of those that name a cell: by its flat index, or by one number for each axis.
    cells: tuple[tuple[int, ...], ...] = ()
    pairs: tuple[tuple[int, int], ...] = ()  # the first player's, and the second's counterpart

    def cell_in(self, numbers: Sequence[int], places: tuple[int, ...]) -> int | None:
        """Its flat index; None if it is off the board, as -1 is."""
        try:
            given = [numbers[place] for place in places]
            return int(np.ravel_multi_index(given, self.axes(places)))
        except ValueError:
            return None

    def axes(self, places: tuple[int, ...]) -> tuple[int, ...]:
        return self.shape if len(places) > 1 else (math.prod(self.shape),)

    def turned(self, numbers: Sequence[int], image: Permutation, swaps_sides: bool) -> list[int]:
        turned = list(numbers)
        for places in self.cells:
            if (cell := self.cell_in(numbers, places)) is not None:
                indices = np.unravel_index(image[cell], self.axes(places))
                for place, index in zip(places, indices, strict=True):
                    turned[place] = int(index)
        for first, second in self.pairs if swaps_sides else ():
            turned[first], turned[second] = turned[second], turned[first]
        return turned


class Change(NamedTuple):
    """What one move of a random game did."""

    side: int
    cells: set[int]  # that it changed
    before: Sequence[int]
    after: Sequence[int]


def likely_roles(
    variables: Variables, shape: tuple[int, ...], changes: Sequence[Change]
) -> list[Roles]:
    """For a trial to choose from. They differ in their pairs, and the last has none."""
    roles = Roles(shape, tuple(_naming_cells(variables.size, Roles(shape), changes)))
    if len(roles.cells) * math.prod(shape) > _MOST_NAMED:
        roles = Roles(shape)
    spans, halves = spans_of(variables), []
    for span, start in zip(spans.values(), variables.start, strict=True):
        is_pair = not isinstance(start, int) and len(start) == 2 and len(span) % 2 == 0
        if is_pair and tuple(span) not in roles.cells:
            halves.append((span[: len(span) // 2], span[len(span) // 2 :]))
    # Variables such as `black_score` and `white_score`, which one side's moves change.
    single = [span for span in spans.values() if all(span[0] != it[0][0] for it in halves)]
    owned = [[span for span in single if _changer(span, changes) == side] for side in (0, 1)]
    named = [pair for pair in zip(*owned, strict=False) if len(pair[0]) == len(pair[1])]
    own_halves = [pair for pair in halves if _changer(pair[0], changes) is not None]
    found = []
    for chosen in [*halves, *named], [*own_halves, *named], halves, []:
        pairs = tuple(pair for one, other in chosen for pair in zip(one, other, strict=True))
        if all(_role_of(one, roles) == _role_of(other, roles) for one, other in pairs):
            found.append(roles._replace(pairs=pairs))
    return list(dict.fromkeys(found))


def _role_of(place: int, roles: Roles) -> tuple[int, int] | None:
    """If the number names a cell: with how many others, and as which of them."""
    return next(((len(it), it.index(place)) for it in roles.cells if place in it), None)


def _naming_cells(size: int, roles: Roles, changes: Sequence[Change]) -> Iterator[tuple[int, ...]]:
    """Such as the last move or a ko: when it comes to name a cell, the move has changed that."""
    taken: set[int] = set()
    for count in dict.fromkeys([len(roles.shape), 1]):
        for places in (tuple(range(first, first + count)) for first in range(size - count + 1)):
            named = [
                (cell, cell in it.cells)
                for it in changes
                if any(it.before[place] != it.after[place] for place in places)
                and (cell := roles.cell_in(it.after, places)) is not None
            ]
            hits = [cell for cell, is_changed in named if is_changed]
            fits = len(set(hits)) >= _FEWEST_NAMED and len(hits) >= _USUAL_SHARE * len(named)
            if fits and taken.isdisjoint(places):
                taken.update(places)
                yield places


def _changer(span: range, changes: Sequence[Change]) -> int | None:
    """The side whose moves change these numbers, if that is nearly always one."""
    sides = collections.Counter(
        it.side for it in changes if any(it.before[place] != it.after[place] for place in span)
    )
    return next((it for it in sides if sides[it] >= _USUAL_SHARE * sides.total()), None)


def shown_variables(
    variables: Variables,
    roles: Roles,
    numbers: Sequence[int],
    sides: Sequence[str],
    cell_names: Sequence[str],
) -> list[str]:
    """As in `in hand: white 9, black 8`."""

    def text(span: range) -> str:
        if tuple(span) not in roles.cells:
            return " ".join(str(numbers[place]) for place in span)
        cell = roles.cell_in(numbers, tuple(span))
        return "none" if cell is None else cell_names[cell]

    lines = []
    for name, span in spans_of(variables).items():
        half = len(span) // 2
        value = text(span)
        if (span[0], span[half]) in roles.pairs:
            value = f"{sides[0]} {text(span[:half])}, {sides[1]} {text(span[half:])}"
        lines.append(f"{name.replace('_', ' ').strip()}: {value}")
    return lines
