"""Simulations whose leaves get a playout, or a compiled evaluator's score: UCT with RAVE."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from ...evaluators.evaluator import Evaluator
from ...evaluators.wdl import win_chance
from ...games.game import MOVE_KEYS, Position
from ...games.parts.simulator import NO_AMAF, TREE_PLIES, Cursor
from ...jit.bits import highest
from ...jit.call import Call
from ...jit.marks import routine
from ...jit.memory import Array, atomic_add, compare_and_swap, zeros
from ...jit.struct import Static, Variable
from ...jit.vectors import convert, lane, load, maximum, store
from ..search import Setup
from .searcher import TreeSearcher
from .tree import BUSY, LANES, LEAF, ROOT, UNPROVEN, Tree, padded_count, prune

_RAVE_LIMIT = 1 << 23  # beyond it, single precision stops counting
_EVALUATED_EXPLORATION = 0.25  # evaluations scatter less than playouts do
# In `wins`, so that the choice of a move needs no test for them.
_CLOSED, _PADDING = -1e12, -1e24


class UctTree(Tree):
    trials: Array  # these two include the prior, which is so many playouts that never were
    wins: Array
    prior_trials: Array
    prior_wins: Array
    inverse_sqrt_trials: Array  # for UCT's exploration term
    rave_trials: Array  # the same, wherever later in a simulation the move was made
    rave_wins: Array

    result_types: ClassVar = {
        "trials": np.int32,
        "wins": np.float64,
        "prior_trials": np.int16,
        "prior_wins": np.int16,
        "inverse_sqrt_trials": np.float32,
        "rave_trials": np.float32,
        "rave_wins": np.float32,
    }

    def prior_shares(self, block: slice) -> Array:
        odds = (self.prior_wins[block] + 1.0) / (
            self.prior_trials[block] - self.prior_wins[block] + 1
        )
        return odds / odds.sum()

    def reset_results(self, edge: int) -> None:
        self.set_prior(edge, 1, 1)

    def set_prior(self, edge: int, wins: int, losses: int) -> None:
        self.trials[edge] = self.prior_trials[edge] = wins + losses
        self.wins[edge] = self.prior_wins[edge] = wins
        self.inverse_sqrt_trials[edge] = 1 / math.sqrt(wins + losses)
        self.rave_trials[edge] = self.rave_wins[edge] = 0

    def copy_results(self, edge: int, to: int) -> None:
        self.inverse_sqrt_trials[to] = self.inverse_sqrt_trials[edge]
        self.trials[to], self.wins[to] = self.trials[edge], self.wins[edge]
        self.prior_trials[to], self.prior_wins[to] = self.prior_trials[edge], self.prior_wins[edge]
        self.rave_trials[to], self.rave_wins[to] = self.rave_trials[edge], self.rave_wins[edge]

    def visits(self, edge: int) -> int:
        return int(self.trials[edge]) - int(self.prior_trials[edge])

    def mean(self, edge: int) -> float:
        """The prior counts only until the first visit."""
        if self.visits(edge) == 0:
            return float(self.wins[edge] / self.trials[edge])
        rate = (float(self.wins[edge]) - int(self.prior_wins[edge])) / self.visits(edge)
        return min(max(rate, 0.0), 1.0)

    def standing(self, edge: int, parent: int, most_visits: int) -> float:
        rate = min(max(float(self.wins[edge] / self.trials[edge]), 0.0), 1.0)
        return self.visits(edge) + rate / 2

    def prove(self, edge: int, score: int) -> None:
        self.proofs[edge], self.wins[edge] = score, _CLOSED

    def visit(self, edge: int) -> None:
        """A virtual loss until its result comes, which sends other threads elsewhere."""
        self.inverse_sqrt_trials[edge] = 1 / math.sqrt(atomic_add(self.trials, edge, 1) + 1)

    def add_block(self, moves: Array, priors: Array, count: int, is_extra_turn: bool) -> int:
        first = self.new_block(moves, count, is_extra_turn)
        if first != LEAF:
            for index in range(count):
                self.set_prior(first + index, priors[0, index], priors[1, index])
            for edge in range(first + count, first + padded_count(count)):
                self.reset_results(edge)
                self.wins[edge] = _PADDING
        return first


class UctSearcher(TreeSearcher):
    tree: UctTree
    evaluator: Evaluator
    evaluates: int  # or it plays out
    uct_scores: Array
    first_movers: Array  # by move key: twice the simulation's number, plus the mover

    tree_kind = UctTree

    stamp = Variable()

    @classmethod
    def create(cls, setup: Setup, first: Self | None = None, **own_fields: Any) -> Self:
        return super().create(
            setup,
            first,
            evaluator=setup.evaluator.for_thread(),
            evaluates=Static(type(setup.evaluator) is not Evaluator),
            uct_scores=zeros(setup.game.max_moves + LANES, np.float32),
            first_movers=zeros(MOVE_KEYS),
        )

    def simulating(self, setup: Setup) -> tuple[Call, Callable[[Position, int], object]]:
        call = Call(simulate_many, self, setup.game.start(), 0)
        return call, call

    def search(self, pos: Position, simulations: int) -> None:
        """On one thread. It ends early if the root is proven, or the simulator halted."""
        self.budget[0] = simulations
        while True:
            simulate_many(self, pos, simulations)
            if not self.tree.is_full:
                return
            prune(self.tree, ROOT, self.visits_to_keep())


def simulate_many(w: UctSearcher, pos: Position, count: int) -> None:
    if not w.has_entered:
        w.simulator.set_root(pos)
        if w.tree.children[ROOT] == LEAF:
            expand(w, ROOT, w.simulator.restart(pos))
        w.restrict_root()
    for _ in range(count):
        if not w.may_simulate():
            break
        simulate(w, pos)


def simulate(w: UctSearcher, pos: Position) -> None:
    tree = w.tree
    at, edge, depth = w.simulator.restart(pos), ROOT, 0
    w.simulations += 1
    tree.visit(ROOT)
    while True:
        edge = select(w, edge)
        depth += 1
        tree.visit(edge)
        at = w.follow(at, edge, depth)
        if tree.proofs[edge] != UNPROVEN:
            result = w.propagate_proof(depth)
            break
        if depth == TREE_PLIES or not (tree.children[edge] > LEAF or maybe_expand(w, edge, at)):
            result = w.for_last_mover(depth, evaluate_leaf(w, at))
            break
    w.deepest = max(w.deepest, depth)
    backpropagate(w, depth, result)


def select(w: UctSearcher, parent: int) -> int:
    """The edge with the best UCT score: its mean, blended with RAVE's, plus exploration."""
    tree, first = w.tree, int(w.tree.children[parent])
    count = tree.count(first)
    weight = _EVALUATED_EXPLORATION if w.evaluates else w.simulator.exploration
    exploration = np.float32(weight * math.sqrt(math.log(2) * highest(tree.trials[parent])))
    best = load(tree.inverse_sqrt_trials[first:], LANES) - np.float32(np.inf)
    for index in range(0, count, LANES):
        edge = first + index
        trials = convert(load(tree.trials[edge:], LANES), np.float32)
        wins = convert(load(tree.wins[edge:], LANES), np.float32)
        rave_trials = load(tree.rave_trials[edge:], LANES)
        # Silver's schedule for the two means, brought over one denominator.
        own = rave_trials * np.float32(1 / w.simulator.rave_equivalence) + np.float32(1)
        uct_score = (wins * own + load(tree.rave_wins[edge:], LANES)) / (trials * own + rave_trials)
        uct_score = uct_score + load(tree.inverse_sqrt_trials[edge:], LANES) * exploration
        store(w.uct_scores[index:], uct_score)
        best = maximum(best, uct_score)
    top = lane(best, 0)
    for place in range(1, LANES):
        top = lane(best, place) if lane(best, place) > top else top
    index = 0
    while w.uct_scores[index] < top and index < count - 1:
        index += 1
    return first + index


