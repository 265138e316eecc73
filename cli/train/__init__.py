"""Train an evaluator for any game. Each kind has its own --help.

example:
  anyply train regression --game othello --out mine.npz --minutes 3
  anyply --game othello --option Evaluator=mine.npz
"""

import argparse
import importlib
import pkgutil
import secrets
import shlex
import sys

from ...games.errors import InputError
from ...games.files import user_path
from ...games.registry import load_game
from ..arguments import (
    UsageError,
    add_force_argument,
    add_game_argument,
    at_least,
    help_parts,
    positive,
)

_MAX_SEED = (1 << 63) - 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Each module of this folder is a kind of training, laid out like a subcommand."""
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="KIND")
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f".{found.name}", __package__)
        parts = help_parts(module.__doc__)
        kind = kinds.add_parser(found.name, help=parts["description"].partition("\n")[0], **parts)
        _add_shared_arguments(kind)
        module.add_arguments(kind)
        kind.set_defaults(train=module.run)


def _add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_argument(parser, required=True)
    parser.add_argument("--out", required=True, type=user_path, metavar="FILE", help="the result")
    add_force_argument(parser)
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=positive, metavar="M", help="train for so long")
    budget.add_argument("--games", type=at_least(1), metavar="N", help="train on so many games")
    parser.add_argument(
        "--seed", type=at_least(0, _MAX_SEED), default=0, metavar="N", help="default: a fresh one"
    )
    parser.add_argument(
        "--concurrency", type=at_least(1, 1024), metavar="N", help="default: all cores"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="play on this Dask scheduler")


def run(given: argparse.Namespace) -> int:
    """A kind's `run` also gets `loaded_game`, `command`, and `fresh_seed` for a `seed` of 0."""
    try:
        given.loaded_game = load_game(given.game)
    except InputError as error:
        raise UsageError(str(error)) from None
    given.out.parent.mkdir(parents=True, exist_ok=True)
    given.command = shlex.join(["anyply", *sys.argv[1:]])
    given.fresh_seed = 1 + secrets.randbelow((1 << 31) - 1)
    return int(given.train(given))
