"""The simple players. Each scores every move in full and breaks ties at random."""

import functools
from collections.abc import Iterator
from typing import ClassVar

from ..base.interrupts import interruptibly
from ..evaluators.evaluator import MAX_EVALUATION, Evaluator, Policy
from ..games.game import Position, turn_sign
from ..jit.call import Call
from ..jit.marks import routine
from .alphabeta.deepening import last_depth
from .alphabeta.quiescence import quiescence
from .alphabeta.searcher import Searcher
from .alphabeta.table import TranspositionTable
from .scores import DECIDED, INFINITY, MATE, Score, final_score, to_score
from .search import Job, Line, Report, Search, Setup

BEST_REPLY, MEAN_REPLY, FEWEST_REPLIES, MOST_MOVES = range(4)
_NEITHER = -1  # side


@routine
def minimax(s: Searcher, pos: Position, depth: int, ply: int, random_side: int) -> int:
    """Minimax with no pruning. `random_side` gets the mean of its moves, and not the best."""
    game, moves = s.game, s.moves[ply]
    if depth <= 0 or ply >= game.max_depth:
        return quiescence(s, pos, 0, -INFINITY, INFINITY, ply)
    if s.is_drawn(pos, ply):
        return 0
    count = game.moves(pos, moves)
    if count == 0:
        return final_score(game.outcome(pos), ply)
    best, total = -INFINITY, 0
    for index in range(count):
        score = score_move(s, pos, int(moves[index]), depth, ply, random_side)
        if s.is_halted():
            return 0
        best = max(best, score)
        total += min(max(score, -MAX_EVALUATION), MAX_EVALUATION)
    return total // count if game.side(pos) == random_side and best > -DECIDED else best


def score_move(
    s: Searcher, pos: Position, move: int, depth: int, ply: int, random_side: int
) -> int:
    after, left = s.play(pos, move), depth if s.endgame.is_free(pos, move) else depth - 1
    return turn_sign(s.game, pos, after) * minimax(s, after, left, ply + 1, random_side)


def mobility(s: Searcher, pos: Position, side: int, ply: int) -> int:
    """How many moves `side` has, not counting a pass. It has none unless it is to move."""
    if s.game.side(pos) != side:
        return 0
    count = s.game.moves(pos, s.moves[ply])
    for index in range(count):
        if s.moves[ply, index] == s.game.pass_move:
            return count - 1
    return count


def mean_mobility_after_reply(s: Searcher, pos: Position, side: int) -> int:
    if s.game.side(pos) == side:
        return 100 * mobility(s, pos, side, 1)
    count, total = s.game.moves(pos, s.moves[1]), 0
    for index in range(count):
        total += mobility(s, s.play(pos, int(s.moves[1, index])), side, 2)
    return 100 * total // max(count, 1)


def score_root_moves(s: Searcher, pos: Position, depth: int, measure: int) -> None:
    """Leaves each root move's score in `move_scores[0]`."""
    side = s.game.side(pos)
    for index in range(s.root_count):
        move = int(s.moves[0, index])
        if measure == FEWEST_REPLIES:
            s.move_scores[0, index] = -100 * mobility(s, s.play(pos, move), 1 - side, 1)
        elif measure == MOST_MOVES:
            s.move_scores[0, index] = mean_mobility_after_reply(s, s.play(pos, move), side)
        else:
            random_side = 1 - side if measure == MEAN_REPLY else _NEITHER
            s.move_scores[0, index] = score_move(s, pos, move, depth, 0, random_side)
        if s.is_halted():
            break


class RandomMover(Search):
    def run(self, job: Job) -> Iterator[Report]:
        moves = job.rng.sample(job.moves, min(job.line_count, len(job.moves)))
        yield Report(tuple(Line(Score("cp", 0), (move,)) for move in moves), depth=0)


class PolicyMover(Search):
    """Lets a policy, which needs no search, stand where a search does."""

    def __init__(self, setup: Setup, policy: Policy) -> None:
        super().__init__(setup)
        self.policy = policy

    def run(self, job: Job) -> Iterator[Report]:
        move = self.policy.choose(job.state, job.moves, job.rng)
        yield Report((Line(Score("cp", 0), (move,)),), depth=0)


class Minimax(RandomMover):
    """Deepens until a limit is reached. With no time for one ply, it moves at random."""

    measure: ClassVar[int] = BEST_REPLY
    fixed_depth: ClassVar[int | None] = None  # for a player that always looks equally far

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._searcher = Searcher.create(setup, TranspositionTable.of_size(0))
        self.calls = [Call(score_root_moves, self._searcher, setup.game.start(), 0, 0)]

    def run(self, job: Job) -> Iterator[Report]:
        s, report = self._searcher, None
        s.begin_at(job.state, job.moves, job.limits.nodes)
        job.control.on_halt(s.halt)
        tie_breaks = [job.rng.random() for _ in job.moves]
        for depth in range(1, (self.fixed_depth or last_depth(job, self.setup)) + 1):
            unproven = s.unproven
            work = functools.partial(self.calls[0], job.state.position, depth, self.measure)
            if depth == 1:
                work()
            else:
                interruptibly(work, s.halt)
            if s.is_halted():
                break
            scored = zip(
                s.move_scores[0, : len(job.moves)].tolist(), tie_breaks, job.moves, strict=True
            )
            best = sorted(scored, reverse=True)[: job.line_count]
            lines = tuple(Line(to_score(score), (move,)) for score, _, move in best)
            # Captures are played out beyond the depth, where a quicker win may still hide.
            is_decided = all(abs(score) >= MATE - depth - 1 for score, _, _ in best)
            is_done = is_decided or s.unproven == unproven
            is_exact = is_done and self.measure == BEST_REPLY
            report = Report(lines, depth, depth, s.nodes, is_exact=is_exact)
            yield report
            if is_done or job.control.budget_used >= 1:
                break
        if report is None:
            yield from super().run(job)


class Greedy(Minimax):
    fixed_depth = 1


class Mean(Minimax):
    measure = MEAN_REPLY


class Tactical(Minimax):
    """Wins at once, else gives no win away, else wins in two: three plies with no evaluator."""

    fixed_depth = 3

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup._replace(evaluator=Evaluator()))


class FewestReplies(Greedy):
    measure = FEWEST_REPLIES


class MostMoves(Greedy):
    measure = MOST_MOVES
