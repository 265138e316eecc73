"""Drives an external engine over UCI or UGI."""

import contextlib
import itertools
import re
from collections.abc import Mapping

from ...base.errors import InputError, brief, whole_number
from ...games.state import State
from ...search.limits import Limits
from ...search.scores import Score
from ..client import DeclaredOption, Finding, MoveRequest, PonderingClient
from .wire import CHESS960, NOT_FOR_CHESS, colour_letter

_INFO_FIELDS = {
    *("depth", "seldepth", "time", "nodes", "multipv", "score", "wdl", "currmove", "hashfull"),
    *("currmovenumber", "nps", "tbhits", "sbhits", "cpuload", "refutation", "currline"),
}


class UciClient(PonderingClient):
    ponder_hit_command, reply_word = "ponderhit", "bestmove"
    dialect = "uci"

    def handshake(self) -> None:
        self.send(self.dialect)
        offered = []
        for line in self.receive_until(f"{self.dialect}ok"):
            if found := re.match(r"option\s+name\s+(.{1,200}?)\s+type\s+(\S+)(.*)", line):
                offered.append(_declared_option(*found.groups()))
            elif found := re.match(r"id\s+name\s+(.+)", line):
                self.name = found[1]
        if self.name.startswith("anyply ") and "Game" not in (it.name for it in offered):
            offered += map(DeclaredOption, NOT_FOR_CHESS)
        implied = {"uci_chess960": "true"} if self.game.spec == CHESS960 else {}
        if any(option.name.lower() == "game" for option in offered):  # many games, as we have
            implied = {"game": self.game.spec}
        self.offered = offered
        self.takes_unlisted_options = self.name.startswith("anyply ")  # its parameters
        self.send_options(implied | self.options)

    def send_options(self, options: Mapping[str, str]) -> None:
        for name, value in self.settings(options, str.lower, "option"):
            self.send(f"setoption name {name} value {value}")
        self.send("isready")
        for line in self.receive_until("readyok"):
            if line.startswith("info string error: "):
                raise InputError(brief(line.removeprefix("info string error: "), 300))

    def start_game(self, state: State, limits: Limits) -> None:
        first = state.history()[0]
        self._origin = "startpos" if first.position == self.game.start() else f"fen {first.fen}"
        self.send(f"{self.dialect}newgame", "isready")
        self.receive_until("readyok")

    def parse_reply(self, request: MoveRequest, lines: list[str]) -> tuple[Finding, str | None]:
        *reports, last = lines
        after = dict(itertools.pairwise(last.split()))
        move = self.legal_move(request.state, after.get("bestmove", ""))
        score, depth, pv = _last_report(reports)
        return Finding(request.line(move, pv), score, depth, pv=pv), after.get("ponder")

    def send_request(self, request: MoveRequest, moves: str, is_pondering: bool) -> None:
        position = f"position {self._origin}" + (f" moves {moves}" if moves else "")
        own, side = request.limits, request.state.side
        fields = {"depth": own.depth, "nodes": own.nodes, "movetime": _milliseconds(own.movetime)}
        if own.clock is not None:
            other = own if request.opponent.clock is None else request.opponent
            for owner, limits in enumerate((other, own) if side else (own, other)):
                name = f"p{owner + 1}" if self.dialect == "ugi" else colour_letter(self.game, owner)
                fields[f"{name}time"] = _milliseconds(limits.clock)
                fields[f"{name}inc"] = _milliseconds(limits.increment)
            fields["movestogo"] = own.moves_to_go
        given = [f"{name} {value}" for name, value in fields.items() if value is not None]
        self.send(position, " ".join(["go ponder" if is_pondering else "go", *given]))


class UgiClient(UciClient):
    dialect = "ugi"


def _declared_option(name: str, kind: str, details: str) -> DeclaredOption:
    if kind == "spin":
        after = dict(itertools.pairwise(details.split()))
        return DeclaredOption(name, True, after.get("min", ""), after.get("max", ""))
    if kind == "combo":
        choices = re.findall(r"\svar\s+(.+?)(?=\s+(?:var|default)\s|$)", details)
        return DeclaredOption(name, choices=choices)
    return DeclaredOption(name, choices=("true", "false") if kind == "check" else ())


def _milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else max(round(1000 * seconds), 0)


def _last_report(lines: list[str]) -> tuple[Score | None, int, list[str]]:
    """The last score of the first line of play, with its depth; and the last such line."""
    pv: list[str] = []
    for line in reversed(lines):
        words = line.partition(" string ")[0].split()
        after = dict(itertools.pairwise(words))
        if words[:1] != ["info"] or after.get("multipv", "1") != "1":
            continue
        if "pv" in after and not pv:
            rest = words[words.index("pv") + 1 :]
            pv = list(itertools.takewhile(lambda word: word not in _INFO_FIELDS, rest))
        with contextlib.suppress(InputError, KeyError):
            value = whole_number(after[after["score"]], "a score")
            depth = whole_number(after["depth"], "a depth") if "depth" in after else 0
            return Score("mate" if after["score"] == "mate" else "cp", value), depth, pv
    return None, 0, pv