def maybe_expand(w: UctSearcher, edge: int, at: Cursor) -> bool:
    """Expand a leaf that has had enough visits, or that cannot be evaluated."""
    simulator = w.simulator
    is_due = w.tree.visits(edge) > simulator.visits_to_expand()
    if w.evaluates:
        is_due = is_due or simulator.game.forced(simulator.position(at))
    return is_due and not simulator.needs_scoring() and expand(w, edge, at)


@routine
def expand(w: UctSearcher, edge: int, at: Cursor) -> bool:
    tree, simulator = w.tree, w.simulator
    if not compare_and_swap(tree.children, edge, LEAF, BUSY):
        return False
    count, is_extra_turn = simulator.list_moves(at), simulator.is_extra_turn(simulator.plies)
    first = tree.add_block(simulator.moves, simulator.priors, count, is_extra_turn)
    compare_and_swap(tree.children, edge, BUSY, first)  # only now may others see the block
    return first != LEAF


def evaluate_leaf(w: UctSearcher, at: Cursor) -> float:
    """For the side to move."""
    simulator, game = w.simulator, w.simulator.game
    if not w.evaluates or simulator.needs_scoring():
        return simulator.play_out(at)
    return win_chance(w.wdl, int(w.evaluator.evaluate(game, simulator.position(at))))


def backpropagate(w: UctSearcher, depth: int, result: float) -> None:
    tree, amaf_moves = w.tree, w.simulator.amaf_moves
    w.stamp += 2
    for ply in range(w.simulator.plies - 1, -1, -1):
        mover = w.stamp + int(w.simulator.movers[ply])
        if amaf_moves[ply] != NO_AMAF:
            w.first_movers[amaf_moves[ply]] = mover
        if ply < depth:
            parent, edge = w.path[ply], w.path[ply + 1]
            first = int(tree.children[parent])
            tree.wins[edge] += result
            if not w.evaluates and tree.trials[parent] < _RAVE_LIMIT:
                update_rave(w, first, mover, result)
            if tree.has_draw[first // LANES] and 2 * tree.wins[edge] < tree.trials[edge]:
                is_proven_win = 0 < tree.proofs[edge] < UNPROVEN
                result = result if is_proven_win else 0.5  # the mover would take the draw
            result = w.for_last_mover(ply, result)


def update_rave(w: UctSearcher, first: int, mover: int, result: float) -> None:
    """RAVE: each move that this side was the first to make, here or later, shares the result."""
    tree, game, share = w.tree, w.simulator.game, np.float32(result)
    for edge in range(first, first + tree.count(first)):
        is_first = w.first_movers[game.move_key(int(tree.moves[edge]))] == mover
        weight = np.float32(1) if is_first else np.float32(0)  # a branch here is unpredictable
        tree.rave_trials[edge] += weight
        tree.rave_wins[edge] += weight * share
