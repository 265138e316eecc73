"""Othello in PGN's form, as PlayOK and conversions of WTHOR have it. Read only."""

import functools
import re
from collections.abc import Mapping

from ...game import AnyGame
from ...state import Result, State
from ..pgn.dialect import Dialect
from ..pgn.reader import list_games
from ..pgn.tokens import DASH, DOTS
from ..record import DRAWS, NO_REASON, Format
from .notation import start

_DISCS = r"([0-9]{1,2})[-:]([0-9]{1,2})"
# The openings that chess cannot have.
_OPENING = r"f5|e6|(d3|c4)\W+(2\.\s*)?([ce]3|c5\W+([23]\.\s*)?[b-f]6)"


class OthelloPgn(Dialect):
    game_name = "othello"
    # A pass is always forced, so the next move implies it.
    token_kinds = rf"""
          (?P<result> \* | (?:1/2|\u00bd|0[.,]5|[0-9]{{1,2}}) (?:{DASH}|:)
                           (?:1/2|\u00bd|0[.,]5|[0-9]{{1,2}}) (?!\w) )
        | (?P<number> [0-9]{{1,9}} (?=[\s.\u2026]) {DOTS} )
        | (?P<glyph>  (?i:pass|pa|ps) \b | {DASH}+ | , )
        | (?P<move>   [a-hA-H][1-8] )
    """
    winners = {"1-0": 0, "0-1": 1} | dict.fromkeys(DRAWS)

    def first_states(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> list[State]:
        return [start(game, tags.get("FEN", "").strip() or None)]

    def result_of(self, text: str) -> Result | None:
        if text in (*self.winners, "0-0") or not (discs := re.fullmatch(_DISCS, text)):
            return super().result_of(text)
        black, white = map(int, discs.groups())
        if black == white:
            return Result(None, NO_REASON)
        return Result(0 if black > white else 1, NO_REASON, abs(black - white))


def _recognises(text: str) -> bool:
    if re.search(r'(?i)\[(Variant|Game\w*)\s+"(othello|reversi|50\b)', text):
        return True
    moves = re.sub(r"\[[^\]\n]*\]|\{[^}]*\}", "", text).lower()
    return "[FEN" not in text and bool(re.match(rf"(?s)((?!\b1\.).)*+1\.\s*({_OPENING})\b", moves))


_list = functools.partial(list_games, OthelloPgn())
PGN = Format("pgn", (".pgn",), _list, None, _recognises, skim=functools.partial(_list, skims=True))
