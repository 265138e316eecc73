"""Decorators for the compiler. A function without one is inlined into its compiled caller."""

from collections.abc import Callable
from typing import TypeVar

F = TypeVar("F", bound=Callable[..., object])


def routine(function: F) -> F:
    """Compile `function` out of line, which allows recursion, mutual recursion too.

    Its return annotation must be `int`, `U64`, `float`, `bool` or `None`.
    """
    vars(function)["is_routine"] = True
    return function


def checked(function: F) -> F:
    """Compile `function` and all that it calls by Python's rules, for users' code.

    A bad index or a division by zero raises, and scratch arrays last until it returns.
    """
    vars(function)["is_checked"] = True
    return function


def primitive(function: F) -> F:
    """The body is for uncompiled runs only: the compiler has its own instructions for it."""
    vars(function)["is_primitive"] = True
    return function
