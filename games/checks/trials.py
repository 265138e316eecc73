"""What seeded random games, played in Python, show of a user's rules.

Whether they depend on chance, whether they mean the same compiled, and a digest that tells them
from other rules. Nothing here uses `State`, which would run the compiled code.
"""

import contextlib
import dis
import functools
import hashlib
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...base.errors import InputError
from ...jit.bits import as_words, mix, signed, unsigned
from ...jit.faults import place_of
from ...jit.fingerprint import SourceDigest, codes_in
from ...jit.memory import Array, zeros
from ...jit.struct import Comparison, is_users, package_of, shape_of

AnyGame: TypeAlias = Any  # game.py imports this file
Position: TypeAlias = Any

_MOST_GAMES, _LONGEST_GAME = 500, 400
_TRACED_TURNS = 300  # and the rest of the game that is then under way
_SCORED_TURNS = 100
_REPEATS = 8  # of each start and each outcome, of which a trace has few
_COMPARED_TURNS, _COMPARING_SECONDS = 3000, 1.0
_RULES = "start", "moves", "play", "outcome", "side", "drawn", "reversible_plies"
_UNSET = -(1 << 63)


class Turn(NamedTuple):
    position: Position
    moves: list[int]
    move: int  # the one that is played; negative where the game ends


def random_turns(game: AnyGame, count: int, seconds: float = np.inf) -> Iterator[Turn]:
    """Of whole games, until there have been `count` or the thread has worked so many `seconds`.

    A game ends where its rules fail. That is reported when real play comes upon it.
    """
    rng, out = random.Random(1), zeros(game.max_moves)
    deadline = time.thread_time() + seconds
    for _ in range(_MOST_GAMES):
        with contextlib.suppress(Exception):
            pos = game.start()
            for _ in range(_LONGEST_GAME):
                moves = _or_none(_list_moves, game, pos, out) or []
                is_over = not moves or _or_none(game.drawn, pos)
                move = -1 if is_over else moves[int(rng.random() * len(moves))]
                yield Turn(pos, moves, move)
                count -= 1
                if is_over or time.thread_time() > deadline + seconds:
                    break
                pos = game.play(pos, move)
        if count <= 0 or time.thread_time() > deadline:
            return


def _list_moves(game: AnyGame, pos: Position, out: Array) -> list[int]:
    return list(out[: int(game.moves(pos, out))].tolist())


def _or_none(function: Callable[..., Any], *arguments: Any) -> Any:
    """None if it fails."""
    try:
        with np.errstate(all="ignore"):
            return function(*arguments)
    except Exception:
        return None


# Chance, and the digest.


@functools.lru_cache(maxsize=64)
def rules_digest(game: AnyGame) -> str:
    """Changes with the code of a user's rules, the values that it uses, and what it does.

    It is the same on any machine and Python, and empty for a built-in game. A game of chance is
    refused.
    """
    written = game.written()
    if not is_users(type(written)):
        return ""
    source = SourceDigest(written, _RULES)
    if "seed" not in source.names:  # what is seeded from the position is no chance
        for function in source.users_functions:
            if place := _random_draw_in(function, written):
                raise _chance(game, f"it draws a random number ({place})")
    trace = list(_trace(game))
    for (method, first), (_, second) in zip(trace, _trace(game), strict=False):
        if first != second:
            place = place_of(written, method) or type(written).__name__
            raise _chance(game, f"{method}() gave another result the second time ({place})")
    return hashlib.sha256(repr((source.text, _play_in(trace))).encode()).hexdigest()[:20]


def refuse_random_set_up(game: AnyGame, twin: Any) -> None:
    """`twin` is the same definition, made a second time. Random keys for a hash are no chance."""
    if SourceDigest(game.written(), _RULES).text == SourceDigest(twin, _RULES).text:
        return
    if _play_in(_trace(game)) != _play_in(_trace(twin.as_game())):
        raise _chance(game, "it is another game each time that it is loaded")


def _play_in(trace: Iterable[tuple[str, object]]) -> list[object]:
    return [result for method, result in trace if method in ("moves", "outcome")]


def _chance(game: AnyGame, cause: str) -> InputError:
    return InputError(
        f"games of chance are not supported, and {game.name} is one: {cause}. Its rules must"
        " depend on the position and the move alone"
    )


def _trace(game: AnyGame) -> Iterator[tuple[str, object]]:
    """The name and the result of each call that makes up some games."""

    def repeated(method: str, *arguments: Any) -> Iterator[tuple[str, object]]:
        for _ in range(_REPEATS):
            yield method, _plain(_or_none(getattr(game, method), *arguments))

    yield from repeated("start")
    for pos, moves, move in random_turns(game, _TRACED_TURNS):
        yield "play", _plain(pos)
        yield "moves", moves
        yield "side", _plain(_or_none(game.side, pos))
        yield "drawn", move < 0
        if not moves:
            yield from repeated("outcome", pos)


