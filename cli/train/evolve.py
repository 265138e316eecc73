"""Evolve a neural net by playing games, with no gradients.

With no budget, the default recipe runs for 5 minutes and the classic one for 64 generations. The
same command resumes from FILE, and with a larger budget it trains on.

example:
  anyply train evolve --game draughts --out net.npz --minutes 5 --plot net.png
  anyply --game draughts --option Evaluator=net.npz
"""

import argparse

from ...evaluators.net.layers import ACTIVATIONS


def layer_sizes(text: str) -> list[int]:
    return [int(size) for size in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--generations", type=int, metavar="N", help="stop after so many")
    add("--recipe", choices=("strategy", "classic"), help="default: strategy")
    add("--start", nargs="+", metavar="FILE", help="saved nets; `net` is the shipped")
    add("--plot", metavar="FILE", help="draw the best nets' scores: .png, .svg or .pdf")
    add = parser.add_argument_group("tuning (defaults: strategy's, then classic's)").add_argument
    add("--layers", type=layer_sizes, metavar="N,N", help="the hidden layers' sizes (64; 32)")
    add("--activation", choices=ACTIVATIONS, help="(relu)")
    add("--population", type=int, metavar="N", help="(8; 32)")
    add("--opponent", metavar="EVALUATOR", help="to train and test against (squares; material)")
    add("--depth", type=int, metavar="N", help="of each search (2; 1)")
    add("--history", type=int, metavar="N", help="classic: boards seen (2)")
