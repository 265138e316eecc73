"""The UCI and UGI server. Each command's docstring is its line in `help`."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ... import __version__
from ...base.errors import InputError, brief, whole_number
from ...search.control import Control
from ...search.options import OPTIONS, Option, find_option, is_listed
from ..server import Request, Role, Server, command, names_game
from . import wire

if TYPE_CHECKING:
    from ...games.state import State
    from ...search.player import Player
    from ...search.search import Report

_CLEAR_HASH = Option("Clear Hash", "button", "")
# lichess-bot's own configuration sets this, and it will not start an engine that does not list it.
_SYZYGY_PATH = Option("SyzygyPath", "string", "<empty>")
_OPTIONS = (*OPTIONS, _CLEAR_HASH, _SYZYGY_PATH)


class UciServer(Server):
    title = "UCI or UGI"
    other_games = ("chess",)
    unknown_command = "unknown command '{}'; try help"
    has_controller = False

    def __init__(self, write: Callable[[str], None], options: Mapping[str, str]) -> None:
        super().__init__(write, options)
        self._handshake = ""
        self._state: State | None = None  # None for the start position
        self._position_failed = False
        self._options_sent: dict[str, str] = {}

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

    @property
    def _is_game_chosen(self) -> bool:
        is_named = "Game" in self.startup_options or "Game" in self._options_sent
        return is_named or (self._handshake != "" and self.has_player)

    def split(self, text: str) -> tuple[str, str] | None:
        """As UCI specifies, unknown words before a command are skipped."""
        parts = super().split(text)
        if parts and parts[0] not in self.commands:
            for word in re.finditer(r"\S+", text):
                if word[0].startswith("#"):
                    break
                # After a misspelt `position`, `moves` is no command.
                if word[0].lower() in self.commands and word[0].lower() != "moves":
                    return super().split(text[word.start() :])
        return parts

    def role_of(self, name: str) -> Role:
        changes_game = name == "uci" and not self._is_game_chosen
        return Role.QUEUED if changes_game else super().role_of(name)

    def execute(self, request: Request) -> None:
        head = request.line.text.removesuffix(request.arguments)
        self._warn_ignored(head.split()[:-1])
        super().execute(request)

    def _warn_ignored(self, ignored: Sequence[str]) -> None:
        if ignored:
            self.notify(f"warning: ignoring '{brief(' '.join(ignored))}'; try help")

    def notify(self, message: str) -> None:
        self.send("info string " + " ".join(message.splitlines()))

    def report_error(self, request: Request, message: str) -> None:
        self.notify(f"error: {message}")
        if request.name == "position":
            self._position_failed = True  # or `go` would answer for an older board
        elif request.name == "go":
            self._send_no_move(request.arguments)
        elif request.name == "isready":
            self.send("readyok")

    def _send_no_move(self, arguments: str) -> None:
        words = wire.words_of(arguments.lower())
        self.send_no_move("bestmove (none)", "infinite" in words, "ponder" in words)

    @command("uci", "ugi", role=Role.QUERY)
    def _identify(self, _: str) -> None:
        """uci | ugi: the engine's name and options"""
        if self.request.name == "uci" and not self._is_game_chosen:
            self._choose_chess()
        self._handshake, self.has_controller = self.request.name, True
        values = self.startup_options | self.option_values
        is_for_chess = self._handshake == "uci" and names_game(values["Game"], "chess")
        hidden = wire.NOT_FOR_CHESS if is_for_chess else (_SYZYGY_PATH.name,)
        listed = [option for option in _OPTIONS if option.name not in hidden]
        # Other arenas and tuners send only options that are listed.
        listed += [find_option(name) for name in self.startup_options if not is_listed(name)]
        self.send(
            f"id name anyply {__version__}",
            "id author the anyply developers",
            *(
                wire.option_line(option, values.get(option.name, option.default))
                for option in listed
            ),
            f"{self._handshake}ok",
        )
        self.import_player()

    def _choose_chess(self) -> None:
        """Switch to chess, and apply again the options that were sent before `uci`."""
        self.startup_options["Game"] = "chess"
        if self.has_player:
            del self.player
        for name, value in self._options_sent.items():
            with self.reporting_errors(self.request):
                self.player.set_option(name, value)
                self._choose_variant(self.player)

    @command("isready", role=Role.QUERY)
    def _get_ready(self, _: str) -> None:
        """isready: answers readyok"""
        self.get_ready()
        self.send("readyok")

    @command("setoption")
    def _set_option(self, arguments: str) -> None:
        """setoption name NAME value VALUE: change an option"""
        name, value, ignored = wire.parse_setoption(arguments)
        self._warn_ignored(ignored)
        option = find_option(name, _OPTIONS)
        if option == _CLEAR_HASH:
            if self.has_player:
                self.player.search.new_game()
        elif option == _SYZYGY_PATH:
            if value:
                self.notify("warning: Syzygy tables are not read; the option Tables takes anyply's")
        else:
            self._set_player_option(option, option.normalise(value))

    def _set_player_option(self, option: Option, value: str) -> None:
        if option.name != "Game":  # kept even if refused, since it may suit chess
            self._options_sent[option.name] = value
        self.player.set_option(option.name, value)
        self._options_sent[option.name] = value
        if option.name in ("Game", "UCI_Chess960"):
            self._choose_variant(self.player)

    def new_player(self, game: str) -> "Player":
        player = super().new_player(game)
        self._choose_variant(player)
        return player

    def _choose_variant(self, player: "Player") -> None:
        """Chess is Chess960 while UCI_Chess960 is on. Otherwise it is as Game says."""
        if player.game.name == "chess":
            named = (self.startup_options | self._options_sent)["Game"]
            is_960 = player.options["UCI_Chess960"] == "true"
            player.set_option("Game", wire.CHESS960 if is_960 else named)

    @command("ucinewgame", "uginewgame")
    def _new_game(self, _: str) -> None:
        """ucinewgame | uginewgame: forget what was searched, and go to the start position"""
        self.player.new_game()
        self._state, self._position_failed = None, False

    @command("position")
    def _set_position(self, arguments: str) -> None:
        """position startpos | fen F [moves M ...]: set the board"""
        game = self.player.game
        fen, moves, ignored = wire.parse_position(arguments, game)
        with self.suggesting_game(fen):
            self.state = self.replayer.state_after(game, fen, moves)
        self._warn_ignored(ignored)

    @contextlib.contextmanager
    def suggesting_game(self, fen: str | None = None) -> Iterator[None]:
        """Add the game in use to an error, if the sender may have meant another game."""
        try:
            yield
        except InputError as error:
            game = self.player.game
            other = wire.game_of_fen(fen, game) if fen else None
            if not other and not self._is_game_chosen:
                other = "chess"
            if not other:
                raise
            raise InputError(
                f"{error}; the game is {game.name}: for {other}, start with --game {other}"
            ) from None

    @command("go", role=Role.SEARCH)
    def _go(self, arguments: str) -> None:
        """go [depth N] [nodes N] [movetime MS] [wtime MS btime MS ...] [infinite]: search"""
        state = self.state
        limits, pondering, ignored = wire.parse_go(arguments, state)
        self._warn_ignored(ignored)
        shows_wdl = self.player.options["UCI_ShowWDL"] == "true"
        if state.is_over:
            self.send(wire.final_info_line(state, shows_wdl))
            self.notify(f"the game is over: {state.describe_result()}")
            self._send_no_move(arguments)
            return

        def send_info(report: "Report") -> None:
            self.send(*wire.info_lines(report, state, self.player.wdl if shows_wdl else None))

        def think(control: Control) -> None:
            report = self.think(state, limits, control, send_info)
            # Some UGI match runners hang on a ponder move, and an extra turn leaves none to expect.
            is_wanted = self._handshake == "uci" or self.player.options["Ponder"] == "true"
            has_reply = is_wanted and state.play(report.move).side != state.side
            moves = state.line_text(report.line.moves[: 2 if has_reply else 1])
            self.send("bestmove " + " ponder ".join(moves))

        self.start_search(think, infinite=limits.infinite, pondering=pondering)

    @command("stop", role=Role.STOP)
    def _stop(self, _: str) -> None:
        """stop: end the search, with its bestmove"""

    @command("ponderhit", role=Role.CONTROL)
    def _ponder_hit(self, _: str) -> None:
        """ponderhit: the expected move was played"""
        if self.task:
            self.task.control.ponder_hit()

    @command("query", role=Role.QUERY)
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

    @command("debug", "register", role=Role.QUERY)
    def _ignore(self, _: str) -> None:
        pass

    @command("quit", "exit", role=Role.QUIT)
    def _quit(self, _: str) -> None:
        """quit | exit: leave"""

    # These are not standard. They are for a person at a terminal.

    @command("d", "board", role=Role.QUERY)
    def _draw(self, _: str) -> None:
        """d | board: draw the board"""
        state = self.state
        game = state.game
        status = state.describe_result() if state.result else f"{game.sides[state.side]} to move"
        self.send(game.draw(state.position), status, f"fen: {state.fen}")

    @command("moves", role=Role.QUERY)
    def _list_moves(self, _: str) -> None:
        """moves: list the legal moves"""
        state = self.state
        legal = [] if state.is_over else state.legal_moves
        self.send(" ".join(["moves:", *map(state.move_text, legal)]))

    @command("move")
    def _move(self, arguments: str) -> None:
        """move M ...: play on the current board"""
        if not (texts := wire.words_of(arguments)):
            raise InputError("move needs a move; see moves")
        state = self.state
        with self.suggesting_game():
            self.state = state.after(texts, state.plies + 1)

    @command("undo")
    def _undo(self, _: str) -> None:
        """undo: take the last move back"""
        if (previous := self.state.previous) is None:
            raise InputError("there is no move to undo")
        self.state = previous

    @command("eval")
    def _evaluate(self, _: str) -> None:
        """eval: the evaluator's score for the side to move, in hundredths"""
        self.send(f"eval: {self.player.evaluate(self.state)}")

    @command("perft", role=Role.SEARCH)
    def _perft(self, arguments: str) -> None:
        """perft N: count the positions N plies ahead"""
        from ...games.checks.perft import Perft

        state, depth = self.state, whole_number(" ".join(wire.words_of(arguments)), "perft's depth")
        perft = Perft(state.game)

        def count(control: Control) -> None:
            control.on_halt(perft.halt)
            self.player.wait_for([perft.call], control=control)
            total = 0 if depth else 1
            for move, leaves in perft.divide(state, depth) if depth else ():
                self.send(f"{state.move_text(move)}: {leaves}")
                total += leaves
            self.send("info string perft was stopped" if control.halted else f"nodes: {total}")

        self.start_search(count)

    @command("bench", role=Role.SEARCH)
    def _bench(self, arguments: str) -> None:
        """bench [DEPTH]: search fixed positions, for the node count and the speed"""
        from ...search.bench import BenchResult, bench_reports

        words = wire.words_of(arguments)
        depth = whole_number(" ".join(words), "bench's depth") if words else None

        def measure(control: Control) -> None:
            reports = list(bench_reports(self.player, control, depth))
            if control.stopped:
                self.notify("bench was stopped")
                return
            total = BenchResult.of(reports)
            if visits := sum(report.lines[0].visits for report in reports):
                self.send(f"best moves' visits: {visits}")  # the count of playouts is fixed
            self.send(f"nodes: {total.nodes}", f"nodes/s: {total.nps}")

        self.start_search(measure)

    @command("help", role=Role.QUERY)
    def _help(self, _: str) -> None:
        """help: this list"""
        texts = dict.fromkeys(known.run.__doc__ for known in self.commands.values())
        rows = [text.split(": ", 1) for text in texts if text]
        self.send(*(f"  {usage}\n      {meaning}" for usage, meaning in rows))
