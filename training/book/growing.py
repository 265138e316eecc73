"""Grows a book with our own search, on any number of workers."""

import dataclasses
import functools
import time
from collections.abc import Iterator
from pathlib import Path

from ...base.outputs import has_content
from ...base.results import Listener
from ...games.state import State
from ...parallel.jobs import Workers
from ...parallel.portable import PortableSpec
from ...search.book import FORCED_WIN, Book, book_key
from ...search.limits import Limits
from ...search.player import Player
from ...search.scores import Score
from .graph import BookGraph

_LINES = 6  # the best moves that are kept of each position
_SECONDS_BETWEEN_SAVES = 20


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
