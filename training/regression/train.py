"""`anyply.train("regression", ...)`: the training, its plot and its closing match."""

import functools
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...base.arguments import (
    FileName,
    argument,
    file_names,
    one_of,
    positive,
    share,
    whole,
)
from ...base.errors import UsageError, counted
from ...base.files import user_path
from ...base.outputs import FileKind, claim_output
from ...base.plots import Curve, save_plot
from ...base.results import Fields
from ...evaluators.registry import EvaluatorSource, evaluator_files
from ...evaluators.weights import weights_kind, write_weights
from ...parallel.jobs import Workers, usable_cores
from ...search.limits import Limits
from ..budget import Budget
from ..checkpoint import CheckpointFolder
from ..run import DEFAULT_MINUTES, Output, Run, TrainingResult, training_result
from ..selfplay.run import DataSources, data_folders
from ..trial import Trial, engine
from .classic import GAMES, Tournament, train_classic
from .recipe import Recipe
from .trainer import Trainer

TIME_SHARE = 0.04  # of the time limit, for the closing match


class _Trained(NamedTuple):
    text: str
    seed: int
    games: int
    rounds: list[Fields]
    match: Trial


def train(
    run: Run,
    out: Output,
    recipe: str = "rounds",
    records: FileName | Sequence[FileName] = (),
    data: DataSources = (),
    plot: FileName | None = None,
    start: EvaluatorSource | None = None,
    match: int = 200,
    features: str | None = None,
    stages: int | None = None,
    nodes: int | None = None,
    explore: float | None = None,
    blend: float | None = None,
    ridge: float | None = None,
    smoothing: float | None = None,
) -> TrainingResult:
    game, is_classic = run.game, one_of("recipe", recipe, ("rounds", "classic")) == "classic"
    match, files = whole("match", match, 0), file_names("records", records)
    checks: dict[str, tuple[object, Callable[[str, object], object]]] = {
        "features": (features, functools.partial(one_of, choices=("patterns", "squares"))),
        "stages": (stages, functools.partial(whole, least=1, most=16)),
        "nodes": (nodes, functools.partial(whole, least=1)),
        "explore": (explore, share),
        "blend": (blend, share),
        "ridge": (ridge, positive),
        "smoothing": (smoothing, positive),
    }
    tuning = {name: check(name, it) for name, (it, check) in checks.items() if it is not None}
    _check_sources(files, data not in ((), []), is_classic, list(tuning))
    reads: list[str | Path] = [*files, *evaluator_files(game, start)]
    checkpoint = CheckpointFolder(out.path, game)
    out.claim(weights_kind(game, "regression"), reads)
    # Their contents are not checked here, since resuming does that with a better message.
    for file in [] if is_classic else sorted(checkpoint.folder.glob("*.npz")):
        claim_output(file, FileKind("checkpoint", (".npz",), lambda _: None), reads, out.force)
    plotted = out.claim_plot(plot, reads)
    folders = data_folders(data, checkpoint)  # last, since it makes the folder

    minutes = run.minutes or (None if run.games or files or is_classic else DEFAULT_MINUTES)
    total = Budget.of(run.games, minutes)
    budget = total._replace(seconds=total.seconds * (1 - TIME_SHARE * bool(match)))
    with run.workers() as workers:
        if is_classic:
            trained = _train_classic(run, out, start, budget, workers, plotted)
        else:
            seed = run.seed or checkpoint.seed() or run.fresh_seed
            chosen = Recipe.for_game(
                game, dict(tuning, seed=seed, start=start, records=files or None)
            )
            with checkpoint.held():
                trained = _train_in_rounds(run, out, chosen, folders, budget, workers, plotted)
        text, tested, closing = f"wrote {out.path}: {trained.text}", None, trained.match
        if match:
            on_games = functools.partial(run.listener.update, "closing match", total=match)
            closing.compile()
            deadline = time.monotonic() + TIME_SHARE * total.seconds
            found = closing.play(match, workers, deadline, on_games=on_games)
            opponent = "random" if is_classic else closing.theirs.options["Evaluator"]
            tested = Fields(opponent=opponent, games=found.games, score=found.score)
            terms = f"{found.games} games at depth {closing.ours.limits.depth}"
            text += f"\nagainst {opponent}, {terms}: {found}"
    counts = trained.seed, trained.games
    return training_result(
        "regression", run, out, text, *counts, rounds=trained.rounds, match=tested
    )


