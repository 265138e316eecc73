"""Simulations that a policy net guides: PUCT, with the leaves scored in batches.

Compiled code walks to some leaves, and writes their observations to a `LeafBatch`. Python has the
net score that. The next compiled call expands those leaves and backpropagates their results.

A simulation that waits counts as a visit, which sends the next one elsewhere, but not as a loss.
"""

import functools
import math
import time
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from ...evaluators.policy_net.evaluator import PolicyNet
from ...games.game import Position
from ...games.observations import Observer, new_observer
from ...games.parts.simulator import TREE_PLIES, Cursor, result_of
from ...jit.call import Call
from ...jit.marks import routine
from ...jit.memory import Array, atomic_add, compare_and_swap, zeros
from ...jit.struct import Struct, Variable
from ..scores import MATE_BOUND, margin_of
from ..search import Setup
from .searcher import TreeSearcher
from .tree import BUSY, EXCLUDED, LANES, LEAF, MAX_TRIALS, ROOT, UNPROVEN, Tree

_EXPLORATION, _EXPLORATION_GROWTH, _EXPLORATION_VISITS = 0.6, 0.25, 500
_FIRST_PLAY_REDUCTION = 0.12  # how much worse than its parent an untried move is taken to be
_LEAD_WEIGHT = 0.15  # the most result that points are worth, so a decided game is played well
_LEAD_SCALE = 0.75  # times the board's side: the points that are worth half of that
_VISITS_PER_LEAF = 12  # a batch grows by one for so many visits, since a small tree has few leaves
_SURE_SHARE = 0.25  # of the best move's visits
_LEAST_LOGIT = -40.0  # below the highest, so that no prior is 0
_FINISHED = -1


