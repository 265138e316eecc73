"""`anyply.playtest`: tries to solve the game, weighs its first moves, and then plays it."""

import contextlib
import itertools
import json
import math
import time
from collections.abc import Callable
from pathlib import Path

from ...base.arguments import FileName
from ...base.errors import InputError, counted, usage_errors
from ...base.outputs import claim_output
from ...base.plots import claim_plot
from ...base.results import WorkInterrupt
from ...base.settings import FILE, SEED, library_function, setting, whole_from
from ...games.records.formats import records_kind, write_records
from ...games.records.jsonl import from_json
from ...games.state import State
from ...search.limits import Limits
from ...search.player import Player
from ..arena.engine_config import EngineConfig
from ..arena.settings import RefereeSettings
from ..arena.worker import MatchWorker
from ..parallel.jobs import Workers, usable_cores
from ..parallel.portable import PortableSpec
from ..parallel.settings import Budgeting, Clustering, Forcing, GameSettings, Reporting
from .games import (
    LEAST_NODES,
    MAX_PLIES,
    MOST_NODES,
    GameSample,
    engines_for,
    jobs,
    nodes_within,
    options_for,
)
from .report import PlaytestResult, draw_findings, findings
from .start import FirstMove, Solution, StartSolver, first_moves

_DEFAULT_SECONDS, _DEFAULT_NODES = 60, 1000
# Shares of the time. Compiling counts as a part of it, up to its own share.
_COMPILING, _SOLVING, _WEIGHING = 0.5, 0.2, 0.1
_WEIGHING_MOVES = 200  # without a limit of time, the first moves share the thought of so many


class PlaytestSettings(GameSettings, Budgeting, Clustering, Forcing, Reporting):
    nodes: int | None = setting(
        whole_from(LEAST_NODES, MOST_NODES),
        "thought for each move; default: to suit the game and the time",
        default=None,
    )
    seed: int = setting(SEED, "", default=1)
    plot: FileName | None = setting(FILE, "draw the findings", default=None)
    export: FileName | None = setting(FILE, "the games, in the format of the suffix", default=None)


def run_playtest(settings: PlaytestSettings) -> PlaytestResult:
    """Let the engine play a game against itself, and say how fair, long and deep the game is.

    It takes a minute, or so many `minutes`, or plays so many distinct `games`. With `games`, a seed
    gives the same games on any number of workers. docs/matches.md describes the result.
    """
    game, listener, began = settings.loaded_game, settings.listener, time.monotonic()
    seconds = 60 * settings.minutes if settings.minutes else _DEFAULT_SECONDS
    inputs = list(filter(None, [PortableSpec.of(settings.game).path]))
    export = Path(settings.export) if settings.export else None
    with usage_errors():
        if State.start(game).result:
            raise InputError(f"{game.spec} is over before its first move")
        plot = claim_plot(settings.plot, inputs, settings.force)
        if export:
            claim_output(export, records_kind(export, game), inputs, settings.force)
    with settings.workers() as workers:
        player = Player(
            {"Game": game, "Seed": settings.seed + 1, **options_for(game)}, listener.say
        )
        solver = StartSolver(game) if StartSolver.suits(game) else None
        _compile([player, *([solver.player] if solver else [])], listener.say)
        seconds -= min(time.monotonic() - began, _COMPILING * seconds)
        deadline = math.inf if settings.games else time.monotonic() + seconds
        is_tiny = solver is not None and solver.sees_the_end(MOST_NODES)
        if solver and not settings.cluster:
            solver.player.set_option("Threads", min(workers.count, usable_cores()))
        solved, moves = _study_start(settings, player, solver, seconds)
        if settings.nodes or is_tiny:
            nodes = settings.nodes or MOST_NODES
        elif settings.games:
            nodes = _DEFAULT_NODES
        else:
            nodes = nodes_within(player, (deadline - time.monotonic()) * workers.count)
        engines, sample = engines_for(options_for(game, is_tiny), nodes, is_tiny), GameSample(game)

        def conclude() -> PlaytestResult:
            result = findings(game, settings.seed, nodes, sample, moves, solved)
            if export:
                lines = sample.records.values()
                write_records(export, (from_json(json.loads(line), game) for line in lines), game)
            if plot:
                draw_findings(plot, result, sample)
            return result

        try:
            _play(settings, workers, engines, sample, deadline)
        except KeyboardInterrupt:
            if sample.records:
                raise WorkInterrupt(conclude()) from None
            raise
    return conclude()


playtest = library_function("playtest", PlaytestSettings, run_playtest)


def _compile(players: list[Player], say: Callable[[str], None]) -> None:
    ready = [player.prepare(0) for player in players]  # each starts its compiler
    if not all(ready):
        say("compiling ...")
    for player in players:
        player.prepare()


def _study_start(
    settings: PlaytestSettings, player: Player, solver: StartSolver | None, seconds: float
) -> tuple[Solution | None, list[FirstMove]]:
    start, deadline = State.start(player.game), time.monotonic() + _SOLVING * seconds
    settings.listener.update("studying the first move", 0, None)
    solved = solver.solve(start, deadline) if solver else None
    solutions = solver.solve_moves(start, deadline) if solver and solved else {}
    count = len(start.legal_moves)
    if settings.games:
        limits = Limits(nodes=_WEIGHING_MOVES * (settings.nodes or _DEFAULT_NODES) // count + 1)
    else:
        limits = Limits(movetime=_WEIGHING * seconds / count)
    return solved, first_moves(player, limits, solutions)


def _play(
    settings: PlaytestSettings,
    workers: Workers,
    engines: list[EngineConfig],
    sample: GameSample,
    deadline: float,
) -> None:
    """A game that has begun is finished, or the long ones would be the ones left out."""
    began = time.monotonic()
    terms = RefereeSettings(settings.game, seed=settings.seed, max_plies=MAX_PLIES)
    in_time = itertools.takewhile(lambda job: job.id == 1 or time.monotonic() < deadline, jobs())
    worker = MatchWorker(terms, engines, keeps_log=False)
    with contextlib.closing(workers.map(MatchWorker.play, worker, in_time, ordered=True)) as games:
        for played in games:
            sample.add(played)
            count = len(sample.records)
            done = count if settings.games else min(time.monotonic(), deadline) - began
            total = settings.games or max(deadline - began, 0)
            settings.listener.update("playing", done, total, counted(count, "distinct game"))
            if count == settings.games or sample.is_exhausted:
                return
