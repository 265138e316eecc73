"""What Othello's formats share."""

from ...game import AnyGame
from ...registry import load_game
from ...state import Result, State
from ..record import NO_REASON


def start(game: AnyGame | None, fen: str | None = None) -> State:
    """A board may have `*` for Black, as the game servers write it."""
    return State.start(game or load_game("othello"), fen and fen.replace("*", "X"))


def size_of(game: AnyGame) -> int:
    return game.board.rows if game.board else 8


def plain_move(text: str) -> str:
    return "pass" if text.lower() in ("pa", "ps", "--") else text


def result_by_lead(blacks_lead: float, reason: str = NO_REASON) -> Result:
    winner = 0 if blacks_lead > 0 else 1
    return Result(winner if blacks_lead else None, reason, abs(blacks_lead))


def recorded_result(state: State, blacks_lead: float, reason: str = NO_REASON) -> Result:
    """With the reason that the rules give, if they give the same score."""
    result = result_by_lead(blacks_lead, reason)
    if state.result and state.result._replace(reason=reason) == result:
        return state.result
    return result
