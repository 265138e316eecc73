"""One simulation: select a path, expand and evaluate its leaf, and backpropagate.

A result runs from 0 for a loss to 1 for a win. Threads take no locks: visits and new blocks are
atomic, and the rare result that is lost when two threads add at once does no harm.
"""

import math

import numpy as np

from ...evaluators.evaluator import Evaluator
from ...evaluators.wdl import Wdl, win_chance
from ...games.game import MOVE_KEYS, Position
from ...games.simulator import (
    FORBIDDEN,
    NO_AMAF,
    ONGOING,
    TREE_PLIES,
    Cursor,
    Simulator,
    simulator_for,
)
from ...jit.bits import highest
from ...jit.marks import routine
from ...jit.memory import Array, atomic_add, compare_and_swap, zeros
from ...jit.struct import Static, Struct, Variable
from ...jit.vectors import convert, lane, load, maximum, store
from ..scores import final_score
from ..search import Setup
from .tree import BUSY, EXCLUDED, LANES, LEAF, ROOT, UNPROVEN, Tree

_RAVE_LIMIT = 1 << 23  # beyond it, single precision stops counting
_EVALUATED_EXPLORATION = 0.25  # evaluations scatter less than playouts do


class Worker(Struct):
    """All that one thread reads and writes."""

    tree: Tree
    simulator: Simulator
    evaluator: Evaluator
    wdl: Wdl
    evaluates: int  # or it plays out
    budget: Array  # shared: how many simulations may still start
    bonuses: Array  # shared: [0] is zeros, and [1] marks the root's cleanup moves
    path: Array  # the edge at each depth
    uct_scores: Array
    first_movers: Array  # by move key: twice the simulation's number, plus the mover

    has_entered = Variable()
    simulations = Variable()
    stamp = Variable()
    deepest = Variable()

    @classmethod
    def create(cls, setup: Setup, tree: Tree, budget: Array, bonuses: Array) -> "Worker":
        return cls(
            tree,
            simulator_for(setup.game, bool(setup.techniques.light_playouts)),
            setup.evaluator.for_thread(),
            setup.evaluator.wdl(setup.game),
            Static(type(setup.evaluator) is not Evaluator),
            budget,
            bonuses,
            path=zeros(TREE_PLIES + 1),
            uct_scores=zeros(setup.game.max_moves + LANES, np.float32),
            first_movers=zeros(MOVE_KEYS),
        )


def simulate_many(w: Worker, pos: Position, count: int) -> None:
    """Up to `count`, while there is need and room. With 0, it only gives the root its moves."""
    tree, simulator = w.tree, w.simulator
    if not w.has_entered:
        simulator.set_root(pos)
        w.has_entered = 1
    if tree.children[ROOT] == LEAF:
        expand(w, ROOT, simulator.restart(pos))
    tree.try_to_prove(ROOT)
    for _ in range(count):
        is_wanted = tree.proofs[ROOT] == UNPROVEN and not (simulator.halted or tree.is_full)
        if not is_wanted or atomic_add(w.budget, 0, -1) <= 0:
            break
        simulate(w, pos)


def simulate(w: Worker, pos: Position) -> None:
    tree, simulator = w.tree, w.simulator
    at, edge, depth = simulator.restart(pos), ROOT, 0
    w.simulations += 1
    tree.visit(ROOT)
    while True:
        edge = select(w, edge, w.simulations & 1 if depth == 0 else 0)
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


def select(w: Worker, parent: int, bonus_row: int) -> int:
    """The edge with the best UCT score: its mean, blended with RAVE's, plus exploration."""
    tree, first = w.tree, int(w.tree.children[parent])
    count = tree.count(first)
    weight = _EVALUATED_EXPLORATION if w.evaluates else w.simulator.exploration
    exploration = np.float32(weight * math.sqrt(math.log(2) * highest(tree.trials[parent])))
    best = load(w.bonuses[0], LANES) - np.float32(np.inf)
    for index in range(0, count, LANES):
        edge = first + index
        trials = convert(load(tree.trials[edge:], LANES), np.float32)
        wins = convert(load(tree.wins[edge:], LANES), np.float32)
        rave_trials = load(tree.rave_trials[edge:], LANES)
        # Silver's schedule for the two means, brought over one denominator.
        own = rave_trials * np.float32(1 / w.simulator.rave_equivalence) + np.float32(1)
        uct_score = (wins * own + load(tree.rave_wins[edge:], LANES)) / (trials * own + rave_trials)
        uct_score = uct_score + load(tree.inverse_sqrt_trials[edge:], LANES) * exploration
        uct_score = uct_score + load(w.bonuses[bonus_row, index:], LANES)
        store(w.uct_scores[index:], uct_score)
        best = maximum(best, uct_score)
    top = lane(best, 0)
    for place in range(1, LANES):
        top = lane(best, place) if lane(best, place) > top else top
    index = 0
    while w.uct_scores[index] < top and index < count - 1:
        index += 1
    return first + index


def maybe_expand(w: Worker, edge: int, at: Cursor) -> bool:
    """Expand a leaf that has had enough visits, or that cannot be evaluated."""
    simulator = w.simulator
    is_due = w.tree.visits(edge) > simulator.visits_to_expand()
    if w.evaluates:
        is_due = is_due or simulator.game.forced(simulator.position(at))
    return is_due and not simulator.needs_scoring() and expand(w, edge, at)


@routine
def expand(w: Worker, edge: int, at: Cursor) -> bool:
    tree, simulator = w.tree, w.simulator
    if not compare_and_swap(tree.children, edge, LEAF, BUSY):
        return False
    count, is_extra_turn = simulator.list_moves(at), simulator.is_extra_turn(simulator.plies)
    first = tree.add_block(simulator.moves, simulator.priors, count, is_extra_turn)
    compare_and_swap(tree.children, edge, BUSY, first)  # only now may others see the block
    return first != LEAF


def evaluate_leaf(w: Worker, at: Cursor) -> float:
    """For the side to move."""
    simulator, game = w.simulator, w.simulator.game
    if not w.evaluates or simulator.needs_scoring():
        return simulator.play_out(at)
    return win_chance(w.wdl, int(w.evaluator.evaluate(game, simulator.position(at))))


def for_last_mover(w: Worker, ply: int, result: float) -> float:
    """From the result of the side to move at `ply`, that of the side that moved before it."""
    return result if w.simulator.is_extra_turn(ply) else 1 - result


def propagate_proof(w: Worker, depth: int) -> float:
    """Prove what follows from the proof at the path's end, and return the result there."""
    proof = int(w.tree.proofs[w.path[depth]])
    w.tree.prove(w.path[depth], proof)
    while depth > 0 and w.tree.try_to_prove(w.path[depth - 1]):
        depth -= 1
    return 1.0 if proof > 0 else 0.0 if proof < 0 else 0.5


def backpropagate(w: Worker, depth: int, result: float) -> None:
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


def update_rave(w: Worker, first: int, mover: int, result: float) -> None:
    """RAVE: each move that this side was the first to make, here or later, shares the result."""
    tree, game, share = w.tree, w.simulator.game, np.float32(result)
    for edge in range(first, first + tree.count(first)):
        was_made = np.float32(w.first_movers[game.move_key(int(tree.moves[edge]))] == mover)
        tree.rave_trials[edge] += was_made
        tree.rave_wins[edge] += was_made * share
