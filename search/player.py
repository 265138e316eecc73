"""The engine without a protocol: it owns the game, the options and the search."""

import dataclasses
import importlib
import math
import os
import random
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..base.errors import IllegalMoveError, InputError, brief, listing
from ..evaluators.evaluator import Evaluator, Policy, probe_evaluate
from ..evaluators.policy_net.evaluator import PolicyNet
from ..evaluators.python import PythonEvaluator, calling_back
from ..evaluators.registry import (
    EvaluatorSource,
    default_evaluator,
    evaluator_label,
    load_evaluator,
)
from ..evaluators.wdl import Wdl
from ..games.game import AnyGame, is_same_game, part_of
from ..games.observations import observation_spreader
from ..games.parts.estimates import CountEstimate, Estimates
from ..games.registry import GameSource, load_game
from ..games.rules import rules_of
from ..games.state import State
from ..jit.call import Call, start_compiling
from ..jit.faults import users_faults
from .agent import PATIENCE, Agent, agent_label, load_agent
from .closing import run_closing
from .control import Control
from .levels import level_of
from .limits import Limits
from .lookups import Lookups
from .options import NO_FILE, OPTIONS, SEARCHES, Option, find_option, is_listed
from .parameters import parameters_for
from .scores import Score
from .search import Job, Line, Report, Search, Setup
from .time_management import allocate_time, expected_moves
from .tunables import search_values, with_checked_tunables, with_fields, without_fields

_REBUILD_THE_SEARCH = (
    *("Game", "Evaluator", "Search", "Hash", "Threads", "Techniques"),
    *("Level", "UCI_LimitStrength", "Tables"),
)
# The options that may be objects, and how each is shown as text.
_LABELS: dict[str, Callable[[Any], str]] = {
    "Game": lambda game: load_game(game).spec,
    "Evaluator": evaluator_label,
    "Agent": agent_label,
}


class _Parts(NamedTuple):
    game: AnyGame
    evaluator: Evaluator | Policy
    search: Search


