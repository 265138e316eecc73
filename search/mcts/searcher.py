"""What one thread has for its simulations, however their leaves are scored.

A result runs from 0 for a loss to 1 for a win. Threads take no locks: visits and new blocks are
atomic, and the rare result that is lost when two threads add at once does no harm.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Self

from ...evaluators.wdl import Wdl, score_at
from ...games.game import NO_MOVE, Position
from ...games.parts.simulator import (
    FORBIDDEN,
    ONGOING,
    TREE_PLIES,
    Cursor,
    Simulator,
    result_of,
    simulator_for,
)
from ...jit.bits import signed
from ...jit.call import Call
from ...jit.memory import Array, atomic_add, zeros
from ...jit.struct import Struct, Variable
from ..scores import final_score
from ..search import Setup
from .tree import EXCLUDED, LEAF, ROOT, UNPROVEN, Tree, rank_moves


class TreeSearcher(Struct):
    tree: Tree
    simulator: Simulator
    wdl: Wdl
    budget: Array  # shared: how many simulations may still start
    root_moves: Array  # to choose from, if `root_count` is not 0
    path: Array  # the edge at each depth

    tree_kind: ClassVar[type[Tree]]

    root_count = Variable()
    has_entered = Variable()
    simulations = Variable()
    deepest = Variable()

    @classmethod
    def create(cls, setup: Setup, first: Self | None = None, **own_fields: Any) -> Self:
        """With `first`, a helper that shares its tree and its budget."""
        game = setup.game
        simulator = simulator_for(game, bool(setup.techniques.light_playouts))
        size = setup.megabytes, simulator.move_type, game.max_moves
        return cls(
            first.tree if first else cls.tree_kind.of_size(*size),
            simulator,
            setup.evaluator.wdl(game),
            budget=first.budget if first else zeros(1),
            root_moves=zeros(game.max_moves),
            path=zeros(TREE_PLIES + 1),
            **own_fields,
        )

    def simulating(self, setup: Setup) -> tuple[Call, Callable[[Position, int], object]]:
        """What to compile, and a function that simulates up to so often from the root position.

        It stops once there is no more need or room. With 0, it only gives the root its moves.
        """
        raise NotImplementedError

    def lead(self, edge: int, best: int) -> float | None:
        """The points that a move at the root is expected to win by, if that is known."""
        return None

    # The rest is compiled.

    def begin(self, seed: int) -> None:
        self.root_count = self.has_entered = self.simulations = self.deepest = 0
        self.simulator.begin(seed)

    def reset(self, start: Position, moves: Array, plies: int, seed: int) -> None:
        """Drop the tree, for a search of the position after the first `plies` of `moves`."""
        simulator, game, pos, move = self.simulator, self.simulator.game, start, NO_MOVE
        self.tree.clear()
        self.begin(seed)
        for ply in range(plies + 1):
            if ply > 0:
                move = int(moves[ply - 1])
                pos = game.play(pos, move)
            if plies - ply <= simulator.history_plies:
                simulator.remember(pos, signed(game.hash(pos)), move)

    def allow(self, move: int) -> None:
        self.root_moves[self.root_count] = move
        self.root_count += 1

    def is_allowed(self, move: int) -> bool:
        for index in range(self.root_count):
            if self.root_moves[index] == move:
                return True
        return self.root_count == 0

    def restrict_root(self) -> None:
        """Once the root has its moves."""
        tree, first = self.tree, int(self.tree.children[ROOT])
        self.has_entered = 1
        for edge in range(first, first + tree.count(first)):
            if not self.is_allowed(int(tree.moves[edge])):
                tree.prove(edge, EXCLUDED)
        tree.try_to_prove(ROOT)

    def may_simulate(self) -> bool:
        """If so, it takes one from the budget."""
        tree = self.tree
        if tree.proofs[ROOT] != UNPROVEN or self.simulator.halted or tree.is_full:
            return False
        has_budget = atomic_add(self.budget, 0, -1) > 0
        if not has_budget:
            # Left below 0, the budget would lose a simulation that another thread gives back.
            atomic_add(self.budget, 0, 1)
        return has_budget

    def follow(self, at: Cursor, edge: int, depth: int) -> Cursor:
        """Add an edge to the path. If its move ends the game, that is its proof."""
        tree, simulator = self.tree, self.simulator
        self.path[depth] = edge
        after = simulator.step(at, int(tree.moves[edge]))
        if tree.children[edge] <= LEAF and (outcome := simulator.outcome(after)) != ONGOING:
            sign = 1 if simulator.is_extra_turn(depth) else -1
            tree.proofs[edge] = EXCLUDED if outcome == FORBIDDEN else final_score(sign * outcome, 1)
        return after

    def propagate_proof(self, depth: int) -> float:
        """Prove what follows from the proof at the path's end, and return the result there."""
        proof = int(self.tree.proofs[self.path[depth]])
        self.tree.prove(self.path[depth], proof)
        while depth > 0 and self.tree.try_to_prove(self.path[depth - 1]):
            depth -= 1
        return result_of(proof)

    def for_last_mover(self, ply: int, result: float) -> float:
        """From the result of the side to move at `ply`, that of the side that moved before it."""
        return result if self.simulator.is_extra_turn(ply) else 1 - result

    def visits_to_keep(self) -> int:
        """The fewest visits of a branch that stays when the tree is full."""
        return 4 * max(self.simulator.visits_to_expand(), 1)

    def best_move(self) -> int:
        return int(self.tree.moves[rank_moves(self.tree, ROOT)])

    def best_score(self) -> int:
        return self.score(rank_moves(self.tree, ROOT))

    def score(self, edge: int) -> int:
        """On the scale of search/scores.py: hundredths, or else the proof."""
        if self.tree.proofs[edge] != UNPROVEN:
            return int(self.tree.proofs[edge])
        return score_at(self.wdl, self.tree.win_rate(edge))
