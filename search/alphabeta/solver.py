"""A searcher that hands endings to the game's exact solver, as its `SolverContext`."""

from ...games.game import Position
from ...games.parts.endgame import UNBOUNDED, Bounds
from ...jit.bits import U64
from ..scores import margin_needed, margin_of, margin_score
from .searcher import Searcher
from .table import LOWER, SOLVED, UPPER, Entry


class SolvingSearcher(Searcher):
    def can_solve(self, pos: Position, depth: int) -> bool:
        return self.endgame.has_solver and depth >= self.endgame.plies_left(pos)

    def solve(self, pos: Position, beta: int, ply: int) -> int:
        return margin_score(self.endgame.solve(self, pos, margin_needed(beta), ply))

    def prefetch(self, key: U64) -> None:
        self.table.prefetch(key)

    def probe(self, key: U64) -> Bounds:
        entry = self.table.probe(key, 0)
        bound, margin = entry.bound if entry.depth >= SOLVED else 0, margin_of(entry.score)
        return Bounds(
            margin if bound & LOWER else -UNBOUNDED,
            margin if bound & UPPER else UNBOUNDED,
            entry.move_key,
        )

    def store(self, key: U64, plies: int, margin: int, is_lower: bool, move_key: int) -> None:
        bound = LOWER if is_lower else UPPER
        self.table.store(key, Entry(bound, SOLVED + plies, margin_score(margin), move_key), 0)

    def estimate(self, pos: Position) -> int:
        """Unlike `evaluate` it leaves a proof intact, since it only orders moves."""
        return int(self.evaluator.evaluate(self.game, pos)) if self.evaluator.predicts_margin else 0
