"""Weight tying: columns that the game's symmetries map to each other share one weight."""

from typing import Any

import numpy as np
import scipy.sparse

from ...evaluators.regression.patterns import Layout
from ...games.board import Permutation
from ...jit.memory import Array
from .shape import column_count, square_columns


def tie_matrix(layout: Layout, antisymmetric: bool) -> Any:
    """A sparse [column, free weight] matrix of ones and minus ones.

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
    signs = np.array([-1 if swaps else 1 for _, swaps in mappings])[:, None] * (
        images == images.min(axis=0)
    )
    signs[:, -1] = 1  # the tempo has no opposite
    sign = signs.max(axis=0) + signs.min(axis=0)  # 0 for a column that is its own opposite
    _, free = np.unique(images.min(axis=0), return_inverse=True)
    entries = np.sign(sign).astype(np.float32), (np.arange(len(free)), free)
    return scipy.sparse.csr_array(entries)


def _images(layout: Layout, symmetry: Permutation, swaps_owners: bool) -> Array:
    """For each column, the one that it becomes."""
    patterns = layout.image_entries(symmetry, swaps_owners)
    features = layout.first_feature + (np.arange(layout.entries - len(patterns)) ^ swaps_owners)
    squares = square_columns(layout)[:: -1 if swaps_owners else 1, :, symmetry]
    return np.r_[patterns, features, squares.ravel(), column_count(layout) - 1].astype(np.int32)
