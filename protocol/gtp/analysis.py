"""Leela Zero's and KataGo's analysis commands, which Go GUIs show on the board."""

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
    from ...games.state import State
    from ...search.search import Report

_LINES = 12  # unless MultiPV asks for more
_SHORTEST_INTERVAL = 0.05
_KATA_EXTRAS = (
    *("ownership", "ownershipstdev", "movesownership", "movesownershipstdev", "rootinfo"),
    *("pvvisits", "pvedgevisits", "noresultvalue"),  # these are accepted, and add nothing
)


class AnalyzeArguments(NamedTuple):
    side: int
    state: "State"
    interval: float
    candidates: tuple[int, ...]
    lines: int
    extras: frozenset[str] | None  # KataGo's optional fields; None for Leela Zero's commands


class AnalysisCommands(GtpSession):
    @command("lz-analyze", "kata-analyze", role=Role.SEARCH)
    def _analyse(self, arguments: str) -> None:
        parsed = self._parse_arguments(arguments)
        state = parsed.state

        def analyse(control: Control) -> None:
            # If it is stopped while the compiler is still running, it reports nothing.
            if not state.is_over and self.player.prepare(control=control):
                with self._streaming(parsed, control) as on_report:
                    self.player.think(
                        state,
                        Limits(infinite=True, searchmoves=parsed.candidates),
                        control=control,
                        on_report=on_report,
                        lines=parsed.lines,
                        full_strength=True,
                    )
            control.finish(infinite=True)
            self.reply()

        self.open_reply()
        self.start_search(analyse, stops_on_input=True)

    @command("lz-genmove_analyze", "kata-genmove_analyze", role=Role.SEARCH)
    def _analyse_and_move(self, arguments: str) -> None:
        parsed = self._parse_arguments(arguments)
        side, state, candidates = parsed.side, parsed.state, parsed.candidates
        lines = None if self.player.search.has_depth else parsed.lines  # they cost alpha-beta depth

        def think(control: Control) -> None:
            with self._streaming(parsed, control) as on_report:
                choice = self.generate_move(side, state, control, candidates, on_report, lines)
            self.reply(f"play {choice}")

        self.open_reply()
        self.start_search(think)

    @command("stop")
    def _stop(self, _: str) -> None:
        """KataGo's command, with which GUIs end an analysis. Its arrival has done that."""

    def _parse_arguments(self, arguments: str) -> AnalyzeArguments:
        """`[COLOUR] [CENTISECONDS] [avoid|allow COLOUR VERTEX,... PLIES | KEY VALUE]...`"""
        board, words = self.board, arguments.lower().split()
        side = board.side(words.pop(0)) if words and words[0] in wire.COLOURS else board.state.side
        state, interval, rest = board.with_to_move(side), 1.0, iter(words)
        named: dict[str, set[str]] = {"avoid": set(), "allow": set()}
        counts, extras = dict[str, int](), set[str]()
        is_kata = self.request.name.startswith("kata-")
        for word in rest:
            if word in named:
                owner, vertices = board.side(next(rest, "")), next(rest, "").split(",")
                if wire.integer(next(rest, ""), "the number of plies") > 0 and owner == side:
                    named[word].update(vertices)
            elif word in ("minmoves", "maxmoves"):
                counts[word] = max(wire.integer(next(rest, ""), word), 1)
            elif is_kata and word in _KATA_EXTRAS:
                if (value := next(rest, "")) not in ("true", "false"):
                    raise wire.syntax_error(f"{word} is true or false, not '{brief(value)}'")
                (extras.add if value == "true" else extras.discard)(word)
            elif word == "interval" or word.isdigit():
                interval = wire.integer(word if word.isdigit() else next(rest, ""), word) / 100
            else:
                raise wire.syntax_error(f"'{brief(word)}' is no key of {self.request.name}")
        texts = {state.move_text(move).lower(): move for move in state.legal_moves}
        wanted = (named["allow"] or texts.keys()) - named["avoid"]
        candidates = tuple(move for text, move in texts.items() if text in wanted)
        interval = min(max(interval, _SHORTEST_INTERVAL), 3600)
        lines = max(_LINES, int(self.player.options["MultiPV"]), counts.get("minmoves", 0))
        return AnalyzeArguments(
            side,
            state,
            interval,
            candidates if any(named.values()) else (),
            min(lines, counts.get("maxmoves", lines)),
            frozenset(extras) if is_kata else None,
        )

    @contextlib.contextmanager
    def _streaming(
        self, parsed: AnalyzeArguments, control: Control
    ) -> Iterator[Callable[["Report"], None]]:
        """Sends the newest report at each interval, and at the end."""
        from .info import KataInfo, LeelaInfo

        given = parsed.state, self.player.wdl, parsed.lines
        info = (
            LeelaInfo(*given) if parsed.extras is None else KataInfo(*given, parsed.extras, control)
        )
        newest: deque[Report] = deque(maxlen=1)
        ended = threading.Event()

        def send_newest() -> None:
            if newest:
                self.send(info.line(newest.pop()))

        def tick() -> None:
            while not ended.wait(parsed.interval):
                send_newest()

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield newest.append
        finally:
            ended.set()
            ticker.join()
        send_newest()
