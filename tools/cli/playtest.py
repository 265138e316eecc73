"""Find out whether a game is fair, decisive and deep, with no training. It takes a minute.

It says whether the first player has an advantage, how many games are drawn, how long they are, how
many moves there are to choose from, whether more thought wins, which first moves are best, and who
wins with perfect play, if that can be proven in the time.

example:
  anyply playtest --game examples/hex.py:size=5 --plot hex.png
"""

import contextlib
import json
import sys

from ...base.results import Summary
from ...base.settings import SWITCH, setting
from ..arena.run import MatchInterrupt
from ..playtest.run import PlaytestSettings, run_playtest
from .progress import reported


class PlaytestFlags(PlaytestSettings):
    json: bool = setting(SWITCH, "print the result as one JSON object", default=False)


def run(settings: PlaytestFlags) -> int:
    code = 0
    try:
        with contextlib.redirect_stdout(sys.stderr), reported(settings, first_line_after=10):
            result: Summary = run_playtest(settings)
    except MatchInterrupt as interrupt:
        result, code = interrupt.result, 130
    print(json.dumps(result) if settings.json else result)
    return code
