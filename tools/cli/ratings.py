"""Rate the players of match folders and record files on one scale. A name is one player.

Given one match's folder, it also prints that match's result.

example:
  anyply ratings deep-v-shallow games.ggf --anchor shallow=1500
"""

from ..arena.rating_list import RatingSettings, rate
from .printing import Printing, print_result


class RatingFlags(RatingSettings, Printing):
    pass


def run(settings: RatingFlags) -> int:
    return print_result(rate, settings, first_line_after=20)
