"""Each level against the one below it, and level 1 against random moves."""

from collections.abc import Iterator

from harness import Figure, Peers
from matches import match_figure

from anyply.tools.arena.statistics import elo_of

GAMES = 200
# A match needs a limit, and this one is beyond every level's own budget.
_BUDGETED = "option.Hash=4 nodes=1000000"


def player(level: int) -> str:
    if level == 0:
        return "option.Search=random depth=1"
    return "movetime=50" if level == 10 else f"option.Level={level} {_BUDGETED}"


def steps(game: str, levels: range, concurrency: int = 1) -> Iterator[Figure]:
    for level in levels:
        below = f"level {level - 1}" if level > 1 else "random moves"
        name = f"{game}: level {level} against {below}"
        figure = match_figure(name, game, player(level), player(level - 1), GAMES, concurrency)
        yield figure._replace(detail=f"{elo_of(figure.value / 100):+.0f} Elo; {figure.detail}")


def othello_levels(_: Peers) -> Iterator[Figure]:
    return steps("othello", range(1, 11))


def draughts_levels(_: Peers) -> Iterator[Figure]:
    return steps("draughts", range(1, 11))


def go_levels(_: Peers) -> Iterator[Figure]:
    """Level 9 searches for longer than 50 ms here, so level 10 is left out."""
    return steps("go", range(1, 10), concurrency=2)


SPEED = ()
MATCHES = (othello_levels, draughts_levels, go_levels)
