"""PGN and its relatives, such as PDN: tags, numbered moves, comments and variations."""

from collections.abc import Callable
from functools import partial

from ..record import Format
from .dialect import Dialect
from .reader import list_games
from .writer import game_bytes


def pgn_format(name: str, dialect: Dialect, recognises: Callable[[str], bool]) -> Format:
    read, write = partial(list_games, dialect), partial(game_bytes, dialect)
    return Format(
        name,
        (f".{name}",),
        read,
        write,
        recognises,
        takes_bare_moves=True,
        move_text=dialect.move_text,
        first_number=dialect.first_number,
        counts_pairs=True,
        skim=partial(read, skims=True),
    )
