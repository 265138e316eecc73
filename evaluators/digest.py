"""Tells whether a user's game or evaluator is the same as in another run."""

import functools
import hashlib

from ..base.files import open_binary
from ..games.game import AnyGame, Game
from ..games.trials import scores_of
from ..jit.fingerprint import SourceDigest, class_digest
from ..jit.plugins import plug_in_of
from ..jit.struct import is_users
from .evaluator import Evaluator


def object_digest(source: object) -> str:
    """A hash of its code and its fields. Empty for a built-in game, whose spec says it all."""
    import cloudpickle

    found = source() if isinstance(source, type) else source
    if isinstance(found, Game):
        found = found.written()
    if isinstance(found, Game) and not class_digest(type(found)):
        return ""
    digest = hashlib.sha256(class_digest(type(found)).encode())
    for name in getattr(found, "__dataclass_fields__", ()):
        value = getattr(found, name)
        is_struct = hasattr(value, "__dataclass_fields__")
        digest.update(object_digest(value).encode() if is_struct else cloudpickle.dumps(value))
    return digest.hexdigest()[:20]


def values_digest(evaluator: object, game: AnyGame) -> str:
    """A hash of what a user's evaluator has loaded, and of some of its scores. Empty for ours."""
    if not (isinstance(evaluator, Evaluator) and is_users(type(evaluator))):
        return ""
    first, second = (
        scores_of(game, functools.partial(evaluator.for_thread().evaluate, game)) for _ in range(2)
    )
    digest = hashlib.sha256(repr(first if first == second else "it adds noise").encode())
    if source := plug_in_of(type(evaluator)):
        folder, file = source
        for path in *folder.code_of(file), *folder.data_of(file):
            with open_binary(path) as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    else:
        digest.update(SourceDigest(evaluator, ["evaluate"]).text.encode())
    return digest.hexdigest()[:20]
