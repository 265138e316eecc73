"""The `game` evaluator: a `CellGame`'s own `evaluate`."""

from ..games.game import AnyGame, Position
from .evaluator import Evaluator


class OwnEvaluator(Evaluator):
    def _written(self, game: AnyGame) -> object:
        return game.written()

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        return game.own_score(pos)
