"""Self-play: many games with a small search for each move, on any number of workers."""

import contextlib
import dataclasses
import functools
import itertools
import random
import statistics
import sys
import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

from ....base.errors import InputError
from ....base.interrupts import interruptibly
from ....base.seeding import seeded_globals
from ....evaluators.evaluator import Evaluator, board_of
from ....evaluators.policy_net.evaluator import PolicyNet
from ....evaluators.registry import EvaluatorSource, evaluator_names, load_evaluator, runs_as_python
from ....games.game import AnyGame
from ....games.registry import GameSource, load_game
from ....jit.call import Call
from ....search.runner import GameRunner, Seat, Seated, Terms
from ....search.scores import DECIDED, INFINITY, MATE_BOUND
from ....search.seats import AlphaBetaSeat, MonteCarloSeat
from ...parallel.jobs import Workers
from ...parallel.portable import PortableSpec
from .batched import BatchedGames
from .dataset import Dataset
from .games import MAX_PLIES, Games, concatenated, last_game

_JOB_SECONDS = 0.25
_MAX_OPENING = 12
_ADJUDICATION_PLY = 600
# For data sets:
_NODES, _NET_NODES = 150, 32
_EPSILON = 0.02
_ADJUDICATION = 7  # clear leads
_PLAYED_OUT = 0.15  # a net must also learn to finish a won game


class Exploration(NamedTuple):
    nodes: int  # a move's search starts no further depth after so many
    openings: range  # how many first plies may be random
    epsilon: float = 0  # the share of later moves that are random
    is_scored: bool = True  # whether the evaluator's scores are worth learning from
    adjudication: int = INFINITY  # a game ends at such a score
    played_out: float = 0  # the share of games that are not adjudicated


class Survey(NamedTuple):
    """What some random games show."""

    widest_margin: int  # 0 if games are only won or lost
    opening: int  # plies that may be random


