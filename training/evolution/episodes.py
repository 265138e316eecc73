"""The episodes that a net plays to get targets for positions, on which its mutants are tried."""

from typing import Self

import numpy as np

from ...games.game import AnyGame, Position
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ...search.alphabeta.tree import visit
from ...search.scores import DECIDED, INFINITY, MATE_BOUND
from ..selfplay.games import BEST_PLAYED, QUIET, concatenated, position_columns, write_planes
from ..selfplay.players import SearchPlayer
from ..selfplay.runner import MAX_PLIES, GameRunner
from ..selfplay.targets import Samples, td_targets

NO_OPPONENT = -1
_BRANCHES = 3  # random moves that are searched, but not played, in each position
_EPSILON = 4  # random moves in 100
_LAMBDA = 0.7
_GAMMA = 0.997  # a later win counts for less, so that the leader makes progress


class Learner(Struct):
    """The net searches every position, but chance or the opponent makes some of the moves."""

    player: SearchPlayer
    opponent: SearchPlayer
    # The positions after the branches, `count` of them:
    planes: Array
    sides: Array
    scores: Array

    count = Variable()
    opponent_side = Variable()
    is_learning = Variable()  # or the net only tries to win

    @classmethod
    def create(cls, game: AnyGame, player: SearchPlayer, opponent: SearchPlayer) -> Self:
        planes, sides, _ = position_columns(game, MAX_PLIES * _BRANCHES)
        return cls(player, opponent, planes, sides, zeros(len(sides)))

    def pick(self, runner: GameRunner, pos: Position) -> int:
        is_opponents_turn = runner.game.side(pos) == self.opponent_side
        if is_opponents_turn and not self.is_learning:
            return self.opponent.pick(runner, pos)
        move = best = self.player.pick(runner, pos)
        if self.is_learning:
            self.branch(runner, pos)
            if is_opponents_turn:
                move = self.opponent.pick(runner, pos)
            elif runner.random.below(100) < _EPSILON:
                move = runner.random_move()
        flags = QUIET * (not runner.game.forced(pos)) + BEST_PLAYED * (move == best)
        runner.record(self.player.score, flags)
        return move

    def branch(self, runner: GameRunner, pos: Position) -> None:
        """A search also evaluates moves that nobody would play, so the net must learn some."""
        game, s = runner.game, self.player.searcher
        for _ in range(_BRANCHES):
            after = game.play(pos, runner.random_move())
            if not game.forced(after) and not game.is_over(after, s.moves[1]):
                depth = max(self.player.depth - 1, 1)
                write_planes(game, after, self.planes[self.count])
                self.sides[self.count] = game.side(after)
                self.scores[self.count] = visit(s, after, depth, -INFINITY, INFINITY, 1)
                self.count += 1

    def take_samples(self, runner: GameRunner) -> Samples:
        """From the game just played. Labels run from -1 (lost) to 1 (won)."""
        rows, count, lead = runner.plies + 1, self.count, runner.game.clear_lead
        flags, sides, self.count = runner.flags[:rows], runner.sides[:rows], 0
        lambdas = _LAMBDA * (flags & BEST_PLAYED != 0)
        targets = td_targets(_softsign(runner.scores[:rows], lead), sides, lambdas, _GAMMA)
        played = Samples(runner.planes[:rows], sides, 0 * sides, targets).take(flags & QUIET != 0)
        labels, sides = _softsign(self.scores[:count], lead), self.sides[:count]
        return concatenated([played, Samples(self.planes[:count], sides, 0 * sides, labels)])


def _softsign(scores: Array, clear_lead: int) -> Array:
    """Mutants are tried in vector lanes, which have no `exp` for the usual curve."""
    size = np.where(np.abs(scores) >= DECIDED, np.abs(scores) - DECIDED, np.abs(scores))
    return np.sign(scores) * np.where(np.abs(scores) >= MATE_BOUND, 1, size / (size + clear_lead))
