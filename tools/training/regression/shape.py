"""The shape of a model in training, whose weights are floats by [column, stage].

The columns are, in order: the entries of the layout's tables, each (owner, piece, cell), and the
tempo.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse

from ....evaluators.evaluator import board_of
from ....evaluators.regression.evaluator import Model, Regression, stage_shares
from ....evaluators.regression.patterns import PatternLayout, derive_patterns, parse_patterns
from ....evaluators.squares.evaluator import Squares
from ....games.board import Permutation
from ....games.game import AnyGame, part_of
from ....games.parts.features import Features
from ....jit.memory import Array

_MAX_PHASES = 16
_MAX_ENTRIES = 3_000_000  # in the tables of all phases: more would slow the engine's start


def square_columns(layout: PatternLayout) -> Array:
    """[owner, piece, cell]: the number of that column."""
    shape = 2, len(layout.board.pieces), len(layout.board.cells)
    return layout.entries + np.arange(np.prod(shape)).reshape(shape)


def column_count(layout: PatternLayout) -> int:
    return int(layout.entries + square_columns(layout).size + 1)


def is_antisymmetric(game: AnyGame) -> bool:
    """Whether what is good for the mover is equally bad when the opponent has it.

    That holds where two armies face each other, since in a quiet position the turn matters little.
    """
    return game.counts_material and board_of(game, "regression").second_view != "same"


@dataclass(frozen=True)
class ModelShape:
    layout: PatternLayout
    stages: int
    phases: int

    @classmethod
    def for_game(cls, game: AnyGame, features: str, stages: int) -> Self:
        board, patterns = board_of(game, "regression"), []
        if features == "patterns":
            patterns = parse_patterns(board, game.patterns()) or derive_patterns(board)
        if is_antisymmetric(game):
            patterns += [pattern.image(board.view(1)) for pattern in patterns]
        layout = PatternLayout(
            board, patterns, part_of(game, Features).feature_tables if patterns else {}
        )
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


def tie_matrix(layout: PatternLayout, antisymmetric: bool) -> Any:
    """Weight tying: columns that the symmetries map to each other share one free weight.

    It is a sparse [column, free weight] matrix of ones and minus ones.
    If `antisymmetric`, a column also has the opposite weight of its image for the other owner.
    The layout must then hold each pattern's image on the opponent's side.
    """
    board = layout.board
    mappings = [(symmetry, False) for symmetry in board.symmetries]
    if antisymmetric:
        view = board.view(1)
        mappings += [
            (tuple(view[cell] for cell in symmetry), True) for symmetry in board.symmetries
        ]
    # Each column takes the weight of the lowest one among its images.
    images = np.array([_images(layout, symmetry, swaps) for symmetry, swaps in mappings])
    by_mapping = np.array([[-1 if swaps else 1] for _, swaps in mappings])
    signs = np.where(images == images.min(axis=0), by_mapping, 0)
    signs[:, -1] = 1  # the tempo has no opposite
    sign = signs.max(axis=0) + signs.min(axis=0)  # 0 for a column that is its own opposite
    _, free = np.unique(images.min(axis=0), return_inverse=True)
    entries = np.sign(sign).astype(np.float32), (np.arange(len(free)), free)
    return scipy.sparse.csr_array(entries)


def _images(layout: PatternLayout, symmetry: Permutation, swaps_owners: bool) -> Array:
    """For each column, the one that it becomes."""
    patterns = layout.image_entries(symmetry, swaps_owners)
    owners = [1, 0] if swaps_owners else [0, 1]
    features = np.arange(layout.first_feature, layout.entries).reshape(-1, 2)[:, owners].ravel()
    squares = square_columns(layout)[owners][..., symmetry]
    return np.r_[patterns, features, squares.ravel(), column_count(layout) - 1].astype(np.int32)
