"""Calls a game's rules from plain Python: compiled once the code is ready, and thread-safe.

Python is slow at everything, so one foreign call finds out all that a `State` knows, for one move
or for a whole line. It writes a row of words for each position: a head, the position, and the legal
moves. Those become Python objects only when someone asks for them. Rows are of the type `array`,
which Python reads, slices and copies in a fraction of the time that numpy's would take.

Repetition and superko need a game's `past`, which has a few words for each ply. The states of one
line share it. It only grows, so each may trust it as far as its own ply, and a second line from the
same state takes a copy. Its last word is the number of plies that it has. Far into a game, a second
line keeps no copy but only a `_Branch`, or a variation at every ply would need gigabytes.
"""

import ctypes
import functools
import itertools
import struct
import time
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..base.errors import InputError
from ..jit.bits import U64, as_words, signed
from ..jit.call import Call
from ..jit.machine import Entry
from ..jit.memory import Array, compare_and_swap, zeros
from ..jit.struct import Static, Struct
from .game import NO_MOVE, NULL_MOVE, AnyGame, Position, part_of
from .parts.patterns import MovePatterns
from .parts.tactics import Tactics
from .repetition import Superko, is_repetition

Words: TypeAlias = "array[int]"

MAX_PLIES = 20_000

# The head of a row. The moves are from FIRST_MOVE to the row's end.
LENGTH, FIRST_MOVE, PLIES, LAST_MOVE, KEY, SIDE, REVERSIBLE_PLIES = range(7)
MUST_PASS, ENDING, OUTCOME, TALLY = range(7, 11)
# What to play from the first row: this move, or else so many of the patterns.
_NEXT_MOVE, _PATTERN_COUNT = range(11, 13)
HEAD = 13
GOES_ON, NO_MOVES, DRAWN, REPEATED = range(4)  # endings

_LONGEST_LINE = 256  # moves in one call
_LINE_WORDS = 8192  # for their rows
_SHORT_PAST = 256  # plies, of which each branch may have its own copy
_NOT_FOUND = -3  # no move, not even a null move
_NEEDS_COPY, _IN_USE = -1, -1  # of a past: as a result, and as its number of plies
NO_PAST = array("q", [0])
_PATIENCE = 1.0  # the seconds of uncompiled work after which compiling pays
_CACHED_TEXTS, _LONGEST_MOVE = 1 << 13, 16  # even a large file has few distinct moves


class Tally(Struct):
    """An optional part of a game whose `ending` would take long to work out in Python."""

    def tally(self, pos: Position) -> int:
        """All that the ending of a position with no moves says. Compiled."""
        return 0

    def tally_text(self, tally: int) -> str:
        return ""


class _Walker(Struct):
    """Plays from the position of the first row, and adds a row for each move. Compiled."""

    game: AnyGame
    notation: MovePatterns
    superko: Superko
    counter: Tally
    ply_words: int  # of the past
    patterns: Array  # the mask and the bits of each
    rows: Array
    moves: Array

    def claim(self, past: Array, count: int) -> bool:
        """Whether the past ends at the first row and has room, and no other thread came first."""
        known, last = int(self.rows[PLIES]) + 1, len(past) - 1
        has_room = (known + count) * self.ply_words <= last
        return has_room and compare_and_swap(past, last, known, _IN_USE)

    def given_move(self) -> int:
        rows = self.rows
        move = int(rows[_NEXT_MOVE])
        for index in range(rows[FIRST_MOVE], rows[LENGTH]):
            if rows[index] == move:
                return move
        return _NOT_FOUND

    def only_fit(self, pos: Position, row: int, pattern: int) -> int:
        rows, found = self.rows, _NOT_FOUND
        mask, bits = int(self.patterns[2 * pattern]), int(self.patterns[2 * pattern + 1])
        for index in range(row + rows[row + FIRST_MOVE], row + rows[row + LENGTH]):
            move = int(rows[index])
            if (self.notation.move_facts(pos, move) & mask) == bits:
                if found != _NOT_FOUND:
                    return _NOT_FOUND
                found = move
        return found

    def describe(self, pos: Position, row: int, past: Array) -> None:
        game, rows, moves = self.game, self.rows, self.moves
        count, key = game.moves(pos, moves), signed(game.hash(pos))
        plies, reversible = int(rows[row + PLIES]), game.reversible_plies(pos)
        rows[row + KEY], rows[row + SIDE] = key, game.side(pos)
        rows[row + REVERSIBLE_PLIES] = reversible
        rows[row + MUST_PASS] = 1 if count == 1 and moves[0] == game.pass_move else 0
        rows[row + OUTCOME] = probe_outcome(game, pos) if count == 0 else 0
        rows[row + TALLY] = self.counter.tally(pos) if count == 0 else 0
        rows[row + _NEXT_MOVE] = rows[row + _PATTERN_COUNT] = 0
        if game.can_repeat:
            past[plies] = key
        if count == 0:
            rows[row + ENDING] = NO_MOVES
        elif game.drawn(pos):
            rows[row + ENDING] = DRAWN
        elif is_repetition(past, plies, reversible):
            rows[row + ENDING] = REPEATED
        else:
            rows[row + ENDING] = GOES_ON

        at = row + HEAD
        for word in as_words(pos):
            rows[at] = signed(word)
            at += 1
        count = self.superko.drop_repeats(pos, past, plies, moves, count)
        for index in range(count):
            rows[at + index] = moves[index]
        rows[row + FIRST_MOVE], rows[row + LENGTH] = at - row, at - row + count