@dataclasses.dataclass
class SelfPlay:
    """A worker's context. A game depends on the seed and its number alone."""

    game: PortableSpec
    evaluator: Evaluator | PortableSpec
    settings: Exploration
    seed: int
    search: str = "alphabeta"
    calls_python: bool = False
    hurries: bool = False  # for a `NetSeat`

    @classmethod
    def for_dataset(
        cls,
        game_spec: GameSource,
        evaluator: EvaluatorSource,
        nodes: int | None,
        seed: int,
        opening_plies: int | None = None,
    ) -> "SelfPlay":
        """With settings that suit the game and the evaluator."""
        game = load_game(game_spec)
        board_of(game, "nnue")
        load_evaluator(evaluator, game)  # first, so that a plug-in's imports come along
        sent = PortableSpec.of(evaluator, evaluator_names(game))
        found = evaluator_here(sent, game)
        margin, usual_opening = survey(game)
        opening = opening_plies or usual_opening
        has_net = isinstance(found, PolicyNet)
        settings = Exploration(
            nodes or (_NET_NODES if has_net else _NODES),
            range(opening // 2 + 1) if has_net else range(opening // 2, opening + 1),
            _EPSILON,
            is_scored=found.predicts_margin if margin else type(found) is not Evaluator,
            adjudication=INFINITY if margin else _ADJUDICATION * game.clear_lead,
            played_out=_PLAYED_OUT,
        )
        calls_python = runs_as_python(found, game)
        return cls(PortableSpec.of(game_spec), sent, settings, seed, calls_python=calls_python)

    def __getstate__(self) -> dict[str, object]:
        """Compiled code cannot be sent to a worker, which loads its own."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @functools.cached_property
    def _parts(self) -> tuple[GameRunner, Seated] | BatchedGames:
        game, nodes = load_game(self.game.local_spec()), self.settings.nodes
        evaluator = evaluator_here(self.evaluator, game)
        if isinstance(evaluator, PolicyNet):
            return BatchedGames(game, evaluator, nodes, self.hurries)
        runner = GameRunner.create(game)
        kind = MonteCarloSeat if self.search == "mcts" else AlphaBetaSeat
        return runner, runner.seat(kind.for_training(game, evaluator, nodes=nodes))

    @property
    def call(self) -> Call:
        parts = self._parts
        return (parts.seated[0] if isinstance(parts, BatchedGames) else parts[1]).call

    def job_size(self, pace: float, left: int) -> int:
        """So many games that a job is short, at a worker's `pace`, but no more than its share.

        A net's rounding may depend on its batch, so its jobs must not depend on the workers.
        """
        if isinstance(self._parts, BatchedGames):
            return self._parts.at_once
        return max(min(int(pace * _JOB_SECONDS), left), 1)

    def play(self, numbers: range) -> Games:
        rngs = [random.Random(self.seed << 64 | number) for number in numbers]
        if isinstance(self._parts, BatchedGames):
            return self._parts.play(rngs, self.settings.openings, self.settings.is_scored)
        runner, seat = self._parts
        seat.call.compile()
        # All at once, since a change of thread for each game would slow the shortest ones.
        games = (self._play_game(runner, seat, rng) for rng in rngs)
        return interruptibly(lambda: concatenated(list(games)), lambda: runner.halt([seat]))

    def _play_game(self, runner: GameRunner, seat: Seated, rng: random.Random) -> Games:
        settings = self.settings
        adjudication = INFINITY if rng.random() < settings.played_out else settings.adjudication
        seed, opening = rng.getrandbits(62), rng.choice(settings.openings)
        terms = Terms(MAX_PLIES, opening, settings.epsilon, adjudication, _ADJUDICATION_PLY)
        with seeded_globals(seed) if self.calls_python else contextlib.nullcontext():
            runner.play([seat], terms, seed)
        return last_game(runner, settings.is_scored)


def evaluator_here(sent: Evaluator | PortableSpec, game: AnyGame) -> Evaluator:
    found = load_evaluator(sent.local_spec(), game) if isinstance(sent, PortableSpec) else sent
    if not isinstance(found, Evaluator):
        raise InputError("this evaluator picks moves, and self-play needs scores")
    return found


@functools.cache
def survey(game: AnyGame) -> Survey:
    runner = GameRunner.create(game)
    seat, finals, lengths = runner.seat(Seat()), [], []
    for seed in range(16):
        runner.play([seat], Terms(MAX_PLIES), seed)
        finals.append(abs(runner.final_score()))
        lengths.append(runner.plies)
    margins = [final - DECIDED for final in finals if DECIDED < final < MATE_BOUND]
    opening = min(int(statistics.mean(lengths) + 1) // 4, _MAX_OPENING)
    return Survey(max(margins, default=0), opening)


def play_games(
    workers: Workers, self_play: SelfPlay, numbers: range, deadline: float
) -> Iterator[Games]:
    """These games in order, as far as the time goes, and at least a job for each worker."""
    began, finished = time.monotonic(), 0

    def jobs() -> Iterator[range]:
        left = numbers
        for job in itertools.count():
            if not left or (job >= workers.count and time.monotonic() >= deadline):
                return
            pace = finished / workers.count / max(time.monotonic() - began, 1e-3)
            size = self_play.job_size(pace, len(left) // workers.count)
            yield left[:size]
            left = left[size:]

    for games in workers.map(SelfPlay.play, self_play, jobs(), ordered=True):
        finished += len(games.lengths)
        yield games


def add_games(
    dataset: Dataset,
    self_play: SelfPlay,
    workers: Workers,
    count: int | None,
    seconds: float,
    command: str,
) -> Generator[Games, None, None]:
    """Play and store games that the data set lacks, until `count` or `seconds` is reached."""
    first = dataset.next_number(self_play.seed)
    numbers = range(first, first + count if count else sys.maxsize)
    played = play_games(workers, self_play, numbers, time.monotonic() + seconds)
    return dataset.add(played, self_play.seed, first, command)
