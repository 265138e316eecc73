"""Games, moves, results and scores as the terminal and the browser show them."""

import re

from ..base.errors import brief
from ..games.board import Board
from ..games.game import NULL_MOVE, AnyGame
from ..games.state import Result, State
from ..search.scores import Score


def title_of(game: AnyGame) -> str:
    """The class name as words, with the parameters that differ from their defaults."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", type(game).__name__)
    values = [(field, getattr(game, field.name)) for field in game.parameters()]
    changed = [f"{field.name} {str(it).lower()}" for field, it in values if it != field.default]
    return ", ".join([words, *changed])


def cell_board(game: AnyGame) -> Board | None:
    """The game's board, if people are shown its cells."""
    return game.board if game.board and not game.board.piles else None


def pieces_of(state: State) -> dict[str, tuple[int, int]]:
    """The side and kind of each piece, by its cell's name."""
    board = cell_board(state.game)
    occupants = board.occupants(state.game.planes(state.position)) if board else ()
    return {cell.name: (side, kind) for cell, side, kind in occupants}


def path_of(state: State, move: int) -> tuple[str, ...]:
    """The cells that a move visits. Without `Game.move_path`, where the mover's pieces differ."""
    game = state.game
    if not cell_board(game) or move in (game.pass_move, NULL_MOVE):
        return ()
    if path := game.move_path(state.position, move):
        return path
    before, after = (
        {name for name, (side, _) in pieces_of(it).items() if side == state.side}
        for it in (state, state.play(move))
    )
    left, entered = before - after, after - before
    return (*left, *entered) if len(left) <= 1 and len(entered) == 1 else ()


def last_path(state: State) -> tuple[str, ...]:
    return path_of(state.previous, state.last_move) if state.previous else ()


def result_text(result: Result, game: AnyGame) -> str:
    margin = f" by {result.margin:g}" if result.margin else ""
    outcome = "a draw" if result.winner is None else f"{game.sides[result.winner]} wins{margin}"
    return f"{outcome} ({brief(result.reason, 200)})" if result.reason else outcome


def score_text(score: Score) -> str:
    if score.unit == "cp":
        return f"{score.value / 100:+.2f}"
    return f"{'wins' if score.value > 0 else 'loses'} in {abs(score.value)}"
