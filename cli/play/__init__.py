"""Play any game in the terminal, against the engine or another person.

At the prompt, type a move, or hint, undo, save, level N, resign, rematch, help or quit.

examples:
  anyply play --game draughts --side black --level 3
  anyply play --game bachet:stones=21,take=3 --evaluator matchbox-hard
"""

import argparse
import contextlib
import sys

from rich.console import Console

from ...search.limits import Limits
from ..opponent import add_opponent_arguments, game_setup
from .session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_opponent_arguments(parser)
    parser.add_argument("--no-colour", "--no-color", action="store_true", help="plain text")


def run(args: argparse.Namespace) -> int:
    setup = game_setup(args)
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 - it gives `input` line editing and a history
    console = Console(soft_wrap=True)
    if args.no_colour or console.no_color or not console.encoding.startswith("utf"):
        console = Console(soft_wrap=True, color_system=None)
    Session(setup, Limits(movetime=args.movetime / 1000), console).run()
    return 0
