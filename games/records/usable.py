"""The games in the user's record files that a book or an evaluator can learn from."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...base.errors import InputError, brief, counted
from ...base.results import Notify
from ..game import AnyGame
from .formats import read_records
from .record import Record

_UNREADABLE = "that cannot be read"
_ERRORS_SHOWN = 5


def usable_records(
    game: AnyGame, files: Sequence[str], say: Notify, needs_margin: bool = False
) -> Iterator[Record]:
    """The other games are counted in warnings. A file that cannot be read is an error."""
    skipped: Counter[str] = Counter()
    for file in files:
        for number, record in enumerate(_records_of(file, game), 1):
            if isinstance(record, InputError):
                skipped[_UNREADABLE] += 1
                if skipped[_UNREADABLE] <= _ERRORS_SHOWN:
                    say(f"warning: {brief(file, 200)}, game {number}: {record}")
            elif cause := _why_unusable(record, game, needs_margin):
                skipped[cause] += 1
            else:
                yield record
    for cause, count in skipped.items():
        say(f"warning: skipped {counted(count, 'game')} {cause}")


def _records_of(file: str, game: AnyGame) -> Iterator[Record | InputError]:
    try:
        yield from read_records(file, game)
    except InputError as error:
        name = brief(file, 200)
        raise InputError(error if name in str(error) else f"{name}: {error}") from None


def _why_unusable(record: Record, game: AnyGame, needs_margin: bool) -> str:
    if not game.is_played_as(record.game.spec):
        return f"of {record.game.spec}"
    if (result := record.result) is None:
        return "with no result"
    if not record.state.plies:
        return "with no moves"
    lacks_margin = needs_margin and result.winner is not None and not result.margin
    return "with no final margin" if lacks_margin else ""
