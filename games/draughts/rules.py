"""International draughts as a `Game`, by the rules of the FMJD. White moves first."""

from collections.abc import Sequence

from ...jit.bits import U64, mix, popcount, unsigned
from ...jit.memory import Array
from ..board import Board, Cell, Piece
from ..game import LOSS, Game, Grid
from ..rules import rules_of
from . import bitboards, notation
from .bitboards import BITS, Position, span

_WHITE_START, _BLACK_START = span(31, 50), span(1, 20)
_WHITE_PROMOTION, _BLACK_PROMOTION = span(1, 5), span(46, 50)

# The plies after which a game is drawn:
_KING_MOVES_LIMIT = 50
_THREE_AGAINST_A_KING = 32
_TWO_AGAINST_A_KING = 10
_NO_LIMIT = 99

# Phases, spaced so that each gets its own weights in a model of five stages.
_LATE_GAME, _KINGS_ENDING, _DRAWN_ENDING = 6, 9, 12


def _square(row: int, column: int) -> int:
    return 5 * row + column // 2 + 1


def _dark_squares(rows: range, columns: range) -> list[Cell]:
    return [
        Cell(str(_square(row, column)), row, column, BITS[_square(row, column)])
        for row in rows
        for column in columns
        if (row + column) % 2
    ]


def _ending_limit(own: U64, other: U64, kings: U64) -> int:
    """The plies until a draw that the rules allow with this material."""
    pieces = popcount(own | other)
    if pieces > 4 or not (own & kings and other & kings) or min(popcount(own), popcount(other)) > 1:
        return _NO_LIMIT
    return _THREE_AGAINST_A_KING if pieces == 4 else _TWO_AGAINST_A_KING


