"""The root of a search in self-play: Gumbel sampling with sequential halving.

It tries a few moves, drawn from the priors, and drops the worse half round by round. Even with few
simulations that gives a better policy than the net's (Danihelka and others, 2022).
"""

import math
from typing import Self

import numpy as np

from ...games.game import Position
from ...jit.memory import Array, zeros
from ...jit.struct import Variable
from ..search import Setup
from .puct import LeafBatch, PuctSearcher, softmax
from .tree import EXCLUDED, ROOT, UNPROVEN

_MOST_CANDIDATES = 16
# A utility of 1 is worth (this base + the most visits) times this scale, in logits.
_VISIT_BASE, _UTILITY_SCALE = 50, 0.6
_PROOF_BONUS = 0.25  # a proven result counts for more than a sure guess, where no points are won
_NEVER = -1e9
_RESOLUTION = 1 << 30  # of a random share


class GumbelSearcher(PuctSearcher):
    # By the index of a move at the root:
    noises: Array
    merits: Array  # the prior's logit, improved by the search
    indices: Array  # 0, 1, 2, ...
    policy: Array  # the output of `improve_policy`
    candidates: Array  # such indices, the best first

    considered = Variable()  # of the candidates; 0 until they are drawn
    rounds = Variable()
    turns_left = Variable()  # in this round

    @classmethod
    def sharing(cls, setup: Setup, batch: LeafBatch) -> Self:
        moves = setup.game.max_moves
        arrays = {name: zeros(moves, np.float64) for name in ("noises", "merits", "policy")}
        return cls.create(
            setup, None, batch, indices=np.arange(moves), candidates=zeros(moves), **arrays
        )

    # The rest is compiled.

    def search(self, pos: Position, simulations: int, noise: float) -> bool:
        """After `reset`. Returns False while it waits for the net: then call it again."""
        self.take_scores()
        if not self.has_entered:
            self.considered = 0
        if not self.enter_root(pos):
            return False
        if self.considered == 0:
            self.draw_candidates(simulations, noise)
        first = int(self.tree.children[ROOT])
        while self.simulations < simulations and self.considered > 1:
            if self.turns_left == 0:
                self.keep_best(max(self.considered // 2, 2))
                self.begin_round(simulations)
            self.turns_left -= 1
            self.simulate(pos, first + self.candidates[self.turns_left % self.considered])
            if self.waiting:
                return False
        self.keep_best(1)
        if self.tree.proofs[self.chosen_edge()] == EXCLUDED:  # all that were drawn are forbidden
            self.draw_candidates(0, noise)
        return True

    def chosen_edge(self) -> int:
        return int(self.tree.children[ROOT] + self.candidates[0])

    def draw_candidates(self, simulations: int, noise: float) -> None:
        tree, first, allowed = self.tree, int(self.tree.children[ROOT]), 0
        for index in range(tree.count(first)):
            share = (self.simulator.random.below(_RESOLUTION) + 0.5) / _RESOLUTION
            self.noises[index] = -noise * math.log(-math.log(share))
            if tree.proofs[first + index] != EXCLUDED:
                self.candidates[allowed] = index
                allowed += 1
        # As many as can each be tried about once in every round.
        wanted, self.rounds = 2, 1
        while wanted < min(allowed, _MOST_CANDIDATES):
            if 4 * wanted * (self.rounds + 1) > 3 * simulations:
                break
            wanted, self.rounds = 2 * wanted, self.rounds + 1
        self.considered = allowed
        self.keep_best(min(wanted, allowed))
        self.begin_round(simulations)

    def begin_round(self, simulations: int) -> None:
        self.turns_left = self.considered * max(simulations // (self.rounds * self.considered), 1)

    def keep_best(self, count: int) -> None:
        self.weigh_moves()
        candidates = self.candidates
        for place in range(count):
            for rival in range(place + 1, self.considered):
                ours, theirs = candidates[place], candidates[rival]
                if (
                    self.merits[theirs] + self.noises[theirs]
                    > self.merits[ours] + self.noises[ours]
                ):
                    candidates[place], candidates[rival] = theirs, ours
        self.considered = count

    def weigh_moves(self) -> None:
        """Write `merits`. An untried move is taken to be as good as the tried ones, by prior."""
        tree, first = self.tree, int(self.tree.children[ROOT])
        _, lead = tree.for_next_mover(ROOT)
        total, tried_share, most_visits = 0.0, 0.0, 0
        for edge in range(first, first + tree.count(first)):
            if tree.scored[edge] and tree.proofs[edge] == UNPROVEN:
                total += float(tree.priors[edge]) * tree.utility(edge, lead)
                tried_share += float(tree.priors[edge])
            most_visits = max(most_visits, int(tree.trials[edge]))
        usual = total / tried_share if tried_share > 0 else tree.for_next_mover(ROOT)[0]
        scale = _UTILITY_SCALE * (_VISIT_BASE + most_visits)
        for index in range(tree.count(first)):
            edge = first + index
            utility = tree.utility(edge, lead) if tree.scored[edge] else usual
            if tree.proofs[edge] != UNPROVEN and not self.has_lead:
                utility += _PROOF_BONUS * (2 * tree.win_rate(edge) - 1)
            merit = math.log(float(tree.priors[edge])) + scale * utility
            self.merits[index] = _NEVER if tree.proofs[edge] == EXCLUDED else merit

    def improve_policy(self) -> None:
        self.weigh_moves()
        count = self.tree.count(self.tree.children[ROOT])
        softmax(self.merits, self.indices, count, self.policy, 1.0)
