"""From games to samples: what each position should have been scored."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_banded

from ...evaluators.regression import Regression
from ...games.records import Record
from ...jit.memory import Array
from ...search.scores import DECIDED, MATE, MATE_BOUND
from ..regression.design import Samples
from ..regression.ridge import Link
from .generate import FOLLOWED, QUIET, Trace

HELD_OUT = 25  # one game in so many only measures the error


def _values(scores: Array, link: Link) -> Array:
    """The search's scores as labels. A proven result counts as what it is."""
    size = np.abs(scores)
    if link.is_margin:
        proven = np.where(size >= MATE_BOUND, link.scale, size - DECIDED)
    else:
        proven = np.ones(len(scores))
    return np.where(size >= DECIDED, np.sign(scores) * proven, link.labels(scores))


def label(trace: Trace, first_number: int, link: Link, blend: float) -> tuple[Samples, Samples]:
    """The samples to fit, and those of the games that are held out.

    A label takes the share `blend` from the next position's label, and the rest from its own
    search. A proof needs no help, and what follows a random move says nothing of best play.
    """
    carried = blend * ((trace.marks & FOLLOWED != 0) & (np.abs(trace.scores) < DECIDED))
    # label[n] + carried[n] * label[n + 1] = (1 - carried[n]) * value[n], as the sides alternate.
    bands = np.stack([np.roll(carried, 1), np.ones(len(carried))])
    labels = solve_banded((0, 1), bands, (1 - carried) * _values(trace.scores, link))
    samples = Samples(trace.planes, trace.sides, trace.phases, labels.astype(np.float32))
    numbers = np.repeat(first_number + np.arange(len(trace.lengths)), trace.lengths)
    is_quiet, is_held = trace.marks & QUIET != 0, numbers % HELD_OUT == HELD_OUT - 1
    return samples.take(is_quiet & ~is_held), samples.take(is_quiet & is_held)


def trace_of(records: Sequence[Record], judge: Regression) -> Trace:
    """Games that have a result, which stands at their end. Label them with a `blend` of 1."""
    rows = []
    for record in records:
        game, states, result = record.game, record.state.history(), record.result
        assert result
        for state, after in zip(states, [*states[1:], None], strict=True):
            pos, score, marks = state.position, 0, 0
            if after:
                is_quiet = not game.has_captures or (
                    not game.forced(pos) and game.is_quiet(pos, after.last_move)
                )
                marks = FOLLOWED + QUIET * is_quiet
            elif result.winner is not None:
                score = DECIDED + round(100 * result.margin) if result.margin else MATE
                score *= 1 if result.winner == state.side else -1
            rows.append((game.planes(pos), state.side, judge.phase(game, pos), score, marks))
    model = Trace.empty(records[0].game, 0)
    columns = zip(zip(*rows, strict=True), model[:-1], strict=True)
    lengths = np.array([record.state.plies + 1 for record in records])
    return Trace._make([*(np.array(values, like.dtype) for values, like in columns), lengths])
