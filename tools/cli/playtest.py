"""Find out whether a game is fair, decisive and deep, with no training. It takes a minute.

It says whether the first player has an advantage, how many games are drawn, how long they are, how
many moves there are to choose from, whether more thought wins, which first moves are best, and who
wins with perfect play, if that can be proven in the time.

example:
  anyply playtest --game examples/hex.py:size=5 --plot hex.png
"""

from ..playtest.run import PlaytestSettings, run_playtest
from .printing import Printing, print_result


class PlaytestFlags(PlaytestSettings, Printing):
    pass


def run(settings: PlaytestFlags) -> int:
    return print_result(run_playtest, settings, first_line_after=10)
