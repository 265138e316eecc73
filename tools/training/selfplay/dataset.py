"""Data sets: folders of shards, which hold self-play games with the search's score for each move.

A shard has the container of a weights file, whose zip members are checksummed and whose header
has a format version. It is named by a digest of its games, so folders can be copied together.
"""

import functools
import hashlib
import os
import stat
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....base.arguments import FileName, argument, file_names, whole
from ....base.errors import InputError, UsageError, brief, counted
from ....base.files import clear_partial_files, user_path
from ....base.outputs import make_folder
from ....base.results import Notify
from ....evaluators.weights import Weights, read_weights, write_weights
from ....games.checks.trials import rules_digest
from ....games.game import AnyGame
from ....games.registry import GameSource, load_game
from ....jit.faults import PluginError
from ....search.runner import QUIET
from ....search.scores import MATE
from .games import MAX_PLIES, Games, Trajectories, concatenated, replay
from .rows import Batch, Columns, Rows, columns_of

_KIND = "games"
_PATTERN = "games-*.npz"
_SHARD_POSITIONS = 200_000  # small, so that a trainer can shuffle many shards together
_SHARES_PER_ROW = 4  # of policies, that count as one more position
_MAX_SHARD_BYTES = 64 << 20  # unpacked: some 25 times what is written
_SHARD_SECONDS = 20  # the most that a kill loses


class Shard(NamedTuple):
    path: Path  # only a name, in a data set that has no folder
    seed: int
    numbers: range  # of its games, among all that this seed gives
    positions: int  # with each game's last


