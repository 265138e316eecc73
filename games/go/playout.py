"""The playout policy, as in MoGo: a local reply to the last move if there is one, else random."""

from ...jit.bits import U64
from ...jit.marks import routine
from ...jit.memory import Array, zeros
from ...jit.randomness import Random
from ...jit.struct import Struct, Variable
from . import tactics
from .bitboards import ORTHOGONAL, first_point, point_bit
from .chains import Chains
from .patterns import EMPTY, SURROUNDING, opponent
from .position import NO_POINT, PASS

# How often, out of 256, each heuristic is tried. One that always fired would make the same mistake
# in every playout.
_ATARI_RATE, _NAKADE_RATE, _TWO_LIBERTY_RATE = 240, 200, 210
_PATTERN_RATE, _OLDER_RATE, _CAPTURE_RATE = 245, 100, 150  # older: patterns at the move before


def _byte(word: U64, index: int) -> U64:
    return (word >> (8 * index)) & 255


class Playout(Struct):
    board: Chains
    random: Random
    candidates: Array  # the moves among which the next one is drawn

    candidate_count = Variable()
    last = Variable()
    before_last = Variable()

    @classmethod
    def create(cls, size: int) -> "Playout":
        return cls(Chains.create(size), Random(), zeros(size * size + 16))

    def max_plies(self) -> int:
        """Playouts know only simple ko, so without a limit one could go on for ever."""
        return 3 * self.board.size * self.board.size + 20

    def play(self, move: int, colour: int) -> None:
        self.before_last, self.last = self.last, move
        if move == PASS:
            self.board.ko = NO_POINT
        else:
            self.board.play(move, colour)

    def random_move(self, colour: int, avoids_self_atari: bool) -> int:
        """Never fills an own eye. Avoiding self-atari keeps a seki alive."""
        board, count = self.board, self.board.empty_count
        index = self.random.below(count)
        for _ in range(count):
            point = int(board.empties[index])
            is_open = not board.is_eye(point, colour) and board.is_playable(point, colour)
            if is_open and (not avoids_self_atari or tactics.is_sensible(board, point, colour)):
                return point
            index = index + 1 if index + 1 < count else 0
        return PASS

    @routine
    def policy_move(self, colour: int) -> int:
        """Each byte of one random word decides whether one heuristic is tried."""
        rolls, last, before_last = self.random.word(), self.last, self.before_last
        self.candidate_count = 0
        if last != PASS:
            if _byte(rolls, 0) < _ATARI_RATE:
                self._add_tactical_moves(colour, 1)
            if self.candidate_count == 0 and _byte(rolls, 1) < _NAKADE_RATE:
                self._add_nakade(colour)
            if self.candidate_count == 0 and _byte(rolls, 2) < _TWO_LIBERTY_RATE:
                self._add_tactical_moves(colour, 2)
            if self.candidate_count == 0 and _byte(rolls, 3) < _PATTERN_RATE:
                self._add_patterns(last, colour)
        if self.candidate_count == 0 and before_last != PASS and _byte(rolls, 4) < _OLDER_RATE:
            self._add_patterns(before_last, colour)
        if self.candidate_count == 0 and _byte(rolls, 5) < _CAPTURE_RATE:
            self._add_captures(colour)
        if self.candidate_count:
            return int(self.candidates[self.random.below(self.candidate_count)])
        return self.random_move(colour, True)

    def _add(self, point: int) -> None:
        self.candidates[self.candidate_count] = point
        if point != NO_POINT and point != self.board.ko:
            self.candidate_count += 1

    def _add_tactical_moves(self, colour: int, liberties: int) -> None:
        """Attack the last stone's chain, and defend ours next to it, if they have `liberties`."""
        board = self.board
        if board.liberty_counts[board.heads[self.last]] == liberties:
            self._add_attack(int(board.heads[self.last]), colour)
        for head in board.adjacent_chains(self.last):
            if (board.liberty_counts[head] == liberties) & (board.colours[head] == colour):
                self._add_defence(head, colour)

    @routine
    def _add_attack(self, head: int, colour: int) -> None:
        board = self.board
        if board.liberty_counts[head] == 2:
            self._add(tactics.ladder_attack(board, head))
        elif tactics.is_safe(board, point := first_point(board.liberties(head)), colour):
            self._add(point)

    @routine
    def _add_defence(self, head: int, colour: int) -> None:
        board, count = self.board, self.board.liberty_counts[head]
        weakest = tactics.weakest_neighbour(board, head)
        if board.liberty_counts[weakest] <= count:
            self._add_attack(weakest, colour)
        left, stones = board.liberties(head), board.stone_counts[head]
        if count == 1:
            if tactics.can_escape(board, head):
                self._add(first_point(left))
        elif tactics.ladder_attack(board, head) or (stones > 1 and self.random.below(2)):
            while point := first_point(left):
                left = left ^ point_bit(point)
                if tactics.liberties_after(board, point, colour) > 2:
                    self._add(point)

    def _add_nakade(self, colour: int) -> None:
        board = self.board
        for step in ORTHOGONAL:
            point = self.last + step
            if board.colours[point] == EMPTY and board.empty_neighbours(point) > 0:
                self._add(tactics.vital_point(board, point, colour))

    @routine
    def _add_patterns(self, middle: int, colour: int) -> None:
        board = self.board
        for step in SURROUNDING:
            point = middle + step
            matches = (board.colours[point] == EMPTY) & board.matches_pattern(point, colour)
            if matches and tactics.is_safe(board, point, colour):
                self._add(point)

    def _add_captures(self, colour: int) -> None:
        board, kept = self.board, 0
        for index in range(board.atari_count):
            head = int(board.heads[board.ataris[index]])
            if board.liberty_counts[head] == 1:
                board.ataris[kept] = head
                kept += 1
                if board.colours[head] == opponent(colour):
                    self._add_attack(head, colour)
        board.atari_count = kept
