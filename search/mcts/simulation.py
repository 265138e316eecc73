"""One thread's searcher. It selects a path, expands and evaluates its leaf, and backpropagates.

A result runs from 0 for a loss to 1 for a win. Threads take no locks: visits and new blocks are
atomic, and the rare result that is lost when two threads add at once does no harm.
"""

import math
from typing import Self

import numpy as np

from ...evaluators.evaluator import Evaluator
from ...evaluators.wdl import Wdl, score_at, win_chance
from ...games.game import MOVE_KEYS, NO_MOVE, Position
from ...games.parts.simulator import (
    FORBIDDEN,
    NO_AMAF,
    ONGOING,
    TREE_PLIES,
    Cursor,
    Simulator,
    result_of,
    simulator_for,
)
from ...jit.bits import highest, signed
from ...jit.marks import routine
from ...jit.memory import Array, atomic_add, compare_and_swap, zeros
from ...jit.struct import Static, Struct, Variable
from ...jit.vectors import convert, lane, load, maximum, store
from ..scores import final_score
from ..search import Setup
from .tree import BUSY, EXCLUDED, LANES, LEAF, ROOT, UNPROVEN, Tree, prune, rank_moves

_RAVE_LIMIT = 1 << 23  # beyond it, single precision stops counting
_EVALUATED_EXPLORATION = 0.25  # evaluations scatter less than playouts do


class TreeSearcher(Struct):
    """All that one thread reads and writes."""

    tree: Tree
    simulator: Simulator
    evaluator: Evaluator
    wdl: Wdl
    evaluates: int  # or it plays out
    budget: Array  # shared: how many simulations may still start
    root_moves: Array  # to choose from, if `root_count` is not 0
    path: Array  # the edge at each depth
    uct_scores: Array
    first_movers: Array  # by move key: twice the simulation's number, plus the mover

    root_count = Variable()
    has_entered = Variable()
    simulations = Variable()
    stamp = Variable()
    deepest = Variable()

    @classmethod
    def create(cls, setup: Setup, first: Self | None = None) -> Self:
        """With `first`, a helper that shares its tree and its budget."""
        game, evaluator = setup.game, setup.evaluator
        simulator = simulator_for(game, bool(setup.techniques.light_playouts))
        size = setup.megabytes, simulator.move_type, game.max_moves
        return cls(
            first.tree if first else Tree.of_size(*size),
            simulator,
            evaluator.for_thread(),
            evaluator.wdl(game),
            evaluates=Static(type(evaluator) is not Evaluator),
            budget=first.budget if first else zeros(1),
            root_moves=zeros(game.max_moves),
            path=zeros(TREE_PLIES + 1),
            uct_scores=zeros(game.max_moves + LANES, np.float32),
            first_movers=zeros(MOVE_KEYS),
        )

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

    def search(self, pos: Position, simulations: int) -> None:
        """On one thread. It ends early if the root is proven, or the simulator halted."""
        self.budget[0] = simulations
        while True:
            simulate_many(self, pos, simulations)
            if not self.tree.is_full:
                return
            prune(self.tree, ROOT, self.visits_to_keep())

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
        return round(score_at(self.wdl, min(max(self.tree.win_rate(edge), 0.001), 0.999)))


def simulate_many(w: TreeSearcher, pos: Position, count: int) -> None:
    """Up to `count`, while there is need and room. With 0, it only gives the root its moves."""
    tree = w.tree
    if not w.has_entered:
        enter_root(w, pos)
    for _ in range(count):
        is_wanted = tree.proofs[ROOT] == UNPROVEN and not (w.simulator.halted or tree.is_full)
        if not is_wanted or atomic_add(w.budget, 0, -1) <= 0:
            break
        simulate(w, pos)


def enter_root(w: TreeSearcher, pos: Position) -> None:
    tree, w.has_entered = w.tree, 1
    w.simulator.set_root(pos)
    if tree.children[ROOT] == LEAF:
        expand(w, ROOT, w.simulator.restart(pos))
    first = int(tree.children[ROOT])
    for edge in range(first, first + tree.count(first)):
        if not is_allowed(w, int(tree.moves[edge])):
            tree.prove(edge, EXCLUDED)
    tree.try_to_prove(ROOT)


