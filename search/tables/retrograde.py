"""Retrograde analysis of one slice: results spread backwards over the reversible moves.

A position is won once one move leads to a lost one, and lost once all lead to won ones. They are
settled in the order of their distance. A position's best exit counts as one more move, whose result
arrives when its distance is reached.
"""

from ...games.game import AnyGame
from ...games.parts.tablebase import Tablebase
from ...jit.bits import U64, bit, lowest, scale_down
from ...jit.marks import routine
from ...jit.memory import Array, prefetch
from ...jit.struct import Struct, Variable
from .cells import LOST, ONE_MOVE, WON, distance_of, needs_of, new_cell, result_of
from .layout import MAX_PIECES, MAX_SYMMETRIES
from .probe import NEVER, Prober

MAX_DISTANCE = 1500  # plies: a search's scores have room for this and its own depth
_BATCH = 128
BATCH_ROOM = _BATCH + 64 * (MAX_PIECES + MAX_SYMMETRIES)


class Slices(Struct):
    """Turns numbers into positions, and finds the positions that lead to them."""

    game: AnyGame
    part: Tablebase
    prober: Prober
    row: int  # the table's, in the prober
    board: U64  # all squares
    size: int  # of a slice
    advancing: int  # so many groups come first, and are the same throughout a slice
    group_sizes: Array
    reciprocals: Array  # 2**64 over each size, rounded up: a multiplication is a faster division
    placements: Array  # the plane for each digit of each group, from `placement_starts[group]` on
    placement_starts: Array
    # [the leading piece's square, its origin]: as bits, the symmetries under which the position
    # before the move is in the table, with a move to this very entry. Empty with no symmetry.
    predecessors: Array
    planes: Array  # of the position that was set last
    digits: Array

    def set_digits(self, number: int, first: int, end: int) -> int:
        """Set the groups from `first` to `end` by the lowest digits. Returns the digits above."""
        for group in range(end - 1, first - 1, -1):
            rest = scale_down(self.reciprocals[group], number)
            self.digits[group] = digit = number - rest * int(self.group_sizes[group])
            number = rest
            plane = self.prober.planes[self.row, group]
            self.planes[plane] = self.placements[self.placement_starts[group] + digit]
        return number

    def set_slice(self, number: int) -> None:
        self.set_digits(number, 0, self.advancing)

    def set_position(self, place: int) -> int:
        """By its place in the slice. Returns the side to move."""
        return self.set_digits(place, self.advancing, len(self.group_sizes))

    def occupied(self) -> U64:
        occupied = U64(0)
        for group in range(len(self.group_sizes)):
            occupied |= self.planes[self.prober.planes[self.row, group]]
        return occupied


class Pass(Struct):
    """One retrograde analysis. All arrays but `heads` and `batch` have an item for each place."""

    stops_when_late: bool  # whether a result that comes after a draw by rule spreads no further
    cells: Array
    exits: Array  # the best exit, as a cell
    # The places of the exits, as a linked list for each distance. A link is a place plus one.
    heads: Array
    links: Array
    queue: Array  # the settled places, by distance
    batch: Array
    queued = Variable()

    def run(self, slices: Slices) -> bool:
        """Returns False if some distance is too long."""
        return _run(self, slices)

    def learn(self, place: int, value: int) -> None:
        """One move from `place` has this value."""
        cell = int(self.cells[place])
        if value >= WON:
            if value < cell:
                self._settle(place, value, cell >= ONE_MOVE)
        elif cell >= 2 * ONE_MOVE:
            self.cells[place] = cell - ONE_MOVE + max(needs_of(value) - needs_of(cell), 0)
        elif cell >= ONE_MOVE:
            self._settle(place, value + max(needs_of(cell) - needs_of(value), 0), True)

    def _settle(self, place: int, value: int, is_new: bool) -> None:
        self.cells[place] = value
        if is_new:
            self.queue[self.queued] = place
            self.queued += 1


