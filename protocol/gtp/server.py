"""The GTP server. It loads a game, and the modules that need one, only once a command does."""

import contextlib
import json
import re
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ... import __version__
from ...base.errors import InputError, brief
from ...search.control import Control
from ...search.limits import Limits
from ...search.options import find_option
from ..server import Request, Role, Server, command, names_game
from . import rule_sets, wire
from .clock import Clock, TimeSettings

if TYPE_CHECKING:
    from ...games.board import Board
    from ...games.state import State
    from ...search.search import Report
    from .analysis import LiveAnalysis
    from .board import GoBoard, GtpBoard

_GAMES = {"go": "go", "othello": "othello", "reversi": "othello"}
_FACTS = {"protocol_version": "2", "version": __version__, "list_games": "Go\nOthello"}
_CLOCKS = {
    "none": "",
    "absolute": "MAIN",
    "byoyomi": "MAIN PERIOD PERIODS",
    "canadian": "MAIN PERIOD STONES",
    "fischer": "MAIN INCREMENT",
}
_KATA_NO_LIMIT = 2**50
_KATA_ALWAYS_ZERO = ("playoutDoublingAdvantage", "analysisWideRootNoise")
_RAW_NODES = 256  # kata-raw-nn should answer at once


class GtpServer(Server):
    title = "GTP"
    default_game = "go"
    other_games = ("othello",)
    unknown_command = "unknown command: '{}' is not in list_commands"
    role_of_unknown = Role.QUEUED  # replies come in the order of the commands

    def __init__(self, write: Callable[[str], None], options: Mapping[str, str]) -> None:
        super().__init__(write, options)
        self.clocks = Clock(), Clock()
        self.limits = Limits()
        self._kata_limits = {"maxVisits": _KATA_NO_LIMIT, "maxPlayouts": _KATA_NO_LIMIT}
        self.last_error = ""
        self._board: GtpBoard | None = None
        self._reply_is_open = False
        # A board has no variations, so `printsgf` must never replace one of these.
        self._loaded_files: tuple[str, ...] = ()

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
        from .board import new_board

        self._board = new_board(self.player.game, fen)

    def split(self, text: str) -> tuple[str, str] | None:
        number, name, arguments = wire.split_command(text)
        return (name, arguments) if number or name else None

    def execute(self, request: Request) -> None:
        """A command returns its reply. A search sends its own, when it ends."""
        text = super().execute(request)
        if request.role != Role.SEARCH:
            self.reply(text or "")

    def reply(self, text: str = "", mark: str = "=") -> None:
        """Send a reply, or finish an open one. Blank lines would end it, so are dropped."""
        first, *others = text.split("\n")
        head = first if self._reply_is_open else self._head(mark) + first
        self._reply_is_open = False
        self.send(*filter(str.strip, [head, *others]), "")

    def _head(self, mark: str) -> str:
        """No command runs during a search, so a reply is always to the last one."""
        number, _, _ = wire.split_command(self.request.line.text)
        return f"{mark}{number} "

    def report_error(self, request: Request, message: str) -> None:
        self.last_error = message
        standard = message.partition(":")[0]
        self.reply(standard if standard in wire.STANDARD_ERRORS else message, "?")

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
    ) -> str:
        """Search, and return a vertex, `pass` or `resign`. Only reg_genmove does not play it."""
        began, choice = control.began, "pass"
        if not state.is_over:
            limits = replace(self.clocks[side].applied_to(self.limits), searchmoves=candidates)
            report = self.think(state, limits, control, on_report, lines)
            threshold = int(self.player.options["Resign"]) / 100
            resigns = self.board.should_resign(side, report, threshold)
            choice = "resign" if resigns else wire.vertex(state, report.move)
        if self.request.name != "reg_genmove":
            self.clocks[side].spend(time.monotonic() - began)
            if choice != "resign":
                self.board = self.board.played(side, choice)
        return choice

    # About the engine. None of these loads a game.

    @command(*_FACTS)
    def _tell(self, _: str) -> str:
        return _FACTS[self.request.name]

    @command("name")
    def _name(self, _: str) -> str:
        return self.option_values["GTP_Name"]

    @command("known_command")
    def _known_command(self, arguments: str) -> str:
        return str(arguments.lower() in self._offered()).lower()

    @command("list_commands", "help")
    def _list_commands(self, _: str) -> str:
        return "\n".join(self._offered())

    def _offered(self) -> list[str]:
        """The listed commands. In Go, listing `gogui-rules` would make GoGui reset its board."""
        is_go = names_game(self.option_values["Game"], "go")
        return sorted(name for name in self.commands if not (is_go and name.startswith("gogui-")))

    @command("anyply-why")
    def _why(self, _: str) -> str:
        return self.last_error

    # Setting up.

    @command("set_game")
    def _set_game(self, arguments: str) -> None:
        name = _GAMES.get(arguments.lower())
        if name is None:
            raise InputError(f"unsupported game '{brief(arguments)}'; see list_games")
        spec = self.startup_options.get("Game", name)
        self._change("Game", spec if names_game(spec, name) else name)
        self.set_up(None)

    @command("anyply-set_option")
    def _set_option(self, arguments: str) -> None:
        name, *value = arguments.split(maxsplit=1) or [""]
        self._change(find_option(name).name, "".join(value))

    def _change(self, name: str, value: str) -> None:
        if name == "Game" and not self.has_player and "Game" not in self.startup_options:
            from ...games.registry import load_game

            # Load this game directly, since the command line's options may not suit Go.
            game = load_game(value, trusted=False)
            self.player = self.new_player(game.spec)
        else:
            self.player.set_option(name, value)

    @command("anyply-options")
    def _list_options(self, _: str) -> str:
        rows = self.player.options.items()
        return "\n".join(f"{name.replace(' ', '_')} {value}" for name, value in rows)

    @command("boardsize")
    def _board_size(self, arguments: str) -> None:
        self.board = self.board.resized(wire.integer(arguments, "the size"))

    @command("komi")
    def _komi(self, arguments: str) -> None:
        self.board = self.board.with_komi(wire.number(arguments, "the komi"))

    @command("clear_board")
    def _clear_board(self, _: str) -> None:
        self.get_ready()
        self.board = self.board.cleared()
        self.player.new_game()
        self._set_clocks(self.clocks[0].settings)

    @command("clear_cache")
    def _clear_cache(self, _: str) -> None:
        self.player.search.new_game()

    @command("kata-get-param")
    def _get_parameter(self, name: str) -> str:
        values = {"numSearchThreads": self.option_values["Threads"], **self._kata_limits}
        values |= dict.fromkeys(_KATA_ALWAYS_ZERO, 0)
        if name not in values:
            raise InputError(f"unknown parameter '{brief(name)}'; there are {', '.join(values)}")
        return str(values[name])

    @command("kata-set-param")
    def _set_parameter(self, arguments: str) -> None:
        name, value = wire.words(arguments, "NAME VALUE")
        self._get_parameter(name)
        if name == "numSearchThreads":
            self._change("Threads", value)
        elif name in self._kata_limits:
            self._kata_limits[name] = wire.integer(value, name)
            nodes = min(self._kata_limits.values())
            self.limits = replace(self.limits, nodes=nodes if nodes < _KATA_NO_LIMIT else None)
        elif wire.number(value, name) != 0:
            raise InputError(f"{name} can only be 0")

    @command("anyply-position")
    def _position(self, arguments: str) -> str:
        if arguments:
            self.set_up(arguments)
            return ""
        return self.board.state.fen

    # Time.

    @command("time_settings")
    def _time_settings(self, arguments: str) -> None:
        self._set_clocks(_settings(*wire.words(arguments, "MAIN PERIOD STONES")))

    @command("kgs-time_settings", "kata-time_settings")
    def _named_time_settings(self, arguments: str) -> None:
        kind, *rest = arguments.lower().split(maxsplit=1) or [""]
        if kind not in _CLOCKS:
            raise wire.syntax_error(f"the kind of clock is one of {', '.join(_CLOCKS)}")
        numbers = wire.words("".join(rest), _CLOCKS[kind])
        if kind == "fischer":
            main, increment = map(_seconds, numbers)
            self._set_clocks(TimeSettings(main, increment=increment))
            return
        settings = _settings(*numbers) if numbers else None
        if settings and kind == "byoyomi":
            settings = settings._replace(stones=1, is_japanese=True)
        self._set_clocks(settings)

    def _set_clocks(self, settings: TimeSettings | None) -> None:
        self.clocks = Clock(settings), Clock(settings)

    @command("time_left")
    def _time_left(self, arguments: str) -> None:
        colour, seconds, stones = wire.words(arguments, "COLOUR SECONDS STONES")
        clock = self.clocks[self.board.side(colour)]
        clock.set(wire.number(seconds, "the time"), wire.integer(stones, "the number of stones"))

    @command("anyply-limits")
    def _limits(self, arguments: str) -> None:
        self.limits = wire.parse_limits(arguments)

    # Playing.

    @command("play")
    def _play(self, arguments: str) -> None:
        colour, vertex = wire.words(arguments, "COLOUR VERTEX")
        self.board = self.board.played(self.board.side(colour), vertex)

    @command("genmove", "reg_genmove", role=Role.SEARCH)
    def _genmove(self, arguments: str) -> None:
        side = self.board.side(arguments)
        state = self.board.with_to_move(side)
        self.start_search(lambda control: self.reply(self.generate_move(side, state, control)))

    @command("undo")
    def _undo(self, _: str) -> None:
        self.board = self.board.undone()

    @command("showboard")
    def _show_board(self, _: str) -> str:
        state = self.board.state
        mover = f"{self.board.colours[state.side]} to move"
        status = "the game is over" if state.is_over else mover
        return f"{status}\n{state.game.draw(state.position)}"

    @command("final_score")
    def _final_score(self, _: str) -> str:
        return self.board.score(self.notify)

    # Leela Zero's and KataGo's analysis, which Go GUIs show on the board.

    @command("lz-analyze", "kata-analyze", role=Role.SEARCH)
    def _analyse(self, arguments: str) -> None:
        analysis = self._open_analysis(arguments)
        state, limits = analysis.state, Limits(infinite=True, searchmoves=analysis.candidates)

        def analyse(control: Control) -> None:
            # If it is stopped while the compiler is still running, it reports nothing.
            if not state.is_over and self.player.prepare(control=control):
                with analysis.streaming(self.send, control) as show:
                    self.think(state, limits, control, show, analysis.lines, full_strength=True)
            control.finish(infinite=True)
            self.reply()

        self.start_search(analyse, stops_on_input=True)

    @command("lz-genmove_analyze", "kata-genmove_analyze", role=Role.SEARCH)
    def _analyse_and_move(self, arguments: str) -> None:
        analysis = self._open_analysis(arguments)
        side, state, candidates = analysis.side, analysis.state, analysis.candidates
        lines = None if self.player.search.has_depth else analysis.lines  # they cost depth

        def think(control: Control) -> None:
            with analysis.streaming(self.send, control) as on_report:
                choice = self.generate_move(side, state, control, candidates, on_report, lines)
            self.reply(f"play {choice}")

        self.start_search(think)

    def _open_analysis(self, arguments: str) -> "LiveAnalysis":
        from .analysis import LiveAnalysis

        analysis = LiveAnalysis(self.request.name, arguments, self.board, self.player)
        self._reply_is_open = True
        self.send(self._head("="))
        return analysis

    @command("stop")
    def _stop(self, _: str) -> None:
        """KataGo's command, with which GUIs end an analysis. Its arrival has done that."""

    # For Go alone.

    @property
    def _go_board(self) -> "GoBoard":
        from .board import GoBoard

        if not isinstance(self.board, GoBoard):
            raise InputError(f"{self.request.name} is for Go, not for {self.board.game.name}")
        return self.board

    @command("fixed_handicap", "place_free_handicap")
    def _place_handicap(self, arguments: str) -> str:
        count = wire.integer(arguments, "the number of stones")
        is_fixed = self.request.name == "fixed_handicap"
        self.board, vertices = self._go_board.place_handicap(count, is_fixed)
        return vertices

    @command("set_free_handicap")
    def _set_handicap(self, arguments: str) -> None:
        self.board = self._go_board.set_handicap(arguments.split())

    @command("final_status_list")
    def _final_status_list(self, arguments: str) -> str:
        return self._go_board.points_with_status(arguments.lower())

    @command("loadsgf")
    def _load(self, arguments: str) -> None:
        found = re.fullmatch(r"(.+?)(?:\s([0-9]{1,9}))?", arguments)
        if not found:
            raise wire.syntax_error("write loadsgf FILE, then perhaps a move's number")
        file, number = found[1].strip(), found[2]
        move_limit = max(int(number) - 1, 0) if number else None
        self.board = self._go_board.loaded(file, move_limit, self.notify)
        self._loaded_files = (*self._loaded_files[-99:], file)

    @command("printsgf")
    def _print(self, arguments: str) -> str:
        return self._go_board.sgf(arguments, self._loaded_files)

    @command("kgs-rules")
    def _kgs_rules(self, arguments: str) -> None:
        self.board = self._go_board.with_parameters(**rule_sets.from_kgs(arguments))

    @command("kata-set-rules")
    def _set_rules(self, arguments: str) -> None:
        board = self._go_board
        self.board = board.with_parameters(**rule_sets.from_kata(arguments, board.game))

    @command("kata-get-rules")
    def _get_rules(self, _: str) -> str:
        return json.dumps(rule_sets.kata_fields(self._go_board.game), separators=(",", ":"))

    @command("kata-raw-nn", role=Role.SEARCH)
    def _first_impression(self, arguments: str) -> None:
        """LizzieYzy's heat map and its count of territory. A short search stands in for the net."""
        from .analysis import raw_evaluation

        if not re.fullmatch("[0-7]", arguments):
            raise wire.syntax_error("the symmetry is a number from 0 to 7")
        state = self._go_board.with_to_move(self.board.state.side)
        limits, lines = Limits(nodes=_RAW_NODES), len(state.legal_moves)

        def think(control: Control) -> None:
            report = self.think(state, limits, control, lines=lines, full_strength=True)
            self.reply(f"symmetry {arguments}\n{raw_evaluation(state, report, self.player)}")

        self.start_search(think)

    @command("kgs-genmove_cleanup", role=Role.SEARCH)
    def _clean_up(self, arguments: str) -> None:
        """Like genmove, but it does not pass while the opponent has dead stones on the board."""
        from ...games.go.closing import cleanup_moves

        side = self._go_board.side(arguments)
        state = self.board.with_to_move(side)

        def think(control: Control) -> None:
            self.reply(self.generate_move(side, state, control, tuple(cleanup_moves(state))))

        self.start_search(think)

    # With these, GoGui lets the engine referee a game that is not Go.

    @property
    def _grid(self) -> "Board":
        game = self.board.game
        if game.board is None:
            raise InputError(f"{game.name} has no board")
        return game.board

    @command("gogui-rules_game_id")
    def _game_id(self, _: str) -> str:
        return self.board.game.name.capitalize()

    @command("gogui-rules_board_size")
    def _rules_board_size(self, _: str) -> str:
        return str(max(self._grid.rows, self._grid.columns))

    @command("gogui-rules_board")
    def _rows(self, _: str) -> str:
        board, state = self._grid, self.board.state
        rows = [["."] * board.columns for _ in range(board.rows)]
        for cell, side, _piece in board.occupants(state.game.planes(state.position)):
            rows[cell.row][cell.column] = "X" if self.board.colours[side] == "black" else "O"
        if board.row_labels[:1] == ("1",):  # GoGui has row 1 at the bottom
            rows.reverse()
        return "\n".join(map("".join, rows))

    @command("gogui-rules_legal_moves")
    def _legal_moves(self, _: str) -> str:
        state = self.board.state
        legal = [] if state.is_over else state.legal_moves
        return " ".join(wire.vertex(state, move) for move in legal)

    @command("gogui-rules_side_to_move")
    def _side_to_move(self, _: str) -> str:
        return self.board.colours[self.board.state.side]

    @command("gogui-rules_final_result")
    def _final_result(self, _: str) -> str:
        state = self.board.state
        return state.describe_result(state.final_result).capitalize()


def _seconds(text: str) -> float:
    return max(wire.number(text, "a time"), 0)


def _settings(main: str, period: str = "0", stones: str = "0") -> TimeSettings | None:
    """A period with no stones to play in it is GTP's way to say that there is no clock."""
    main_time, period_time = _seconds(main), _seconds(period)
    count = max(wire.integer(stones, "the number of stones"), 0)
    return None if period_time and not count else TimeSettings(main_time, period_time, count)
