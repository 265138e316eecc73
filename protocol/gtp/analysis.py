"""Leela Zero's analysis commands, which Sabaki and Lizzie show on the board."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...base.errors import brief
from ...search.control import Control
from ...search.limits import Limits
from ..server import Role, command
from . import wire
from .session import GtpSession

if TYPE_CHECKING:
    from ...evaluators.wdl import Wdl
    from ...games.state import State
    from ...search.search import Report

_LINES = 12  # unless MultiPV asks for more
_SHORTEST_INTERVAL = 0.05


class AnalyzeArguments(NamedTuple):
    side: int
    state: "State"
    interval: float
    candidates: tuple[int, ...]


class AnalysisCommands(GtpSession):
    @command("lz-analyze", role=Role.SEARCH)
    def _analyse(self, arguments: str) -> None:
        _, state, interval, candidates = self._parse_arguments(arguments)

        def analyse(control: Control) -> None:
            # If it is stopped while the compiler is still running, it reports nothing.
            if not state.is_over and self.player.prepare(control=control):
                with self._streaming(state, interval) as on_report:
                    self.player.think(
                        state,
                        Limits(infinite=True, searchmoves=candidates),
                        control=control,
                        on_report=on_report,
                        lines=max(_LINES, int(self.player.options["MultiPV"])),
                        full_strength=True,
                    )
            control.finish(infinite=True)
            self.reply()

        self.open_reply()
        self.start_search(analyse, stops_on_input=True)

    @command("lz-genmove_analyze", role=Role.SEARCH)
    def _analyse_and_move(self, arguments: str) -> None:
        side, state, interval, candidates = self._parse_arguments(arguments)
        lines = None if self.player.search.has_depth else _LINES  # MultiPV costs alpha-beta depth

        def think(control: Control) -> None:
            with self._streaming(state, interval) as on_report:
                choice = self.generate_move(side, state, control, candidates, on_report, lines)
            self.reply(f"play {choice}")

        self.open_reply()
        self.start_search(think)

    def _parse_arguments(self, arguments: str) -> AnalyzeArguments:
        """`[COLOUR] [[interval] CENTISECONDS] [avoid|allow COLOUR VERTEX,... PLIES]...`"""
        board, words = self.board, arguments.lower().split()
        side = board.side(words.pop(0)) if words and words[0] in wire.COLOURS else board.state.side
        state, interval, rest = board.with_to_move(side), 1.0, iter(words)
        named: dict[str, set[str]] = {"avoid": set(), "allow": set()}
        for word in rest:
            if word in named:
                owner, vertices = board.side(next(rest, "")), next(rest, "").split(",")
                if wire.integer(next(rest, ""), "the number of plies") > 0 and owner == side:
                    named[word].update(vertices)
            elif word == "minmoves":
                wire.integer(next(rest, ""), word)
            elif word == "interval" or word.isdigit():
                interval = wire.integer(word if word.isdigit() else next(rest, ""), word) / 100
            else:
                raise wire.syntax_error(f"'{brief(word)}' is not interval, avoid or allow")
        texts = {state.move_text(move).lower(): move for move in state.legal_moves}
        wanted = (named["allow"] or texts.keys()) - named["avoid"]
        candidates = tuple(move for text, move in texts.items() if text in wanted)
        interval = min(max(interval, _SHORTEST_INTERVAL), 3600)
        return AnalyzeArguments(side, state, interval, candidates if any(named.values()) else ())

    @contextlib.contextmanager
    def _streaming(self, state: "State", interval: float) -> Iterator[Callable[["Report"], None]]:
        """Sends the newest report at each interval, and at the end."""
        newest: deque[Report] = deque(maxlen=1)
        ended = threading.Event()

        def send_newest() -> None:
            if newest:
                self.send(info_line(newest.pop(), state, self.player.wdl))

        def tick() -> None:
            while not ended.wait(interval):
                send_newest()

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield newest.append
        finally:
            ended.set()
            ticker.join()
        send_newest()


def info_line(report: "Report", state: "State", wdl: "Wdl") -> str:
    has_visits = any(line.visits for line in report.lines)
    fields = []
    for order, line in enumerate(report.lines):
        moves = list(map(wire.capitalised, state.line_text(line.moves)))
        visits = line.visits if has_visits else max(report.nodes // len(report.lines), 1)
        chance = line.score.win_chance(wdl) if line.win_rate is None else line.win_rate
        fields.append(
            f"info move {moves[0]} visits {visits} winrate {round(10_000 * chance)}"
            f" prior {round(10_000 * (line.prior or 0))} order {order} pv {' '.join(moves)}"
        )
    return " ".join(fields)
