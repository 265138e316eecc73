"""Iterative deepening, with MultiPV and helper threads."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from ...base.interrupts import interruptibly
from ...jit.call import Call, Helper
from ..scores import MATE, NO_SCORE, to_score
from ..search import Job, Line, Report, Search, Setup
from ..time_management import patience
from .aspiration import RootSearch, deepen
from .searcher import UNLIMITED, Searcher
from .solver import SolvingSearcher
from .table import TranspositionTable

_FULL_WIDTH_MATES = 5  # `go mate` tries every line up to so many moves
_BRIEF_NODES = 5000  # after fewer, the next depth is too short for Ctrl-C to matter


class RootLine(NamedTuple):
    score: int
    moves: tuple[int, ...]
    is_exact: bool


class SearchThread:
    """One thread's searcher, and the call that runs it."""

    def __init__(self, setup: Setup, searcher: Searcher) -> None:
        self.setup, self.searcher = setup, searcher
        self.finished = -1  # the depth, as a helper
        self.root = RootSearch.create(searcher)

    @functools.cached_property
    def call(self) -> Call:
        """Made late, since it hashes a user's code, and a player that is only seated needs none."""
        return Call(deepen, self.root, self.setup.game.start())

    def begin(self, job: Job, nodes: int | None) -> None:
        self.searcher.begin_at(job.state, job.moves, nodes)
        self.root.begin(job.state.position, last_depth(job, self.setup))
        job.control.on_halt(self.searcher.halt)

    def deepen(self, job: Job) -> int:
        """Returns the last depth finished, or -1."""
        work = functools.partial(self.call, job.state.position)
        if self.searcher.nodes < _BRIEF_NODES and not self.root.mate_to_beat:
            self.root.soft_nodes = _BRIEF_NODES
            return work()
        self.root.soft_nodes = UNLIMITED
        return interruptibly(work, self.searcher.halt)

    def found(self) -> RootLine | None:
        root = self.root
        moves = tuple(root.line[: root.line_length].tolist())
        return RootLine(root.score, moves, bool(root.is_exact)) if moves else None

    def quickest_win(self, job: Job, best: RootLine, moves: int) -> RootLine:
        """The quickest win in up to `moves`, by a full-width search if that is short, or `best`."""
        plies = min(2 * moves, MATE - best.score - 1, job.state.game.max_depth)
        if not 0 < plies <= 2 * _FULL_WIDTH_MATES:
            return best
        self.root.rank, self.root.mate_to_beat = 0, MATE - plies - 1
        self.deepen(job)
        is_proven = best.score == self.root.mate_to_beat and not self.searcher.is_halted()
        return self.found() or best._replace(is_exact=is_proven)

    def run_as_helper(self, job: Job, main: "SearchThread") -> None:
        """Run the same search. The first thread to finish it ends it, if one line is enough."""
        self.finished = self.call(job.state.position)
        if _is_single_line(job) and not self.searcher.is_halted():
            main.searcher.halt()


class AlphaBeta(Search):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._table = TranspositionTable.of_size(setup.megabytes)
        main = SolvingSearcher.create(setup, self._table)
        helpers = [main.for_helper(setup) for _ in range(setup.threads - 1)]
        self._workers = [SearchThread(setup, searcher) for searcher in (main, *helpers)]

    @functools.cached_property
    def calls(self) -> list[Call]:
        return [worker.call for worker in self._workers]

    def new_game(self) -> None:
        self._table.clear()
        for worker in self._workers:
            worker.searcher.clear()

    def run(self, job: Job) -> Iterator[Report]:
        # Uncompiled, more threads would only queue for the interpreter.
        workers = self._workers if self.calls[0].is_compiled else self._workers[:1]
        self._table.next_search()
        self._table.shared_moves.is_used = len(workers) > 1
        nodes = job.limits.nodes
        if nodes is not None:
            nodes = math.ceil(min(nodes, UNLIMITED) / len(workers))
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

    def _report(self, workers: list[SearchThread], depth: int, lines: list[RootLine]) -> Report:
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
        worker, root, limits = self._workers[0], self._workers[0].root, job.limits
        last, count = root.last_depth, min(job.line_count, len(job.moves))
        # With nothing to do between depths, one call runs through them all.
        pauses = job.is_watched or count > 1 or limits.is_timed or limits.mate is not None
        lines: list[RootLine] = []
        bests: list[RootLine] = []  # by depth
        finished = depth = 0
        while True:
            if pauses:
                # Depth 0 only orders the moves, so a single line goes straight on.
                root.until = min(max(depth, 1) if count == 1 else depth, last)
            deeper: list[RootLine] = []
            for rank in range(count if depth else 1):
                root.rank, root.depth = rank, depth
                root.score = lines[rank].score if rank < len(lines) else NO_SCORE
                reached = worker.deepen(job)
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
            finished, lines, depth = reached, deeper, root.depth
            if finished == 0 < last:
                continue
            yield finished, lines
            is_only_move = len(job.moves) == 1 and limits.clock is not None and finished >= 4
            is_exact = all(line.is_exact for line in lines)
            # On a clock only the move counts, so the other lines need no proof.
            is_decided = lines[0].is_exact and limits.clock is not None
            bests.append(lines[0])
            is_time_up = job.control.budget_used >= self._budgets_for(job, bests)
            if is_exact or is_decided or is_only_move or is_time_up:
                return
            if finished >= last or (limits.mate and lines[0].score >= MATE - 2 * limits.mate):
                break
        if limits.mate and limits.depth is None and not lines[0].is_exact:
            best = worker.quickest_win(job, lines[0], limits.mate)
            others = [line for line in lines if line.moves[0] != best.moves[0]]
            yield finished, [best, *others][:count]

    def _budgets_for(self, job: Job, bests: list[RootLine]) -> float:
        """After how many soft budgets no further depth is started."""
        searcher, percent = self._workers[0].searcher, self.setup.parameters.patience_percent
        if job.limits.clock is None or job.line_count > 1 or not percent:
            return 1
        best, earlier = bests[-1], bests[max(len(bests) - 3, 0)]
        same = itertools.takewhile(lambda it: it.moves[0] == best.moves[0], reversed(bests[:-1]))
        best_share = searcher.best_move_nodes / max(searcher.nodes, 1)
        drop = (earlier.score - best.score) / job.state.game.clear_lead
        return patience(best_share, len(list(same)), drop) * percent / 100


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
