"""Runs simulations on several threads until a limit, and keeps the tree from move to move."""

import contextlib
import math
import time
from collections.abc import Generator, Iterator

import numpy as np

from ...evaluators.policy_net.evaluator import PolicyNet
from ...games.rules import rules_of
from ...games.state import State
from ...jit.call import Call, Helper
from ..limits import Limits
from ..scores import to_score
from ..search import Job, Line, Report, Search, Setup
from .searcher import TreeSearcher
from .tree import EXCLUDED, LEAF, MAX_TRIALS, ROOT, UNPROVEN, Tree, prune, rank_moves
from .uct import UctSearcher

PLAYOUTS_AT_DEPTH_1 = 250  # a depth stands for its square times as many
_NET_NODE_COST = 10  # in playouts
_SLICE_SECONDS = 0.01  # between looks at the clock
_LONGEST_SLICE = 1 << 14
_REPORT_SECONDS, _ANALYSIS_REPORT_SECONDS = 0.25, 0.1
_REUSE_PLIES = 8  # how far below the last root the new one is looked for
# In soft budgets, which are made for a search that overshoots them.
_USUAL_TIME, _DOUBTFUL_TIME = 1.6, 3.0
_LINE_LENGTH = 32


class MonteCarlo(Search):
    has_depth = False

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        kind: type[TreeSearcher] = UctSearcher
        if isinstance(setup.evaluator, PolicyNet):
            from .puct import PuctSearcher

            kind, self.node_cost = PuctSearcher, _NET_NODE_COST
        first = self._first = kind.create(setup)
        helpers = [kind.create(setup, first) for _ in range(setup.threads - 1)]
        self._tree, self._searchers = first.tree, [first, *helpers]
        calls, self._simulate = zip(*(it.simulating(setup) for it in self._searchers), strict=True)
        self._prune = Call(prune, first.tree, ROOT, 0)
        self._rank_moves = Call(rank_moves, first.tree, ROOT)
        self.calls = [calls[0], self._prune, self._rank_moves]
        self._last: Job | None = None

    @property
    def _nodes_at_depth_1(self) -> int:
        return PLAYOUTS_AT_DEPTH_1 // self.node_cost

    def new_game(self) -> None:
        self._last = None

    def run(self, job: Job) -> Iterator[Report]:
        try:
            yield from self._run(job)
        except (Exception, KeyboardInterrupt):
            self._last = None  # leaves may be left waiting for their scores
            raise

    def _run(self, job: Job) -> Iterator[Report]:
        self._begin(job)
        interval = _ANALYSIS_REPORT_SECONDS if job.limits.infinite else _REPORT_SECONDS
        next_report = time.monotonic() + interval
        with contextlib.closing(self._slices(job)) as slices:
            for _ in slices:
                if job.limits.clock is not None and self._can_stop_early(job):
                    break
                if time.monotonic() >= next_report:
                    yield self._report(job)
                    next_report = time.monotonic() + interval
        yield self._report(job)

    def _begin(self, job: Job) -> None:
        tree, first = self._tree, self._first
        recent = job.state.history()[-first.simulator.history_plies - 1 :]
        has_net = isinstance(self.setup.evaluator, PolicyNet)
        for searcher in self._searchers:
            searcher.begin(job.rng.getrandbits(63))
            for state in recent:
                searcher.simulator.remember(state.position, state.key, state.last_move)
            results_hold = searcher.simulator.prepare(job.state, job.moves, has_net)
            job.control.on_halt(searcher.simulator.halt)
        root = self._find_root(job) if results_hold else None
        self._last = job
        if root is None:
            tree.clear()
        elif root != ROOT:
            self._prune(root, 0)
        tree.proofs[ROOT], tree.wins_wanted = UNPROVEN, job.line_count
        first.root_moves[: len(job.moves)], first.root_count = job.moves, len(job.moves)
        limit = _playout_limit(job.limits, self._nodes_at_depth_1)
        first.budget[0] = min(limit, MAX_TRIALS - tree.visits(ROOT))
        self._simulate[0](job.state.position, 0)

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
            block = _block(self._tree, edge)
            places = np.flatnonzero(self._tree.moves[block] == after.last_move)
            if not len(places) or step(state.position, after.last_move).position != after.position:
                return None
            edge, state = block.start + int(places[0]), after
        is_worth_keeping = self._tree.children[edge] != LEAF
        return edge if is_worth_keeping and self._tree.visits(edge) < MAX_TRIALS // 2 else None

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
                self._prune(ROOT, self._first.visits_to_keep())

    def _should_continue(self, job: Job) -> bool:
        is_open = self._tree.proofs[ROOT] == UNPROVEN and self._first.budget[0] > 0
        return bool(is_open) and not job.control.halted

    @contextlib.contextmanager
    def _helpers(self, job: Job) -> Iterator[None]:
        # Uncompiled, more threads would only queue for the interpreter.
        calls = self._simulate[1:] if self.calls[0].is_compiled else []
        arguments = job.state.position, MAX_TRIALS
        threads = [Helper(target=call, args=arguments, daemon=True) for call in calls]
        for thread in threads:
            thread.start()
        try:
            yield
        except BaseException:  # also when the caller has seen enough
            for searcher in self._searchers:
                searcher.simulator.halt()
            raise
        finally:
            Helper.finish(threads)

    def _can_stop_early(self, job: Job) -> bool:
        used, playouts = job.control.budget_used, self._playouts()
        if used == 0:  # pondering
            return False
        best, *others = self._ranked(ROOT)
        if not others:
            return True
        visits, rate = self._tree.visits, self._tree.win_rate
        if used < _USUAL_TIME:
            still_to_come = playouts * (_USUAL_TIME / used - 1)
            return playouts > 100 and visits(best) - max(map(visits, others)) > still_to_come
        is_doubtful = rate(others[0]) > rate(best) and 8 * visits(others[0]) > visits(best)
        return used >= _DOUBTFUL_TIME or not is_doubtful

    def _playouts(self) -> int:
        return sum(searcher.simulations for searcher in self._searchers)

    def _report(self, job: Job) -> Report:
        lines, playouts = self._lines(job), self._playouts()
        # A proof names the winner, but not the margin.
        is_exact = self._tree.proofs[ROOT] != UNPROVEN and all(
            line.score.unit == "mate" or line.score.value == 0 for line in lines
        )
        return Report(
            lines,
            depth=max(math.isqrt(playouts // self._nodes_at_depth_1), min(playouts, 1)),
            seldepth=max(searcher.deepest for searcher in self._searchers),
            nodes=playouts,
            hashfull=1000 * int(self._tree.used[0]) // len(self._tree.moves),
            is_exact=bool(is_exact),
        )

    def _ranked(self, parent: int) -> list[int]:
        """The edges that may be played, the best first."""
        tree, block = self._tree, _block(self._tree, parent)
        self._rank_moves(parent)
        edges = block.start + np.argsort(-tree.ranks[: block.stop - block.start], kind="stable")
        allowed: list[int] = edges[tree.proofs[edges] != EXCLUDED].tolist()
        return allowed

    def _lines(self, job: Job) -> tuple[Line, ...]:
        """Unless the job asks for more, only the first can be of a move that was never tried."""
        tree, block = self._tree, _block(self._tree, ROOT)
        best, *others = self._ranked(ROOT)
        listed = (edge for edge in others if job.lists_untried or tree.visits(edge))
        edges = [best, *listed][: job.line_count]
        priors = tree.prior_shares(block)
        return tuple(
            Line(
                to_score(self._first.score(edge)),
                self._expected_moves(edge),
                tree.visits(edge),
                tree.win_rate(edge),
                prior=float(priors[edge - block.start]),
                lead=self._first.lead(edge, best),
            )
            for edge in edges
        )

    def _expected_moves(self, edge: int) -> tuple[int, ...]:
        tree, edges = self._tree, [edge]
        while len(edges) < _LINE_LENGTH and tree.children[edges[-1]] > LEAF:
            reply = self._rank_moves(edges[-1])
            if tree.proofs[reply] == EXCLUDED or tree.visits(reply) == 0:
                break
            edges.append(reply)
        return tuple(tree.moves[edges].tolist())


def _block(tree: Tree, parent: int) -> slice:
    first = int(tree.children[parent])
    return slice(first, first + tree.count(first)) if first > LEAF else slice(0, 0)


def _playout_limit(limits: Limits, at_depth_1: int) -> int:
    depths = [limits.depth, None if limits.mate is None else 8 * limits.mate]
    counts = [at_depth_1 * max(depth, 0) ** 2 for depth in depths if depth is not None]
    return max(min([*counts, MAX_TRIALS if limits.nodes is None else limits.nodes]), 0)


def _is_same_game(one: State | None, other: State | None) -> bool:
    """Proofs can rest on repetitions, so the history must match too."""
    while one is not other and one and other and one.position == other.position:
        one, other = one.previous, other.previous
    return one is other