def probe_outcome(game: AnyGame, pos: Position) -> int:
    return int(game.outcome(pos))


def _walk(walker: _Walker, past: Array, pos: Position) -> int:
    """Returns the end of the last row. It stops where a pattern fits no move, or several."""
    rows, row = walker.rows, 0
    pattern_count = int(rows[_PATTERN_COUNT])
    count = max(pattern_count, 1)
    if walker.ply_words and not walker.claim(past, count):
        return _NEEDS_COPY
    for index in range(count):
        move = walker.only_fit(pos, row, index) if pattern_count else walker.given_move()
        plies = int(rows[row + PLIES]) + 1
        if move == _NOT_FOUND or row > _LINE_WORDS or plies > MAX_PLIES:
            break
        if move != NO_MOVE:
            pos = walker.game.play(pos, move)
        row += int(rows[row + LENGTH])
        rows[row + LAST_MOVE], rows[row + PLIES] = move, plies
        walker.describe(pos, row, past)
    if walker.ply_words:
        past[len(past) - 1] = rows[row + PLIES] + 1
    return row + int(rows[row + LENGTH])


class PatientCall(Call):
    """Only a long script starts the compiler, and none waits for it.

    It is so short that it keeps the GIL, which would take longer to give up and to get back.
    """

    _seconds = 0.0

    def _ready_entry(self) -> Entry | None:
        entry = super()._ready_entry()
        if entry and entry is self._build.entry:
            self._entry = ctypes.cast(entry, ctypes.PYFUNCTYPE(ctypes.c_int32))  # type: ignore[arg-type]
        return self._entry

    def run_uncompiled(self, *last: Any) -> int:
        began = time.thread_time()
        result = super().run_uncompiled(*last)
        self._seconds += time.thread_time() - began
        if self._seconds > _PATIENCE:
            self._seconds = 0.0
            self.compile(0)
        return result


class _Branch:
    """A past as the first words of another one, and the few words that follow them."""

    def __init__(self, trunk: Words, fork: int, tail: Words) -> None:
        self.parts = trunk, fork, tail  # as one, since another thread may replace them


Past: TypeAlias = "Words | _Branch"


class Reached(NamedTuple):
    position: Position
    moves: list[int]


class _PackedPatterns(dict[str, bytes]):
    """By a move's text; empty if it has none."""

    def __init__(self, notation: MovePatterns) -> None:
        self._notation = notation

    def __missing__(self, text: str) -> bytes:
        if not 0 < len(text) <= _LONGEST_MOVE:
            return b""
        if len(self) >= _CACHED_TEXTS:
            self.clear()
        packed = self[text] = array("q", self._notation.move_pattern(text) or ()).tobytes()
        return packed


