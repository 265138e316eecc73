"""An optional part of a game: many start positions, of which each game draws one."""

from collections.abc import Sequence

from .game import AnyGame, part_of


class Starts:
    def start_fens(self) -> Sequence[str]:
        return ()


def start_fens(game: AnyGame) -> Sequence[str]:
    """The positions to choose from, or none if every game begins at `Game.start`."""
    return part_of(game, Starts).start_fens()
