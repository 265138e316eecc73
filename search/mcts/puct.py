"""Simulations that a policy net guides: PUCT, with the leaves scored in batches.

Compiled code walks to some leaves, and writes their observations to a `LeafBatch`. Python has the
net score that. The next compiled call expands those leaves and backpropagates their results.

A simulation that waits counts as a visit, which sends the next one elsewhere, but not as a loss.
A walk that ends at a waiting leaf is a collision. It also counts as a visit, but only while the
batch is being filled. So no move is tried just because the better ones are waiting.
"""

import functools
import math
import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ...evaluators.policy_net.evaluator import PolicyNet
from ...games.game import Position
from ...games.observations import Observer, new_observer
from ...games.parts.simulator import TREE_PLIES, Cursor
from ...jit.call import Call
from ...jit.marks import routine
from ...jit.memory import Array, atomic_add, compare_and_swap, zeros
from ...jit.struct import Struct, Variable
from ..scores import MATE_BOUND, margin_of
from ..search import Setup
from .puct_tree import PuctTree
from .searcher import TreeSearcher
from .tree import BUSY, EXCLUDED, LEAF, MAX_TRIALS, ROOT, UNPROVEN

# Of our own nets' priors, in play. Self-play makes them so sharp that PUCT would see too few moves.
_TEMPERATURE = 1.4
_VISITS_PER_LEAF = 8  # a batch grows by one for so many visits, since a small tree has few leaves
_COLLISIONS_PER_LEAF = 2  # after so many, a batch is scored as it is
_SURE_SHARE = 0.25  # of the best move's visits
_LEAST_LOGIT = -40.0  # below the highest, so that no prior is 0
_FINISHED = -1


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
    has_lead: bool
    temperature: float
    symmetries: int  # of which each leaf gets one at random, so that the net's errors differ
    # For each leaf that waits:
    rows: Array  # in the batch
    paths: Array
    depths: Array
    extra_turns: Array
    move_counts: Array
    leaf_moves: Array
    leaf_actions: Array
    collided: Array  # the edges of all walks that ran into a waiting leaf

    tree_kind = PuctTree

    waiting = Variable()
    collided_count = Variable()

    @classmethod
    def create(
        cls,
        setup: Setup,
        first: Self | None = None,
        batch: LeafBatch | None = None,
        **own_fields: Any,
    ) -> Self:
        """With a `batch` that others share, as in self-play, one leaf at a time waits."""
        net, observer = setup.evaluator, new_observer(setup.game)
        assert isinstance(net, PolicyNet)
        leaves = 1 if batch else net.batch
        searcher = super().create(
            setup,
            first,
            observer=observer,
            batch=batch or LeafBatch.create(observer, leaves),
            has_lead=net.has_lead,
            temperature=_TEMPERATURE if net.is_ours and not batch else 1.0,
            symmetries=observer.actions.symmetries if net.is_ours else 1,
            rows=zeros(leaves),
            paths=zeros((leaves, TREE_PLIES + 1)),
            depths=zeros(leaves),
            extra_turns=zeros(leaves, np.int8),
            move_counts=zeros(leaves),
            leaf_moves=zeros((leaves, setup.game.max_moves)),
            leaf_actions=zeros((leaves, setup.game.max_moves)),
            collided=zeros(_COLLISIONS_PER_LEAF * leaves * (TREE_PLIES + 1)),
            **own_fields,
        )
        searcher.tree.area = observer.actions.area
        return searcher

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
        if not self.has_lead:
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

    @routine
    def simulate(self, pos: Position, first_edge: int) -> bool:
        """Walk to a leaf. Returns False if that is waiting already, which is a collision."""
        tree, simulator, edge, depth = self.tree, self.simulator, first_edge, 1
        at = self.follow(simulator.restart(pos), edge, depth)
        while tree.proofs[edge] == UNPROVEN and tree.children[edge] > LEAF and depth < TREE_PLIES:
            edge, depth = tree.select(edge), depth + 1
            at = self.follow(at, edge, depth)
        proof = int(tree.proofs[edge])
        needs_net = proof == UNPROVEN and depth < TREE_PLIES and not simulator.needs_scoring()
        if needs_net and not compare_and_swap(tree.children, edge, LEAF, BUSY):
            for ply in range(depth + 1):
                atomic_add(tree.trials, self.path[ply], 1)
                self.collided[self.collided_count] = self.path[ply]
                self.collided_count += 1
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
            is_counted = self.has_lead and simulator.needs_scoring()
            result = self.for_last_mover(depth, simulator.play_out(at))
            if is_counted:
                lead = simulator.counted_lead / (100 if simulator.is_extra_turn(depth) else -100)
        else:
            result = self.propagate_proof(depth)
            if self.has_lead and tree.children[edge] == LEAF and abs(proof) < MATE_BOUND:
                lead = margin_of(proof) / 100
        tree.backpropagate(self.path, depth, result, lead)
        return True

    def gather(self, pos: Position, size: int) -> bool:
        """Simulate until so many leaves wait, if it can. Returns whether the search goes on."""
        tree, collisions, goes_on = self.tree, 0, True
        while self.waiting < size and collisions < _COLLISIONS_PER_LEAF * size:
            if not (goes_on := self.may_simulate()):
                break
            if not self.simulate(pos, tree.select(ROOT)):
                atomic_add(self.budget, 0, 1)
                collisions += 1
        for index in range(self.collided_count):
            atomic_add(tree.trials, self.collided[index], -1)
        self.collided_count = 0
        return goes_on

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
                logits, actions = batch.logits[row * batch.actions :], self.leaf_actions[leaf]
                softmax(logits, actions, count, tree.priors[first:], self.temperature)
            if not is_extra_turn:
                result, lead = 1 - result, -lead
            tree.net_results[edge], tree.net_leads[edge] = result, lead
            # Atomic, so that others see the block only now.
            compare_and_swap(tree.children, edge, int(tree.children[edge]), first)
            tree.backpropagate(self.paths[leaf], depth, result, lead)
        self.waiting = 0


@routine
def describe_leaf(w: PuctSearcher, observer: Observer, pos: Position, leaf: int) -> None:
    moves, symmetry = w.leaf_moves[leaf], w.simulator.random.below(w.symmetries)
    w.move_counts[leaf] = count = observer.game.moves(pos, moves)
    for index in range(count):
        w.leaf_actions[leaf, index] = observer.actions.of(pos, int(moves[index]), symmetry)
    observer.write(pos, symmetry, w.batch.observations[w.rows[leaf] * observer.size() :])


def softmax(logits: Array, places: Array, count: int, out: Array, temperature: float) -> None:
    """Of the logits at the first `count` places."""
    highest, total = float(logits[places[0]]), 0.0
    for index in range(count):
        highest = max(highest, float(logits[places[index]]))
    for index in range(count):
        logit = (float(logits[places[index]]) - highest) / temperature
        out[index] = math.exp(max(logit, _LEAST_LOGIT))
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
    goes_on = w.gather(pos, size)
    return w.waiting if goes_on or w.waiting else _FINISHED
