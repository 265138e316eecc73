"""The board and pieces, Chess960's starts, and the patterns and tables of the evaluators."""

import dataclasses
from itertools import combinations, pairwise

from ...jit.bits import U64
from ..board import Board, Piece
from ..game import Grid
from .position import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Position

PIECES = (
    Piece("pawn", "Pp", 1, figure="♟"),
    Piece("knight", "Nn", 3, figure="♞"),
    Piece("bishop", "Bb", 3, figure="♝"),
    Piece("rook", "Rr", 5, figure="♜"),
    Piece("queen", "Qq", 9, figure="♛"),
    Piece("king", "Kk", 0, figure="♚"),
)
# Castling keeps the two wings from being mirror images.
BOARD = dataclasses.replace(
    Board.grid(8, 8, upward=True, look="chequered"), pieces=PIECES, second_view="flipped"
)
# Blocks of two files and four ranks, from White's side.
PATTERNS = [[file + rank for file in files for rank in "2345"] for files in pairwise("abcdefgh")]
CHESS960_STARTS = 960


def square_name(square: int) -> str:
    return BOARD.cells[square].name


def chess960_fen(number: int) -> str:
    """Scharnagl's number places the bishops, the queen and the knights. The usual start is 518."""
    number, light_bishop = divmod(number, 4)
    number, dark_bishop = divmod(number, 4)
    number, queen = divmod(number, 6)
    pieces = list("rkr")
    for place in list(combinations(range(5), 2))[number]:
        pieces.insert(place, "n")
    pieces.insert(queen, "q")
    for file in sorted((2 * light_bishop + 1, 2 * dark_bishop)):
        pieces.insert(file, "b")
    row = "".join(pieces)
    return f"{row}/pppppppp/8/8/8/8/PPPPPPPP/{row.upper()} w KQkq - 0 1"


def pieces_among(pos: Position, squares: U64) -> tuple[U64, ...]:
    """A bitboard for each of PIECES."""
    return (
        squares & pos.pawns,
        squares & pos.knights,
        squares & pos.diagonal & ~pos.straight,
        squares & pos.straight & ~pos.diagonal,
        squares & pos.diagonal & pos.straight,
        squares & pos.kings,
    )


def tapered_tables() -> list[Grid]:
    """Piece-square tables in pawns, from White's side: the opening's, then the endgame's."""
    return [
        [[value(piece, file, rank) for file in range(8)] for rank in reversed(range(8))]
        for value in (_opening_value, _endgame_value)
        for piece in range(len(PIECES))
    ]


def _edge_distance(line: int) -> int:
    """0 on the edge, 3 in the middle."""
    return min(line, 7 - line)


def _opening_value(piece: int, file: int, rank: int) -> float:
    """Take the centre, develop, and keep the king behind its pawns on a wing."""
    centre = _edge_distance(file) + _edge_distance(rank) - 3
    on_wing = 0.3 if file in (1, 2, 6) else 0
    return {
        PAWN: 0.8 + 0.025 * _edge_distance(file) * min(rank - 1, 3) + 0.2 * max(rank - 4, 0),
        KNIGHT: 3.2 + 0.09 * centre + 0.02 * rank,
        BISHOP: 3.4 + 0.03 * centre - (0.12 if rank == 0 else 0),
        ROOK: 4.7 + 0.04 * _edge_distance(file) + (0.2 if rank == 6 else 0),
        QUEEN: 9.6 + 0.01 * centre,
        KING: on_wing - 0.05 * _edge_distance(file) - 0.25 * min(rank, 3),
    }[piece]


def _endgame_value(piece: int, file: int, rank: int) -> float:
    """Push the pawns, and bring everything else to the middle."""
    centre = _edge_distance(file) + _edge_distance(rank) - 3
    return {
        PAWN: 1.0 + 0.035 * (rank - 1) ** 2,
        KNIGHT: 3.0 + 0.07 * centre,
        BISHOP: 3.2 + 0.04 * centre,
        ROOK: 5.3 + 0.01 * rank,
        QUEEN: 9.8 + 0.06 * centre,
        KING: 0.12 * centre,
    }[piece]
