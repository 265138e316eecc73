"""Train an evaluator for any game. Each kind has its own --help.

example:
  anyply train regression --game othello --out mine.npz --minutes 3
  anyply --game othello --option Evaluator=mine.npz
"""

import argparse
import importlib
import pkgutil

from ...training.train import train
from ..arguments import add_force_argument
from ..main import help_parts
from ..progress import ProgressBar, say
from ..training_run import add_run_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Each module of this folder has the help and the flags of a kind of training."""
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="KIND")
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f".{found.name}", __package__)
        parts = help_parts(module.__doc__)
        kind = kinds.add_parser(found.name, help=parts["description"].partition("\n")[0], **parts)
        add_run_arguments(kind)
        kind.add_argument("--out", required=True, metavar="FILE", help="the result")
        add_force_argument(kind)
        module.add_arguments(kind)


def run(args: argparse.Namespace) -> int:
    with ProgressBar() as bar:
        result = train(**vars(args), progress=bar.show, notify=say)
    print(result)
    return 0
