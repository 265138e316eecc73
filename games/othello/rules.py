"""Othello as a `Game`. Black, written X, moves first."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from ...jit.bits import U64, bit, lowest, popcount
from ...jit.memory import Array
from ...jit.struct import Static
from ..board import Board
from ..game import Game, Grid, NetInputs, later_parameter
from ..parts.endgame import Endgame, SolverContext
from ..parts.patterns import CellMoves
from . import solver
from .bitboards import (
    FIRST_FILE,
    Position,
    after_move,
    after_pass,
    final_difference,
    key_of,
    legal_squares,
    someone_can_move,
)

PASS = 64

# Tables for the top left quarter of the board. A smaller board has the part nearest the corner.
_QUARTERS: dict[str, Grid] = {
    "corners": [[30, -12, 0, -1], [-12, -15, -3, -3], [0, -3, 0, -1], [-1, -3, -1, -1]],
    "centre": [[1, -0.6, 0.6, 0.4], [-0.6, -0.8, 0, 0], [0.6, 0, 0.8, 0.6], [0.4, 0, 0.6, 0]],
    "discs": [[1] * 4] * 4,
}
# For `regression`, by the board's size. On 8x8 they are 46 with their symmetric images.
_PATTERNS = {
    8: (
        "a1 b1 c1 a2 b2 c2 a3 b3 c3",  # a corner's block
        "a1 b1 c1 d1 e1 a2 b2 c2 d2 e2",  # two rows from a corner
        "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2",  # an edge with its X-squares
        "a2 b2 c2 d2 e2 f2 g2 h2",
        "a3 b3 c3 d3 e3 f3 g3 h3",
        "a4 b4 c4 d4 e4 f4 g4 h4",
        "a1 b2 c3 d4 e5 f6 g7 h8",
        "b1 c2 d3 e4 f5 g6 h7",
        "c1 d2 e3 f4 g5 h6",
        "d1 e2 f3 g4 h5",
        "e1 f2 g3 h4",
    ),
    6: (
        "a1 b1 c1 a2 b2 c2 a3 b3 c3",
        "a1 b1 c1 d1 e1 f1 b2 e2",
        "a2 b2 c2 d2 e2 f2",
        "a3 b3 c3 d3 e3 f3",
        "a1 b2 c3 d4 e5 f6",
        "b1 c2 d3 e4 f5",
        "c1 d2 e3 f4",
    ),
    4: ("a1 b1 c1 d1 a2 b2 c2 d2", "a1 b2 c3 d4"),
}


class Othello(Game[Position], Endgame, CellMoves):
    size: int = later_parameter(8, (8, 6, 4))

    sides = ("black", "white")
    max_moves = 3 * 64  # the solver keeps three words for each square
    pass_move = PASS
    default_protocol = "gtp"
    clear_lead = 800
    margin_step = 200
    search_tuning: ClassVar = {
        "techniques": "shallow-ordering probcut",
        "bench_depth": 11,
        "aspiration_margin": 150,
        "widest_aspiration_margin": 3000,
        "ordering_margin": 150,
        "min_shallow_ordering_depth": 6,
        "min_probcut_depth": 2,
        "probcut_percent": 90,
        "probcut_gate_percent": 40,
        "probcut_error": (528.444, -10.07, 0.067, 25.458, -36.313, 0.0),
        "min_probcut_error": 100,
        "selective_depths": 4,
        "base_moves": -5.0,  # the last moves are solved at once
        "moves_per_empty_cell": 0.5,
        "min_moves": 2,
        "patience_percent": 160,
    }
    phases = 15
    net_inputs = NetInputs(units=32, uses_patterns=True)

    def __post_init__(self) -> None:
        self.size = Static(self.size)  # compiled in, so that 8x8 pays nothing for the masks

    @cached_property
    def board(self) -> Board:  # type: ignore[override]
        size = int(self.size)
        return Board.grid(
            size, size, bit=lambda column, row: 8 * row + column, symmetry="all", look="felt"
        )

    @property
    def default_evaluator(self) -> str:  # type: ignore[override]
        return "nnue" if self.size == 8 else "corners"

    @property
    def has_solver(self) -> bool:  # type: ignore[override]
        return self.size == 8

    @property
    def on_board(self) -> U64:
        return (FIRST_FILE * ((1 << self.size) - 1)) >> (8 * (8 - self.size))

    @property
    def corners(self) -> U64:
        ends = 1 | bit(self.size - 1)
        return ends | ends << (8 * (self.size - 1))

    def legal_squares(self, own: U64, other: U64) -> U64:
        return legal_squares(own, other) & self.on_board

    def start(self) -> Position:
        first = 9 * (self.size // 2 - 1)  # of the four in the centre
        return Position(bit(first + 1) | bit(first + 8), bit(first) | bit(first + 9), 0)

    def moves(self, pos: Position, out: Array) -> int:
        squares = self.legal_squares(pos.own, pos.other)
        if not squares:
            out[0] = PASS
            return 1 if self.legal_squares(pos.other, pos.own) else 0
        count = 0
        while squares:
            out[count] = lowest(squares)
            count += 1
            squares &= squares - 1
        return count

    def count_moves(self, pos: Position, scratch: Array) -> int:
        if squares := self.legal_squares(pos.own, pos.other):
            return popcount(squares)
        return 1 if self.legal_squares(pos.other, pos.own) else 0

    def is_over(self, pos: Position, scratch: Array) -> bool:
        return not someone_can_move(pos.own, pos.other, self.on_board)

    def play(self, pos: Position, move: int) -> Position:
        return after_pass(pos) if move == PASS else after_move(pos, move)

    def outcome(self, pos: Position) -> int:
        return 100 * final_difference(popcount(pos.own), popcount(pos.other), self.size * self.size)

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
        replies = self.legal_squares(after.own, after.other)
        return -1 - popcount(replies) - popcount(replies & self.corners)

    def plies_left(self, pos: Position) -> int:
        return self.size * self.size - popcount(pos.own | pos.other)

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
        played = max(popcount(pos.own | pos.other) - 4, 0)
        return min(played * self.phases // (self.size * self.size - 4), self.phases - 1)

    def tables(self) -> dict[str, Sequence[Grid]]:
        half = self.size // 2
        return {name: [[row[:half] for row in it[:half]]] for name, it in _QUARTERS.items()}

    def patterns(self) -> Sequence[Sequence[str]]:
        return [pattern.split() for pattern in _PATTERNS[self.size]]

    def set_up(self, planes: tuple[U64, ...], side: int) -> Position:
        return Position(planes[side], planes[1 - side], side)
