"""Othello as a `Game`. Black, written X, moves first."""

from collections.abc import Sequence

from ...jit.bits import U64, bit, lowest, popcount
from ...jit.memory import Array
from ..board import Board
from ..endgame import Endgame, SolverContext
from ..game import Game, Grid
from ..net_inputs import NetInputs
from . import solver
from .bitboards import CORNERS, final_difference, legal_squares, someone_can_move
from .patterns import PATTERNS
from .position import Position, after_move, after_pass, key_of

PASS = 64


class Othello(Game[Position], Endgame):
    sides = ("black", "white")
    max_moves = 3 * 60  # the solver keeps three words for each
    pass_move = PASS
    default_evaluator = "regression"
    clear_lead = 800
    has_solver = True
    board = Board.grid(8, 8, symmetry="all", look="felt")
    phases = 15
    net_inputs = NetInputs(units=16, uses_patterns=True)

    def start(self) -> Position:
        return Position(bit(28) | bit(35), bit(27) | bit(36), 0)

    def moves(self, pos: Position, out: Array) -> int:
        squares = legal_squares(pos.own, pos.other)
        if not squares:
            out[0] = PASS
            return 1 if legal_squares(pos.other, pos.own) else 0
        count = 0
        while squares:
            out[count] = lowest(squares)
            count += 1
            squares &= squares - 1
        return count

    def count_moves(self, pos: Position, scratch: Array) -> int:
        if squares := legal_squares(pos.own, pos.other):
            return popcount(squares)
        return 1 if legal_squares(pos.other, pos.own) else 0

    def is_over(self, pos: Position, scratch: Array) -> bool:
        return not someone_can_move(pos.own, pos.other)

    def play(self, pos: Position, move: int) -> Position:
        return after_pass(pos) if move == PASS else after_move(pos, move)

    def outcome(self, pos: Position) -> int:
        return 100 * final_difference(popcount(pos.own), popcount(pos.other))

    def hash(self, pos: Position) -> U64:
        return key_of(pos)

    def move_key(self, move: int) -> int:
        return move

    def is_free(self, pos: Position, move: int) -> bool:
        return move == PASS  # so a depth of as many plies as there are empty squares is exact

    def priority(self, pos: Position, move: int, depth: int) -> int:
        """Fastest-first: leave the opponent few replies. A corner counts twice."""
        if depth < 3:
            return 0
        after = self.play(pos, move)
        replies = legal_squares(after.own, after.other)
        return -1 - popcount(replies) - popcount(replies & CORNERS)

    def plies_left(self, pos: Position) -> int:
        return 64 - popcount(pos.own | pos.other)

    def solve(self, context: SolverContext, pos: Position, beta: int, ply: int) -> int:
        discs = 2 * -(-beta // 200)  # a final difference is even
        return 100 * solver.solve(context, pos, discs, ply)

    def solving_nodes(self, pos: Position) -> float:
        return 2.2 ** self.plies_left(pos)

    def ending(self, pos: Position) -> str:
        black, white = self.planes(pos)
        return f"{popcount(black)}-{popcount(white)} in discs"

    def planes(self, pos: Position) -> tuple[U64, U64]:
        return (pos.other, pos.own) if pos.side else (pos.own, pos.other)

    def phase(self, pos: Position) -> int:
        return min(max(popcount(pos.own | pos.other) - 4, 0) >> 2, self.phases - 1)

    def tables(self) -> dict[str, Sequence[Grid]]:
        return {
            "corners": [[[30, -12, 0, -1], [-12, -15, -3, -3], [0, -3, 0, -1], [-1, -3, -1, -1]]],
            "centre": [
                [[1, -0.6, 0.6, 0.4], [-0.6, -0.8, 0, 0], [0.6, 0, 0.8, 0.6], [0.4, 0, 0.6, 0]]
            ],
            "discs": [[[1] * 4] * 4],
        }

    def patterns(self) -> Sequence[Sequence[str]]:
        return PATTERNS

    def set_up(self, planes: tuple[U64, ...], side: int) -> Position:
        return Position(planes[side], planes[1 - side], side)
