"""A book from recorded games: each move is judged by the points that it scored."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...base.errors import InputError
from ...base.results import Listener
from ...evaluators.wdl import Wdl
from ...games.game import NULL_MOVE, AnyGame
from ...games.records.record import Record
from ...games.records.usable import usable_records
from ...jit.memory import Array
from .store import MOVE, Book, book_key

_ROWS_PER_MERGE = 1 << 18
_STANDARD_ERRORS = 2
_TOLERANCE = 0.03  # of the points: so much worse is still about equal
_LEAST_POINTS = 0.3  # below this share, a search is the better guide

Row = tuple[int, int, int, int, int, int]  # as MOVE


def book_from_records(
    game: AnyGame, files: Sequence[str], plies: int, min_games: int, listener: Listener
) -> tuple[Book, int]:
    """The book, and the number of games in it."""
    rows, count = np.zeros(0, MOVE), 0
    waiting: list[Row] = []
    for count, record in enumerate(usable_records(game, files, listener.say), 1):
        waiting += _rows_of(record, plies)
        if len(waiting) > max(_ROWS_PER_MERGE, len(rows) // 4):
            rows, waiting = _merged(rows, waiting), []
        listener.update("reading games", count, None)
    rows = _merged(rows, waiting)
    rows = rows[rows["games"] >= min_games]
    if not len(rows):
        cause = f"no move was played in {min_games} of them" if count else "none can be used"
        raise InputError(f"these games make no book: {cause}")
    _set_weights_and_scores(rows, Wdl.unfitted(game.clear_lead))
    return Book(game, rows, "records"), count


def _rows_of(record: Record, plies: int) -> set[Row]:
    """A move that a game repeats counts once."""
    result, states = record.result, record.state.history()[: plies + 1]
    assert result
    states = list(itertools.takewhile(lambda state: state.last_move != NULL_MOVE, states))
    half_points = {None: (1, 1), 0: (2, 0), 1: (0, 2)}[result.winner]  # by side
    steps = zip(states, itertools.pairwise(map(book_key, states)), strict=False)
    return {(before, after, 0, 0, 1, half_points[state.side]) for state, (before, after) in steps}


def _merged(rows: Array, more: list[Row]) -> Array:
    """One row for each move, sorted by position."""
    rows = np.concatenate([rows, np.array(more, MOVE)])
    rows = rows[np.lexsort((rows["after"], rows["before"]))]
    starts = np.flatnonzero(_is_new(rows["before"]) | _is_new(rows["after"]))
    merged = rows[starts]
    for name in "games", "half_points":
        merged[name] = np.add.reduceat(rows[name], starts)
    return merged


def _is_new(keys: Array) -> Array:
    return np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)]


def _set_weights_and_scores(rows: Array, wdl: Wdl) -> None:
    """Play a move unless it is poor or another is clearly better, as often as it has scored.

    Each estimate starts from a win and a loss, and is compared with the best lower confidence
    bound in its position. So one lucky game does not displace a move with a long record.
    """
    games = rows["games"] + 2.0
    chances = (rows["half_points"] / 2 + 1) / games
    bounds = chances - _STANDARD_ERRORS * np.sqrt(chances * (1 - chances) / (games + 1))
    is_first = _is_new(rows["before"])
    best = np.maximum.reduceat(bounds, np.flatnonzero(is_first))[is_first.cumsum() - 1]
    is_played = chances >= np.maximum(best - _TOLERANCE, _LEAST_POINTS)
    rows["weight"] = np.where(is_played, rows["half_points"], 0)
    distinct, places = np.unique(chances, return_inverse=True)
    rows["score"] = np.array([wdl.score_at(it) for it in distinct.tolist()])[places]
