"""Runs simulations on several threads until a limit, and keeps the tree from move to move."""

import contextlib
import math
import threading
import time
from collections.abc import Generator, Iterator

import numpy as np

from ...games.rules import rules_of
from ...games.simulator import simulator_for
from ...games.state import State
from ...jit.call import Call
from ...jit.memory import zeros
from ..limits import Limits
from ..search import Job, Report, Search, Setup
from .lines import TreeReader
from .simulation import Worker, simulate_many
from .tree import EXCLUDED, LANES, LEAF, MAX_TRIALS, ROOT, UNPROVEN, Tree, prune_to_subtree

PLAYOUTS_AT_DEPTH_1 = 250  # a depth stands for its square times as many
_SLICE_SECONDS = 0.01  # between looks at the clock
_LONGEST_SLICE = 1 << 14
_REPORT_SECONDS, _ANALYSIS_REPORT_SECONDS = 0.25, 0.1
_REUSE_PLIES = 8  # how far below the last root the new one is looked for
# In soft budgets, which are made for a search that overshoots them.
_USUAL_TIME, _DOUBTFUL_TIME = 1.6, 3.0
_ENOUGH_TO_CLOSE = 2000  # playouts, when the clock runs and the game is settled
_CLEANUP_BONUS = 100


class MonteCarlo(Search):
    has_depth = False

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        game = setup.game
        tree = Tree.of_size(setup.megabytes, simulator_for(game, False).move_type, game.max_moves)
        self._tree, self._budget = tree, zeros(1)
        self._bonuses = zeros((2, game.max_moves + LANES), np.float32)
        self._workers = [
            Worker.create(setup, tree, self._budget, self._bonuses) for _ in range(setup.threads)
        ]
        self._simulate = [Call(simulate_many, worker, game.start(), 0) for worker in self._workers]
        self._prune_to_subtree = Call(prune_to_subtree, tree, 0, 0)
        self._reader = TreeReader(tree, self._workers[0].wdl)
        self.calls = [
            self._simulate[0],
            self._prune_to_subtree,
            *self._workers[0].simulator.calls(),
        ]
        self._last: Job | None = None

    def new_game(self) -> None:
        self._last = None

    def run(self, job: Job) -> Iterator[Report]:
        cleanup = self._begin(job)
        interval = _ANALYSIS_REPORT_SECONDS if job.limits.infinite else _REPORT_SECONDS
        next_report = time.monotonic() + interval
        with contextlib.closing(self._slices(job)) as slices:
            for _ in slices:
                if job.limits.clock is not None and self._can_stop_early(job, cleanup):
                    break
                if time.monotonic() >= next_report:
                    yield self._report(job, cleanup)
                    next_report = time.monotonic() + interval
        yield self._report(job, cleanup)

    def _begin(self, job: Job) -> list[int]:
        """Set up the root, and return its cleanup moves."""
        tree, first = self._tree, self._workers[0].simulator
        for worker in self._workers:
            worker.has_entered = worker.simulations = worker.deepest = worker.simulator.halted = 0
            worker.simulator.random.seed(job.rng.getrandbits(63))
            worker.simulator.set_history(job.state)
            job.control.on_halt(worker.simulator.halt)
        cleanup, scoring_mode = first.cleanup(job.state, job.moves)
        # The old tree's results and proofs hold only if the end is judged as it was then.
        root = self._find_root(job) if scoring_mode == first.scoring_mode else None
        for worker in self._workers:
            worker.simulator.scoring_mode = scoring_mode
        if root is None:
            tree.clear()
        elif root != ROOT:
            self._prune_to_subtree(root, 0)
        self._last = job
        tree.proofs[ROOT], tree.wins_wanted = UNPROVEN, job.line_count
        self._simulate[0](job.state.position, 0)

        block = self._reader.block(ROOT)
        moves, allowed = tree.moves[block].tolist(), set(job.moves)
        for edge, move in enumerate(moves, block.start):
            if move not in allowed:
                tree.prove(edge, EXCLUDED)
        tree.proofs[ROOT] = UNPROVEN  # its proof may have rested on an excluded move
        self._bonuses[1].fill(0)
        self._bonuses[1, : len(moves)] = [_CLEANUP_BONUS * (move in cleanup) for move in moves]
        self._budget[0] = min(_playout_limit(job.limits), MAX_TRIALS - int(tree.trials[ROOT]))
        return cleanup

    def _find_root(self, job: Job) -> int | None:
        """The edge of the last search's tree that leads to this job's position."""
        last, state = self._last, job.state
        if last is None or not 0 <= state.plies - last.state.plies <= _REUSE_PLIES:
            return None
        later: list[State] = []
        while state.plies > last.state.plies and state.previous:
            later.append(state)
            state = state.previous
        if not _is_same_game(state, last.state) or not (later or {*job.moves} == {*last.moves}):
            return None
        edge, step = ROOT, rules_of(state.game).step
        for after in reversed(later):
            block = self._reader.block(edge)
            places = np.flatnonzero(self._tree.moves[block] == after.last_move)
            if not len(places) or step(state.position, after.last_move).position != after.position:
                return None
            edge, state = block.start + int(places[0]), after
        is_worth_keeping = self._tree.children[edge] != LEAF
        return edge if is_worth_keeping and self._tree.trials[edge] < MAX_TRIALS // 2 else None

    def _slices(self, job: Job) -> Generator[None, None, None]:
        """Simulate until there is no more need, and yield every few milliseconds."""
        tree, pos, count = self._tree, job.state.position, 1
        while self._should_continue(job):
            with self._helpers(job):
                while self._should_continue(job) and not tree.is_full:
                    began = time.perf_counter()
                    self._simulate[0](pos, count)
                    is_quick = time.perf_counter() - began < _SLICE_SECONDS
                    count = min(2 * count, _LONGEST_SLICE) if is_quick else max(count // 2, 1)
                    yield
            if tree.is_full:
                self._collect_garbage()

    def _should_continue(self, job: Job) -> bool:
        is_open = self._tree.proofs[ROOT] == UNPROVEN and self._budget[0] > 0
        return bool(is_open) and not job.control.halted

    @contextlib.contextmanager
    def _helpers(self, job: Job) -> Iterator[None]:
        # Uncompiled, more threads would only queue for the interpreter.
        calls = self._simulate[1:] if self.calls[0].is_compiled else []
        arguments = job.state.position, MAX_TRIALS
        threads = [threading.Thread(target=call, args=arguments, daemon=True) for call in calls]
        for thread in threads:
            thread.start()
        try:
            yield
        except BaseException:  # also when the caller has seen enough
            for worker in self._workers:
                worker.simulator.halt()
            raise
        finally:
            for thread in threads:
                thread.join()

    def _collect_garbage(self) -> None:
        """Drop the least visited branches, until half of the memory is free."""
        least = 4 * max(self._workers[0].simulator.visits_to_expand(), 1)
        while self._tree.is_full or self._tree.used[0] > len(self._tree.moves) // 2:
            self._prune_to_subtree(ROOT, least)
            least *= 3

    def _can_stop_early(self, job: Job, cleanup: list[int]) -> bool:
        used, playouts = job.control.budget_used, self._playouts()
        if used == 0:  # pondering
            return False
        best, *others = self._reader.choices(cleanup)
        if not others or (playouts >= _ENOUGH_TO_CLOSE and self._tree.moves[best] in cleanup):
            return True
        visits, rate = self._tree.visits, self._reader.win_rate
        if used < _USUAL_TIME:
            still_to_come = playouts * (_USUAL_TIME / used - 1)
            return playouts > 100 and visits(best) - visits(others[0]) > still_to_come
        is_doubtful = rate(others[0]) > rate(best) and 8 * visits(others[0]) > visits(best)
        return used >= _DOUBTFUL_TIME or not is_doubtful

    def _playouts(self) -> int:
        return sum(worker.simulations for worker in self._workers)

    def _report(self, job: Job, cleanup: list[int]) -> Report:
        lines, playouts = self._reader.lines(job.line_count, cleanup), self._playouts()
        # A proof names the winner, but not the margin.
        is_exact = self._tree.proofs[ROOT] != UNPROVEN and all(
            line.score.unit == "mate" or line.score.value == 0 for line in lines
        )
        return Report(
            lines,
            depth=max(math.isqrt(playouts // PLAYOUTS_AT_DEPTH_1), min(playouts, 1)),
            seldepth=max(worker.deepest for worker in self._workers),
            nodes=playouts,
            hashfull=1000 * int(self._tree.used[0]) // len(self._tree.moves),
            is_exact=bool(is_exact),
        )


def _playout_limit(limits: Limits) -> int:
    depths = [limits.depth, None if limits.mate is None else 8 * limits.mate]
    counts = [PLAYOUTS_AT_DEPTH_1 * max(depth, 0) ** 2 for depth in depths if depth is not None]
    return max(min([*counts, MAX_TRIALS if limits.nodes is None else limits.nodes]), 0)


def _is_same_game(one: State | None, other: State | None) -> bool:
    """Proofs can rest on repetitions, so the history must match too."""
    while one is not other and one and other and one.position == other.position:
        one, other = one.previous, other.previous
    return one is other
