"""A quick match between two evaluators in the same search, at equal nodes."""

import functools
import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from ...arena.results import Results
from ...evaluators.evaluator import Evaluator
from ...games.registry import load_game
from ...jit.call import Call
from ...parallel.jobs import Workers
from ...parallel.portable import PortableSpec
from .games import result_of
from .generate import evaluator_here, job_size
from .players import RecordingPlayer, SearchPlayer
from .runner import GameRunner

_FEWEST_PAIRS = 20  # even when the time is up
_OVERTIME = 5  # seconds for those: on a large board, they could take all of a training's time


@dataclass
class Duel:
    """A worker's context."""

    game: PortableSpec
    evaluators: tuple[Evaluator | PortableSpec, Evaluator | PortableSpec]
    nodes: int
    opening: int  # random plies
    adjudication: int
    seed: int

    @functools.cached_property
    def _parts(self) -> tuple[GameRunner, list[RecordingPlayer], list[Call]]:
        game = load_game(self.game.local_spec())
        runner, players = GameRunner.create(game), []
        for evaluator in self.evaluators:
            search = SearchPlayer.create(game, evaluator_here(evaluator, game), nodes=self.nodes)
            players.append(RecordingPlayer(search, 0, True))  # which self-play has compiled
            players[-1].adjudication = self.adjudication
        return runner, players, [runner.seat(player) for player in players]

    def play_pairs(self, numbers: range) -> list[list[int]]:
        """For each opening, the first evaluator's half points with each side."""
        runner, players, seats = self._parts
        pairs: list[list[int]] = []
        for seat in seats:
            seat.compile()
        for number in numbers:
            pairs.append([])
            for sign in 1, -1:
                for player in players:
                    player.search.new_game()
                score = runner.play(seats[::sign], self.seed + number, self.opening)
                pairs[-1].append(1 + sign * int(result_of(runner.game, score)))
        return pairs

    def play(self, workers: Workers, games: int, deadline: float) -> Results:
        """Stops at `deadline`, or a little later if few games have been played by then."""
        results, began, latest = Results(), time.monotonic(), math.inf

        def jobs() -> Iterator[range]:
            left = range(-(-games // 2))
            while left and time.monotonic() < (latest if left.start < _FEWEST_PAIRS else deadline):
                size = job_size(sum(results.pairs), began, workers, len(left))
                yield left[:size]
                left = left[size:]

        for pair in itertools.chain.from_iterable(workers.map(Duel.play_pairs, self, jobs())):
            # From the first result, since workers may have to start or compile.
            latest = min(latest, max(time.monotonic(), deadline) + _OVERTIME)
            results.pairs[sum(pair)] += 1
            for points in pair:
                results.outcomes[points] += 1
        return results
