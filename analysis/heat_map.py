"""What each cell is worth to an evaluator, for a heat map."""

import numpy as np

from ..evaluators.regression.evaluator import Regression
from ..evaluators.squares.evaluator import Squares
from ..games.game import AnyGame, Position


def cell_values(evaluator: object, game: AnyGame, pos: Position) -> list[int] | None:
    """For each of `board.cells`, in hundredths: what a piece of the mover's is worth there.

    The piece is of the kind that stands there, or of the board's first kind. With patterns, it is
    half of what the mover gains if the piece is its own and not the opponent's, all else staying.
    Traits are left out, since such a board may be no position of the game.
    None if the evaluator is of another family.
    """
    board = game.board
    if board is None or not isinstance(evaluator, Squares | Regression):
        return None
    side = int(game.side(pos))
    occupants = list(board.occupants(game.planes(pos)))
    kinds = {cell: piece for cell, _, piece in occupants}
    if isinstance(evaluator, Squares):
        opening, ending = evaluator.values[0], evaluator.values[-1]
        values = opening + (ending - opening) * int(game.phase(pos)) / max(game.phases - 1, 1)
        seen = zip(board.cells, board.view(side), strict=True)
        return [int(np.rint(values[kinds.get(cell, 0), place])) for cell, place in seen]
    judge, phase, worth = evaluator.for_thread(), evaluator.phase(game, pos), []
    for cell in board.cells:
        rest = [occupant for occupant in occupants if occupant[0] != cell]
        kind = kinds.get(cell, 0)
        own, other = (
            judge.score_cells(board.planes_of([*rest, (cell, owner, kind)]), side, phase)
            for owner in (side, 1 - side)
        )
        worth.append((own - other) // 2)
    return worth
