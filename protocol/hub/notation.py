"""Positions, moves and scores as Hub writes them. Squares are numbers in every variant."""

import re
from collections.abc import Iterable

from ...base.errors import InputError, brief
from ...games.draughts.notation import Notation
from ...games.draughts.rules import Draughts
from ...games.game import AnyGame
from ...games.rules import rules_of
from ...games.state import State
from ...search.scores import Score

_WIN_SCORE = 10_000  # less the plies to the end, in hundredths of a man
_MAX_EVALUATION = 8_999  # clients take anything above 90 men for a win


def _notation_of(game: AnyGame) -> Notation:
    assert isinstance(game, Draughts)
    return game.notation


def position_text(state: State) -> str:
    symbols = _notation_of(state.game).board.symbols(state.game.planes(state.position), "e")
    return state.game.sides[state.side][0].upper() + "".join(symbols.values())


def fen_of(game: AnyGame, text: str) -> str:
    """Convert a Hub position to FEN. A FEN is returned as it is."""
    if ":" in text:
        return text
    count = len(_notation_of(game).board.cells)
    if not re.fullmatch(f"[WB][wbWBe]{{{count}}}", text):
        raise InputError(f"the position '{brief(text)}' must be W or B, then {count} of w b W B e")
    fields: dict[str, list[str]] = {"W": [], "B": [], "E": []}
    for square, symbol in enumerate(text[1:], 1):
        fields[symbol.upper()].append(f"K{square}" if symbol.isupper() else str(square))
    return f"{text[0]}:W{','.join(fields['W'])}:B{','.join(fields['B'])}"


def line_text(state: State, moves: Iterable[int]) -> list[str]:
    """A line of moves. A capture is its start, its end and the captured squares."""
    rules, pos, texts = rules_of(state.game), state.position, []
    for move in moves:
        start, end, taken = _notation_of(state.game).parts_of(pos, move)
        texts.append(("x" if taken else "-").join(map(str, (start, end, *taken))))
        pos = rules.step(pos, move).position
    return texts


def score_text(score: Score) -> str:
    if score.unit == "cp":
        hundredths = min(max(score.value, -_MAX_EVALUATION), _MAX_EVALUATION)
    elif score.value > 0:
        hundredths = _WIN_SCORE - (2 * score.value - 1)
    else:
        hundredths = -_WIN_SCORE - 2 * score.value
    return f"{hundredths / 100:.2f}"


def read_score(men: float) -> Score:
    hundredths = round(100 * men)
    if abs(hundredths) <= _MAX_EVALUATION:
        return Score("cp", hundredths)
    moves = (max(_WIN_SCORE - abs(hundredths), 1) + 1) // 2
    return Score("mate", moves if men > 0 else -moves)
