"""Ends a game that is won on points, whatever the search and the level.

A search that plays for the win sees no reason to finish a decided game, or to pass at the right
time. So the game says which moves may be played, and which it prefers.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..evaluators.policy_net.evaluator import PolicyNet
from ..games.game import part_of
from ..games.parts.estimates import Estimates
from .levels import Level
from .lookups import Lookups
from .search import Job, Line, Report, Search

_TRIAL_PLAYOUTS = 500  # for the preferred moves, before the search of all
_TOLERANCE = 0.02  # the win rate that a preferred move may cost
_HOPELESS = 0.1  # a win rate that is not worth prolonging the game for
_VISITS_TO_OVERRULE = 20  # a rate from fewer is noise


def run_closing(
    search: Search, job: Job, lookups: Lookups, level: Level | None
) -> Iterator[Report]:
    """Like `lookups.run`."""
    state, limits, control = job.state, job.limits, job.control
    estimates = part_of(state.game, Estimates)
    net = search.setup.evaluator
    playing_on = [move for move in job.moves if move != state.game.pass_move]
    foreseen = net.estimate(state) if isinstance(net, PolicyNet) and net.has_lead else None
    if playing_on and foreseen and estimates.is_far_from_the_end(state, foreseen):
        moves, preferred = playing_on, list[int]()
    else:
        moves, preferred = estimates.closing(state, job.moves, lambda: control.halted)
    job = job._replace(moves=moves)
    if not preferred or search.has_depth:  # such a search gives no win rates to compare
        yield from lookups.run(search, job, level)
        return
    nodes = _TRIAL_PLAYOUTS // search.node_cost
    if limits.nodes is not None:
        nodes = min(nodes, limits.nodes // 2)
    trial_job = job._replace(moves=preferred, limits=replace(limits, nodes=nodes, clock=None))
    *_, trial = lookups.run(search, trial_job, level)
    if limits.nodes is not None:
        job = job._replace(limits=replace(limits, nodes=limits.nodes - trial.nodes))
    favourite = trial.line
    for report in lookups.run(search, job, level):
        if report.move not in preferred and _is_no_worse(favourite, report.line):
            others = (line for line in report.lines if line.moves[0] != trial.move)
            lines, is_exact = (favourite, *others), report.is_exact and trial.is_exact
            report = report._replace(lines=lines[: job.line_count], choice=None, is_exact=is_exact)
        yield report._replace(nodes=report.nodes + trial.nodes)
        is_decided = not _HOPELESS < (report.line.win_rate or 0) < 1 - _HOPELESS
        if limits.clock is not None and is_decided and report.move in preferred:
            return


def _is_no_worse(favourite: Line, rival: Line) -> bool:
    ours, theirs = favourite.win_rate or 0, rival.win_rate or 0
    is_noise = rival.visits < _VISITS_TO_OVERRULE and theirs < 1
    return is_noise or theirs < _HOPELESS or ours >= theirs - _TOLERANCE
