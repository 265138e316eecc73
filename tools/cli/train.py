"""Train an evaluator for any game. Each kind has its own --help.

example:
  anyply train regression --game othello --out mine.npz --minutes 3
  anyply --game othello --option Evaluator=mine.npz
"""

from typing import Any

from ..training import settings as training
from ..training.train import run_training
from .printing import Printing, print_result

# `main` gives each kind a parser.
KINDS = {
    kind: type(base.__name__, (base, Printing), {"__doc__": base.__doc__})
    for kind, base in training.KINDS.items()
}


def run(settings: Any) -> int:
    return print_result(run_training, settings)
