"""The conformance suite: checks any game against the `Game` contract, on seeded random games."""

import contextlib
import itertools
import random
import re
from collections.abc import Callable, Iterator

import numpy as np

from ...base.errors import InputError, brief
from ...jit.bits import as_words
from ...jit.call import Call, compiler_failures
from ...jit.faults import describe_exception, explain_difference
from ...jit.memory import zeros
from ..cells.rules import CellRules
from ..game import MAX_MARGIN, NO_MOVE, OWN_EVALUATOR, AnyGame, Position
from ..state import MAX_PLIES, State
from .board_check import check_symmetries
from .trials import Turn, comparison_of, first_difference

_SHOWN_PLIES = 100
_SLOW = "Until that is mended it still plays, but far more slowly."
_ENDLESS = (
    f"a random game does not end within {MAX_PLIES:,} plies; add a rule that ends it, such as a"
    " count of moves that is kept in the position"
)


class ConformanceError(InputError):
    """A game breaks its contract."""


def _require(holds: object, message: str) -> None:
    if not holds:
        raise ConformanceError(message)


def _is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer)


def _require_in_range(game: AnyGame, method: str, result: object) -> None:
    fault = game._result_ranges()[method].fault(result)
    _require(not fault, fault)


def _moves(game: AnyGame, pos: Position, name: str) -> list[int]:
    if isinstance(game, CellRules) and name == "moves":
        return game.legal_moves(pos)
    out = zeros(game.max_moves)
    try:
        count = getattr(game, name)(pos, out)
    except IndexError as error:
        hint = f"is max_moves ({game.max_moves}) too small?"
        raise ConformanceError(f"{describe_exception(error)}; {hint}") from None
    _require_in_range(game, name, count)
    return [int(move) for move in out[:count]]


def check_definition(game: AnyGame) -> None:
    _require(re.fullmatch(r"[\w-]+", game.name), f"the name '{game.name}' must be one word")
    _require(len(game.sides) == 2, "`sides` must be two names")
    start = game.start()
    is_flat = isinstance(start, tuple) and start and all(map(_is_integer, start))
    _require(is_flat, f"start() must return a flat tuple of integers, not {brief(repr(start))}")
    _check_position(game, start, "start()")


def _check_position(game: AnyGame, pos: Position, maker: str) -> None:
    model = game.start()
    is_alike = type(pos) is type(model) and len(pos) == len(model) and all(map(_is_integer, pos))
    shape = f"a {type(model).__name__} of {len(model)} integers, as start() does"
    _require(is_alike, f"{maker} must return {shape}, not {brief(repr(pos))}")
    for index, (part, first) in enumerate(zip(pos, model, strict=True)):
        least = -(1 << 63) if type(first) is int else 0
        item = f"item {index} of what {maker} returns, {part},"
        remedy = "an int has 64 bits with its sign, and a U64 has 64 bits and no sign"
        fits = least <= int(part) < least + (1 << 64)
        _require(fits, f"{item} does not fit the type that start() gives it: {remedy}")
    _require_in_range(game, "side", game.side(pos))


def _check_outcome(game: AnyGame, pos: Position) -> None:
    outcome = game.outcome(pos)
    fits = _is_integer(outcome) and abs(outcome) < MAX_MARGIN
    _require(fits, f"outcome() must be WIN, DRAW, LOSS or a margin, not {outcome!r}")


def check_rules(state: State) -> None:
    game, pos = state.game, state.position
    moves = _moves(game, pos, "moves")
    _require(len(set(moves)) == len(moves), "moves() lists a move twice")
    _require(all(move >= 0 for move in moves), "moves() lists a negative move")
    scratch = zeros(game.max_moves)
    _require(game.count_moves(pos, scratch) == len(moves), "count_moves() disagrees with moves()")
    _require(game.is_over(pos, scratch) == (not moves), "is_over() disagrees with moves()")
    _require(set(_moves(game, pos, "captures")) <= set(moves), "captures() has an illegal move")
    for move in moves:
        _require_in_range(game, "move_key", game.move_key(move))


