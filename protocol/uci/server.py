"""The UCI and UGI server. Each command's docstring is its line in `help`."""

import importlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ... import __version__
from ...games.errors import InputError, brief
from ...search.control import Control
from ...search.options import OPTIONS
from ..server import Request, Role, Server, command
from . import wire

if TYPE_CHECKING:
    from ...games.state import State
    from ...search.search import Report


class UciServer(Server):
    other_games = ("chess",)
    has_controller = False

    def __init__(self, write: Callable[[str], None], options: Mapping[str, str]) -> None:
        super().__init__(write, options)
        self._handshake = ""
        self._state: State | None = None  # None for the start position
        self._position_failed = False

    @property
    def state(self) -> "State":
        if self._position_failed:
            raise InputError("there is no position, since the last one was refused")
        if self._state is None or self._state.game is not self.player.game:
            self._state = self.replayer.state_after(self.player.game, None, [])
        return self._state

    @state.setter
    def state(self, state: "State") -> None:
        self._state, self._position_failed = state, False

    def notify(self, message: str) -> None:
        self.send("info string " + " ".join(message.splitlines()))

    def refuse(self, request: Request, message: str) -> None:
        self.notify(f"error: {message}")
        if request.name == "position":
            self._position_failed = True  # or `go` would answer for an older board
        elif request.name == "go":
            self.send("bestmove (none)")

    def unknown_command(self, request: Request) -> None:
        raise InputError(f"unknown command '{brief(request.name)}'; try help")

    @command("uci", "ugi", role=Role.ASKS)
    def _introduce(self, _: str) -> None:
        """uci | ugi: the engine's name and options"""
        self._handshake, self.has_controller = self.request.name, True
        if self._handshake == "uci" and not self.has_player:
            self.startup_options.setdefault("Game", "chess")
        values = self.player.options if self.has_player else self.startup_options
        self.send(
            f"id name anyply {__version__}",
            "id author the anyply developers",
            *(
                wire.option_line(option, values.get(option.name, option.default))
                for option in OPTIONS
            ),
            f"{self._handshake}ok",
        )
        # While the controller reads that, and before any clock runs.
        importlib.import_module("...search.player", __package__)

    @command("isready", role=Role.ASKS)
    def _get_ready(self, _: str) -> None:
        """isready: answers readyok"""
        self.get_ready()
        self.send("readyok")

    @command("setoption")
    def _set_option(self, arguments: str) -> None:
        """setoption name NAME value VALUE: change an option"""
        self.player.set_option(*wire.parse_setoption(arguments))

    @command("ucinewgame", "uginewgame")
    def _new_game(self, _: str) -> None:
        """ucinewgame | uginewgame: forget what was searched, and go to the start position"""
        self.player.new_game()
        self._state = None

    @command("position")
    def _set_position(self, arguments: str) -> None:
        """position startpos | fen F [moves M ...]: set the board"""
        self.state = self.replayer.state_after(self.player.game, *wire.parse_position(arguments))

    @command("go", role=Role.SEARCHES)
    def _go(self, arguments: str) -> None:
        """go [depth N] [nodes N] [movetime MS] [wtime MS btime MS ...] [infinite]: search"""
        state = self.state
        limits, pondering = wire.parse_go(arguments, state)
        if state.is_over:
            self.notify(f"the game is over: {state.describe_result()}")
            self.send("bestmove (none)")
            return

        def tell(report: "Report") -> None:
            self.send(*wire.info_lines(report, state))

        def think(control: Control) -> None:
            report = self.think(state, limits, control, tell)
            # A UGI arena hangs on a ponder move.
            moves = state.line_text(report.lines[0].moves[: 2 if self._handshake == "uci" else 1])
            self.send("bestmove " + " ponder ".join(moves))

        self.begin(think, infinite=limits.infinite, pondering=pondering)

    @command("stop", role=Role.STOPS)
    def _stop(self, _: str) -> None:
        """stop: end the search, with its bestmove"""

    @command("ponderhit", role=Role.STEERS)
    def _ponder_hit(self, _: str) -> None:
        """ponderhit: the expected move was played"""
        if self.task:
            self.task.control.ponder_hit()

    @command("query", role=Role.ASKS)
    def _query(self, arguments: str) -> None:
        """query p1turn | gameover | result: ask about the position"""
        state, question = self.state, " ".join(wire.words_of(arguments)).lower()
        answers = {
            "p1turn": str(state.side == 0).lower(),
            "gameover": str(state.result is not None).lower(),
            "result": state.result.word if state.result else "none",
        }
        if question not in answers:
            raise InputError(f"unknown query '{brief(question)}'; ask {', '.join(answers)}")
        self.send(f"response {answers[question]}")

    @command("debug", "register", role=Role.ASKS)
    def _ignore(self, _: str) -> None:
        pass

    @command("quit", role=Role.QUITS)
    def _quit(self, _: str) -> None:
        """quit: leave"""
