"""Test the game or evaluator in a Python file, with bounds checks on, and say what is wrong.

example:
  anyply check examples/connect_four.py
  anyply check examples/centre_evaluator.py --game examples/connect_four.py
"""

import argparse
import os

from ..analysis.plugin_check import check_plugin
from .arguments import add_game_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE.py", help="or any game, with parameters as --game")
    add_game_argument(parser)
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="of the random games")


def run(args: argparse.Namespace) -> int:
    os.environ["ANYPLY_BOUNDS_CHECK"] = "1"
    for line in check_plugin(args.file, args.game, args.seed):
        print(line, flush=True)
    return 0
