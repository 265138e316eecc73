"""The transposition table, which all threads share without locks."""

import collections
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError
from ...games.game import MOVE_KEYS
from ...jit.bits import U64, scale_down, signed
from ...jit.memory import Array, prefetch, zeros
from ...jit.struct import Struct, Variable
from ..scores import DECIDED, MATE_BOUND
from .shared_moves import SharedMoves

LOWER, UPPER, EXACT = 1, 2, 3  # an exact score is both bounds
SOLVED = 1024  # added to the depth of a score that is proven

_BUCKET = 8  # words: four entries on one cache line
_PAGE = 512  # words
_AGES = 1 << 13
_KEEPS_DEEPER_BY = 3  # plies: a much shallower result does not replace a deeper one
_MATE_PRIORITY = 64  # plies: later moves need a mate's whole proof, its shallow end too


class Entry(NamedTuple):
    bound: int  # 0 if the position is not in the table
    depth: int
    score: int
    move_key: int


def only_move(move_key: int) -> Entry:
    """An entry that says nothing of the score. A `move_key` of -1 is no move either."""
    return Entry(0, -1, 0, move_key)


def proves_mate(entry: Entry) -> bool:
    """Whether the mover wins, or loses, outright in at most the plies that the score says."""
    return abs(entry.score) >= MATE_BOUND and decides(entry, 0)


def decides(entry: Entry, threshold: int) -> bool:
    """Whether the entry's bound tells if the true score reaches `threshold`."""
    needed = LOWER if entry.score >= threshold else UPPER
    return (entry.bound & needed) != 0


class TranspositionTable(Struct):
    """An entry is two words: its data, and its key xor the data, so a torn write never matches.

    The data, from the top: score 24 bits, age 13, depth 11, bound 2, move key 14.
    """

    words: Array
    shared_moves: SharedMoves
    age = Variable()  # counts the searches
    first_age = Variable()  # older entries count as empty, so a new game clears nothing
    first_proof_age = Variable()  # older wins and losses have only their move left

    @classmethod
    def of_size(cls, megabytes: int) -> "TranspositionTable":
        try:
            table = cls(zeros(_word_count(megabytes)), SharedMoves.create())
        except MemoryError:
            raise InputError(f"there is no memory for a Hash of {megabytes} MB") from None
        # The system supplies a page when it is first written, which must not cost a move its time.
        table.words[::_PAGE] = 0
        table.clear()
        return table

    @classmethod
    def borrow(cls, megabytes: int) -> "TranspositionTable":
        """An empty table, which is one that was given back if there is one of this size.

        The system takes longer to supply a table's pages than a short match takes to play.
        """
        try:
            table = _spare_tables[_word_count(megabytes)].pop()
        except IndexError:
            return cls.of_size(megabytes)
        table.clear()
        return table

    def give_back(self) -> None:
        """Leave it to the next `borrow`. Nothing may use it until then."""
        _spare_tables[len(self.words)].append(self)

    def clear(self) -> None:
        if self.age > _AGES // 2:  # or the ages could run out in mid-game, and alter its moves
            self.words.fill(0)
            self.age = self.first_proof_age = 0
        self.first_age = self.age + 1

    def next_search(self) -> None:
        self.age += 1
        if self.age == _AGES:
            self.words.fill(0)
            self.age = self.first_age = self.first_proof_age = 1

    def expire_proofs(self) -> None:
        """Drop the wins and losses of earlier searches, but keep their moves."""
        self.first_proof_age = self.age

    def hashfull(self) -> int:
        """How many of a thousand entries this search has written."""
        entries = self.words[:2000:2]
        return int(np.count_nonzero(_age_of(entries) == self.age))

    def bucket(self, key: U64) -> int:
        return scale_down(key, len(self.words) >> 3) * _BUCKET

    def prefetch(self, key: U64) -> None:
        prefetch(self.words, self.bucket(key))

    def probe(self, key: U64, ply: int) -> Entry:
        start = self.bucket(key)
        for slot in range(0, _BUCKET, 2):
            data = int(self.words[start + slot])
            matches = (data ^ self.words[start + slot + 1]) == signed(key)
            age = _age_of(data)
            if matches and age >= self.first_age:
                entry = _unpack(data, ply)
                if abs(entry.score) >= DECIDED and age < self.first_proof_age:
                    return only_move(entry.move_key)
                return entry
        return only_move(-1)

    def store(self, key: U64, entry: Entry, ply: int) -> None:
        start = self.bucket(key)
        victim, least_priority = 0, 2 * SOLVED
        for slot in range(0, _BUCKET, 2):
            data = int(self.words[start + slot])
            age = _age_of(data)
            priority = _depth_of(data) % SOLVED - 4 * (self.age - age)
            if age < self.first_age or (data ^ self.words[start + slot + 1]) == signed(key):
                is_shallow = entry.depth + _KEEPS_DEEPER_BY < priority and not proves_mate(entry)
                if age >= self.first_age and is_shallow:
                    return
                victim = slot
                break
            if proves_mate(_unpack(data, 0)):
                priority += _MATE_PRIORITY
            if priority < least_priority:
                victim, least_priority = slot, priority
        data = _shift_mate(entry.score, ply) << 40 | self.age << 27 | entry.depth << 16
        data |= entry.bound << 14 | entry.move_key
        self.words[start + victim] = data
        self.words[start + victim + 1] = data ^ signed(key)


_spare_tables = collections.defaultdict[int, list[TranspositionTable]](list)  # by their words


def _word_count(megabytes: int) -> int:
    return max(megabytes << 17, _BUCKET)


def _unpack(data: int, ply: int) -> Entry:
    bound, score = (data >> 14) & EXACT, _shift_mate(data >> 40, -ply)
    return Entry(bound, _depth_of(data), score, data & (MOVE_KEYS - 1))


def _age_of(data: Array) -> Array:
    return (data >> 27) & (_AGES - 1)


def _depth_of(data: int) -> int:
    return (data >> 16) & (2 * SOLVED - 1)


def _shift_mate(score: int, plies: int) -> int:
    """The table counts a mate's distance from its own position, and the search from the root."""
    if score >= MATE_BOUND:
        return score + plies
    return score - plies if score <= -MATE_BOUND else score
