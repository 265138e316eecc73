"""Plays a game out: answers the last move where it is urgent, and otherwise moves at random."""

from ...jit.marks import routine
from ...jit.memory import Array, zeros
from ...jit.randomness import Random
from ...jit.struct import Struct, Variable
from .bitboards import SIDEWAYS, first_of, only
from .chains import Chains
from .patterns import EDGE, EMPTY, RING
from .position import NOWHERE, PASS
from .tactics import (
    can_run,
    catching_move,
    is_sacrifice,
    is_safe,
    liberties_after,
    vital_point,
    weakest_neighbour,
)

# How often, out of 256, each kind of move is looked for. A rule that always fired would make the
# same mistake in every playout.
_ATARIS, _VITAL_POINTS, _SHORTAGES, _SHAPES, _OLDER_SHAPES, _CAPTURES = 240, 200, 210, 245, 100, 150


class Playout(Struct):
    board: Chains
    random: Random
    offers: Array  # the moves among which the next one is drawn

    offer_count = Variable()
    last = Variable()
    before_last = Variable()

    @classmethod
    def create(cls, size: int) -> "Playout":
        return cls(Chains.create(size), Random(), zeros(size * size + 16))

    def longest(self) -> int:
        """In plies. Only the simple ko rule holds here, so a game could go on for ever."""
        return 3 * self.board.size * self.board.size + 20

    def play(self, move: int, colour: int) -> None:
        self.before_last, self.last = self.last, move
        if move == PASS:
            self.board.ko = NOWHERE
        else:
            self.board.play(move, colour)

    def random_move(self, colour: int, is_careful: bool) -> int:
        """Never into one's own eye. Shunning self-atari keeps a seki alive."""
        board, count = self.board, self.board.vacant_count
        place = self.random.below(count)
        for _ in range(count):
            point = int(board.vacant[place])
            is_open = not board.is_eye(point, colour) and board.is_playable(point, colour)
            if is_open and (
                not is_careful
                or is_safe(board, point, colour)
                or is_sacrifice(board, point, colour)
            ):
                return point
            place = place + 1 if place + 1 < count else 0
        return PASS

    @routine
    def policy_move(self, colour: int) -> int:
        dice, last = self.random.word(), self.last
        self.offer_count = 0
        if last != PASS:
            if dice & 255 < _ATARIS:
                self._offer_fights(colour, 1)
            if self.offer_count == 0 and dice >> 8 & 255 < _VITAL_POINTS:
                self._offer_vital_points(colour)
            if self.offer_count == 0 and dice >> 16 & 255 < _SHORTAGES:
                self._offer_fights(colour, 2)
            if self.offer_count == 0 and dice >> 24 & 255 < _SHAPES:
                self._offer_shapes(last, colour)
        if self.offer_count == 0 and self.before_last != PASS and dice >> 32 & 255 < _OLDER_SHAPES:
            self._offer_shapes(self.before_last, colour)
        if self.offer_count == 0 and dice >> 40 & 255 < _CAPTURES:
            self._offer_captures(colour)
        if self.offer_count:
            return int(self.offers[self.random.below(self.offer_count)])
        return self.random_move(colour, True)

    def _offer(self, point: int) -> None:
        self.offers[self.offer_count] = point
        self.offer_count += point != NOWHERE and point != self.board.ko

    def _offer_fights(self, colour: int, liberties: int) -> None:
        """About the last stone's chain and ours beside it, if they have so many liberties."""
        board = self.board
        if board.liberty_counts[board.heads[self.last]] == liberties:
            self._offer_attack(int(board.heads[self.last]), colour)
        for head in board.chains_beside(self.last):
            if (board.liberty_counts[head] == liberties) & (board.colours[head] == colour):
                self._offer_defence(head, colour)

    @routine
    def _offer_attack(self, head: int, colour: int) -> None:
        board = self.board
        if board.liberty_counts[head] == 2:
            self._offer(catching_move(board, head))
        elif is_safe(board, point := first_of(board.liberties(head)), colour):
            self._offer(point)

    @routine
    def _offer_defence(self, head: int, colour: int) -> None:
        board, count = self.board, self.board.liberty_counts[head]
        weakest = weakest_neighbour(board, head)
        if board.liberty_counts[weakest] <= count:
            self._offer_attack(weakest, colour)
        left = board.liberties(head)
        if count == 1:
            if can_run(board, head):
                self._offer(first_of(left))
        elif catching_move(board, head) or (board.stone_counts[head] > 1 and self.random.below(2)):
            while point := first_of(left):
                left = left ^ only(point)
                if liberties_after(board, point, colour) > 2:
                    self._offer(point)

    def _offer_vital_points(self, colour: int) -> None:
        board = self.board
        for step in SIDEWAYS:
            point = self.last + step
            if board.colours[point] == EMPTY and board.air(point) > 0:
                self._offer(vital_point(board, point, colour))

    @routine
    def _offer_shapes(self, middle: int, colour: int) -> None:
        board = self.board
        for step in RING:
            point = middle + step
            is_urgent = (board.colours[point] == EMPTY) & board.is_urgent(point, colour)
            if is_urgent and is_safe(board, point, colour):
                self._offer(point)

    def _offer_captures(self, colour: int) -> None:
        board, kept = self.board, 0
        for index in range(board.atari_count):
            head = int(board.heads[board.ataris[index]])
            if board.liberty_counts[head] == 1:
                board.ataris[kept] = head
                kept += 1
                if board.colours[head] == EDGE - colour:
                    self._offer_attack(head, colour)
        board.atari_count = kept
