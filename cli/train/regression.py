"""Fit a linear model over squares and patterns to self-play or your records, in rounds.

Without --minutes or --games it trains for 3 minutes, or on all the records. The same command
resumes from FILE.checkpoint, and with a larger budget it trains on.

example:
  anyply train regression --game othello --out mine.npz --minutes 3 --plot mine.png
  anyply --game othello --option Evaluator=mine.npz
"""

import argparse

from ..training_run import add_data_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--recipe", choices=("rounds", "classic"), help="classic: five simple players' 250 games")
    add("--records", nargs="+", metavar="FILE", help="learn from these games, not from self-play")
    add_data_argument(parser)
    add("--plot", metavar="FILE", help="draw the errors: .png, .svg or .pdf")
    add("--start", metavar="EVALUATOR", help="prior and closing opponent; default: a table")
    add("--match", type=int, metavar="N", help="games of the closing match (200)")
    add = parser.add_argument_group("tuning, with defaults that suit the game").add_argument
    add("--features", choices=("patterns", "squares"), help="squares: no patterns")
    add("--stages", type=int, metavar="N", help="sets of weights, which phases blend")
    add("--nodes", type=int, metavar="N", help="a move's search stops deepening after N")
    add("--explore", type=float, metavar="SHARE", help="of the moves that are random")
    add("--blend", type=float, metavar="SHARE", help="labels: 0 is the search, 1 the result")
    add("--ridge", type=float, metavar="X", help="the pull of each weight to its prior")
    add("--smoothing", type=float, metavar="X", help="the pull between neighbouring stages")
