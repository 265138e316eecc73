"""Parses and formats the arguments of GTP's commands and replies."""

import re
from typing import TYPE_CHECKING

from ...base.errors import InputError, brief, error_context, whole_number
from ...search.limits import Limits

if TYPE_CHECKING:
    from ...games.game import AnyGame
    from ...games.state import State

# Controllers match these messages exactly, so a reply leaves out the cause that follows them.
STANDARD_ERRORS = (
    "bad vertex list",
    "board not empty",
    "cannot load file",
    "cannot score",
    "cannot undo",
    "illegal move",
    "invalid number of stones",
    "syntax error",
    "unacceptable size",
    "unknown command",
)
COLOURS = {"b": "black", "black": "black", "w": "white", "white": "white"}
_CONTROL_CHARACTERS = dict.fromkeys([*range(9), *range(10, 32), 127])
_LIMITS = ("depth", "nodes", "movetime", "time", "inc", "movestogo")


def split_command(text: str) -> tuple[str, str, str]:
    """A line's id, name and arguments. All are empty for a comment."""
    text = text.translate(_CONTROL_CHARACTERS).partition("#")[0].strip()
    found = re.fullmatch(r"(?:([0-9]+)(?:\s+|$))?(\S*)\s*(.*)", text, re.S)
    assert found
    return found[1] or "", found[2].lower(), found[3]


def colours_of(game: "AnyGame") -> tuple[str, str]:
    """Each side's colour. In a game without colours, Black is the first player."""
    return ("white", "black") if game.sides[0] == "white" else ("black", "white")


def vertex(state: "State", move: int) -> str:
    return capitalised(state.move_text(move))


def capitalised(move: str) -> str:
    return move if move == "pass" else move.upper()


def syntax_error(cause: str) -> InputError:
    return InputError(f"syntax error: {cause}")


def words(arguments: str, usage: str) -> list[str]:
    """Split the arguments, which must be as many as the words of `usage`."""
    found = arguments.split()
    if len(found) != len(usage.split()):
        raise syntax_error(f"the arguments are {usage}, not '{brief(arguments)}'")
    return found


def integer(text: str, what: str) -> int:
    with error_context("syntax error"):
        return whole_number(text, what)


def number(text: str, what: str) -> float:
    if not re.fullmatch(r"[+-]?([0-9]{1,12}(\.[0-9]{0,30})?|\.[0-9]{1,30})", text):
        raise syntax_error(f"{what} must be a number, not '{brief(text)}'")
    return float(text)


def parse_limits(arguments: str) -> Limits:
    found = arguments.lower().split()
    names, values = found[::2], found[1::2]
    if len(names) != len(values) or not set(names) <= set(_LIMITS):
        raise syntax_error(f"write any of {', '.join(_LIMITS)}, each with its number")
    given = {name: integer(value, name) for name, value in zip(names, values, strict=True)}
    seconds = {name: value / 1000 for name, value in given.items()}
    return Limits(
        depth=given.get("depth"),
        nodes=given.get("nodes"),
        movetime=seconds.get("movetime"),
        clock=seconds.get("time"),
        increment=seconds.get("inc", 0),
        moves_to_go=given.get("movestogo"),
    )


def limits_text(limits: Limits) -> str:
    times = limits.movetime, limits.clock, limits.increment or None
    milliseconds = [None if seconds is None else round(1000 * seconds) for seconds in times]
    values = [limits.depth, limits.nodes, *milliseconds, limits.moves_to_go]
    fields = zip(_LIMITS, values, strict=True)
    return " ".join(f"{name} {value}" for name, value in fields if value is not None)
