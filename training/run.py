"""What `selfplay` and every kind of `train` share: the game, a budget, a seed and workers."""

import contextlib
import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from ..base.arguments import MAX_SEED, argument, command_or, optional_whole, positive, worker_count
from ..base.errors import UsageError, usage_errors
from ..base.files import clear_partial_files
from ..base.outputs import FileKind, claim_output, hold_output, make_folder
from ..base.plots import claim_plot
from ..base.results import Fields, Listener, Summary
from ..games.registry import GameSource, load_game
from ..parallel import ClusterSource, open_all_cores
from ..parallel.jobs import Workers

DEFAULT_MINUTES = 3


class Run:
    """The arguments of one call, checked."""

    def __init__(
        self,
        function: str,
        game: GameSource,
        games: int | None,
        minutes: float | None,
        seed: int | None,
        concurrency: int | None,
        cluster: ClusterSource,
        listener: Listener,
    ) -> None:
        if games is not None and minutes is not None:
            raise UsageError(f"give {argument('games')} or {argument('minutes')}, not both")
        self.games = optional_whole("games", games, 1)
        self.minutes = None if minutes is None else positive("minutes", minutes)
        self.seed = optional_whole("seed", seed, 0, MAX_SEED) or 0
        self.fresh_seed = 1 + secrets.randbelow((1 << 31) - 1)  # for use if `seed` is 0
        self.concurrency = worker_count(concurrency)
        self.cluster = cluster
        with usage_errors():
            self.source, self.game = game, load_game(game)
        self.listener, self.command = listener, command_or(f"anyply.{function}")

    def workers(self) -> Workers:
        return open_all_cores(self.concurrency, self.cluster)


class Output(contextlib.ExitStack):
    """Where a training writes. Once claimed, it is held until the `with` ends."""

    def __init__(self, path: Path, force: bool) -> None:
        super().__init__()
        self.path, self.force = path, force
        make_folder(path.parent)

    def claim(self, kind: FileKind, reads: Iterable[str | Path] = ()) -> None:
        claim_output(self.path, kind, reads, self.force)
        self.enter_context(hold_output(self.path))

    def claim_plot(self, plot: object, reads: Iterable[str | Path]) -> Path | None:
        return claim_plot(plot, reads, self.force)


class TrainingResult(Summary):
    kind: str
    game: str
    out: str  # the file, which the option Evaluator takes
    seed: int
    games: int  # with those before it was resumed
    rounds: list[Fields]  # or generations
    match: Fields | None  # the last test: `opponent`, `games` and `score`
    boxes: dict[str, dict[str, int]]  # only of a matchbox


def training_result(
    kind: str, run: Run, out: Output, text: str, seed: int, games: int, **more: object
) -> TrainingResult:
    fields = {"kind": kind, "game": run.game.spec, "out": str(out.path), "seed": seed}
    fields |= {"games": games, "rounds": [], "match": None}
    return TrainingResult(fields | more).described(text)


def claim_folder(folder: Path) -> None:
    """Make a data set's folder. Shards are named by their contents, so they replace no file."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, and a data set is a folder; give another name")
    make_folder(folder)
    if not folder.stat().st_mode & 0o200 or not os.access(folder, os.W_OK):
        raise UsageError(f"{folder} is read-only, and new games must be added to it")
    clear_partial_files(folder)
