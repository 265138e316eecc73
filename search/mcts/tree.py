"""The tree that all threads share, in memory of a fixed size.

An edge is a move with its results, all for the side that makes it. The edges that leave one
position lie side by side in a block, which always comes after its parent edge.
"""

import math
from typing import Any

import numpy as np

from ...jit.marks import routine
from ...jit.memory import Array, atomic_add, compare_and_swap, zeros
from ...jit.struct import Struct, Variable
from ..scores import INFINITY, MATE_BOUND

LANES = 8  # blocks are padded to whole vectors
ROOT = 0  # the edge that leads to the root position
LEAF, BUSY = 0, -1  # in `children`
UNPROVEN, EXCLUDED = INFINITY + 1, -INFINITY  # in `proofs`
MAX_TRIALS = 2**31 - 2**16
# In `wins`, so that the choice of a move needs no test for them.
_CLOSED, _PADDING = -1e12, -1e24
_EDGE_BYTES = 34  # without the move, and with a share of its block's fields


class Tree(Struct):
    # By edge:
    moves: Array
    trials: Array  # these two include the prior
    wins: Array
    prior_trials: Array
    prior_wins: Array
    inverse_sqrt_trials: Array  # for UCT's exploration term
    rave_trials: Array  # the same, wherever later in a simulation the move was made
    rave_wins: Array
    children: Array  # the first edge of the next position's block
    proofs: Array  # a score of search/scores.py: it proves the winner, not the margin
    # By a block's first edge over LANES:
    counts: Array
    has_draw: Array  # whether one of its moves is a proven draw
    is_extra_turn: Array  # whether its moves are by the side that made its parent's
    new_parents: Array  # for `prune_to_subtree`
    used: Array  # one number: the edges in use

    is_full = Variable(shared=True)
    wins_wanted = Variable()  # proven winning moves at the root, before it counts as solved

    @classmethod
    def of_size(cls, megabytes: int, move_type: Any, max_moves: int) -> "Tree":
        edges = (megabytes << 20) // (_EDGE_BYTES + np.dtype(move_type).itemsize)
        blocks = min(max(edges, 8 * max_moves + 8 * LANES), MAX_TRIALS) // LANES
        kinds = move_type, "i4", "f8", "i2", "i2", "f4", "f4", "f4", "i4", "i4"
        by_edge = [zeros(blocks * LANES, kind) for kind in kinds]
        by_block = [zeros(blocks, kind) for kind in ("i4", "i1", "i1", "i4")]
        tree = cls(*by_edge + by_block + [zeros(1)])
        tree.clear()
        return tree

    def clear(self) -> None:
        self.used[0], self.is_full = LANES, 0
        self.reset(ROOT, 0, 1, 1)

    def reset(self, edge: int, move: int, wins: int, losses: int) -> None:
        self.moves[edge] = move
        self.trials[edge] = self.prior_trials[edge] = wins + losses
        self.wins[edge] = self.prior_wins[edge] = wins
        self.inverse_sqrt_trials[edge] = 1 / math.sqrt(wins + losses)
        self.rave_trials[edge] = self.rave_wins[edge] = 0
        self.children[edge], self.proofs[edge] = LEAF, UNPROVEN

    def count(self, first: int) -> int:
        return int(self.counts[first // LANES])

    def visits(self, edge: int) -> int:
        return int(self.trials[edge]) - int(self.prior_trials[edge])

    def visit(self, edge: int) -> None:
        """A virtual loss until its result comes, which sends other threads elsewhere."""
        self.inverse_sqrt_trials[edge] = 1 / math.sqrt(atomic_add(self.trials, edge, 1) + 1)

    def add_block(self, moves: Array, priors: Array, count: int, is_extra_turn: bool) -> int:
        """Its first edge, or LEAF if there is no room."""
        span = _padded(count)
        while True:
            first = int(self.used[0])
            if first + span > len(self.moves):
                self.is_full = 1
                return LEAF
            if compare_and_swap(self.used, 0, first, first + span):
                break
        for index in range(count):
            self.reset(first + index, moves[index], priors[0, index], priors[1, index])
        for edge in range(first + count, first + span):
            self.reset(edge, 0, 1, 1)
            self.wins[edge] = _PADDING
        self.counts[first // LANES], self.has_draw[first // LANES] = count, 0
        self.is_extra_turn[first // LANES] = is_extra_turn
        return first

    def prove(self, edge: int, score: int) -> None:
        self.proofs[edge], self.wins[edge] = score, _CLOSED

    @routine
    def try_to_prove(self, edge: int) -> bool:
        """MCTS-Solver: prove the edge from its children's proofs, if they suffice."""
        first = int(self.children[edge])
        best, wins, is_open = EXCLUDED, 0, False
        for child in range(first, first + self.count(first)):
            proof = int(self.proofs[child])
            if proof == UNPROVEN:
                is_open = True
            else:
                best, wins = max(best, proof), wins + (proof > 0)
                if proof == 0:
                    self.has_draw[first // LANES] = 1
        if is_open and wins < (self.wins_wanted if edge == ROOT else 1):
            return False
        later = (best >= MATE_BOUND) - (best <= -MATE_BOUND) * 1
        self.prove(edge, best - later if self.is_extra_turn[first // LANES] else later - best)
        return True

    def copy_edge(self, edge: int, to: int) -> None:
        self.moves[to], self.inverse_sqrt_trials[to] = (
            self.moves[edge],
            self.inverse_sqrt_trials[edge],
        )
        self.trials[to], self.wins[to] = self.trials[edge], self.wins[edge]
        self.prior_trials[to], self.prior_wins[to] = self.prior_trials[edge], self.prior_wins[edge]
        self.rave_trials[to], self.rave_wins[to] = self.rave_trials[edge], self.rave_wins[edge]
        self.children[to], self.proofs[to] = self.children[edge], self.proofs[edge]


def _padded(count: int) -> int:
    return count + LANES - 1 & -LANES


def prune_to_subtree(tree: Tree, root: int, least_visits: int) -> None:
    """Make `root` the root, and drop all but what lies below it through well visited edges.

    Blocks slide down in one pass: a parent has moved, and said where to, before its block's turn.
    """
    tree.copy_edge(root, ROOT)
    if tree.children[ROOT] != LEAF:
        tree.new_parents[tree.children[ROOT] // LANES] = ROOT + 1
    first = free = LANES
    while first < tree.used[0]:
        block, count = first // LANES, tree.count(first)
        if tree.new_parents[block]:
            tree.children[tree.new_parents[block] - 1] = free
            tree.new_parents[block] = 0
            tree.counts[free // LANES], tree.has_draw[free // LANES] = count, tree.has_draw[block]
            tree.is_extra_turn[free // LANES] = tree.is_extra_turn[block]
            for edge in range(first, first + _padded(count)):
                tree.copy_edge(edge, free)
                if tree.children[free] != LEAF and tree.visits(free) >= least_visits:
                    tree.new_parents[tree.children[free] // LANES] = free + 1
                else:
                    tree.children[free] = LEAF
                free += 1
        first += _padded(count)
    tree.used[0], tree.is_full = free, 0
