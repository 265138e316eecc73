"""Let two matchbox learners play a small game, and keep their boxes in a SQLite file.

--games counts all the store's games, so a larger number trains it further. With no budget it is
10,000, unless you only ask to --show, --play or --log a store that exists.

example:
  anyply train matchbox --game bachet --out boxes.sqlite --games 1000 --show
  anyply play --game bachet --option Evaluator=boxes.sqlite
"""

import argparse

from ...evaluators.policies.matchbox_store import PLAYS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--show", action="store_true", help="print the boxes that the engine plays from")
    add("--log", metavar="FILE", help="keep the games, and write them as records")
    add("--play", choices=PLAYS, help="how the engine picks a token from now on; at first majority")
