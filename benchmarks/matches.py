"""Turns a match into a figure."""

import shlex

from harness import ANYPLY, Figure, Peers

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


def baseline_figure(peers: Peers, game: str, keys: str, **terms: object) -> Figure:
    """This build's score over 400 games against the peer `baseline`. Both engines get `keys`."""
    ours, theirs = (
        f"cmd={shlex.quote(shlex.join([*command, '--game', game]))} proto=ugi {keys}"
        for command in (ANYPLY, [str(peers["baseline"])])
    )
    return match_figure(f"{game} against the baseline, {keys}", game, ours, theirs, 400, **terms)
