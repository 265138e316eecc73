"""Finds a game from its name and parameters, such as `bachet:stones=21,take=3`.

Each folder here, apart from the rooms that all games share, is a game:
its `__init__` has the class as `GAME`.
"""

import functools
import importlib
import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..base.errors import InputError, brief, whole_number
from ..jit.fingerprint import current_key
from ..jit.struct import is_users
from .checks.trials import refuse_random_set_up, rules_digest
from .plugins import (
    as_in_a_new_process,
    installed_class,
    installed_names,
    instance_of,
    load_class,
    with_defaults,
)

if TYPE_CHECKING:
    from .game import AnyGame, GameDefinition

GameSource: TypeAlias = "str | os.PathLike[str] | GameDefinition | type[GameDefinition]"

_ROOMS = {"cells", "checks", "parts", "records"}
_ENTRY_POINTS = "anyply.games"
_VARIANTS_HINT = "a variant is written as draughts:variant=english or chess:variant=960"
_from_files: dict[str, type["GameDefinition"]] = {}  # so that a record can name a loaded plug-in


@functools.cache
def built_in_games() -> list[str]:
    folders = {path.parent.name for path in Path(__file__).parent.glob("*/__init__.py")}
    return sorted(folders - _ROOMS)


def split_spec(spec: str) -> tuple[str, str]:
    """The name or file, and the parameters. A Windows path has a colon of its own."""
    if file := re.fullmatch(r"(.*\.py)(?::(.*))?", spec, re.IGNORECASE):
        return file[1], file[2] or ""
    name, _, parameters = spec.partition(":")
    return name.strip().lower(), parameters


def load_game(spec: GameSource, trusted: bool = True) -> "AnyGame":
    """Equal specs give the same object. Only a `trusted` spec may run a new Python file."""
    from .game import GameDefinition

    if isinstance(spec, type) and issubclass(spec, GameDefinition):
        spec = _instance(with_defaults(spec), (), current_key(spec))
    if isinstance(spec, GameDefinition):
        if spec.name.lower() not in built_in_games():
            _from_files[spec.name.lower()] = type(spec.written())
        return _as_game(spec)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"give a game or its name, such as 'othello', not {brief(repr(spec))}")
    name, parameters = split_spec(os.fspath(spec).strip())
    kind: Any
    if name.lower().endswith(".py"):
        kind = load_class(name, GameDefinition, trusted)
        _from_files[kind.name.lower()] = kind
    elif name in built_in_games():
        kind = importlib.import_module(f"{__package__}.{name}").GAME
    else:
        kind = _from_files.get(name) or installed_class(_ENTRY_POINTS, name, GameDefinition)
    if kind is None:
        known = ", ".join([*built_in_games(), *installed_names(_ENTRY_POINTS), *_from_files])
        raise InputError(f"unknown game '{brief(name)}'; the games are {known}; {_VARIANTS_HINT}")
    return _instance(kind, _parse_parameters(kind, parameters), current_key(kind))


@functools.lru_cache(maxsize=64)
def _instance(kind: Any, values: tuple[tuple[str, Any], ...], _version: str) -> "AnyGame":
    game = _as_game(instance_of(kind, **dict(values)))
    if is_users(kind):  # each worker makes its own, so they must all be the same game
        refuse_random_set_up(game, instance_of(as_in_a_new_process(kind), **dict(values)))
    return game


def _as_game(definition: "GameDefinition") -> "AnyGame":
    game = definition.as_game()
    rules_digest(game)  # which refuses a game of chance
    return game


def _parse_parameters(kind: type["GameDefinition"], text: str) -> tuple[tuple[str, Any], ...]:
    defaults = {field.name: field.default for field in kind.parameters()}
    choices = {field.name: field.metadata.get("choices") for field in kind.parameters()}
    values = dict(defaults)
    for setting in filter(str.strip, re.split(r",(?![0-9])", text)):  # komi=6,5 is one
        name, _, value = (part.strip().lower() for part in setting.partition("="))
        if name not in defaults:
            known = f"it has {', '.join(defaults)}" if defaults else "it has none"
            for other, values_of_other in choices.items():
                if name in map(str, values_of_other or ()):
                    known = f"write {kind.name}:{other}={name}"
            raise InputError(f"{kind.name} has no parameter '{brief(name)}'; {known}")
        values[name] = _convert(value, defaults[name], f"{kind.name}'s {name}")
        if (allowed := choices[name]) and values[name] not in allowed:
            known = ", ".join(map(str, allowed))
            raise InputError(f"{kind.name}'s {name} must be one of {known}, not {brief(value)}")
    return tuple(values.items())


def _convert(text: str, default: object, what: str) -> object:
    if isinstance(default, bool):
        if text not in ("true", "false"):
            raise InputError(f"{what} must be true or false, not '{brief(text)}'")
        return text == "true"
    if isinstance(default, int):
        return whole_number(text, what)
    if isinstance(default, float):
        text = text.replace(",", ".")
        if not re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)", text) or math.isinf(float(text)):
            raise InputError(f"{what} must be a number, not '{brief(text)}'")
        return float(text)
    return text
