"""Data sets: folders of shards, which hold self-play games with the search's score for each move.

A shard has the container of a weights file, whose zip members are checksummed and whose header
has a format version. It is named by a digest of its games, so folders can be copied together.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError, brief
from ...evaluators.weights import Weights, read_weights, write_weights
from ...games.game import AnyGame
from ...search.scores import MATE
from .games import QUIET, Games, Trajectories, concatenated, replay
from .runner import MAX_PLIES

_KIND = "games"
_PATTERN = "games-*.npz"
_SHARD_POSITIONS = 200_000  # small, so that a trainer can shuffle many shards together
_SHARD_SECONDS = 20  # the most that a kill loses


class Shard(NamedTuple):
    path: Path
    seed: int
    numbers: range  # of its games, among all that this seed gives
    positions: int


class Dataset:
    """The shards of some folders. A damaged one is named to `warn` and skipped."""

    def __init__(
        self, folders: Sequence[Path], game: AnyGame, warn: Callable[[str], None] = lambda _: None
    ) -> None:
        """New games go to the first folder, which need not exist yet."""
        self.game, self.folders, self._warn = game, folders, warn
        self.shards: list[Shard] = []
        for folder in folders:
            if not folder.is_dir() and (folder.exists() or folder is not folders[0]):
                raise InputError(f"{brief(str(folder), 200)} is no folder, so it is no data set")
        names = set()
        for path in (path for folder in folders for path in sorted(folder.glob(_PATTERN))):
            if path.name not in names and (found := self._read(path)):
                names.add(path.name)
                self.shards.append(found[0])

    @property
    def games(self) -> int:
        return sum(len(shard.numbers) for shard in self.shards)

    @property
    def positions(self) -> int:
        return sum(shard.positions for shard in self.shards)

    def next_number(self, seed: int) -> int:
        """The first game of this seed that would be new."""
        return max((shard.numbers.stop for shard in self.shards if shard.seed == seed), default=0)

    def read(self, shards: Iterable[Shard]) -> Iterator[tuple[Shard, Trajectories]]:
        for shard in list(shards):
            if shard not in self.shards:
                continue
            try:
                if found := self._read(shard.path):
                    yield shard, replay(self.game, found[1])
                    continue
            except InputError as error:
                self._warn(f"skipped {shard.path}: {error}")
            self.shards.remove(shard)

    def add(self, played: Iterable[Games], seed: int, first: int, command: str) -> Iterator[Games]:
        """Store the games, numbered from `first`, and pass them on. Ctrl-C loses none of them."""
        waiting: list[Games] = []
        due = time.monotonic() + _SHARD_SECONDS
        try:
            for games in played:
                waiting.append(games)
                is_full = sum(len(part.moves) for part in waiting) >= _SHARD_POSITIONS
                if is_full or time.monotonic() >= due:
                    ready, waiting, due = waiting, [], time.monotonic() + _SHARD_SECONDS
                    first = self._write(concatenated(ready), seed, first, command)
                yield games
        finally:
            if waiting:
                self._write(concatenated(waiting), seed, first, command)

    def _write(self, games: Games, seed: int, first: int, command: str) -> int:
        digest = hashlib.sha256(b"".join([f"{seed} {first}".encode(), *games])).hexdigest()
        path = self.folders[0] / _PATTERN.replace("*", digest[:20])
        path.parent.mkdir(parents=True, exist_ok=True)
        stored = Weights(_KIND, self.game.spec, games._asdict(), {"first": first}, command, seed)
        write_weights(path, stored)
        numbers = range(first, first + len(games.lengths))
        self.shards.append(Shard(path, seed, numbers, len(games.moves)))
        return numbers.stop

    def _read(self, path: Path) -> tuple[Shard, Games] | None:
        try:
            stored = read_weights(path)
            games = _checked_games(stored)
        except InputError as error:
            self._warn(f"skipped {path}: {str(error).removeprefix(f'{path}: ')}")
            return None
        if stored.game != self.game.spec:
            raise InputError(f"{path} holds games of {brief(stored.game)}, not of {self.game.spec}")
        numbers = range(stored.settings["first"], stored.settings["first"] + len(games.lengths))
        return Shard(path, stored.seed, numbers, len(games.moves)), games


def _checked_games(stored: Weights) -> Games:
    first = stored.settings.get("first")
    if stored.evaluator != _KIND or type(first) is not int or not 0 <= first < 1 << 62:
        raise InputError("it is not from `anyply selfplay`")
    lengths = stored.array("lengths", np.int32, (None,))
    rows = (int(lengths.sum(dtype=np.int64)),)
    games = Games(
        stored.array("moves", np.int64, rows),
        stored.array("scores", np.int32, rows),
        stored.array("flags", np.uint8, rows),
        lengths,
    )
    if not (
        len(lengths)
        and ((lengths > 0) & (lengths <= MAX_PLIES + 1)).all()
        and -MATE <= games.scores.min() <= games.scores.max() <= MATE
        and (games.flags[np.cumsum(lengths) - 1] <= QUIET).all()
    ):
        raise InputError("its games are damaged")
    return games
