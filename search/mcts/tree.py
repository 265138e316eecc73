"""The tree that all threads share, in memory of a fixed size.

An edge is a move with its results, all for the side that makes it. The edges that leave one
position lie side by side in a block, which always comes after its parent edge.
"""

from typing import Any, ClassVar, Self

import numpy as np

from ...games.parts.simulator import result_of
from ...jit.marks import routine
from ...jit.memory import Array, compare_and_swap, zeros
from ...jit.struct import Struct, Variable
from ..scores import INFINITY, MATE_BOUND

LANES = 8  # blocks are padded to whole vectors
ROOT = 0  # the edge that leads to the root position
LEAF, BUSY = 0, -1  # in `children`
UNPROVEN, EXCLUDED = INFINITY + 1, -INFINITY  # in `proofs`
MAX_TRIALS = 2**31 - 2**16
_PROVEN_RANK = 2.0**40  # outranks any count of visits
_EDGE_BYTES = 10  # without the move and the results, and with a share of its block's fields


class Tree(Struct):
    """A subclass keeps the results, in the form that its way of choosing moves needs."""

    # By edge:
    moves: Array
    children: Array  # the first edge of the next position's block
    proofs: Array  # a score of search/scores.py: it proves the winner, not the margin
    # By a block's first edge over LANES:
    counts: Array
    has_draw: Array  # whether one of its moves is a proven draw
    is_extra_turn: Array  # whether its moves are by the side that made its parent's
    new_parents: Array  # for `prune`
    used: Array  # one number: the edges in use
    ranks: Array  # the output of `rank_moves`

    result_types: ClassVar[dict[str, Any]]  # of a subclass's arrays by edge

    is_full = Variable(shared=True)
    wins_wanted = Variable()  # proven winning moves at the root, before it counts as solved

    @classmethod
    def of_size(cls, megabytes: int, move_type: Any, max_moves: int) -> Self:
        own = sum(np.dtype(it).itemsize for it in (move_type, *cls.result_types.values()))
        edges = (megabytes << 20) // (_EDGE_BYTES + own)
        blocks = min(max(edges, 8 * max_moves + 8 * LANES), MAX_TRIALS) // LANES
        edges = blocks * LANES
        tree = cls(
            moves=zeros(edges, move_type),
            children=zeros(edges, np.int32),
            proofs=zeros(edges, np.int32),
            counts=zeros(blocks, np.int32),
            has_draw=zeros(blocks, np.int8),
            is_extra_turn=zeros(blocks, np.int8),
            new_parents=zeros(blocks, np.int32),
            used=zeros(1),
            ranks=zeros(max_moves, np.float64),
            **{name: zeros(edges, dtype) for name, dtype in cls.result_types.items()},
        )
        tree.clear()
        return tree

    def prior_shares(self, block: slice) -> Array:
        raise NotImplementedError

    # The rest is compiled.

    def reset_results(self, edge: int) -> None:
        raise NotImplementedError

    def copy_results(self, edge: int, to: int) -> None:
        raise NotImplementedError

    def visits(self, edge: int) -> int:
        raise NotImplementedError

    def mean(self, edge: int) -> float:
        """Its mean result, or before its first visit a guess."""
        raise NotImplementedError

    def standing(self, edge: int, parent: int, most_visits: int) -> float:
        """Of the unproven moves after `parent`, the one that stands highest is played."""
        raise NotImplementedError

    def prove(self, edge: int, score: int) -> None:
        self.proofs[edge] = score

    def clear(self) -> None:
        self.used[0], self.is_full, self.wins_wanted = LANES, 0, 1
        self.set_move(ROOT, 0)
        self.reset_results(ROOT)

    def set_move(self, edge: int, move: int) -> None:
        self.moves[edge], self.children[edge], self.proofs[edge] = move, LEAF, UNPROVEN

    def count(self, first: int) -> int:
        return int(self.counts[first // LANES])

    def win_rate(self, edge: int) -> float:
        if self.proofs[edge] != UNPROVEN:
            return result_of(int(self.proofs[edge]))
        return self.mean(edge)

    def new_block(self, moves: Array, count: int, is_extra_turn: bool) -> int:
        """Its first edge, or LEAF if there is no room. Its results are still to be reset."""
        span = padded_count(count)
        while True:
            first = int(self.used[0])
            if first + span > len(self.moves):
                self.is_full = 1
                return LEAF
            if compare_and_swap(self.used, 0, first, first + span):
                break
        for index in range(span):
            self.set_move(first + index, int(moves[index]) if index < count else 0)
        self.counts[first // LANES], self.has_draw[first // LANES] = count, 0
        self.is_extra_turn[first // LANES] = is_extra_turn
        return first

    @routine
    def try_to_prove(self, edge: int) -> bool:
        """MCTS-Solver: prove the edge from its children's proofs, if they suffice."""
        first = int(self.children[edge])
        best, wins, is_open = EXCLUDED, 0, False
        for child in range(first, first + self.count(first)):
            proof = int(self.proofs[child])
            if proof == UNPROVEN:
                is_open = True
                continue
            best = max(best, proof)
            if proof > 0:
                wins += 1
            elif proof == 0:
                self.has_draw[first // LANES] = 1
        if is_open and wins < (self.wins_wanted if edge == ROOT else 1):
            return False
        if best >= MATE_BOUND:  # from here, the end is a ply further away
            best -= 1
        elif best <= -MATE_BOUND:
            best += 1
        self.prove(edge, best if self.is_extra_turn[first // LANES] else -best)
        return True

    def copy_edge(self, edge: int, to: int) -> None:
        self.moves[to] = self.moves[edge]
        self.children[to], self.proofs[to] = self.children[edge], self.proofs[edge]
        self.copy_results(edge, to)


def padded_count(count: int) -> int:
    return (count + LANES - 1) // LANES * LANES


def rank_moves(tree: Tree, parent: int) -> int:
    """Write `ranks` for the moves after `parent`, and return the best edge.

    Proofs decide, and then the standing.
    """
    first, ranks = int(tree.children[parent]), tree.ranks
    count, best_open, best, most_visits = tree.count(first), -1, 0, 0
    for edge in range(first, first + count):
        if tree.proofs[edge] == UNPROVEN:
            most_visits = max(most_visits, tree.visits(edge))
    for index in range(count):
        edge = first + index
        proof = int(tree.proofs[edge])
        if proof == UNPROVEN:
            ranks[index] = tree.standing(edge, parent, most_visits)
            if best_open < 0 or ranks[index] > ranks[best_open]:
                best_open = index
        else:
            ranks[index] = proof + _PROVEN_RANK if proof >= 0 else proof - _PROVEN_RANK
    for index in range(count):
        if tree.proofs[first + index] == 0 and best_open >= 0:
            # A draw goes just below the best unproven move if that is ahead, else just above.
            is_ahead = tree.visits(first + best_open) > 0 and tree.win_rate(first + best_open) > 0.5
            ranks[index] = ranks[best_open] + (-0.25 if is_ahead else 0.25)
        if ranks[index] > ranks[best]:
            best = index
    return first + best


def prune(tree: Tree, root: int, least_visits: int) -> None:
    """Keep what lies below `root`. With `least_visits`, drop branches until half is free."""
    while True:
        _keep_subtree(tree, root, least_visits)
        if least_visits == 0 or tree.used[0] <= len(tree.moves) // 2:
            return
        root, least_visits = ROOT, 3 * least_visits


def _keep_subtree(tree: Tree, root: int, least_visits: int) -> None:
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
            for edge in range(first, first + padded_count(count)):
                tree.copy_edge(edge, free)
                if tree.children[free] != LEAF and tree.visits(free) >= least_visits:
                    tree.new_parents[tree.children[free] // LANES] = free + 1
                else:
                    tree.children[free] = LEAF
                free += 1
        first += padded_count(count)
    tree.used[0], tree.is_full = free, 0
