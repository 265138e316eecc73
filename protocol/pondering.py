"""A client whose protocol lets the engine think on the opponent's time."""

from abc import abstractmethod
from typing import ClassVar

from ..base.errors import InputError
from ..games.state import State
from .client import Client, Finding, MoveRequest

_SECONDS_TO_STOP = 10


class PonderingClient(Client):
    """It asks for a move in two halves, so that the first can come before the opponent moves."""

    ponder_hit_command: ClassVar[str]
    reply_word: ClassVar[str]  # begins the line that has the move

    _pondered: State | None = None

    @abstractmethod
    def send_request(self, request: MoveRequest, is_pondering: bool) -> None:
        """Send the position, and start the search."""

    @abstractmethod
    def parse_reply(self, request: MoveRequest, lines: list[str]) -> Finding:
        """From the lines up to the one with the move."""

    def request_move(self, request: MoveRequest) -> Finding:
        if self._pondered == request.state:
            self._pondered = None
            self.send(self.ponder_hit_command)
        else:
            self._stop_pondering()
            self.send_request(request, is_pondering=False)
        return self.parse_reply(request, self.receive_until(self.reply_word))

    def ponder(self, request: MoveRequest) -> None:
        """The request's state is the one after the move that the engine expects."""
        self.send_request(request, is_pondering=True)
        self._pondered = request.state

    def expected_move(self, state: State, move: int, text: str | None) -> int | None:
        """The move that the engine names to ponder on. An illegal one is no fault."""
        try:
            return state.play(move).parse_move(text) if self.ponders and text else None
        except InputError:
            return None

    def end_game(self) -> None:
        self._with_deadline(_SECONDS_TO_STOP, self._stop_pondering)

    def _stop_pondering(self) -> None:
        if self._pondered:
            self._pondered = None
            self.send("stop")
            self.receive_until(self.reply_word)

    def close(self, gracefully: bool = True) -> None:
        self._pondered = None
        super().close(gracefully)
