"""What a player looks up before it searches: the options Book and Tables."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ..base.errors import InputError
from ..base.files import user_path
from ..games.game import AnyGame
from .levels import Level, run_at_level
from .options import NO_FILE
from .scores import Score
from .search import Job, Line, Report, Search
from .tables.probe import Prober

if TYPE_CHECKING:
    from .book.store import Book
    from .tables.root import Tables

Notify = Callable[[str], None]


class Lookups(NamedTuple):
    book: "Book | None"
    tables: "Tables | None"

    @classmethod
    def load(cls, options: Mapping[str, str], game: AnyGame, notify: Notify) -> "Lookups":
        return cls(_load_book(options["Book"], game), _load_tables(options["Tables"], game, notify))

    def after_setting(
        self, name: str, options: Mapping[str, str], game: AnyGame, notify: Notify
    ) -> "Lookups":
        """The option `name` has been set. A book is kept for when its own game comes back."""
        book, tables = self
        if name in ("Book", "Game"):
            try:
                book = _load_book(options["Book"], game)
            except InputError as error:
                if name == "Book":
                    raise
                notify(f"warning: {error}, so it is not used")
                book = None
        if name in ("Tables", "Game"):
            tables = _load_tables(options["Tables"], game, notify)
        return Lookups(book, tables)

    def book_report(self, job: Job) -> Report | None:
        """The book's move, unless the job asks for more than a move to play."""
        limits = job.limits
        if limits.infinite or limits.searchmoves or limits.mate is not None or job.line_count > 1:
            return None
        found = self.book.choose(job.state, job.rng) if self.book else None
        return Report((Line(Score("cp", found.score), (found.move,)),), depth=0) if found else None

    def run(self, search: Search, job: Job, level: Level | None) -> Iterator[Report]:
        """Like `search.run`. A level errs on purpose, so it uses no tables."""
        if level:
            return run_at_level(search, job, level)
        return self.tables.run(search, job) if self.tables else search.run(job)


def _load_book(name: str, game: AnyGame) -> "Book | None":
    if name == NO_FILE:
        return None
    from .book.store import Book

    return Book.read(user_path(name), game)


def _load_tables(name: str, game: AnyGame, notify: Notify) -> "Tables | None":
    """An engine can play without tables, so whatever is wrong with them is only a warning."""
    if name == NO_FILE:
        return None
    from .tables.files import read_tables
    from .tables.root import Tables

    try:
        found = read_tables(user_path(name), game, lambda text: notify(f"warning: {text}"))
    except InputError as error:
        notify(f"warning: {error}")
        return None
    return Tables(Prober.create(game, found))