class Dataset(Rows):
    """The self-play games of a folder or of several, as numpy arrays with a row for each move.

    Give `game` if it is a plug-in that is not loaded yet. A damaged file raises InputError; with
    `notify`, it is named to that function and skipped.
    """

    def __init__(
        self,
        folders: FileName | Sequence[FileName],
        game: "GameSource | None" = None,
        notify: Notify | None = None,
    ) -> None:
        # New games go to the first folder, which need not exist yet; with none, to memory.
        self.folders = [user_path(name) for name in file_names("folders", folders)]
        self.shards: list[Shard] = []
        self._notify, self._in_memory = notify, dict[Path, Weights]()
        for index, folder in enumerate(self.folders):
            if not folder.is_dir() and (folder.exists() or index or game is None):
                raise InputError(f"{brief(str(folder), 200)} is no folder, so it is no data set")
        if game is not None:
            self.game = load_game(game)
        digests = set()  # a copy counts once, under any name
        for path in (path for folder in self.folders for path in sorted(folder.glob(_PATTERN))):
            if found := self._read(path):
                shard, games = found
                if (digest := _digest(games, shard.seed, shard.numbers.start)) not in digests:
                    digests.add(digest)
                    self.shards.append(shard)
        if not hasattr(self, "game"):
            where = brief(", ".join(map(str, self.folders)), 200)
            raise InputError(f"there are no games from selfplay in '{where}'")

    def __len__(self) -> int:
        return self.positions

    def __repr__(self) -> str:
        games = counted(self.games, "game")
        return f"<Dataset of {self.game.spec}: {games}, {self.positions:,} positions>"

    @property
    def games(self) -> int:
        return sum(len(shard.numbers) for shard in self.shards)

    @property
    def positions(self) -> int:
        """Those in which a move was played, and so the rows of each array."""
        return sum(shard.positions for shard in self.shards) - self.games

    def batches(self, size: int) -> Iterator[Batch]:
        """The same rows, `size` at a time but for the last. It holds only one file in memory."""
        return self._batches(whole("size", size, 1))

    def _batches(self, size: int) -> Iterator[Batch]:
        waiting: list[Columns] = []
        for columns in self._each_shard():
            waiting.append(columns)
            if (count := sum(len(part.moves) for part in waiting)) >= size:
                joined = concatenated(waiting)
                for start in range(0, count - size + 1, size):
                    yield Batch(self.game, joined.rows(start, start + size))
                waiting = [joined.rows(count - count % size, count)]
        if any(len(part.moves) for part in waiting):
            yield Batch(self.game, concatenated(waiting))

    @functools.cached_property
    def _columns(self) -> Columns:  # type: ignore[override]
        return concatenated([Columns.empty(self.game), *self._each_shard()])

    def _each_shard(self) -> Iterator[Columns]:
        """In the order of play, which a copy of the files does not change."""
        first_id = 0
        shards = sorted(self.shards, key=lambda it: (it.seed, it.numbers.start, it.path.name))
        for _, games, replayed in self._replayed(shards, keeps_positions=True):
            yield columns_of(self.game, games, replayed, first_id)
            first_id += len(games.lengths)

    # For trainers.

    def next_number(self, seed: int) -> int:
        """The first game of this seed that would be new."""
        return max((shard.numbers.stop for shard in self.shards if shard.seed == seed), default=0)

    def read(self, shards: Iterable[Shard]) -> Iterator[tuple[Shard, Trajectories]]:
        return ((shard, replayed) for shard, _, replayed in self._replayed(list(shards)))

    def games_of(self, shards: Iterable[Shard]) -> Iterator[Games]:
        return (games for _, games, _ in self._replayed(list(shards)))

    def _replayed(
        self, shards: list[Shard], keeps_positions: bool = False
    ) -> Iterator[tuple[Shard, Games, Trajectories]]:
        for shard in shards:
            if shard not in self.shards:
                continue
            if found := self._read(shard.path):
                try:
                    replayed = replay(self.game, found[1], keeps_positions)
                except PluginError:
                    raise
                except InputError as error:
                    self._skip(shard.path, error)
                else:
                    yield shard, found[1], replayed
                    continue
            self.shards.remove(shard)

    def add(
        self, played: Iterable[Games], seed: int, first: int, command: str
    ) -> Generator[Games, None, None]:
        """Store the games, numbered from `first`, and pass them on. Ctrl-C loses none of them."""
        waiting: list[Games] = []
        due = time.monotonic() + _SHARD_SECONDS
        try:
            for games in played:
                waiting.append(games)
                size = sum(
                    len(it.moves) + len(it.policy_moves) // _SHARES_PER_ROW for it in waiting
                )
                is_full = size >= _SHARD_POSITIONS
                if is_full or time.monotonic() >= due:
                    ready, waiting, due = waiting, [], time.monotonic() + _SHARD_SECONDS
                    first = self._write(concatenated(ready), seed, first, command)
                yield games
        finally:
            if waiting:
                self._write(concatenated(waiting), seed, first, command)

    def store(self, folder: Path) -> Path:
        """Write the games that are only in memory."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, stored in self._in_memory.items():
            write_weights(folder / name, stored)
        return folder

    def _write(self, games: Games, seed: int, first: int, command: str) -> int:
        path = Path(*self.folders[:1], _PATTERN.replace("*", _digest(games, seed, first)))
        settings: dict[str, object] = {"first": first}
        if rules := rules_digest(self.game):
            settings["rules"] = rules
        if len(games.policy_moves):
            settings["policies"] = True  # or damage that hid their arrays would go unnoticed
        arrays = {name: column for name, column in games._asdict().items() if len(column)}
        stored = Weights(_KIND, self.game.spec, arrays, settings, command, seed)
        if self.folders:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_weights(path, stored)
        else:
            self._in_memory[path] = stored
        numbers = range(first, first + len(games.lengths))
        self.shards.append(Shard(path, seed, numbers, len(games.moves)))
        for cached in "_columns", "policies":
            vars(self).pop(cached, None)
        return numbers.stop

    def _read(self, path: Path) -> tuple[Shard, Games] | None:
        try:
            stored = self._in_memory.get(path) or read_weights(path, limit=_MAX_SHARD_BYTES)
            games = _checked_games(stored)
        except InputError as error:
            self._skip(path, error)
            return None
        if not hasattr(self, "game"):
            self.game = _game_of(stored, path)
        if stored.game != self.game.spec:
            raise InputError(f"{path} holds games of {brief(stored.game)}, not of {self.game.spec}")
        if stored.settings.get("rules") not in (None, rules_digest(self.game)):
            raise InputError(
                f"{path} was played under other rules: the code of {self.game.name}, or a value"
                " that it uses, has changed since. Undo that, or give another folder"
            )
        numbers = range(stored.settings["first"], stored.settings["first"] + len(games.lengths))
        return Shard(path, stored.seed, numbers, len(games.moves)), games

    def _skip(self, path: Path, error: InputError) -> None:
        fault = f"{path}: {str(error).removeprefix(f'{path}: ')}"
        if self._notify is None:
            raise InputError(f"{fault}; give {argument('notify')} to skip it") from None
        self._notify(f"skipped {fault}")


def claim_folder(folder: Path) -> None:
    """Make a data set's folder. Shards are named by their contents, so they replace no file."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, and a data set is a folder; give another name")
    make_folder(folder)
    if not folder.stat().st_mode & stat.S_IWUSR or not os.access(folder, os.W_OK):
        raise UsageError(f"{folder} is read-only, and new games must be added to it")
    clear_partial_files(folder)


def _digest(games: Games, seed: int, first: int) -> str:
    return hashlib.sha256(b"".join([f"{seed} {first}".encode(), *games])).hexdigest()[:20]


def _game_of(stored: Weights, path: Path) -> AnyGame:
    try:
        return load_game(stored.game, trusted=False)
    except InputError as error:
        raise InputError(f"{path}: {error}; give its game as {argument('game')}") from None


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
    if stored.settings.get("policies") or "policy_moves" in stored.arrays:
        sizes = stored.array("policy_sizes", np.int32, rows)
        entries = (int(sizes.sum(dtype=np.int64)),)
        games = games._replace(
            policy_sizes=sizes,
            policy_moves=stored.array("policy_moves", np.int64, entries),
            policy_shares=stored.array("policy_shares", np.float16, entries),
        )
    if not (
        len(lengths)
        and (games.policy_sizes >= 0).all()
        and (games.policy_shares > 0).all()
        and ((lengths > 0) & (lengths <= MAX_PLIES + 1)).all()
        and -MATE <= games.scores.min() <= games.scores.max() <= MATE
        and (games.flags[np.cumsum(lengths) - 1] <= QUIET).all()
    ):
        raise InputError("its games are damaged")
    return games
