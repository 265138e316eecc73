"""Chess records: PGN, read leniently and written in export form, and EPD."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

from ...base.errors import InputError, brief
from ...base.files import content_lines
from ..chess.fen import OPCODE, START, is_chess960, write_fen
from ..chess.notation import write_san
from ..game import AnyGame
from ..registry import load_game
from ..state import State
from .pgn import pgn_format
from .pgn.dialect import Dialect
from .pgn.tokens import DASH, DOTS
from .positions import NEXT_OPCODE, operations
from .record import DRAWS, Format, Record, RecordEntry, encoded, one_line, parse_lines, unused_name

_TOKEN_KINDS = rf"""
      (?P<line_comment> ; .* )
    | (?P<result> \* | (?: 0[.,]5 [ ]?{DASH}[ ]? 0[.,]5
                         | (?:1/2|\u00bd) {DASH} 0 | 0 {DASH} (?:1/2|\u00bd) | 0 [ ]{DASH}[ ] 0
                         | (?:1/2|\u00bd) (?:[ ]?{DASH}[ ]? (?:1/2|\u00bd))?
                         | 1 [ ]?{DASH}[ ]? 0 | 0 [ ]?{DASH}[ ]? 1 ) (?!\w) )
    | (?P<number> [0-9]{{1,9}} (?=[\s.\u2026]) {DOTS} )
    | (?P<glyph>  e\.?p\b | <[^<>\n]*> | N(?!\w) | , | \+ | \# | =
                  | (?:{DASH}|/) (?=[+=]|/[+=]) | (?<=[+=/]) (?:{DASH}|/)
                  | [\u00b1\u2213\u221e\u2a71\u2a72\u25a1\u2190-\u21ff] )
    | (?P<move>   [^\s\0(){{\[$;,*!?.\u2026]+ (?: (?<=[18]) \([NBRQ]\) | (?<=[36]e) \.p )? )
"""
_CHESS960 = "chess:variant=960"
_VARIANTS = dict.fromkeys(("chess", "standard", "normal"), "chess") | dict.fromkeys(
    ("chess960", "960", "fischerandom", "fischerrandom", "freestyle"), _CHESS960
)
_FORFEITS = {"+/-": 0, "-/+": 1, "+--": 0, "--+": 1, "+:-": 0, "-:+": 1, "1F-0F": 0, "0F-1F": 1}
_COUNTERS = ("hmvc", "fmvn")  # opcodes whose values go in the position
_BOARD = r"(?:[1-8pnbrqkPNBRQK]{1,8}/){7}"


class Pgn(Dialect):
    game_name = "chess"
    token_kinds = _TOKEN_KINDS
    move_text = staticmethod(write_san)
    winners = {"1-0": 0, "0-1": 1} | dict.fromkeys(DRAWS) | _FORFEITS
    required_tags: ClassVar = {
        name: "????.??.??" if name == "Date" else "?"
        for name in ("Event", "Site", "Date", "Round", "White", "Black")
    }

    def first_states(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> list[State]:
        variant, fen = tags.get("Variant", "").strip(), tags.get("FEN", "").strip() or None
        name = re.sub(r"[\s_-]", "", variant.lower())
        if name in ("", "?", "fromposition"):
            return _possible_starts(game, fen)
        if name not in _VARIANTS:
            known = "only standard chess and Chess960"
            raise InputError(f"the variant {brief(variant)} is not supported, {known}")
        return [State.start(game if game.spec == _VARIANTS[name] else _VARIANTS[name], fen)]

    def setup_tags(self, game: AnyGame, fen: str | None) -> dict[str, str]:
        if game.spec == _CHESS960:
            return {"Variant": "Chess960", "SetUp": "1", "FEN": fen or START}
        return {"SetUp": "1", "FEN": fen} if fen else {}

    def first_number(self, state: State) -> int:
        return int(state.position.plies) // 2 + 1


def _possible_starts(game: AnyGame, fen: str | None) -> list[State]:
    """Where no variant is named, the castling rights tell, or else a later castling does."""
    if game.spec != "chess" or not fen:
        return [State.start(game, fen)]
    if is_chess960(fen):
        return [State.start(_CHESS960, fen)]
    standard, other = State.start(game, fen), load_game(_CHESS960)
    if (pos := other.parse_position(fen)) == standard.position:
        return [standard]
    names_files = re.search("[AHah]", fen.split()[2])
    return [State(other, pos)] if names_files else [standard, State(other, pos)]


def _is_pgn(start: str) -> bool:
    first_move = r"(?:[a-h][34]|N[acfh]3)[!?]*\s+(?:[a-h][56]\b|N[acfh]6|[({$])"
    first_move += r"(?!\s+2\.\s*[b-f]6)"  # 1. c4 c5 may be Othello
    return re.search(rf'\[FEN\s+"{_BOARD}|\b1\.\s*{first_move}', start) is not None


def _read_epd(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[RecordEntry]:
    """Each position is a game of no moves, with its operations as tags."""
    chess, lines = game or load_game("chess"), content_lines(stream, _has_ranks, "a FEN")
    return parse_lines(lines, lambda line: _epd_record(chess, line))


def _has_ranks(line: str) -> bool:
    return line.count("/") > 2


def _epd_record(game: AnyGame, line: str) -> Record:
    found = operations("".join(line.split(maxsplit=4)[4:]))
    tags = {name: operand for name, operand in found.items() if name not in _COUNTERS}
    return Record(_possible_starts(game, line)[0], tags=tags)


def _write_epd(record: Record) -> bytes:
    """The last position, with the tags as operations. Shredder-FEN marks it as Chess960."""
    fen = write_fen(record.state.position, names_files=record.game.spec == _CHESS960)
    *words, clock, number = fen.split()
    used = set(_COUNTERS)
    for name, value in record.tags.items():
        word = re.sub(r"\W", "_", name, flags=re.ASCII)
        opcode = unused_name(word if re.match(OPCODE, word) else f"XX{word}", used)
        used.add(opcode)
        words.append(_operation(opcode, one_line(value)))
    return encoded(f"{' '.join(words)} hmvc {clock}; fmvn {number};\n", "an EPD line")


def _operation(opcode: str, value: str) -> str:
    """Text is quoted; moves and numbers are not."""
    if re.fullmatch(r"[abps]m|supm|pv", opcode):
        is_bare = bool(re.fullmatch(r"([\w+#=!?-]+( (?!$)|$))*+", value))
        is_bare = is_bare and not re.search(NEXT_OPCODE, f" {value}")
    else:
        is_text = re.fullmatch(r"id|eco|nic|[cv][0-9]", opcode)
        is_bare = not is_text and bool(re.fullmatch(r"([+-]?[0-9]+(\.[0-9]+)?)?", value))
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f"{opcode} {value}".strip() + ";" if is_bare else f'{opcode} "{escaped}";'


def _is_epd(start: str) -> bool:
    return re.search(rf"(?m)^[ \t]*{_BOARD}", start) is not None


FORMATS = [
    pgn_format("pgn", Pgn(), _is_pgn),
    Format(
        "epd",
        (".epd", ".fen"),
        _read_epd,
        _write_epd,
        _is_epd,
        has_comments=False,
        leaves_out="the moves and comments",
    ),
]
