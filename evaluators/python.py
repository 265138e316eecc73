"""Evaluators in any Python. The search stays compiled, and calls back for each score."""

import functools
import math
from collections.abc import Callable
from typing import Any, Self

from ..base.errors import brief
from ..games.game import AnyGame, Position
from ..games.rules import ENDING, HEAD, NO_MOVES, Describer, rules_of
from ..games.state import State
from ..jit.call import Call
from ..jit.callbacks import Callback, UsersFunction, call_back
from ..jit.faults import PluginError, describe_exception, place_of
from ..jit.struct import Struct, Variable, is_users
from .evaluator import MAX_EVALUATION, Evaluator, probe_evaluate
from .wdl import Wdl


class PythonEvaluator(Evaluator):
    """Compiled code sees nothing of the user's, so one compile of a game's search serves all."""

    function: UsersFunction | None  # of a `State`,
    held: list[Evaluator]  # or else an evaluator that does not compile; a list hides it
    describer: Describer  # of the position that is to be scored
    callback: Callback
    address: int

    skips_ends = Variable()

    @classmethod
    def create(cls, game: AnyGame, source: UsersFunction | Evaluator) -> Self:
        rules = rules_of(game)
        describer = rules.describer()
        if isinstance(source, UsersFunction):
            function, held = source, Evaluator()
            score = _checked(source.call, State.reader(game, describer), source.place)
        else:
            function, held = None, source
            words = describer.walker.rows[HEAD : HEAD + len(game.start())]
            read = functools.partial(rules.position_of, words)
            evaluate = functools.partial(source.evaluate, game)
            score = _checked(evaluate, read, place_of(source._written(game), "evaluate"))
        callback = Callback(score)
        return cls(function, [held], describer, callback, callback.address)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.create, (self.describer.walker.game, self.function or self.held[0])

    def for_thread(self) -> Self:
        copy = self.create(self.describer.walker.game, self.function or self.held[0].for_thread())
        copy.skips_ends = self.function is not None
        return copy

    def wdl(self, game: AnyGame) -> Wdl:
        return self.held[0].wdl(game)

    def preferred_search(self, game: AnyGame) -> str:
        return self.held[0].preferred_search(game)

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        self.describer.describe(pos)
        # Only move ordering asks about a finished game, and a function may count on legal moves.
        if self.skips_ends and self.describer.walker.rows[ENDING] == NO_MOVES:
            return 0
        return call_back(self.address)


def _checked(
    evaluate: Callable[[Any], Any], read: Callable[[], object], place: str
) -> Callable[[], int]:
    def checked() -> int:
        try:
            value = evaluate(read())
        except (Exception, SystemExit) as error:
            raise PluginError(describe_exception(error, fallback=place)) from error
        if type(value) is int and -MAX_EVALUATION <= value <= MAX_EVALUATION:
            return value
        if not _is_finite(value):
            raise PluginError(
                f"the evaluator returned {brief(repr(value))}, but a score must be a finite number"
                f" ({place})"
            )
        return min(max(int(value), -MAX_EVALUATION), MAX_EVALUATION)

    return checked


def _is_finite(value: Any) -> bool:
    try:
        return isinstance(value, int) or math.isfinite(value)
    except (TypeError, ValueError):
        return False


def is_function(source: object) -> bool:
    """Whether an evaluator is given as a function, or as another object that is called."""
    is_called = callable(source) and not isinstance(source, type | Struct)
    return is_called or isinstance(source, UsersFunction)


def failed_probe(evaluator: Evaluator, game: AnyGame) -> Call | None:
    """Of a user's evaluator that does not compile, although its game does. It waits to know."""
    if not is_users(type(evaluator._written(game))):
        return None
    rules = rules_of(game).call
    rules.compile()
    if not rules.is_compiled:
        return None
    probe = Call(probe_evaluate, evaluator.for_thread(), game, game.start())
    probe.compile()
    return None if probe.is_compiled else probe


def calling_back(evaluator: Evaluator, game: AnyGame) -> Evaluator:
    """The evaluator in a form that a compiled search can use."""
    if probe := failed_probe(evaluator, game):
        probe.warn()
        return PythonEvaluator.create(game, evaluator)
    return evaluator
