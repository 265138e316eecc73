"""Moves as text: coordinates as UCI has them (`e7e8q`), and standard algebraic notation (SAN)."""

import contextlib
import functools
import re
from collections.abc import Sequence

from ...base.errors import AmbiguousMoveError, IllegalMoveError, MalformedMoveError
from ...jit.bits import lowest
from ..game import NULL_MOVE
from ..parts.patterns import Pattern
from ..state import State
from .board import BOARD, square_name
from .position import (
    KING,
    KNIGHT,
    PAWN,
    Position,
    castling_rook,
    is_capture,
    is_castling,
    is_kingside,
    is_promotion,
    new_move,
    origin_of,
    piece_of,
    promoting_to,
    promotion_of,
    target_of,
)

_LETTERS = "PNBRQK"
_FIGURINES = str.maketrans("♙♘♗♖♕♔♟♞♝♜♛♚", _LETTERS * 2)
_SUFFIX = r"(?:e\.?p\.?)?[-+#!?=/\u00b1\u2213\u221e\u2a71\u2a72]*"  # check and annotations
_COORDINATES = r"(?i)[a-h][1-8][a-h][1-8][nbrq]?"
_CASTLING = r"[O0o]-?[O0o](-?[O0o])?" + _SUFFIX
_ALGEBRAIC = (
    r"([PNBRQKnrqk])?([a-h])?([1-8])?[-x:]?([a-h][1-8])(?:[=/(]?([NBRQnbrq])\)?)?" + _SUFFIX
)
_NO_MATCH: Pattern = 0, 1
_CASTLES = 1 << 20  # above the bits of a move
_CACHE_SIZE = 1 << 13  # parsed move texts: even a large file has few distinct ones


def write_coordinates(move: int) -> str:
    promotion = _LETTERS[promotion_of(move)].lower() if is_promotion(move) else ""
    return square_name(origin_of(move)) + square_name(target_of(move)) + promotion


def write_san(before: State, after: State) -> str:
    """The move that leads from one state to the next."""
    if after.last_move == NULL_MOVE:
        return "--"
    text = _san(before.position, after.last_move, before.legal_moves)
    if after.position.checkers:
        text += "+" if after.legal_moves else "#"
    return text


def _san(pos: Position, move: int, legal: Sequence[int]) -> str:
    piece, origin, target = piece_of(move), origin_of(move), target_of(move)
    if is_castling(move):
        return "O-O" if is_kingside(move) else "O-O-O"
    takes, name = "x" if is_capture(pos, move) else "", square_name(origin)
    if piece == PAWN:
        promotion = "=" + _LETTERS[promotion_of(move)] if is_promotion(move) else ""
        return (f"{name[0]}x" if takes else "") + square_name(target) + promotion
    mask = new_move(7, 0, 0o77)  # the piece and its target
    alike = [other for other in legal if (other & mask) == (move & mask)]
    others = [square_name(origin_of(other)) for other in alike if origin_of(other) != origin]
    if not others:
        return _LETTERS[piece] + takes + square_name(target)
    hint = next(part for part in ("", *name, name) if not any(part in square for square in others))
    return _LETTERS[piece] + hint + takes + square_name(target)


def read_move(pos: Position, text: str, legal: Sequence[int]) -> int:
    """From coordinates or SAN. Marks of capture and check need not be right."""
    fits = [move for mask, bits in _patterns(text) for move in legal if (move & mask) == bits]
    if text[0] in "O0o":
        fits = [move for move in fits if is_castling(move)]
    if len(fits) == 1:
        return fits[0]
    if not fits and re.match("bx?[ac]", text):
        mask, bits = _pattern(text.capitalize())
        fits = [move for move in legal if (move & mask) == bits]
    fits = [move for move in fits if not is_castling(move)]  # in Chess960, f1g1 is a step
    if not fits:
        castles = filter(is_castling, legal)
        fits = [move for move in castles if "".join(king_and_rook(pos, move)) == text.lower()]
    if not fits:
        raise IllegalMoveError("is illegal")
    if len(fits) > 1:
        raise AmbiguousMoveError(f"is ambiguous: {' or '.join(map(write_coordinates, fits))}")
    return fits[0]


def move_pattern(text: str) -> Pattern | None:
    """If the `move_facts` of just one legal move fit this, `read_move` gives that move."""
    with contextlib.suppress(MalformedMoveError):
        if len(found := _patterns(text)) == 1:
            mask, bits = found[0]
            return (mask | _CASTLES, bits | _CASTLES) if text[0] in "O0o" else (mask, bits)
    return None


def move_facts(move: int) -> int:
    return move | _CASTLES if is_castling(move) else move


def _interpretations(text: str) -> list[str]:
    """The text in SAN's letter case. If it is all in one case, B may be a bishop or a file."""
    if re.match("B[1-8]x?[a-h]", text):  # the bishop of that rank
        return [text]
    if re.fullmatch(_COORDINATES, text):
        return [text.lower()]
    if re.match(r"BX[AC][1-8]", text):
        return [text.capitalize(), text.lower()]
    if re.match(r"(?i:bx?[bd-h])|B[AC]", text):  # out of a b-pawn's reach, or no capture
        return [text.capitalize()]
    if re.search(r"[A-H][1-8]", text):
        return [text.capitalize() if text[0] == "P" else text.lower()]
    return [text]


@functools.lru_cache(maxsize=_CACHE_SIZE)
def _patterns(text: str) -> list[tuple[int, int]]:
    return [_pattern(spelling) for spelling in _interpretations(text)]


def _pattern(text: str) -> tuple[int, int]:
    """(mask, bits), such that a move fits the text if `move & mask == bits`."""
    if castling := re.fullmatch(_CASTLING, text):  # the king goes to the c-file or g-file
        return new_move(7, 0, 7), new_move(KING, 0, 2 if castling[1] else 6)
    parts = re.fullmatch(_ALGEBRAIC, text.translate(_FIGURINES))
    if not parts:
        raise MalformedMoveError("is malformed: write it like e2e4, e7e8q or Nf3")
    letter, file, rank, name, promotion = parts.groups("")
    piece = _LETTERS.index(letter.upper() or "P")
    knows_piece = bool(letter or promotion or not (file and rank))
    if piece == PAWN and not file:
        file = name[0]  # a pawn's capture always names its file
    origin_mask = (0o07 if file else 0) | (0o70 if rank else 0)
    mask = new_move(7 if knows_piece else 0, origin_mask, 0o77)
    bits = new_move(
        piece, BOARD.by_name[(file or "a") + (rank or "1")].bit, BOARD.by_name[name].bit
    )
    if not promotion:
        return mask, bits
    if piece != PAWN or name[1] not in "18":
        return _NO_MATCH
    return promoting_to(mask, KNIGHT), promoting_to(bits, _LETTERS.index(promotion.upper()))


def king_and_rook(pos: Position, move: int) -> tuple[str, str]:
    """Their squares before castling, by which Chess960 programs and opening books write it."""
    return square_name(origin_of(move)), square_name(lowest(castling_rook(pos, move)))
