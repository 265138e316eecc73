"""Chess records: PGN, read leniently and written in export form, and EPD."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

from ..base.errors import InputError, brief
from ..base.files import content_lines
from ..games.chess.fen import OPCODE, START, STRING, write_fen
from ..games.chess.notation import move_pattern, write_san
from ..games.game import AnyGame
from ..games.registry import load_game
from ..games.state import State
from .pgn import pgn_format
from .pgn.dialect import Dialect
from .pgn.tokens import DASH, DOTS
from .record import DRAWS, Entry, Format, Record, encoded, one_line, parse_lines, unused_name

_TOKEN_KINDS = rf"""
      (?P<line_comment> ; .* )
    | (?P<result> \* | (?: 0[.,]5 [ ]?{DASH}[ ]? 0[.,]5
                         | (?:1/2|\u00bd) (?:[ ]?{DASH}[ ]? (?:1/2|\u00bd))?
                         | 1 [ ]?{DASH}[ ]? 0 | 0 [ ]?{DASH}[ ]? 1 ) (?!\w) )
    | (?P<number> [0-9]{{1,9}} (?=[\s.\u2026]) {DOTS} )
    | (?P<glyph>  e\.?p\b | <[^<>\n]*> | N(?!\w) | , | \+ | \# | =
                  | (?:{DASH}|/) (?=[+=]|/[+=]) | (?<=[+=/]) (?:{DASH}|/)
                  | [\u00b1\u2213\u221e\u2a71\u2a72\u25a1\u2190-\u21ff] )
    | (?P<move>   [^\s(){{\[$;,*!?.\u2026]+ (?: (?<=[18]) \([NBRQ]\) | (?<=[36]e) \.p )? )
"""
_CHESS960 = "chess:variant=960"
_VARIANTS = dict.fromkeys(("chess", "standard", "normal"), "chess") | dict.fromkeys(
    ("chess960", "960", "fischerandom", "fischerrandom", "freestyle"), _CHESS960
)
_COUNTERS = ("hmvc", "fmvn")  # opcodes whose values go in the position
_BOARD = r"(?:[1-8pnbrqkPNBRQK]{1,8}/){7}"


class Pgn(Dialect):
    game_name = "chess"
    token_kinds = _TOKEN_KINDS
    move_pattern = staticmethod(move_pattern)
    winners: ClassVar = {"1-0": 0, "0-1": 1} | dict.fromkeys(DRAWS)
    required_tags: ClassVar = {
        name: "????.??.??" if name == "Date" else "?"
        for name in ("Event", "Site", "Date", "Round", "White", "Black")
    }

    def for_game(self, game: AnyGame) -> Dialect:
        return _Pgn960() if game.spec == _CHESS960 else Pgn()

    def first_states(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> list[State]:
        variant, fen = tags.get("Variant", "").strip(), tags.get("FEN", "").strip() or None
        name = re.sub(r"[\s_-]", "", variant.lower())
        if name in ("", "?", "fromposition"):
            return _possible_starts(game, fen)
        if name not in _VARIANTS:
            known = "only standard chess and Chess960"
            raise InputError(f"the variant {brief(variant)} is not supported, {known}")
        return [State.start(game if game.spec == _VARIANTS[name] else _VARIANTS[name], fen)]

    def setup_tags(self, fen: str | None) -> dict[str, str]:
        return {"SetUp": "1", "FEN": fen} if fen else {}

    def first_number(self, state: State) -> int:
        return int(state.position.plies) // 2 + 1

    def move_text(self, before: State, after: State) -> str:
        return write_san(before, after)


class _Pgn960(Pgn):
    def setup_tags(self, fen: str | None) -> dict[str, str]:
        return {"Variant": "Chess960"} | super().setup_tags(fen or START)


def _possible_starts(game: AnyGame, fen: str | None) -> list[State]:
    """Where no variant is named, castling rights that only Chess960 can have may tell.

    Files of rooks do. KQkq may be a careless FEN of standard chess, so that is tried first.
    """
    rights = "".join((fen or "").split(maxsplit=3)[2:3])
    if game.spec != "chess" or not re.fullmatch("[KQkqA-Ha-h]{1,4}", rights):
        return [State.start(game, fen)]
    if re.search("[B-Gb-g]", rights):
        return [State.start(_CHESS960, fen)]
    standard, other = State.start(game, fen), load_game(_CHESS960)
    if (pos := other.parse_position(fen or "")) == standard.position:
        return [standard]
    return [State(other, pos)] if re.search("[AHah]", rights) else [standard, State(other, pos)]


def _is_pgn(start: str) -> bool:
    first_move = r"(?:[a-h][34]|N[acfh]3)[!?]*\s+(?:[a-h][56]\b|N[acfh]6|[({$])"
    return re.search(rf'\[FEN\s+"{_BOARD}|\b1\.\s*{first_move}', start) is not None


def _read_epd(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[Entry]:
    """Each position is a game of no moves, with its operations as tags."""
    chess, lines = game or load_game("chess"), content_lines(stream, _has_ranks, "a FEN")
    return parse_lines(
        lines, lambda fen: Record(_possible_starts(chess, fen)[0], tags=_operations(fen))
    )


def _has_ranks(line: str) -> bool:
    return line.count("/") > 2


def _operations(line: str) -> dict[str, str]:
    rest = "".join(line.split(maxsplit=4)[4:])
    found = re.findall(rf'(?<![^\s;])([A-Za-z]\w*)((?:{STRING}|"[^"]*"|[^;])*)', rest)
    return {name: _operand(text.strip()) for name, text in found if name not in _COUNTERS}


def _operand(text: str) -> str:
    if re.fullmatch(STRING, text):
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    return text.strip('"') if text.count('"') < 3 else text


def _write_epd(record: Record) -> bytes:
    """The last position, with the tags as operations. Shredder-FEN marks it as Chess960."""
    fen = write_fen(record.state.position, names_files=record.game.spec == _CHESS960)
    *words, clock, number = fen.split()
    used = set(_COUNTERS)
    for name, value in record.tags.items():
        word = re.sub(r"\W", "_", name, flags=re.ASCII)
        used.add(opcode := unused_name(word if re.match(OPCODE, word) else f"XX{word}", used))
        words.append(_operation(opcode, one_line(value)))
    return encoded(f"{' '.join(words)} hmvc {clock}; fmvn {number};\n", "an EPD line")


def _operation(opcode: str, value: str) -> str:
    """Text is quoted; moves and numbers are not."""
    if re.fullmatch(r"[abps]m|supm|pv", opcode):
        is_bare = bool(re.fullmatch(r"([\w+#=!?-]+( (?!$)|$))*+", value))
    else:
        is_text = re.fullmatch(r"id|eco|nic|[cv][0-9]", opcode)
        is_bare = not is_text and bool(re.fullmatch(r"([+-]?[0-9]+(\.[0-9]+)?)?", value))
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f"{opcode} {value}".strip() + ";" if is_bare else f'{opcode} "{escaped}";'


def _is_epd(start: str) -> bool:
    return re.search(rf"(?m)^\s*{_BOARD}", start) is not None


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
