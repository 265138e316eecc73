"""Caches the states of a game, for controllers that send all its moves before each search."""

from ..games.game import AnyGame
from ..games.state import State, check_length, split_transcripts


class Replayer:
    """Plays only the moves that are new since the last call."""

    def __init__(self, resumes: bool = False) -> None:
        self._resumes = resumes  # as for `State.after`
        self._origin: tuple[AnyGame, str | None] | None = None
        self._texts: list[str] = []
        self._states: list[State] = []  # the first, and the one after each text

    def state_after(self, game: AnyGame, fen: str | None, texts: list[str]) -> State:
        texts = split_transcripts(game, texts)
        check_length(len(texts))
        if self._origin != (game, fen):
            self._states, self._texts = [State.start(game, fen)], []
            self._origin = game, fen
        shared = min(len(self._texts), len(texts))
        if self._texts[:shared] != texts[:shared]:
            shared = next(index for index in range(shared) if self._texts[index] != texts[index])
        del self._texts[shared:], self._states[shared + 1 :]
        for text in texts[shared:]:
            self._states.append(self._states[-1].after([text], len(self._states), self._resumes))
            self._texts.append(text)
        return self._states[-1]
