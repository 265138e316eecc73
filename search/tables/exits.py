"""A position's exits: the irreversible moves, which lead to positions that are solved already."""

from typing import NamedTuple

from ...games.game import DRAW, LOSS, WIN, AnyGame, Position
from ...games.parts.tablebase import Tablebase
from ...jit.marks import routine
from ...jit.memory import Array
from ...jit.struct import Struct
from .cells import LOST, WON, best_of, distance_of, needs_of, new_cell, result_of
from .probe import NEVER, UNKNOWN, EndgameEntry, Prober


class Exits(NamedTuple):
    """The best exit as a cell, by each of the two measures."""

    by_count: int  # its distance is the plies until the count towards a draw restarts
    by_distance: int  # to the end of the game
    other_moves: int
    are_any: bool


class ExitFinder(Struct):
    game: AnyGame
    part: Tablebase
    prober: Prober
    moves: Array  # a row for each level of `_expand`

    def exits(self, pos: Position, row: int, takes_all: bool) -> Exits:
        """With `takes_all`, reversible moves count as exits too."""
        game, moves = self.game, self.moves[row]
        count = game.moves(pos, moves)
        if count == 0:
            ending = _result_for(game.outcome(pos))
            return Exits(ending, ending, 0, True)
        limit, has_one_count = game.plies_to_draw(pos), self.part.has_one_count(pos)
        pos = self.part.about_to_draw(pos)  # so that a restart of the count shows
        others = 0
        for index in range(count):
            move = int(moves[index])
            moves[index - others] = move
            if not takes_all and self.part.is_reversible(pos, move):
                others += 1

        by_count = by_distance = LOST
        for index in range(count - others):
            after = game.play(pos, int(moves[index]))
            entry, restarts = self._entry(after, row), game.plies_to_draw(after) > 0
            result = _result_for(-entry.outcome)
            needs = _one_more(entry.outcome_needs, restarts, limit)
            is_in_time = result != 0 and needs != NEVER
            by_count = best_of(by_count, new_cell(result, needs, needs) if is_in_time else 0)
            needs = _one_more(entry.distance_needs, restarts, limit)
            is_decided = is_in_time if has_one_count else result != 0
            cell = new_cell(result, entry.distance + 1, needs)
            by_distance = best_of(by_distance, cell if is_decided else 0)
        return Exits(by_count, by_distance, others, others < count)

    def _entry(self, pos: Position, row: int) -> EndgameEntry:
        entry = self.prober.probe(pos)
        if entry.outcome != UNKNOWN:
            return entry
        both = _expand(self, pos, row + 1)
        return entry_of(both >> 32, both & 0xFFFF_FFFF)


def _one_more(needs: int, restarts: bool, limit: int) -> int:
    """What a move needs, given what the position after it does."""
    if needs == NEVER:
        return NEVER
    if restarts:
        return 1
    return needs + 1 if needs < limit else NEVER


@routine
def _expand(finder: ExitFinder, pos: Position, row: int) -> int:
    """Both cells of a position in no table: one with a right, or where a side has no pieces."""
    exits = finder.exits(pos, row, True)
    return exits.by_count << 32 | exits.by_distance


def entry_of(by_count: int, by_distance: int) -> EndgameEntry:
    if not result_of(by_distance):
        return EndgameEntry(DRAW, distance=0, outcome_needs=0, distance_needs=0)
    return EndgameEntry(
        WIN if result_of(by_distance) == WON else LOSS,
        distance_of(by_distance),
        needs_of(by_count) if result_of(by_count) else NEVER,
        needs_of(by_distance),
    )


def _result_for(outcome: int) -> int:
    if outcome == 0:
        return 0
    return WON if outcome > 0 else LOST
