"""The engine without a protocol: it owns the game, the options and the search."""

import dataclasses
import importlib
import math
import random
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..base.errors import IllegalMoveError, InputError, brief, listing
from ..evaluators.evaluator import Evaluator, Policy
from ..evaluators.registry import load_evaluator
from ..evaluators.wdl import Wdl
from ..games.game import AnyGame, Game, is_same_game
from ..games.registry import load_game
from ..games.rules import rules_of
from ..games.state import State
from ..jit.call import Call
from .control import Control
from .levels import LEVELS, run_at_level
from .limits import Limits
from .options import OPTIONS, SEARCHES, find_option
from .policy import PolicyMover
from .search import Job, Report, Search, Setup
from .time_management import allocate_time, expected_moves

_REBUILD_THE_SEARCH = ("Game", "Evaluator", "Search", "Hash", "Threads", "Techniques", "Level")


class _Parts(NamedTuple):
    game: AnyGame
    evaluator: Evaluator | Policy
    search: Search


class Player:
    """Use it from one thread at a time; only a `Control` may be touched during `think`."""

    def __init__(
        self,
        options: Mapping[str, object] | AnyGame | str | None = None,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        """These `options` may name Python files. A game alone, or its name, stands for `Game`.

        `notify` hears what a user should be told.
        """
        options = {"Game": options} if isinstance(options, str | Game) else options or {}
        if not isinstance(options, Mapping):
            raise InputError(f"give a game's name or a dict of options, not {brief(repr(options))}")
        self.options = {option.name: option.default for option in OPTIONS}
        game = None
        for name, value in options.items():
            option = find_option(name)
            if option.name == "Game" and isinstance(value, Game):
                game, value = value, value.spec
            self.options[option.name] = option.normalise(str(value))
        self.notify = notify
        self._notified: set[str] = set()
        self._has_searched_in_full = False
        game = game or load_game(self.options["Game"])
        self._parts = _assemble(self.options, game, None, trusted=True)
        self._reseed()

    @property
    def game(self) -> AnyGame:
        return self._parts.game

    @property
    def search(self) -> Search:
        return self._parts.search

    @property
    def wdl(self) -> Wdl:
        """The curve from this player's scores to its chances."""
        return self.search.setup.evaluator.wdl(self.game)

    def set_option(self, name: str, value: object) -> None:
        """On an error nothing changes. No new Python file is loaded this way."""
        option = find_option(name)
        options = self.options | {option.name: option.normalise(str(value))}
        if option.name in _REBUILD_THE_SEARCH and options != self.options:
            game = self.game
            if option.name == "Game":
                game = load_game(options["Game"], False)
                options["Evaluator"] = self._evaluator_for(game)
            same_evaluator = option.name not in ("Game", "Evaluator")
            self._parts = _assemble(
                options, game, self._parts.evaluator if same_evaluator else None, False
            )
        self.options = options
        if option.name == "Seed":
            self._reseed()

    def _evaluator_for(self, game: AnyGame) -> str:
        spec = self.options["Evaluator"]
        if spec != "auto":
            try:
                load_evaluator(spec, game, trusted=False)
            except InputError as error:
                self.notify(f"error: {error}; Evaluator is now auto")
                return "auto"
        return spec

    def new_game(self) -> None:
        self.search.new_game()
        self._reseed()

    def _reseed(self) -> None:
        self._rng = random.Random(int(self.options["Seed"]) or None)

    def prepare(self, timeout: float = math.inf, control: Control | None = None) -> bool:
        """Compile what play needs. Returns False if `timeout` or a stop came first."""
        return self.wait_for([*self.search.calls, rules_of(self.game).call], timeout, control)

    def wait_for(
        self, calls: list[Call], timeout: float = math.inf, control: Control | None = None
    ) -> bool:
        if all(call.is_compiled for call in calls):
            return True
        deadline = time.monotonic() + timeout
        while [call for call in calls if not call.compile(0)]:
            if time.monotonic() >= deadline or (control and control.stopped):
                return False
            time.sleep(0.005)
        if failure := next((call.failure for call in calls if call.failure), None):
            self._notify_once(f"warning: playing slowly, since this does not compile: {failure}")
        return True

    def _notify_once(self, message: str) -> None:
        if message not in self._notified:
            self._notified.add(message)
            self.notify(message)

    def _check_game(self, state: State) -> None:
        if not isinstance(state, State):
            raise InputError(f"give a State, as State.start makes, not {brief(repr(state))}")
        if not is_same_game(state.game, self.game):
            raise InputError(f"the position is of {state.game.spec}, not of {self.game.spec}")

    def evaluate(self, state: State) -> int:
        """The evaluator's own score for the side to move, in hundredths."""
        self._check_game(state)
        if not isinstance(self._parts.evaluator, Evaluator):
            raise InputError("this Evaluator picks moves, and gives no scores")
        return int(self._parts.evaluator.evaluate(self.game, state.position))

    def think(
        self,
        state: State,
        limits: Limits | None = None,
        *,
        control: Control | None = None,
        on_report: Callable[[Report], None] | None = None,
        clock_is_running: bool = False,
        lines: int | None = None,
        full_strength: bool = False,
    ) -> Report:
        """Search, and return the last report.

        It first waits for the compiler, unless `clock_is_running`: then it moves in time.
        For a hint, `lines` stands in for MultiPV, and `full_strength` sets the Level aside.
        """
        self._check_game(state)
        if state.is_over:
            raise InputError(f"the game is over: {state.describe_result()}")
        limits, control = limits or Limits(), control or Control()
        moves = _allowed_moves(state, limits.searchmoves)
        if not self.prepare(0):
            if not clock_is_running:
                self.prepare(control=control)
                control.restart_clock()
            elif not all(call.is_compiled for call in self.search.calls):
                self.notify("still compiling, so this move comes from the slow, uncompiled search")

        line_count = lines or int(self.options["MultiPV"])
        level = None if full_strength else LEVELS.get(int(self.options["Level"]))
        is_watched = bool(on_report or level)
        job = Job(state, moves, limits, control, line_count, self._rng, is_watched)
        overhead = int(self.options["Move Overhead"]) / 1000
        if level and self._has_searched_in_full:
            self.search.new_game()  # or the level would know all that the hint found
        self._has_searched_in_full = level is None
        # A level's budget stands in for the default second, so a slow machine plays no worse.
        timing = dataclasses.replace(limits, nodes=level.nodes) if level else limits
        horizon = expected_moves(state, self.search.setup.parameters)
        control.set_budget(allocate_time(timing, horizon, overhead))
        try:
            for found in run_at_level(self.search, job, level) if level else self.search.run(job):
                report = found._replace(seconds=control.elapsed)
                if on_report:
                    on_report(report)
        finally:
            control.finish(limits.infinite)
        return report


def _allowed_moves(state: State, searchmoves: Sequence[int | str]) -> list[int]:
    """In the order of `legal_moves`, so that their own order cannot change the search."""
    wanted = [state.parse_move(move) if isinstance(move, str) else move for move in searchmoves]
    for move in wanted:
        if move not in state.legal_moves:
            legal = listing(map(state.move_text, state.legal_moves))
            raise IllegalMoveError(
                f"searchmoves has {brief(repr(move))}, which is illegal; legal moves: {legal}"
            )
    return [move for move in state.legal_moves if move in wanted] or state.legal_moves


def _assemble(
    options: dict[str, str], game: AnyGame, evaluator: Evaluator | Policy | None, trusted: bool
) -> _Parts:
    evaluator = evaluator or load_evaluator(options["Evaluator"], game, trusted)
    setup = Setup.create(
        game,
        evaluator if isinstance(evaluator, Evaluator) else Evaluator(),
        options["Techniques"],
        int(options["Hash"]),
        1 if int(options["Level"]) in LEVELS else int(options["Threads"]),
    )
    name = options["Search"]
    if isinstance(evaluator, Policy):
        if name != "auto":
            raise InputError(f"{options['Evaluator']} picks moves itself, so Search must be auto")
        return _Parts(game, evaluator, PolicyMover(setup, evaluator))
    module, _, kind = SEARCHES[game.default_search if name == "auto" else name].rpartition(".")
    search = getattr(importlib.import_module(f"{__package__}.{module}"), kind)(setup)
    return _Parts(game, evaluator, search)
