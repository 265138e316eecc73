"""Errors in what a user sent or stored. Each message names the input, the cause and a remedy."""

import contextlib
from collections.abc import Iterable, Iterator


class InputError(ValueError):
    """Input that cannot be used. Programs print the message, never a traceback."""


class UsageError(InputError):
    """A flag or an argument is wrong, so no work has begun. A command exits with code 2."""


class MalformedMoveError(InputError):
    """Text that is no move in this game's notation."""


class IllegalMoveError(InputError):
    """A move that the rules forbid in this position."""


class AmbiguousMoveError(InputError):
    """Text that fits more than one legal move."""


@contextlib.contextmanager
def error_context(prefix: str) -> Iterator[None]:
    """Put `prefix: ` before the message of an InputError, which keeps its class."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{prefix}: {error}") from None


@contextlib.contextmanager
def usage_errors() -> Iterator[None]:
    """In this block, bad input comes from a flag or an argument."""
    try:
        yield
    except InputError as error:
        raise UsageError(str(error)) from None


def brief(text: str, limit: int = 80) -> str:
    """The user's text, shortened and made printable, for use in a message."""
    shown = text[:limit]
    if not shown.isprintable():
        shown = "".join(char if char.isprintable() else "?" for char in shown)
    return f"{shown}..." if len(text) > limit else shown


def listing(names: Iterable[str], limit: int = 40) -> str:
    found = list(names)
    shown = " ".join(found[:limit])
    return f"{shown} ... ({len(found)} in all)" if len(found) > limit else shown


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def whole_number(text: str, what: str, most_digits: int = 19) -> int:
    """Stricter than `int`, which takes `1_0`, other scripts' digits and numbers of any size."""
    digits = text[1:] if text[:1] in ("+", "-") else text
    if not (digits.isascii() and digits.isdigit()):
        raise InputError(f"{what} must be a whole number, not '{brief(text)}'")
    if len(digits.lstrip("0")) > most_digits or len(digits) > 40:
        raise InputError(f"{what} is too large: {brief(text)}")
    return int(text)
