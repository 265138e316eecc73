"""The arguments of the public functions: their checks, and their names in messages.

A subcommand only passes its flags on to a function, so the function's messages must name a flag on
the command line, and an argument in a script. `argument` gives the one that applies.
"""

import contextlib
import os
from collections.abc import Collection, Iterable, Iterator
from contextvars import ContextVar
from numbers import Integral
from pathlib import Path
from typing import TypeAlias

from .errors import UsageError, brief
from .files import user_path

FileName: TypeAlias = str | os.PathLike[str]

MAX_SEED = (1 << 63) - 1
HUGE = 10**12  # a limit that a message names only if it was passed
# The flags that are repeated, not given a list.
_FLAGS = {"engines": "engine", "options": "option", "params": "param"}
_command_line: ContextVar[str | None] = ContextVar("command_line", default=None)


@contextlib.contextmanager
def from_command_line(line: str) -> Iterator[None]:
    """In this block, the arguments are the flags of this command."""
    token = _command_line.set(line)
    try:
        yield
    finally:
        _command_line.reset(token)


def is_command_line() -> bool:
    return _command_line.get() is not None


def command_or(call: str) -> str:
    """What a stored file names as its origin: the command line, or else this call."""
    return _command_line.get() or call


def argument(name: str, value: object = None) -> str:
    """An argument as the user would write it: `--opening-plies` or `opening_plies`."""
    if not is_command_line():
        return f"`{name}`" if value is None else f"`{name}={value!r}`"
    return flag_of(name) if value is None or value is True else f"{flag_of(name)} {value}"


def flag_of(name: str) -> str:
    return "--" + _FLAGS.get(name, name).replace("_", "-")


def wrong_value(name: str, wanted: str, value: object) -> UsageError:
    return UsageError(f"{argument(name)} must be {wanted}, not {brief(repr(value))}")


def whole(name: str, value: object, least: int, most: int = HUGE) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        end = "up" if most >= HUGE else f"to {most:,}"
        raise wrong_value(name, f"a whole number from {least} {end}", value)
    if int(value) > most:
        raise wrong_value(name, f"a whole number from {least} to {most:,}", value)
    return int(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise wrong_value(name, f"one of {', '.join(choices)}", value)
    return value


def file_name(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise wrong_value(name, "a path", value)
    return str(os.fspath(value))


def file_path(name: str, value: object) -> Path:
    return user_path(file_name(name, value))


def file_names(name: str, value: object) -> list[str]:
    """From one path, several, or None."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | os.PathLike):
        return [file_name(name, item) for item in value]
    return [] if value is None else [file_name(name, value)]
