"""Iterative deepening, with MultiPV and helper threads."""

import collections
import math
from collections.abc import Iterator
from typing import NamedTuple

from ...jit.call import Call, Helper
from ...jit.memory import zeros
from ..scores import MATE, to_score
from ..search import Job, Line, Report, Search, Setup
from .aspiration import NO_SCORE, RootSearch, deepen
from .searcher import PV_LENGTH, UNLIMITED, Searcher
from .solver import SolvingSearcher
from .table import TranspositionTable

_FULL_WIDTH_MATES = 5  # `go mate` tries every line up to so many moves
SOLVING_RATIO = 25  # solve once that costs at most so many times what was spent so far

# By megabytes. The system takes longer to supply a table's pages than a short match takes to play.
_spare_tables = collections.defaultdict[int, list[TranspositionTable]](list)


class RootLine(NamedTuple):
    score: int
    moves: tuple[int, ...]
    is_exact: bool


class Worker:
    """One thread's searcher, and the call that runs it."""

    def __init__(self, setup: Setup, searcher: Searcher) -> None:
        self.setup, self.searcher = setup, searcher
        self.finished = -1  # the depth, as a helper
        self.root = RootSearch(self.searcher, zeros(3 + PV_LENGTH))
        self.call = Call(deepen, self.root, setup.game.start(), 0, 0, 0, 0)

    def begin(self, job: Job, nodes: int | None) -> None:
        state, root = job.state, self.root
        self.searcher.begin(state, job.moves, nodes)
        job.control.on_halt(self.searcher.halt)
        cost = min(self.searcher.endgame.solving_nodes(state.position), UNLIMITED)
        root.solves_after = math.ceil(cost / SOLVING_RATIO)
        root.last_depth, root.mate_to_beat = last_depth(job, self.setup), 0

    def found(self) -> RootLine | None:
        score, is_exact, length, *moves = self.root.line.tolist()
        return RootLine(score, tuple(moves[:length]), bool(is_exact)) if length else None

    def quickest_win(self, job: Job, best: RootLine, moves: int) -> RootLine:
        """The quickest win in up to `moves`, by a full-width search if that is short, or `best`."""
        plies = min(2 * moves, MATE - best.score - 1, job.state.game.max_depth)
        if not 0 < plies <= 2 * _FULL_WIDTH_MATES:
            return best
        self.root.mate_to_beat = MATE - plies - 1
        self.call(job.state.position, 0, 0, 0, NO_SCORE)
        is_proven = best.score == self.root.mate_to_beat and not self.searcher.is_halted()
        return self.found() or best._replace(is_exact=is_proven)

    def run_as_helper(self, job: Job, main: "Worker") -> None:
        """Run the same search. The first thread to finish it ends it, if one line is enough."""
        self.finished = self.call(job.state.position, 0, 0, self.root.last_depth, NO_SCORE)
        if _is_single_line(job) and not self.searcher.is_halted():
            main.searcher.halt()


