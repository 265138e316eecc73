"""Edits that GTP and SGF make to a game: set-up stones, moves out of turn, new parameters."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from ..registry import load_game
from ..state import State, check_length
from .bitboards import from_points, to_points, words_of
from .position import PASS, PASSES, PRISONERS, Position, stones
from .rules import GoRules


def go_of(state: State) -> GoRules:
    assert isinstance(state.game, GoRules)
    return state.game


def game_with(game: GoRules, **parameters: Any) -> GoRules:
    """The game with other parameters, as the same object that `load_game` gives."""
    found = load_game(dataclasses.replace(game, **parameters).spec)
    assert isinstance(found, GoRules)
    return found


def with_parameters(state: State, **parameters: Any) -> State:
    """The same moves on the same board, under another komi or other rules."""
    game, (first, *later) = game_with(go_of(state), **parameters), state.history()
    copy = State(game, first.position)
    for original in later:
        captured = State(game, copy.position, None, original.last_move).position[PRISONERS]
        copy = State(game, _with_word(original.position, PRISONERS, captured), copy)
        copy.last_move = original.last_move
    return copy


def play_with_simple_ko(state: State, text: str) -> State:
    """The state after a move that must obey simple ko, but may break superko."""
    game = go_of(state)
    lenient = State(game_with(game, superko=False), state.position)
    check_length(state.plies + 1)
    return State(game, state.position, state, lenient.parse_move(text))


def with_stones(
    state: State,
    black: Iterable[int] = (),
    white: Iterable[int] = (),
    empty: Iterable[int] = (),
    side: int | None = None,
) -> State:
    """A state with no history, in which these points are set or cleared.

    Raises InputError if that leaves a chain without a liberty.
    """
    game, (old_black, old_white) = go_of(state), stones(state.position)
    new_black, new_white, cleared = from_points(black), from_points(white), from_points(empty)
    planes = words_of(((old_black & ~cleared) | new_black) & ~new_white)
    planes += words_of((old_white & ~cleared & ~new_black) | new_white)
    return State(game, game.set_up(planes, state.side if side is None else side))


def with_turn(state: State, side: int) -> State:
    """A state in which `side` may move, even out of turn or after two passes.

    Out of turn, the history gains a pass that does not count towards the game's end.
    """
    game, pos = state.game, state.position
    if side != state.side:
        return State(game, _with_word(pos, PASSES, -1), state, PASS)
    if state.is_over and state.previous:
        return State(game, _with_word(state.previous.position, PASSES, 0), state.previous, PASS)
    return state


def _with_word(pos: Position, index: int, value: int) -> Position:
    return (*pos[:index], value, *pos[index + 1 :])


def stone_points(state: State) -> tuple[list[int], list[int]]:
    """Black's, then White's."""
    black, white = stones(state.position)
    return to_points(black), to_points(white)
