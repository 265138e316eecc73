"""One class gives a command its flags, checks and arguments, and says what a resume compares.

    class TableSettings(GameSettings, Forcing, Reporting):
        pieces: int = setting(whole_from(2, 6), "of both sides", kw_only=False)
        seed: int = setting(SEED, "of the openings", default=1, is_term=True)

        def check(self) -> None: ...                           # what involves several settings

    def solve_tables(settings: TableSettings) -> BuiltTables: ...

    build_tables = library_function("build_tables", TableSettings, solve_tables)

tools/parallel/settings.py has the groups that commands share.

A subclass is a dataclass, so an object is made by keywords, apart from the settings that have
`kw_only=False`. Making it checks each value by its `Kind`, and then runs the `check` of each class,
bases first; any fault is a UsageError. None stands for the default, unless the annotation allows
None. An annotation says what a caller may give; the attribute holds what the check returned.

A subcommand's module has `run(settings)`, annotated with its class. A subclass may add more
settings, such as a flag that only prints, or declare one again with another default or help.
"""

import argparse
import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any, NamedTuple, ParamSpec, TypeVar, dataclass_transform, get_args

from . import arguments
from .arguments import argument, flag_of, wrong_value
from .errors import brief, usage_errors

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S", bound="Settings")


def _as_given(name: str, value: Any) -> Any:
    return value


class Kind(NamedTuple):
    """A kind of value. Its check takes the setting's name, and must accept what it returns."""

    check: Callable[[str, Any], Any] = _as_given
    flag: Mapping[str, Any] = {}  # keywords for argparse
    from_flag: Callable[[Any], Any] | None = None  # where argparse's value is not the library's


def whole_from(least: int, most: int = arguments.HUGE) -> Kind:
    check = functools.partial(arguments.whole, least=least, most=most)
    return Kind(check, {"type": int, "metavar": "N"})


def choice_of(choices: Collection[str]) -> Kind:
    return Kind(functools.partial(arguments.one_of, choices=choices), {"choices": list(choices)})


def _positive(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise wrong_value(name, "a number above 0", value)
    return float(value)


def _share(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise wrong_value(name, "from 0 to 1", value)
    return float(value)


ANYTHING = Kind()  # it is checked where it is used
SWITCH = Kind(lambda _, value: bool(value), {"action": "store_true"})
SEED = whole_from(0, arguments.MAX_SEED)
POSITIVE = Kind(_positive, {"type": float, "metavar": "X"})
SHARE = Kind(_share, {"type": float, "metavar": "SHARE"})
FILE = Kind(arguments.file_path, {"metavar": "FILE"})  # gives a Path
FOLDER = Kind(arguments.file_path, {"metavar": "DIR"})
FILES = Kind(arguments.file_names, {"nargs": "+", "action": "extend", "metavar": "FILE"})


class _Declaration(NamedTuple):
    kind: Kind
    help: str | None
    group: str
    is_term: bool
    is_bare: bool
    aliases: tuple[str, ...]
    flag: Mapping[str, Any]


def setting(
    kind: Kind,
    help: str | None,
    *,
    default: Any = dataclasses.MISSING,
    kw_only: bool = True,
    group: str = "",
    is_term: bool = False,
    is_bare: bool = False,
    aliases: tuple[str, ...] = (),
    **flag: Any,
) -> Any:
    """With no `default` it is required, and with no `help` it has no flag.

    The help is shown under the heading `group`, and ends with the default if that is a number. A
    term must not change when the work is resumed. On the command line a bare one has no flag
    before it, and others may have `aliases`. `flag` adds to the kind's keywords for argparse.
    """
    declaration = _Declaration(kind, help, group, is_term, is_bare, aliases, {**kind.flag, **flag})
    return dataclasses.field(default=default, kw_only=kw_only, metadata={"setting": declaration})


@dataclass_transform(kw_only_default=True, field_specifiers=(setting,))
class Settings:
    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, eq=False, repr=False)

    def __post_init__(self) -> None:
        with usage_errors():
            for field, declared in _declarations(type(self)):
                value = getattr(self, field.name)
                if value is None and (field.default is None or type(None) in get_args(field.type)):
                    continue
                if value is None and field.default is not dataclasses.MISSING:
                    value = field.default
                setattr(self, field.name, declared.kind.check(field.name, value))
            for owner in reversed(type(self).__mro__):
                if check := vars(owner).get("check"):
                    check(self)

    def terms(self) -> dict[str, Any]:
        """The settings that a resume compares, by name."""
        names = [field.name for field, declared in _declarations(type(self)) if declared.is_term]
        return {name: getattr(self, name) for name in names}


def _declarations(kind: Any) -> list[tuple["dataclasses.Field[Any]", _Declaration]]:
    return [(field, field.metadata["setting"]) for field in dataclasses.fields(kind)]


def changed_terms(
    stored: Mapping[str, object], now: Mapping[str, object], spelt: Callable[[str], str] = argument
) -> list[str]:
    """A phrase for each difference, such as "--seed was 1 and is now 2"."""

    def shown(value: object) -> str:
        return "not set" if value is None else brief(str(value))

    return [
        f"{spelt(name)} was {shown(stored.get(name))} and is now {shown(now.get(name))}"
        for name in {**stored, **now}
        if stored.get(name) != now.get(name)
    ]


def library_function(name: str, kind: Callable[P, S], run: Callable[[S], R]) -> Callable[P, R]:
    """A public function whose arguments are these settings. It has the docstring of `run`."""

    def function(*ordered: P.args, **named: P.kwargs) -> R:
        return run(kind(*ordered, **named))

    result = inspect.signature(run).return_annotation
    vars(function)["__signature__"] = inspect.signature(kind).replace(return_annotation=result)
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = run.__module__, run.__doc__
    return function


def add_flags(parser: argparse.ArgumentParser, kind: type[Settings]) -> None:
    """The required ones come first, then the class's own, and then those that it inherits."""
    names = [name for owner in kind.__mro__ for name in inspect.get_annotations(owner)]
    required = [it for it in _declarations(kind) if it[0].default is dataclasses.MISSING]
    optional = [it for it in _declarations(kind) if it not in required]
    optional.sort(key=lambda it: names.index(it[0].name))
    group_named = functools.cache(parser.add_argument_group)
    for field, declared in [*required, *optional]:
        if declared.help is None:
            continue
        text = declared.help
        if type(field.default) in (int, float):
            text += f"{'; ' if text else ''}default: {field.default}"
        keywords = {"help": text.replace("%", "%%"), "dest": field.name, **declared.flag}
        add = (group_named(declared.group) if declared.group else parser).add_argument
        if declared.is_bare:
            add(**keywords)
        else:
            keywords["required"] = field.default is dataclasses.MISSING
            add(flag_of(field.name), *declared.aliases, **keywords)


def from_flags(kind: type[S], flags: argparse.Namespace) -> S:
    given = {}
    for field, declared in _declarations(kind):
        if (value := getattr(flags, field.name, None)) is not None:
            convert = declared.kind.from_flag
            with usage_errors():
                given[field.name] = convert(value) if convert else value
    return kind(**given)
