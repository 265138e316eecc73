"""What `selfplay` and every kind of `train` share: the game, a budget, a seed and workers."""

import argparse
import os
import secrets
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from ..base.files import user_path
from ..games.registry import load_game
from ..parallel import open_workers
from ..parallel.jobs import Workers, usable_cores
from .arguments import UsageError, add_game_argument, at_least, positive, usage_errors

_MAX_SEED = (1 << 63) - 1


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_argument(parser, required=True)
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=positive, metavar="M", help="go on for so long")
    budget.add_argument("--games", type=at_least(1), metavar="N", help="or for so many games")
    add = parser.add_argument
    add("--seed", type=at_least(0, _MAX_SEED), default=0, metavar="N", help="default: a fresh one")
    add("--concurrency", type=at_least(1, 1024), metavar="N", help="default: all cores")
    add("--cluster", metavar="ADDRESS", help="play on this Dask scheduler")


def prepare_run(args: argparse.Namespace) -> None:
    """Adds `loaded_game`, `command`, and `fresh_seed`, to use if `seed` is 0."""
    with usage_errors():
        args.loaded_game = load_game(args.game)
    args.command = shlex.join(["anyply", *sys.argv[1:]])
    args.fresh_seed = 1 + secrets.randbelow((1 << 31) - 1)


def workers_for(args: argparse.Namespace) -> Workers:
    concurrency = args.concurrency or (None if args.cluster else usable_cores())
    return open_workers(concurrency, args.cluster)


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        nargs="+",
        default=[],
        type=user_path,
        metavar="DIR",
        help="data sets to start from; new games are added to the first",
    )


def require_data(folders: Sequence[Path]) -> None:
    if missing := [folder for folder in folders[1:] if not folder.is_dir()]:
        raise UsageError(f"--data: there is no folder {missing[0]}")
    if folders:
        require_folder(folders[0])


def require_folder(folder: Path) -> None:
    """Make a data set's folder. Shards are named by their contents, so they replace no file."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, and a data set is a folder; give another name")
    folder.mkdir(parents=True, exist_ok=True)
    if not folder.stat().st_mode & 0o200 or not os.access(folder, os.W_OK):
        raise UsageError(f"{folder} is read-only, and new games must be added to it")
