"""Self-play with a policy net: several games at once, whose leaves the net scores together."""

import random

import numpy as np

from ....evaluators.policy_net.evaluator import PolicyNet
from ....games.actions import actions_of
from ....games.game import AnyGame
from ....games.observations import new_observer
from ....search.mcts.puct import LeafBatch
from ....search.net_seat import NetSeat
from ....search.runner import GameRunner, Terms
from ....search.search import Setup
from .games import MAX_PLIES, Games, concatenated, last_game

_CELLS_AT_ONCE = 1300  # in all the boards of a batch: more is no faster on a processor
_FEWEST_GAMES, _MOST_GAMES = 4, 32
_EDGE_BYTES, _MOST_MEGABYTES = 48, 64  # of a game's tree


class BatchedGames:
    def __init__(self, game: AnyGame, net: PolicyNet, nodes: int, hurries: bool) -> None:
        fewest = net.batch if net.is_users_code else _FEWEST_GAMES
        self.at_once = max(min(_CELLS_AT_ONCE // actions_of(game).area, _MOST_GAMES), fewest)
        megabytes = min(1 + (nodes * game.max_moves * _EDGE_BYTES >> 20), _MOST_MEGABYTES)
        setup = Setup.create(game, net, "auto", megabytes, threads=1)
        self._net, self._batch = net, LeafBatch.create(new_observer(game), self.at_once)
        self._runners = [GameRunner.create(game) for _ in range(self.at_once)]
        self._seats = [
            NetSeat.create(setup, self._batch, nodes, hurries, MAX_PLIES) for _ in self._runners
        ]
        self.seated = list(map(GameRunner.seat, self._runners, self._seats))

    def play(self, rngs: list[random.Random], openings: range, is_scored: bool) -> Games:
        """A game for each generator, of which there are at most `at_once`."""
        runners, seated, self._batch.count = self._runners, self.seated, 0
        for index, rng in enumerate(rngs):
            runners[index].begin([seated[index]], Terms(MAX_PLIES), rng.getrandbits(62))
            # Mostly few, since the noise at the root already makes the games differ.
            self._seats[index].random_plies = min(rng.choices(openings, k=2))
        playing = list(range(len(rngs)))
        while playing := [it for it in playing if runners[it].play_on(seated[it].call)]:
            self._batch.score(self._net)
        return concatenated([self._last_game(index, is_scored) for index in range(len(rngs))])

    def _last_game(self, index: int, is_scored: bool) -> Games:
        runner, seat = self._runners[index], self._seats[index]
        return last_game(runner, is_scored)._replace(
            policy_sizes=seat.policy_sizes[: runner.plies + 1].copy(),
            policy_moves=seat.policy_moves[: seat.policy_length].copy(),
            policy_shares=seat.policy_shares[: seat.policy_length].astype(np.float16),
        )
