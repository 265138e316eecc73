"""The GTP server, with the commands that every game has."""

from ... import __version__
from ...base.errors import InputError, brief
from ...games.registry import load_game, split_spec
from ...search.control import Control
from ...search.options import find_option
from ..server import Role, command
from . import wire
from .analysis import AnalysisCommands
from .clock import Clock, TimeSettings
from .go_commands import GoCommands
from .gogui import GoGuiCommands

_GAMES = {"go": "go", "othello": "othello", "reversi": "othello"}
_KGS_CLOCKS = {
    "none": "",
    "absolute": "MAIN",
    "byoyomi": "MAIN PERIOD PERIODS",
    "canadian": "MAIN PERIOD STONES",
}


class GtpServer(AnalysisCommands, GoCommands, GoGuiCommands):
    # About the engine. None of these loads a game.

    @command("protocol_version")
    def _protocol_version(self, _: str) -> str:
        return "2"

    @command("name")
    def _name(self, _: str) -> str:
        return "anyply"

    @command("version")
    def _version(self, _: str) -> str:
        return __version__

    @command("known_command")
    def _known_command(self, arguments: str) -> str:
        return str(arguments.lower() in self._offered()).lower()

    @command("list_commands", "help")
    def _list_commands(self, _: str) -> str:
        return "\n".join(self._offered())

    def _offered(self) -> list[str]:
        """The listed commands. In Go, listing `gogui-rules` would make GoGui reset its board."""
        is_go = split_spec(self.option_values["Game"])[0] == "go"
        return sorted(name for name in self.commands if not (is_go and name.startswith("gogui-")))

    @command("list_games")
    def _list_games(self, _: str) -> str:
        return "Go\nOthello"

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
        self._change("Game", spec if split_spec(spec)[0] == name else name)
        self.set_up(None)

    @command("anyply-set_option")
    def _set_option(self, arguments: str) -> None:
        name, *value = arguments.split(maxsplit=1) or [""]
        self._change(find_option(name).name, "".join(value))

    def _change(self, name: str, value: str) -> None:
        if name == "Game" and not self.has_player and "Game" not in self.startup_options:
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

    @command("kgs-time_settings")
    def _kgs_time_settings(self, arguments: str) -> None:
        kind, *rest = arguments.lower().split(maxsplit=1) or [""]
        if kind not in _KGS_CLOCKS:
            raise wire.syntax_error(f"the kind of clock is one of {', '.join(_KGS_CLOCKS)}")
        numbers = wire.words("".join(rest), _KGS_CLOCKS[kind])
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
        self.board.play(self.board.side(colour), vertex)

    @command("genmove", "reg_genmove", role=Role.SEARCH)
    def _genmove(self, arguments: str) -> None:
        side = self.board.side(arguments)
        state, plays = self.board.with_to_move(side), self.request.name == "genmove"

        def think(control: Control) -> None:
            self.reply(self.generate_move(side, state, control, plays=plays))

        self.start_search(think)

    @command("undo")
    def _undo(self, _: str) -> None:
        self.board.undo()

    @command("showboard")
    def _show_board(self, _: str) -> str:
        state = self.board.state
        mover = f"{self.board.colours[state.side]} to move"
        status = "the game is over" if state.is_over else mover
        return f"{status}\n{state.game.draw(state.position)}"

    @command("final_score")
    def _final_score(self, _: str) -> str:
        return self.board.score()


def _settings(main: str, period: str = "0", stones: str = "0") -> TimeSettings | None:
    """A period with no stones to play in it is GTP's way to say that there is no clock."""
    seconds = [max(wire.number(text, "a time"), 0) for text in (main, period)]
    count = max(wire.integer(stones, "the number of stones"), 0)
    return None if seconds[1] and not count else TimeSettings(seconds[0], seconds[1], count)
