"""Iterative deepening, with several lines and several threads."""

import math
import threading
from collections.abc import Iterator
from typing import NamedTuple

from ...jit.call import Call
from ...jit.memory import zeros
from ..scores import INFINITY, MATE, shown
from ..search import Job, Line, Report, Search, Setup
from .pruning import wants_estimate
from .searcher import LINE_LENGTH, UNLIMITED
from .solving import Solving
from .table import Table
from .windows import NO_SCORE, Quest, deepen

_SURE_MATES = 5  # `go mate` tries every line up to so many moves
_SOLVING_PATIENCE = 25  # solve once that costs at most so many times what was spent so far


class Found(NamedTuple):
    score: int
    moves: tuple[int, ...]
    is_exact: bool


class Worker:
    """One thread's searcher, and the call that runs it."""

    def __init__(self, setup: Setup, table: Table) -> None:
        self.searcher = Solving.create(setup, table)
        self.quest = Quest(self.searcher, zeros(3 + LINE_LENGTH))
        self.call = Call(deepen, self.quest, setup.game.start(), 0, 0, 0, 0)

    def begin(self, job: Job, nodes: int | None) -> None:
        state, quest = job.state, self.quest
        self.searcher.begin(state, job.moves, nodes)
        job.control.on_halt(self.searcher.halt)
        cost = min(state.game.solving_nodes(state.position), UNLIMITED)
        quest.solves_after = math.ceil(cost / _SOLVING_PATIENCE)
        quest.last_depth, quest.least = last_depth(job), -INFINITY

    def found(self) -> Found | None:
        score, is_exact, length, *moves = self.quest.line.tolist()
        return Found(score, tuple(moves[:length]), bool(is_exact)) if length else None

    def sure_mate(self, job: Job, moves: int) -> Found | None:
        """Nothing is pruned in a window above all guesses, and the mate's length ends each line."""
        self.quest.least, depth = MATE - 2 * moves, job.state.game.max_depth
        self.call(job.state.position, 0, depth, depth, NO_SCORE)
        return self.found()

    def assist(self, job: Job, first: int) -> None:
        """Fill the shared table. Threads drift apart, so each finds work that the others need."""
        self.call(job.state.position, 0, 0, 0, NO_SCORE)
        if first <= self.quest.last_depth:
            self.call(job.state.position, 0, first, self.quest.last_depth, NO_SCORE)


class AlphaBeta(Search):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._table = Table.of_size(setup.megabytes)
        self._workers = [Worker(setup, self._table) for _ in range(setup.threads)]
        self.calls = [self._workers[0].call]

    def new_game(self) -> None:
        self._table.forget()
        for worker in self._workers:
            worker.searcher.forget()

    def run(self, job: Job) -> Iterator[Report]:
        # Uncompiled, more threads would only queue for the interpreter.
        workers = self._workers if self.calls[0].is_compiled else self._workers[:1]
        self._table.next_search()
        nodes = None if job.limits.nodes is None else -(-job.limits.nodes // len(workers))
        for worker in workers:
            worker.begin(job, nodes)
        helpers = [
            threading.Thread(target=worker.assist, args=(job, 1 + index % 2))
            for index, worker in enumerate(workers[1:], 1)
        ]
        for helper in helpers:
            helper.start()
        try:
            for depth, lines in self._deepen(job):
                yield Report(
                    tuple(Line(shown(line.score), line.moves) for line in lines),
                    depth,
                    seldepth=max(workers[0].searcher.seldepth, depth),
                    nodes=sum(worker.searcher.nodes for worker in workers),
                    hashfull=self._table.fullness() if depth > 4 else 0,
                    is_exact=all(line.is_exact for line in lines),
                )
        finally:
            for worker in workers:
                worker.searcher.halt()
            for helper in helpers:
                helper.join()

    def _deepen(self, job: Job) -> Iterator[tuple[int, list[Found]]]:
        """Each finished depth with its lines, and after a halt, what is known by then."""
        worker, limits, pos = self._workers[0], job.limits, job.state.position
        last, count = worker.quest.last_depth, min(job.line_count, len(job.moves))
        # With nothing to do between depths, one call runs through them all.
        pauses = job.is_watched or count > 1 or limits.is_timed or limits.mate is not None
        lines: list[Found] = []
        finished = depth = 0
        while True:
            until = max(depth, 1 if count == 1 else 0) if pauses else last
            deeper: list[Found] = []
            for rank in range(count if depth else 1):
                expected = lines[rank].score if rank < len(lines) else NO_SCORE
                reached = worker.call(pos, rank, depth, min(until, last), expected)
                if found := worker.found():
                    deeper.append(found)
                if worker.searcher.is_halted():
                    # The last best move came first, so one that has overtaken it is better.
                    renewed = {line.moves[0] for line in deeper}
                    lines = deeper + [line for line in lines if line.moves[0] not in renewed]
                    yield max(finished, reached), lines[:count]
                    return
            finished, lines = reached, sorted(deeper, key=lambda line: -line.score)
            depth = worker.quest.next_depth
            if finished == 0 < last:
                continue
            yield finished, lines
            is_only_move = len(job.moves) == 1 and limits.clock is not None and finished >= 4
            has_mate = limits.mate is not None and lines[0].score > MATE - 2 * limits.mate
            is_done = has_mate or all(line.is_exact for line in lines)
            if is_done or is_only_move or job.control.budget_used >= 1:
                return
            if finished >= last:
                break
        may_hide_mate = limits.depth is None and wants_estimate(worker.searcher)
        if may_hide_mate and limits.mate and 0 < limits.mate <= _SURE_MATES:
            if found := worker.sure_mate(job, limits.mate):
                others = [line for line in lines if line.moves[0] != found.moves[0]]
                lines = [found, *others][: job.line_count]
            yield finished, lines


def last_depth(job: Job) -> int:
    limits, game = job.limits, job.state.game
    wanted = [game.max_depth, limits.depth]
    if limits.mate is not None:
        # Pruning and reductions can hide a mate for some plies beyond its length.
        wanted.append(2 * limits.mate + (8 if "reductions" in game.techniques else 0))
    return min(depth for depth in wanted if depth is not None)
