"""Portable Draughts Notation: read leniently, and written as PDN 3.0."""

import contextlib
import dataclasses
import functools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from ...base.arguments import argument
from ...base.errors import AmbiguousMoveError, InputError, brief
from ..draughts.board import new_board
from ..draughts.notation import CYRILLIC
from ..draughts.rules import Draughts
from ..draughts.variants import VARIANTS
from ..game import AnyGame
from ..registry import load_game
from ..state import State
from .ambiguity import after_recorded
from .pgn import pgn_format
from .pgn.dialect import Dialect
from .pgn.tokens import DASH, DOTS
from .record import DRAWS, Record

_INTERNATIONAL = "draughts"
_ON_8X8 = _ENGLISH, _RUSSIAN, _BRAZILIAN = [
    f"draughts:variant={name}" for name in ("english", "russian", "brazilian")
]
_GAME_TYPES = {_INTERNATIONAL: "20", _ENGLISH: "21", _RUSSIAN: "25", _BRAZILIAN: "26"}
_CZECH = "Czech"
_OTHER_TYPES = {"22": "Italian", "23": "pool", "24": "Spanish", "27": "Canadian", "29": _CZECH}
_OTHER_TYPES |= {"28": "Portuguese", "30": "Turkish", "31": "Thai", "40": "Frisian"}
_OTHER_NAMES = "|".join([*_OTHER_TYPES.values(), "frysk|anti|breakthrough|giveaway|dameo|spants"])
_NAMES = {"english|american|^checkers": _ENGLISH, "russian": _RUSSIAN, "brazil": _BRAZILIAN}
_UNSUPPORTED = "is not supported; there are international, English, Russian and Brazilian"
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

    def __init__(self, spec: str | None = None, usual: str | None = None) -> None:
        self._spec = spec  # the variant, once it is known or the user has named it
        self._usual = usual  # the variant that most of the file's first games fit
        self.winners = _ONE_POINT | _TWO_POINTS if spec in _ON_8X8 else _TWO_POINTS | _ONE_POINT
        self.other_points = _TWO_POINTS if spec in _ON_8X8 else _ONE_POINT

    def for_game(self, game: AnyGame) -> Dialect:
        return Pdn(game.spec)

    def for_file(self, first_games: Iterable[tuple[Mapping[str, str], list[str]]]) -> Dialect:
        """Many Czech games are legal in Russian too, and many problems on either board."""
        if self._spec in _ON_8X8:
            return self
        votes = Counter(spec for tags, moves in first_games for spec in _fitting(tags, moves))
        leaders = [spec for spec, count in votes.items() if count == max(votes.values())]
        return Pdn(self._spec, leaders[0] if len(leaders) == 1 else None)

    def variant_of(self, game: AnyGame, tags: Mapping[str, str]) -> AnyGame | None:
        spec = _named_game(tags) or self._spec or self._usual
        return None if spec in (None, _CZECH) else _variant(spec)

    def first_states(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> list[State]:
        if named := _named_game(tags):
            specs = [named]
        elif self._spec in _ON_8X8:
            specs = [self._spec]
        elif self._usual == _CZECH:
            raise InputError(f"this file's games fit Czech draughts, which {_UNSUPPORTED}")
        else:
            specs = _possible_games(tags, first_move)
            specs.sort(key=lambda spec: spec != (self._spec or self._usual))
        fen, states, errors = tags.get("FEN", "").strip(), [], {}
        if named == _ENGLISH and "P1" in tags:
            fen = _turned_round(fen)
        for spec in specs:
            try:
                state = _start(game if spec == game.spec else load_game(spec), fen, first_move)
            except InputError as error:
                errors[spec] = error
                continue
            if not (fen or named) and spec == _INTERNATIONAL and _fits(state, first_move.split()):
                return [state]  # the common case; no first move is legal in English too
            states.append(state)
        if not states:
            raise errors.get(_INTERNATIONAL, errors[spec])
        return states

    def joined(self, earlier: str, later: str) -> str | None:
        """A jump from the square on which the last one landed can only be the same piece's."""
        if "x" not in later or "x" not in earlier or len(earlier) > 200:
            return None
        start, _, rest = later.partition("x")
        return f"{earlier}x{rest}" if earlier.endswith(f"x{start}") else None

    def respelled(self, tags: Mapping[str, str], first_move: str, moves: list[str]) -> list[str]:
        """English with squares such as c3 has Black at the bottom, unless its first move is not."""
        if not first_move[:1].isalpha() or (_named_game(tags) or self._spec) != _ENGLISH:
            return moves
        is_turned = "P1" in tags or ("FEN" not in tags and "3" in first_move)
        return [_in_numbers(move, is_turned) for move in moves]

    def warning(self, record: Record, variants: Sequence[State]) -> str:
        fits_both = {_ENGLISH, _INTERNATIONAL} <= {state.game.spec for state in variants}
        is_sparse = (record.fen or "").count(",") < 10  # a crowd on squares 1 to 32 is English
        if not (fits_both and is_sparse) or self._spec or self._usual or record.result:
            return ""
        remedy = f"choose with {argument('game')}"
        return f"it fits 8x8 and 10x10, and is read as {record.game.spec}; {remedy}"

    def setup_tags(self, game: AnyGame, fen: str | None) -> dict[str, str]:
        return {"GameType": _GAME_TYPES[game.spec]} | super().setup_tags(game, fen)

    def move_text(self, before: State, after: State) -> str:
        text = after.last_move_text
        return text.replace("x", ":") if "x" in text and before.game.spec == _RUSSIAN else text

    def terminator(self, result: str) -> str:
        return "*"  # PDN 3.0 has the result only in its tag


def _named_game(tags: Mapping[str, str]) -> str | None:
    """By GameType or Variant. Sites write GameType 20 for Antidraughts too."""
    kind, name = tags.get("GameType", "").partition(",")[0].strip(), tags.get("Variant", "").strip()
    if name and re.match(_OTHER_NAMES, name, re.IGNORECASE):
        raise InputError(f"the variant {brief(name)} {_UNSUPPORTED}")
    found = [spec for spec, number in _GAME_TYPES.items() if number == kind]
    found += [spec for words, spec in _NAMES.items() if re.search(words, name.lower())]
    if not found and kind not in ("", "?"):
        other = f" ({_OTHER_TYPES[kind]} draughts)" if kind in _OTHER_TYPES else ""
        raise InputError(f"GameType {brief(kind)}{other} {_UNSUPPORTED}")
    return found[0] if found else None


def _possible_games(tags: Mapping[str, str], first_move: str) -> list[str]:
    """The likeliest first, for a game that names no variant."""
    has_named_squares = re.search(r"(?i)(:[WB]|,)\s*K?[a-h][1-8]", tags.get("FEN", ""))
    if has_named_squares or re.match(f"{_FILE}{{1,2}}[-x:1-8]", first_move):
        return [_RUSSIAN, _BRAZILIAN]
    # Few 10x10 positions keep to the squares 1 to 32, and their files score a win as 2-0.
    if "FEN" in tags and tags.get("Result") not in _TWO_POINTS:
        return [_ENGLISH, _INTERNATIONAL]
    return [_INTERNATIONAL, _ENGLISH]


def _fitting(tags: Mapping[str, str], moves: list[str]) -> Iterable[str]:
    """The variants whose rules allow a game that names none."""
    fen, first_move = tags.get("FEN", "").strip(), "".join(moves[:1])
    if not (fen or moves):
        return
    games = {spec: load_game(spec) for spec in _possible_games(tags, first_move)}
    if _RUSSIAN in games:
        games[_CZECH] = _czech_rules()
    elif not fen:
        moves = moves[:1]  # which tells the boards apart
    for spec, game in games.items():
        with contextlib.suppress(InputError):
            if _fits(_start(game, fen, first_move), moves):
                yield spec


_variant = functools.cache(load_game)


@functools.cache
def _czech_rules() -> Draughts:
    """Enough of them to tell its games from Russian ones: men capture only forwards."""
    game = Draughts(variant="russian")
    game.rules = dataclasses.replace(
        game.rules, men_capture_backwards=False, crowns_in_passing=False
    )
    return game


def _start(game: AnyGame, fen: str, first_move: str) -> State:
    if not fen.startswith("?"):
        return State.start(game, fen or None)
    black = State.start(game, "B" + fen[1:])  # the side to move is whoever makes the first move
    return black if _fits(black, [first_move]) else State.start(game, "W" + fen[1:])


def _fits(state: State, moves: list[str]) -> bool:
    try:
        after_recorded(state, moves)
    except InputError as error:
        return isinstance(error, AmbiguousMoveError)
    return True


@functools.lru_cache(maxsize=1024)
def _in_numbers(text: str, is_turned: bool) -> str:
    """English numbers for squares such as c3. Square 1 is b8, or on a turned board g1."""
    cells = new_board(VARIANTS["russian"]).cells
    numbers = {it.name: str(n) for n, it in enumerate(cells[::-1] if is_turned else cells, 1)}
    return re.sub("[a-h][1-8]", lambda name: numbers.get(name[0], name[0]), text)


def _turned_round(fen: str) -> str:
    """PlayStrategy sets up English as it does Russian: the first player is W, at the bottom."""
    fen = re.sub(r":[HF][0-9]+", "", fen).translate(str.maketrans("WB", "BW"))
    return re.sub("[0-9]{1,2}", lambda it: str(33 - int(it[0])), _in_numbers(fen, is_turned=False))


def _recognises(start: str) -> bool:
    first_move = r"(?:3[1-5]\s*-\s*[23]\d|(?:9|1[0-2])-1[3-6]|[aceg]3-[bdfh]4)\b"
    pattern = rf'\[GameType\s+"\d|\[FEN\s+"[WB?]:|(?:\b1\.|^)\s*{first_move}'
    return re.search(pattern, start) is not None


FORMATS = [pgn_format("pdn", Pdn(), _recognises)]