class Player:
    """Use it from one thread at a time; only a `Control` may be touched during `think`."""

    def __init__(
        self,
        options: "Mapping[str, object] | GameSource | None" = None,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        """These `options` may name Python files. A game alone, or its name, stands for `Game`.

        `notify` hears what a user should be told.
        """
        if not isinstance(options, Mapping):
            options = {} if options is None else {"Game": options}
        self.options = {option.name: option.default for option in OPTIONS}
        self._objects: dict[str, Any] = {}  # Game, Evaluator and Agent, if not given as text
        for name, value in options.items():
            self.options, self._objects = self._with_option(find_option(name), value)
        self.notify = notify
        self._notified: set[str] = set()
        self._has_searched_in_full = False
        sources = self.sources
        game = load_game(sources["Game"])
        evaluator, self.options = _tuned_evaluator(sources["Evaluator"], game, self.options)
        self.lookups = Lookups.load(self.options, game, notify)
        self._parts = _assemble(self.options, game, evaluator, self.lookups)
        self.agent = _agent_of(sources, trusted=True)
        self._reseed()

    def __reduce__(self) -> tuple[Any, ...]:
        """An agent or an evaluator that consults a player takes its options to a worker."""
        return Player, (self.sources,)

    @property
    def sources(self) -> dict[str, Any]:
        """The options, with those that were given as objects in that form."""
        return self.options | self._objects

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
        options, objects = self._with_option(option, value)
        is_changed = options != self.options or option.name in (objects | self._objects)
        is_changed |= option.name == "Tables"  # the folder may have gained some
        if option.name == "Book":
            self.lookups = self.lookups.after_setting("Book", options, self.game, self.notify)
        if option.name == "Agent" and is_changed:
            self.agent = _agent_of(options | objects, trusted=False)
            self._reseed()
        is_tunable = not is_listed(option.name)
        if (option.name in _REBUILD_THE_SEARCH or is_tunable) and is_changed:
            game, evaluator, sources = self.game, self._parts.evaluator, options | objects
            if option.name == "Game":
                game = load_game(sources["Game"], trusted=False)
            if option.name == "Evaluator":
                options = without_fields(options)
            if option.name in ("Game", "Evaluator") or is_tunable:
                try:
                    source = sources["Evaluator"]
                    evaluator, options = _tuned_evaluator(source, game, options, trusted=False)
                except InputError as error:
                    if option.name != "Game" or sources["Evaluator"] == "auto":
                        raise
                    self.notify(f"error: {error}; Evaluator is now auto")
                    options = without_fields(options) | {"Evaluator": "auto"}
                    evaluator = load_evaluator("auto", game)
                    objects.pop("Evaluator", None)
            lookups = self.lookups.after_setting(option.name, options, game, self.notify)
            self._parts, self.lookups = _assemble(options, game, evaluator, lookups), lookups
            if option.name == "Game" and self.agent:
                self.agent.set_game(sources["Game"])
        self.options, self._objects = options, objects
        if option.name == "Seed":
            self._reseed()

    def _with_option(self, option: Option, value: Any) -> tuple[dict[str, str], dict[str, Any]]:
        """The options as text, and those that are objects, once this one is set."""
        objects = {key: it for key, it in self._objects.items() if key != option.name}
        if option.name in _LABELS and not isinstance(value, str | os.PathLike):
            objects[option.name] = value
            value = _LABELS[option.name](value)
        return self.options | {option.name: option.normalise(str(value))}, objects

    def new_game(self) -> None:
        self.search.new_game()
        self._reseed()

    def _reseed(self) -> None:
        self._rng = random.Random(int(self.options["Seed"]) or None)
        if self.agent:
            self.agent.new_game(self._rng.getrandbits(63))

    def prepare(self, timeout: float = math.inf, control: Control | None = None) -> bool:
        """Compile what play needs. Returns False if `timeout` or a stop came first."""
        if self.agent:
            return self.agent.prepare(timeout)
        return self._prepare_search(timeout, control)

    def _prepare_search(self, timeout: float = math.inf, control: Control | None = None) -> bool:
        began, evaluator = time.monotonic(), self.search.setup.evaluator
        is_auto = self.options["Evaluator"].lower() == "auto" and not self.search.has_depth
        if is_auto and self.game.default_evaluator != default_evaluator(self.game):
            self._notify_once("warning: ONNX Runtime is not installed, so this plays by playouts")
        estimating = part_of(self.game, Estimates).estimating_calls()
        calls = [*self.search.calls, rules_of(self.game).call, *estimating]
        if isinstance(evaluator, PolicyNet) and evaluator.has_lead:
            calls.append(observation_spreader(self.game).call)
        if not self.wait_for(calls, timeout, control):
            return False
        has_failed = any(call.failure for call in self.search.calls)
        if not has_failed or (called := calling_back(evaluator, self.game)) is evaluator:
            return True
        self._parts = _assemble(self.options, self.game, called, self.lookups)
        return self._prepare_search(timeout - (time.monotonic() - began), control)

    def wait_for(
        self, calls: list[Call], timeout: float = math.inf, control: Control | None = None
    ) -> bool:
        if all(call.is_compiled for call in calls):
            return True
        deadline = time.monotonic() + timeout
        while not start_compiling(calls):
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
        with users_faults(self._parts.evaluator):
            return probe_evaluate(self._parts.evaluator, self.game, state.position)

    def estimate(self, state: State, playouts: int) -> CountEstimate | None:
        """The final count as it is foreseen, in a game of points. Any thread may ask for it.

        It is the net's if that has one, and otherwise comes from so many `playouts`.
        """
        evaluator = self._parts.evaluator
        if isinstance(evaluator, PolicyNet) and evaluator.has_lead and not state.is_over:
            return evaluator.estimate(state)
        return part_of(state.game, Estimates).estimate(state, playouts)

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
        For a hint, `lines` stands in for MultiPV, and `full_strength` sets Level, Book and Agent
        aside.
        """
        self._check_game(state)
        if state.is_over:
            raise InputError(f"the game is over: {state.describe_result()}")
        limits, control = limits or Limits(), control or Control()
        moves = _allowed_moves(state, limits.searchmoves)
        line_count = lines or int(self.options["MultiPV"])
        level = None if full_strength else level_of(self.options)
        is_watched = bool(on_report or level)
        job = Job(state, moves, limits, control, line_count, self._rng, is_watched)
        is_analysis = full_strength or self.options["UCI_AnalyseMode"] == "true"
        booked = None if is_analysis else self.lookups.book_report(job)
        agent = None if full_strength else self.agent
        if not agent and not self._prepare_search(0) and not booked:
            if not clock_is_running:
                self._prepare_search(control=control)
                control.restart_clock()
            elif not all(call.is_compiled for call in self.search.calls):
                self.notify("still compiling, so this move comes from the slow, uncompiled search")

        overhead = int(self.options["Move Overhead"]) / 1000
        if level and self._has_searched_in_full:
            self.search.new_game()  # or the level would know all that the hint found
        self._has_searched_in_full = level is None
        # A level's budget stands in for the default second, so a slow machine plays no worse.
        timing = dataclasses.replace(limits, nodes=level.nodes) if level else limits
        horizon = expected_moves(state, self.search.setup.parameters)
        control.set_budget(allocate_time(timing, horizon, overhead))
        try:
            if agent and not booked:
                booked = _ask(agent, job)
            for found in [booked] if booked else run_closing(self.search, job, self.lookups, level):
                report = found._replace(seconds=control.elapsed)
                if on_report:
                    on_report(report)
        except KeyboardInterrupt:
            control.stop()
            raise
        finally:
            control.finish(limits.infinite)
        return report


def _tuned_evaluator(
    source: EvaluatorSource, game: AnyGame, options: Mapping[str, str], trusted: bool = True
) -> tuple[Evaluator | Policy, dict[str, str]]:
    """With the fields that the options set; and the options, now that all can be checked."""
    evaluator = load_evaluator(source, game, trusted)
    options = with_checked_tunables(options, evaluator)
    return with_fields(evaluator, options, is_given=evaluator is source), options


def _agent_of(sources: Mapping[str, Any], trusted: bool) -> Agent | None:
    if sources["Agent"] == NO_FILE:
        return None
    load_agent(sources["Agent"], trusted)
    return Agent(sources["Agent"], sources["Game"])


def _ask(agent: Agent, job: Job) -> Report:
    """An agent knows nothing of limits. Whether it is late is for the controller to judge."""
    seconds = max(PATIENCE, job.limits.clock or 0, job.limits.movetime or 0)
    move = agent.choose(job.state, seconds, lambda: job.control.stopped)
    if move not in job.moves:
        text = job.state.move_text(move)
        raise InputError(f"the agent plays {text}, and cannot be held to searchmoves")
    return Report((Line(Score("cp", 0), (move,)),), depth=0)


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
    options: dict[str, str], game: AnyGame, evaluator: Evaluator | Policy, lookups: Lookups
) -> _Parts:
    level, name = level_of(options), options["Search"]
    if isinstance(evaluator, PolicyNet) and name not in ("auto", "mcts"):
        if options["Evaluator"].lower() != "auto":
            raise InputError(f"{options['Evaluator']} is a policy net, so Search must be mcts")
        return _assemble(options, game, Evaluator(), lookups)._replace(evaluator=evaluator)
    # More threads would only queue for the interpreter, and the user's code may not expect them.
    has_one_thread = level or isinstance(evaluator, PythonEvaluator)
    setup = Setup.create(
        game,
        evaluator if isinstance(evaluator, Evaluator) else Evaluator(),
        options["Techniques"],
        int(options["Hash"]),
        1 if has_one_thread else int(options["Threads"]),
    )
    if values := search_values(options):
        setup = setup._replace(parameters=parameters_for(game, values))
    if lookups.tables and not level:
        setup = setup._replace(prober=lookups.tables.prober)
    if isinstance(evaluator, Policy):
        if name != "auto":
            raise InputError(f"{options['Evaluator']} picks moves itself, so Search must be auto")
        from .simple import PolicyMover

        return _Parts(game, evaluator, PolicyMover(setup, evaluator))
    name = setup.evaluator.preferred_search(game) if name == "auto" else name
    module, _, kind = SEARCHES[name].rpartition(".")
    search = getattr(importlib.import_module(f"{__package__}.{module}"), kind)(setup)
    return _Parts(game, evaluator, search)
