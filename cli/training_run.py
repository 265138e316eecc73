"""The flags that `selfplay` and every kind of `train` share."""

import argparse

from .arguments import add_game_argument


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_argument(parser, required=True)
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, metavar="M", help="go on for so long")
    budget.add_argument("--games", type=int, metavar="N", help="or for so many games")
    add = parser.add_argument
    add("--seed", type=int, metavar="N", help="default: a fresh one")
    add("--concurrency", type=int, metavar="N", help="default: all cores")
    add("--cluster", metavar="ADDRESS", help="play on this Dask scheduler")


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        nargs="+",
        metavar="DIR",
        help="data sets to start from; new games are added to the first",
    )
