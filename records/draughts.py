"""Portable Draughts Notation: read leniently, and written as PDN 3.0."""

import contextlib
import re
from collections.abc import Mapping
from typing import ClassVar

from ..base.errors import InputError, brief
from ..games.draughts.notation import CYRILLIC
from ..games.game import AnyGame
from ..games.registry import load_game
from ..games.state import State
from .pgn import pgn_format
from .pgn.dialect import Dialect
from .pgn.tokens import DASH, DOTS
from .record import DRAWS

_INTERNATIONAL = "draughts"
_ON_8X8 = _ENGLISH, _RUSSIAN, _BRAZILIAN = [
    f"draughts:variant={name}" for name in ("english", "russian", "brazilian")
]
_GAME_TYPES = {_INTERNATIONAL: "20", _ENGLISH: "21", _RUSSIAN: "25", _BRAZILIAN: "26"}
# Results, with the first player's points first. In English draughts that is Black.
_TWO_POINTS: dict[str, int | None] = {"2-0": 0, "0-2": 1, "1-1": None}
_ONE_POINT: dict[str, int | None] = {"1-0": 0, "0-1": 1} | dict.fromkeys(DRAWS)
_FILE = f"[a-hA-H{CYRILLIC[:3]}]"
_SEPARATOR = rf"\s{{0,3}} (?:{DASH}|[xX:\u00d7{CYRILLIC[3]}]) \s{{0,3}}"
_TOKEN_KINDS = rf"""
      (?P<setup>    / \s* FEN \s* " (?P<fen>[^"/]*) " \s* / )
    | (?P<result>   \* | (?:1/2|\u00bd|0[.,]5) [ ]?{DASH}[ ]? (?:1/2|\u00bd|0[.,]5)
                    | (?: [012] [ ]?{DASH}[ ]? 0 | 0 [ ]?{DASH}[ ]? [12] | 1 [ ]?{DASH}[ ]? 1 )
                      (?!\w) )
    | (?P<number>   [0-9]{{1,9}} (?=[ ]?[.\u2026]) {DOTS} )
    | (?P<move>     (?: [0-9]+ (?: {_SEPARATOR} [0-9]+ )+
                      | {_FILE}[1-8]? (?: (?:{_SEPARATOR})? {_FILE}[1-8] )+ ) (?!\w)
                    \*? )  # an old mark of a forced move
"""


class Pdn(Dialect):
    game_name = "draughts"
    token_kinds = _TOKEN_KINDS
    respelt_tags: ClassVar = {f"{it}TimeControl": f"TimeControl{it}" for it in ("White", "Black")}
    joins_marks = True
    winners: ClassVar = _TWO_POINTS | _ONE_POINT

    def __init__(self, spec: str | None = None) -> None:
        self._spec = spec  # the variant, once it is known or the user has named it

    def for_game(self, game: AnyGame) -> Dialect:
        return (_Pdn8x8 if game.spec in _ON_8X8 else Pdn)(game.spec)

    def first_states(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> list[State]:
        fen, states, errors = tags.get("FEN", "").strip(), [], {}
        for spec in _possible_games(self._spec, tags, first_move):
            try:
                state = _start(game if spec == game.spec else load_game(spec), fen, first_move)
            except InputError as error:
                errors[spec] = error
                continue
            if not fen and spec == _INTERNATIONAL and _allows(state, first_move):
                return [state]  # the common case; no first move is legal in English too
            states.append(state)
        if not states:
            raise errors.get(_INTERNATIONAL, errors[spec])
        return states

    def setup_tags(self, fen: str | None) -> dict[str, str]:
        return {"GameType": _GAME_TYPES[self._spec or _INTERNATIONAL]} | (
            {"FEN": fen} if fen else {}
        )

    def move_text(self, before: State, after: State) -> str:
        text = before.move_text(after.last_move)
        return text.replace("x", ":") if before.game.spec == _RUSSIAN else text

    def terminator(self, result: str) -> str:
        return "*"  # PDN 3.0 has the result only in its tag


class _Pdn8x8(Pdn):
    winners: ClassVar = _ONE_POINT | _TWO_POINTS


def _possible_games(wanted: str | None, tags: Mapping[str, str], first_move: str) -> list[str]:
    """The likeliest first. Most files have no GameType, and then their notation has to tell."""
    kind = tags.get("GameType", "").partition(",")[0].strip()
    if kind not in ("", "?"):
        if found := [spec for spec, number in _GAME_TYPES.items() if number == kind]:
            return found
        known = "20 (international), 21 (English), 25 (Russian) and 26 (Brazilian)"
        raise InputError(f"GameType {brief(kind)} is not supported; there are {known}")
    for named in f"draughts:variant={tags.get('Variant', '').strip().lower()}", wanted or "":
        if named in _ON_8X8:
            return [named]
    has_named_squares = re.search(r"(?i)(:[WB]|,)\s*K?[a-h][1-8]", tags.get("FEN", ""))
    if has_named_squares or re.match(f"{_FILE}{{1,2}}[-x:1-8]", first_move):
        return [_RUSSIAN, _BRAZILIAN]
    # A problem on squares 1 to 32 may fit both boards, but English files score a win as 1-0.
    if not wanted and "FEN" in tags and tags.get("Result") in _ONE_POINT:
        return [_ENGLISH, _INTERNATIONAL]
    return [_INTERNATIONAL, _ENGLISH]


def _start(game: AnyGame, fen: str, first_move: str) -> State:
    if not fen.startswith("?"):
        return State.start(game, fen or None)
    black = State.start(game, "B" + fen[1:])  # the side to move is whoever makes the first move
    return black if _allows(black, first_move) else State.start(game, "W" + fen[1:])


def _allows(state: State, move: str) -> bool:
    with contextlib.suppress(InputError):
        state.game.parse_move(state.position, move, state.legal_moves)
        return True
    return False


def _recognises(start: str) -> bool:
    first_move = r"(?:3[1-5]\s*-\s*[23]\d|(?:9|1[0-2])-1[3-6]|[aceg]3-[bdfh]4)\b"
    pattern = rf'\[GameType\s+"\d|\[FEN\s+"[WB?]:|(?:\b1\.|^)\s*{first_move}'
    return re.search(pattern, start) is not None


FORMATS = [pgn_format("pdn", Pdn(), _recognises)]
