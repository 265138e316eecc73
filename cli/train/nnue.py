"""Fit an efficiently updated net to self-play by gradient descent, in rounds.

Each round plays, fits, and tests the new net against the best so far, and the winner plays on.
With no budget it trains for 3 minutes. The same command resumes from FILE.checkpoint, and with a
larger budget it trains on.

example:
  anyply train nnue --game draughts --out mine.npz --minutes 5 --plot mine.png
  anyply --game draughts --option Evaluator=mine.npz
"""

import argparse

from ..training_run import add_data_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_data_argument(parser)
    add("--rounds", type=int, metavar="N", help="stop after N; with --data, 1 only fits")
    add("--start", metavar="EVALUATOR", help="plays until a net beats it; default: the game's own")
    add("--plot", metavar="FILE", help="draw the errors and match scores: .png, .svg or .pdf")
    searches, meaning = ("auto", "alphabeta", "mcts"), "the search that the weights ask for"
    add("--search", choices=searches, help=f"{meaning}; auto plays a match")
    add = parser.add_argument_group("tuning, with defaults that suit the game").add_argument
    add("--units", type=int, metavar="N", help="for each view: a power of two")
    add("--nodes", type=int, metavar="N", help="a move's search stops deepening after N")
    add("--epochs", type=int, metavar="N", help="passes over the games in a round")
    add("--blend", type=float, metavar="SHARE", help="labels: 0 is the search, 1 the result")
    add("--match", type=int, metavar="N", help="the most games of a round's test")
