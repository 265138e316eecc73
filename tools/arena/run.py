"""`anyply.match`: checks a match, plays or resumes it, and writes what was asked for."""

import collections
import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ...base.arguments import FileName, argument
from ...base.errors import UsageError, usage_errors
from ...base.plots import Curve, claim_plot, save_plot
from ...base.results import WorkInterrupt
from ...base.settings import FILE, FOLDER, SWITCH, library_function, setting, whole_from
from ...protocol.client import LimitError
from ..parallel import open_workers
from ..parallel.settings import CONCURRENCY, Clustering, Forcing, Reporting
from .folder import MatchFolder
from .identity import inputs_of
from .match import Match
from .ratings import fit_ratings
from .report import MatchResult, status, summary
from .settings import MatchSettings


class MatchRun(MatchSettings, Clustering, Forcing, Reporting):
    """Adds the settings that may change when a match is resumed."""

    games: int | None = setting(
        whole_from(0), "for each pairing (100; SPRT: 40,000)", default=None, kw_only=False
    )
    out: FileName | None = setting(FOLDER, None, default=None)
    concurrency: int | None = setting(CONCURRENCY, "games at once (1)", default=None)
    plot: FileName | None = setting(FILE, "draw Elo against games played", default=None)
    export: FileName | None = setting(FILE, "the games, in the format of the suffix", default=None)
    log: bool = setting(SWITCH, "keep each game's dialogue and stderr in DIR/logs", default=False)

    def check(self) -> None:
        if self.log and self.out is None:
            raise UsageError(f"{argument('log')} needs {argument('out')}, where the logs are kept")


def run_match(settings: MatchRun) -> MatchResult:
    """Let engines play each other, and return the first one's score, with everyone's figures.

    An engine is text such as "depth=3 option.Evaluator=discs", or a dict of those keys, in which
    the evaluator may be an object or a function. It may also be an agent: a function from a State
    to a move. `games` counts for each pairing. With `out`, the games are kept in that folder, and
    the same call resumes the match. The other arguments are the flags of `anyply match`, which
    docs/matches.md explains.
    """
    with usage_errors():
        contest = Match(settings, settings.games, settings.listener.say)

    def on_counted() -> None:
        if settings.listener.wants_progress:
            games = contest.standings.games
            settings.listener.update("playing", games, contest.total, status(contest))

    with contextlib.ExitStack() as stack:
        out, folder = settings.out, None
        export = Path(settings.export) if settings.export else None
        if export and not out:  # an export is written from a store
            out = stack.enter_context(tempfile.TemporaryDirectory(prefix="anyply-"))
        if out:
            folder = MatchFolder(contest, Path(out), export, settings.log, settings.force)
            stack.callback(folder.close)
        # After the folder is made, since the plot may lie there.
        inputs = inputs_of(settings, contest.engines) if settings.plot else []
        plotted = claim_plot(settings.plot, inputs, settings.force)
        # Isolated, so that Ctrl-C need not wait for a search, and a crash ends only a worker.
        workers = open_workers(settings.concurrency, settings.cluster, isolated=True)
        stack.enter_context(workers)
        try:
            on_counted()
            (folder or contest).play(workers, on_counted=on_counted)
        except LimitError as error:
            raise UsageError(str(error)) from None
        except KeyboardInterrupt:
            _write_outputs(contest, folder, plotted)
            raise WorkInterrupt(summary(contest)) from None
        _write_outputs(contest, folder, plotted)
    return summary(contest)


match = library_function("match", MatchRun, run_match)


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
