"""Moves as text: coordinates as UCI has them (`e7e8q`), and standard algebraic notation (SAN)."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import AmbiguousMoveError, IllegalMoveError, MalformedMoveError
from ..game import NULL_MOVE
from ..state import State
from .board import BOARD, square_name
from .position import (
    PAWN,
    Position,
    is_capture,
    is_castling,
    is_promotion,
    origin_of,
    piece_of,
    promotion_of,
    target_of,
)

_LETTERS = "PNBRQK"
_FIGURINES = str.maketrans("♙♘♗♖♕♔♟♞♝♜♛♚", _LETTERS * 2)
_SUFFIX = r"(?:e\.?p\.?)?[-+#!?=/\u00b1\u2213\u221e\u2a71\u2a72]*"  # check, and judgements
_COORDINATES = r"(?i)[a-h][1-8][a-h][1-8][nbrq]?"
_CASTLING = r"[O0o]-?[O0o](-?[O0o])?" + _SUFFIX
_ALGEBRAIC = (
    r"([PNBRQKnrqk])?([a-h])?([1-8])?[-x:]?([a-h][1-8])(?:[=/(]?([NBRQnbrq])\)?)?" + _SUFFIX
)
_REMEMBERED = 1 << 13  # texts of moves: a large file has few that differ
_ROOK_OF_CASTLING = {"e1g1": "e1h1", "e1c1": "e1a1", "e8g8": "e8h8", "e8c8": "e8a8"}


def write_coordinates(move: int) -> str:
    promotion = _LETTERS[promotion_of(move)].lower() if is_promotion(move) else ""
    return square_name(origin_of(move)) + square_name(target_of(move)) + promotion


def write_san(before: State, after: State) -> str:
    """The move that leads from one state to the next."""
    if after.last_move == NULL_MOVE:
        return "--"
    check = "" if not after.position.checkers else "+" if after.legal_moves else "#"
    return _san(before.position, after.last_move, before.legal_moves) + check


def _san(pos: Position, move: int, legal: Sequence[int]) -> str:
    piece, origin, target = piece_of(move), origin_of(move), target_of(move)
    if is_castling(move):
        return "O-O" if target > origin else "O-O-O"
    takes, name = "x" * bool(is_capture(pos, move)), square_name(origin)
    if piece == PAWN:
        promotion = "=" + _LETTERS[promotion_of(move)] if is_promotion(move) else ""
        return name[0] * bool(takes) + takes + square_name(target) + promotion
    rivals = [
        square_name(origin_of(other))
        for other in legal
        if other != move and (piece_of(other), target_of(other)) == (piece, target)
    ]
    hint = next(part for part in ("", *name, name) if not any(part in rival for rival in rivals))
    return _LETTERS[piece] + hint + takes + square_name(target)


def read_move(text: str, legal: Sequence[int]) -> int:
    """From coordinates or SAN. Marks of capture and check need not be right."""
    fits = [move for reading in _readings(text) for move in _fitting(reading, legal)]
    if not fits and re.match("bx?[ac]", text):
        fits = _fitting(text.capitalize(), legal)
    if not fits:
        raise IllegalMoveError("is illegal")
    if len(fits) > 1:
        raise AmbiguousMoveError(f"is ambiguous: {' or '.join(map(write_coordinates, fits))}")
    return fits[0]


@functools.lru_cache(maxsize=_REMEMBERED)
def _readings(text: str) -> list[str]:
    """As SAN spells it. Where all is in one case, a B may be a bishop or a file."""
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


class _Wanted(NamedTuple):
    """What a text says of a move."""

    targets: tuple[int, ...]
    piece: int | None = None
    origin: str = ""  # its file, its rank or both
    promotion: int | None = None
    castles: bool = False

    def fits(self, move: int) -> bool:
        return (
            self.piece in (None, piece_of(move))
            and (not self.origin or self.origin in square_name(origin_of(move)))
            and (
                self.promotion is None
                or (is_promotion(move) and promotion_of(move) == self.promotion)
            )
            and (not self.castles or is_castling(move))
        )


@functools.lru_cache(maxsize=_REMEMBERED)
def _wanted(text: str) -> _Wanted:
    if castling := re.fullmatch(_CASTLING, text):
        return _Wanted((2, 58) if castling[1] else (6, 62), castles=True)
    parts = re.fullmatch(_ALGEBRAIC, text.translate(_FIGURINES))
    if not parts:
        raise MalformedMoveError("is malformed: write it like e2e4, e7e8q or Nf3")
    letter, file, rank, name, promotion = parts.groups("")
    piece = _LETTERS.index(letter.upper() or "P") if letter or not (file and rank) else None
    if piece == PAWN and not file:
        file = name[0]  # a pawn's capture always names its file
    promoted = _LETTERS.index(promotion.upper()) if promotion else None
    return _Wanted((BOARD.by_name[name].bit,), piece, file + rank, promoted)


def _fitting(text: str, legal: Sequence[int]) -> list[int]:
    wanted = _wanted(text)
    targets = wanted.targets
    # `target_of` is written out, since this loop is most of the time that a record takes to read.
    fits = [move for move in legal if move >> 6 & 63 in targets and wanted.fits(move)]
    return fits or [move for move in legal if _takes_own_rook(move) == text]


def _takes_own_rook(move: int) -> str | None:
    """Castling as opening books and Chess960 programs write it."""
    return _ROOK_OF_CASTLING[write_coordinates(move)] if is_castling(move) else None
