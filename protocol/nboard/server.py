"""The NBoard server. NBoard shows any line that it does not know as an error, so none is sent."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ...base.errors import InputError, whole_number
from ...search.control import Control
from ...search.limits import Limits
from ...search.options import find_option
from ..server import Request, Role, Server, command, names_game

if TYPE_CHECKING:
    from ...games.state import State
    from ...search.search import Report
    from .position import TimedPosition


class NBoardServer(Server):
    title = "NBoard"
    ignores_unknown = True

    def __init__(self, write: Callable[[str], None], options: Mapping[str, str]) -> None:
        super().__init__(write, options)
        self._check_game(options.get("Game", self.default_game))
        self._limits = Limits()
        self._position: TimedPosition | None = None  # None for the start position
        self._position_failed = False

    def _check_game(self, spec: str) -> None:
        if not names_game(spec, self.default_game):
            raise InputError("the NBoard protocol is for Othello only")

    @property
    def position(self) -> "TimedPosition":
        from ...games.state import State
        from .position import TimedPosition

        if self._position_failed:
            raise InputError("there is no position, since the last one was refused")
        return self._position or TimedPosition(State.start(self.player.game))

    def split(self, text: str) -> tuple[str, str] | None:
        """`set game` and the like are commands of their own. We have no use for `set contempt`."""
        parts = super().split(text)
        if parts and parts[0] == "set" and parts[1]:
            variable = super().split(parts[1])
            if variable and f"set {variable[0]}" in self.commands:
                return f"set {variable[0]}", variable[1]
        return parts

    def notify(self, message: str) -> None:
        self.send("status " + " ".join(message.splitlines()))

    def report_error(self, request: Request, message: str) -> None:
        if request.name in ("set game", "move"):
            self._position_failed = True  # or `go` would answer for an older board
        elif request.name == "go":
            self.send("=== PA")  # the only way to end NBoard's wait; it clears the status too
        self.notify(f"error: {message}")

    @command("nboard", role=Role.QUERY)
    def _identify(self, _: str) -> None:
        self.send("set myname anyply")

    @command("ping", role=Role.INTERRUPT)
    def _ping(self, arguments: str) -> None:
        number = whole_number(arguments or "0", "ping's number")
        self.get_ready()
        self.send(f"pong {number}")

    @command("set depth")
    def _set_depth(self, arguments: str) -> None:
        self._limits = replace(self._limits, depth=whole_number(arguments, "the depth"))

    @command("set nodes")
    def _set_nodes(self, arguments: str) -> None:
        self._limits = replace(self._limits, nodes=whole_number(arguments, "nodes"))

    @command("set movetime")
    def _set_move_time(self, arguments: str) -> None:
        self._limits = replace(self._limits, movetime=whole_number(arguments, "movetime") / 1000)

    @command("set option")
    def _set_option(self, arguments: str) -> None:
        name, *value = arguments.split(maxsplit=1) or [""]
        if find_option(name).name == "Game":
            self._check_game("".join(value))
        self.player.set_option(name, "".join(value))

    @command("set game")
    def _set_game(self, arguments: str) -> None:
        from .position import TimedPosition

        self._position = TimedPosition.parse(arguments, self.player.game)
        self._position_failed = False
        if self._position.state.plies == 0:
            self.player.new_game()

    @command("move")
    def _move(self, arguments: str) -> None:
        self._position = self.position.after(arguments.partition("#")[0])

    @command("go", role=Role.SEARCH)
    def _go(self, _: str) -> None:
        from .position import move_line, with_endgame_depth

        state = self.position.state
        if state.is_over:
            self.send("=== PA")
            self._send_result(state)
            return
        limits = self.position.with_clock(with_endgame_depth(self._limits, state))

        def think(control: Control) -> None:
            report = self.think(state, limits, control, partial(self._send_report, state))
            self.send(move_line(report, state))

        self.start_search(think)

    @command("hint", role=Role.SEARCH)
    def _hint(self, arguments: str) -> None:
        state, count = self.position.state, whole_number(arguments or "1", "hint's number")
        if state.is_over:
            self._send_result(state)
            return

        def think(control: Control) -> None:
            self._analyse_one(state, control, max(count, 1), partial(self._send_report, state))
            self.send("status")

        self.notify("thinking")
        self.start_search(think)

    @command("analyze", role=Role.SEARCH)
    def _analyse(self, _: str) -> None:
        from .position import discs

        states = self.position.state.history()

        def analyse(control: Control) -> None:
            for state in reversed(states):  # backwards, so the hash table holds the later positions
                if state.is_over:
                    score = state.game.outcome(state.position) / 100
                else:
                    step = Control()  # each search has its own deadline
                    control.on_halt(step.stop)
                    score = discs(self._analyse_one(state, step, 1).lines[0])
                if control.stopped:
                    break
                # NBoard's graph is from Black's side.
                self.send(f"analysis {state.plies} {-score if state.side else score:z.2f}")
            self.send("status")

        self.notify("analysing")
        self.start_search(analyse)

    def _analyse_one(
        self,
        state: "State",
        control: Control,
        lines: int,
        on_report: Callable[["Report"], None] | None = None,
    ) -> "Report":
        from .position import with_endgame_depth

        limits = with_endgame_depth(self._limits, state)
        return self.player.think(
            state, limits, control=control, on_report=on_report, lines=lines, full_strength=True
        )

    @command("learn")
    def _learn(self, _: str) -> None:
        self.send("learned")

    def _send_report(self, state: "State", report: "Report") -> None:
        from .position import search_lines

        self.send(*search_lines(report, state))

    def _send_result(self, state: "State") -> None:
        self.notify(f"the game is over: {state.describe_result()}")
