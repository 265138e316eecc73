"""Finds what the Evaluator option names: a family, one of the game's tables, or a file."""

import functools
import hashlib
import importlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from ..base.errors import InputError, brief, error_context
from ..base.files import open_binary, open_regular, user_path
from ..games.game import OWN_EVALUATOR, AnyGame
from ..games.plugins import (
    function_in,
    function_of_state,
    installed_class,
    instance_of,
    load_class,
    subclasses_in,
    with_defaults,
)
from ..games.state import State
from ..jit.callbacks import UsersFunction
from .evaluator import Evaluator, Policy
from .own import OwnEvaluator
from .policy_net.evaluator import PolicyNet
from .python import PythonEvaluator, failed_probe, is_function
from .squares import evaluator as squares
from .squares.table_file import read_table

if TYPE_CHECKING:
    from .weights import Weights

EvaluatorSource: TypeAlias = (
    str
    | os.PathLike[str]
    | Evaluator
    | Policy
    | type[Evaluator]
    | Callable[[State], float]
    | UsersFunction
)

# For each evaluator that a weights file may name: its module, and the subcommand that trains it.
_TRAINED = {
    "regression": ("regression.evaluator", "regression"),
    "nnue": ("nnue.evaluator", "nnue"),
    "net": ("net.evaluator", "evolve"),
    "move_net": ("policies.move_net", "evolve"),
}
POLICY_NET = "alphazero"  # which is an ONNX file
_SHIPPED = {name: trainer for name, (_, trainer) in _TRAINED.items()} | {POLICY_NET: POLICY_NET}
_IMPORTED = {"imported_net": "net.evaluator", "squares": "squares.evaluator"}  # by `save_evaluator`
_ZIP_MAGIC, _SQLITE_MAGIC = b"PK", b"SQLite format 3\0"
_MAX_KEPT_BYTES = 1 << 26  # of a weights file that stays loaded


def shipped_path(game: AnyGame, evaluator: str) -> Path:
    """A variant with weights of its own adds its parameters' values: `draughts-english`."""
    if evaluator == POLICY_NET:  # one net serves every variant
        return Path(__file__).with_name("shipped") / f"{game.name}-{evaluator}.onnx"
    stem = game.name if game.is_played_as(game.name) else re.sub(r"[:,]\w+=", "-", game.spec)
    return Path(__file__).with_name("shipped") / f"{stem}-{evaluator}.npz"


def default_evaluator(game: AnyGame) -> str:
    """What `auto` stands for. A new Python may have no ONNX Runtime yet."""
    if game.default_evaluator != POLICY_NET:
        return game.default_evaluator
    from .policy_net.onnx_file import has_runtime

    return POLICY_NET if has_runtime() else "none"


def evaluator_label(source: EvaluatorSource) -> str:
    """Its spec, or for an object the name of its class or of the function that made it."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if is_function(source):
        return function_of_state(source, "an evaluator").name
    from .imported import ImportedEvaluator

    if isinstance(source, ImportedEvaluator):
        return source.weights.command.removeprefix("anyply.")
    return (source if isinstance(source, type) else type(source)).__name__


def evaluator_identity(source: EvaluatorSource) -> str:
    """What a checkpoint stores, to see that a training resumes with the same evaluator."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    from .digest import object_digest

    return f"{evaluator_label(source)} {object_digest(source)}"


def evaluator_files(game: AnyGame, source: EvaluatorSource | None) -> list[Path]:
    """The file that the evaluator is read from, if there is one."""
    spec = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    name = default_evaluator(game) if (spec or "").lower() == "auto" else (spec or "none").lower()
    if name in _SHIPPED:
        return [shipped_path(game, name)]
    return [] if spec is None or name in evaluator_names(game) else [user_path(spec)]


def evaluator_names(game: AnyGame) -> list[str]:
    shipped = [name for name in _SHIPPED if shipped_path(game, name).is_file()]
    own = [OWN_EVALUATOR] if game.default_evaluator == OWN_EVALUATOR else []
    by_cells = ["material", "squares"] if game.board else []
    return ["none", *own, *by_cells, *game.tables(), *shipped]


