"""Evolve a neural net by playing games, with no gradients.

With no budget, the default recipe runs for 5 minutes and the classic one for 64 generations. The
same command resumes from FILE, and with a larger budget it trains on.

example:
  anyply train evolve --game draughts --out net.npz --minutes 5 --plot net.png
  anyply --game draughts --option Evaluator=net.npz
"""

import argparse

from ...base.files import user_path
from ...base.outputs import clear_other_kind
from ...evaluators.net.layers import ACTIVATIONS, MAX_HIDDEN_LAYERS, MAX_UNITS, are_layer_sizes
from ...evaluators.policies.move_net import MAX_HISTORY
from ...evaluators.registry import evaluator_files, shipped_path
from ...evaluators.weights import weights_kind
from ...jit.call import compile_all
from ...training.budget import Budget
from ..arguments import UsageError, at_least, require_output
from ..plots import Curve, plot_path, save_plot
from ..progress import Progress
from ..training_run import workers_for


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
    add("--plot", metavar="FILE", help="draw the best nets' scores: .png, .svg or .pdf")
    add = parser.add_argument_group("tuning (defaults: strategy's, then classic's)").add_argument
    add("--layers", type=layer_sizes, metavar="N,N", help="the hidden layers' sizes (64; 32)")
    add("--activation", choices=ACTIVATIONS, help="(relu)")
    add("--population", type=at_least(1, 4096), metavar="N", help="(8; 32)")
    add("--opponent", metavar="EVALUATOR", help="to train and test against (squares; material)")
    add("--depth", type=at_least(1, 12), metavar="N", help="of each search (2; 1)")
    add("--history", type=at_least(1, MAX_HISTORY), metavar="N", help="classic: boards seen (2)")


def run(args: argparse.Namespace) -> int:
    from ...training.evolution.recipe import Settings
    from ...training.evolution.run import Evolution  # here, since scipy is slow to import

    game = args.loaded_game
    choices = {name: value for name in (*Settings._fields, "seed") if (value := vars(args)[name])}
    starts = [shipped_path(game, name) if name == "net" else user_path(name) for name in args.start]
    reads = [*starts, *evaluator_files(game, args.opponent)]
    kind = weights_kind(game, "net", "move_net")
    require_output(args, args.out, kind, reads)
    plot = plot_path(args, reads)
    clear_other_kind(args.out, kind)
    evolution = Evolution(game, args.out, choices, args.fresh_seed, starts, args.command)
    recipe, settings = evolution.recipe, evolution.recipe.settings
    if settings.recipe != "classic" and settings.history != 1:
        raise UsageError("--history is for --recipe classic")

    limits = args.games, args.minutes, args.generations
    budget = Budget.of(*limits) if any(limits) else recipe.default_budget
    opponent = f"{settings.opponent} at depth {settings.depth}"
    with (
        workers_for(args) as workers,
        Progress("evolving", 1000, 1000 * evolution.share_used(budget)) as progress,
    ):
        if evolution.scores:
            progress.say(f"resuming {args.out} after generation {len(evolution.scores):,}")
        compile_all(recipe.calls(), progress.say)
        for best in evolution.generations(budget, workers):
            number, score = len(evolution.scores), evolution.scores[-1]
            progress.update(1000 * evolution.share_used(budget), f"{evolution.games:,} games")
            progress.say(f"generation {number}: {best} leads, {score:.0%} against {opponent}")
        score = evolution.finish(workers)
    print(
        f"wrote {args.out}: {len(evolution.scores):,} generations, {evolution.games:,} games,"
        f" seed {recipe.seed}; it scores {score:.0%} against {opponent}"
    )
    if plot:
        percents = [100 * score for score in evolution.scores]
        curve = Curve("best net", range(1, len(percents) + 1), percents)
        save_plot(plot, {f"score against {opponent} (%)": [curve]}, game.spec, "generation")
    return 0
