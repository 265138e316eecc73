"""The value of each cell to an evaluator, for a heat map."""

import numpy as np

from ...evaluators.nnue.evaluator import Nnue
from ...evaluators.regression.evaluator import Regression
from ...evaluators.squares.evaluator import Squares
from ...games.game import AnyGame, Position


def cell_values(evaluator: object, game: AnyGame, pos: Position) -> list[int] | None:
    """For each of `board.cells`, the value in hundredths of a piece of the mover's there.

    The piece is of the kind on that cell, or of the board's first kind. For patterns and nets, the
    value is half the change in score when the piece changes sides. Only the cells are scored, since
    the changed board may be no legal position. None for an evaluator of another family.
    """
    board = game.board
    if board is None or not isinstance(evaluator, Squares | Regression | Nnue):
        return None
    side = int(game.side(pos))
    occupants = list(board.occupants(game.planes(pos)))
    kinds = {cell: piece for cell, _, piece in occupants}
    if isinstance(evaluator, Squares):
        opening, ending = evaluator.values[0], evaluator.values[-1]
        values = opening + (ending - opening) * int(game.phase(pos)) / max(game.phases - 1, 1)
        seen = zip(board.cells, board.view(side), strict=True)
        return [int(np.rint(values[kinds.get(cell, 0), place])) for cell, place in seen]
    scorer, phase, result = evaluator.for_thread(), evaluator.phase(game, pos), []
    for cell in board.cells:
        rest = [occupant for occupant in occupants if occupant[0] != cell]
        kind = kinds.get(cell, 0)
        own, other = (
            scorer.score_cells(board.planes_of([*rest, (cell, owner, kind)]), side, phase)
            for owner in (side, 1 - side)
        )
        result.append((own - other) // 2)
    return result
