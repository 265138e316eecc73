"""Fit a linear model over squares and patterns to self-play or your records, in rounds.

Without --minutes or --games it trains for 3 minutes, or on all the records. The same command
resumes from FILE.checkpoint, and with a larger budget it trains on.

example:
  anyply train regression --game othello --out mine.npz --minutes 3 --plot mine.png
  anyply --game othello --option Evaluator=mine.npz
"""

import argparse
import dataclasses
import math
import time
from typing import TYPE_CHECKING, NamedTuple

from ...base.files import user_path
from ...base.outputs import FileKind
from ...evaluators.registry import evaluator_files
from ..arguments import UsageError, at_least, positive, require_output, share
from ..plots import Curve, plot_path, save_plot
from ..progress import Progress
from ..training_run import add_data_argument, require_data, workers_for

if TYPE_CHECKING:
    from ...parallel.jobs import Workers
    from ...training.regression.state import Round

_DEFAULT_MINUTES = 3
_MATCH_SHARE = 0.04  # of --minutes
_FEWEST_MATCH_GAMES = 20  # even when the time is up
_TUNING = ("features", "stages", "nodes", "explore", "blend", "ridge", "smoothing")


class Contest(NamedTuple):
    """The closing match. The players' options lack only the new Evaluator."""

    depth: int
    ours: dict[str, str]
    theirs: dict[str, str]
    opponent: str
    opening_plies: int | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--recipe", choices=("rounds", "classic"), help="classic: five simple players' 250 games")
    add("--records", nargs="+", metavar="FILE", help="learn from these games, not from self-play")
    add_data_argument(parser)
    add("--plot", metavar="FILE", help="draw the errors: .png, .svg or .pdf")
    add("--start", metavar="EVALUATOR", help="the prior and the last opponent; default: a table")
    add("--match", type=at_least(0), default=200, metavar="N", help="games of the closing match")
    add = parser.add_argument_group("tuning, with defaults that suit the game").add_argument
    add("--features", choices=("patterns", "squares"), help="squares: no patterns")
    add("--stages", type=at_least(1, 16), metavar="N", help="sets of weights, which phases blend")
    add("--nodes", type=at_least(1), metavar="N", help="a move's search stops deepening after N")
    add("--explore", type=share, metavar="SHARE", help="of the moves that are random")
    add("--blend", type=share, metavar="SHARE", help="labels: 0 is the search, 1 the result")
    add("--ridge", type=positive, metavar="X", help="the pull of each weight to its prior")
    add("--smoothing", type=positive, metavar="X", help="the pull between neighbouring stages")


def run(given: argparse.Namespace) -> int:
    _check_files(given)
    with workers_for(given) as workers:
        contest = (_train_classic if given.recipe == "classic" else _train)(given, workers)
        if given.match:
            _play_match(given, contest, workers)
    return 0


def _check_files(given: argparse.Namespace) -> None:
    from ...evaluators.weights import weights_kind
    from ...training.regression.state import Checkpoint

    for path in given.records or ():
        if path != "-" and not user_path(path).exists():
            raise UsageError(f"--records: there is no file {path}")
    if given.records and given.data:
        raise UsageError("give --records or --data, not both")
    require_data(given.data)
    game = given.loaded_game
    reads = [*(given.records or ()), *evaluator_files(game, given.start)]
    require_output(given, given.out, weights_kind(game, "regression"), reads)
    if given.recipe != "classic":
        # Resuming checks what these files hold, and explains a fault better.
        kind = FileKind("checkpoint", (".npz",), lambda _: None)
        for file in sorted(Checkpoint(given.out, game).folder.glob("*.npz")):
            require_output(given, file, kind, reads)
    given.plot = plot_path(given, reads)


def _train(given: argparse.Namespace, workers: "Workers") -> Contest:
    from ...parallel.jobs import usable_cores
    from ...training.budget import Budget
    from ...training.regression.state import Checkpoint
    from ...training.regression.recipe import Recipe
    from ...training.regression.trainer import Trainer

    checkpoint = Checkpoint(given.out, given.loaded_game)
    choices = {field.name: getattr(given, field.name) for field in dataclasses.fields(Recipe)}
    choices["seed"] = given.seed or checkpoint.seed() or given.fresh_seed
    recipe = Recipe.for_game(given.loaded_game, choices)
    if not (given.minutes or given.games or given.records):
        given.minutes = _DEFAULT_MINUTES
    budget = Budget(given.games or math.inf, _training_seconds(given))
    search = {"Search": "alphabeta"}
    contest = Contest(4, search, search | {"Evaluator": recipe.start}, recipe.start)
    threads = min(given.concurrency or usable_cores(), usable_cores())
    with (
        checkpoint.held(),
        Progress("training", given.games or (given.minutes and budget.seconds)) as progress,
    ):
        trainer = Trainer(given.game, recipe, given.out, threads, progress.say, given.data)

        def on_games(games: int) -> None:
            progress.update(games if given.games else trainer.seconds, f"{games:,} games")

        rounds = trainer.state.rounds
        try:
            for found in trainer.rounds(budget, workers, given.command, on_games):
                progress.say(f"round {len(rounds)}: {_describe(found)}")
                _plot_rounds(given, rounds)
        except KeyboardInterrupt:
            progress.say("interrupted; the same command resumes after the last whole round")
            raise
    _plot_rounds(given, rounds)
    print(f"wrote {given.out}: {_describe(trainer.last_round)}", flush=True)
    return contest