class Draughts(Game[Position]):
    sides = ("white", "black")
    default_evaluator = "nnue"
    board = Board(
        10,
        10,
        tuple(_dark_squares(range(10), range(10))),
        (Piece("man", "wb"), Piece("king", "WB", 3.0, figure="⛃")),
        look="chequered",
        second_view="rotated",
    )
    phases = _DRAWN_ENDING + 1

    def start(self) -> Position:
        return Position(_WHITE_START, _BLACK_START, U64(0), 0, _NO_LIMIT, 0)

    def moves(self, pos: Position, out: Array) -> int:
        if bitboards.must_capture(pos):
            return bitboards.capturing_moves(pos, out)
        return bitboards.quiet_moves(pos, out)

    def count_moves(self, pos: Position, scratch: Array) -> int:
        if bitboards.must_capture(pos):
            return bitboards.count_captures(pos, scratch)
        return bitboards.count_quiet_moves(pos)

    def is_over(self, pos: Position, scratch: Array) -> bool:
        return bitboards.is_blocked(pos)

    def forced(self, pos: Position) -> bool:
        return bitboards.must_capture(pos)

    def play(self, pos: Position, move: int) -> Position:
        squares = unsigned(move)
        start, taken = squares & pos.own, squares & pos.other
        end = squares ^ start ^ taken or start  # a capture may run in a circle
        own, other = pos.own ^ start | end, pos.other ^ taken
        crowned = end & (_BLACK_PROMOTION if pos.side else _WHITE_PROMOTION)
        if not pos.kings:
            return Position(other, own, crowned, 0, _NO_LIMIT, 1 - pos.side)
        is_king = pos.kings & start != 0
        kings = pos.kings & ~squares | (end if is_king else crowned)
        king_plies = pos.king_plies + 1 if is_king and not taken else 0
        # Neither a man's move nor a capture gives an ending more time than it had left.
        plies_left = _ending_limit(own, other, kings)
        if plies_left != _NO_LIMIT:
            plies_left = min(plies_left, pos.plies_left - 1)
        return Position(other, own, kings, king_plies, plies_left, 1 - pos.side)

    def outcome(self, pos: Position) -> int:
        return LOSS

    def drawn(self, pos: Position) -> bool:
        is_past_limit = pos.king_plies >= _KING_MOVES_LIMIT or pos.plies_left <= 0
        return is_past_limit and not bitboards.is_blocked(pos)

    def reversible_plies(self, pos: Position) -> int:
        return pos.king_plies

    def plies_to_draw(self, pos: Position) -> int:
        return min(_KING_MOVES_LIMIT - pos.king_plies, pos.plies_left)

    def hash(self, pos: Position) -> U64:
        key = mix(mix(unsigned(pos.side << 63), pos.own), pos.other)
        return mix(key, pos.kings) if pos.kings else key

    def move_key(self, move: int) -> int:
        return int(unsigned(move) * 0x2545F4914F6CDD1D >> 50)

    def is_quiet(self, pos: Position, move: int) -> bool:
        return not unsigned(move) & pos.other

    def ending(self, pos: Position) -> str:
        if bitboards.is_blocked(pos):
            return f"{self.sides[pos.side]} has no {'move' if pos.own else 'pieces'} left"
        if pos.plies_left <= 0:
            return "the moves allowed against a lone king are used up"
        return "25 king moves each without a capture"

    def planes(self, pos: Position) -> tuple[U64, U64, U64, U64]:
        white, black = (pos.other, pos.own) if pos.side else (pos.own, pos.other)
        return white & ~pos.kings, white & pos.kings, black & ~pos.kings, black & pos.kings

    def phase(self, pos: Position) -> int:
        """From the number of pieces. The last two are drawish endings with kings on both sides."""
        own, other = popcount(pos.own), popcount(pos.other)
        if pos.own & pos.kings and pos.other & pos.kings and abs(own - other) <= 2:
            # It takes four pieces to catch a king.
            return _DRAWN_ENDING if max(own, other) <= 3 else _KINGS_ENDING
        return min(max(40 - own - other, 0) // 5, _LATE_GAME)

    def tables(self) -> dict[str, Sequence[Grid]]:
        """Bonuses for men in the centre, near promotion and on their own back row."""
        by_row = (0, 0.4, 0.2, 0.08, 0.04, 0.03, 0.02, 0.01, 0, 0.05)
        men = [[1 + bonus + 0.015 * min(n, 9 - n) for n in range(10)] for bonus in by_row]
        kings = [[3.1 if row + column == 9 else 3.0 for column in range(10)] for row in range(10)]
        return {"centre": [men, kings]}

    def patterns(self) -> Sequence[Sequence[str]]:
        """The sixteen overlapping blocks of four rows and four columns."""
        spans = [range(first, first + 4) for first in (0, 2, 4, 6)]
        blocks = (_dark_squares(rows, columns) for rows in spans for columns in spans)
        return [[cell.name for cell in block] for block in blocks]

    def move_text(self, pos: Position, move: int) -> str:
        may_be_ambiguous = popcount(unsigned(move) & pos.other) > 1
        legal = rules_of(self).step(pos).moves if may_be_ambiguous else []
        return notation.write_move(pos, move, legal)

    def move_path(self, pos: Position, move: int) -> tuple[str, ...]:
        return tuple(map(str, next(notation.routes(pos, move))))

    def parse_move(self, pos: Position, text: str, legal: Sequence[int]) -> int:
        return notation.read_move(pos, text, legal)

    def set_up(self, planes: tuple[U64, ...], side: int) -> Position:
        pieces, kings = (planes[0] | planes[1], planes[2] | planes[3]), planes[1] | planes[3]
        own, other = pieces[side], pieces[1 - side]
        return Position(own, other, kings, 0, _ending_limit(own, other, kings), side)

    def position_text(self, pos: Position) -> str:
        return notation.write_fen(self.planes(pos), pos.side)

    def parse_position(self, text: str) -> Position:
        return self.set_up(*notation.read_fen(text))

    def draw(self, pos: Position) -> str:
        """The board, and beside it the squares' numbers."""
        rows = self.board.draw(self.planes(pos)).split("\n")
        for row, line in enumerate(rows):
            numbers = "  ".join(f"{5 * row + n:2}" for n in range(1, 6))
            rows[row] = line.ljust(26 if row % 2 else 28) + numbers
        return "\n".join(rows)
