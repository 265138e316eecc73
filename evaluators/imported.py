"""Evaluators made from the arrays of a user's model, and saving them."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.arguments import FileName, argument, file_path, one_of
from ..base.errors import InputError, counted, error_context
from ..base.outputs import claim_output
from ..games.board import Board, input_board
from ..games.game import AnyGame, Position
from ..games.inputs import input_count
from ..games.registry import GameSource, load_game
from ..jit.memory import Array
from .evaluator import Evaluator
from .net import evaluator as net
from .net.layers import ACTIVATIONS
from .squares import evaluator as squares
from .weights import Weights, weights_kind, write_weights

_ACTIVATIONS = {name: name for name in ACTIVATIONS} | {"logistic": "sigmoid"}


class ImportedEvaluator(Evaluator):
    """A weights file in memory. A search loads it as it would the file, so the two play alike."""

    game: AnyGame
    weights: Weights
    loaded: Evaluator

    def __repr__(self) -> str:
        return f"<{self.weights.evaluator} evaluator for {self.weights.game}>"

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        return self.loaded.evaluate(game, pos)

    def for_thread(self) -> Self:
        return type(self)(self.game, self.weights, self.loaded.for_thread())


def net_evaluator(
    game: GameSource,
    weights: Sequence[ArrayLike] | ArrayLike,
    biases: Sequence[ArrayLike] | ArrayLike,
    activation: str = "relu",
) -> Evaluator:
    """A compiled evaluator from the layers of a fully connected net.

    The net takes `State.inputs()`, and its one output is the mover's score in hundredths. Each of
    `weights` is [input, unit], as scikit-learn's `coefs_` are. `activation` follows every layer but
    the last: relu, tanh, logistic (or sigmoid) or identity. A single layer is a linear model, and
    needs no list round it.
    """
    game = load_game(game)
    kind = _ACTIVATIONS[one_of("activation", activation, _ACTIVATIONS)]
    arrays, size = {}, input_count(input_board(game))
    source = f"a position of {game.spec} has {size} inputs"
    layers = _as_layers(weights, biases)
    for index, (name, matrix, bias_name, bias) in enumerate(layers):
        matrix = _checked_matrix(name, _numbers(name, matrix), size, source)
        size, bias = matrix.shape[1], _numbers(bias_name, bias).reshape(-1)
        source = f"{name} has {counted(size, 'unit')}"
        if len(bias) != size:
            raise InputError(f"{bias_name} has {len(bias)} numbers, but {source}")
        arrays[f"layer{index}"] = np.vstack([matrix, bias]).astype(np.float32)
    if size != 1:
        raise InputError(f"{source}, but the last layer must have one, which gives the score")
    stored = Weights(net.IMPORTED, game.spec, arrays, {"activation": kind}, "anyply.net_evaluator")
    with error_context(argument("weights")):
        return ImportedEvaluator(game, stored, net.from_weights(stored, game))


def _as_layers(weights: object, biases: object) -> list[tuple[str, object, str, object]]:
    """Each layer's weights and biases, after their names."""
    if not isinstance(weights, list | tuple) or (weights and np.isscalar(weights[0])):
        return [(argument("weights"), weights, argument("biases"), biases)]
    if not weights:
        raise InputError(f"{argument('weights')} has no layers")
    listed = list(biases) if isinstance(biases, list | tuple) else [biases]
    if len(listed) != len(weights):
        raise InputError(
            f"{argument('biases')} has {len(listed)} layers, but {argument('weights')} has"
            f" {len(weights)}; give a list with an array for each"
        )
    return [
        (argument(f"weights[{index}]"), matrix, argument(f"biases[{index}]"), bias)
        for index, (matrix, bias) in enumerate(zip(weights, listed, strict=True))
    ]


def _checked_matrix(name: str, matrix: Array, rows: int, source: str) -> Array:
    if matrix.ndim not in (1, 2) or len(matrix) != rows:
        is_transposed = matrix.ndim == 2 and matrix.shape[1] == rows
        remedy = "transpose it" if is_transposed else "it needs a row for each"
        raise InputError(f"{name} has the shape {matrix.shape}, but {source}; {remedy}")
    return matrix.reshape(rows, matrix.size // max(rows, 1))


def _numbers(name: str, values: object) -> Array:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it holds {array.dtype}")
        array = array.astype(float)
    except (TypeError, ValueError, RuntimeError) as error:  # PyTorch raises the last
        raise InputError(f"{name} is no array of numbers: {error}") from None
    fits = np.abs(array) <= np.finfo(np.float32).max
    if not fits.all():
        place = np.argwhere(~fits)[0].tolist()
        raise InputError(f"{name} must be finite, but has {array[~fits][0]} at {place}")
    return array


def squares_evaluator(game: GameSource, table: ArrayLike) -> Evaluator:
    """A compiled evaluator that adds up a value for each piece on the board.

    `table` is as in a table file, in units of one disc, man or pawn: a grid as the first player
    sees the board, or a list of grids. It may also be flat, in the order of `State.inputs()`.
    """
    game, name = load_game(game), argument("table")
    grids = _as_grids(name, _numbers(name, table), input_board(game).visible)
    with error_context(name):
        loaded = squares.from_grids(game, grids.tolist())
    stored = Weights(squares.FAMILY, game.spec, {"values": loaded.values}, {})
    return ImportedEvaluator(game, stored._replace(command="anyply.squares_evaluator"), loaded)


def _as_grids(name: str, table: Array, board: Board) -> Array:
    pieces, cells, shapes = len(board.pieces), len(board.cells), squares.grid_shapes(board)
    if table.shape in ((cells,), (pieces * cells,)):
        grids = np.zeros((len(table) // cells, board.rows, board.columns))
        for index, cell in enumerate(board.cells):
            grids[:, cell.row, cell.column] = table[index::cells]
        return grids
    grids = table[None] if table.ndim == 2 else table
    if grids.shape[1:] in shapes and len(grids) in (1, pieces, 2 * pieces):
        return grids
    wanted = " or ".join(map(str, shapes))
    is_model = table.shape == (input_count(board),)
    remedy = "for a weight on each input, use net_evaluator" if is_model else f"give {wanted}"
    raise InputError(f"{name} has the shape {table.shape}; {remedy}")


def save_evaluator(evaluator: Evaluator, path: FileName, *, force: bool = False) -> None:
    """Write what `net_evaluator` or `squares_evaluator` made to a .npz file, whole or not at all.

    The option Evaluator takes that file. Without `force`, it replaces only a file that this
    function wrote for the same game.
    """
    if not isinstance(evaluator, ImportedEvaluator):
        raise InputError(
            f"{argument('evaluator')} must come from net_evaluator or squares_evaluator;"
            " to use a class of your own elsewhere, put it in a .py file"
        )
    file = file_path("path", path)
    claim_output(file, weights_kind(evaluator.game, net.IMPORTED, squares.FAMILY), force=force)
    write_weights(file, evaluator.weights)
