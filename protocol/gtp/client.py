"""Drives an external engine over GTP, using only commands that every engine accepts."""

import contextlib
import math
import re
from collections.abc import Mapping

from ...base.errors import InputError, brief
from ...evaluators.wdl import Wdl
from ...games.game import part_of
from ...games.state import HistoryRules, State
from ...search.limits import Limits
from ...search.scores import Score
from ..client import Client, Finding, LimitError, MoveRequest
from ..process import EngineError
from .wire import colours_of, limits_text

_GTP_GAMES = ("go", "othello")  # those that other engines play


class _GtpError(EngineError):
    pass


class GtpClient(Client):
    def handshake(self) -> None:
        self._commands = set(self._command("list_commands").split())
        self._is_anyply = "anyply-limits" in self._commands
        with contextlib.suppress(_GtpError):
            self.name = " ".join(self._command("name").split())
            self.name = " ".join([self.name, *self._command("version").split()])
        name = self.game.name
        if self._is_anyply:
            self.send_options({"Game": self.game.spec} | self.options)
            return
        if name not in _GTP_GAMES:
            raise InputError(f"other engines play only Go and Othello over GTP, not {name}")
        if name == "othello" and "set_game" in self._commands:
            self._configure("set_game Othello")
        self.send_options(self.options)

    def send_options(self, options: Mapping[str, str]) -> None:
        for option, value in options.items():
            if self._is_anyply:
                self._configure(f"anyply-set_option {option.replace(' ', '_')} {value}")
            else:  # GTP has none, but GNU Go has `level 5`
                self._configure(f"{option} {value}")

    def send_first_line(self, line: str) -> None:
        self._configure(line)

    def check_limits(self, limits: Limits) -> str | None:
        if self._is_anyply:
            return None
        if limits.depth is not None or limits.nodes is not None:
            raise LimitError("GTP has no depth or nodes; set the engine's level in its cmd")
        if limits.clock is not None:
            if not self._commands & {"time_settings", "time_left"}:
                return "it has no time commands, so it is not told its tc; set its level in its cmd"
            if limits.movetime is not None:
                return "GTP has no movetime within a clock, so it is told only its tc"
        elif limits.movetime is not None:
            if "time_settings" not in self._commands:
                return "it has no time_settings, so it is not told its movetime; set its level"
            if (seconds := _whole_seconds(limits.movetime)) != limits.movetime:
                return f"GTP counts whole seconds, so it is told movetime={1000 * seconds}"
        return None

    def start_game(self, state: State, limits: Limits) -> None:
        board, first = self.game.board, state.history()[0]
        if board and self.game.name in _GTP_GAMES:
            self._configure(f"boardsize {board.rows}")
        self._configure("clear_board")
        if (komi := getattr(self.game, "komi", None)) is not None:
            self._configure(f"komi {komi}")
        if first.position != self.game.start() or getattr(self.game, "handicap", 0):
            self._set_position(first)
        if not self._is_anyply and "time_settings" in self._commands:
            if limits.clock is not None:
                self._configure(f"time_settings {math.ceil(limits.clock)} 0 0")
            elif limits.movetime is not None:
                # Byo-yomi of one move. Edax takes a move's time from the main time, so that is
                # set too wherever `time_left` can tell other engines that it is used up.
                seconds = _whole_seconds(limits.movetime)
                main = seconds if "time_left" in self._commands else 0
                self._configure(f"time_settings {main} {seconds} 1")
        self._send_new_moves(state)

    def _set_position(self, state: State) -> None:
        game = self.game
        if self._is_anyply:
            self._configure(f"anyply-set_option Game {game.spec}")  # boardsize dropped any handicap
            self._configure(f"anyply-position {state.fen}")
        elif game.name == "go" and game.board:
            stones = list(game.board.occupants(game.planes(state.position)))
            if getattr(game, "compensation", 0) and state.position == game.start():
                # Only with this command does the engine count White's handicap compensation.
                self._configure(f"set_free_handicap {' '.join(cell.name for cell, _, _ in stones)}")
                return
            for cell, side, _ in stones:
                self._configure(f"play {colours_of(game)[side]} {cell.name}")
        else:
            raise InputError("GTP cannot set up an Othello board; give the openings as moves")

    def request_move(self, request: MoveRequest) -> Finding:
        state, limits = request.state, request.limits
        colour = colours_of(self.game)[state.side]
        self._send_new_moves(state)
        if self._is_anyply:
            self._command(f"anyply-limits {limits_text(limits)}")
        elif limits.clock is not None and "time_left" in self._commands:
            self._command(f"time_left {colour} {max(int(limits.clock), 0)} 0")
        elif limits.movetime is not None and self._commands >= {"time_settings", "time_left"}:
            self._command(f"time_left {colour} {_whole_seconds(limits.movetime)} 1")
        self.known_plies += 1  # the engine plays its own move
        if request.is_analysis and "lz-genmove_analyze" in self._commands:
            return self._analysed_move(request, colour)
        text = self._command(f"genmove {colour}")
        if text.lower() == "pass" and self._must_clean_up:
            self._command("undo")
            text = self._command(f"kgs-genmove_cleanup {colour}")
        return Finding(() if text.lower() == "resign" else (self.legal_move(state, text),))

    @property
    def _must_clean_up(self) -> bool:
        """Under area scoring a match takes every stone as alive, which others do not expect."""
        if self._is_anyply or part_of(self.game, HistoryRules).is_decided_by_count():
            return False
        return self.game.name == "go" and self._commands >= {"undo", "kgs-genmove_cleanup"}

    def _analysed_move(self, request: MoveRequest, colour: str) -> Finding:
        """Leela Zero's command, which KataGo has too. Its best line holds even if it resigns."""
        reply = self._command(f"lz-genmove_analyze {colour} 10")
        best = r"(?m)^info move \S+ .*?\bwinrate ([0-9]{1,5})\b.*?\bpv (.+?)(?: info .*)?$"
        if not (found := re.findall(best, reply)):
            return Finding((self.legal_move(request.state, (reply.split() or [""])[-1]),))
        chance, pv = int(found[-1][0]) / 10_000, found[-1][1].split()
        score = Score("cp", Wdl.unfitted(self.game.clear_lead).score_at(chance))
        return Finding(request.line(self.legal_move(request.state, pv[0]), pv), score)

    def _send_new_moves(self, state: State) -> None:
        for before, move in self.unsent_moves(state):
            # Othello engines refuse a pass: the same colour simply moves again.
            if self.game.name == "go" or not before.must_pass:
                colour = colours_of(self.game)[before.side]
                self._command(f"play {colour} {before.move_text(move)}")

    def _configure(self, line: str) -> None:
        try:
            self._command(line)
        except _GtpError as error:
            raise InputError(f"the engine {error}") from None

    def _command(self, line: str) -> str:
        self.send(line)
        while not (first := self.receive()).startswith(("=", "?")):
            pass  # a banner, or a stray blank line
        lines = [first[1:]]
        while more := self.receive():
            lines = [*lines[:1], *lines[1:][-1000:], more]
        text = "\n".join(lines).strip()
        if first[0] == "?":
            raise _GtpError(f"refused '{brief(line)}': {brief(text, 300)}")
        return text


def _whole_seconds(movetime: float) -> int:
    return max(int(movetime), 1)
