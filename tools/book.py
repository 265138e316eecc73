"""Makes an opening book from records, or grows one by search. `search/book` has the book itself.

A book grows by drop-out expansion. The next position is the one that is cheapest to reach, where
each ply has a cost, and so has each shortfall from the best move. So good lines go deep, and poor
ones drop out early. The scores are backed up by minimax.
"""

import dataclasses
import functools
import heapq
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.arguments import FileName, argument, file_names
from ..base.errors import UsageError, counted, usage_errors
from ..base.outputs import claim_output, clear_other_kind, has_content, hold_output
from ..base.results import Listener, Summary
from ..base.settings import ANYTHING, FILE, FILES, POSITIVE, library_function, setting, whole_from
from ..evaluators.registry import EvaluatorSource, evaluator_files, evaluator_names, load_evaluator
from ..games.game import AnyGame, turn_sign
from ..games.state import MAX_PLIES, State
from ..jit.call import compile_all
from ..search.book.from_records import book_from_records
from ..search.book.store import FORCED_WIN, MOVE, Book, book_key, book_kind, is_forced
from ..search.limits import Limits
from ..search.player import Player
from ..search.scores import Score
from .parallel.jobs import Workers
from .parallel.portable import PortableSpec
from .parallel.settings import Clustering, Forcing, GameSettings, Reporting

_LINES = 6  # the best moves that are kept of each position
_SECONDS_BETWEEN_SAVES = 20
# In clear leads:
_PLY_COST = 0.1
_TOLERANCE = 0.08  # so much worse is still about equal

_FULL_WEIGHT = 100
DEFAULT_PLIES = 30
DEFAULT_MINUTES = 3
SECONDS_PER_POSITION = 0.5
_FIRST_MOVES_SHOWN = 8
_FROM_RECORDS, _BY_SEARCH = "from records", "by search"


@dataclasses.dataclass
class BookSearch:
    """A worker's context."""

    game: PortableSpec
    evaluator: PortableSpec
    limits: Limits

    def __getstate__(self) -> dict[str, object]:
        """Compiled code cannot be sent to a worker, which loads its own."""
        return {name: value for name, value in vars(self).items() if name != "player"}

    @functools.cached_property
    def player(self) -> Player:
        options = {"Game": self.game.local_spec(), "Evaluator": self.evaluator.local_spec()}
        return Player(options | {"Seed": 1})

    def search(self, moves: tuple[int, ...]) -> tuple[tuple[int, ...], list[tuple[int, int]]]:
        """The `moves` from the start again, and the best moves after them with their scores."""
        state = functools.reduce(State.play, moves, State.start(self.player.game))
        distinct = {book_key(state.play(move)): move for move in reversed(state.legal_moves)}
        limits = dataclasses.replace(self.limits, searchmoves=list(distinct.values()))
        self.player.new_game()
        report = self.player.think(state, limits, lines=_LINES)
        return moves, [(line.moves[0], _number(line.score)) for line in report.lines]


