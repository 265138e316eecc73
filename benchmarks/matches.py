"""Turns a match into a figure."""

from pathlib import Path

from harness import Figure

from anyply.tools.arena.match import Match
from anyply.tools.arena.results import Results
from anyply.tools.arena.settings import MatchSettings
from anyply.tools.arena.worker import FinishedGame
from anyply.tools.parallel import open_workers

records: Path | None = None  # the file that every game is added to, for a study of the losses


def _keep(played: FinishedGame) -> None:
    if records:
        with records.open("a", encoding="utf-8") as stream:
            print(played.record.rstrip(), file=stream)


def play(
    game: str, first: str, second: str, games: int, concurrency: int = 1, **terms: object
) -> list[Results]:
    """Each player's results. The players are as `--engine` takes them.

    `terms` are the fields of `MatchSettings`, such as `openings` and `max_plies`.
    """
    match = Match(MatchSettings(game, [first, second], **terms), games)
    with open_workers(concurrency) as workers:
        match.play(workers, on_finished=_keep)
    return match.standings.totals


def match_figure(
    name: str, game: str, first: str, second: str, games: int, concurrency: int = 1, **terms: object
) -> Figure:
    """The first player's score in percent, with the time that each took, and any forfeits."""
    ours, theirs = both = play(game, first, second, games, concurrency, **terms)
    times = " and ".join(f"{1000 * it.seconds / max(it.moves, 1):.1f}" for it in both)
    detail = f"{ours.games} games: {ours}; {times} ms a move"
    for verb, results in ("lost", ours), ("won", theirs):
        detail += "".join(f"; {count} {verb} by {kind}" for kind, count in results.faults.items())
    return Figure(name, 100 * ours.score, detail, "%")