def _training_seconds(given: argparse.Namespace) -> float:
    return 60 * float(given.minutes or math.inf) * (1 - _MATCH_SHARE * bool(given.match))


def _describe(found: "Round") -> str:
    held_out = "" if found.held_out_error is None else f", held out {found.held_out_error:.3f}"
    return (
        f"{found.games:,} games, {found.positions:,} positions, {found.seconds:.0f} s;"
        f" error {found.fitted_error:.3f}{held_out}"
    )


def _plot_rounds(given: argparse.Namespace, rounds: list["Round"]) -> None:
    fitted = {found.games: found.fitted_error for found in rounds}
    held_out = {it.games: it.held_out_error for it in rounds if it.held_out_error is not None}
    _plot(given, "games", fitted, held_out)


def _plot(
    given: argparse.Namespace, by: str, fitted: dict[int, float], held_out: dict[int, float]
) -> None:
    if given.plot:
        named = ("fitted", fitted), ("held out", held_out)
        curves = [Curve(name, list(errors), list(errors.values())) for name, errors in named]
        save_plot(given.plot, {"root mean square error": curves}, given.loaded_game.spec, by)


def _train_classic(given: argparse.Namespace, workers: "Workers") -> Contest:
    from ...evaluators.weights import write_weights
    from ...parallel.portable import PortableSpec
    from ...training.regression.classic import GAMES, Tournament, train_classic

    if unused := [
        name for name in ("records", "data", *_TUNING) if vars(given)[name] not in (None, [])
    ]:
        raise UsageError(f"the classic recipe is fixed, so it takes no --{unused[0]}")
    game, seed = given.loaded_game, given.seed or given.fresh_seed
    table = given.start or ("centre" if "centre" in game.tables() else "squares")
    tournament = Tournament(PortableSpec.of(given.game), PortableSpec.of(table), seed)
    games = given.games or (None if given.minutes else GAMES)
    with Progress("playing", games) as progress:
        found = train_classic(tournament, workers, games, _training_seconds(given), progress.update)
    write_weights(given.out, found.model.as_weights(game, found.games, given.command, seed))
    _plot(given, "pieces on the board", found.fitted_errors, found.held_out_errors)
    errors = ", ".join(
        f"{name} {sum(by_move.values()) / len(by_move):.3f}"
        for name, by_move in (("error", found.fitted_errors), ("held out", found.held_out_errors))
        if by_move
    )
    print(f"wrote {given.out}: {found.games:,} games; {errors}", flush=True)
    return Contest(1, {"Search": "greedy"}, {"Search": "random"}, "random", opening_plies=0)


def _play_match(given: argparse.Namespace, contest: Contest, workers: "Workers") -> None:
    from ...arena.engine_config import EngineConfig
    from ...arena.match import Match
    from ...arena.settings import MatchSettings
    from ...search.limits import Limits

    sides = contest.ours | {"Evaluator": str(given.out.absolute())}, contest.theirs
    entrants = [EngineConfig(limits=Limits(depth=contest.depth), options=side) for side in sides]
    match = Match(
        MatchSettings(given.game, entrants, opening_plies=contest.opening_plies), given.match
    )
    tally, deadline = match.standings.totals[0], math.inf
    with Progress("closing match", given.match) as progress:

        def on_counted() -> None:
            nonlocal deadline
            progress.update(tally.games)
            if tally.games == 1 and given.minutes:  # by now all is compiled
                deadline = time.monotonic() + 60 * given.minutes * _MATCH_SHARE
            is_enough = tally.games >= _FEWEST_MATCH_GAMES and tally.games % 2 == 0
            if is_enough and time.monotonic() > deadline:
                match.stop()

        match.play(workers, on_counted=on_counted)
    print(f"against {contest.opponent}, {tally.games} games at depth {contest.depth}: {tally}")
