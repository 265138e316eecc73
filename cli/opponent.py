"""The flags that `play` and `board` share."""

import argparse

from ..analysis.opponent import DEFAULT_LEVEL, GameSetup, set_up_game
from ..base.arguments import whole
from ..base.errors import usage_errors
from ..base.results import Listener
from .arguments import add_engine_arguments, engine_options
from .progress import ProgressBar, notify


def add_opponent_arguments(parser: argparse.ArgumentParser) -> None:
    add_engine_arguments(parser)
    add = parser.add_argument
    sides = "first (the default), second, a colour, random, both for two people, or none"
    add("--side", default="first", help=f"yours: {sides}")
    add("--level", help=f"from 1 to 10, which is full strength; default {DEFAULT_LEVEL}")
    add("--evaluator", help="a name, a file, matchbox-easy or matchbox-hard")
    add("--movetime", type=int, default=1000, metavar="MS", help="level 10's; default 1000")
    add("--fen", metavar="POSITION", help="start from this position")


def game_setup(args: argparse.Namespace) -> GameSetup:
    whole("movetime", args.movetime, 1)
    flags = {"Evaluator": args.evaluator, "Level": args.level}
    options = engine_options(args) | {name: value for name, value in flags.items() if value}
    with usage_errors(), ProgressBar() as bar:
        return set_up_game(options, args.side, args.fen, Listener(bar.show, notify))
