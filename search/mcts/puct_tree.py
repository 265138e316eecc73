"""The tree that a policy net fills: how PUCT chooses an edge, and what a position is worth."""

import math
from typing import ClassVar

import numpy as np

from ...games.parts.simulator import result_of
from ...jit.memory import Array, atomic_add
from ...jit.struct import Variable
from .tree import EXCLUDED, LANES, LEAF, UNPROVEN, Tree

_EXPLORATION, _EXPLORATION_GROWTH, _EXPLORATION_VISITS = 0.4, 0.25, 500
_FIRST_PLAY_REDUCTION = 0.08  # how much worse than its parent an untried move is taken to be
_LEAD_WEIGHT = 0.15  # the most result that points are worth, so a decided game is played well
_LEAD_SCALE = 0.75  # times the board's side: the points that are worth half of that
_MISTAKE_DISCOUNT = 5.0  # a reply that is worse than the mean by x weighs exp(-this * x) in it
_RIVAL_SHARE = 0.15  # of the most visits: with so many, a move is ranked by its utility
_DOUBT = 0.12  # how much too high the utility may be after one visit


class PuctTree(Tree):
    priors: Array
    trials: Array
    scored: Array  # the trials whose result has come
    means: Array
    leads: Array  # the mean, in points; 0 unless the net counts them
    # What the net itself said of the position after an edge:
    net_results: Array
    net_leads: Array

    result_types: ClassVar = {
        "priors": np.float32,
        "trials": np.int32,
        "scored": np.int32,
        "means": np.float32,
        "leads": np.float32,
        "net_results": np.float32,
        "net_leads": np.float32,
    }

    area = Variable()  # of the board

    def prior_shares(self, block: slice) -> Array:
        return self.priors[block]

    # The rest is compiled.

    def reset_results(self, edge: int) -> None:
        self.trials[edge] = self.scored[edge] = 0
        self.priors[edge], self.means[edge], self.leads[edge] = 0, 0.5, 0

    def copy_results(self, edge: int, to: int) -> None:
        self.trials[to], self.scored[to] = self.trials[edge], self.scored[edge]
        self.means[to], self.leads[to] = self.means[edge], self.leads[edge]
        self.net_results[to], self.net_leads[to] = self.net_results[edge], self.net_leads[edge]
        self.priors[to] = self.priors[edge]

    def visits(self, edge: int) -> int:
        return int(self.trials[edge])

    def mean(self, edge: int) -> float:
        return min(max(float(self.means[edge]), 0.0), 1.0)

    def standing(self, edge: int, parent: int, most_visits: int) -> float:
        """Visits lag behind a late discovery, so well tried moves go by a lower bound instead."""
        scored = int(self.scored[edge])
        if scored == 0:
            return self.visits(edge) + float(self.priors[edge]) / 2
        if scored < _RIVAL_SHARE * most_visits:
            return self.visits(edge) + self.mean(edge) / 2
        _, lead = self.for_next_mover(parent)
        return most_visits + 1 + self.utility(edge, lead) - _DOUBT / math.sqrt(scored)

    def for_next_mover(self, parent: int) -> tuple[float, float]:
        """The mean and the lead of an expanded edge, for the side that moves after it."""
        return self.across(parent, float(self.means[parent]), float(self.leads[parent]))

    def across(self, parent: int, result: float, lead: float) -> tuple[float, float]:
        """From the view of an expanded edge's mover to that of the next mover, or back."""
        if self.is_extra_turn[self.children[parent] // LANES]:
            return result, lead
        return 1 - result, -lead

    def utility(self, edge: int, parents_lead: float) -> float:
        """The result, and a little for the points that the move gains."""
        gain = float(self.leads[edge]) - parents_lead
        scale = _LEAD_SCALE * math.sqrt(self.area)
        return self.win_rate(edge) + _LEAD_WEIGHT * gain / (scale + abs(gain))

    def select(self, parent: int) -> int:
        """The unproven edge with the best PUCT score, or with none, a proven one."""
        first, visits = int(self.children[parent]), int(self.trials[parent])
        mean, lead = self.for_next_mover(parent)
        growth = _EXPLORATION_GROWTH * math.log(1 + visits / _EXPLORATION_VISITS)
        exploration = (_EXPLORATION + growth) * math.sqrt(visits)
        best, best_score, untried, untried_prior, tried_share = first, -1e9, LEAF, -1.0, 0.0
        for edge in range(first, first + self.count(first)):
            prior = float(self.priors[edge])
            if self.proofs[edge] != UNPROVEN:
                continue
            if self.trials[edge] == 0:
                if prior > untried_prior:
                    untried, untried_prior = edge, prior
                continue
            tried_share += prior
            score = self.utility(edge, lead) + exploration * prior / (1 + int(self.trials[edge]))
            if score > best_score:
                best, best_score = edge, score
        urgency = mean - _FIRST_PLAY_REDUCTION * math.sqrt(tried_share)
        if untried != LEAF and urgency + exploration * untried_prior > best_score:
            return untried
        return best

    def backpropagate(self, path: Array, depth: int, result: float, lead: float) -> None:
        """These are for the side that made the path's last move."""
        edge = path[depth]
        count = atomic_add(self.scored, edge, 1) + 1
        self.means[edge] = float(self.means[edge]) + (result - float(self.means[edge])) / count
        self.leads[edge] = float(self.leads[edge]) + (lead - float(self.leads[edge])) / count
        for ply in range(depth - 1, -1, -1):
            atomic_add(self.scored, path[ply], 1)
            self.weigh_replies(path[ply])

    def weigh_replies(self, parent: int) -> None:
        """Work out its means anew. Replies that were tried and found bad count for little."""
        first, (usual, _) = int(self.children[parent]), self.for_next_mover(parent)
        assured = result_of(0) if self.has_draw[first // LANES] else 0.0
        count, weights, results, leads = 0, 0.0, 0.0, 0.0
        for edge in range(first, first + self.count(first)):
            scored = int(self.scored[edge])
            if scored and self.proofs[edge] != EXCLUDED:
                result = max(self.win_rate(edge), assured)
                weight = scored * math.exp(_MISTAKE_DISCOUNT * min(result - usual, 0.0))
                count, weights = count + scored, weights + weight
                results += weight * result
                leads += weight * float(self.leads[edge])
        if count:
            result, lead = self.across(parent, results / weights, leads / weights)
            self.means[parent] = (float(self.net_results[parent]) + count * result) / (1 + count)
            self.leads[parent] = (float(self.net_leads[parent]) + count * lead) / (1 + count)
