"""One fit of the net to a data set, on several threads. Their number changes no weight."""

import itertools
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ....evaluators.nnue.architecture import Architecture
from ....jit.call import Call
from ....jit.memory import Array, zeros
from ..selfplay.targets import Link, Samples
from .inputs import Inputs, list_inputs
from .network import FloatNet, by_row, learn, predict
from .piles import MAX_HELD_OUT, Piles

_WARM_UP = 0.02  # of the fit
_WEIGHT_DECAY = 0.02
_RIDGE = 10.0  # against the squared errors of all samples together
_STEPS = 4000  # fewer samples get smaller batches, so as to take about so many steps
_SMALLEST_BATCH, _LARGEST_BATCH = 256, 4096
_WEIGHTS_PER_SAMPLE = 200  # a large net needs large batches, or its steps would take all the time
_THREAD_WORK = 1 << 16  # samples times units: for less, waking a thread takes longer than it saves


class Schedule(NamedTuple):
    epochs: float
    rate: float
    deadline: float = math.inf


class Fitter:
    def __init__(
        self, shape: Architecture, weights: Array, link: Link, unit: float, threads: int = 1
    ) -> None:
        """An output of 1 is a score of `unit`."""
        self._link, self._unit, self._units = link, unit, shape.units
        self._least_batch = max(_SMALLEST_BATCH, weights.size // _WEIGHTS_PER_SAMPLE)
        self._room = max(_LARGEST_BATCH, self._least_batch)
        self.network = FloatNet.create(shape, weights, self._room)
        self.inputs = Inputs.create(shape, self._room)
        self._chunks = len(self.network.weights)
        self._threads = min(threads, self._chunks)
        self._pool = ThreadPoolExecutor(self._threads, "fit")
        self._predict = self._for_threads(predict, self.network, self.inputs)
        self._learn = self._for_threads(learn, self.network, self.inputs)

    @property
    def weights(self) -> Array:
        return by_row(self.network.weights)

    def calls(self, like: Samples) -> list[Call]:
        return [self._listers(like, zeros(0))[0], self._predict[0], self._learn[0]]

    def fit(
        self,
        piles: Piles,
        schedule: Schedule,
        rng: np.random.Generator,
        on_progress: Callable[[float], None] = lambda _: None,
    ) -> Samples:
        """Returns some of the samples that were fitted.

        The learning rate falls by a cosine over the epochs, or over the time if that is shorter.
        """
        began, total = time.monotonic(), max(schedule.epochs * piles.samples, 1)
        batch = int(np.clip(total // _STEPS, self._least_batch, self._room))
        ridge = 2 * _RIDGE * batch / max(piles.samples, 1)
        steps = seen = 0
        for samples in piles.epochs():
            order = rng.permutation(len(samples.labels))
            listers = self._listers(samples, order)
            for first in range(0, max(len(order), 1), batch):
                spent = (time.monotonic() - began) / max(schedule.deadline - began, 1e-3)
                progress = max(seen / total, spent)
                if (progress >= 1 and steps) or not piles.samples:
                    return samples.take(order[:MAX_HELD_OUT])
                count = min(batch, len(order) - first)
                steps, seen = steps + 1, seen + count
                rate = schedule.rate * (1 + math.cos(math.pi * min(progress, 1))) / 2
                rate *= min(progress / _WARM_UP + 0.01, 1)
                self.network.set_rates(steps, rate, _WEIGHT_DECAY, ridge)
                self.inputs.turns[:count] = rng.integers(len(self.inputs.cell_rows), size=count)
                self.network.slopes[:count] = self.slopes(self._outputs(listers, first, count))
                self._share(self._learn, count, self._chunks, count)
                on_progress(progress)
        raise AssertionError("the piles have no end")

    def scores(self, samples: Samples) -> Array:
        size = len(samples.labels)
        listers, outputs = self._listers(samples, np.arange(size)), zeros(size, np.float32)
        self.inputs.turns.fill(0)
        for first in range(0, size, self._room):
            count = min(self._room, size - first)
            outputs[first : first + count] = self._outputs(listers, first, count)
        return outputs * np.float32(self._unit)

    def slopes(self, outputs: Array) -> Array:
        """Of each squared error in the batch, by its output."""
        labels = self.inputs.labels[: len(outputs)]
        if self._link.is_margin:
            return 2 * (outputs - labels / self._unit)
        expected = np.tanh(outputs)
        return 2 * (expected - labels) * (1 - expected * expected)

    def _outputs(self, listers: list[Call], first: int, count: int) -> Array:
        self._share(listers, first, count, count)
        self._share(self._predict, count, self._chunks, count)
        return self.network.outputs[:, :count].sum(axis=0)

    def _listers(self, samples: Samples, order: Array) -> list[Call]:
        return self._for_threads(list_inputs, self.inputs, samples, order)

    def _for_threads(self, function: Callable[..., None], *arguments: object) -> list[Call]:
        return [Call(function, *arguments, 0, 0, 0) for _ in range(self._threads)]

    def _share(self, calls: list[Call], argument: int, items: int, samples: int) -> None:
        """Run `call(argument, start, stop)` over the items, on as many threads as pay."""
        threads = max(min(len(calls), samples * self._units // _THREAD_WORK), 1)
        own, *others = itertools.pairwise(items * it // threads for it in range(threads + 1))
        jobs = [
            self._pool.submit(call, argument, start, stop)
            for call, (start, stop) in zip(calls[1:], others, strict=False)
        ]
        calls[0](argument, *own)
        for job in jobs:
            job.result()
