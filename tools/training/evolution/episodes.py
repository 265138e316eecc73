"""The games that a net plays in the evolution strategy, and the TD(λ) samples that they give."""

from typing import NamedTuple

import numpy as np

from ....base.interrupts import interruptibly
from ....evaluators.evaluator import board_of
from ....evaluators.net.evaluator import Net
from ....evaluators.net.layers import Network
from ....games.game import Position
from ....jit.memory import Array, zeros
from ....jit.struct import Variable
from ....search.alphabeta.tree import search_node
from ....search.runner import BEST_PLAYED, QUIET, GameRunner, Seat, Terms
from ....search.scores import DECIDED, INFINITY, MATE_BOUND
from ....search.seats import AlphaBetaSeat
from ..selfplay.games import MAX_PLIES, concatenated, position_columns, write_planes
from ..selfplay.targets import Samples, td_targets
from .recipe import Environment

GAMES = 128  # for each member and generation
_OPPONENT_EVERY = 4  # one game in so many is against the opponent
_NO_OPPONENT = -1
_BRANCHES = 3  # random moves that are searched, but not played, in each position
_EPSILON = 4  # random moves in 100
_LAMBDA = 0.7
_GAMMA = 0.997  # a later win counts for less, so that the winning side makes progress


class EpisodeSeat(Seat):
    """Plays both sides. The net searches every position, whoever makes the move."""

    net: AlphaBetaSeat
    opponent: AlphaBetaSeat
    # The positions after the branches, `count` of them:
    planes: Array
    sides: Array
    scores: Array

    count = Variable()
    opponent_side = Variable()

    def new_game(self) -> None:
        """The searches keep their tables, which makes the later games quicker."""
        self.count = 0

    def halt(self) -> None:
        self.net.halt()
        self.opponent.halt()

    def pick(self, runner: GameRunner, pos: Position) -> int:
        move = best = self.net.best_move(runner, pos)
        self.search_branches(runner, pos)
        if runner.game.side(pos) == self.opponent_side:
            move = self.opponent.best_move(runner, pos)
        elif runner.random.below(100) < _EPSILON:
            move = runner.random_move()
        flags = 0 if runner.game.forced(pos) else QUIET
        runner.flags[runner.plies] = flags | BEST_PLAYED if move == best else flags
        runner.scores[runner.plies] = self.net.score
        return move

    def search_branches(self, runner: GameRunner, pos: Position) -> None:
        """Add samples after random moves: a search also evaluates positions after bad moves."""
        game, s = runner.game, self.net.root.searcher
        for _ in range(_BRANCHES):
            after = game.play(pos, runner.random_move())
            if not game.forced(after) and not game.is_over(after, s.moves[1]):
                depth = max(self.net.last_depth - 1, 1)
                write_planes(game, after, self.planes[self.count])
                self.sides[self.count] = game.side(after)
                self.scores[self.count] = search_node(s, after, depth, -INFINITY, INFINITY, 1)
                self.count += 1


class Episode(NamedTuple):
    """A game's positions, and then those of its branches, each of which stands alone."""

    planes: Array
    sides: Array
    scores: Array
    flags: Array


class Episodes:
    """One net's games, against itself or the opponent."""

    def __init__(self, env: Environment, network: Network) -> None:
        net = Net.create(board_of(env.game, "net"), network)
        ours, theirs = (
            AlphaBetaSeat.for_training(env.game, it, env.depth) for it in (net, env.opponent)
        )
        planes, sides, _ = position_columns(env.game, MAX_PLIES * _BRANCHES)
        self._player = EpisodeSeat(ours, theirs, planes, sides, zeros(len(sides)))
        self._runner = GameRunner.create(env.game)
        self.seated = self._runner.seat(self._player)
        self._env, self._is_halted = env, False

    def play(self, rng: np.random.Generator) -> Samples:
        """The samples of all its games. Labels run from -1 (lost) to 1 (won)."""

        def play_all() -> list[Episode]:
            return [self._play_game(it, rng) for it in range(GAMES) if not self._is_halted]

        # One change of thread for all, since on a busy core each one waits for a time slice.
        self.seated.call.compile()
        planes, sides, scores, flags = concatenated(interruptibly(play_all, self._halt))
        lambdas = np.where(flags & BEST_PLAYED, _LAMBDA, 0.0)
        targets = td_targets(_softsign(scores, self._env.game.clear_lead), sides, lambdas, _GAMMA)
        return Samples(planes, sides, np.zeros_like(sides), targets).take((flags & QUIET) != 0)

    def _halt(self) -> None:
        self._is_halted = True
        self._runner.halt([self.seated])

    def _play_game(self, number: int, rng: np.random.Generator) -> Episode:
        runner, player = self._runner, self._player
        opening = int(rng.integers(2 * self._env.opening + 1))
        player.opponent_side = _NO_OPPONENT if number % _OPPONENT_EVERY else int(rng.integers(2))
        runner.play([self.seated], Terms(MAX_PLIES, opening), int(rng.integers(1 << 62)))
        game = runner.planes, runner.sides, runner.scores, runner.flags
        branches = player.planes, player.sides, player.scores, np.full(player.count, QUIET)
        played = Episode._make(column[: runner.plies + 1] for column in game)
        return concatenated([played, Episode._make(column[: player.count] for column in branches)])


def _softsign(scores: Array, clear_lead: int) -> Array:
    """Scores as labels. Not tanh, since the loss is computed in vectors, which have no `exp`."""
    size = np.where(np.abs(scores) >= DECIDED, np.abs(scores) - DECIDED, np.abs(scores))
    return np.sign(scores) * np.where(np.abs(scores) >= MATE_BOUND, 1, size / (size + clear_lead))
