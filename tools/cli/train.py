"""Train an evaluator for any game. Each kind has its own --help.

example:
  anyply train regression --game othello --out mine.npz --minutes 3
  anyply --game othello --option Evaluator=mine.npz
"""

import json
from typing import Any

from ...base.settings import SWITCH, Settings, setting
from ..training import settings as training
from ..training.train import run_training
from .progress import reported


class Printing(Settings):
    json: bool = setting(SWITCH, "print the result as one JSON object", default=False)


# `main` gives each kind a parser.
KINDS = {
    kind: type(base.__name__, (base, Printing), {"__doc__": base.__doc__})
    for kind, base in training.KINDS.items()
}


def run(settings: Any) -> None:
    with reported(settings):
        result = run_training(settings)
    print(json.dumps(result) if settings.json else result)
