"""Fit a linear model over squares and patterns to self-play or your records, in rounds.

Without --minutes or --games it trains for 3 minutes, or on all the records. The same command
resumes from FILE.checkpoint, and with a larger budget it trains on.

example:
  anyply train regression --game othello --out mine.npz --minutes 3 --plot mine.png
  anyply --game othello --option Evaluator=mine.npz
"""

import argparse
import dataclasses

from ...base.files import user_path
from ...base.outputs import FileKind
from ...evaluators.registry import evaluator_files
from ...evaluators.weights import weights_kind, write_weights
from ...parallel.jobs import Workers, usable_cores
from ...training.budget import Budget
from ...training.checkpoint import CheckpointFolder
from ...training.regression.closing_match import TIME_SHARE, ClosingMatch
from ...training.regression.recipe import Recipe
from ..arguments import UsageError, at_least, positive, require_output, share
from ..plots import Curve, plot_path, save_plot
from ..progress import Progress
from ..training_run import add_data_argument, require_data, workers_for

_DEFAULT_MINUTES = 3
_TUNING = ("features", "stages", "nodes", "explore", "blend", "ridge", "smoothing")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--recipe", choices=("rounds", "classic"), help="classic: five simple players' 250 games")
    add("--records", nargs="+", metavar="FILE", help="learn from these games, not from self-play")
    add_data_argument(parser)
    add("--plot", metavar="FILE", help="draw the errors: .png, .svg or .pdf")
    add("--start", metavar="EVALUATOR", help="prior and closing opponent; default: a table")
    add("--match", type=at_least(0), default=200, metavar="N", help="games of the closing match")
    add = parser.add_argument_group("tuning, with defaults that suit the game").add_argument
    add("--features", choices=("patterns", "squares"), help="squares: no patterns")
    add("--stages", type=at_least(1, 16), metavar="N", help="sets of weights, which phases blend")
    add("--nodes", type=at_least(1), metavar="N", help="a move's search stops deepening after N")
    add("--explore", type=share, metavar="SHARE", help="of the moves that are random")
    add("--blend", type=share, metavar="SHARE", help="labels: 0 is the search, 1 the result")
    add("--ridge", type=positive, metavar="X", help="the pull of each weight to its prior")
    add("--smoothing", type=positive, metavar="X", help="the pull between neighbouring stages")


def run(args: argparse.Namespace) -> int:
    is_classic = args.recipe == "classic"
    _check_arguments(args, is_classic)
    if not (args.minutes or args.games or args.records or is_classic):
        args.minutes = _DEFAULT_MINUTES
    whole = Budget.of(args.games, args.minutes)
    budget = whole._replace(seconds=whole.seconds * (1 - TIME_SHARE * bool(args.match)))
    with workers_for(args) as workers:
        match = (_train_classic if is_classic else _train)(args, budget, workers)
        if args.match:
            limits = args.match, TIME_SHARE * whole.seconds
            with Progress("closing match", args.match) as progress:
                found = match.play(args.game, args.out, *limits, workers, progress.update)
            print(f"against {match.opponent}, {found.games} games at depth {match.depth}: {found}")
    return 0


def _check_arguments(args: argparse.Namespace, is_classic: bool) -> None:
    for name in ("records", "data", *_TUNING) if is_classic else ():
        if vars(args)[name] not in (None, []):
            raise UsageError(f"the classic recipe is fixed, so it takes no --{name}")
    for path in args.records or ():
        if path != "-" and not user_path(path).exists():
            raise UsageError(f"--records: there is no file {path}")
    if args.records and args.data:
        raise UsageError("give --records or --data, not both")
    game = args.loaded_game
    reads = [*(args.records or ()), *evaluator_files(game, args.start)]
    require_output(args, args.out, weights_kind(game, "regression"), reads)
    if not is_classic:
        # Their contents are not checked here, since resuming does that with a better message.
        kind = FileKind("checkpoint", (".npz",), lambda _: None)
        for file in sorted(CheckpointFolder(args.out, game).folder.glob("*.npz")):
            require_output(args, file, kind, reads)
    args.plot = plot_path(args, reads)
    require_data(args.data)  # last, since it makes the folder


def _train(args: argparse.Namespace, budget: Budget, workers: Workers) -> ClosingMatch:
    from ...training.regression.trainer import Trainer  # here, since scipy is slow to import

    checkpoint = CheckpointFolder(args.out, args.loaded_game)
    choices = {field.name: getattr(args, field.name) for field in dataclasses.fields(Recipe)}
    choices["seed"] = args.seed or checkpoint.seed() or args.fresh_seed
    recipe = Recipe.for_game(args.loaded_game, choices)
    threads = min(args.concurrency or usable_cores(), usable_cores())
    total = args.games or (args.minutes and budget.seconds)
    with checkpoint.held(), Progress("training", total) as progress:
        trainer = Trainer(args.game, recipe, args.out, threads, progress.say, args.data)
        rounds = trainer.state.rounds

        def on_games(games: int) -> None:
            progress.update(games if args.games else trainer.seconds, f"{games:,} games")

        def plot() -> None:
            held_out = {r.games: r.held_out_error for r in rounds if r.held_out_error is not None}
            _plot(args, "games", {r.games: r.fitted_error for r in rounds}, held_out)

        try:
            for found in trainer.rounds(budget, workers, args.command, on_games):
                progress.say(f"round {len(rounds)}: {found}")
                plot()
        except KeyboardInterrupt:
            progress.say("interrupted; the same command resumes after the last whole round")
            raise
    plot()
    print(f"wrote {args.out}: {trainer.last_round}", flush=True)
    return ClosingMatch.against(recipe.start)


def _train_classic(args: argparse.Namespace, budget: Budget, workers: Workers) -> ClosingMatch:
    from ...training.regression.classic import GAMES, Tournament, train_classic

    tournament = Tournament.of(args.game, args.start, args.seed or args.fresh_seed)
    games = args.games or (None if args.minutes else GAMES)
    with Progress("playing", games) as progress:
        found = train_classic(tournament, workers, games, budget.seconds, progress.update)
    weights = found.model.as_weights(args.loaded_game, found.games, args.command, tournament.seed)
    write_weights(args.out, weights)
    _plot(args, "pieces on the board", found.fitted_errors, found.held_out_errors)
    errors = ", ".join(
        f"{name} {sum(by_move.values()) / len(by_move):.3f}"
        for name, by_move in (("error", found.fitted_errors), ("held out", found.held_out_errors))
        if by_move
    )
    print(f"wrote {args.out}: {found.games:,} games; {errors}", flush=True)
    return ClosingMatch.against_random()


def _plot(
    args: argparse.Namespace, by: str, fitted: dict[int, float], held_out: dict[int, float]
) -> None:
    if args.plot:
        named = ("fitted", fitted), ("held out", held_out)
        curves = [Curve(name, list(errors), list(errors.values())) for name, errors in named]
        save_plot(args.plot, {"root mean square error": curves}, args.loaded_game.spec, by)
