"""FEN and EPD positions. Castling and en passant rights that the board contradicts are dropped."""

import re

from ...base.errors import InputError, brief, whole_number
from ...jit.bits import U64, bit, highest, lowest, popcount
from .attacks import BACK_RANKS, FILE_A, FILE_H, forward, home_rank
from .board import BOARD, PIECES, pieces_among, square_name
from .position import (
    KING,
    PAWN,
    Position,
    en_passant_capturers,
    en_passant_square,
    find_checkers,
    null_move,
)

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
SIDES = ("white", "black")

_SYMBOLS = "".join(piece.symbols[side] for side in (0, 1) for piece in PIECES)
_FILES = "abcdefgh"
OPCODE = r"[A-Za-z]{2}\w*|[A-Za-z][0-9]+"
_STRING = r'(?<!\\)"(?:[^"\\]|\\.)*+"'  # an operand, with escapes as python-chess has them
_FILE_E = FILE_A << 4
_MAX_COUNTER = 1_000_000


def write_fen(pos: Position, names_files: bool = False) -> str:
    """X-FEN, which is plain FEN in standard chess; or with `names_files`, Shredder-FEN."""
    planes = pieces_among(pos, pos.own), pieces_among(pos, pos.other)
    side = pos.plies & 1
    cells = "".join(BOARD.symbols(planes[side] + planes[1 - side], "1").values())
    rows = "/".join(cells[start : start + 8] for start in range(56, -1, -8))
    passed = en_passant_square(pos)
    fields = (
        re.sub("1+", lambda run: str(len(run[0])), rows),
        "wb"[side],
        _write_castling(pos, names_files),
        square_name(lowest(passed)) if passed else "-",
        pos.clock,
        pos.plies // 2 + 1,
    )
    return " ".join(map(str, fields))


def read_fen(text: str, is_960: bool = False) -> Position:
    """The fields after the side to move may be left out, and EPD operations may follow them."""
    fields = text.rstrip("; \t").replace(";", " ;", 1).split(maxsplit=4)
    if len(fields) < 2 or fields[1].lower() not in ("w", "b"):
        raise InputError(f"the FEN '{brief(text)}' has no w or b to move; write it as in {START}")
    rows, mover, castling, passed, rest = fields + ["", "", "-", "-", ""][len(fields) :]
    side = "wb".index(mover.lower())
    pos = set_up(_read_rows(rows), side)
    clock, number = _read_counters(rest)
    rights = _read_castling(pos, castling, is_960) | _read_en_passant(pos, passed)
    return pos._replace(rights=rights, clock=clock, plies=2 * max(number - 1, 0) + side)


def set_up(planes: tuple[U64, ...], side: int) -> Position:
    """The position with these pieces, and no rights."""
    by_side = planes[: len(PIECES)], planes[len(PIECES) :]
    for name, pieces in zip(SIDES, by_side, strict=True):
        if (count := popcount(pieces[KING])) != 1:
            raise _impossible(f"{name} has {count} kings" if count else f"{name} has no king")
        if (count := popcount(pieces[PAWN])) > 8:
            raise _impossible(f"{name} has {count} pawns")
        if (count := sum(map(popcount, pieces))) > 16:
            raise _impossible(f"{name} has {count} pieces")
        if stranded := pieces[PAWN] & BACK_RANKS:
            raise _impossible(f"a pawn stands on {square_name(lowest(stranded))}")
    pawns, knights, bishops, rooks, queens, kings = (a | b for a, b in zip(*by_side, strict=True))
    own, other = U64(sum(by_side[side])), U64(sum(by_side[1 - side]))
    none = U64(0)
    pos = Position(
        pawns, knights, bishops | queens, rooks | queens, kings, own, other, none, none, 0, side
    )
    if find_checkers(null_move(pos)):
        raise _impossible(f"{SIDES[1 - side]} is in check, but {SIDES[side]} is to move")
    checkers = find_checkers(pos)
    if popcount(checkers) > 2:
        raise _impossible(f"{SIDES[side]} is in check from {popcount(checkers)} pieces")
    return pos._replace(checkers=checkers)


def _impossible(reason: str) -> InputError:
    return InputError(f"the position is impossible: {reason}")


def _read_rows(text: str) -> tuple[U64, ...]:
    rows = text.removesuffix("/").split("/")
    if len(rows) != 8:
        raise InputError(f"the FEN's board '{brief(text)}' has {len(rows)} ranks, but needs 8")
    planes = [0] * len(_SYMBOLS)
    for rank, row in zip(reversed(range(8)), rows, strict=True):
        file = 0
        for symbol in row:
            if symbol not in _SYMBOLS + "12345678":
                raise InputError(
                    f"rank {rank + 1} of the FEN holds '{brief(symbol)}'; use {_SYMBOLS} and 1-8"
                )
            if symbol in _SYMBOLS and file < 8:
                planes[_SYMBOLS.index(symbol)] |= 1 << (8 * rank + file)
            file += 1 if symbol in _SYMBOLS else int(symbol)
        if file != 8:
            raise InputError(f"rank {rank + 1} of the FEN has {file} squares, but needs 8")
    return tuple(map(U64, planes))


