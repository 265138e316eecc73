"""The flags that `play` and `board` share."""

from ...base.errors import usage_errors
from ...base.results import Listener
from ...base.settings import ANYTHING, setting, whole_from
from ...search.settings import EngineSettings
from ..playing.opponent import DEFAULT_LEVEL, GameSetup, set_up_game
from .progress import ProgressBar, notify

_SIDES = "first (the default), second, a colour, random, both for two people, or none"


class OpponentSettings(EngineSettings):
    side: str = setting(ANYTHING, f"yours: {_SIDES}", default="first")
    level: str | None = setting(
        ANYTHING, f"from 1 to 10, which is full strength; default {DEFAULT_LEVEL}", default=None
    )
    evaluator: str | None = setting(
        ANYTHING, "a name, a file, matchbox-easy or matchbox-hard", default=None
    )
    movetime: int = setting(whole_from(1), "level 10's", default=1000, metavar="MS")
    fen: str | None = setting(ANYTHING, "start from here", default=None, metavar="POSITION")

    def game_setup(self) -> GameSetup:
        flags = {"Evaluator": self.evaluator, "Level": self.level}
        options = self.option_texts() | {name: value for name, value in flags.items() if value}
        with usage_errors(), ProgressBar() as bar:
            return set_up_game(options, self.side, self.fen, Listener(bar.show, notify))
