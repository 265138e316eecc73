"""Test the game or evaluator in a Python file, with bounds checks on, and say what is wrong.

example:
  anyply check examples/connect_four.py
  anyply check examples/centre_evaluator.py --game examples/connect_four.py
"""

import os

from ...base.settings import ANYTHING, SEED, Settings, setting
from ...search.settings import GAME_HELP
from ..check import check_plugin


class CheckSettings(Settings):
    file: str = setting(
        ANYTHING, "or any game, with parameters as --game", is_bare=True, metavar="FILE.py"
    )
    game: str | None = setting(ANYTHING, GAME_HELP, default=None)
    seed: int = setting(SEED, "of the random games", default=1)


def run(settings: CheckSettings) -> None:
    os.environ["ANYPLY_BOUNDS_CHECK"] = "1"
    for line in check_plugin(settings.file, settings.game, settings.seed):
        print(line, flush=True)
