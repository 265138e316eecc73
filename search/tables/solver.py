"""Solves one table, slice by slice, in two passes.

The first finds who wins before a count towards a draw runs out (DTZ, in chess). The second finds
the distance to the end (DTM), and how much of the count that shortest way needs.
"""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from ...base.errors import InputError
from ...games.parts.tablebase import Tablebase
from ...jit.bits import mix, popcount, scale_down, unsigned
from ...jit.call import Call
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from .cells import ONE_MOVE, needs_of, result_of
from .exits import ExitFinder, entry_of
from .layout import Group, Layout
from .probe import ENTRY_WORDS, NEVER, Prober, material_key_of
from .retrograde import BATCH_ROOM, Pass, Slices

_CODES = 1 << 16
_CODE_SLOTS = 2 * _CODES
_PLACES_PER_CALL = 1 << 18  # so that progress shows, and an interrupt is soon heard
_MAX_EXPANSIONS = 16  # a right may answer a right, once for each piece that advances
_BYTES_PER_PLACE = 24  # of a slice


class Solver(Struct):
    finder: ExitFinder
    slices: Slices
    by_count: Pass
    by_distance: Pass
    pieces: int
    codes: Array  # the table
    entries: Array  # [code]
    known_codes: Array  # a hash table: both cells, and their code in the low 16 bits
    code_count = Variable()


def solve_slices(solver: Solver, first: int, end: int) -> int:
    """Returns 0 if the table has more distances, or longer ones, than the format can hold."""
    size, by_count, by_distance = solver.slices.size, solver.by_count, solver.by_distance
    for number in range(first, end):
        solver.slices.set_slice(number)
        has_one_count = _find_exits(solver)
        if not by_count.run(solver.slices):
            return 0
        if has_one_count:
            for place in range(size):
                cell = int(by_count.cells[place])
                if not result_of(cell) or needs_of(cell) == NEVER:
                    by_distance.cells[place] = by_distance.exits[place] = 0
        if not by_distance.run(solver.slices):
            return 0
        for place in range(size):
            if result_of(cell := int(by_distance.cells[place])):
                code = _code_for(solver, int(by_count.cells[place]), cell)
                if not code:
                    return 0
                solver.codes[number * size + place] = code
    return 1


def _find_exits(solver: Solver) -> bool:
    """Fill both passes for the slice. Returns its `has_one_count`."""
    slices, finder, has_one_count = solver.slices, solver.finder, True
    for place in range(slices.size):
        side = slices.set_position(place)
        open_moves = by_count = by_distance = 0
        if popcount(slices.occupied()) == solver.pieces:
            pos = finder.part.place(slices.planes, side)
            if finder.part.is_legal(pos) and not finder.game.drawn(pos):
                has_one_count = finder.part.has_one_count(pos)
                exits = finder.exits(pos, 0, False)
                if exits.are_any:
                    by_count, by_distance = exits.by_count, exits.by_distance
                if exits.other_moves:
                    open_moves = exits.other_moves + (1 if exits.are_any else 0)
        solver.by_count.cells[place] = solver.by_distance.cells[place] = open_moves * ONE_MOVE
        solver.by_count.exits[place], solver.by_distance.exits[place] = by_count, by_distance
    return has_one_count


def _code_for(solver: Solver, by_count: int, by_distance: int) -> int:
    """The entry's code, or 0 if all are taken. Code 0 is a draw's."""
    entry = entry_of(by_count, by_distance)
    key = entry.outcome_needs << 24 | by_distance
    slot = scale_down(mix(unsigned(0), unsigned(key)), _CODE_SLOTS)
    while known := int(solver.known_codes[slot]):
        if known >> 16 == key:
            return known & (_CODES - 1)
        slot = (slot + 1) % _CODE_SLOTS
    if solver.code_count == _CODES - 1:
        return 0
    solver.code_count += 1
    code = solver.code_count
    solver.known_codes[slot] = key << 16 | code
    solver.entries[code, 0], solver.entries[code, 1] = entry.outcome + 1, entry.distance
    solver.entries[code, 2], solver.entries[code, 3] = entry.outcome_needs, entry.distance_needs
    return code


