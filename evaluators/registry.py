"""Finds what the Evaluator option names: a family, one of the game's tables, or a file."""

import importlib
import os
import re
from pathlib import Path
from typing import cast

from ..base.errors import InputError, brief
from ..base.files import open_binary, user_path
from ..games.game import AnyGame
from ..games.plugins import installed_class, load_class
from .evaluator import Evaluator, Policy
from .squares import evaluator as squares
from .squares.table_file import read_table

# For each evaluator that a weights file may name: its module, and the subcommand that trains it.
_TRAINED = {
    "regression": ("regression.evaluator", "regression"),
    "nnue": ("nnue.evaluator", "nnue"),
    "net": ("net.evaluator", "evolve"),
    "move_net": ("policies.move_net", "evolve"),
}
_ZIP_MAGIC, _SQLITE_MAGIC = b"PK", b"SQLite format 3\0"


def shipped_path(game: AnyGame, evaluator: str) -> Path:
    """A variant with weights of its own adds its parameters' values: `draughts-english`."""
    stem = game.name if game.is_played_as(game.name) else re.sub(r"[:,]\w+=", "-", game.spec)
    return Path(__file__).with_name("shipped") / f"{stem}-{evaluator}.npz"


def evaluator_files(game: AnyGame, spec: str | None) -> list[Path]:
    """The file that the evaluator is read from, if there is one."""
    name = game.default_evaluator if (spec or "").lower() == "auto" else (spec or "none").lower()
    if name in _TRAINED:
        return [shipped_path(game, name)]
    return [] if spec is None or name in evaluator_names(game) else [user_path(spec)]


def evaluator_names(game: AnyGame) -> list[str]:
    shipped = [name for name in _TRAINED if shipped_path(game, name).is_file()]
    return ["none", *(["material", "squares"] if game.board else []), *game.tables(), *shipped]


def load_evaluator(spec: str, game: AnyGame, trusted: bool = True) -> Evaluator | Policy:
    """Only a `trusted` spec may run a Python file that is not loaded yet."""
    name = game.default_evaluator if spec.lower() == "auto" else spec.lower()
    tables = game.tables()
    if name == "none":
        return Evaluator()
    if name in tables or (name == "squares" and tables):
        return squares.from_grids(game, tables.get(name) or next(iter(tables.values())))
    if name in ("material", "squares"):
        return squares.material(game)
    if name in _TRAINED:
        return _load_shipped(name, game)
    if name.endswith(".py"):
        return cast(Evaluator, load_class(spec, Evaluator, trusted)())
    if any(mark in spec for mark in "./\\") or os.path.isfile(user_path(spec)):
        return _load_file(user_path(spec), game)
    if installed := installed_class("anyply.evaluators", name, Evaluator):
        return cast(Evaluator, installed())
    known = ", ".join(evaluator_names(game))
    raise InputError(f"{game.name} has no evaluator '{brief(spec)}'; give a file, or {known}")


def _load_shipped(name: str, game: AnyGame) -> Evaluator | Policy:
    if not shipped_path(game, name).is_file():
        raise InputError(
            f"no {name} weights are shipped for {game.spec}; make some with"
            f" `anyply train {_TRAINED[name][1]} --out FILE`, and give that file"
        )
    return _load_file(shipped_path(game, name), game)


def _load_file(path: Path, game: AnyGame) -> Evaluator | Policy:
    """Its first bytes say what a file is. A damaged one is known by its suffix."""
    if os.path.exists(path) and not path.is_file():  # reading a pipe or a device may never end
        raise InputError(f"cannot read {brief(str(path), 200)}: it is not a regular file")
    with open_binary(path) as stream:
        start = stream.read(len(_SQLITE_MAGIC))
    if start == _SQLITE_MAGIC:
        from .policies.matchbox import load_matchboxes  # most engines start without sqlite3

        return load_matchboxes(path, game)
    if start.startswith(_ZIP_MAGIC) or path.suffix.lower() == ".npz":
        return _load_weights(path, game)
    return read_table(path, game)


def _load_weights(path: Path, game: AnyGame) -> Evaluator | Policy:
    from .weights import read_weights  # most engines start without zipfile and json

    weights = read_weights(path, game)
    try:
        if weights.evaluator not in _TRAINED:
            raise InputError(f"it is for an unknown evaluator, '{brief(weights.evaluator)}'")
        module = importlib.import_module(f".{_TRAINED[weights.evaluator][0]}", __package__)
        return cast(Evaluator | Policy, module.from_weights(weights, game))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
