"""Hub's lines: a word, then `name=value` pairs and bare flags. Light to import."""

import math
import re
from collections.abc import Mapping

from ...base.errors import InputError, brief, whole_number
from ...search.limits import Limits
from ...search.options import Option

LEVEL_FIELDS = ("depth", "nodes", "move-time", "moves", "time", "inc", "infinite")
# The values of the parameter `variant`, by the game that each selects.
VARIANT_NAMES = {"draughts": "normal"} | {
    f"draughts:variant={name}": name for name in ("english", "russian", "brazilian")
}

_FIELD = re.compile(r'([^\s="]+)(?:\s*=(?:\s*"([^"]*)"|([^\s"]*)))?\s*')
_REAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def parse_fields(arguments: str) -> dict[str, str]:
    """Parse `name=value` pairs. A bare flag gets an empty value."""
    fields, place = {}, 0
    while place < len(arguments) and arguments[place] != "#":
        found = _FIELD.match(arguments, place)
        if not found:
            rest = brief(arguments[place:])
            raise InputError(f"cannot read '{rest}'; write name=value, and close each quote")
        fields[found[1].lower()], place = found[2] or found[3] or "", found.end()
    return fields


def line(word: str, fields: Mapping[str, object]) -> str:
    return " ".join([word, *(f"{name}={_quoted(str(value))}" for name, value in fields.items())])


def _quoted(value: str) -> str:
    value = " ".join(value.splitlines()).replace('"', "'")  # Hub has no escapes
    return value if re.fullmatch(r"[^\s=]+", value) else f'"{value}"'


def plain_name(name: str) -> str:
    """A parameter's name in Hub's usual spelling."""
    return re.sub("[ _]", "-", name.lower())


def param_line(option: Option, value: str) -> str:
    kinds: dict[str, dict[str, object]] = {
        "string": {"type": "string"},
        "check": {"type": "bool"},
        "spin": {"type": "int", "min": option.least, "max": min(option.most, 2**31 - 1)},
        "combo": {"type": "enum", "values": " ".join(option.choices)},
    }
    return line("param", {"name": plain_name(option.name), "value": value} | kinds[option.kind])


def real_number(text: str, what: str) -> float:
    if not _REAL.fullmatch(text) or math.isinf(float(text)):
        raise InputError(f"{what} must be a number, not '{brief(text)}'")
    return float(text)


def parse_level(fields: Mapping[str, str]) -> Limits:
    def count(name: str) -> int | None:
        return whole_number(fields[name], name) if name in fields else None

    def seconds(name: str) -> float | None:
        return real_number(fields[name], name) if name in fields else None

    clock, increment, moves = seconds("time"), seconds("inc") or 0, count("moves") or 0
    has_clock = any(name in fields for name in ("time", "inc", "moves"))
    return Limits(
        depth=count("depth"),
        nodes=count("nodes"),
        movetime=seconds("move-time"),
        # Hub adds the increment before the move, so `time` alone may be negative.
        clock=(clock or 0) + increment if has_clock else None,
        increment=increment,
        moves_to_go=moves if moves > 0 else None,
        infinite="infinite" in fields,
    )
