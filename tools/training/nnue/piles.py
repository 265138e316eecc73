"""A data set's samples, shuffled as a whole although memory may hold only some of them.

Each sample is dealt to a random pile, and several piles are kept in a temporary file. An epoch
takes them in a random order, and shuffles each. So a game is labelled once, and its positions lie
all over each epoch.
"""

import contextlib
import itertools
import math
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ....base.errors import InputError
from ..selfplay.dataset import Dataset, Shard
from ..selfplay.games import concatenated
from ..selfplay.targets import HELD_OUT, Link, Samples, label

_PILE_BYTES = 1 << 28
MAX_HELD_OUT = 400_000


class Piles:
    """Close it after use. The file has no name in `folder`, so a kill leaves nothing there."""

    def __init__(
        self, folder: Path, rng: np.random.Generator, pile_bytes: int = _PILE_BYTES
    ) -> None:
        self._folder, self._rng, self._pile_bytes = folder, rng, pile_bytes
        self._file = tempfile.SpooledTemporaryFile(pile_bytes, dir=str(folder))  # noqa: SIM115
        self._offsets: list[list[int]] = []  # [pile, shard]: where that part is in the file
        self.held_out: list[Samples] = []
        self.samples = 0

    def close(self) -> None:
        with contextlib.suppress(OSError):  # from a full disk, which `deal` has reported
            self._file.close()

    def deal(
        self,
        dataset: Dataset,
        shards: Sequence[Shard],
        link: Link,
        td_lambda: float,
        deadline: float = math.inf,
    ) -> None:
        """After the deadline, it reads no more than memory holds."""
        positions = sum(shard.positions for shard in shards)
        size = positions * sum(column.nbytes for column in Samples.empty(dataset.game, 1))
        self._offsets = [[] for _ in range(math.ceil(size / self._pile_bytes))]
        share_kept = min(MAX_HELD_OUT * HELD_OUT / positions, 1)
        for shard, games in dataset.read(shards[it] for it in self._rng.permutation(len(shards))):
            samples, held = label(games, shard.numbers.start, link, td_lambda)
            self.held_out.append(held.take(np.arange(int(share_kept * len(held.labels)))))
            try:
                self._add(samples)
            except OSError as error:
                raise InputError(
                    f"cannot write in {self._folder}: {error.strerror}; shuffling these games"
                    f" takes up to {size / 1e9:.1f} GB there"
                ) from None
            if time.monotonic() > deadline and self._file.tell() > self._pile_bytes:
                break
        if not self.held_out:
            raise InputError("none of the games to fit can be read")

    def _add(self, samples: Samples) -> None:
        count = len(samples.labels)
        parts = np.array_split(self._rng.permutation(count), len(self._offsets))
        for pile, part in zip(self._rng.permutation(len(parts)), parts, strict=True):
            self._offsets[pile].append(self._file.tell())
            for column in samples.take(np.sort(part)):
                np.save(self._file, column)
        self._file.flush()
        self.samples += count

    def epochs(self) -> Iterator[Samples]:
        """Pile after pile, without end."""
        if len(self._offsets) == 1:
            yield from itertools.repeat(self._read(0))
        while True:
            yield from map(self._read, self._rng.permutation(len(self._offsets)))

    def _read(self, pile: int) -> Samples:
        parts: list[Samples] = []
        for offset in self._offsets[pile]:
            self._file.seek(offset)
            parts.append(Samples._make(np.load(self._file) for _ in Samples._fields))
        return concatenated(parts)