def check_notation(state: State) -> None:
    game = state.game
    texts = [state.move_text(move) for move in state.legal_moves]
    _require(len({text.lower() for text in texts}) == len(texts), "two moves have the same text")
    _require(all(len(text.split()) == 1 for text in texts), "a move's text must be one word")
    for move, text in list(zip(state.legal_moves, texts, strict=True))[:: 1 + len(texts) // 16]:
        _require(state.parse_move(text) == move, f"the text {text} is read as another move")
    again = State.start(game, state.fen)
    _require(again.fen == state.fen, f"its text is read back as {again.fen}")
    _require(again.side == state.side, "its text is read back with the other side to move")
    # The text may leave out history, such as a ko, but history only ever takes moves away.
    _require(set(again.legal_moves) >= set(state.legal_moves), "its text loses some moves")
    _require(game.draw(state.position), "draw() gives no text")


def check_planes(state: State) -> None:
    game, board = state.game, state.game.board
    _require(0 <= game.phase(state.position) < game.phases, "phase() must be below `phases`")
    if board is None:
        return
    planes = game.planes(state.position)
    wanted = 2 * len(board.pieces) * board.words
    _require(len(planes) == wanted, f"planes() gives {len(planes)} bitboards, not {wanted}")
    occupants = list(board.occupants(planes))
    _require(board.planes_of(occupants) == as_words(planes), "planes() has a bit that is no cell")
    _require(len({cell for cell, _, _ in occupants}) == len(occupants), "two pieces share a cell")


def _check_compiled(game: AnyGame, states: list[State]) -> None:
    """As before any compiled play, but on these states, and a fault shows its moves."""
    comparison = comparison_of(game)
    call = Call(comparison.probe, *comparison.arguments)
    call.compile()
    if call.failure:
        lines = dict.fromkeys([*call.all_failures.splitlines(), *_failures_of_evaluate(game)])
        raise ConformanceError("\n".join(["it does not compile:", *lines, _SLOW]))
    for state in states:
        moves = state.legal_moves or [NO_MOVE]
        following = moves[state.plies % len(moves)]
        with error_context(state):
            method = first_difference(comparison, call, [Turn(state.position, [], following)])
            _require(not method, explain_difference(comparison.subject, method))


def _probe_score(game: AnyGame, pos: Position) -> int:
    return game.own_score(pos)


def _failures_of_evaluate(game: AnyGame) -> list[str]:
    """They are listed with those of the rules, although the rules can be compiled without it."""
    if game.default_evaluator != OWN_EVALUATOR:
        return []
    return compiler_failures(_probe_score, game, game.start())


def random_states(game: AnyGame, count: int, seed: int = 1) -> Iterator[State]:
    """The states of whole random games, until there have been `count`."""
    rng = random.Random(seed)
    while count > 0:
        state = State.start(game)
        yield state
        while state.result is None:
            move = rng.choice(state.legal_moves)
            with error_context(state):
                _require(state.plies < MAX_PLIES, _ENDLESS)
                after = game.play(state.position, move)
                _check_position(game, after, "play()")
                is_over = not _moves(game, after, "moves")
            if is_over:  # before `State.play`, which asks for the outcome too
                with error_context(state, move):
                    _check_outcome(game, after)
            with error_context(state):
                state = state.play(move)
            with error_context(state):
                state.result  # noqa: B018 - it may fail
            yield state
        count -= state.plies + 1


@contextlib.contextmanager
def error_context(state: State | None, move: int = NO_MOVE) -> Iterator[None]:
    """Turns any exception into a ConformanceError that shows the moves and the board.

    With a `move`, those are of the position after it.
    """
    try:
        yield
    except Exception as error:
        owners = [state.game.written()] if state and type(error) is not ConformanceError else []
        message = describe_exception(error, owners)
        place = f"\n{_describe_state(state, move)}" if state else ""
        raise ConformanceError(message + place) from None


def _describe_state(state: State, last_move: int) -> str:
    steps = [(before, after.last_move) for before, after in itertools.pairwise(state.history())]
    pos = state.position
    if last_move != NO_MOVE:
        steps.append((state, last_move))
        pos = state.game.play(pos, last_move)
    if not steps:
        return "in the start position"
    skipped, steps = "... " if len(steps) > _SHOWN_PLIES else "", steps[-_SHOWN_PLIES:]
    try:
        texts = " ".join(before.move_text(move) for before, move in steps)
        return f"after the moves {skipped}{texts}\n{state.game.draw(pos)}"
    except Exception:  # the notation may be what is broken
        numbers = " ".join(str(move) for _, move in steps)
        return f"after the moves numbered {skipped}{numbers}"


def check_game(
    game: AnyGame,
    positions: int = 300,
    seed: int = 1,
    on_note: Callable[[str], None] = lambda _: None,
) -> int:
    """Raises ConformanceError at the first fault. Returns how many positions it checked."""
    with error_context(None):
        check_definition(game)
        _moves(game, game.start(), "moves")
        State.start(game)
    seen: dict[int, State] = {}
    states = []
    for state in random_states(game, positions, seed):
        with error_context(state):
            for check in check_rules, check_planes, check_notation:
                check(state)
            earlier = seen.setdefault(state.key, state)
            is_same = earlier is state or (
                earlier.side == state.side
                and game.draw(earlier.position) == game.draw(state.position)
            )
            _require(is_same or not game.board, f"hash() is the same as for {earlier.fen}")
        states.append(state)
    _require(any(state.side for state in states), "play() must hand the turn over, and never does")
    with error_context(None):
        for note in [*check_symmetries(game, states), *_margin_notes(states)]:
            on_note(note)
    _check_compiled(game, states)
    return len(states)


def _margin_notes(states: list[State]) -> Iterator[str]:
    margins = [state.result.margin for state in states if state.result and state.result.margin]
    if margins and max(margins) < 1:
        yield "outcome() is in hundredths, and 1 is WIN: give a lead of 3 points as 300"
