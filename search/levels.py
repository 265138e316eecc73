"""Levels below full strength. They err as people do: they look only a little way ahead, misjudge
moves that are close, and at the lowest levels forget that the opponent may reply."""

import bisect
import dataclasses
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..evaluators.policy_net.evaluator import PolicyNet
from ..games.game import turn_sign
from ..games.state import State
from .limits import Limits
from .options import LEVEL_ELOS
from .scores import Score, final_score, to_score
from .search import Job, Line, Report, Search


class Level(NamedTuple):
    nodes: int
    greedy_share: float  # the share of moves that are chosen by static evaluation, with no search
    candidates: int  # how many of the search's best moves may be chosen
    noise: float  # in each move's score, as a multiple of the spread of the scores


LEVELS = {
    1: Level(20, 1.0, 64, 8.0),
    2: Level(40, 0.6, 16, 2.4),
    3: Level(80, 0.3, 8, 1.4),
    4: Level(160, 0.1, 6, 0.9),
    5: Level(400, 0, 4, 0.8),
    6: Level(1_200, 0, 4, 0.6),
    7: Level(4_000, 0, 3, 0.5),
    8: Level(12_000, 0, 3, 0.4),
    9: Level(40_000, 0, 3, 0.3),
}
_NODES_PER_PLAYOUT = 5  # so that a Monte Carlo search does not keep a person waiting


def level_of(options: Mapping[str, str]) -> Level | None:
    """None for full strength. With UCI_LimitStrength, UCI_Elo takes the place of Level."""
    if options["UCI_LimitStrength"] == "false":
        return LEVELS.get(int(options["Level"]))
    elo = int(options["UCI_Elo"])
    above = max(bisect.bisect_left(LEVEL_ELOS, elo), 1)
    share = (elo - LEVEL_ELOS[above - 1]) / (LEVEL_ELOS[above] - LEVEL_ELOS[above - 1])
    weak, strong = LEVELS[above], LEVELS[above + 1]  # these count from 1

    def between(low: float, high: float) -> float:
        """Geometric, since strength follows the logarithm of these."""
        return float(low ** (1 - share) * high**share)

    return Level(
        round(between(weak.nodes, strong.nodes)),
        weak.greedy_share * (1 - share) + strong.greedy_share * share,
        round(between(weak.candidates, strong.candidates)),
        between(weak.noise, strong.noise),
    )


def run_at_level(search: Search, job: Job, level: Level) -> Iterator[Report]:
    """Like `search.run`. There is one report, whose lines include the level's choice."""
    is_greedy = search.has_depth and job.rng.random() < level.greedy_share
    greedy = _greedy_report(search, job) if is_greedy else None
    report = greedy or _search(search, job, level)
    lines, passing = report.lines, job.state.game.pass_move
    best, count = lines[0], len(lines) if greedy else level.candidates
    if not greedy and best.score == Score("mate", 1):
        count = 1
    if best.win_rate is not None:
        # A pass may end the game, so it is left to the search. So is a win that it has proven.
        if best.moves[0] == passing or best.win_rate == 1:
            count = 1
        lines = (best, *(line for line in lines[1:] if line.moves[0] != passing))
    choice = _best_with_noise(lines[:count], level.noise, job.rng)
    others = [line for line in _best_first(lines) if line is not choice]
    shown = _best_first([choice, *others[: job.line_count - 1]])
    yield report._replace(lines=shown, choice=None if choice is shown[0] else choice)


def _search(search: Search, job: Job, level: Level) -> Report:
    limits = job.limits
    budget = level.nodes
    if not search.has_depth:
        budget //= _NODES_PER_PLAYOUT * search.node_cost
    if limits.nodes is not None:
        budget = min(budget, limits.nodes)
    job = job._replace(
        moves=job.rng.sample(job.moves, len(job.moves)),  # or ties would always fall one way
        line_count=max(level.candidates, job.line_count),
        lists_untried=isinstance(search.setup.evaluator, PolicyNet),
    )
    *_, report = search.run(job._replace(limits=dataclasses.replace(limits, nodes=budget)))
    has_no_depth = report.depth == 0 and report.nodes >= budget and limits.depth != 0
    if search.has_depth and has_no_depth and not job.control.halted:
        *_, report = search.run(job._replace(limits=dataclasses.replace(limits, depth=1)))
    return report


def _greedy_report(search: Search, job: Job) -> Report | None:
    """Score each move by the position that it leaves. None if there was no time for any."""
    lines: list[Line] = []
    for move in job.moves:
        if job.control.halted or len(lines) == job.limits.nodes:
            break
        lines.append(Line(_static_score(search, job, job.state.play(move)), (move,)))
    return Report(tuple(lines), depth=1, seldepth=1, nodes=len(lines)) if lines else None


def _static_score(search: Search, job: Job, after: State) -> Score:
    """For the side that has just moved."""
    sign = turn_sign(after.game, job.state.position, after.position)
    if after.result:
        outcome = 0 if after.legal_moves else int(after.game.outcome(after.position))
        return to_score(sign * final_score(outcome, 1))
    *_, report = search.run(Job(after, after.legal_moves, Limits(depth=0), job.control, 1, job.rng))
    return Score(report.score.unit, sign * report.score.value)


def _best_first(lines: Sequence[Line]) -> tuple[Line, ...]:
    values = dict(zip(lines, _values(lines), strict=True))
    return tuple(sorted(lines, key=values.__getitem__, reverse=True))


def _best_with_noise(lines: Sequence[Line], noise: float, rng: random.Random) -> Line:
    """The line whose score is the best after noise.

    Noise that follows the spread of the scores suits any evaluator's scale, and seldom hides a
    move that stands out.
    """
    values = _values(lines)
    mean = sum(values) / len(values)
    spread = math.sqrt(sum((value - mean) ** 2 for value in values) / len(values)) or 1
    noisy = [rng.gauss(value, noise * spread) for value in values]
    return lines[noisy.index(max(noisy))]


def _values(lines: Sequence[Line]) -> list[float]:
    """A forced win or loss lies beyond the other scores, but does not dominate their spread."""
    if lines[0].win_rate is not None:  # a seldom tried move's score means little
        return [line.visits + (line.prior or 0) if line.win_rate else 0 for line in lines]
    scores = [line.score for line in lines]
    heuristic = [score.value for score in scores if score.unit == "cp"]
    low, high = min(heuristic, default=0), max(heuristic, default=0)
    span = max(high - low, 1)

    def beyond(moves: int) -> float:
        gap = span * (2 + 1 / max(abs(moves), 1))
        return high + gap if moves > 0 else low - gap

    return [score.value if score.unit == "cp" else beyond(score.value) for score in scores]
