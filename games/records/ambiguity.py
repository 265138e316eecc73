"""Plays the moves of a record, in which a move may be ambiguous until later moves resolve it."""

import contextlib
from collections.abc import Iterable, Iterator

from ...base.errors import AmbiguousMoveError, InputError
from ..state import State

_MAX_CANDIDATES = 16


class Candidates:
    """Every state that the moves so far can lead to. Old draughts records give only the two ends
    of a capture, even where it has two routes."""

    def __init__(self, *states: State) -> None:
        """A state for each variant that the record may be of, the likeliest first."""
        self.states = list(states)
        self._ambiguities: dict[int, InputError] = {}  # by the plies before the move

    def play_plain(self, texts: list[str], first: int) -> list[State]:
        """As `State.plain_line`, while nothing is in doubt."""
        run = self.states[0].plain_line(texts, first) if len(self.states) == 1 else []
        if run:
            self.states = run[-1:]
        return run

    def play(self, text: str, number: int, line: int | None = None) -> None:
        """`number` and `line` name the move in an error."""
        successors: list[State] = []
        errors: list[InputError] = []
        for state in self.states:
            try:
                successors.append(state.after([text], number))
            except InputError as error:
                has_line = line and str(error).startswith("move")
                place = f"line {line}: {state.game.sides[state.side]}'s " if has_line else ""
                errors.append(type(error)(f"{place}{error}"))
                if isinstance(error, AmbiguousMoveError):
                    self._ambiguities.setdefault(state.plies, errors[-1])
                    successors += _after_each_match(state, text)
        if not successors:
            raise errors[0]
        self.states = successors
        if len(successors) > _MAX_CANDIDATES:
            self.resolve()

    def resolve(self) -> State:
        """The one remaining state. Raises the error of the first move that is still ambiguous."""
        self.states = [state for state in self.states if state.game is self.states[0].game]
        if len(self.states) > 1:
            raise self._ambiguities[self.last_certain().plies]
        return self.states[0]

    def last_certain(self) -> State:
        """The last state that all the candidates have in their history."""
        states = self.states
        while any(state is not states[0] for state in states):
            latest = max(state.plies for state in states)
            states = [it.previous or it if it.plies == latest else it for it in states]
        return states[0]


def _after_each_match(state: State, text: str) -> Iterator[State]:
    for move in state.legal_moves:
        with contextlib.suppress(InputError):
            yield state.play(state.game.parse_move(state.position, text, [move]))


def after_recorded(state: State, texts: Iterable[str]) -> State:
    """Like `State.after`, but later moves may resolve an ambiguous one."""
    texts = list(texts)
    try:
        return state.after(texts, resumes=True)
    except AmbiguousMoveError:
        candidates = Candidates(state)
        for number, text in enumerate(texts, 1):
            candidates.play(text, number)
        return candidates.resolve()
