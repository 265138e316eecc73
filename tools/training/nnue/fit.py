"""One fit of the net to a data set, which is streamed, so that memory does not grow with it."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....base.errors import InputError
from ....evaluators.nnue.architecture import Architecture
from ....jit.call import Call
from ....jit.memory import Array, zeros
from ..selfplay.dataset import Dataset, Shard
from ..selfplay.games import concatenated
from ..selfplay.targets import HELD_OUT, Link, Samples, label
from .network import FloatNet, adam_rates, adam_step, run_batch

_LEARNING_RATE = 0.003
_WARM_UP = 0.02  # of the fit
_WEIGHT_DECAY = 0.02
_RIDGE = 10.0  # against the squared errors of all samples together
_SHUFFLED_BYTES = 1 << 28
_MAX_HELD_OUT = 400_000
_STEPS = 4000  # fewer samples get smaller batches, so as to take about so many steps
_BATCHES = 256, 4096
_WEIGHTS_PER_SAMPLE = 200  # a large net needs large batches, or its steps would take all the time


class Schedule(NamedTuple):
    epochs: float
    td_lambda: float
    deadline: float = math.inf


class Fitter:
    def __init__(self, shape: Architecture, weights: Array, link: Link, unit: float) -> None:
        """An output of 1 is a score of `unit`."""
        self._link, self._unit = link, unit
        self.network = FloatNet.create(shape, weights, unit if link.is_margin else 0)
        self._rates = zeros(4, np.float64)
        self._step = Call(adam_step, self.network, self._rates)

    def calls(self, like: Samples) -> list[Call]:
        return [self._step, self._runner(like, zeros(0), zeros(0, np.float32))]

    def fit(
        self,
        dataset: Dataset,
        shards: Sequence[Shard],
        schedule: Schedule,
        rng: np.random.Generator,
        on_progress: Callable[[float], None] = lambda _: None,
    ) -> tuple[Samples, Samples]:
        """Returns some of the samples that were fitted, and some that were held out.

        The learning rate falls by a cosine over the epochs, or over the time if that is shorter.
        """
        network, began = self.network, time.monotonic()
        network.random.seed(int(rng.integers(1 << 62)))
        network.means.fill(0)
        network.variances.fill(0)
        positions = sum(shard.positions for shard in shards)
        batch = int(np.clip(schedule.epochs * positions // _STEPS, *_BATCHES))
        batch = max(batch, network.weights.size // _WEIGHTS_PER_SAMPLE)
        held_out: dict[Shard, Samples] = {}
        share_kept, steps, seen = min(_MAX_HELD_OUT * HELD_OUT / positions, 1), 0, 0.0
        for chunk, samples, held in _chunks(dataset, shards, self._link, schedule.td_lambda, rng):
            for shard, part in zip(chunk, held, strict=True):
                held_out[shard] = part.take(np.arange(int(share_kept * len(part.labels))))
            order = rng.permutation(len(samples.labels))
            run = self._runner(samples, order, zeros(0, np.float32))
            share = sum(shard.positions for shard in chunk) / positions / schedule.epochs
            for start in range(0, max(len(order), 1), batch):
                spent = (time.monotonic() - began) / max(schedule.deadline - began, 1e-3)
                progress = max(seen + share * start / max(len(order), 1), spent)
                if progress >= 1 - 1e-9 and steps:
                    return samples.take(order[:_MAX_HELD_OUT]), concatenated([*held_out.values()])
                run(start, min(start + batch, len(order)))
                steps += 1
                rate = _LEARNING_RATE * (1 + math.cos(math.pi * progress)) / 2
                rate *= min(progress / _WARM_UP + 0.01, 1)
                ridge = 2 * _RIDGE * batch / positions
                self._rates[:] = adam_rates(steps, rate, _WEIGHT_DECAY, ridge)
                self._step()
                on_progress(progress)
            seen += share
        raise AssertionError("the chunks have no end")

    def scores(self, samples: Samples) -> Array:
        outputs = zeros(len(samples.labels), np.float32)
        if len(outputs):
            self._runner(samples, np.arange(len(outputs)), outputs)(0, len(outputs))
        return outputs * np.float32(self._unit)

    def _runner(self, samples: Samples, order: Array, outputs: Array) -> Call:
        return Call(run_batch, self.network, samples, order, outputs, 0, 0)


def _chunks(
    dataset: Dataset,
    shards: Sequence[Shard],
    link: Link,
    td_lambda: float,
    rng: np.random.Generator,
) -> Iterator[tuple[list[Shard], Samples, list[Samples]]]:
    """Epoch after epoch: some shards at random, their samples, and each one's held-out samples."""
    row_bytes = sum(column.nbytes for column in Samples.empty(dataset.game, 1)) + 8
    count = -(-sum(shard.positions for shard in shards) * row_bytes // _SHUFFLED_BYTES)
    while True:
        for indices in np.array_split(rng.permutation(len(shards)), min(count, len(shards))):
            parts = {
                shard: label(games, shard.numbers.start, link, td_lambda)
                for shard, games in dataset.read(shards[index] for index in indices)
            }
            if not set(shards) & set(dataset.shards):
                raise InputError("none of the games to fit can be read")
            if parts:
                held = [part.pop() for part in parts.values()]
                chunk = list(parts), concatenated([part.pop() for part in parts.values()]), held
                yield chunk
                while count == 1:  # all of it is in memory
                    yield chunk
