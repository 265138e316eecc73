"""`anyply.train`, which hands on to the module of each kind of training."""

import importlib
import inspect
import traceback
from collections.abc import Sequence
from typing import Literal, TypedDict, Unpack

from ..base.arguments import FileName, argument, file_path, one_of
from ..base.errors import UsageError
from ..base.results import Listener, Notify, OnProgress
from ..evaluators.registry import EvaluatorSource
from ..games.registry import GameSource
from ..parallel import ClusterSource
from .run import Output, Run, TrainingResult
from .selfplay.run import DataSources

_FOLDERS = {
    "regression": "regression",
    "nnue": "nnue",
    "evolve": "evolution",
    "matchbox": "matchbox",
}


class TrainingOptions(TypedDict, total=False):
    """Those of all kinds, for type checkers. Each kind's `train` says which it takes."""

    start: EvaluatorSource | Sequence[FileName]
    data: DataSources
    records: FileName | Sequence[FileName]
    plot: FileName
    recipe: str
    rounds: int
    match: int
    nodes: int
    blend: float
    # regression
    features: str
    stages: int
    explore: float
    ridge: float
    smoothing: float
    # nnue
    units: int
    epochs: int
    search: str
    # evolve
    generations: int
    layers: Sequence[int]
    activation: str
    population: int
    opponent: EvaluatorSource
    depth: int
    history: int
    # matchbox
    show: bool
    log: FileName
    play: str


def train(
    kind: Literal["regression", "nnue", "evolve", "matchbox"],
    game: GameSource,
    out: FileName,
    *,
    games: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    force: bool = False,
    concurrency: int | None = None,
    cluster: ClusterSource = None,
    progress: OnProgress | None = None,
    notify: Notify | None = None,
    **options: Unpack[TrainingOptions],
) -> TrainingResult:
    """Train an evaluator, and write it to the file `out`, which the option Evaluator takes.

    The same call resumes, and with a larger budget it trains on. `options` are the flags of
    `anyply train KIND`; None stands for the default.
    """
    folder = _FOLDERS[one_of("kind", kind, _FOLDERS)]
    function = importlib.import_module(f".{folder}.train", __package__).train
    known = list(inspect.signature(function).parameters)[2:]
    if unknown := [name for name in options if name not in known]:
        raise UsageError(f"{kind} takes no {argument(unknown[0])}; it has {', '.join(known)}")
    listener = Listener(progress, notify)
    run = Run(f"train({kind!r})", game, games, minutes, seed, concurrency, cluster, listener)
    given = {name: value for name, value in options.items() if value is not None}
    try:
        with Output(file_path("out", out), force) as output:
            result: TrainingResult = function(run, output, **given)
    except KeyboardInterrupt as interrupt:
        # A notebook keeps the traceback, and with it the generators that hold unsaved games.
        traceback.clear_frames(interrupt.__traceback__)
        raise
    return result