class AlphaBeta(Search):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        try:
            self._table = _spare_tables[setup.megabytes].pop()
            self._table.clear()
        except IndexError:
            self._table = TranspositionTable.of_size(setup.megabytes)
        main = SolvingSearcher.create(setup, self._table)
        helpers = [main.for_helper(setup) for _ in range(setup.threads - 1)]
        self._workers = [Worker(setup, searcher) for searcher in (main, *helpers)]
        self.calls, self.root = [self._workers[0].call], self._workers[0].root

    def release_table(self) -> None:
        """Leave it to the next search that is made. This one must not run again."""
        _spare_tables[self.setup.megabytes].append(self._table)
        del self._table

    def new_game(self) -> None:
        self._table.clear()
        for worker in self._workers:
            worker.searcher.clear()

    def run(self, job: Job) -> Iterator[Report]:
        # Uncompiled, more threads would only queue for the interpreter.
        workers = self._workers if self.calls[0].is_compiled else self._workers[:1]
        self._table.next_search()
        self._table.shared_moves.is_used = len(workers) > 1
        nodes = None if job.limits.nodes is None else -(-job.limits.nodes // len(workers))
        for worker in workers:
            worker.begin(job, nodes)
        main, *helpers = workers
        threads = [Helper(target=it.run_as_helper, args=(job, main)) for it in helpers]
        for thread in threads:
            thread.start()
        try:
            for depth, lines in self._deepen(job):
                yield self._report(workers, depth, lines)
        finally:
            for worker in workers:
                worker.searcher.halt()
            Helper.finish(threads)
        for helper in helpers if _is_single_line(job) else ():
            line = helper.found()
            if line and (line.is_exact, helper.finished) > (lines[0].is_exact, depth):
                depth, lines = helper.finished, [line]
                yield self._report(workers, depth, lines)

    def _report(self, workers: list[Worker], depth: int, lines: list[RootLine]) -> Report:
        return Report(
            tuple(Line(to_score(line.score), line.moves) for line in lines),
            depth,
            seldepth=max(workers[0].searcher.seldepth, depth),
            nodes=sum(worker.searcher.nodes for worker in workers),
            hashfull=self._table.hashfull() if depth > 4 else 0,
            is_exact=all(line.is_exact for line in lines),
        )

    def _deepen(self, job: Job) -> Iterator[tuple[int, list[RootLine]]]:
        """Each finished depth with its lines, and after a halt, what is known by then."""
        worker, limits, pos = self._workers[0], job.limits, job.state.position
        last, count = worker.root.last_depth, min(job.line_count, len(job.moves))
        # With nothing to do between depths, one call runs through them all.
        pauses = job.is_watched or count > 1 or limits.is_timed or limits.mate is not None
        lines: list[RootLine] = []
        finished = depth = 0
        while True:
            until = max(depth, 1 if count == 1 else 0) if pauses else last
            deeper: list[RootLine] = []
            for rank in range(count if depth else 1):
                expected = lines[rank].score if rank < len(lines) else NO_SCORE
                reached = worker.call(pos, rank, depth, min(until, last), expected)
                if found := worker.found():
                    deeper.append(found)
                if worker.searcher.is_halted():
                    break
            deeper.sort(key=lambda line: -line.score)
            if worker.searcher.is_halted():
                # Scores of two depths do not compare, so an unfinished set of lines is dropped.
                # A single line began with the last best move, so one that overtook it is better.
                if count == 1:
                    yield max(finished, reached), deeper or lines
                else:
                    yield finished, lines if finished else deeper or lines
                return
            finished, lines, depth = reached, deeper, worker.root.next_depth
            if finished == 0 < last:
                continue
            yield finished, lines
            is_only_move = len(job.moves) == 1 and limits.clock is not None and finished >= 4
            is_exact = all(line.is_exact for line in lines)
            if is_exact or is_only_move or job.control.budget_used >= 1:
                return
            if finished >= last or (limits.mate and lines[0].score >= MATE - 2 * limits.mate):
                break
        if limits.mate and limits.depth is None and not lines[0].is_exact:
            best = worker.quickest_win(job, lines[0], limits.mate)
            others = [line for line in lines if line.moves[0] != best.moves[0]]
            yield finished, [best, *others][:count]


def _is_single_line(job: Job) -> bool:
    """Whether the best line is all that is asked for, which is all that a helper finds."""
    return job.line_count == 1 and job.limits.mate is None


def last_depth(job: Job, setup: Setup) -> int:
    limits, game = job.limits, job.state.game
    wanted = [game.max_depth, limits.depth]
    if limits.mate is not None:
        # Pruning and reductions can hide a mate for some plies beyond its length.
        wanted.append(2 * limits.mate + (8 if setup.techniques.reductions else 0))
    return min(depth for depth in wanted if depth is not None)
