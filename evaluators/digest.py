"""Tells whether a game or an evaluator that is given as an object is the same as in another run."""

import hashlib

from ..games.cell_rules import CellRules
from ..games.game import Game
from ..jit.fingerprint import class_digest


def object_digest(source: object) -> str:
    """A hash of its code and its fields. Empty for a built-in game, whose spec says it all."""
    import cloudpickle

    found = source() if isinstance(source, type) else source
    if isinstance(found, CellRules):
        found = found.definition
    if isinstance(found, Game) and not class_digest(type(found)):
        return ""
    digest = hashlib.sha256(class_digest(type(found)).encode())
    for name in getattr(found, "__dataclass_fields__", ()):
        value = getattr(found, name)
        is_struct = hasattr(value, "__dataclass_fields__")
        digest.update(object_digest(value).encode() if is_struct else cloudpickle.dumps(value))
    return digest.hexdigest()[:20]
