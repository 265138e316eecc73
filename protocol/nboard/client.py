"""Drives an external Othello engine over the NBoard protocol."""

import itertools
import re
from collections.abc import Mapping

from ...base.errors import InputError, brief
from ...games.game import AnyGame
from ...games.records.othello.ggf import Move, game_text
from ...games.records.record import Record
from ...games.state import State
from ...search.limits import Limits
from ...search.scores import Score
from ..client import Client, Finding, LimitError, MoveRequest

_FULL_DEPTH = 60
_UNLIMITED_CLOCK = "99:00:00"  # engines take a game with no clock for one with no time left


class NBoardClient(Client):
    @classmethod
    def check(cls, game: AnyGame) -> None:
        if game.name != "othello":
            raise InputError(f"the NBoard protocol is for Othello, not for {game.name}")

    def handshake(self) -> None:
        self._pings = itertools.count(1)
        self._depth: int | None = None
        self.send("nboard 2")
        self._synchronise()
        self._is_anyply = self.name == "anyply"
        self.send_options(self.options)

    def send_options(self, options: Mapping[str, str]) -> None:
        verb = "set option" if self._is_anyply else "set"
        for name, value in options.items():
            self.send(f"{verb} {name.replace(' ', '_')} {value}")

    def check_limits(self, limits: Limits) -> str | None:
        if self._is_anyply:
            return None
        if limits.nodes is not None or limits.movetime is not None:
            raise LimitError("the NBoard protocol has no nodes or movetime; use depth or tc")
        if limits.depth is None and limits.clock is None:
            raise LimitError("an NBoard engine needs a limit; give it depth or tc")
        self._set_depth(_FULL_DEPTH if limits.depth is None else limits.depth)
        self._synchronise()  # engines give their name in answer to a depth
        # The protocol has no way to ask whether an engine reads the clock.
        if limits.clock is None or not self.name.lower().startswith("edax"):
            return None
        cause = "Edax ignores the clock over NBoard"
        if limits.depth is None:
            raise LimitError(f"{cause}; give it depth, or start it with -gtp and use proto=gtp")
        return f"{cause}, so only its depth limits it"

    def start_game(self, state: State, limits: Limits) -> None:
        if self._is_anyply:
            self._set_game(State.start(self.game), limits)  # makes it start a new game
            if limits.nodes is not None:
                self.send(f"set nodes {limits.nodes}")
            if limits.movetime is not None:
                self.send(f"set movetime {round(1000 * limits.movetime)}")
            self._set_depth(limits.depth)
        self._set_game(state, limits)
        self._synchronise()

    def request_move(self, request: MoveRequest) -> Finding:
        state = request.state
        if request.limits.clock is not None:
            self._set_game(state, request.limits)  # the only way to say what is on the clock
        for before, played in self.unsent_moves(state):
            self.send(f"move {Move(before.move_text(played))}")
        self.send("go")
        *reports, last = self.receive_until("===")
        move = Move.parse("/".join(last.split()[1:]))  # Edax has spaces for slashes
        depths = re.findall(r"(?m)^search(?: +\S+){3} +([0-9]{1,2})\b", "\n".join(reports))
        lines = re.findall(r"(?m)^search +(\S+)", "\n".join(reports)) or [""]
        pv = [Move.parse(text).text for text in re.findall(r"\w\w", lines[-1])]
        return Finding(
            request.line(self.legal_move(state, move.text), pv),
            None if move.score is None else Score("cp", round(100 * move.score)),
            int(depths[-1]) if depths else 0,
        )

    def _set_depth(self, depth: int | None) -> None:
        if depth != self._depth:  # NTest builds a new player each time
            self._depth = depth
            self.send(f"set depth {depth}")

    def _set_game(self, state: State, limits: Limits) -> None:
        record = Record(state, tags={} if self._is_anyply else {"TI": _UNLIMITED_CLOCK})
        if limits.clock is not None:
            digits = 2 if self._is_anyply else 0  # others read whole seconds only
            left, increment = (_floor(time, digits) for time in (limits.clock, limits.increment))
            record.tags["TI"] = f"{left}/{increment}/0"
            # The clock is TI less the moves' times, so charge each move exactly its increment.
            record.comments = dict.fromkeys(range(state.plies + 1), f"{increment}s")
        self.send(f"set game {game_text(record)}")
        self.known_plies = state.plies

    def _synchronise(self) -> None:
        self.send(f"ping {next(self._pings)}")
        for line in self.receive_until("pong"):
            if line.startswith("status error: "):
                raise InputError(brief(line.removeprefix("status error: "), 300))
            if line.startswith("set myname "):
                self.name = line.removeprefix("set myname ").strip()


def _floor(seconds: float, digits: int) -> str:
    return f"{int(max(seconds, 0) * 10**digits) / 10**digits:.{digits}f}"