def load_evaluator(
    source: EvaluatorSource, game: AnyGame, trusted: bool = True
) -> Evaluator | Policy:
    """Only a `trusted` spec may run a Python file that is not loaded yet."""
    if not isinstance(source, str | os.PathLike):
        return _from_object(source, game)
    spec = os.fspath(source)
    name = default_evaluator(game) if spec.lower() == "auto" else spec.lower()
    tables = game.tables()
    if name == "none":
        return Evaluator()
    if name == game.default_evaluator == OWN_EVALUATOR:
        return OwnEvaluator()
    if name in tables or (name == "squares" and tables):
        return squares.from_grids(game, tables.get(name) or next(iter(tables.values())))
    if name in ("material", "squares"):
        return squares.material(game)
    if name in _SHIPPED:
        return _own_copy(_load_shipped(name, game))
    if name.endswith(".py"):
        has_class = subclasses_in(spec, Evaluator, trusted)
        if not has_class and (function := function_in(spec, "evaluate", trusted)):
            return PythonEvaluator.create(game, function)
        return cast(Evaluator, instance_of(load_class(spec, Evaluator, trusted)))
    if any(mark in spec for mark in "./\\") or os.path.isfile(user_path(spec)):
        return _load_file(user_path(spec), game)
    if installed := installed_class("anyply.evaluators", name, Evaluator):
        return cast(Evaluator, instance_of(installed))
    known = ", ".join(evaluator_names(game))
    raise InputError(f"{game.name} has no evaluator '{brief(spec)}'; give a file, or {known}")


def runs_as_python(source: EvaluatorSource, game: AnyGame) -> bool:
    """If so, it may draw from the global generators. This may wait for the compiler."""
    name = source.lower() if isinstance(source, str) else ""
    name = game.default_evaluator if name == "auto" else name
    if name != OWN_EVALUATOR and name in evaluator_names(game):
        return False
    found = load_evaluator(source, game)
    if isinstance(found, Policy):
        return False
    return isinstance(found, PythonEvaluator) or failed_probe(found, game) is not None


def _from_object(source: object, game: AnyGame) -> Evaluator | Policy:
    from .imported import ImportedEvaluator
    from .weights import check_game

    if isinstance(source, ImportedEvaluator):
        check_game(source.weights, game)
        return _from_weights(source.weights, game)
    if isinstance(source, type) and issubclass(source, Evaluator):
        return cast(Evaluator, instance_of(with_defaults(source)))
    if is_function(source):
        return PythonEvaluator.create(game, function_of_state(source, "an evaluator"))
    if not isinstance(source, Evaluator | Policy):
        raise InputError(
            "an evaluator is a name, a file, a function of a State or an anyply.Evaluator, not"
            f" {brief(repr(source))}; net_evaluator makes one from a model's layers"
        )
    if isinstance(source, PolicyNet):
        return source.checked_for(game)
    return source


def _own_copy(kept: Evaluator | Policy) -> Evaluator | Policy:
    """Players share the weights, which also spares the processor's cache."""
    return kept.for_thread() if isinstance(kept, Evaluator) else kept


@functools.lru_cache(maxsize=4)
def _load_shipped(name: str, game: AnyGame) -> Evaluator | Policy:
    if not shipped_path(game, name).is_file():
        raise InputError(
            f"no {name} weights are shipped for {game.spec}; make some with"
            f" `anyply train {_SHIPPED[name]} --out FILE`, and give that file"
        )
    load = _load_file if name == POLICY_NET else _load_weights
    return load(shipped_path(game, name), game)


@functools.lru_cache(maxsize=4)
def _load_kept(path: Path, digest: bytes, game: AnyGame) -> Evaluator | Policy:
    """A large net takes longer to load than a short match to play."""
    return _load_weights(path, game)


def _load_file(path: Path, game: AnyGame) -> Evaluator | Policy:
    """Its first bytes say what a file is. A damaged one is known by its suffix, as is a net."""
    with open_regular(path) as stream:
        start = stream.read(len(_SQLITE_MAGIC))
    if start == _SQLITE_MAGIC:
        from .policies.matchbox import load_matchboxes  # most engines start without sqlite3

        return load_matchboxes(path, game)
    if path.suffix.lower() == ".onnx":
        from .policy_net.onnx_file import load_net

        return load_net(path, game)
    if start.startswith(_ZIP_MAGIC) or path.suffix.lower() == ".npz":
        if path.stat().st_size > _MAX_KEPT_BYTES:
            return _load_weights(path, game)
        with open_binary(path) as stream:
            digest = hashlib.file_digest(stream, "sha256").digest()
        return _own_copy(_load_kept(path, digest, game))
    return read_table(path, game)


def _load_weights(path: Path, game: AnyGame) -> Evaluator | Policy:
    from .weights import read_weights  # most engines start without zipfile and json

    weights = read_weights(path, game)
    with error_context(str(path)):
        return _from_weights(weights, game)


def _from_weights(weights: "Weights", game: AnyGame) -> Evaluator | Policy:
    modules = _IMPORTED | {name: module for name, (module, _) in _TRAINED.items()}
    if weights.evaluator not in modules:
        raise InputError(f"it is for an unknown evaluator, '{brief(weights.evaluator)}'")
    module = importlib.import_module(f".{modules[weights.evaluator]}", __package__)
    return cast(Evaluator | Policy, module.from_weights(weights, game))