@routine
def _run(work: Pass, slices: Slices) -> bool:
    nearest, furthest = _link_exits(work, slices.size)
    work.queued = done = 0
    for distance in range(min(nearest, furthest), MAX_DISTANCE):
        link, work.heads[distance] = int(work.heads[distance]), 0
        while link:
            place = link - 1
            if not work.cells[place]:  # it has exits alone, so no reversible move was let near it
                work.cells[place] = ONE_MOVE
            work.learn(place, int(work.exits[place]))
            link = int(work.links[place])
        end = work.queued
        if done == end and distance >= furthest:
            return True
        _spread(work, slices, done, end)
        done = end
    return False


def _link_exits(work: Pass, size: int) -> tuple[int, int]:
    """Returns the least and the greatest distance."""
    nearest, furthest = NEVER, 0
    for place in range(size):
        if cell := int(work.exits[place]):
            distance = distance_of(cell)
            work.links[place], work.heads[distance] = work.heads[distance], place + 1
            nearest, furthest = min(nearest, distance), max(furthest, distance)
    return nearest, furthest


def _spread(work: Pass, slices: Slices, first: int, end: int) -> None:
    """Pass the values of these queued positions to those that lead to them.

    The cells are far apart, so a batch of them is listed and prefetched before any is read.
    """
    batch, count = work.batch, 0
    for index in range(first, end):
        count = _list_unmoves(work, slices, int(work.queue[index]), count)
        if count >= _BATCH or index == end - 1:
            for item in range(count):
                work.learn(int(batch[item]) >> 24, int(batch[item]) & (ONE_MOVE - 1))
            count = 0


def _list_unmoves(work: Pass, slices: Slices, place: int, count: int) -> int:
    """Add to the batch each position that leads to this one, with the value of that move."""
    cell, prober, row, planes = int(work.cells[place]), slices.prober, slices.row, slices.planes
    mover = 1 - slices.set_position(place)
    if needs_of(cell) > slices.game.plies_to_draw(slices.part.place(planes, 1 - mover)):
        work.cells[place] = cell = cell | NEVER
        if work.stops_when_late:
            return count
    needs = min(needs_of(cell) + 1, NEVER)
    value = new_cell(WON + LOST - result_of(cell), distance_of(cell) + 1, needs)
    empty, half = slices.board ^ slices.occupied(), slices.size >> 1
    turned = place + half if mover == 1 else place - half  # the same pieces, with the mover to move
    cells, batch = work.cells, work.batch
    for group in range(slices.advancing, len(slices.group_sizes)):
        plane, stride = int(prober.planes[row, group]), int(prober.strides[row, group])
        owner = 1 if 2 * plane >= len(planes) else 0
        if owner != mover:
            continue
        pieces = unmoved = U64(planes[plane])
        base = turned - int(slices.digits[group]) * stride
        breaks_symmetry = group == 0 and len(slices.predecessors) > 0
        while unmoved:
            square = lowest(unmoved)
            unmoved &= unmoved - 1
            origins = slices.part.origins(plane, square, empty)
            while origins and breaks_symmetry:
                planes[plane] = bit(lowest(origins))
                symmetries = U64(slices.predecessors[square, lowest(origins)])
                origins &= origins - 1
                while symmetries:
                    before = prober.number(row, lowest(symmetries), planes, mover)
                    count = _add(batch, count, cells, before, value)
                    symmetries &= symmetries - 1
            while origins:
                digit = prober.digit(row, 0, group, (pieces ^ bit(square)) | bit(lowest(origins)))
                count = _add(batch, count, cells, base + digit * stride, value)
                origins &= origins - 1
        planes[plane] = pieces
    return count


def _add(batch: Array, count: int, cells: Array, place: int, value: int) -> int:
    prefetch(cells, place)
    batch[count] = place << 24 | value
    return count + 1
