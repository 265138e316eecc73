"""A board that changes in place and knows its chains, for playouts."""

import numpy as np

from ...jit.marks import routine
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ...jit.vectors import Vector, load, store
from .bitboards import POINTS, STRIDE, WORDS, around, first_of, only, size_of
from .patterns import AIR_SHIFT, BLACK, EDGE, EMPTY, EYE, RING, URGENT, WHITE, shape_table
from .position import NOWHERE

_TABLES = 9
_LANES = 16  # of the tables, copied at a time
_PLENTY = 1 << 20  # the liberties of NOWHERE, which stands for "no chain" and so needs no test


class Chains(Struct):
    """A chain is known by one of its stones, its head. Colours are BLACK and WHITE."""

    tables: Array  # its rows are the next nine fields, so that they are copied together
    colours: Array
    heads: Array
    next_stones: Array  # each chain is a ring
    stone_counts: Array  # by head
    liberty_counts: Array  # by head
    codes: Array  # each point's neighbourhood, as an index of `shapes`
    vacant: Array  # the empty points, in no order
    places: Array  # where each empty point is in `vacant`
    ataris: Array  # a stone of each chain that was put in atari, and may be no longer
    rims: Array  # by head: the points beside any of its stones
    sets: Array  # by colour, EMPTY too: its points
    shapes: Array
    size: int

    ko = Variable()
    vacant_count = Variable()
    atari_count = Variable()
    reading_left = Variable()  # for `tactics`

    @classmethod
    def create(cls, size: int) -> "Chains":
        rims, sets = zeros((POINTS, WORDS), np.uint64), zeros((3, WORDS), np.uint64)
        tables = zeros((_TABLES, POINTS), np.int32)
        fields = [tables, *tables, rims, sets, shape_table(), size]
        return cls(*fields)

    def end(self) -> int:
        """All points, with their margin, lie below this."""
        return STRIDE * (self.size + 2) + 1

    def points(self, colour: int) -> Vector:
        return load(self.sets[colour], WORDS)

    def rim(self, head: int) -> Vector:
        return load(self.rims[head], WORDS)

    def liberties(self, head: int) -> Vector:
        return self.rim(head) & self.points(EMPTY)

    def air(self, point: int) -> int:
        """How many of its neighbours are empty."""
        return int(self.shapes[self.codes[point]]) >> AIR_SHIFT

    def is_eye(self, point: int, colour: int) -> bool:
        return int(self.shapes[self.codes[point]]) & EYE << colour != 0

    def is_urgent(self, point: int, colour: int) -> bool:
        return int(self.shapes[self.codes[point]]) & URGENT << colour != 0

    def chains_beside(self, point: int) -> tuple[int, int, int, int]:
        """Each head once, and NOWHERE in the other places."""
        heads = self.heads
        a, b = int(heads[point - STRIDE]), int(heads[point - 1])
        c, d = int(heads[point + 1]), int(heads[point + STRIDE])
        return a, b * (b != a), c * ((c != a) & (c != b)), d * ((d != a) & (d != b) & (d != c))

    def is_playable(self, point: int, colour: int) -> bool:
        """Whether an empty point is neither the ko nor suicide."""
        breathes = self.air(point) > 0
        if not breathes:
            for head in self.chains_beside(point):
                is_own = self.colours[head] == colour
                breathes |= bool(is_own != (self.liberty_counts[head] == 1))
        return breathes and point != self.ko

    def set_up(self, black: Vector, white: Vector, on_board: Vector) -> None:
        self.vacant_count = self.atari_count = 0
        for point in range(self.end()):
            self.colours[point], self.heads[point], self.codes[point] = EDGE, NOWHERE, 0xFFFF
        for colour in range(3):
            store(self.sets[colour], black ^ black)
        self.liberty_counts[NOWHERE] = _PLENTY
        for colour, stones in (EMPTY, on_board), (BLACK, black), (WHITE, white):
            left = stones
            while point := first_of(left):
                left = left ^ only(point)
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
                store(self.rims[point], model.rim(point))
        for colour in range(3):
            store(self.sets[colour], model.points(colour))
        self.ko, self.vacant_count = model.ko, model.vacant_count
        self.atari_count = model.atari_count

    @routine
    def play(self, point: int, colour: int) -> None:
        """Put a stone on an empty point, and take what that leaves without liberties."""
        counts, neighbours = self.liberty_counts, self.chains_beside(point)
        self._occupy(point, colour)
        own, rim = point, around(point)
        for head in neighbours:
            counts[head] -= 1
            if self.colours[head] == colour:
                own, rim = self._join(head, own), rim | self.rim(head)
        store(self.rims[own], rim)
        counts[own] = size_of(rim & self.points(EMPTY))

        taken, ko = 0, NOWHERE
        for head in neighbours:
            if (counts[head] <= 1) & (self.colours[head] == EDGE - colour):
                if counts[head] == 1:
                    self._note_atari(head)
                else:
                    taken, ko = taken + self._take(head), head
        self.ko = NOWHERE
        if counts[own] == 1:
            self._note_atari(own)
            self.ko = ko if taken == 1 and self.stone_counts[own] == 1 else NOWHERE
        elif counts[own] == 0:
            self._take(own)

    def _join(self, head: int, other: int) -> int:
        """The head of the joined chain. The smaller one's stones change theirs."""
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
    def _take(self, head: int) -> int:
        stone, colour, count = head, int(self.colours[head]), int(self.stone_counts[head])
        for _ in range(count):
            self._vacate(stone, colour)
            store(self.sets[colour], self.points(colour) ^ only(stone))
            for neighbour in self.chains_beside(stone):
                self.liberty_counts[neighbour] += 1
            stone = int(self.next_stones[stone])
        return count

    def _note_atari(self, stone: int) -> None:
        if self.atari_count < self.size * self.size:
            self.ataris[self.atari_count] = stone
            self.atari_count += 1

    def _occupy(self, point: int, colour: int) -> None:
        self.sketch(point, colour)
        store(self.sets[colour], self.points(colour) ^ only(point))
        self._recode(point, colour)
        self.heads[point] = self.next_stones[point] = point
        self.stone_counts[point] = 1
        self.vacant_count -= 1
        last, place = self.vacant[self.vacant_count], self.places[point]
        self.vacant[place], self.places[last] = last, place

    def _vacate(self, point: int, colour: int) -> None:
        self.sketch(point, EMPTY)
        self._recode(point, -colour)
        self.heads[point] = NOWHERE
        self.vacant[self.vacant_count], self.places[point] = point, self.vacant_count
        self.vacant_count += 1

    def sketch(self, point: int, colour: int) -> None:
        """Fill an empty point or empty a filled one, and leave the chains as they are."""
        self.colours[point] = colour
        store(self.sets[EMPTY], self.points(EMPTY) ^ only(point))

    def _recode(self, point: int, change: int) -> None:
        for index in range(8):
            self.codes[point - RING[index]] += change << 2 * index
