"""`anyply.selfplay`, and the data sets that a training is given."""

import contextlib
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from ...base.arguments import FileName, argument, file_path, optional_whole
from ...base.errors import UsageError, counted, usage_errors
from ...base.outputs import hold_output
from ...base.results import Listener, Notify, OnProgress
from ...evaluators.registry import EvaluatorSource
from ...games.registry import GameSource
from ...jit.call import compile_all
from ...parallel import ClusterSource
from ..checkpoint import CheckpointFolder
from ..run import DEFAULT_MINUTES, Run, claim_folder
from .dataset import Dataset
from .generate import SelfPlay, add_games

DataSources: TypeAlias = FileName | Dataset | Sequence[FileName | Dataset]


def selfplay(
    game: GameSource,
    games: int | None = None,
    *,
    minutes: float | None = None,
    out: FileName | None = None,
    nodes: int | None = None,
    evaluator: EvaluatorSource = "auto",
    seed: int | None = None,
    concurrency: int | None = None,
    cluster: ClusterSource = None,
    progress: OnProgress | None = None,
    notify: Notify | None = None,
) -> Dataset:
    """Play games with a small search for each move, and return them as a data set.

    It plays so many `games`, or for so many `minutes`; with neither, for 3. A move's search stops
    deepening after `nodes`. With `out`, the games are added to that folder, and the data set has
    all that the folder holds. A seed gives the same games on any number of workers.
    """
    listener = Listener(progress, notify)
    run = Run("selfplay", game, games, minutes, seed, concurrency, cluster, listener)
    folders = [] if out is None else [file_path("out", out)]
    seconds = math.inf if run.games else 60 * (run.minutes or DEFAULT_MINUTES)
    nodes, seed = optional_whole("nodes", nodes, 1), run.seed or run.fresh_seed
    with run.workers() as workers, contextlib.ExitStack() as held:
        with usage_errors():
            self_play = SelfPlay.for_dataset(game, evaluator, nodes, seed)
        for folder in folders:
            claim_folder(folder)
            # Runs may share a folder, but two with one seed would each add the same games.
            remedy = f"give another {argument('seed')}"
            held.enter_context(hold_output(folder / f"seed-{seed}", remedy))
        dataset = Dataset(folders, run.game, listener.say)
        compile_all([self_play.call], listener.say)
        began, played, positions = time.monotonic(), 0, 0
        added = add_games(dataset, self_play, workers, run.games, seconds, run.command)
        with contextlib.closing(added):  # which stores the last games, after Ctrl-C too
            for found in added:
                played += len(found.lengths)
                positions += len(found.moves) - len(found.lengths)
                spent = time.monotonic() - began
                note = f"{counted(played, 'game')}, {positions:,} positions, {spent:.0f} s"
                done = played if run.games else min(spent, seconds)
                listener.update("playing", done, run.games or seconds, note)
    return dataset


def data_folders(data: DataSources, checkpoint: CheckpointFolder) -> list[Path]:
    """A training's data sets. One that is only in memory is stored beside its checkpoint."""
    folders: list[Path] = []
    for source in data if isinstance(data, list | tuple) else [data]:
        if not isinstance(source, Dataset):
            folders.append(file_path("data", source))
        elif source.game.spec != checkpoint.game.spec:
            raise UsageError(
                f"{argument('data')} is of {source.game.spec}, not {checkpoint.game.spec}"
            )
        else:
            folders += source.folders or [source.store(checkpoint.folder / "games")]
    if missing := [folder for folder in folders[1:] if not folder.is_dir()]:
        raise UsageError(f"{argument('data')}: there is no folder {missing[0]}")
    if folders:
        claim_folder(folders[0])
    return folders
