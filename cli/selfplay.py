"""Add self-play games, with the search's score for each move, to a data set.

Without --minutes or --games it plays for 3 minutes. Games are stored every 20 seconds, and each
run adds new ones. `anyply train nnue` and `anyply train regression` read them with --data.

example:
  anyply selfplay --game draughts --out games --minutes 10
  anyply train nnue --game draughts --data games --out net.npz
"""

import argparse

from ..base.errors import counted
from ..training.selfplay.run import selfplay
from .progress import ProgressBar, say
from .training_run import add_run_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    add = parser.add_argument
    add("--out", required=True, metavar="DIR", help="the data set")
    add("--nodes", type=int, metavar="N", help="a move's search stops deepening after N")
    add("--evaluator", default="auto", metavar="E", help="default: the game's own")


def run(given: argparse.Namespace) -> int:
    with ProgressBar() as bar:
        dataset = selfplay(**vars(given), progress=bar.show, notify=say)
    if bar.last:
        print(f"added {bar.last.note}")
    print(f"{given.out} holds {counted(dataset.games, 'game')}, {dataset.positions:,} positions")
    return 0
