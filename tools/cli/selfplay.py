"""Add self-play games, with the search's score for each move, to a data set.

Without --minutes or --games it plays for 3 minutes. Games are stored every 20 seconds, and each
run adds new ones. `anyply train nnue` and `anyply train regression` read them with --data.

example:
  anyply selfplay --game draughts --out games --minutes 10
  anyply train nnue --game draughts --data games --out net.npz
"""

from ...base.arguments import FileName
from ...base.errors import counted
from ...base.settings import FOLDER, setting
from ..training.selfplay.run import SelfPlaySettings, add_self_play
from .progress import reported


class SelfPlayFlags(SelfPlaySettings):
    out: FileName = setting(FOLDER, "the data set")


def run(settings: SelfPlayFlags) -> None:
    with reported(settings) as bar:
        dataset = add_self_play(settings)
    if bar.last:
        print(f"added {bar.last.note}")
    print(f"{settings.out} holds {counted(dataset.games, 'game')}, {dataset.positions:,} positions")
