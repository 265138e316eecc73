"""The newest games of one board, as rows to draw batches from."""

import math
from typing import NamedTuple

import numpy as np

from ....evaluators.wdl import Wdl
from ....games.game import AnyGame
from ....games.observations import new_observer
from ....jit.memory import Array
from ....search.runner import BEST_PLAYED
from ....search.scores import DECIDED
from ..selfplay.encoding import RowEncoder, policy_rows
from ..selfplay.games import UNSCORED, Games, concatenated, replay, result_of
from ..selfplay.targets import Link, td_targets

_TD_LAMBDA, _LEAD_LAMBDA = 0.85, 0.9
_SHARE = 0.3  # of all rows so far: older ones came from nets too weak to learn from
_FEWEST_ROWS, _MOST_ROWS = 4000, 500_000
_BATCH_CELLS, _FEWEST_IN_BATCH, _MOST_IN_BATCH = 11_000, 32, 128


class WindowRows(NamedTuple):
    positions: Array
    ends: Array  # of each row's game
    sides: Array
    moves: Array
    policies: Array  # as from `policy_rows`
    results: Array
    outlooks: Array  # TD(λ) of the search's values; of its leads, where the net counts points


class Targets(NamedTuple):
    observations: Array
    policies: Array
    is_legal: Array
    owners: Array
    results: Array
    outlooks: Array


class Window:
    def __init__(self, game: AnyGame) -> None:
        self.game, self._observer = game, new_observer(game)
        area = self._observer.actions.area
        self.batch_size = min(max(_BATCH_CELLS // area, _FEWEST_IN_BATCH), _MOST_IN_BATCH)
        self.encoder = RowEncoder(game, self.batch_size)
        self._rows: WindowRows | None = None

    def __len__(self) -> int:
        return len(self._rows.moves) if self._rows else 0

    @staticmethod
    def size_after(positions: int) -> int:
        return int(min(max(_SHARE * positions, _FEWEST_ROWS), _MOST_ROWS))

    def add(self, played: list[Games], most: int) -> int:
        """Keep the newest `most` rows. Returns how many the games gave."""
        parts = [self._rows_of(games) for games in played]
        if parts:
            rows = concatenated([self._rows, *parts] if self._rows else parts)
            self._rows = WindowRows._make(column[-most:] for column in rows)
        return sum(len(part.moves) for part in parts)

    def _rows_of(self, games: Games) -> WindowRows:
        replayed, scores = replay(self.game, games, keeps_positions=True), games.scores
        ends = np.repeat(np.cumsum(games.lengths) - 1, games.lengths)
        signs = np.where(replayed.sides == replayed.sides[ends], 1, -1)
        is_from_a_net, counts_points = len(games.policy_sizes) > 0, self._observer.counts_points
        if counts_points:
            values = np.sign(scores) * (np.abs(scores) % DECIDED) / 100
        else:
            values = Link(False, 2 * Wdl.unfitted(self.game.clear_lead).spread).search_labels(
                scores
            )
        lambdas = np.where(
            games.flags & BEST_PLAYED, _LEAD_LAMBDA if counts_points else _TD_LAMBDA, 0
        )
        if counts_points or not is_from_a_net:
            lambdas[(games.flags & UNSCORED) != 0] = 1
        outlooks = td_targets(values, replayed.sides, lambdas).astype(np.float32)
        results = (result_of(self.game, scores[ends]) * signs).astype(np.float32)
        columns = (
            *(replayed.positions, replayed.positions[ends], replayed.sides),
            *(games.moves, policy_rows(games), results, outlooks),
        )
        is_kept = games.policy_sizes > 0 if is_from_a_net else (games.flags & BEST_PLAYED) != 0
        return WindowRows._make(column[is_kept] for column in columns)

    def draw(self, rng: np.random.Generator, newest: float = math.inf) -> Targets:
        """A batch from the `newest` rows. Each row is turned by one of the board's symmetries."""
        assert self._rows
        chosen = rng.integers(int(max(len(self) - newest, 0)), len(self), self.batch_size)
        rows = WindowRows._make(column[chosen] for column in self._rows)
        symmetries = self._observer.actions.symmetries
        found = self.encoder.encode(rows.positions, rows.moves, rows.policies, symmetries)
        if self._observer.has_owners:
            self.encoder.add_owners(rows.ends, rows.sides, symmetries)
        return Targets(*found, rows.results, rows.outlooks)