def _plain(value: object) -> object:
    """A number or a tuple of them as Python's own; None for anything else, which is a fault."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return int(value) if isinstance(value, int | np.integer) else None


def scores_of(game: AnyGame, evaluate: Callable[[Position], Any]) -> list[int | None]:
    """Of the positions of a few games, which are the same in every run."""
    turns = random_turns(game, _SCORED_TURNS)
    return [_or_none(int, _or_none(evaluate, pos)) for pos, moves, _ in turns if moves]


def _random_draw_in(function: FunctionType, owner: object) -> str:
    """Where it names a method of a random generator that outlives the call.

    Play alone would miss a coin that is tossed only for a rare tie.
    """
    for code in codes_in(function.__code__):
        value: Any = None  # what the instruction loads, where that is known
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL":
                value = function.__globals__.get(step.argval)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and value is not None:
                value = _or_none(getattr, value, step.argval)
            else:
                value = owner if step.argval == "self" else None
            if _is_random(value) and step.positions:
                file = Path(code.co_filename).name
                return f"{file}, line {step.positions.lineno}, in {function.__name__}"
    return ""


def _is_random(value: object) -> bool:
    generator = getattr(value, "__self__", None)
    is_numpys = type(generator).__module__.startswith("numpy.random")
    is_secret = not isinstance(value, ModuleType) and package_of(value) == "secrets"
    return isinstance(generator, random.Random) or is_numpys or is_secret or value is os.urandom


# Compiled against uncompiled.

# The methods whose results a probe writes, in its order.
_PROBED = (
    *("moves", "side", "hash", "reversible_plies", "plies_to_draw", "drawn", "outcome", "play"),
    *("count_moves", "is_over", "phase", "forced", "captures", "priority", "move_key", "is_quiet"),
    "planes",
)


def _hash_of(words: Any) -> int:
    key = unsigned(len(words))
    for word in words:
        key = mix(key, unsigned(word))
    return signed(key)


def probe_rules(game: AnyGame, out: Array, moves: Array, pos: Position, move: int) -> None:
    """Writes a number for each of `_PROBED`, but for the last. Compiled."""
    count = game.moves(pos, moves)
    out[0] = _hash_of(moves[:count])
    out[1] = game.side(pos)
    out[2] = signed(game.hash(pos))
    out[3] = game.reversible_plies(pos)
    out[4] = game.plies_to_draw(pos)
    if count:
        out[5] = game.drawn(pos)
    else:
        out[6] = game.outcome(pos)
    if move < 0:
        return
    out[7] = _hash_of(as_words(game.play(pos, move)))
    out[8] = game.count_moves(pos, moves)
    out[9] = game.is_over(pos, moves)
    out[10] = game.phase(pos)
    out[11] = game.forced(pos)
    out[12] = _hash_of(moves[: game.captures(pos, moves)])
    out[13] = game.priority(pos, move, 9)
    out[14] = game.move_key(move)
    out[15] = game.is_quiet(pos, move)


def probe_planes(game: AnyGame, out: Array, moves: Array, pos: Position, move: int) -> None:
    probe_rules(game, out, moves, pos, move)
    out[16] = _hash_of(as_words(game.planes(pos)))


def first_difference(
    comparison: Comparison, compiled: Callable[..., int], turns: Iterable[Turn]
) -> str:
    """The first method for which a game's probe gives another result than its compiled form."""
    game, found, moves, *_ = comparison.arguments
    expected = zeros(len(_PROBED))
    for pos, _, move in turns:
        # A method that fails leaves its number unset, so the two must also fail alike.
        expected[:] = found[:] = _UNSET
        _or_none(comparison.probe, game, expected, moves, pos, move)
        _or_none(compiled, pos, move)
        if (expected != found).any():
            return _PROBED[np.flatnonzero(expected != found)[0]]
    return ""


def comparison_of(game: AnyGame) -> Comparison:
    def run(compiled: Callable[..., int]) -> str:
        turns = random_turns(game, _COMPARED_TURNS, _COMPARING_SECONDS)
        return first_difference(comparison, compiled, turns)

    written = game.written()
    seen = [name for name, it in written._compiled_fields.items() if shape_of(it).kind != "opaque"]
    values = SourceDigest(written, seen).text
    arguments = game, zeros(len(_PROBED)), zeros(game.max_moves), game.start(), 0
    probe = probe_planes if game.board else probe_rules
    comparison = Comparison(written, probe, arguments, values, run)
    return comparison


def compare_scores(
    game: AnyGame, compiled: Callable[..., int], uncompiled: Callable[..., int]
) -> bool:
    """Whether the two give the same for the positions of a second's worth of random games."""
    return all(
        _or_none(compiled, pos) == _or_none(uncompiled, pos)
        for pos, moves, _ in random_turns(game, _COMPARED_TURNS, _COMPARING_SECONDS)
        if moves
    )
