"""The public functions that read and write files of games."""

from collections.abc import Callable, Iterable, Iterator

from ...base.arguments import FileName, file_name, file_path, wrong_value
from ...base.errors import InputError, brief, usage_errors
from ...base.outputs import claim_output
from ..registry import GameSource, load_game
from ..state import State
from . import formats
from .record import Record


def read_records(
    path: FileName,
    game: "GameSource | None" = None,
    on_error: Callable[[InputError], object] | None = None,
) -> Iterator[Record]:
    """The games of a file in any of the formats, one at a time, with their moves checked.

    `game` is needed only if the file does not say which it is. A game that cannot be read raises
    InputError; with `on_error`, that function gets the error, and the later games still come.
    """
    name, known_game = file_name("path", path), None if game is None else load_game(game)
    if on_error is not None and not callable(on_error):
        raise wrong_value("on_error", "a function, such as print", on_error)

    def records() -> Iterator[Record]:
        for number, found in enumerate(formats.read_records(name, known_game), 1):
            if isinstance(found, Record):
                yield found
                continue
            error = type(found)(f"{brief(name, 200)}, game {number}: {found}")
            if on_error is None:
                raise error
            on_error(error)

    return records()


def write_records(
    path: FileName, records: Record | State | Iterable[Record | State], force: bool = False
) -> None:
    """Write games in the format of the path's suffix, whole or not at all.

    A read-only file, or one that holds something else, is replaced only with `force`.
    """
    file = file_path("path", path)
    with usage_errors():
        claim_output(file, formats.records_kind(file, None), force=force)
    formats.write_records(file, as_records("records", records))


def as_records(name: str, games: object) -> Iterator[Record]:
    """From the argument of that name, which is a Record, a State, or several."""
    is_many = isinstance(games, Iterable) and not isinstance(games, str | bytes | dict)
    for game in games if isinstance(games, Iterable) and is_many else [games]:
        if not isinstance(game, Record | State):
            raise wrong_value(name, "a Record, a State, or a list of those", game)
        yield game if isinstance(game, Record) else Record(game)
