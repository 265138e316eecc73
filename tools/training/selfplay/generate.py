"""Self-play: many games with a small search for each move, on any number of workers."""

import contextlib
import functools
import random
import statistics
import sys
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ....base.errors import InputError
from ....base.interrupts import interruptibly
from ....base.seeding import seeded_globals
from ....evaluators.evaluator import Evaluator, board_of
from ....evaluators.registry import EvaluatorSource, evaluator_names, load_evaluator, runs_as_python
from ....games.game import AnyGame
from ....games.registry import GameSource, load_game
from ....jit.call import Call
from ....search.runner import NOT_ASKED, GameRunner, Seat, Seated, Terms
from ....search.scores import DECIDED, INFINITY, MATE_BOUND
from ....search.seats import AlphaBetaSeat, MonteCarloSeat
from ...parallel.jobs import Workers
from ...parallel.portable import PortableSpec
from .dataset import Dataset
from .games import MAX_PLIES, UNSCORED, Games, concatenated, last_game

_JOB_SECONDS = 0.25
_MAX_OPENING = 12
_ADJUDICATION_PLY = 600
# For data sets:
_NODES = 150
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


@dataclass
class SelfPlay:
    """A worker's context. A game depends on the seed and its number alone."""

    game: PortableSpec
    evaluator: Evaluator | PortableSpec
    settings: Exploration
    seed: int
    search: str = "alphabeta"
    calls_python: bool = False

    @classmethod
    def for_dataset(
        cls, game_spec: GameSource, evaluator: EvaluatorSource, nodes: int | None, seed: int
    ) -> "SelfPlay":
        """With settings that suit the game and the evaluator."""
        game = load_game(game_spec)
        board_of(game, "nnue")
        load_evaluator(evaluator, game)  # first, so that a plug-in's imports come along
        sent = PortableSpec.of(evaluator, evaluator_names(game))
        found = evaluator_here(sent, game)
        margin, opening = survey(game)
        settings = Exploration(
            nodes or _NODES,
            range(opening // 2, opening + 1),
            _EPSILON,
            is_scored=found.predicts_margin if margin else type(found) is not Evaluator,
            adjudication=INFINITY if margin else _ADJUDICATION * game.clear_lead,
            played_out=_PLAYED_OUT,
        )
        return cls(
            PortableSpec.of(game_spec),
            sent,
            settings,
            seed,
            calls_python=runs_as_python(found, game),
        )

    def __getstate__(self) -> dict[str, object]:
        """Compiled code cannot be sent to a worker, which loads its own."""
        return {name: value for name, value in vars(self).items() if name != "_parts"}

    @functools.cached_property
    def _parts(self) -> tuple[GameRunner, Seated]:
        game = load_game(self.game.local_spec())
        runner, evaluator = GameRunner.create(game), evaluator_here(self.evaluator, game)
        kind = MonteCarloSeat if self.search == "mcts" else AlphaBetaSeat
        return runner, runner.seat(kind.for_training(game, evaluator, nodes=self.settings.nodes))

    @property
    def call(self) -> Call:
        return self._parts[1].call

    def play(self, numbers: range) -> Games:
        runner, seat = self._parts
        seat.call.compile()
        # All at once, since a change of thread for each game would slow the shortest ones.
        games = map(self._play_game, numbers)
        return interruptibly(lambda: concatenated(list(games)), lambda: runner.halt([seat]))

    def _play_game(self, number: int) -> Games:
        (runner, seat), settings = self._parts, self.settings
        rng = random.Random(self.seed << 64 | number)
        adjudication = INFINITY if rng.random() < settings.played_out else settings.adjudication
        seed, opening = rng.getrandbits(62), rng.choice(settings.openings)
        terms = Terms(MAX_PLIES, opening, settings.epsilon, adjudication, _ADJUDICATION_PLY)
        with seeded_globals(seed) if self.calls_python else contextlib.nullcontext():
            runner.play([seat], terms, seed)
        played = last_game(runner)
        if not settings.is_scored:
            played.flags[runner.depths[: len(played.flags)] != NOT_ASKED] |= UNSCORED
            played.flags[-1] = 0
        return played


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


def _job_size(finished: int, began: float, workers: Workers, left: int) -> int:
    """So many that a job is short, at the pace so far, and that every worker gets some."""
    pace = finished / workers.count / max(time.monotonic() - began, 1e-3)
    return max(min(int(pace * _JOB_SECONDS), left // workers.count), 1)


def play_games(
    workers: Workers, self_play: SelfPlay, numbers: range, deadline: float
) -> Iterator[Games]:
    """These games in order, as far as the time goes, and at least one."""
    began, finished = time.monotonic(), 0

    def jobs() -> Iterator[range]:
        left = numbers
        while left and (left == numbers or time.monotonic() < deadline):
            size = _job_size(finished, began, workers, len(left))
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
