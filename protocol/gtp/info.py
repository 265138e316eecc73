"""A search's report as a line of Leela Zero's or KataGo's analysis, for the side to move."""

import math
from collections.abc import Collection, Iterator

from ...evaluators.wdl import Wdl
from ...games.estimates import Estimate, Estimates
from ...games.game import part_of
from ...games.state import State
from ...search.control import Control
from ...search.search import Line, Report
from . import wire

_PLAYOUTS = 32, 1024  # the least and the most, for one estimate of the score
_CONFIDENCE = 1.96  # standard errors, for `lcb`


class LeelaInfo:
    def __init__(self, state: State, wdl: Wdl, most_moves: int) -> None:
        self._state, self._wdl, self._most_moves = state, wdl, most_moves

    def line(self, report: Report) -> str:
        return " ".join(
            f"info move {pv[0]} visits {visits} winrate {round(10_000 * chance)}"
            f" prior {round(10_000 * (line.prior or 0))} order {order} pv {' '.join(pv)}"
            for order, (line, pv, visits, chance) in enumerate(self._moves(report))
        )

    def _moves(self, report: Report) -> Iterator[tuple[Line, list[str], int, float]]:
        """Each line with its moves' texts, its visits and its chance to win."""
        has_visits = any(line.visits for line in report.lines)
        for line in report.lines[: self._most_moves]:
            pv = list(map(wire.capitalised, self._state.line_text(line.moves)))
            visits = line.visits if has_visits else max(report.nodes // len(report.lines), 1)
            chance = line.score.win_chance(self._wdl) if line.win_rate is None else line.win_rate
            yield line, pv, visits, chance


class KataInfo(LeelaInfo):
    """The tree counts only wins, so scores and ownership come from playouts of their own."""

    def __init__(
        self, state: State, wdl: Wdl, most_moves: int, extras: Collection[str], control: Control
    ) -> None:
        """`extras` are the optional fields that were asked for, in lower case."""
        super().__init__(state, wdl, most_moves)
        self._extras, self._control, self._sign = extras, control, 1 - 2 * state.side
        self._known: dict[int | None, tuple[int, Estimate | None]] = {}  # with their playouts

    def line(self, report: Report) -> str:
        parts, moves = [], list(self._moves(report))
        for order, (line, pv, visits, chance) in enumerate(moves):
            estimate = self._estimate(line.moves[0], visits)
            lcb = max(chance - _CONFIDENCE * math.sqrt(0.25 / max(visits, 1)), 0)
            parts.append(
                f"info move {pv[0]} {self._values(line, visits, chance, estimate)}"
                f" prior {line.prior or 0:.6f} lcb {lcb:.6f} utilityLcb {2 * lcb - 1:.6f}"
                f" order {order} pv {' '.join(pv)}"
            )
            parts += self._ownership("movesOwnership", estimate)
        if self._extras:
            best, _, _, chance = moves[0]
            estimate = self._estimate(None, report.nodes)
            if "rootinfo" in self._extras:
                parts.append(f"rootInfo {self._values(best, report.nodes, chance, estimate)}")
            parts += self._ownership("ownership", estimate)
        return " ".join(parts)

    def _values(self, line: Line, visits: int, chance: float, estimate: Estimate | None) -> str:
        """Each number has a decimal point, by which Sabaki tells it from Leela Zero's."""
        lead = line.score.value / 100 if line.score.unit == "cp" else 0
        lead, deviation = (
            (self._sign * estimate.lead, estimate.deviation) if estimate else (lead, 0)
        )
        return (
            f"visits {visits} utility {2 * chance - 1:.6f} winrate {chance:.6f}"
            f" scoreMean {lead:.2f} scoreStdev {deviation:.2f} scoreLead {lead:.2f}"
            f" scoreSelfplay {lead:.2f}"
        )

    def _ownership(self, name: str, estimate: Estimate | None) -> Iterator[str]:
        if estimate and name.lower() in self._extras:
            yield name + "".join(f" {self._sign * it + 0.0:.3f}" for it in estimate.ownership)
        if estimate and f"{name.lower()}stdev" in self._extras:
            yield f"{name}Stdev" + "".join(
                f" {math.sqrt(1 - it**2):.3f}" for it in estimate.ownership
            )

    def _estimate(self, move: int | None, visits: int) -> Estimate | None:
        """After the move, or at the root. It is made again each time that the visits double."""
        known, _ = self._known.get(move, (0, None))
        wanted = _PLAYOUTS[0] if self._control.stopped else visits // 4
        wanted = min(max(wanted, _PLAYOUTS[0]), _PLAYOUTS[1])
        if wanted >= 2 * known:
            state = self._state if move is None else self._state.play(move)
            self._known[move] = wanted, part_of(state.game, Estimates).estimate(state, wanted)
        return self._known[move][1]
