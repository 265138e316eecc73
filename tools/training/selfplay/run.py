"""`anyply.selfplay`."""

import contextlib
import math
import time
from pathlib import Path

from ....base.arguments import FileName, argument, command_or
from ....base.errors import counted, usage_errors
from ....base.outputs import hold_output
from ....base.settings import FOLDER, choice_of, library_function, setting, whole_from
from ....evaluators.nnue.quantised import SEARCHES
from ....evaluators.registry import EvaluatorSource
from ....jit.call import compile_all
from ..settings import DEFAULT_MINUTES, EVALUATOR, NODES_HELP, PlayingSettings
from .dataset import Dataset, claim_folder
from .generate import SelfPlay, add_games


class SelfPlaySettings(PlayingSettings):
    games: int | None = setting(whole_from(1), "play so many games", default=None, kw_only=False)
    out: FileName | None = setting(FOLDER, "the data set", default=None)
    nodes: int | None = setting(whole_from(1), NODES_HELP, default=None)
    evaluator: EvaluatorSource = setting(EVALUATOR, "default: the game's own", default="auto")
    search: str = setting(
        choice_of(SEARCHES),
        "with mcts or a policy net, --nodes counts simulations",
        default="alphabeta",
    )
    opening_plies: int | None = setting(
        whole_from(1), "games begin with up to so many random moves", default=None
    )


def add_self_play(settings: SelfPlaySettings) -> Dataset:
    """Play games with a small search for each move, and return them as a data set.

    It plays so many `games`, or for so many `minutes`; with neither, for 3. A move's search stops
    deepening after `nodes`. With `out`, the games are added to that folder, and the data set has
    all that the folder holds. A seed gives the same games on any number of workers.
    """
    listener, count, seed = settings.listener, settings.games, settings.seed or settings.fresh_seed
    folders = [] if settings.out is None else [Path(settings.out)]
    seconds = math.inf if count else 60 * (settings.minutes or DEFAULT_MINUTES)
    with settings.workers() as workers, contextlib.ExitStack() as held:
        with usage_errors():
            self_play = SelfPlay.for_dataset(
                settings.game, settings.evaluator, settings.nodes, seed, settings.opening_plies
            )
        self_play.search = settings.search
        for folder in folders:
            claim_folder(folder)
            # Runs may share a folder, but two with one seed would each add the same games.
            remedy = f"give another {argument('seed')}"
            held.enter_context(hold_output(folder / f"seed-{seed}", remedy))
        dataset = Dataset(folders, settings.loaded_game, listener.say)
        compile_all([self_play.call], listener.say)
        began, played, positions = time.monotonic(), 0, 0
        added = add_games(
            dataset, self_play, workers, count, seconds, command_or("anyply.selfplay")
        )
        with contextlib.closing(added):  # which stores the last games, after Ctrl-C too
            for found in added:
                played += len(found.lengths)
                positions += len(found.moves) - len(found.lengths)
                spent = time.monotonic() - began
                note = f"{counted(played, 'game')}, {positions:,} positions, {spent:.0f} s"
                done = played if count else min(spent, seconds)
                listener.update("playing", done, count or seconds, note)
    return dataset


selfplay = library_function("selfplay", SelfPlaySettings, add_self_play)
