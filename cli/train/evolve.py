"""Evolve a neural net by playing games, with no gradients.

With no budget, the default recipe runs for 5 minutes and the classic one for 64 generations. The
same command resumes from FILE, and with a larger budget it trains on.

example:
  anyply train evolve --game draughts --out net.npz --minutes 5 --plot net.png
  anyply --game draughts --option Evaluator=net.npz
"""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.files import user_path
from ...base.outputs import clear_other_kind
from ...evaluators.net.layers import ACTIVATIONS, MAX_HIDDEN_LAYERS, MAX_UNITS, are_layer_sizes
from ...evaluators.policies.move_net import MAX_HISTORY
from ...evaluators.registry import evaluator_files, shipped_path
from ..arguments import UsageError, at_least, require_output
from ..plots import Curve, plot_path, save_plot
from ..progress import Progress
from ..training_run import workers_for

if TYPE_CHECKING:
    from ...training.evolution.run import Budget, Evolution

_DEFAULT_MINUTES, _CLASSIC_GENERATIONS = 5, 64


def layer_sizes(text: str) -> list[int]:
    sizes = [int(size) for size in text.split(",")]
    if not are_layer_sizes(sizes):
        raise argparse.ArgumentTypeError(
            f"give up to {MAX_HIDDEN_LAYERS} sizes from 1 to {MAX_UNITS}, such as 32,16, not {text}"
        )
    return sizes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--generations", type=at_least(1), metavar="N", help="stop after so many")
    add("--recipe", choices=("strategy", "classic"), help="default: strategy")
    add("--start", nargs="+", default=[], metavar="FILE", help="saved nets; `net` is the shipped")
    add("--plot", metavar="FILE", help="draw the leaders' scores: .png, .svg or .pdf")
    add = parser.add_argument_group("tuning (defaults: strategy's, then classic's)").add_argument
    add("--layers", type=layer_sizes, metavar="N,N", help="the hidden layers' sizes (64; 32)")
    add("--activation", choices=ACTIVATIONS, help="(relu)")
    add("--population", type=at_least(1, 4096), metavar="N", help="(8; 32)")
    add("--opponent", metavar="EVALUATOR", help="yardstick and partner (squares; material)")
    add("--depth", type=at_least(1, 12), metavar="N", help="of each search (2; 1)")
    add("--history", type=at_least(1, MAX_HISTORY), metavar="N", help="classic: boards seen (2)")


def run(given: argparse.Namespace) -> int:
    from ...evaluators.weights import weights_kind
    from ...training.evolution.recipe import Settings
    from ...training.evolution.run import Evolution

    game = given.loaded_game
    choices = {name: value for name in (*Settings._fields, "seed") if (value := vars(given)[name])}
    starts = [
        shipped_path(game, name) if name == "net" else user_path(name) for name in given.start
    ]
    reads = [*starts, *evaluator_files(game, given.opponent)]
    kind = weights_kind(game, "net", "move_net")
    require_output(given, given.out, kind, reads)
    plot = plot_path(given, reads)
    clear_other_kind(given.out, kind)
    evolution = Evolution(game, given.out, choices, given.fresh_seed, starts, given.command)
    settings = evolution.recipe.settings
    if settings.recipe != "classic" and settings.history != 1:
        raise UsageError("--history is for --recipe classic")
    yardstick = f"{settings.opponent} at depth {settings.depth}"
    score = _evolve(evolution, given, yardstick)
    print(
        f"wrote {given.out}: {len(evolution.scores):,} generations, {evolution.games:,} games,"
        f" seed {evolution.recipe.seed}; it scores {score:.0%} against {yardstick}"
    )
    if plot:
        _plot(plot, evolution.scores, game.spec, yardstick)
    return 0


def _budget(given: argparse.Namespace, recipe: str) -> "Budget":
    from ...training.evolution.run import Budget

    limits = given.generations, given.games, given.minutes and 60 * given.minutes
    if any(limits):
        return Budget._make(limit or math.inf for limit in limits)
    if recipe == "classic":
        return Budget(generations=_CLASSIC_GENERATIONS)
    return Budget(seconds=60 * _DEFAULT_MINUTES)


def _evolve(evolution: "Evolution", given: argparse.Namespace, yardstick: str) -> float:

    budget = _budget(given, evolution.recipe.settings.recipe)
    with (
        workers_for(given) as workers,
        Progress("evolving", 1000, 1000 * evolution.share_used(budget)) as progress,
    ):
        if evolution.scores:
            progress.say(f"resuming {given.out} after generation {len(evolution.scores):,}")
        if failure := evolution.compile():
            progress.say(f"warning: slow, since this does not compile: {failure}")
        for number, leader, score in evolution.generations(budget, workers):
            progress.update(1000 * evolution.share_used(budget), f"{evolution.games:,} games")
            progress.say(f"generation {number}: {leader} leads, {score:.0%} against {yardstick}")
        return evolution.finish(workers)


def _plot(path: Path, scores: list[float], game: str, yardstick: str) -> None:
    curve = Curve("leader", range(1, len(scores) + 1), [100 * score for score in scores])
    save_plot(path, {f"score against {yardstick} (%)": [curve]}, game, "generation")
