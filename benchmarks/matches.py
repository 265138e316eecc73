"""Turns a match into a figure."""

from harness import Figure

from anyply.arena.match import play_match
from anyply.parallel import open_workers


def match_figure(
    name: str, game: str, first: str, second: str, games: int, concurrency: int = 1, **terms: object
) -> Figure:
    """The first player's score in percent. The players are as `--engine` takes them.

    `terms` are the fields of `MatchSettings`, such as `openings` and `until_clear`.
    """
    with open_workers(concurrency) as workers:
        tally = play_match(game, first, second, games, workers=workers, **terms)
    faults = "".join(f"; {count} lost by {kind}" for kind, count in tally.faults.items())
    return Figure(name, 100 * tally.score, f"{tally.games} games: {tally}{faults}", "%")
