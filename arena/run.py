"""`anyply.match`: checks a match, plays or resumes it, and writes what was asked for."""

import collections
import contextlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..base.arguments import FileName, argument, file_name, file_path, optional_whole, wrong_value
from ..base.errors import UsageError, usage_errors
from ..base.outputs import offering_force
from ..base.plots import Curve, claim_plot, save_plot
from ..base.results import Listener, Notify, OnProgress
from ..games.registry import GameSource
from ..games.state import MAX_PLIES
from ..parallel import ClusterSource, open_workers
from ..parallel.jobs import Workers
from ..protocol.client import LimitError
from .engine_syntax import EngineKeys, parse_engine_config
from .folder import MatchFolder
from .identity import inputs_of
from .match import Match
from .openings import RANDOM
from .ratings import fit_ratings
from .referee import Adjudication
from .report import MatchResult, status, summary
from .settings import MatchSettings, Rule, parse_score_rule, parse_share, parse_sprt


class MatchInterrupt(KeyboardInterrupt):
    """Ctrl-C, with the result of the games so far."""

    def __init__(self, result: MatchResult) -> None:
        super().__init__()
        self.result = result


def match(
    game: GameSource,
    engines: Sequence[EngineKeys],
    games: int | None = None,
    *,
    each: EngineKeys = "",
    out: FileName | None = None,
    gauntlet: bool = False,
    seed: int = 1,
    openings: FileName = RANDOM,
    opening_plies: int | None = None,
    in_order: bool = False,
    max_plies: int = MAX_PLIES,
    win: Rule | None = None,
    draw: Rule | None = None,
    sprt: Rule | None = None,
    until_clear: float | str | None = None,
    plot: FileName | None = None,
    export: FileName | None = None,
    log: bool = False,
    force: bool = False,
    concurrency: int | None = None,
    cluster: ClusterSource = None,
    progress: OnProgress | None = None,
    notify: Notify | None = None,
) -> MatchResult:
    """Let engines play each other, and return the first one's score, with everyone's figures.

    An engine is text such as "depth=3 option.Evaluator=discs", or a dict of those keys, in which
    the evaluator may be an object. `games` counts for each pairing. With `out`, the games are kept
    in that folder, and the same call resumes the match. The other arguments are the flags of
    `anyply match`, which docs/matches.md explains.
    """
    listener = Listener(progress, notify)
    if isinstance(engines, str | Mapping) or not hasattr(engines, "__iter__"):
        raise wrong_value("engines", "a list, with text or a dict for each engine", engines)
    if log and out is None:
        raise UsageError(f"{argument('log')} needs {argument('out')}, where the logs are kept")
    with contextlib.ExitStack() as stack:
        with usage_errors(), offering_force():
            settings = MatchSettings(
                game,
                [parse_engine_config(each, engine) for engine in engines],
                gauntlet,
                seed,
                file_name("openings", openings),
                opening_plies,
                in_order,
                Adjudication(
                    max_plies, parse_score_rule("win", win), parse_score_rule("draw", draw)
                ),
                parse_sprt(sprt),
                parse_share(until_clear),
            )
            contest = Match(settings, optional_whole("games", games, 0))
            if out is None and export is not None:  # an export is written from a store
                out = stack.enter_context(tempfile.TemporaryDirectory(prefix="anyply-"))
            exported = None if export is None else file_path("export", export)
            path = None if out is None else file_path("out", out)
            folder = MatchFolder(contest, path, exported, log, force) if path else None
        # After the folder is made, since the plot may lie there.
        plotted = claim_plot(plot, inputs_of(contest) if plot else (), force)
        # Isolated, so that Ctrl-C need not wait for a search, and a crash ends only a worker.
        workers = stack.enter_context(open_workers(concurrency, cluster, isolated=True))
        with offering_force():
            if folder:
                stack.enter_context(folder)
        try:
            _play(contest, folder, workers, listener)
        except KeyboardInterrupt:
            _write_outputs(contest, folder, plotted)
            raise MatchInterrupt(summary(contest)) from None
        _write_outputs(contest, folder, plotted)
    return summary(contest)


def _play(contest: Match, folder: MatchFolder | None, workers: Workers, listener: Listener) -> None:
    def on_counted() -> None:
        if listener.wants_progress:
            listener.update("playing", contest.standings.games, contest.total, status(contest))

    on_counted()
    try:
        (folder or contest).play(workers, on_counted=on_counted, notify=listener.say)
    except LimitError as error:
        raise UsageError(str(error)) from None


def _write_outputs(contest: Match, folder: MatchFolder | None, plot: Path | None) -> None:
    if folder:
        folder.write_records()
    if plot and (contest.standings.games or not plot.exists()):
        panels = {"Elo, with its 95% interval": list(_curves(contest))}
        save_plot(plot, panels, contest.game.spec, "games")


def _curves(contest: Match) -> Iterator[Curve]:
    """Of the first engine against the second, or else of each one on their common scale."""
    standings = contest.standings
    points = collections.defaultdict(list)
    for games, pairings in (standings.history | {standings.games: standings.pairings}).items():
        if len(contest.engines) > 2:
            for player, (elo, error, _) in fit_ratings(pairings).items():
                points[player].append((games, elo, elo - error, elo + error))
        elif games:
            found = pairings[0, 1].estimate
            points[0].append((games, found.elo, *found.elo_bounds))
    for player in sorted(points):
        games_so_far, elos, lows, highs = zip(*points[player], strict=True)
        yield Curve(contest.engines[player].name, games_so_far, elos, (lows, highs))