def _rooks_by_wing(pos: Position, side: int, is_960: bool = True) -> tuple[U64, U64]:
    """The rooks that stand where they could castle: on the kingside, and on the queenside."""
    at_home = home_rank(side) & (pos.own if side == pos.plies % 2 else pos.other)
    king, rooks = at_home & pos.kings, at_home & pos.straight & ~pos.diagonal
    if not is_960:
        king, rooks = king & _FILE_E, rooks & (FILE_A | FILE_H)
    return (rooks & ~(king - 1), rooks & (king - 1)) if king else (U64(0), U64(0))


def with_castling(pos: Position, among: U64 | None) -> Position:
    """With each right that the pieces allow: those `among`, or else those of standard chess."""
    is_960 = among is not None
    rooks = U64(sum(rook for side in (0, 1) for rook in _rooks_by_wing(pos, side, is_960)))
    return pos._replace(rights=rooks if among is None else rooks & among)


def _castling_rook(pos: Position, letter: str, is_960: bool = True) -> U64:
    """K and Q name the outermost rook of a wing (X-FEN), and other letters a file."""
    short, long = _rooks_by_wing(pos, 1 if letter.islower() else 0, is_960)
    if letter in "Kk":
        return bit(highest(short)) if short else short
    if letter in "Qq":
        return bit(lowest(long)) if long else long
    return (short | long) & (FILE_A << _FILES.index(letter.lower()))


def _write_castling(pos: Position, names_files: bool) -> str:
    letters = ""
    for side, in_case in enumerate((str.upper, str.lower)):
        for wing, rooks in zip(in_case("kq"), _rooks_by_wing(pos, side), strict=True):
            if rook := rooks & pos.rights:
                is_named = not names_files and rook == _castling_rook(pos, wing)
                letters += wing if is_named else in_case(_FILES[lowest(rook) & 7])
    return letters or "-"


def is_chess960(text: str) -> bool:
    """Whether a FEN's castling rights are those of Chess960, and no careless ones of chess."""
    rights = "".join(text.split(maxsplit=3)[2:3])
    if not re.fullmatch("[KQkqA-Ha-h]{1,4}", rights):
        return False
    return bool(re.search("[B-Gb-g]", rights)) or _fits_only_960(
        read_fen(text, is_960=True), rights
    )


def _fits_only_960(pos: Position, letters: str) -> bool:
    """Each right has its rook, both sides began on the same files, and those are not the usual."""
    rooks = [_castling_rook(pos, letter) for letter in letters if letter != "-"]
    if not all(rooks):
        return False
    kings = [pos.kings & home_rank(side) for side in (0, 1) if sum(rooks) & home_rank(side)]
    king_files, rook_files = ({lowest(it) % 8 for it in pieces} for pieces in (kings, rooks))
    if len(king_files) != 1 or len(rook_files) > 2:
        return False
    return king_files != {4} or not rook_files <= {0, 7}


def _read_castling(pos: Position, text: str, is_960: bool) -> U64:
    rights, subject = U64(0), f"the FEN's castling rights are '{brief(text)}'"
    if not re.fullmatch("[-KQkqA-Ha-h]+", text):
        letters = "KQkq, the files of the rooks," if is_960 else "KQkq"
        raise InputError(f"{subject}; use {letters} or -")
    if not is_960 and (
        re.search("[B-Gb-g]", text) or (len(text) == 4 and _fits_only_960(pos, text))
    ):
        raise InputError(f"{subject}, as in Chess960; set UCI_Chess960, or play chess:variant=960")
    for letter in text.replace("-", ""):
        rights |= _castling_rook(pos, letter, is_960)
    if any(popcount(rights & rooks) > 1 for side in (0, 1) for rooks in _rooks_by_wing(pos, side)):
        raise InputError(f"{subject}, but only one rook on each side of a king can castle")
    return rights


def _read_en_passant(pos: Position, text: str) -> U64:
    if text == "-":
        return U64(0)
    cell = BOARD.by_name.get(text.lower())
    if cell is None:
        raise InputError(f"the FEN's en passant square is '{brief(text)}'; use a square or -")
    side, target = pos.plies & 1, bit(cell.bit)
    start = forward(target, side)
    has_just_passed = (
        forward(start, side) & BACK_RANKS
        and forward(target, 1 - side) & pos.pawns & pos.other
        and not (start | target) & (pos.own | pos.other)
    )
    return target if has_just_passed and en_passant_capturers(pos, target) else U64(0)


def _read_counters(text: str) -> tuple[int, int]:
    """The halfmove clock and the move number: as FEN has them, or as EPD's `hmvc` and `fmvn`."""
    words = text.partition(";")[0].split()
    counters = {"hmvc": "0", "fmvn": "1"}
    for name in counters:
        if words and not words[0][0].isalpha():
            counters[name] = words.pop(0)
    if words and not re.fullmatch(OPCODE, words[0]):
        raise InputError(f"the FEN ends in '{brief(' '.join(words))}', which is no EPD operation")
    unquoted = re.sub(rf'{_STRING}|"[^"]*"', "", text)
    counters |= re.findall(r"(?<![^\s;])(hmvc|fmvn)\s+([^\s;]+)", unquoted)
    clock = _counter(counters["hmvc"], "the FEN's halfmove clock")
    return clock, _counter(counters["fmvn"], "the FEN's move number")


def _counter(text: str, what: str) -> int:
    number = 0 if text == "-" else whole_number(text, what)
    if not 0 <= number <= _MAX_COUNTER:
        raise InputError(f"{what} must be from 0 to {_MAX_COUNTER:,}, not {number}")
    return number
