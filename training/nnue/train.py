"""`anyply.train("nnue", ...)`: the training, its report and its plot."""

import math
from collections.abc import Sequence
from pathlib import Path

from ...base.arguments import FileName, one_of, optional_whole, share, whole
from ...base.plots import Curve, save_plot
from ...base.results import Fields
from ...evaluators.registry import EvaluatorSource, evaluator_files
from ...evaluators.weights import weights_kind
from ..budget import Budget
from ..checkpoint import CheckpointFolder
from ..run import DEFAULT_MINUTES, Output, Run, TrainingResult, training_result
from ..selfplay.run import DataSources, data_folders
from .trainer import Recipe, Round, Trainer

_DEFAULTS = Recipe(seed=0)


def train(
    run: Run,
    out: Output,
    data: DataSources = (),
    rounds: int | None = None,
    start: EvaluatorSource = _DEFAULTS.start,
    plot: FileName | None = None,
    units: int | None = None,
    nodes: int | None = None,
    epochs: int = _DEFAULTS.epochs,
    blend: float = _DEFAULTS.blend,
    match: int = _DEFAULTS.match,
    search: str = _DEFAULTS.search,
) -> TrainingResult:
    game, listener, rounds = run.game, run.listener, optional_whole("rounds", rounds, 1)
    recipe = _DEFAULTS._replace(
        start=start,
        units=optional_whole("units", units, 8, 512),
        nodes=optional_whole("nodes", nodes, 1),
        epochs=whole("epochs", epochs, 1, 1000),
        blend=share("blend", blend),
        match=whole("match", match, 2),
        search=one_of("search", search, ("auto", "alphabeta", "mcts")),
    )
    reads, checkpoint = evaluator_files(game, start), CheckpointFolder(out.path, game)
    out.claim(weights_kind(game, "nnue"), reads)
    plotted, folders = out.claim_plot(plot, reads), data_folders(data, checkpoint)
    recipe = recipe._replace(seed=run.seed or checkpoint.seed() or run.fresh_seed)
    minutes = run.minutes or (None if run.games or rounds else DEFAULT_MINUTES)
    budget = Budget.of(run.games, minutes, rounds)
    with checkpoint.held(), run.workers() as workers:
        trainer = Trainer(run.source, recipe, out.path, folders, listener.say)

        def on_progress(note: str) -> None:
            used = Budget(trainer.games, trainer.seconds, len(trainer.rounds))
            listener.update("training", *budget.progress(used), note)

        try:
            for found in trainer.train(budget, workers, run.command, on_progress):
                listener.say(f"round {len(trainer.rounds)}: {_describe(found)}")
                _plot(run, plotted, trainer.rounds)
        except KeyboardInterrupt:
            listener.say("interrupted; the games are kept, and the same command resumes")
            raise
    _plot(run, plotted, trainer.rounds)
    winners = [number for number, found in enumerate(trainer.rounds, 1) if found.is_best]
    which = f"the net of round {winners[-1]}" if winners else "no net has beaten the start yet"
    saved = trainer.rounds[(winners or [0])[-1] - 1]
    text = f"wrote {out.path}: {which}; {_describe(saved)}"
    rows = [Fields(found._asdict(), score=found.results.score) for found in trainer.rounds]
    tested = Fields(
        opponent="the best before it", games=saved.results.games, score=saved.results.score
    )
    return training_result(
        "nnue", run, out, text, recipe.seed, trainer.games, rounds=rows, match=tested
    )


def _plot(run: Run, plot: Path | None, rounds: Sequence[Round]) -> None:
    if not plot:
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
    save_plot(plot, panels, run.game.spec, "positions")


def _describe(found: Round) -> str:
    held_out = "" if found.held_out_error is None else f", held out {found.held_out_error:.4f}"
    return (
        f"{found.games:,} new games, {found.positions:,} positions in all, {found.seconds:.0f} s;"
        f" error {found.fitted_error:.4f}{held_out}; against the best before it, {found.results}"
    )
