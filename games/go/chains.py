"""The playout board: it changes in place, and keeps chains and liberties incrementally."""

import numpy as np

from ...jit.marks import routine
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ...jit.vectors import Vector, load, store
from .bitboards import POINTS, STRIDE, WORDS, first_point, neighbours, point_bit, size_of
from .patterns import (
    BLACK,
    EDGE,
    EMPTIES_SHIFT,
    EMPTY,
    EYE,
    PATTERN,
    SURROUNDING,
    WHITE,
    opponent,
    pattern_table,
)
from .position import NO_POINT

_TABLES = 9
_LANES = 16  # table entries copied at a time
_MANY_LIBERTIES = 1 << 20  # for the head NO_POINT, so that "no chain" needs no test


class Chains(Struct):
    """A chain is identified by one of its stones, its head. Colours are BLACK and WHITE."""

    tables: Array  # its rows are the next nine fields, so that they are copied together
    colours: Array
    heads: Array
    next_stones: Array  # a circular list for each chain
    stone_counts: Array  # by head
    liberty_counts: Array  # by head
    pattern_codes: Array  # each point's 3x3 neighbourhood, as an index into `patterns`
    empties: Array  # the empty points, in no order
    empty_indices: Array  # where each empty point is in `empties`
    ataris: Array  # a stone of each chain that was put in atari; entries may be stale
    borders: Array  # by head: the points adjacent to any of its stones
    sets: Array  # by colour, EMPTY too: the bitboard of its points
    patterns: Array
    size: int

    ko = Variable()
    empty_count = Variable()
    atari_count = Variable()
    ladder_nodes_left = Variable()  # for `tactics`

    @classmethod
    def create(cls, size: int) -> "Chains":
        borders, sets = zeros((POINTS, WORDS), np.uint64), zeros((3, WORDS), np.uint64)
        tables = zeros((_TABLES, POINTS), np.int32)
        fields = [tables, *tables, borders, sets, pattern_table(), size]
        return cls(*fields)

    def end(self) -> int:
        """All points, with their margin, lie below this."""
        return STRIDE * (self.size + 2) + 1

    def points(self, colour: int) -> Vector:
        return load(self.sets[colour], WORDS)

    def stones(self) -> tuple[Vector, Vector]:
        return self.points(BLACK), self.points(WHITE)

    def border(self, head: int) -> Vector:
        return load(self.borders[head], WORDS)

    def liberties(self, head: int) -> Vector:
        return self.border(head) & self.points(EMPTY)

    def _flags(self, point: int) -> int:
        return int(self.patterns[self.pattern_codes[point]])

    def empty_neighbours(self, point: int) -> int:
        return self._flags(point) >> EMPTIES_SHIFT

    def is_eye(self, point: int, colour: int) -> bool:
        return (self._flags(point) & (EYE << colour)) != 0

    def matches_pattern(self, point: int, colour: int) -> bool:
        return (self._flags(point) & (PATTERN << colour)) != 0

    def adjacent_chains(self, point: int) -> tuple[int, int, int, int]:
        """Each head once, and NO_POINT in the other places."""
        heads = self.heads
        a, b = int(heads[point - STRIDE]), int(heads[point - 1])
        c, d = int(heads[point + 1]), int(heads[point + STRIDE])
        d = NO_POINT if (d == a) | (d == b) | (d == c) else d
        c = NO_POINT if (c == a) | (c == b) else c
        return a, NO_POINT if b == a else b, c, d

    def is_playable(self, point: int, colour: int) -> bool:
        """Whether an empty point is neither the ko nor suicide."""
        has_liberty = self.empty_neighbours(point) > 0
        if not has_liberty:
            for head in self.adjacent_chains(point):
                is_own = self.colours[head] == colour
                has_liberty |= bool(is_own != (self.liberty_counts[head] == 1))
        return has_liberty and point != self.ko

    def set_up(self, black: Vector, white: Vector, on_board: Vector) -> None:
        self.empty_count = self.atari_count = 0
        for point in range(self.end()):
            self.colours[point], self.heads[point] = EDGE, NO_POINT
            self.pattern_codes[point] = 0xFFFF  # EDGE on all eight sides
        for colour in range(3):
            store(self.sets[colour], black ^ black)
        self.liberty_counts[NO_POINT] = _MANY_LIBERTIES
        for colour, stones in (EMPTY, on_board), (BLACK, black), (WHITE, white):
            left = stones
            while point := first_point(left):
                left = left ^ point_bit(point)
                if colour == EMPTY:
                    self._vacate(point, EDGE)
                else:
                    self.play(point, colour)

    def copy(self, model: "Chains") -> None:
        for table in range(_TABLES):
            for start in range(0, self.end(), _LANES):
                store(self.tables[table, start:], load(model.tables[table, start:], _LANES))
        for row in range(STRIDE, STRIDE * (self.size + 1), STRIDE):
            for point in range(row + 1, row + self.size + 1):
                store(self.borders[point], model.border(point))
        for colour in range(3):
            store(self.sets[colour], model.points(colour))
        self.ko, self.empty_count = model.ko, model.empty_count
        self.atari_count = model.atari_count

    @routine
    def play(self, point: int, colour: int) -> None:
        """Put a stone on an empty point, and remove the chains left without liberties."""
        counts, heads = self.liberty_counts, self.adjacent_chains(point)
        self._occupy(point, colour)
        own, border = point, neighbours(point)
        for head in heads:
            counts[head] -= 1
            if self.colours[head] == colour:
                own, border = self._join(head, own), border | self.border(head)
        store(self.borders[own], border)
        counts[own] = size_of(border & self.points(EMPTY))

        taken, ko = 0, NO_POINT
        for head in heads:
            if (counts[head] <= 1) & (self.colours[head] == opponent(colour)):
                if counts[head] == 1:
                    self._add_atari(head)
                else:
                    taken, ko = taken + self._capture(head), head
        self.ko = NO_POINT
        if counts[own] == 1:
            self._add_atari(own)
            self.ko = ko if taken == 1 and self.stone_counts[own] == 1 else NO_POINT
        elif counts[own] == 0:
            self._capture(own)

    def _join(self, head: int, other: int) -> int:
        """Merge the smaller chain into the larger, and return the head."""
        if self.stone_counts[head] < self.stone_counts[other]:
            head, other = other, head
        stone, links = other, self.next_stones
        for _ in range(self.stone_counts[other]):
            self.heads[stone] = head
            stone = int(links[stone])
        links[head], links[other] = links[other], links[head]
        self.stone_counts[head] += self.stone_counts[other]
        return head

    @routine
    def _capture(self, head: int) -> int:
        stone, colour, count = head, int(self.colours[head]), int(self.stone_counts[head])
        for _ in range(count):
            self._vacate(stone, colour)
            store(self.sets[colour], self.points(colour) ^ point_bit(stone))
            for neighbour in self.adjacent_chains(stone):
                self.liberty_counts[neighbour] += 1
            stone = int(self.next_stones[stone])
        return count

    def _add_atari(self, stone: int) -> None:
        if self.atari_count < self.size * self.size:
            self.ataris[self.atari_count] = stone
            self.atari_count += 1

    def _occupy(self, point: int, colour: int) -> None:
        self.set_colour(point, colour)
        store(self.sets[colour], self.points(colour) ^ point_bit(point))
        self._update_codes(point, colour)
        self.heads[point] = self.next_stones[point] = point
        self.stone_counts[point] = 1
        self.empty_count -= 1
        last, place = self.empties[self.empty_count], self.empty_indices[point]
        self.empties[place], self.empty_indices[last] = last, place

    def _vacate(self, point: int, colour: int) -> None:
        self.set_colour(point, EMPTY)
        self._update_codes(point, -colour)
        self.heads[point] = NO_POINT
        self.empties[self.empty_count], self.empty_indices[point] = point, self.empty_count
        self.empty_count += 1

    def set_colour(self, point: int, colour: int) -> None:
        """Fill or empty a point without updating the chains, as ladder reading does."""
        self.colours[point] = colour
        store(self.sets[EMPTY], self.points(EMPTY) ^ point_bit(point))

    def _update_codes(self, point: int, change: int) -> None:
        for index in range(8):
            self.pattern_codes[point - SURROUNDING[index]] += change << (2 * index)
