"""Make an opening book, for the option Book: from game records, or by search.

With --records, moves are judged by the games' results. Otherwise the book grows by search for
--minutes, by default 3. It is saved every 20 seconds, and each run adds to it.

example:
  anyply book --game chess --records games.pgn --out club.book
  anyply book --game othello --minutes 10 --out othello.book
  anyply play --game othello --option Book=othello.book
"""

import argparse

from ..training.book.make import make_book
from .arguments import add_force_argument, add_game_argument
from .progress import ProgressBar, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_argument(parser, required=True)
    parser.add_argument("--out", required=True, metavar="FILE", help="the book")
    add_force_argument(parser)
    add = parser.add_argument_group("from records").add_argument
    add("--records", nargs="+", action="extend", metavar="FILE", help="in any format; - is stdin")
    add("--plies", type=int, metavar="N", help="of each game to keep; default: 30")
    add("--min-games", type=int, metavar="N", help="drop rarer moves; default: 1")
    add = parser.add_argument_group("by search").add_argument
    add("--minutes", type=float, metavar="M", help="go on for so long")
    add("--nodes", type=int, metavar="N", help="for each position; default: half a second")
    add("--evaluator", metavar="E", help="default: the game's own")
    add("--concurrency", type=int, metavar="N", help="default: all cores")
    add("--cluster", metavar="ADDRESS", help="search on this Dask scheduler")


def run(given: argparse.Namespace) -> int:
    with ProgressBar(first_line_after=5) as bar:
        made = make_book(**vars(given), progress=bar.show, notify=say)
    print(made)
    return 0
