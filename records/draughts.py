"""Portable Draughts Notation: read leniently, and written as PDN 3.0."""

import contextlib
import re
from collections.abc import Mapping
from typing import ClassVar

from ..base.errors import InputError, brief
from ..games.game import AnyGame
from ..games.state import State
from .pgn import pgn_format
from .pgn.dialect import Dialect
from .pgn.tokens import DASH, DOTS
from .record import DRAWS

_INTERNATIONAL = "20"  # as a GameType
_TOKEN_KINDS = rf"""
      (?P<setup>    / \s* FEN \s* " (?P<fen>[^"/]*) " \s* / )
    | (?P<result>   \* | (?:1/2|\u00bd|0[.,]5) [ ]?{DASH}[ ]? (?:1/2|\u00bd|0[.,]5)
                    | (?: [012] [ ]?{DASH}[ ]? 0 | 0 [ ]?{DASH}[ ]? [12] | 1 [ ]?{DASH}[ ]? 1 )
                      (?!\w) )
    | (?P<number>   [0-9]{{1,9}} (?=[ ]?[.\u2026]) {DOTS} )
    | (?P<move>     [0-9]+ (?: \s{{0,3}} (?:{DASH}|[xX:\u00d7]) \s{{0,3}} [0-9]+ )+ (?!\w)
                    \*? )  # an old mark of a forced move
"""


class Pdn(Dialect):
    game_name = "draughts"
    token_kinds = _TOKEN_KINDS
    winners: ClassVar = {"2-0": 0, "0-2": 1, "1-1": None, "1-0": 0, "0-1": 1} | dict.fromkeys(DRAWS)

    def first_state(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> State:
        kind = tags.get("GameType", "").partition(",")[0].strip()
        if kind not in ("", "?", _INTERNATIONAL):
            raise InputError(f"GameType {brief(kind)} is not international draughts, which is 20")
        fen = tags.get("FEN", "").strip()
        if not fen.startswith("?"):
            return State.start(game, fen or None)
        with contextlib.suppress(InputError):  # the side to move is whoever makes the first move
            black = State.start(game, "B" + fen[1:])
            black.parse_move(first_move)
            return black
        return State.start(game, "W" + fen[1:])

    def setup_tags(self, fen: str | None) -> dict[str, str]:
        return {"GameType": _INTERNATIONAL} | ({"FEN": fen} if fen else {})

    def terminator(self, result: str) -> str:
        return "*"  # PDN 3.0 has the result only in its tag


def _recognises(start: str) -> bool:
    pattern = r'\[GameType\s+"\d|\[FEN\s+"[WB?]:|\b1\.\s*3[1-5]\s*-\s*[23]\d\b|^\s*3[1-5]-[23]\d\b'
    return re.search(pattern, start) is not None


FORMATS = [pgn_format("pdn", Pdn(), _recognises)]
