"""Tests a plug-in game or evaluator on random play, for `anyply check`."""

import functools
import numbers
from collections.abc import Callable, Iterator, Sequence

from ..base.errors import InputError
from ..evaluators.evaluator import MAX_EVALUATION, Evaluator, probe_evaluate
from ..evaluators.own import OwnEvaluator
from ..games.checks.conformance import ConformanceError, check_game, error_context, random_states
from ..games.game import OWN_EVALUATOR, AnyGame, GameDefinition, Position
from ..games.plugins import function_in, instance_of, load_class, subclasses_in
from ..games.registry import built_in_games, load_game, split_spec
from ..games.state import State
from ..jit.call import Call
from ..jit.faults import explain_difference
from ..search.limits import Limits
from ..search.options import find_option
from ..search.player import Player

_POSITIONS, _EVALUATIONS, _SEARCHES, _NODES = 1000, 200, 20, 2000
_FUNCTIONS = {"evaluate": "Evaluator", "choose_move": "Agent"}  # each with its option


def check_plugin(spec: str, game_spec: str | None, seed: int) -> Iterator[str]:
    """Yields an `ok:` or `note:` line for each finding, and raises InputError at the first fault.

    An evaluator is tried on `game_spec`, or else on the game in its own file.
    """
    file = split_spec(spec)[0]
    is_file = file.lower().endswith(".py")
    has_evaluator = is_file and _defines(file, Evaluator, "evaluate")
    functions = [name for name in _FUNCTIONS if is_file and function_in(file, name)]
    has_game = not (has_evaluator or functions) or _defines(file, GameDefinition, "moves")
    if not has_game and not game_spec:
        game_spec = find_option("Game").default
        yield f"note: trying it on {game_spec}; name another game with --game"
    try:
        if has_game:
            yield from _check_game(spec, is_file, seed)
        if has_evaluator:
            yield from _check_evaluator(file, load_game(game_spec or spec), seed)
        for name in functions:
            yield _check_function(file, name, game_spec or spec, seed)
    except ConformanceError as error:
        raise InputError(f"{file}: {error}") from None


def _defines(file: str, base: type, method: str) -> bool:
    """A class that has `method` but lacks `base` counts, so that loading it names the mistake."""
    kinds = subclasses_in(file, object)
    if base is Evaluator:  # a game may have an `evaluate` of its own
        kinds = [kind for kind in kinds if not issubclass(kind, GameDefinition)]
    return any(issubclass(kind, base) or hasattr(kind, method) for kind in kinds)


def _check_game(spec: str, is_file: bool, seed: int) -> Iterator[str]:
    with error_context(None):
        game = load_game(spec)
    notes: list[str] = []
    count = check_game(game, _POSITIONS, seed, notes.append)
    yield f"ok: the rules and notation of {game.spec}, in {count:,} positions"
    yield from (f"note: {note}" for note in notes)
    if game.default_evaluator == OWN_EVALUATOR:
        yield from _check_scores(OwnEvaluator(), game, seed)
    _check_search(spec, seed)
    yield "ok: the compiled search plays it"
    if game.board is None:
        yield "note: it has no `board`, so only `anyply train matchbox` can learn it"
    if is_file and game.name in built_in_games():
        yield f"note: records and weights will pass for the built-in {game.name}; set `name`"


def _check_search(spec: str, seed: int) -> None:
    with error_context(None):
        player = Player({"Game": spec, "Seed": 1})
    player.prepare()
    for call in player.search.calls:
        if call.failure:
            raise ConformanceError(f"the search does not compile: {call.failure}")
    states = [state for state in random_states(player.game, _POSITIONS, seed) if not state.result]
    for state in states[:: 1 + len(states) // _SEARCHES]:
        with error_context(state):
            player.think(state, Limits(nodes=_NODES))


def _check_evaluator(file: str, game: AnyGame, seed: int) -> Iterator[str]:
    with error_context(None):
        evaluator = instance_of(load_class(file, Evaluator, trusted=True)).for_thread()
    yield from _check_scores(evaluator, game, seed)


def _check_scores(evaluator: Evaluator, game: AnyGame, seed: int) -> Iterator[str]:
    written = evaluator._written(game)
    name = type(written).__name__ + ("" if written is evaluator else ".evaluate()")
    states = [state for state in random_states(game, _EVALUATIONS, seed) if not state.result]
    scores = [_score(evaluator, state) for state in states]
    again = functools.partial(probe_evaluate, evaluator, game)
    _compare(states, scores, again, "it gives {} another time")
    yield f"ok: {name} scores {len(states)} positions of {game.spec}"
    if len(set(scores)) == 1:
        yield f"note: every score is {scores[0]}; scores are whole hundredths, so a piece is 100"
    call = Call(probe_evaluate, evaluator, game, game.start())
    call.compile()
    if call.failure == explain_difference(written, "evaluate"):
        raise ConformanceError(call.failure)
    if call.failure:
        yield f"note: it will play slowly, since it does not compile: {call.all_failures}"
    else:
        _compare(states, scores, call, "compiled it gives {}; does a number outgrow 64 bits?")
        yield "ok: it compiles, and gives the same scores"


def _check_function(file: str, name: str, game_spec: str, seed: int) -> str:
    player = Player({"Game": game_spec, _FUNCTIONS[name]: file, "Seed": 1})
    states = [it for it in random_states(player.game, _EVALUATIONS, seed) if not it.result]
    ask = player.think if player.agent else player.evaluate
    for state in states:
        with error_context(state):
            ask(state)
    return f"ok: {name}() answers in {len(states)} positions of {player.game.spec}"


def _score(evaluator: Evaluator, state: State) -> int:
    with error_context(state):
        score: object = evaluator.evaluate(state.game, state.position)
        if not (isinstance(score, numbers.Real) and abs(float(score)) <= MAX_EVALUATION):
            wanted = f"a number within ±{MAX_EVALUATION:,}"
            raise ConformanceError(f"evaluate() must return {wanted}, not {score!r}")
    return int(float(score))


def _compare(
    states: Sequence[State], scores: Sequence[int], score_of: Callable[[Position], int], fault: str
) -> None:
    for state, score in zip(states[::-1], scores[::-1], strict=True):
        with error_context(state):
            if (again := score_of(state.position)) != score:
                raise ConformanceError(f"evaluate() gave {score}, but {fault.format(again)}")
