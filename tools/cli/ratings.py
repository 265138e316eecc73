"""Rate the players of match folders and record files on one scale. A name is one player.

Given one match's folder, it also prints that match's result.

example:
  anyply ratings deep-v-shallow games.ggf --anchor shallow=1500
"""

import json

from ...base.settings import SWITCH, setting
from ..arena.rating_list import RatingSettings, rate
from .progress import reported


class RatingFlags(RatingSettings):
    json: bool = setting(SWITCH, "print the result as one JSON object", default=False)


def run(settings: RatingFlags) -> None:
    with reported(settings, first_line_after=20):
        result = rate(settings)
    print(json.dumps(result) if settings.json else result)
