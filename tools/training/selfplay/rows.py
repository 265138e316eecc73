"""Stored games as arrays for a user's model, with a row for each move."""

import functools
from typing import NamedTuple

import numpy as np

from ....games.game import AnyGame
from ....games.inputs import inputs_of
from ....jit.memory import Array
from ....search.runner import QUIET
from ....search.scores import DECIDED, MATE_BOUND
from .encoding import RowEncoder, policy_rows
from .games import UNSCORED, Games, Trajectories, position_columns, result_of

_ENCODED_BYTES = 1 << 24  # at a time
_WIN = 10  # clear leads: the score of an outright win, which no evaluation passes


class Columns(NamedTuple):
    planes: Array
    sides: Array
    scores: Array
    results: Array
    moves: Array
    game_ids: Array
    quiet: Array
    positions: Array
    policies: Array  # as from `policy_rows`

    @classmethod
    def empty(cls, game: AnyGame) -> "Columns":
        planes, sides, _ = position_columns(game, 0)
        numbers = (np.zeros(0, it) for it in (int, int, int, int, bool))
        positions = np.zeros((0, len(game.start())), np.int64)
        return cls._make([planes, sides, *numbers, positions, np.zeros(0, object)])

    def rows(self, start: int, stop: int) -> "Columns":
        return Columns._make(column[start:stop] for column in self)


class Rows:
    """Each row is a position in which a move was played. All values are for the side to move."""

    game: AnyGame
    _columns: Columns

    def __len__(self) -> int:
        return len(self._columns.moves)

    def inputs(self) -> Array:
        """float32 [row, input]. Each row is what `State.inputs` gives for that position."""
        return inputs_of(self.game, self._columns.planes, self._columns.sides)

    def observations(self) -> Array:
        """float32 [row, plane, row, column]. Each is what `State.observation` gives."""
        return self._encoded("observations")

    @functools.cached_property
    def policies(self) -> Array:
        """float32 [row, action]: the search's improved policy, or else all on the move played."""
        return self._encoded("policies")

    def _encoded(self, part: str) -> Array:
        size = min(RowEncoder.rows_within(self.game, _ENCODED_BYTES), max(len(self), 1))
        encoder = RowEncoder(self.game, size)
        whole = np.empty((len(self), *getattr(encoder.out, part).shape[1:]), np.float32)
        for start in range(0, len(self), size):
            rows = self._columns.rows(start, start + size)
            found = encoder.encode(rows.positions, rows.moves, rows.policies)
            whole[start : start + size] = getattr(found, part)
        return whole

    @property
    def scores(self) -> Array:
        """The search's, in hundredths."""
        return self._columns.scores

    @property
    def results(self) -> Array:
        """1 if the mover went on to win, 0 for a draw, and -1 for a loss."""
        return self._columns.results

    @property
    def moves(self) -> Array:
        """The move played, as `State.play` takes it."""
        return self._columns.moves

    @property
    def game_ids(self) -> Array:
        """The row's game, from 0. A game's rows follow one another, from the start position."""
        return self._columns.game_ids

    @property
    def quiet(self) -> Array:
        """Whether the position was searched and no capture was pending: the best to learn from."""
        return self._columns.quiet


class Batch(Rows):
    def __init__(self, game: AnyGame, columns: Columns) -> None:
        self.game, self._columns = game, columns

    def __repr__(self) -> str:
        return f"<Batch of {self.game.spec}: {len(self):,} positions>"


def columns_of(game: AnyGame, games: Games, replayed: Trajectories, first_id: int) -> Columns:
    ids = np.repeat(np.arange(len(games.lengths)), games.lengths)
    last_rows = np.cumsum(games.lengths) - 1
    signs = np.where(replayed.sides == 0, 1, -1)
    results = (result_of(game, games.scores) * signs)[last_rows][ids] * signs
    sources = _scored_rows(games, ids, last_rows)
    scores = (_in_hundredths(game, games.scores) * signs)[sources] * signs
    quiet = (games.flags & QUIET) != 0
    columns = replayed.planes, replayed.sides, scores, results, games.moves, first_id + ids, quiet
    for_nets = replayed.positions, policy_rows(games)
    return Columns._make(np.delete(it, last_rows, axis=0) for it in (*columns, *for_nets))


def _in_hundredths(game: AnyGame, scores: Array) -> Array:
    size, win = np.abs(scores), _WIN * game.clear_lead
    is_margin = (size >= DECIDED) & (size < MATE_BOUND)
    return np.sign(scores) * np.where(is_margin, size - DECIDED, np.minimum(size, win))


def _scored_rows(games: Games, ids: Array, last_rows: Array) -> Array:
    """For each row, itself, or if it has no score the next one of its game that has.

    A random opening is not searched, and with no evaluator only a proven score counts.
    """
    is_estimate = (games.scores != 0) & (np.abs(games.scores) < DECIDED)
    has_evaluator = (np.bincount(ids, is_estimate) > 0)[ids] | ((games.flags & UNSCORED) == 0)
    is_scored = (games.scores != 0) | ((games.flags != 0) & has_evaluator)
    is_scored[last_rows] = True
    scored = np.flatnonzero(is_scored)
    return scored[np.searchsorted(scored, np.arange(len(ids)))]