def _check_sources(records: list[str], has_data: bool, is_classic: bool, tuned: list[str]) -> None:
    if is_classic and (given := ["records"] * bool(records) + ["data"] * has_data + tuned):
        raise UsageError(f"the classic recipe is fixed, so it takes no {argument(given[0])}")
    for path in records:
        if path != "-" and not user_path(path).exists():
            raise UsageError(f"{argument('records')}: there is no file {path}")
    if records and has_data:
        raise UsageError(f"give {argument('records')} or {argument('data')}, not both")


def _train_in_rounds(
    run: Run,
    out: Output,
    recipe: Recipe,
    data: list[Path],
    budget: Budget,
    workers: Workers,
    plot: Path | None,
) -> _Trained:
    listener, threads = run.listener, min(run.concurrency or usable_cores(), usable_cores())
    trainer = Trainer(run.source, recipe, out.path, threads, listener.say, data)
    rounds = trainer.state.rounds

    def on_games(games: int) -> None:
        done, total = budget.progress(Budget(games, trainer.seconds))
        listener.update("training", done, total, counted(games, "game"))

    def draw() -> None:
        held_out = {r.games: r.held_out_error for r in rounds if r.held_out_error is not None}
        _plot(run, plot, "games", {r.games: r.fitted_error for r in rounds}, held_out)

    try:
        for found in trainer.rounds(budget, workers, run.command, on_games):
            listener.say(f"round {len(rounds)}: {found}")
            draw()
    except KeyboardInterrupt:
        listener.say("interrupted; the same command resumes after the last whole round")
        raise
    draw()
    last, rows = trainer.last_round, [Fields(found._asdict()) for found in rounds]
    ours, theirs = (engine(it, Limits(depth=4)) for it in (out.path.absolute(), recipe.start))
    return _Trained(str(last), recipe.seed, last.games, rows, Trial(run.source, ours, theirs))


def _train_classic(
    run: Run,
    out: Output,
    start: EvaluatorSource | None,
    budget: Budget,
    workers: Workers,
    plot: Path | None,
) -> _Trained:
    tournament = Tournament.of(run.source, start, run.seed or run.fresh_seed)
    games = run.games or (None if run.minutes else GAMES)
    on_games = functools.partial(run.listener.update, "playing", total=games)
    found = train_classic(tournament, workers, games, budget.seconds, on_games)
    weights = found.model.as_weights(run.game, found.games, run.command, tournament.seed)
    write_weights(out.path, weights)
    _plot(run, plot, "pieces on the board", found.fitted_errors, found.held_out_errors)
    fitted, held_out = (
        sum(by_move.values()) / len(by_move) if by_move else None
        for by_move in (found.fitted_errors, found.held_out_errors)
    )
    named = ("error", fitted), ("held out", held_out)
    errors = ", ".join(f"{name} {error:.3f}" for name, error in named if error is not None)
    rounds = [Fields(games=found.games, fitted_error=fitted, held_out_error=held_out)]
    text = f"{counted(found.games, 'game')}; {errors}"
    ours = engine(out.path.absolute(), Limits(depth=1), "greedy")
    closing = Trial(run.source, ours, engine("none", Limits(depth=1), "random"), opening_plies=0)
    return _Trained(text, tournament.seed, found.games, rounds, closing)


def _plot(
    run: Run, plot: Path | None, by: str, fitted: dict[int, float], held_out: dict[int, float]
) -> None:
    if plot:
        named = ("fitted", fitted), ("held out", held_out)
        curves = [Curve(name, list(errors), list(errors.values())) for name, errors in named]
        save_plot(plot, {"root mean square error": curves}, run.game.spec, by)
