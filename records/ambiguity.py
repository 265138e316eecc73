"""Plays the moves of a record, in which a move may be ambiguous until later moves settle it."""

import contextlib
from collections.abc import Iterable, Iterator

from ..base.errors import AmbiguousMoveError, InputError
from ..games.state import State

_MAX_READINGS = 16


class Readings:
    """Every game that the moves so far can mean. Old draughts records give only the two ends of a
    capture, even where it has two routes."""

    def __init__(self, state: State) -> None:
        self.states = [state]
        self._doubts: dict[int, InputError] = {}  # by the plies before the move

    def play(self, text: str, number: int, line: int | None = None) -> None:
        """`number` and `line` name the move in an error."""
        states = self.states
        if len(states) == 1:  # nearly every move is simply legal, and is spared the rest
            state = states[0]
            try:
                states[0] = state.play(
                    state.game.parse_move(state.position, text, state.legal_moves)
                )
                return
            except InputError:
                pass
        self._play_on_each(text, number, line)

    def _play_on_each(self, text: str, number: int, line: int | None) -> None:
        following: list[State] = []
        errors: list[InputError] = []
        for state in self.states:
            try:
                following.append(state.after([text], number))
            except InputError as error:
                is_placed = line and str(error).startswith("move")
                place = f"line {line}: {state.game.sides[state.side]}'s " if is_placed else ""
                errors.append(type(error)(f"{place}{error}"))
                if isinstance(error, AmbiguousMoveError):
                    self._doubts.setdefault(state.plies, errors[-1])
                    following += _meanings(state, text)
        if not following:
            raise errors[0]
        self.states = following
        if len(following) > _MAX_READINGS:
            self.settled()

    def settled(self) -> State:
        """Raises the error of the first move that is still ambiguous."""
        if len(self.states) > 1:
            for ply, states in enumerate(zip(*(it.history() for it in self.states), strict=False)):
                if len(set(map(id, states))) > 1:
                    raise self._doubts[ply - 1]
        return self.states[0]


def _meanings(state: State, text: str) -> Iterator[State]:
    for move in state.legal_moves:
        with contextlib.suppress(InputError):
            yield state.play(state.game.parse_move(state.position, text, [move]))


def after_recorded(state: State, texts: Iterable[str]) -> State:
    """As `State.after`, for all the moves of a record."""
    texts = list(texts)
    try:
        return state.after(texts, resumes=True)
    except AmbiguousMoveError:
        readings = Readings(state)
        for number, text in enumerate(texts, 1):
            readings.play(text, number)
        return readings.settled()
