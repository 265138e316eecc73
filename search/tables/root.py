"""What the tables say of a game in progress, with its counts and repetitions, and its best move."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...games.game import DRAW, LOSS, WIN
from ...games.state import State
from ..scores import Score, final_score, to_score
from ..search import Job, Line, Report, Search
from .probe import TABLE_WIN, UNKNOWN, EndgameEntry, Prober

_LINE_PLIES = 8  # of a reported line; each costs a probe of every move
_DRAWN_DEPTH = 6  # of the search that chooses among the moves that draw


class TableResult(NamedTuple):
    """For the side to move, with best play under the game's draw rules."""

    outcome: int  # WIN, DRAW or LOSS
    # To the end. None for a draw, and where a draw rule may force a longer way than the shortest.
    plies: int | None = None

    @property
    def score(self) -> Score:
        if self.plies is None:
            return Score("cp", self.outcome * TABLE_WIN)
        return to_score(final_score(self.outcome, self.plies))


class TableMove(NamedTuple):
    move: int
    result: TableResult | None  # for the side that makes the move, which `plies` includes


class Tables:
    """It keeps no state, so any thread may use it."""

    def __init__(self, prober: Prober) -> None:
        self.prober = prober

    def result(self, state: State) -> TableResult | None:
        """None if the tables do not prove one."""
        if not self._has_material(state):
            return None
        return self._result(state, expansions=2)

    def moves(self, state: State) -> list[TableMove]:
        """Each legal move, the best first. Empty if no table has the position's material."""
        return self._moves(state, expansions=1) if self._has_material(state) else []

    def run(self, search: Search, job: Job) -> Iterator[Report]:
        """Like `search.run`, which gets only the choices that the tables leave open."""
        ranked = [it for it in self.moves(job.state) if it.move in job.moves]
        known = [(move, result) for move, result in ranked if result]
        is_exact = len(known) == len(job.moves)
        if not is_exact:
            # The position's own result tells whether the best move is among the known ones.
            has_all_moves = len(job.moves) == len(job.state.legal_moves)
            own = self.result(job.state) if has_all_moves else None
            best = known[0][1] if known else None
            if not (best and (_attains(best, own) if own else best.outcome == WIN)):
                open_moves = [it for it in ranked if not it.result] if own else ranked
                yield from search.run(job._replace(moves=self._candidates(job, open_moves)))
                return
        report = Report((), depth=1, seldepth=1, nodes=len(ranked))
        lines = [Line(result.score, (move,)) for move, result in known]
        drawing = [move for move, result in known if result.outcome == DRAW]
        if known[0][1].outcome != DRAW:
            lines[0] = lines[0]._replace(moves=self._line(job, known[0][0]))
        elif len(drawing) > 1:
            report = _search_briefly(search, job._replace(moves=drawing, line_count=1))
            lines.sort(key=lambda line: line.moves[0] != report.move)
        yield report._replace(lines=tuple(lines[: job.line_count]), is_exact=is_exact)

    def _has_material(self, state: State) -> bool:
        return self.prober.row_of(state.game.planes(state.position)) >= 0

    def _result(self, state: State, expansions: int) -> TableResult | None:
        if state.result:
            if state.result.winner is None:
                return TableResult(DRAW)
            return TableResult(WIN if state.result.winner == state.side else LOSS, 0)
        if self.prober.part.has_rights(state.position):
            # The tables hold no rights, such as en passant, but most moves give them up.
            results = [it.result for it in self._moves(state, expansions - 1)] if expansions else []
            if results and results[0] and results[0].outcome == WIN and not all(results):
                return TableResult(WIN)
            return results[0] if results and all(results) else None
        entry = self.prober.probe(state.position)
        outcome = self.prober.outcome_of(entry, state.position)
        if outcome in (DRAW, UNKNOWN):
            return TableResult(DRAW) if outcome == DRAW else None
        has_distance = self.prober.distance_holds(entry, state.position)
        if self._may_repeat(state, entry, has_distance):
            return None
        return TableResult(outcome, entry.distance if has_distance else None)

    def _may_repeat(self, state: State, entry: EndgameEntry, has_distance: bool) -> bool:
        """Whether the way to the win may pass a position that has stood twice, and so draw."""
        keys = state.recent_keys()
        twice = {key for key, count in Counter(keys).items() if count > 1}
        for earlier in state.history()[-len(keys) - 1 : -1] if twice else ():
            if earlier.key in twice:
                other = self.prober.probe(earlier.position)
                outcome = other.outcome if earlier.side == state.side else -other.outcome
                is_ahead = other.distance < entry.distance or not has_distance
                if outcome == entry.outcome and is_ahead:
                    return True
        return False

    def _moves(self, state: State, expansions: int) -> list[TableMove]:
        ranked = []
        for move in state.legal_moves:
            after = state.play(move)
            if result := self._result(after, expansions):
                plies = None if result.plies is None else result.plies + 1
                result = TableResult(-result.outcome, plies)
            ranked.append((self._rank(after, result), TableMove(move, result)))
        return [it for _, it in sorted(ranked, key=lambda pair: pair[0], reverse=True)]

    def _rank(self, after: State, result: TableResult | None) -> tuple[float, ...]:
        """Higher is better. Each move of a winner makes progress by this order, so it wins."""
        if result is None:
            return (-0.5,)
        if result.outcome == DRAW:
            return (DRAW,)
        if result.plies is not None:
            return result.outcome, result.outcome, -result.outcome * result.plies
        entry = self.prober.probe(after.position)
        needs = entry.outcome_needs if after.game.reversible_plies(after.position) else -1
        return result.outcome, 0, -result.outcome * needs, -result.outcome * entry.distance

    def _line(self, job: Job, move: int) -> tuple[int, ...]:
        line, state = [move], job.state.play(move)
        while job.is_watched and len(line) < _LINE_PLIES and not job.control.halted:
            ranked = [] if state.result else self.moves(state)
            if not ranked or not all(it.result for it in ranked):
                break
            line.append(ranked[0].move)
            state = state.play(ranked[0].move)
        return tuple(line)

    def _candidates(self, job: Job, ranked: list[TableMove]) -> list[int]:
        """The moves to search where the tables prove no result for some."""
        if job.line_count > 1 or not ranked:
            return job.moves
        # A win that a repetition or a second count might spoil is still tried the shortest way.
        hopes = []
        for move, result in ranked:
            after = job.state.play(move)
            entry = self.prober.probe(after.position)
            may_win = not result and entry.outcome == LOSS
            if may_win and not any(after.play(reply).result for reply in after.legal_moves):
                hopes.append((entry.distance, move))
        if hopes:
            return [min(hopes)[1]]
        return [move for move, result in ranked if not result or result.outcome != LOSS]


def _attains(found: TableResult, own: TableResult) -> bool:
    return found.outcome == own.outcome and own.plies in (None, found.plies)


def _search_briefly(search: Search, job: Job) -> Report:
    """All these moves draw, but the search's choice gives the opponent more ways to go wrong."""
    depth = _DRAWN_DEPTH if job.limits.depth is None else min(job.limits.depth, _DRAWN_DEPTH)
    limits = dataclasses.replace(job.limits, depth=depth, mate=None)
    if not search.has_depth:
        return Report((Line(Score("cp", 0), (job.moves[0],)),), depth=1)
    *_, report = search.run(job._replace(limits=limits))
    return report