def is_allowed(w: TreeSearcher, move: int) -> bool:
    for index in range(w.root_count):
        if w.root_moves[index] == move:
            return True
    return w.root_count == 0


def simulate(w: TreeSearcher, pos: Position) -> None:
    tree, simulator = w.tree, w.simulator
    at, edge, depth = simulator.restart(pos), ROOT, 0
    w.simulations += 1
    tree.visit(ROOT)
    while True:
        edge = select(w, edge)
        depth += 1
        w.path[depth] = edge
        tree.visit(edge)
        at = simulator.step(at, int(tree.moves[edge]))
        if tree.children[edge] <= LEAF and (outcome := simulator.outcome(at)) != ONGOING:
            sign = 1 if simulator.is_extra_turn(depth) else -1
            tree.proofs[edge] = EXCLUDED if outcome == FORBIDDEN else final_score(sign * outcome, 1)
        if tree.proofs[edge] != UNPROVEN:
            result = propagate_proof(w, depth)
            break
        if depth == TREE_PLIES or not (tree.children[edge] > LEAF or maybe_expand(w, edge, at)):
            result = for_last_mover(w, depth, evaluate_leaf(w, at))
            break
    w.deepest = max(w.deepest, depth)
    backpropagate(w, depth, result)


def select(w: TreeSearcher, parent: int) -> int:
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


def maybe_expand(w: TreeSearcher, edge: int, at: Cursor) -> bool:
    """Expand a leaf that has had enough visits, or that cannot be evaluated."""
    simulator = w.simulator
    is_due = w.tree.visits(edge) > simulator.visits_to_expand()
    if w.evaluates:
        is_due = is_due or simulator.game.forced(simulator.position(at))
    return is_due and not simulator.needs_scoring() and expand(w, edge, at)


@routine
def expand(w: TreeSearcher, edge: int, at: Cursor) -> bool:
    tree, simulator = w.tree, w.simulator
    if not compare_and_swap(tree.children, edge, LEAF, BUSY):
        return False
    count, is_extra_turn = simulator.list_moves(at), simulator.is_extra_turn(simulator.plies)
    first = tree.add_block(simulator.moves, simulator.priors, count, is_extra_turn)
    compare_and_swap(tree.children, edge, BUSY, first)  # only now may others see the block
    return first != LEAF


def evaluate_leaf(w: TreeSearcher, at: Cursor) -> float:
    """For the side to move."""
    simulator, game = w.simulator, w.simulator.game
    if not w.evaluates or simulator.needs_scoring():
        return simulator.play_out(at)
    return win_chance(w.wdl, int(w.evaluator.evaluate(game, simulator.position(at))))


def for_last_mover(w: TreeSearcher, ply: int, result: float) -> float:
    """From the result of the side to move at `ply`, that of the side that moved before it."""
    return result if w.simulator.is_extra_turn(ply) else 1 - result


def propagate_proof(w: TreeSearcher, depth: int) -> float:
    """Prove what follows from the proof at the path's end, and return the result there."""
    proof = int(w.tree.proofs[w.path[depth]])
    w.tree.prove(w.path[depth], proof)
    while depth > 0 and w.tree.try_to_prove(w.path[depth - 1]):
        depth -= 1
    return result_of(proof)


def backpropagate(w: TreeSearcher, depth: int, result: float) -> None:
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
            result = for_last_mover(w, ply, result)


def update_rave(w: TreeSearcher, first: int, mover: int, result: float) -> None:
    """RAVE: each move that this side was the first to make, here or later, shares the result."""
    tree, game, share = w.tree, w.simulator.game, np.float32(result)
    for edge in range(first, first + tree.count(first)):
        is_first = w.first_movers[game.move_key(int(tree.moves[edge]))] == mover
        weight = np.float32(1) if is_first else np.float32(0)  # a branch here is unpredictable
        tree.rave_trials[edge] += weight
        tree.rave_wins[edge] += weight * share
