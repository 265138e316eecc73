"""The options that are not in the list: the search's parameters, and a user's evaluator's fields.

Among a player's options a field is called `Evaluator.NAME`. Users may leave out that prefix.
"""

import dataclasses
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import NamedTuple, TypeVar

from ..base.errors import InputError, brief, whole_number
from ..games.plugins import instance_of
from ..jit.struct import is_users
from .options import AUTO, FIELD_PREFIX, OPTIONS, is_listed, plain_name
from .parameters import SearchParameters, limits_of

E = TypeVar("E")

_LARGEST = 10**15


class Tunable(NamedTuple):
    name: str
    is_whole: bool
    least: int = -_LARGEST
    most: int = _LARGEST

    def parse(self, text: str) -> float:
        try:
            number = whole_number(text, self.name) if self.is_whole else float(text)
        except ValueError:
            number = math.nan
        if not self.least <= number <= self.most:
            kind = "a whole number" if self.is_whole else "a number"
            limits = f" from {self.least} to {self.most}" if self.most < _LARGEST else ""
            raise InputError(f"{self.name} must be {kind}{limits}, not '{brief(text)}'")
        return number


_OF_THE_SEARCH = [
    Tunable(field.name, field.type is int, *limits_of(field.name))
    for field in dataclasses.fields(SearchParameters)
    if field.type in (int, float) and field.name != "bench_depth"
]


def fields_of(evaluator: object) -> list[Tunable]:
    """The numbers that a user's evaluator is made with."""
    if not (is_users(type(evaluator)) and dataclasses.is_dataclass(evaluator)):
        return []
    found = []
    for field in dataclasses.fields(evaluator):
        value = getattr(evaluator, field.name, None)
        if field.init and isinstance(value, Real) and not isinstance(value, bool):
            is_whole = isinstance(value, Integral) and field.type not in (float, "float")
            found.append(Tunable(FIELD_PREFIX + field.name, is_whole))
    return found


def find_tunable(name: str, evaluator: object) -> Tunable:
    fields = fields_of(evaluator)
    known = [*fields, *_OF_THE_SEARCH]
    for spelling in str, plain_name:  # two fields may differ only in their case
        for tunable in known:
            if spelling(tunable.name) in (spelling(name), spelling(FIELD_PREFIX + name)):
                return tunable
    if is_users(type(evaluator)) and hasattr(evaluator, name):
        cause = f"the evaluator's {name} is no numeric field"
        raise InputError(f"{cause}; declare it in the class, as in `{name}: int = 10`")
    import difflib

    names = [tunable.name.removeprefix(FIELD_PREFIX) for tunable in known]
    guess = "".join(f"did you mean {it}? " for it in difflib.get_close_matches(name, names, 1, 0.8))
    listed = ", ".join([*(option.name for option in OPTIONS), *names[: len(fields)]])
    raise InputError(
        f"unknown option '{brief(name)}'; {guess}the options are {listed}, and the search's"
        " parameters, such as futility_margin"
    )


def with_checked_tunables(options: Mapping[str, str], evaluator: object) -> dict[str, str]:
    """Under their proper names, and without those that are set back to `auto`."""
    checked = {}
    for name, text in options.items():
        if is_listed(name):
            checked[name] = text
            continue
        tunable = find_tunable(name, evaluator)
        checked.pop(tunable.name, None)
        if text != AUTO:
            checked[tunable.name] = str(tunable.parse(text))
    return checked


def search_values(options: Mapping[str, str]) -> dict[str, float]:
    return {it.name: it.parse(options[it.name]) for it in _OF_THE_SEARCH if it.name in options}


def without_fields(options: Mapping[str, str]) -> dict[str, str]:
    """For another evaluator."""
    return {name: text for name, text in options.items() if not name.startswith(FIELD_PREFIX)}


def with_fields(evaluator: E, options: Mapping[str, str], is_given: bool) -> E:
    """Made anew, so that its `__post_init__` sees the values.

    If it `is_given` as an object, its other fields keep their values, and else their defaults.
    """
    values = {
        field.name.removeprefix(FIELD_PREFIX): field.parse(options[field.name])
        for field in fields_of(evaluator)
        if field.name in options
    }
    if not values:
        return evaluator
    assert dataclasses.is_dataclass(evaluator)
    names = [field.name for field in dataclasses.fields(evaluator) if field.init and is_given]
    kept = {name: getattr(evaluator, name) for name in names}
    remade: E = instance_of(type(evaluator), **kept | values)
    return remade
