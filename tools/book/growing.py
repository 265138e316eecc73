"""Grows a book with our own search, on any number of workers.

It grows by drop-out expansion. The next position is the one that is cheapest to reach, where each
ply has a cost, and so has each shortfall from the best move. So good lines go deep, and poor ones
drop out early. The scores are backed up by minimax.
"""

import dataclasses
import functools
import heapq
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.outputs import has_content
from ...base.results import Listener
from ...games.game import AnyGame, turn_sign
from ...games.state import State
from ...search.book.store import FORCED_WIN, MOVE, Book, book_key, is_forced
from ...search.limits import Limits
from ...search.player import Player
from ...search.scores import Score
from ..parallel.jobs import Workers
from ..parallel.portable import PortableSpec

_LINES = 6  # the best moves that are kept of each position
_SECONDS_BETWEEN_SAVES = 20
# In clear leads:
_PLY_COST = 0.1
_TOLERANCE = 0.08  # so much worse is still about equal
_FULL_WEIGHT = 100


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
