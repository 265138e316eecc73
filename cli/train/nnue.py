"""Fit an efficiently updated net to self-play by gradient descent, in rounds.

Each round plays, fits, and tests the new net against the best so far, and the winner plays on.
With no budget it trains for 3 minutes. The same command resumes from FILE.checkpoint, and with a
larger budget it trains on.

example:
  anyply train nnue --game draughts --out mine.npz --minutes 5 --plot mine.png
  anyply --game draughts --option Evaluator=mine.npz
"""

import argparse
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...evaluators.registry import evaluator_files
from ..arguments import at_least, require_output, share
from ..plots import Curve, plot_path, save_plot
from ..progress import Progress
from ..training_run import add_data_argument, require_data, workers_for

if TYPE_CHECKING:
    from ...training.nnue.trainer import Round

_DEFAULT_MINUTES = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_data_argument(parser)
    add("--rounds", type=at_least(1), metavar="N", help="stop after N; with --data, 1 only fits")
    add("--start", metavar="EVALUATOR", help="plays until a net beats it; default: the game's own")
    add("--plot", metavar="FILE", help="draw the errors and match scores: .png, .svg or .pdf")
    add = parser.add_argument_group("tuning, with defaults that suit the game").add_argument
    add("--units", type=at_least(8, 512), metavar="N", help="for each view: a power of two")
    add("--nodes", type=at_least(1), metavar="N", help="a move's search stops deepening after N")
    add("--epochs", type=at_least(1, 1000), metavar="N", help="passes over the games in a round")
    add("--blend", type=share, metavar="SHARE", help="labels: 0 is the search, 1 the result")
    add("--match", type=at_least(2), metavar="N", help="the most games of a round's test")


def run(given: argparse.Namespace) -> int:
    from ...evaluators.weights import weights_kind
    from ...training.budget import Budget
    from ...training.checkpoint import CheckpointFolder
    from ...training.nnue.trainer import Recipe, Trainer

    game = given.loaded_game
    reads = evaluator_files(game, given.start or "auto")
    require_output(given, given.out, weights_kind(game, "nnue"), reads)
    given.plot = plot_path(given, reads)
    require_data(given.data)
    checkpoint = CheckpointFolder(given.out, game)
    choices = {name: vars(given)[name] for name in Recipe._fields if vars(given)[name] is not None}
    choices["seed"] = given.seed or checkpoint.seed() or given.fresh_seed
    recipe = Recipe(**choices)
    minutes = given.minutes or (None if given.games or given.rounds else _DEFAULT_MINUTES)
    budget = Budget.of(given.games, minutes, given.rounds)
    total = given.games or given.rounds or budget.seconds
    with checkpoint.held(), workers_for(given) as workers, Progress("training", total) as progress:
        trainer = Trainer(given.game, recipe, given.out, given.data, progress.say)

        def on_progress(note: str) -> None:
            done = len(trainer.rounds) if given.rounds else trainer.seconds
            progress.update(trainer.games if given.games else done, note)

        try:
            for found in trainer.train(budget, workers, given.command, on_progress):
                progress.say(f"round {len(trainer.rounds)}: {_describe(found)}")
                _plot(given, trainer.rounds)
        except KeyboardInterrupt:
            progress.say("interrupted; the games are kept, and the same command resumes")
            raise
    _plot(given, trainer.rounds)
    winners = [number for number, found in enumerate(trainer.rounds, 1) if found.is_best]
    which = f"the net of round {winners[-1]}" if winners else "no net has beaten the start yet"
    print(f"wrote {given.out}: {which}; {_describe(trainer.rounds[(winners or [0])[-1] - 1])}")
    return 0


def _describe(found: "Round") -> str:
    held_out = "" if found.held_out_error is None else f", held out {found.held_out_error:.4f}"
    return (
        f"{found.games:,} new games, {found.positions:,} positions in all, {found.seconds:.0f} s;"
        f" error {found.fitted_error:.4f}{held_out}; against the best before it, {found.results}"
    )


def _plot(given: argparse.Namespace, rounds: Sequence["Round"]) -> None:
    if not given.plot:
        return
    positions = [found.positions for found in rounds]
    held_out = [math.nan if it.held_out_error is None else it.held_out_error for it in rounds]
    errors = [
        Curve("fitted", positions, [found.fitted_error for found in rounds]),
        Curve("held out", positions, held_out),
    ]
    estimates = [found.results.estimate for found in rounds]
    band = [100 * it.low for it in estimates], [100 * it.high for it in estimates]
    scores = [Curve("new net", positions, [100 * it.score for it in estimates], band)]
    panels = {"root mean square error": errors, "% against the best before it": scores}
    save_plot(given.plot, panels, given.loaded_game.spec, "positions")
