"""What every GTP command builds on: replies, the board, and the choice of a move."""

import contextlib
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ...base.errors import InputError, brief
from ...search.control import Control
from ...search.limits import Limits
from ..server import Request, Role, Server
from . import wire
from .clock import Clock

if TYPE_CHECKING:
    from ...games.state import State
    from ...search.search import Report
    from .board import GtpBoard


class GtpSession(Server):
    title = "GTP"
    default_game = "go"
    other_games = ("othello",)
    role_of_unknown = Role.QUEUED  # replies come in the order of the commands

    def __init__(self, write: Callable[[str], None], options: Mapping[str, str]) -> None:
        super().__init__(write, options)
        self.clocks = Clock(), Clock()
        self.limits = Limits()
        self.last_error = ""
        self._board: GtpBoard | None = None
        self._reply_is_open = False

    @property
    def board(self) -> "GtpBoard":
        if self._board is None or self._board.game is not self.player.game:
            self.set_up(None)
        assert self._board
        return self._board

    @board.setter
    def board(self, board: "GtpBoard") -> None:
        if board.game is not self.player.game:
            self.player.set_option("Game", board.game.spec)
        self._board = board

    def set_up(self, fen: str | None) -> None:
        from ...games.state import State
        from .board import _board_for

        self._board = _board_for(State.start(self.player.game, fen))

    def split(self, text: str) -> tuple[str, str] | None:
        parts = wire.split_command(text)
        return parts and (parts.name, parts.arguments)

    def reply(self, text: str = "") -> None:
        """Or end the reply that is open. A blank line would end it early, so none is sent."""
        self._answer("=", self.request, text)

    def open_reply(self) -> None:
        self._reply_is_open = True
        self.send(f"={_id_of(self.request)} ")

    def _answer(self, mark: str, request: Request, text: str) -> None:
        first, *others = text.split("\n")
        head = first if self._reply_is_open else f"{mark}{_id_of(request)} {first}"
        self._reply_is_open = False
        self.send(*filter(str.strip, [head, *others]), "")

    def report_error(self, request: Request, message: str) -> None:
        self.last_error = message
        standard = message.partition(":")[0]
        self._answer("?", request, standard if standard in wire.STANDARD_ERRORS else message)

    def unknown_command(self, request: Request) -> None:
        raise InputError(f"unknown command: '{brief(request.name)}' is not in list_commands")

    def notify(self, message: str) -> None:
        """GTP has no line for this, but GUIs show stderr in their consoles."""
        with contextlib.suppress(OSError):
            print(message, file=sys.stderr, flush=True)

    def choose_move(
        self,
        state: "State",
        control: Control,
        on_report: Callable[["Report"], None] | None = None,
        candidates: tuple[int, ...] = (),
        lines: int | None = None,
    ) -> str:
        """A vertex, `pass` or `resign`."""
        from .board import vertex

        if state.is_over:
            return "pass"
        limits = replace(self.clocks[state.side].applied_to(self.limits), searchmoves=candidates)
        report = self.think(state, limits, control, on_report, lines)
        threshold = int(self.player.options["Resign"]) / 100
        should_resign = self.board.should_resign(state.side, report, threshold)
        return "resign" if should_resign else vertex(state, report.move)

    def play_own_move(self, side: int, choice: str, began: float) -> None:
        self.clocks[side].spend(time.monotonic() - began)
        if choice != "resign":
            self.board.play(side, choice)


def _id_of(request: Request) -> str:
    parts = wire.split_command(request.line.text)
    return parts.id if parts else ""