class PuctTree(Tree):
    priors: Array
    trials: Array
    scored: Array  # the trials whose result has come
    means: Array
    leads: Array  # the mean, in points; 0 unless the net counts them

    result_types: ClassVar = {
        "priors": np.float32,
        "trials": np.int32,
        "scored": np.int32,
        "means": np.float64,
        "leads": np.float32,
    }

    def prior_shares(self, block: slice) -> Array:
        return self.priors[block]

    def reset_results(self, edge: int) -> None:
        self.trials[edge] = self.scored[edge] = 0
        self.priors[edge], self.means[edge], self.leads[edge] = 0, 0.5, 0

    def copy_results(self, edge: int, to: int) -> None:
        self.trials[to], self.scored[to] = self.trials[edge], self.scored[edge]
        self.means[to], self.leads[to] = self.means[edge], self.leads[edge]
        self.priors[to] = self.priors[edge]

    def visits(self, edge: int) -> int:
        return int(self.trials[edge])

    def mean(self, edge: int) -> float:
        return min(max(float(self.means[edge]), 0.0), 1.0)

    def promise(self, edge: int) -> float:
        return self.mean(edge) if self.scored[edge] else float(self.priors[edge])

    def add_result(self, edge: int, result: float, lead: float) -> None:
        count = atomic_add(self.scored, edge, 1) + 1
        self.means[edge] += (result - self.means[edge]) / count
        self.leads[edge] += (lead - self.leads[edge]) / count

    def for_next_mover(self, parent: int) -> tuple[float, float]:
        """The mean and the lead of an expanded edge, for the side that moves after it."""
        mean, lead = float(self.means[parent]), float(self.leads[parent])
        if self.is_extra_turn[self.children[parent] // LANES]:
            return mean, lead
        return 1 - mean, -lead


class LeafBatch(Struct):
    """Leaves of any number of trees. The arrays are flat, so that all sizes share their code."""

    observations: Array
    logits: Array
    values: Array
    leads: Array
    shape: tuple[int, int, int]  # of an observation
    actions: int

    count = Variable()

    @classmethod
    def create(cls, observer: Observer, size: int) -> Self:
        shape, actions = observer.shape, observer.actions.size
        lengths = math.prod(shape), actions, 1, 1
        observations, logits, values, leads = (zeros(size * it, np.float32) for it in lengths)
        return cls(observations, logits, values, leads, shape, actions)

    def score(self, net: PolicyNet) -> None:
        """The batch is then empty, but its scores stand until the next."""
        count, self.count = self.count, 0
        found = net.judge(self.observations.reshape(-1, *self.shape)[:count], self.actions)
        self.logits[: found.logits.size], self.values[:count] = found.logits.ravel(), found.values
        if found.leads is not None:
            self.leads[:count] = found.leads


class PuctSearcher(TreeSearcher):
    tree: PuctTree
    observer: Observer
    batch: LeafBatch
    lead_weight: float
    symmetries: int  # of which each leaf gets one at random, so that the net's errors differ
    # For each leaf that waits:
    rows: Array  # in the batch
    paths: Array
    depths: Array
    extra_turns: Array
    move_counts: Array
    leaf_moves: Array
    leaf_actions: Array

    tree_kind = PuctTree

    waiting = Variable()

    @classmethod
    def create(
        cls,
        setup: Setup,
        first: Self | None = None,
        batch: LeafBatch | None = None,
        **own_fields: Any,
    ) -> Self:
        """With a `batch` that others share, one leaf at a time waits."""
        net, observer = setup.evaluator, new_observer(setup.game)
        assert isinstance(net, PolicyNet)
        leaves = 1 if batch else net.batch
        return super().create(
            setup,
            first,
            observer=observer,
            batch=batch or LeafBatch.create(observer, leaves),
            lead_weight=_LEAD_WEIGHT if net.has_lead else 0.0,
            symmetries=observer.actions.symmetries if net.knows_symmetries else 1,
            rows=zeros(leaves),
            paths=zeros((leaves, TREE_PLIES + 1)),
            depths=zeros(leaves),
            extra_turns=zeros(leaves, np.int8),
            move_counts=zeros(leaves),
            leaf_moves=zeros((leaves, setup.game.max_moves)),
            leaf_actions=zeros((leaves, setup.game.max_moves)),
            **own_fields,
        )

    def simulating(self, setup: Setup) -> tuple[Call, Callable[[Position, int], object]]:
        assert isinstance(setup.evaluator, PolicyNet)
        call = Call(advance, self, setup.game.start(), 0)
        return call, functools.partial(self._simulate, call, setup.evaluator)

    def _simulate(self, call: Call, net: PolicyNet, pos: Position, count: int) -> None:
        until, self.waiting, self.batch.count = self.simulations + count, 0, 0
        try:
            while (waiting := call(pos, until)) != _FINISHED:
                if waiting:
                    self.batch.score(net)
                else:
                    time.sleep(0)  # other threads have taken all the leaves
        except BaseException:
            self.budget[0] = -MAX_TRIALS  # or the others would wait for our leaves for ever
            raise

    def lead(self, edge: int, best: int) -> float | None:
        """A GUI graphs the highest. Among many seldom tried moves, that would be their noise."""
        if not self.lead_weight:
            return None
        tree = self.tree
        is_sure = tree.visits(edge) >= _SURE_SHARE * tree.visits(best)
        return float(tree.leads[edge] if is_sure else min(tree.leads[edge], tree.leads[best]))

    # The rest is compiled.

    def visits_to_keep(self) -> int:
        return 2

    def enter_root(self, pos: Position) -> bool:
        """Returns whether the root has its moves. If not, it waits for the net."""
        if not self.has_entered:
            self.simulator.set_root(pos)
            if self.tree.children[ROOT] == LEAF:
                self.tree.trials[ROOT] += 1
                self.await_scores(self.simulator.restart(pos), 0)
                return False
            self.restrict_root()
        return True

    def utility(self, edge: int, parents_lead: float) -> float:
        """The result, and a little for the points that the move gains."""
        gain = float(self.tree.leads[edge]) - parents_lead
        scale = _LEAD_SCALE * math.sqrt(self.observer.actions.area)
        return self.tree.win_rate(edge) + self.lead_weight * gain / (scale + abs(gain))

    def select(self, parent: int) -> int:
        """The open edge with the best PUCT score. With none open, any that waits or is proven."""
        tree, first = self.tree, int(self.tree.children[parent])
        mean, lead = tree.for_next_mover(parent)
        visits = int(tree.trials[parent])
        growth = _EXPLORATION_GROWTH * math.log(1 + visits / _EXPLORATION_VISITS)
        exploration = (_EXPLORATION + growth) * math.sqrt(visits)
        best, best_score, untried, untried_prior, tried_share = first, -1e9, LEAF, -1.0, 0.0
        for edge in range(first, first + tree.count(first)):
            prior = float(tree.priors[edge])
            if tree.proofs[edge] != UNPROVEN:
                continue
            if tree.trials[edge] == 0:
                if prior > untried_prior:
                    untried, untried_prior = edge, prior
                continue
            tried_share += prior
            score = self.utility(edge, lead) + exploration * prior / (1 + int(tree.trials[edge]))
            if tree.children[edge] == BUSY:
                score -= 1e6
            if score > best_score:
                best, best_score = edge, score
        urgency = mean - _FIRST_PLAY_REDUCTION * math.sqrt(tried_share)
        if untried != LEAF and urgency + exploration * untried_prior > best_score:
            return untried
        return best

    @routine
    def simulate(self, pos: Position, first_edge: int) -> bool:
        """Walk to a leaf. Returns False, and counts nothing, if that is waiting already."""
        tree, simulator, edge, depth = self.tree, self.simulator, first_edge, 1
        at = self.follow(simulator.restart(pos), edge, depth)
        while tree.proofs[edge] == UNPROVEN and tree.children[edge] > LEAF and depth < TREE_PLIES:
            edge, depth = self.select(edge), depth + 1
            at = self.follow(at, edge, depth)
        proof = int(tree.proofs[edge])
        needs_net = proof == UNPROVEN and depth < TREE_PLIES and not simulator.needs_scoring()
        if needs_net and not compare_and_swap(tree.children, edge, LEAF, BUSY):
            return False
        self.simulations, self.deepest = self.simulations + 1, max(self.deepest, depth)
        if proof == EXCLUDED:
            self.propagate_proof(depth)
            return True
        for ply in range(depth + 1):
            atomic_add(tree.trials, self.path[ply], 1)
        if needs_net:
            self.await_scores(at, depth)
            return True
        lead = float(tree.leads[edge])  # at first its parent's
        if proof == UNPROVEN:
            is_counted = self.lead_weight > 0 and simulator.needs_scoring()
            result = self.for_last_mover(depth, simulator.play_out(at))
            if is_counted:
                lead = simulator.counted_lead / (100 if simulator.is_extra_turn(depth) else -100)
        else:
            result = self.propagate_proof(depth)
            if self.lead_weight and tree.children[edge] == LEAF and abs(proof) < MATE_BOUND:
                lead = margin_of(proof) / 100
        self.backpropagate(self.path, depth, result, lead)
        return True

    def await_scores(self, at: Cursor, depth: int) -> None:
        """Put the leaf at the path's end into the batch."""
        observer, leaf, row = self.observer, self.waiting, self.batch.count
        self.waiting, self.batch.count = leaf + 1, row + 1
        self.rows[leaf], self.depths[leaf] = row, depth
        self.extra_turns[leaf] = self.simulator.is_extra_turn(depth)
        for ply in range(depth + 1):
            self.paths[leaf, ply] = self.path[ply]
        describe_leaf(self, observer, self.simulator.position(at), leaf)

    @routine
    def take_scores(self) -> None:
        """Expand the leaves that waited, and backpropagate their values."""
        tree, batch = self.tree, self.batch
        for leaf in range(self.waiting):
            row, depth, count = self.rows[leaf], self.depths[leaf], int(self.move_counts[leaf])
            result, lead = (1 + float(batch.values[row])) / 2, float(batch.leads[row])
            is_extra_turn, edge = bool(self.extra_turns[leaf]), self.paths[leaf, depth]
            first = tree.new_block(self.leaf_moves[leaf], count, is_extra_turn)
            if first != LEAF:
                for child in range(first, first + count):
                    tree.trials[child] = tree.scored[child] = 0
                    tree.means[child], tree.leads[child] = result, lead
                logits = batch.logits[row * batch.actions :]
                softmax(logits, self.leaf_actions[leaf], count, tree.priors[first:])
            # Atomic, so that others see the block only now.
            compare_and_swap(tree.children, edge, int(tree.children[edge]), first)
            if not is_extra_turn:
                result, lead = 1 - result, -lead
            self.backpropagate(self.paths[leaf], depth, result, lead)
        self.waiting = 0

    def backpropagate(self, path: Array, depth: int, result: float, lead: float) -> None:
        """These are for the side that made the path's last move."""
        tree = self.tree
        for ply in range(depth, 0, -1):
            edge, block = path[ply], tree.children[path[ply - 1]] // LANES
            tree.add_result(edge, result, lead)
            if tree.has_draw[block] and tree.win_rate(edge) < 0.5:
                result = result_of(0)  # the mover would take the draw
            if not tree.is_extra_turn[block]:
                result, lead = 1 - result, -lead
        tree.add_result(ROOT, result, lead)


@routine
def describe_leaf(w: PuctSearcher, observer: Observer, pos: Position, leaf: int) -> None:
    moves, symmetry = w.leaf_moves[leaf], w.simulator.random.below(w.symmetries)
    w.move_counts[leaf] = count = observer.game.moves(pos, moves)
    for index in range(count):
        w.leaf_actions[leaf, index] = observer.actions.of(pos, int(moves[index]), symmetry)
    observer.write(pos, symmetry, w.batch.observations[w.rows[leaf] * observer.size() :])


def softmax(logits: Array, places: Array, count: int, out: Array) -> None:
    """Of the logits at the first `count` places."""
    highest, total = float(logits[places[0]]), 0.0
    for index in range(count):
        highest = max(highest, float(logits[places[index]]))
    for index in range(count):
        out[index] = math.exp(max(float(logits[places[index]]) - highest, _LEAST_LOGIT))
        total += float(out[index])
    for index in range(count):
        out[index] /= total


def advance(w: PuctSearcher, pos: Position, until: int) -> int:
    """Take the last batch's scores, and fill the next. Returns its size, or _FINISHED."""
    w.take_scores()
    if not w.enter_root(pos):
        return 1
    if w.simulations >= until:  # only between batches, or the timing would change the search
        return _FINISHED
    size = min(len(w.rows), 1 + int(w.tree.trials[ROOT]) // _VISITS_PER_LEAF)
    while w.waiting < size:
        if not w.may_simulate():
            return w.waiting if w.waiting else _FINISHED
        if not w.simulate(pos, w.select(ROOT)):
            atomic_add(w.budget, 0, 1)
            break
    return w.waiting
