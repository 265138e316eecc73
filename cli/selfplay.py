"""Add self-play games, with the search's score for each move, to a data set.

Without --minutes or --games it plays for 3 minutes. Games are stored every 20 seconds, and each
run adds new ones. `anyply train nnue` and `anyply train regression` read them with --data.

example:
  anyply selfplay --game draughts --out games --minutes 10
  anyply train nnue --game draughts --data games --out net.npz
"""

import argparse
import math
import time

from ..base.files import user_path
from .arguments import at_least
from .progress import Progress
from .training_run import add_run_arguments, prepare_run, require_folder, workers_for

_DEFAULT_MINUTES = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    add = parser.add_argument
    add("--out", required=True, type=user_path, metavar="DIR", help="the data set")
    add("--nodes", type=at_least(1), metavar="N", help="a move's search stops deepening after N")
    add("--evaluator", default="auto", metavar="E", help="default: the game's own")


def run(given: argparse.Namespace) -> int:
    from ..jit.call import compile_all
    from ..training.selfplay.dataset import Dataset
    from ..training.selfplay.generate import SelfPlay, add_games

    prepare_run(given)
    seconds = math.inf if given.games else 60 * (given.minutes or _DEFAULT_MINUTES)
    with workers_for(given) as workers, Progress("playing", given.games or seconds) as progress:
        seed = given.seed or given.fresh_seed
        self_play = SelfPlay.for_dataset(given.game, given.evaluator, given.nodes, seed)
        require_folder(given.out)
        dataset = Dataset([given.out], given.loaded_game, progress.say)
        compile_all([self_play.call], progress.say)
        began = time.monotonic()
        games = positions = 0
        for found in add_games(dataset, self_play, workers, given.games, seconds, given.command):
            games, positions = games + len(found.lengths), positions + len(found.moves)
            spent = time.monotonic() - began
            note = f"{games:,} games, {positions:,} positions, {spent:.0f} s"
            progress.update(games if given.games else spent, note)
    print(f"added {note}")
    print(f"{given.out} holds {dataset.games:,} games, {dataset.positions:,} positions")
    return 0
