"""Leela Zero's and KataGo's analysis: its arguments, and its lines, for the side to move."""

import contextlib
import math
import threading
from collections import deque
from collections.abc import Callable, Iterator

from ...base.errors import InputError, brief
from ...games.parts.estimates import CountEstimate
from ...games.state import State
from ...search.control import Control
from ...search.player import Player
from ...search.search import Line, Report
from . import wire
from .board import GtpBoard

_LINES = 12  # unless MultiPV asks for more
_SHORTEST_INTERVAL = 0.05
_KATA_EXTRAS = (
    *("ownership", "ownershipstdev", "movesownership", "movesownershipstdev", "rootinfo"),
    *("pvvisits", "pvedgevisits", "noresultvalue"),  # these are accepted, and add nothing
)
_PLAYOUTS, _FEW_PLAYOUTS = 256, 32  # for an estimate of the count, where no net gives one
_CONFIDENCE = 1.96  # standard errors, for `lcb`


class LiveAnalysis:
    """Without a net, all moves show the root's lead: a GUI graphs the best of noisy ones."""

    def __init__(self, name: str, arguments: str, board: GtpBoard, player: Player) -> None:
        """`[COLOUR] [CENTISECONDS] [avoid|allow COLOUR VERTEX,... PLIES | KEY VALUE]...`"""
        words = arguments.lower().split()
        has_colour = words and words[0] in wire.COLOURS
        self.side = board.side(words.pop(0)) if has_colour else board.state.side
        self.state, self._player, self._wdl = board.with_to_move(self.side), player, player.wdl
        self._is_kata, self._sign = name.startswith("kata-"), -1 if self.state.side else 1
        self._extras: set[str] = set()  # KataGo's optional fields, in lower case
        self._estimates: dict[int | None, CountEstimate | None] = {}
        named: dict[str, set[str]] = {}
        counts, centiseconds, rest = dict[str, int](), 100, iter(words)
        for word in rest:
            if word in ("avoid", "allow"):
                owner, vertices = board.side(next(rest, "")), self._vertices(next(rest, ""))
                if wire.integer(next(rest, ""), "the number of plies") > 0 and owner == self.side:
                    named.setdefault(word, set()).update(vertices)
            elif word in ("minmoves", "maxmoves"):
                counts[word] = max(wire.integer(next(rest, ""), word), 1)
            elif self._is_kata and word in _KATA_EXTRAS:
                if (value := next(rest, "")) not in ("true", "false"):
                    raise wire.syntax_error(f"{word} is true or false, not '{brief(value)}'")
                self._extras = self._extras | {word} if value == "true" else self._extras - {word}
            elif word == "interval" or word.isdigit():
                centiseconds = wire.integer(word if word.isdigit() else next(rest, ""), word)
            else:
                raise wire.syntax_error(f"'{brief(word)}' is no key of {name}")
        legal = self._legal_moves()
        wanted = named.get("allow", set(legal)) - named.get("avoid", set())
        self.candidates = tuple(move for text, move in legal.items() if text in wanted)
        if legal and not self.candidates:
            raise InputError("allow and avoid leave no legal move")
        if not named:
            self.candidates = ()  # so that a book may be used
        self._interval = min(max(centiseconds / 100, _SHORTEST_INTERVAL), 3600)
        lines = max(_LINES, int(player.options["MultiPV"]), counts.get("minmoves", 0))
        self.lines = min(lines, counts.get("maxmoves", lines))

    def _legal_moves(self) -> dict[str, int]:
        return {self.state.move_text(move).lower(): move for move in self.state.legal_moves}

    def _vertices(self, text: str) -> set[str]:
        """A list with commas. `c3:d4` is the rectangle with these corners."""
        board = self.state.game.board
        cells = {cell.name.lower(): cell for cell in board.cells} if board else {}
        known, found = {*cells, *self._legal_moves(), "pass", "resign"}, set()
        for item in text.split(","):
            one, _, other = item.partition(":")
            if item in known:
                found.add(item)
            elif one in cells and other in cells:
                top, bottom = sorted([cells[one].row, cells[other].row])
                left, right = sorted([cells[one].column, cells[other].column])
                for name, cell in cells.items():
                    if top <= cell.row <= bottom and left <= cell.column <= right:
                        found.add(name)
            else:
                raise wire.syntax_error(f"'{brief(item)}' is no vertex, nor a range like C3:D4")
        return found

    @contextlib.contextmanager
    def streaming(
        self, send: Callable[[str], None], control: Control
    ) -> Iterator[Callable[[Report], None]]:
        """Sends the newest report at each interval, and at the end."""
        newest: deque[Report] = deque(maxlen=1)
        ended = threading.Event()

        def send_newest() -> None:
            if newest:
                send(self._text(newest.pop(), is_hurried=control.stopped))

        def tick() -> None:
            while not ended.wait(self._interval):
                send_newest()

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield newest.append
        finally:
            ended.set()
            ticker.join()
        send_newest()

    def _text(self, report: Report, is_hurried: bool) -> str:
        parts, has_visits = [], any(line.visits for line in report.lines)
        estimate = self._estimate(None, is_hurried) if self._is_kata else None
        for order, line in enumerate(report.lines[: self.lines]):
            pv = list(map(wire.capitalised, self.state.line_text(line.moves)))
            visits = line.visits if has_visits else max(report.nodes // len(report.lines), 1)
            chance, prior = line.win_chance(self._wdl), line.prior or 0
            lcb = max(chance - _CONFIDENCE * math.sqrt(0.25 / max(visits, 1)), 0)
            if self._is_kata:
                fields = self._kata_fields(line, visits, estimate)
                fields += f" prior {prior:.6f} lcb {lcb:.6f} utilityLcb {2 * lcb - 1:.6f}"
            else:
                fields = f"visits {visits} winrate {round(10_000 * chance)}"
                fields += f" prior {round(10_000 * prior)} lcb {round(10_000 * lcb)}"
            parts.append(f"info move {pv[0]} {fields} order {order} pv {' '.join(pv)}")
            if self._extras & {"movesownership", "movesownershipstdev"}:
                parts += self._ownership(
                    "movesOwnership", self._estimate(line.moves[0], is_hurried)
                )
        if "rootinfo" in self._extras:
            parts.append(f"rootInfo {self._kata_fields(report.line, report.nodes, estimate)}")
        parts += self._ownership("ownership", estimate)
        return " ".join(parts)

    def _kata_fields(self, line: Line, visits: int, estimate: CountEstimate | None) -> str:
        """Each number has a decimal point, by which Sabaki tells it from Leela Zero's."""
        chance, deviation = line.win_chance(self._wdl), 0.0
        lead = line.score.value / 100 if line.score.unit == "cp" else 0
        if estimate:
            lead = self._sign * estimate.lead if line.lead is None else line.lead
            deviation = estimate.deviation
        return (
            f"visits {visits} utility {2 * chance - 1:.6f} winrate {chance:.6f}"
            f" scoreMean {lead:.2f} scoreStdev {deviation:.2f} scoreLead {lead:.2f}"
            f" scoreSelfplay {lead:.2f}"
        )

    def _ownership(self, name: str, estimate: CountEstimate | None) -> Iterator[str]:
        if estimate and name.lower() in self._extras:
            yield name + "".join(f" {self._sign * it:z.3f}" for it in estimate.ownership)
        if estimate and f"{name.lower()}stdev" in self._extras:
            yield f"{name}Stdev" + "".join(
                f" {math.sqrt(1 - it**2):.3f}" for it in estimate.ownership
            )

    def _estimate(self, move: int | None, is_hurried: bool) -> CountEstimate | None:
        """After the move, or at the root."""
        if move not in self._estimates:
            state = self.state if move is None else self.state.play(move)
            playouts = _FEW_PLAYOUTS if is_hurried or move is not None else _PLAYOUTS
            self._estimates[move] = self._player.estimate(state, playouts)
        return self._estimates[move]


def raw_evaluation(state: State, report: Report, player: Player) -> str:
    """The fields of `kata-raw-nn`, which are for White. The policy is the share of the visits."""
    board, chance = state.game.board, report.line.win_chance(player.wdl)
    estimate = player.estimate(state, _PLAYOUTS)
    assert board and estimate
    white_wins = chance if state.side == 1 else 1 - chance
    visits = {line.moves[0]: max(line.visits, 1) for line in report.lines}
    total = sum(visits.values())
    shares = {move: f"{visits.get(move, 0) / total:.6f}" for move in state.legal_moves}

    def rows(numbers: list[str]) -> Iterator[str]:
        for start in range(0, len(numbers), board.columns):
            yield " ".join(numbers[start : start + board.columns])

    lines = [
        f"whiteWin {white_wins:.6f}",
        f"whiteLoss {1 - white_wins:.6f}",
        "noResult 0",
        f"whiteLead {-estimate.lead:z.2f}",
        "policy",
        *rows([shares.get(cell.bit, "NAN") for cell in board.cells]),
        f"policyPass {shares[state.game.pass_move]}",
        "whiteOwnership",
        *rows([f"{-owner:z.3f}" for owner in estimate.ownership]),
    ]
    return "\n".join(lines)
