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
    from .book import Book
    from .tables.root import Tables

Notify = Callable[[str], None]


class Lookups(NamedTuple):
    book: "Book | None"
    tables: "Tables | None"

    @classmethod
    def load(cls, options: Mapping[str, str], game: AnyGame, notify: Notify) -> "Lookups":
        return cls(_load_book(options["Book"], game), _load_tables(options["Tables"], game, notify))

    def after_setting(
        self, name: str, options: dict[str, str], game: AnyGame, notify: Notify
    ) -> "Lookups":
        """The option `name` has been set. A new game turns off a book that it does not fit."""
        book, tables = self
        if name in ("Book", "Game"):
            try:
                book = _load_book(options["Book"], game)
            except InputError as error:
                if name == "Book":
                    raise
                notify(f"error: {error}; Book is now {NO_FILE}")
                book, options["Book"] = None, NO_FILE
        if name in ("Tables", "Game"):
            tables = _load_tables(options["Tables"], game, notify)
        return Lookups(book, tables)

    def run(
        self, search: Search, job: Job, level: Level | None, is_analysis: bool
    ) -> Iterator[Report]:
        """Like `search.run`. A level errs on purpose, so it uses no tables."""
        limits = job.limits
        is_analysis |= bool(limits.infinite or limits.searchmoves) or limits.mate is not None
        book = None if is_analysis or job.line_count > 1 else self.book
        if book and (found := book.choose(job.state, job.rng)):
            return iter([Report((Line(Score("cp", found.score), (found.move,)),), depth=0)])
        if level:
            return run_at_level(search, job, level)
        return self.tables.run(search, job) if self.tables else search.run(job)


def _load_book(name: str, game: AnyGame) -> "Book | None":
    if name == NO_FILE:
        return None
    from .book import Book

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