def grow_book(
    searcher: BookSearch, out: Path, seconds: float, workers: Workers, listener: Listener
) -> tuple[Book, int]:
    """Add to the book in `out`, if there is one. Returns it, and how many positions are new."""
    game = searcher.player.game
    graph = BookGraph(game)
    if has_content(out):
        graph.resume(Book.read(out, game))
    at_first, began = len(graph), time.monotonic()
    saved = began

    def jobs(states: dict[tuple[int, ...], State]) -> Iterator[tuple[int, ...]]:
        for moves in states:
            if graph and time.monotonic() - began >= seconds:
                return
            yield moves

    try:
        # The scores are backed up between rounds, which grow with the book to keep that cheap.
        while batch := graph.cheapest(max(len(graph) // 8, 2 * workers.count)):
            states = {tuple(it.last_move for it in state.history()[1:]): state for state in batch}
            for moves, scores in workers.map(BookSearch.search, searcher, jobs(states)):
                graph.add(states[moves], scores)
                now = time.monotonic()
                listener.update("searching", now - began, seconds, f"{len(graph):,} positions")
                if now - saved >= _SECONDS_BETWEEN_SAVES:
                    graph.book().write(out)
                    saved = time.monotonic()
            if time.monotonic() - began >= seconds:
                break
    finally:
        if len(graph) > at_first:
            graph.book().write(out)
    return graph.book(), len(graph) - at_first


def _number(score: Score) -> int:
    if score.unit == "cp":
        return min(max(score.value, -FORCED_WIN // 2), FORCED_WIN // 2)
    return FORCED_WIN - score.value if score.value > 0 else -FORCED_WIN - score.value


class Edge(NamedTuple):
    move: int
    after: State
    key: int  # of `after`
    score: int  # for the mover, by the search of the position before


class BookGraph:
    """Each key has one state, so the moves of its edges suit that image of the position."""

    def __init__(self, game: AnyGame) -> None:
        self._game, self._root = game, State.start(game)
        self._root_key = book_key(self._root)
        self._edges: dict[int, list[Edge]] = {}

    def __len__(self) -> int:
        return len(self._edges)

    def add(self, state: State, scores: Iterable[tuple[int, int]]) -> list[Edge]:
        """A searched position, with some of its moves and their scores."""
        edges: dict[int, Edge] = {}
        for move, score in scores:
            after = state.play(move)
            key = book_key(after)
            edges.setdefault(key, Edge(move, after, key, score))
        self._edges[book_key(state)] = list(edges.values())
        return list(edges.values())

    def resume(self, book: Book) -> None:
        """A book's file is all that growing needs, since a leaf's score is the search's own."""
        waiting = [self._root]
        while waiting:
            state = waiting.pop()
            if book_key(state) not in self._edges and (moves := book.moves(state)):
                edges = self.add(state, ((it.move, it.score) for it in moves))
                waiting += [edge.after for edge in edges]

    def cheapest(self, count: int) -> list[State]:
        """Up to so many positions that are still to be searched."""
        scores, found = self._backed_up(), list[State]()
        heap, seen = [(0.0, 0, self._root_key, self._root)], set[int]()
        pushed = 0  # orders equal costs, since states do not compare
        while heap and len(found) < count:
            cost, _, key, state = heapq.heappop(heap)
            if key in seen or state.result:
                continue
            seen.add(key)
            if key not in self._edges:
                found.append(state)
            elif not is_forced(best := max(scores[key])):
                for edge, score in zip(self._edges[key], scores[key], strict=True):
                    if not is_forced(score):
                        pushed += 1
                        step = _PLY_COST + (best - score) / self._game.clear_lead
                        heapq.heappush(heap, (cost + step, pushed, edge.key, edge.after))
        return found

    def book(self) -> Book:
        """Where a win is forced, no move has weight: the search finds it, and counts its moves."""
        tolerance, rows = _TOLERANCE * self._game.clear_lead, []
        for key, scores in self._backed_up().items():
            best = max(scores)
            for edge, score in zip(self._edges[key], scores, strict=True):
                weight = 0
                if best - score <= tolerance and not is_forced(best):
                    weight = round(_FULL_WEIGHT * (1 - (best - score) / tolerance / 2))
                rows.append((key, edge.key, score, weight, 0, 0))
        return Book(self._game, np.array(rows, MOVE), "search")

    def _backed_up(self) -> dict[int, list[int]]:
        """The score of each position's edges. An edge that closes a cycle keeps its own."""
        scores: dict[int, list[int]] = {}
        entered: set[int] = set()
        # Depth first, with a stack of its own: transpositions can make a path very long.
        stack = [(self._root_key, False)]
        while stack:
            key, has_children_done = stack.pop()
            if has_children_done:
                scores[key] = [
                    self._sign(edge) * max(scores[edge.key]) if edge.key in scores else edge.score
                    for edge in self._edges[key]
                ]
            elif key in self._edges and key not in entered:
                entered.add(key)
                stack += [(key, True), *((edge.key, False) for edge in self._edges[key])]
        return scores

    def _sign(self, edge: Edge) -> int:
        assert edge.after.previous
        return turn_sign(self._game, edge.after.previous.position, edge.after.position)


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
