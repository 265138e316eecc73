"""The shape of a model in training, whose weights are floats by [column, stage].

The columns are, in order: the entries of the layout's tables, each (owner, piece, cell), and the
tempo.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...evaluators.evaluator import board_of
from ...evaluators.regression.evaluator import Model, Regression, stage_shares
from ...evaluators.regression.patterns import Layout, derive_patterns, parse_patterns
from ...evaluators.squares.evaluator import Squares
from ...games.features import Features
from ...games.game import AnyGame, part_of
from ...jit.memory import Array

_MAX_PHASES = 16
_MAX_ENTRIES = 3_000_000  # in the tables of all phases: more would slow the engine's start


def square_columns(layout: Layout) -> Array:
    """[owner, piece, cell]: the number of that column."""
    shape = 2, len(layout.board.pieces), len(layout.board.cells)
    return layout.entries + np.arange(np.prod(shape)).reshape(shape)


def column_count(layout: Layout) -> int:
    return int(layout.entries + square_columns(layout).size + 1)


def is_antisymmetric(game: AnyGame) -> bool:
    """Whether what is good for the mover is equally bad when the opponent has it.

    That holds where two armies face each other, since in a quiet position the turn matters little.
    """
    return game.counts_material and board_of(game, "regression").second_view != "same"


@dataclass(frozen=True)
class ModelShape:
    layout: Layout
    stages: int
    phases: int

    @classmethod
    def for_game(cls, game: AnyGame, features: str, stages: int) -> Self:
        board, patterns = board_of(game, "regression"), []
        if features == "patterns":
            patterns = parse_patterns(board, game.patterns()) or derive_patterns(board)
        if is_antisymmetric(game):
            patterns += [pattern.image(board.view(1)) for pattern in patterns]
        layout = Layout(board, patterns, part_of(game, Features).feature_tables if patterns else {})
        phases = max(min(_MAX_PHASES, _MAX_ENTRIES // max(layout.entries, 1)), stages)
        return cls(layout, min(stages, game.phases), min(phases, game.phases))

    def zeros(self) -> Array:
        return np.zeros((column_count(self.layout), self.stages), np.float32)

    def model(self, weights: Array) -> Model:
        ints = np.rint(np.clip(weights, -32767, 32767)).astype(np.int16).T
        tables, squares = ints[:, : self.layout.entries], ints[:, square_columns(self.layout)]
        return Model(self.layout, np.ascontiguousarray(tables), squares, ints[:, -1], self.phases)

    def weights_of(self, evaluator: object) -> Array:
        """As much of `evaluator` as a model of this shape can hold."""
        weights, squares = self.zeros(), square_columns(self.layout)
        if isinstance(evaluator, Squares):
            own = self._resampled(evaluator.values)
            weights[squares] = [own, -own[:, self.layout.board.view(1)]]
        elif isinstance(evaluator, Regression):
            model, ours, theirs = evaluator.model, self.layout, evaluator.model.layout
            weights[squares] = self._resampled(model.squares)
            weights[-1] = self._resampled(model.tempo)
            if (ours.patterns, ours.feature_tables) == (theirs.patterns, theirs.feature_tables):
                weights[: ours.entries] = self._resampled(model.tables)
        return weights

    def _resampled(self, by_stage: Array) -> Array:
        """From any number of stages on the first axis, to ours on the last."""
        return np.tensordot(by_stage, stage_shares(len(by_stage), self.stages), (0, 1))
