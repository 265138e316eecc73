"""Which features must have one weight, because the game's symmetries turn them into each other."""

from typing import Any

import numpy as np
import scipy.sparse

from ...evaluators.regression.patterns import Layout
from ...games.board import Permutation
from ...jit.memory import Array
from .design import feature_count, square_features


def tie_matrix(layout: Layout, opposed: bool) -> Any:
    """A sparse [feature, free weight] matrix of ones and minus ones.

    If the sides are `opposed`, what is good for the mover is as bad when the opponent has it.
    The layout must then hold each pattern's twin on the opponent's side.
    """
    board = layout.board
    turns = [(symmetry, False) for symmetry in board.symmetries]
    if opposed:
        view = board.view(1)
        turns += [(tuple(view[cell] for cell in turn), True) for turn in board.symmetries]
    # Each feature takes the weight of the lowest one that it can be turned into.
    images = np.array([_images(layout, turn, swaps) for turn, swaps in turns])
    signs = np.array([-1 if swaps else 1 for _, swaps in turns])[:, None] * (
        images == images.min(axis=0)
    )
    signs[:, -1] = 1  # the tempo is the mover's alone
    sign = signs.max(axis=0) + signs.min(axis=0)  # 0 for a feature that is its own opposite
    _, free = np.unique(images.min(axis=0), return_inverse=True)
    entries = np.sign(sign).astype(np.float32), (np.arange(len(free)), free)
    return scipy.sparse.csr_array(entries)


def _images(layout: Layout, turn: Permutation, swaps_owners: bool) -> Array:
    """For each feature, the one that it becomes."""
    tables = [layout.image_entries(turn, swaps_owners)]
    traits = np.arange(layout.entries - layout.first_trait)
    tables.append(layout.first_trait + (traits ^ swaps_owners))
    squares = square_features(layout)[:: -1 if swaps_owners else 1, :, turn]
    return np.concatenate([*tables, squares.ravel(), [feature_count(layout) - 1]]).astype(np.int32)