def _new_walker(game: AnyGame, ply_words: int, patterns: Words, rows: Words) -> _Walker:
    parts = part_of(game, MovePatterns), part_of(game, Superko), part_of(game, Tally)
    buffers = _as_numpy(patterns), _as_numpy(rows), zeros(game.max_moves)
    return _Walker(game, *parts, Static(ply_words), *buffers)


class Describer(Struct):
    """Lets other compiled code write the row of a position with no history, for Python to copy."""

    walker: _Walker
    row: Words
    past: Words
    past_array: Array

    def describe(self, pos: Position) -> None:
        self.walker.describe(pos, 0, self.past_array)


class _Lane:
    """The buffers and the call that one thread uses at a time."""

    def __init__(self, game: AnyGame, model: Position, ply_words: int) -> None:
        self.patterns = _blank(2 * _LONGEST_LINE)
        self.rows = _blank(_LINE_WORDS + 2 * (HEAD + len(model) + game.max_moves))
        self.past: Words | None = None  # the one that the call has as its argument
        walker = _new_walker(game, ply_words, self.patterns, self.rows)
        self.call = PatientCall(_walk, walker, zeros(1), model)
        self.first_position = memoryview(self.rows)[HEAD : HEAD + len(model)]
        words = self.call.last_words(2 + len(model))  # an array is its address and its length
        self.past_argument, self.position_argument = words[:2], words[2:]


