"""Solve all endings of up to so many pieces, for the option Tables.

Each table is stored once it is solved, so the same command resumes, and repairs damaged tables.
Chess and the variants of draughts have tables, and may share a folder.

example:
  anyply tables --game chess --pieces 4 --out tables
  anyply --game chess --option Tables=tables
"""

import argparse

from ..training.tables.build import build_tables
from .arguments import add_force_argument, add_game_argument
from .progress import ProgressBar, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_argument(parser, required=True)
    add = parser.add_argument
    add("--pieces", required=True, type=int, metavar="N", help="of both sides, with the kings")
    add("--out", required=True, metavar="DIR", help="the folder of the tables")
    add("--concurrency", type=int, metavar="N", help="default: all cores")
    add_force_argument(parser)


def run(given: argparse.Namespace) -> int:
    with ProgressBar(first_line_after=2) as bar:
        built = build_tables(**vars(given), progress=bar.show, notify=say)
    print(built)
    return 0
