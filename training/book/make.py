"""The function behind `anyply book`."""

from collections.abc import Iterable

from ...base.arguments import FileName, argument, file_names, file_path, optional_whole, positive
from ...base.errors import UsageError, counted, usage_errors
from ...base.outputs import claim_output, clear_other_kind, hold_output
from ...base.results import Listener, Notify, OnProgress, Summary
from ...evaluators.registry import EvaluatorSource, evaluator_files, evaluator_names, load_evaluator
from ...games.registry import GameSource, load_game
from ...games.state import MAX_PLIES, State
from ...jit.call import compile_all
from ...parallel import ClusterSource, open_all_cores
from ...parallel.portable import PortableSpec
from ...search.book import Book, book_kind
from ...search.limits import Limits
from .from_records import book_from_records
from .growing import BookSearch, grow_book

DEFAULT_PLIES = 30
DEFAULT_MINUTES = 3
SECONDS_PER_POSITION = 0.5
_FIRST_MOVES_SHOWN = 8


class MadeBook(Summary):
    out: str  # the file, which the option Book takes
    positions: int
    moves: int
    games: int  # that it was made from


def make_book(
    game: GameSource,
    out: FileName,
    *,
    records: FileName | Iterable[FileName] | None = None,
    plies: int | None = None,
    min_games: int | None = None,
    minutes: float | None = None,
    nodes: int | None = None,
    evaluator: EvaluatorSource | None = None,
    concurrency: int | None = None,
    cluster: ClusterSource = None,
    force: bool = False,
    progress: OnProgress | None = None,
    notify: Notify | None = None,
) -> MadeBook:
    """Make an opening book from the files `records`, or else grow one by search for `minutes`.

    A book from records holds the first `plies` of each game, and the moves that were played in at
    least `min_games`. Growing adds to the book in `out`, and gives each position so many `nodes`.
    """
    listener, path = Listener(progress, notify), file_path("out", out)
    files = file_names("records", records)
    with usage_errors():
        loaded = load_game(game)
    if records is None:
        _refuse(f"needs {argument('records')}", plies=plies, min_games=min_games)
        seconds = 60 * (DEFAULT_MINUTES if minutes is None else positive("minutes", minutes))
        nodes, evaluator = optional_whole("nodes", nodes, 1), evaluator or "auto"
        limits = Limits(nodes=nodes) if nodes else Limits(movetime=SECONDS_PER_POSITION)
        with usage_errors():
            load_evaluator(evaluator, loaded)  # first, so that a plug-in's imports are sent along
        claim_output(path, book_kind(loaded, "search"), evaluator_files(loaded, evaluator), force)
        sent = PortableSpec.of(evaluator, evaluator_names(loaded))
        search = BookSearch(PortableSpec.of(game), sent, limits)
        with hold_output(path), open_all_cores(concurrency, cluster) as workers:
            compile_all(search.player.search.calls, listener.say)
            clear_other_kind(path, book_kind(loaded, "search"))
            book, added = grow_book(search, path, seconds, workers, listener)
        games, work = 0, f"searched {added:,} new positions"
    else:
        unused = {"minutes": minutes, "nodes": nodes, "evaluator": evaluator, "cluster": cluster}
        _refuse(f"is for growing a book, so it cannot go with {argument('records')}", **unused)
        plies = optional_whole("plies", plies, 1, MAX_PLIES) or DEFAULT_PLIES
        min_games = optional_whole("min_games", min_games, 1, 10**9) or 1
        claim_output(path, book_kind(loaded, "records"), files, force)
        with hold_output(path):
            book, games = book_from_records(loaded, files, plies, min_games, listener)
            book.write(path)
        work = f"read {counted(games, 'game')}"

    made = MadeBook(out=str(path), positions=book.position_count, moves=len(book.rows), games=games)
    size = f"{path} holds {made.moves:,} moves in {made.positions:,} positions"
    return made.described("\n".join([work, size, *_first_moves(book)]))


def _refuse(cause: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise UsageError(f"{argument(name)} {cause}")


def _first_moves(book: Book) -> list[str]:
    start = State.start(book.game)
    return [
        f"  {start.move_text(it.move):8} played {it.share:4.0%}   {it.note}"
        for it in book.moves(start)[:_FIRST_MOVES_SHOWN]
    ]
