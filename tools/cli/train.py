"""Train an evaluator for any game. Each kind has its own --help.

example:
  anyply train regression --game othello --out mine.npz --minutes 3
  anyply --game othello --option Evaluator=mine.npz
"""

from ..training.settings import KINDS, TrainingSettings  # noqa: F401 - `main` reads KINDS
from ..training.train import run_training
from .progress import reported


def run(settings: TrainingSettings) -> None:
    with reported(settings):
        result = run_training(settings)
    print(result)
