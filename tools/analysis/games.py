"""Analyses the moves of games, and single positions, on the workers."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ...base.errors import InputError, usage_errors
from ...base.results import Listener
from ...games.game import NULL_MOVE, AnyGame
from ...games.records.record import Record
from ...games.state import Replayer
from ...search.player import Player
from ...search.simple import PolicyMover
from ..arena.engine_config import EngineConfig
from ..parallel.jobs import Workers
from .analysts import Analyst, OutsideAnalyst, OwnAnalyst
from .moves import MoveAnalysis, analyse_move
from .positions import PositionAnalysis, Problem, analyse_position, is_position, problem_of

Numbered = tuple[int, Record | InputError]


class Review(NamedTuple):
    """Of one game or position of a file."""

    number: int
    record: Record
    moves: list[MoveAnalysis]
    position: PositionAnalysis | None = None


class _Job(NamedTuple):
    number: int
    fen: str | None
    moves: list[str]  # the last is the one to analyse
    problem: Problem | None = None


class Reviewer:
    """For one game and its parameters. Each worker gets a copy, and starts its own analyst."""

    def __init__(self, game: AnyGame, engine: EngineConfig, options: Mapping[str, object]) -> None:
        """`options` are those of our own search, which is used if `engine` has no command."""
        self._game, self._engine = game, engine
        self._options = options
        self._analyst: Analyst | None = None
        self._replayer = Replayer(resumes=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reviewer, (self._game, self._engine, self._options)

    def start(self, listener: Listener) -> Analyst:
        """Checks the options, and compiles the search, which then serves all workers."""
        if self._engine.command:
            outside = self._analyst = OutsideAnalyst(self._engine, self._game)
            for warning in outside.warnings:
                listener.say(f"warning: about the engine: {warning}")
            return outside
        options = {"Seed": 1, **self._options, **self._engine.player_options(self._game)}
        player = Player(options, listener.say)
        if isinstance(player.search, PolicyMover):
            name = player.options["Evaluator"]
            raise InputError(f"{name} picks moves, and gives no scores to compare")
        player.prepare()
        self._analyst = OwnAnalyst(player, self._engine.limits)
        return self._analyst

    def analyse(self, job: _Job) -> MoveAnalysis | PositionAnalysis:
        analyst = self._analyst or self.start(Listener())
        state = self._replayer.state_after(self._game, job.fen, job.moves)
        if job.problem:
            return analyse_position(analyst, state, job.problem, job.number)
        return analyse_move(analyst, state, job.number)

    def close(self) -> None:
        analyst, self._analyst = self._analyst, None
        if analyst:
            analyst.close()


@dataclasses.dataclass
class ReviewRun:
    engine: EngineConfig
    options: Mapping[str, object]
    workers: Workers
    listener: Listener

    def reviews(self, records: Iterable[Numbered]) -> Iterator[Review | InputError]:
        """In the order of the records. An error stands for each that cannot be used."""
        last_game: AnyGame | None = None

        def game_of(item: Numbered) -> AnyGame | None:
            nonlocal last_game
            last_game = item[1].game if isinstance(item[1], Record) else last_game
            return last_game

        for game, run in itertools.groupby(map(_checked, records), game_of):
            if game:
                yield from self._of_one_game(game, run)
            else:
                yield from (error for _, error in run if isinstance(error, InputError))

    def _of_one_game(self, game: AnyGame, run: Iterable[Numbered]) -> Iterator[Review | InputError]:
        """The workers run ahead into later records, so a file of positions keeps them all busy."""
        records, ahead = itertools.tee(run)
        jobs = itertools.chain.from_iterable(itertools.starmap(_jobs, ahead))
        with contextlib.closing(Reviewer(game, self.engine, self.options)) as reviewer:
            with usage_errors():
                reviewer.start(self.listener)
            if self.workers.count > 1:
                reviewer.close()  # each worker has its own
            rows = self.workers.map(Reviewer.analyse, reviewer, jobs, ordered=True)
            with contextlib.closing(rows):
                for number, it in records:
                    yield it if isinstance(it, InputError) else self._review(number, it, rows)

    def _review(self, number: int, record: Record, rows: Iterator[Any]) -> Review:
        if record.warning:
            self.listener.say(f"warning: game {number}: {record.warning}")
        if is_position(record):
            review = Review(number, record, [], next(rows))
            self.listener.update("positions", number, None, f"{number} done")
            return review
        review = Review(number, record, [])
        for ply in _plies(record):
            review.moves.append(next(rows))
            self.listener.update(f"game {number}", ply, record.state.plies)
        return review


def _checked(item: Numbered) -> Numbered:
    number, record = item
    try:
        if isinstance(record, InputError):
            raise record
        if is_position(record):
            problem_of(record)
    except InputError as error:
        return number, type(error)(f"game {number}: {error}")
    return item


def _plies(record: Record) -> list[int]:
    """Of the moves to analyse. Nobody chose a null move, or the pass between two of one side."""
    states = (it.state for it in record.main_line() if it.has_move and not it.is_implied)
    return [state.plies for state in states if state.last_move != NULL_MOVE]


def _jobs(number: int, record: Record | InputError) -> Iterator[_Job]:
    if isinstance(record, InputError):
        return
    fen, moves = record.fen, record.moves
    if is_position(record):
        yield _Job(number, fen, [], problem_of(record))
    for ply in _plies(record):
        yield _Job(number, fen, moves[:ply])
