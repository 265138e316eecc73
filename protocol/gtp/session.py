"""The base of the GTP server: replies, the board, the clocks and move generation."""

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
        from .board import GtpBoard

        state = State.start(self.player.game, fen)
        if state.game.name == "go":
            from .go_board import GoBoard

            self._board = GoBoard(state)
        else:
            self._board = GtpBoard(state)

    def split(self, text: str) -> tuple[str, str] | None:
        parts = wire.split_command(text)
        return parts and (parts.name, parts.arguments)

    def execute(self, request: Request) -> None:
        """A command returns its reply. A search sends its own, when it ends."""
        text = super().execute(request)
        if request.role != Role.SEARCH:
            self.reply(text or "")

    def reply(self, text: str = "") -> None:
        """Send a success reply, or finish an open one. Blank lines would end it, so are dropped."""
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

    def generate_move(
        self,
        side: int,
        state: "State",
        control: Control,
        candidates: tuple[int, ...] = (),
        on_report: Callable[["Report"], None] | None = None,
        lines: int | None = None,
        plays: bool = True,
    ) -> str:
        """Search, and return a vertex, `pass` or `resign`. If it `plays`, the move is made."""
        began, choice = control.began, "pass"
        if not state.is_over:
            limits = replace(self.clocks[side].applied_to(self.limits), searchmoves=candidates)
            report = self.think(state, limits, control, on_report, lines)
            threshold = int(self.player.options["Resign"]) / 100
            resigns = self.board.should_resign(side, report, threshold)
            choice = "resign" if resigns else wire.vertex(state, report.move)
        if plays:
            self.clocks[side].spend(time.monotonic() - began)
            if choice != "resign":
                self.board.play(side, choice)
        return choice


def _id_of(request: Request) -> str:
    parts = wire.split_command(request.line.text)
    return parts.id if parts else ""
