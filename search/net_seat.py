"""A policy net's seat in self-play. Many games share one batch, so each waits for the others."""

from typing import Self

import numpy as np

from ..games.game import Position
from ..jit.bits import signed
from ..jit.memory import Array, zeros
from ..jit.struct import Variable
from .mcts.gumbel import GumbelSearcher
from .mcts.puct import LeafBatch
from .mcts.tree import ROOT
from .runner import BEST_PLAYED, QUIET, WAITING, GameRunner, Seat, is_quiet
from .search import Setup

_LEAST_SHARE = 0.02  # of an even share: a move with less is left out of the policy on record
_MEAN_MOVES = 400  # of the policies that a game has room for
# A game counts as decided once so many moves in a row had such a chance to win, or to lose.
_DECIDED_PLIES, _DECIDED_CHANCE = 4, 0.95
_SEARCHED_WHEN_DECIDED = 4  # one move in so many
_HURRIED_NOISE = 0.5


class NetSeat(Seat):
    """For games from the usual start. Each move gets a new tree."""

    searcher: GumbelSearcher
    start: Position
    simulations: int
    hurries: bool  # in a decided game, most moves come from the priors and leave no policy
    # The improved policies, one after another, and the length of each by ply.
    policy_moves: Array
    policy_shares: Array
    policy_sizes: Array

    has_scores = True

    random_plies = Variable()  # they too are searched, so that they have a policy
    policy_length = Variable()
    decided_plies = Variable()
    is_searching = Variable()
    is_hurried = Variable()

    @classmethod
    def create(
        cls, setup: Setup, batch: LeafBatch, simulations: int, hurries: bool, max_plies: int
    ) -> Self:
        room = max_plies * min(setup.game.max_moves, _MEAN_MOVES)
        policies = zeros(room), zeros(room, np.float32), zeros(max_plies + 1, np.int32)
        searcher = GumbelSearcher.sharing(setup, batch)
        return cls(searcher, setup.game.start(), simulations, hurries, *policies)

    def new_game(self) -> None:
        self.policy_sizes.fill(0)
        self.policy_length = self.decided_plies = self.is_searching = self.searcher.waiting = 0

    def pick(self, runner: GameRunner, pos: Position) -> int:
        searcher, ply = self.searcher, runner.plies
        if not self.is_searching:
            self.begin_search(runner)
        simulations = 0 if self.is_hurried else self.simulations
        if not searcher.search(pos, simulations, _HURRIED_NOISE if self.is_hurried else 1.0):
            return WAITING
        self.is_searching = 0
        tree, edge = searcher.tree, searcher.chosen_edge()
        best, chance = int(tree.moves[edge]), tree.win_rate(edge)
        self.decided_plies += 1
        if 1 - _DECIDED_CHANCE < chance < _DECIDED_CHANCE:
            self.decided_plies = 0
        self.record_policy(ply)
        move = runner.random_move() if ply < self.random_plies else best
        runner.scores[ply] = (
            round(100 * float(tree.leads[edge])) if searcher.has_lead else searcher.score(edge)
        )
        runner.depths[ply], runner.flags[ply] = 0, QUIET if is_quiet(runner.game, pos, best) else 0
        if move == best:
            runner.flags[ply] |= BEST_PLAYED
        return move

    def begin_search(self, runner: GameRunner) -> None:
        searcher, ply = self.searcher, runner.plies
        searcher.reset(self.start, runner.moves, ply, signed(runner.random.word()))
        for index in range(runner.legal_count):
            searcher.allow(int(runner.legal_moves[index]))
        # After a pass, another may end the game, and that must be meant.
        may_end = ply > 0 and runner.moves[ply - 1] == runner.game.pass_move
        is_decided = self.hurries and self.decided_plies >= _DECIDED_PLIES and not may_end
        self.is_hurried = is_decided and runner.random.below(_SEARCHED_WHEN_DECIDED) > 0
        self.is_searching = 1

    def record_policy(self, ply: int) -> None:
        searcher, tree = self.searcher, self.searcher.tree
        first = int(tree.children[ROOT])
        count = tree.count(first)
        # Superko may have forbidden the last move that was chosen here.
        self.policy_length -= int(self.policy_sizes[ply])
        self.policy_sizes[ply] = 0
        if self.is_hurried or self.policy_length + count > len(self.policy_moves):
            return
        searcher.improve_policy()
        for index in range(count):
            if searcher.policy[index] * count >= _LEAST_SHARE:
                self.policy_moves[self.policy_length] = tree.moves[first + index]
                self.policy_shares[self.policy_length] = searcher.policy[index]
                self.policy_length += 1
                self.policy_sizes[ply] += 1
