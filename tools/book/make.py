"""The function behind `anyply book`."""

from collections.abc import Iterable
from pathlib import Path

from ...base.arguments import FileName, argument, file_names
from ...base.errors import UsageError, counted, usage_errors
from ...base.outputs import claim_output, clear_other_kind, hold_output
from ...base.results import Summary
from ...base.settings import ANYTHING, FILE, FILES, POSITIVE, library_function, setting, whole_from
from ...evaluators.registry import EvaluatorSource, evaluator_files, evaluator_names, load_evaluator
from ...games.state import MAX_PLIES, State
from ...jit.call import compile_all
from ...search.book.from_records import book_from_records
from ...search.book.store import Book, book_kind
from ...search.limits import Limits
from ..parallel.portable import PortableSpec
from ..parallel.settings import Clustering, Forcing, GameSettings, Reporting
from .growing import BookSearch, grow_book

DEFAULT_PLIES = 30
DEFAULT_MINUTES = 3
SECONDS_PER_POSITION = 0.5
_FIRST_MOVES_SHOWN = 8
_FROM_RECORDS, _BY_SEARCH = "from records", "by search"


class MadeBook(Summary):
    out: str  # the file, which the option Book takes
    positions: int
    moves: int
    games: int  # that it was made from


class BookSettings(GameSettings, Clustering, Forcing, Reporting):
    out: FileName = setting(FILE, "the book", kw_only=False)
    records: FileName | Iterable[FileName] | None = setting(
        FILES, "in any format; - is stdin", default=None, group=_FROM_RECORDS
    )
    plies: int | None = setting(
        whole_from(1, MAX_PLIES),
        f"of each game to keep; default: {DEFAULT_PLIES}",
        default=None,
        group=_FROM_RECORDS,
    )
    min_games: int | None = setting(
        whole_from(1, 10**9), "drop rarer moves; default: 1", default=None, group=_FROM_RECORDS
    )
    minutes: float | None = setting(
        POSITIVE, "go on for so long", default=None, group=_BY_SEARCH, metavar="M"
    )
    nodes: int | None = setting(
        whole_from(1), "for each position; default: half a second", default=None, group=_BY_SEARCH
    )
    evaluator: "EvaluatorSource | None" = setting(
        ANYTHING, "default: the game's own", default=None, group=_BY_SEARCH, metavar="E"
    )

    def check(self) -> None:
        if self.records is None:
            unused, cause = ["plies", "min_games"], f"needs {argument('records')}"
        else:
            unused = ["minutes", "nodes", "evaluator", "cluster"]
            cause = f"is for growing a book, so it cannot go with {argument('records')}"
        for name in unused:
            if getattr(self, name) is not None:
                raise UsageError(f"{argument(name)} {cause}")


def write_book(settings: BookSettings) -> MadeBook:
    """Make an opening book from the files `records`, or else grow one by search for `minutes`.

    A book from records holds the first `plies` of each game, and the moves that were played in at
    least `min_games`. Growing adds to the book in `out`, and gives each position so many `nodes`.
    """
    game, path, games = settings.loaded_game, Path(settings.out), 0
    if settings.records is None:
        book, added = _grow(settings, path)
        work = f"searched {added:,} new positions"
    else:
        files = file_names("records", settings.records)
        plies, min_games = settings.plies or DEFAULT_PLIES, settings.min_games or 1
        claim_output(path, book_kind(game, "records"), files, settings.force)
        with hold_output(path):
            book, games = book_from_records(game, files, plies, min_games, settings.listener)
            book.write(path)
        work = f"read {counted(games, 'game')}"
    made = MadeBook(out=str(path), positions=book.position_count, moves=len(book.rows), games=games)
    size = f"{path} holds {made.moves:,} moves in {made.positions:,} positions"
    return made.described("\n".join([work, size, *_first_moves(book)]))


make_book = library_function("make_book", BookSettings, write_book)


def _grow(settings: BookSettings, path: Path) -> tuple[Book, int]:
    game, evaluator, nodes = settings.loaded_game, settings.evaluator or "auto", settings.nodes
    with usage_errors():
        load_evaluator(evaluator, game)  # first, so that a plug-in's imports are sent along
    kind = book_kind(game, "search")
    claim_output(path, kind, evaluator_files(game, evaluator), settings.force)
    limits = Limits(nodes=nodes) if nodes else Limits(movetime=SECONDS_PER_POSITION)
    sent = PortableSpec.of(evaluator, evaluator_names(game))
    search = BookSearch(PortableSpec.of(settings.game), sent, limits)
    with hold_output(path), settings.workers() as workers:
        compile_all(search.player.search.calls, settings.listener.say)
        clear_other_kind(path, kind)
        seconds = 60 * (settings.minutes or DEFAULT_MINUTES)
        return grow_book(search, path, seconds, workers, settings.listener)


def _first_moves(book: Book) -> list[str]:
    start = State.start(book.game)
    return [
        f"  {start.move_text(it.move):8} played {it.share:4.0%}   {it.note}"
        for it in book.moves(start)[:_FIRST_MOVES_SHOWN]
    ]
