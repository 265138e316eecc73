"""Tells whether a user's game, evaluator or agent is the same as in another run."""

import functools
import hashlib
import json
import re

from ..base.files import open_binary
from ..base.seeding import seeded_globals
from ..games.checks.trials import random_turns, scores_of
from ..games.game import AnyGame, Game, GameDefinition
from ..games.plugins import function_of_state
from ..games.state import State
from ..jit.callbacks import UsersFunction
from ..jit.fingerprint import SourceDigest, own_names
from ..jit.plugins import plug_in_of
from ..jit.struct import is_users
from .evaluator import Evaluator
from .policy_net.evaluator import PolicyNet
from .python import PythonEvaluator, is_function
from .weights import Weights

_OBJECT = "object:"
_OURS = set(vars(type("Bare", (Game,), {})))  # what we set on each subclass


def object_digest(source: object) -> str:
    """A hash of its code and its values. Empty for a built-in game, whose spec says it all."""
    import cloudpickle

    found = source() if isinstance(source, type) else source
    if isinstance(found, Game):
        found = found.written()
    if is_function(found):
        content = function_of_state(found, "an evaluator").digest.encode()
    elif isinstance(found, PolicyNet):
        content = b""  # a model may be any object, so only `values_digest` can tell
    elif is_users(type(found)):
        content = SourceDigest(found, own_names(found) - _OURS).text.encode()
    elif isinstance(found, GameDefinition):
        return ""
    elif isinstance(weights := getattr(found, "weights", None), Weights):  # of a user's model
        arrays = [it.tobytes() for _, it in sorted(weights.arrays.items())]
        content = b"".join([json.dumps(weights.settings, sort_keys=True).encode(), *arrays])
    else:
        content = cloudpickle.dumps(found)
    return _OBJECT + hashlib.sha256(content).hexdigest()[:20]


def is_older_form(stored: object, now: object) -> bool:
    """Whether a stored term is this one, but with 0.2's digest of an object.

    That rested on the layout of our own classes, so it cannot be made again and compared.
    """
    label, mark, _ = str(now).partition(_OBJECT)
    return bool(mark and re.fullmatch(re.escape(label) + "[0-9a-f]{20}", str(stored)))


def values_digest(evaluator: object, game: AnyGame) -> str:
    """A hash of what a user's evaluator has loaded, and of some of its scores. Empty for ours."""
    if isinstance(evaluator, PolicyNet) and evaluator.is_users_code:
        judged = (
            evaluator.judge_one(State(game, it.position))
            for it in random_turns(game, 1)
            if it.moves
        )
        outputs = [(part * 100).round().astype(int) for found in judged for part in found[:2]]
        return hashlib.sha256(b"".join(outputs)).hexdigest()[:20]
    function = evaluator.function if isinstance(evaluator, PythonEvaluator) else None
    if not (isinstance(evaluator, Evaluator) and (function or is_users(type(evaluator)))):
        return ""
    with seeded_globals(0):
        first, second = (
            scores_of(game, functools.partial(evaluator.for_thread().evaluate, game))
            for _ in range(2)
        )
    scores = repr(first if first == second else "it adds noise")
    return code_digest(function or evaluator, scores)


def code_digest(code: UsersFunction | Evaluator, more: str = "") -> str:
    """Of a plug-in's files, with those that it has read; else of the source and its values."""
    digest = hashlib.sha256(more.encode())
    if source := plug_in_of(code.call if isinstance(code, UsersFunction) else type(code)):
        folder, file = source
        for path in *folder.code_of(file), *folder.data_of(file):
            with open_binary(path) as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    elif isinstance(code, UsersFunction):
        digest.update(code.digest.encode())
    else:
        digest.update(SourceDigest(code, ["evaluate"]).text.encode())
    return digest.hexdigest()[:20]
