"""`anyply.train`, which hands on to each kind of training."""

import dataclasses
import importlib
import inspect
import traceback
from typing import Any, Literal

from ...base.arguments import FileName, argument, one_of
from ...base.errors import UsageError
from ...base.outputs import make_folder
from ...games.registry import GameSource
from .rounds import TrainingResult
from .settings import KINDS, TrainingSettings


def run_training(settings: TrainingSettings) -> TrainingResult:
    make_folder(settings.path.parent)
    try:
        module = importlib.import_module(f".{settings.module}", __package__)
        result: TrainingResult = module.train(settings)
    except KeyboardInterrupt as interrupt:
        # A notebook keeps the traceback, and with it the generators that hold unsaved games.
        traceback.clear_frames(interrupt.__traceback__)
        raise
    return result


def train(
    kind: Literal["regression", "nnue", "alphazero", "evolve", "matchbox"],
    game: GameSource,
    out: FileName,
    **options: Any,
) -> TrainingResult:
    """Train an evaluator, and write it to the file `out`, which the option Evaluator takes.

    The same call resumes, and with a larger budget it trains on. `options` are the flags of
    `anyply train KIND`; None stands for the default.
    """
    settings: Any = KINDS[one_of("kind", kind, KINDS)]
    known = [field.name for field in dataclasses.fields(settings) if field.kw_only]
    if unknown := [name for name in options if name not in known]:
        raise UsageError(f"{kind} takes no {argument(unknown[0])}; it has {', '.join(known)}")
    return run_training(settings(game, out, **options))


# `help` and editors show the arguments that all kinds share.
_kind, *_, _options = inspect.signature(train).parameters.values()
_shared = inspect.signature(TrainingSettings).parameters.values()
vars(train)["__signature__"] = inspect.signature(train).replace(
    parameters=[_kind, *_shared, _options]
)
