"""Go's extra planes for a policy net: what a small net would take long to learn to read."""

from ...jit.marks import routine
from ...jit.vectors import Vector, pack
from ..observations import POINTS_SCALE, Observer
from .bitboards import adjacent, first_point, flood, point_bit, size_of
from .chains import Chains
from .groups import eye_space, eyes_in, links
from .patterns import BLACK, EMPTY, opponent
from .position import KO, NO_POINT, PASSES, PRISONERS, SIDE, Position, stones
from .rules import GoRules
from .tactics import can_escape, is_safe, ladder_attack, weakest_neighbour

# Each side's stones have a plane for 1, 2 and 3 liberties.
_OWN_LIBERTIES, _OTHER_LIBERTIES = 0, 3
_UNPLAYABLE, _SELF_ATARI, _OPPONENTS_SELF_ATARI, _LADDERED, _LADDER_MOVE = range(6, 11)
_PASSED = 11
# Each side's stones have these planes too, which run from 0 to 1.
_OWN_GROUPS, _OTHER_GROUPS = 12, 17
_EYELESS, _CRAMPED, _SURROUNDED, _WEAK_SIZE, _LIBERTIES = range(5)
_POINTS_OFF_BOARD, _PLANES = 22, 23
# The counts at which those planes stop changing. Uncontested liberties touch no opposing stone.
_MOST_UNCONTESTED, _MOST_GROUP_LIBERTIES, _MOST_STONES, _MOST_FURTHER_LIBERTIES = 10, 16, 24, 6


class GoObserver(Observer):
    game: GoRules
    chains: Chains

    counts_points = True

    @classmethod
    def of(cls, game: GoRules) -> "GoObserver":
        return cls.create(game, _PLANES, chains=Chains.create(game.size))

    def fill_planes(self, pos: Position) -> None:
        board, planes, mover = self.chains, self.extra, BLACK + pos[SIDE]
        black, white = stones(pos)
        board.set_up(black, white, pack(self.game.on_board))
        board.ko = pos[KO]
        points = self.points_off_board(pos) / POINTS_SCALE
        unsafe_for_mover = unsafe_for_opponent = black ^ black
        for bit in self.bits:
            point = int(bit)
            planes[_PASSED, point], planes[_POINTS_OFF_BOARD, point] = min(pos[PASSES], 1), points
            if board.colours[point] != EMPTY:
                if board.heads[point] == point:
                    self.describe_chain(point, mover)
                continue
            if not board.is_playable(point, mover):
                planes[_UNPLAYABLE, point] = 1
                unsafe_for_mover = unsafe_for_mover | point_bit(point)
            elif not is_safe(board, point, mover):
                planes[_SELF_ATARI, point] = 1
                unsafe_for_mover = unsafe_for_mover | point_bit(point)
            if not is_safe(board, point, opponent(mover)):
                planes[_OPPONENTS_SELF_ATARI, point] = 1
                unsafe_for_opponent = unsafe_for_opponent | point_bit(point)
        self.describe_groups(mover, unsafe_for_opponent, _OWN_GROUPS)
        self.describe_groups(opponent(mover), unsafe_for_mover, _OTHER_GROUPS)

    @routine
    def describe_groups(self, colour: int, guarded: Vector, first: int) -> None:
        """`guarded` are the points at which the other side cannot cut."""
        board, planes, on_board = self.chains, self.extra, pack(self.game.on_board)
        own, other = board.points(colour), board.points(opponent(colour))
        empty = board.points(EMPTY)
        joined, space = own | guarded | links(own, other, empty), eye_space(own, other, on_board)
        uncontested, left = empty & ~adjacent(other), own
        while point := first_point(left):
            group = flood(point_bit(point), joined) & own
            left, border = left ^ group, adjacent(group)
            eyeless = max(1 - eyes_in(flood(border, space), own, other, on_board) / 2, 0.0)
            cramped = max(1 - size_of(border & uncontested) / _MOST_UNCONTESTED, 0.0)
            surrounded = max(1 - size_of(border & empty) / _MOST_GROUP_LIBERTIES, 0.0)
            size = min(size_of(group) / _MOST_STONES, 1.0)
            while stone := first_point(group):
                group = group ^ point_bit(stone)
                further = max(int(board.liberty_counts[board.heads[stone]]) - 3, 0)
                planes[first + _EYELESS, stone] = eyeless
                planes[first + _CRAMPED, stone] = eyeless * cramped
                planes[first + _SURROUNDED, stone] = eyeless * surrounded
                planes[first + _WEAK_SIZE, stone] = eyeless * size
                planes[first + _LIBERTIES, stone] = min(further / _MOST_FURTHER_LIBERTIES, 1.0)

    def describe_chain(self, head: int, mover: int) -> None:
        board, planes = self.chains, self.extra
        liberties, is_own = int(board.liberty_counts[head]), board.colours[head] == mover
        if liberties > 3:
            return
        is_laddered = False
        if liberties == 1:
            can_capture = board.liberty_counts[weakest_neighbour(board, head)] == 1
            is_laddered = not can_capture and not can_escape(board, head)
        elif liberties == 2:
            attack = ladder_attack(board, head)
            is_laddered = attack != NO_POINT
            if is_laddered and not is_own:
                planes[_LADDER_MOVE, attack] = 1
        stone, first = head, _OWN_LIBERTIES if is_own else _OTHER_LIBERTIES
        for _ in range(board.stone_counts[head]):
            planes[first + liberties - 1, stone] = 1
            planes[_LADDERED, stone] = 1 if is_laddered else 0
            stone = int(board.next_stones[stone])

    def points_off_board(self, pos: Position) -> float:
        """What the mover's lead will be, beyond its lead in area.

        Territory is area less the stones placed. From here on both sides will place equally many,
        or the mover one more. So a net that has learned area scoring serves every rule set.
        """
        lead = self.game.lead_after_komi(0) / 100
        if self.game.by_territory:
            black, white = stones(pos)
            lead += pos[PRISONERS] - size_of(black) + size_of(white) + (0.5 if pos[SIDE] else -0.5)
        return -lead if pos[SIDE] else lead