class Rules:
    def __init__(self, game: AnyGame) -> None:
        self._game, model = game, game.start()
        self._model, self._first_move = model, HEAD + len(model)
        self._int_fields = [index for index, part in enumerate(model) if type(part) is int]
        self._packing = struct.Struct("".join("q" if type(it) is int else "Q" for it in model))
        self._packed_patterns = _PackedPatterns(part_of(game, MovePatterns))
        self._ply_words = 1 if game.can_repeat else part_of(game, Superko).past_words
        self._first_past = self._copy_of(NO_PAST, 0, 0)
        self._head_of_one_move = head = _blank(HEAD)
        head[FIRST_MOVE], head[LENGTH] = self._first_move, self._first_move + 1
        # To take a lane from a list is as safe as a lock, and several times as quick.
        self._idle = [_Lane(game, model, self._ply_words)]
        self.call = self._idle[0].call

    def __reduce__(self) -> tuple[Any, ...]:
        return rules_of, (self._game,)

    def describer(self) -> Describer:
        """For one thread."""
        row, past = _blank(self._first_move + self._game.max_moves), self._first_past[:]
        row[LAST_MOVE], past[-1] = NO_MOVE, 1
        walker = _new_walker(self._game, self._ply_words, _blank(1), row)
        return Describer(walker, row, past, _as_numpy(past))

    def position_of(self, words: Array) -> Position:
        """From its signed words, in either kind of array."""
        if len(self._int_fields) == len(words):
            return tuple.__new__(type(self._model), words.tolist())
        parts = [*np.frombuffer(words, U64).flat]
        for index in self._int_fields:
            parts[index] = int(words[index])
        return tuple.__new__(type(self._model), parts)

    def positions_of(self, rows: Array) -> list[Position]:
        """From [position, word]. It is several times as quick as `position_of` for each."""
        columns = (
            column.tolist() if index in self._int_fields else column.view(U64)
            for index, column in enumerate(rows.T)
        )
        return [tuple.__new__(type(self._model), parts) for parts in zip(*columns, strict=True)]

    def words_of(self, pos: Position) -> bytes:
        if len(pos) != len(self._model):
            raise InputError(f"a position must have {len(self._model)} parts, as the first one has")
        try:
            return self._packing.pack(*pos)
        except struct.error:  # a word is given with the other kind of sign
            return array("q", map(signed, pos)).tobytes()

    def position_in(self, row: Words) -> Position:
        return self.position_of(row[HEAD : self._first_move])

    def play(
        self, row: Words, past: Past, move: int, patterns: "Words | None" = None
    ) -> tuple[Words, Past]:
        """The row after `move`, or the rows after the `patterns`, joined; and their past.

        There is none for a move that is not one of `row`'s, or that is beyond MAX_PLIES.
        """
        try:
            lane = self._idle.pop()
        except IndexError:
            lane = _Lane(self._game, self._model, self._ply_words)
        try:
            rows, size = lane.rows, len(row)
            rows[:size] = row
            lane.position_argument[:] = lane.first_position
            try:
                rows[_NEXT_MOVE] = move
            except (TypeError, OverflowError):
                return _blank(0), past
            if patterns:
                lane.patterns[: len(patterns)] = patterns
                rows[_PATTERN_COUNT] = len(patterns) // 2
            while True:
                if past is not lane.past:
                    if isinstance(past, _Branch):
                        break
                    lane.past = None  # until both words are set
                    lane.past_argument[0], lane.past_argument[1] = past.buffer_info()
                    lane.past = past
                end = lane.call.run_if_compiled()
                if end is None:
                    end = lane.call.run_uncompiled(_as_numpy(past), self.position_in(row))
                if end != _NEEDS_COPY:
                    return rows[size:end], past
                past = self._past_with_room(past, row[PLIES] + 1, rows[_PATTERN_COUNT])
        finally:
            self._idle.append(lane)
        return self._play_on_branch(row, past, move, patterns)

    def _past_with_room(self, past: Words, plies: int, more: int) -> Past:
        """In place of one that is full, or that another line has gone on with."""
        if plies > _SHORT_PAST and past[-1] != plies:
            return _Branch(past, plies * self._ply_words, _blank(0))
        if plies > _SHORT_PAST:
            past[-1] = _IN_USE  # so that only the first line gets a copy
        return self._copy_of(past, plies, more)

    def _play_on_branch(
        self, row: Words, branch: _Branch, move: int, patterns: "Words | None"
    ) -> tuple[Words, Past]:
        trunk, fork, tail = branch.parts
        whole = trunk[:fork] + tail
        if len(tail) > _SHORT_PAST * self._ply_words:  # the lines from here share a new trunk
            trunk, fork, _ = branch.parts = whole, len(whole), _blank(0)
        known = row[PLIES] + 1
        fork = min(fork, known * self._ply_words)
        past = self._copy_of(whole, known, len(patterns or ()))
        rows, _ = self.play(row, past, move, patterns)
        return rows, _Branch(trunk, fork, past[fork : past[-1] * self._ply_words])

    def _copy_of(self, past: Words, plies: int, more: int) -> Words:
        """Its first plies, with room for `more` and some to spare."""
        copy = past[: plies * self._ply_words]
        copy += _blank((more + plies // 4 + 8) * self._ply_words)
        copy.append(plies)
        return copy

    def patterns_of(self, texts: Sequence[str], first: int) -> Words:
        """For `play`: from the `first` text on, up to one that has none."""
        if not self._packed_patterns[texts[first]]:
            return _blank(0)
        packed = map(self._packed_patterns.__getitem__, texts[first : first + _LONGEST_LINE])
        return array("q", b"".join(itertools.takewhile(bool, packed)))

    def reach(
        self, position: bytes, move: int = NO_MOVE, plies: int = 0, past: Past = NO_PAST
    ) -> tuple[Words, Past]:
        """Like `play`, but unchecked. The new position follows the first `plies` of the past."""
        row = self._head_of_one_move[:]
        row[PLIES] = plies - 1
        row.frombytes(position)
        row.append(move)
        return self.play(row, past if plies or not self._ply_words else self._first_past[:], move)

    def step(self, pos: Position, move: int = NO_MOVE) -> Reached:
        """Play the legal `move`, if one is given, from a position with no history."""
        if move == NULL_MOVE:
            pos, move = part_of(self._game, Tactics).after_null_move(pos), NO_MOVE
        row, _ = self.reach(self.words_of(pos), move)
        return Reached(self.position_in(row), row[self._first_move :].tolist())


def _blank(length: int) -> Words:
    return array("q", bytes(8 * length))


def _as_numpy(words: Words) -> Array:
    return np.frombuffer(words, np.int64)


@functools.lru_cache(maxsize=64)
def rules_of(game: AnyGame) -> Rules:
    return Rules(game)