class TableJob:
    """One table on its way. `solved` must hold all those that its moves lead to."""

    def __init__(self, layout: Layout, solved: Mapping[Layout, Array]) -> None:
        game, size = layout.game, layout.slice_size
        assert isinstance(game, Tablebase)
        self.layout = layout
        self._words = zeros(layout.size + _CODES * ENTRY_WORDS, np.uint16)
        self._words[layout.size] = 1  # the outcome of code 0, plus one
        prober = Prober.create(game, {**solved, layout: self._words})
        heads, links, queue = zeros(NEVER + 1), zeros(size, np.uint32), zeros(size, np.uint32)
        by_count, by_distance = (
            Pass(
                stops,
                zeros(size, np.uint32),
                zeros(size, np.uint32),
                heads,
                links,
                queue,
                zeros(BATCH_ROOM),
            )
            for stops in (True, False)
        )
        self._solver = Solver(
            ExitFinder(game, game, prober, zeros((_MAX_EXPANSIONS, game.max_moves))),
            _slices(layout, prober),
            by_count,
            by_distance,
            layout.pieces,
            self._words[: layout.size],
            self._words[layout.size :].reshape(_CODES, ENTRY_WORDS),
            zeros(_CODE_SLOTS),
        )
        self.call = Call(solve_slices, self._solver, 0, 0)

    @staticmethod
    def bytes_needed(layout: Layout) -> int:
        return 2 * layout.size + _BYTES_PER_PLACE * layout.slice_size

    def solve(self) -> Iterator[int]:
        """Yields how many more positions are done."""
        size = self.layout.slice_size
        count, step = self.layout.size // size, max(_PLACES_PER_CALL // size, 1)
        for first in range(0, count, step):
            end = min(first + step, count)
            if not self.call(first, end):
                raise InputError(f"the distances of {self.layout.name} do not fit a table's format")
            yield (end - first) * size

    @property
    def words(self) -> Array:
        return self._words[: self.layout.size + (self._solver.code_count + 1) * ENTRY_WORDS]


def _slices(layout: Layout, prober: Prober) -> Slices:
    groups = layout.groups
    row = int(prober.keys.searchsorted(material_key_of(layout, False)))
    sizes = np.array([group.size for group in groups], np.int64)
    return Slices(
        prober.game,
        prober.part,
        prober,
        row,
        unsigned(sum(1 << cell.bit for cell in layout.board.cells)),
        layout.slice_size,
        sum(group.advances for group in groups),
        sizes,
        np.array([-(-(1 << 64) // group.size) for group in groups], np.uint64),
        np.concatenate([_placements(group) for group in groups]),
        sizes.cumsum() - sizes,
        _predecessors(layout, prober.symmetries[row]),
        planes=zeros(len(layout.material), np.uint64),
        digits=zeros(len(groups)),
    )


def _placements(group: Group) -> Array:
    """Colex order is the reverse of the lexicographic order of the reversed squares."""
    bits = [1 << square for square in reversed(group.squares)]
    return np.fromiter(map(sum, itertools.combinations(bits, group.pieces)), np.uint64)[::-1]


def _predecessors(layout: Layout, chosen: Array) -> Array:
    """With its leading piece on an axis of symmetry, a position and its image are both stored.

    A move leads to just one of the two, so it must be taken back from just that one.
    """
    images, lead = layout.images, layout.groups[0]
    found = zeros((0 if len(images) == 1 else 64, 64), np.uint8)
    for symmetry, image in enumerate(images if len(found) else ()):
        is_undone = (images[chosen[image]][:, image] == images[0]).all(axis=1)
        is_stored = np.isin(image, lead.squares)
        found[np.outer(is_undone, is_stored)] |= 1 << symmetry
    return found
