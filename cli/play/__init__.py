"""Play any game in the terminal, against the engine or another person.

At the prompt, type a move, or hint, undo, save, level N, resign, rematch, help or quit.

examples:
  anyply play --game draughts --side black --level 3
  anyply play --game bachet:stones=21,take=3 --evaluator matchbox-hard
"""

import contextlib
import sys

from rich.console import Console

from ...base.settings import SWITCH, setting
from ...search.limits import Limits
from ..opponent import OpponentSettings
from .session import Session


class PlaySettings(OpponentSettings):
    no_colour: bool = setting(SWITCH, "plain text", default=False, aliases=("--no-color",))


SETTINGS = PlaySettings


def run(settings: PlaySettings) -> int:
    setup = settings.game_setup()
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 - it gives `input` line editing and a history
    console = Console(soft_wrap=True)
    if settings.no_colour or console.no_color or not console.encoding.startswith("utf"):
        console = Console(soft_wrap=True, color_system=None)
    Session(setup, Limits(movetime=settings.movetime / 1000), console).run()
    return 0
