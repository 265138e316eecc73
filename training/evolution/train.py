"""`anyply.train("evolve", ...)`: the evolution, its report and its plot."""

from collections.abc import Iterable, Sequence

from ...base.arguments import (
    FileName,
    argument,
    file_names,
    one_of,
    optional_whole,
    whole,
    wrong_value,
)
from ...base.errors import UsageError, counted
from ...base.files import user_path
from ...base.outputs import clear_other_kind
from ...base.plots import Curve, save_plot
from ...base.results import Fields
from ...evaluators.net.layers import ACTIVATIONS, MAX_HIDDEN_LAYERS, MAX_UNITS
from ...evaluators.policies.move_net import MAX_HISTORY
from ...evaluators.registry import EvaluatorSource, evaluator_files, shipped_path
from ...evaluators.weights import weights_kind
from ...jit.call import compile_all
from ..budget import Budget
from ..run import Output, Run, TrainingResult, training_result
from .recipe import TEST_GAMES
from .run import RECIPES, Evolution


def train(
    run: Run,
    out: Output,
    generations: int | None = None,
    recipe: str | None = None,
    start: FileName | Sequence[FileName] = (),
    plot: FileName | None = None,
    layers: Sequence[int] | None = None,
    activation: str | None = None,
    population: int | None = None,
    opponent: EvaluatorSource | None = None,
    depth: int | None = None,
    history: int | None = None,
) -> TrainingResult:
    game, listener = run.game, run.listener
    limits = run.games, run.minutes, optional_whole("generations", generations, 1)
    choices = {
        "recipe": recipe and one_of("recipe", recipe, RECIPES),
        "layers": None if layers is None else _layer_sizes(layers),
        "activation": activation and one_of("activation", activation, ACTIVATIONS),
        "population": optional_whole("population", population, 1, 4096),
        "opponent": opponent,
        "depth": optional_whole("depth", depth, 1, 12),
        "history": optional_whole("history", history, 1, MAX_HISTORY),
        "seed": run.seed,
    }
    names = file_names("start", start)
    starts = [shipped_path(game, name) if name == "net" else user_path(name) for name in names]
    reads, kind = [*starts, *evaluator_files(game, opponent)], weights_kind(game, "net", "move_net")
    out.claim(kind, reads)
    plotted = out.claim_plot(plot, reads)
    clear_other_kind(out.path, kind)
    chosen = {name: value for name, value in choices.items() if value}
    evolution = Evolution(game, out.path, chosen, run.fresh_seed, starts, run.command)
    settings, scores, seed = evolution.recipe.settings, evolution.scores, evolution.recipe.seed
    if settings.recipe != "classic" and settings.history != 1:
        raise UsageError(f"{argument('history')} is for {argument('recipe', 'classic')}")

    budget = Budget.of(*limits) if any(limits) else evolution.recipe.default_budget
    against = f"{settings.opponent} at depth {settings.depth}"
    with run.workers() as workers:
        if scores:
            listener.say(f"resuming {out.path} after generation {len(scores):,}")
        compile_all(evolution.recipe.calls(), listener.say)
        for best in evolution.generations(budget, workers):
            listener.update(
                "evolving", *budget.progress(evolution.used), counted(evolution.games, "game")
            )
            listener.say(
                f"generation {len(scores)}: {best} leads, {scores[-1]:.0%} against {against}"
            )
        score = evolution.finish(workers)
    if plotted:
        curve = Curve("best net", range(1, len(scores) + 1), [100 * it for it in scores])
        save_plot(plotted, {f"score against {against} (%)": [curve]}, game.spec, "generation")
    text = (
        f"wrote {out.path}: {counted(len(scores), 'generation')},"
        f" {counted(evolution.games, 'game')},"
        f" seed {seed}; it scores {score:.0%} against {against}"
    )
    each = evolution.recipe.games_per_generation
    rounds = [Fields(games=each * number, score=it) for number, it in enumerate(scores, 1)]
    tested = Fields(opponent=settings.opponent, games=TEST_GAMES, score=score)
    return training_result(
        "evolve", run, out, text, seed, evolution.games, rounds=rounds, match=tested
    )


def _layer_sizes(layers: object) -> list[int]:
    sizes = list(layers) if isinstance(layers, Iterable) else [layers]
    if not 1 <= len(sizes) <= MAX_HIDDEN_LAYERS:
        raise wrong_value("layers", f"from 1 to {MAX_HIDDEN_LAYERS} sizes", layers)
    return [whole("layers", size, 1, MAX_UNITS) for size in sizes]
