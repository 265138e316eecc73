"""The games that a net plays in the evolution strategy, and the TD(λ) samples that they give."""

import numpy as np

from ...evaluators.evaluator import board_of
from ...evaluators.net.evaluator import Net
from ...evaluators.net.layers import Network
from ...games.game import Position
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ...search.alphabeta.tree import search_node
from ...search.scores import DECIDED, INFINITY, MATE_BOUND
from ..selfplay.games import BEST_PLAYED, QUIET, concatenated, position_columns, write_planes
from ..selfplay.players import SearchPlayer
from ..selfplay.runner import MAX_PLIES, GameRunner
from ..selfplay.targets import Samples, td_targets
from .recipe import Environment

NO_OPPONENT = -1
_BRANCHES = 3  # random moves that are searched, but not played, in each position
_EPSILON = 4  # random moves in 100
_LAMBDA = 0.7
_GAMMA = 0.997  # a later win counts for less, so that the winning side makes progress


class EpisodePlayer(Struct):
    """Plays both sides. In training the net searches every position, whoever makes the move."""

    net: SearchPlayer
    opponent: SearchPlayer
    # The positions after the branches, `count` of them:
    planes: Array
    sides: Array
    scores: Array

    count = Variable()
    opponent_side = Variable()
    is_training = Variable()  # if not, the net only plays to win

    def pick(self, runner: GameRunner, pos: Position) -> int:
        is_opponents_turn = runner.game.side(pos) == self.opponent_side
        if is_opponents_turn and not self.is_training:
            return self.opponent.pick(runner, pos)
        move = best = self.net.pick(runner, pos)
        if self.is_training:
            self.search_branches(runner, pos)
            if is_opponents_turn:
                move = self.opponent.pick(runner, pos)
            elif runner.random.below(100) < _EPSILON:
                move = runner.random_move()
        flags = QUIET * (not runner.game.forced(pos)) + BEST_PLAYED * (move == best)
        runner.record(self.net.score, flags)
        return move

    def search_branches(self, runner: GameRunner, pos: Position) -> None:
        """Add samples after random moves: a search also evaluates positions after bad moves."""
        game, s = runner.game, self.net.searcher
        for _ in range(_BRANCHES):
            after = game.play(pos, runner.random_move())
            if not game.forced(after) and not game.is_over(after, s.moves[1]):
                depth = max(self.net.depth - 1, 1)
                write_planes(game, after, self.planes[self.count])
                self.sides[self.count] = game.side(after)
                self.scores[self.count] = search_node(s, after, depth, -INFINITY, INFINITY, 1)
                self.count += 1


class Episodes:
    """One net's games, against itself or the opponent."""

    def __init__(self, env: Environment, network: Network, is_training: bool) -> None:
        net = Net.create(board_of(env.game, "net"), network)
        ours, theirs = (SearchPlayer.create(env.game, it, env.depth) for it in (net, env.opponent))
        planes, sides, _ = position_columns(env.game, MAX_PLIES * _BRANCHES)
        self._player = EpisodePlayer(ours, theirs, planes, sides, zeros(len(sides)))
        self._player.is_training = is_training
        self._runner = GameRunner.create(env.game)
        self.call = self._runner.seat(self._player)

    def play(self, seed: int, opening: int, opponent_side: int) -> int:
        """Returns the final score for side 0."""
        self._player.opponent_side, self._player.count = opponent_side, 0
        self.call.compile()
        return self._runner.play([self.call], seed, opening)

    def last_samples(self) -> Samples:
        """From the game just played. Labels run from -1 (lost) to 1 (won)."""
        runner, player = self._runner, self._player
        rows, count, lead = runner.plies + 1, player.count, runner.game.clear_lead
        flags, sides = runner.flags[:rows], runner.sides[:rows]
        lambdas = _LAMBDA * (flags & BEST_PLAYED != 0)
        targets = td_targets(_softsign(runner.scores[:rows], lead), sides, lambdas, _GAMMA)
        played = Samples(runner.planes[:rows], sides, 0 * sides, targets).take(flags & QUIET != 0)
        labels, sides = _softsign(player.scores[:count], lead), player.sides[:count]
        return concatenated([played, Samples(player.planes[:count], sides, 0 * sides, labels)])


def _softsign(scores: Array, clear_lead: int) -> Array:
    """Scores as labels. Not tanh, since the loss is computed in vectors, which have no `exp`."""
    size = np.where(np.abs(scores) >= DECIDED, np.abs(scores) - DECIDED, np.abs(scores))
    return np.sign(scores) * np.where(np.abs(scores) >= MATE_BOUND, 1, size / (size + clear_lead))
