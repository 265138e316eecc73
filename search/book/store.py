"""An opening book: its file, and the choice of a move from it.

A move is stored as the keys of the positions before and after it. So transpositions meet, and
so do the images of a position under the board's symmetries.
"""

import contextlib
import functools
import hashlib
import json
import random
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError, brief, counted
from ...base.files import atomic_write, open_regular
from ...base.outputs import FileKind
from ...games.cells.rules import CellRules
from ...games.game import AnyGame, Game
from ...games.state import State
from ...jit.memory import Array

# The score is for the mover, and so are the half-points. A move of weight 0 is never played.
MOVE = np.dtype(
    [
        ("before", "<i8"),
        ("after", "<i8"),
        ("score", "<i4"),
        ("weight", "<u4"),
        ("games", "<u4"),
        ("half_points", "<u4"),
    ]
)

FORCED_WIN = 1_000_000  # a score, less the moves to the win

_MAGIC, _VERSION = b"anyply book\n", 1
_HEADER = struct.Struct("<12sIII")  # the magic, the version, the rest's CRC-32, the JSON's length


class BookMove(NamedTuple):
    move: int
    score: int  # for the mover, in hundredths
    share: float  # how often the engine plays it here, from 0 to 1
    games: int  # that the book was made from; 0 in a book that was grown by search
    points: float | None  # the mover's share of the points in those games

    @property
    def note(self) -> str:
        """What the book knows of the move, for people."""
        if self.points is not None:
            return f"{counted(self.games, 'game')}, {self.points:.0%}"
        if is_forced(self.score):
            return "wins" if self.score > 0 else "loses"
        return f"{self.score / 100:+.2f}"


def is_forced(score: int) -> bool:
    return abs(score) > FORCED_WIN // 2


def book_key(state: State) -> int:
    """Equal for positions that are the same but for a symmetry of the board."""
    game, images = state.game, _images(state.game)
    if images is None:
        return state.key
    if isinstance(game, CellRules):
        contents = game.cells_of(state.position)[None]
    else:
        assert game.board
        words = np.array(game.planes(state.position), "<u8").reshape(-1, game.board.words)
        contents = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
    least = min(image.tobytes() for image in contents.T[images])
    # The number of moves tells apart what the planes do not, such as a ko.
    digest = hashlib.blake2b(least + b"%d %d" % (state.side, len(state.legal_moves)), digest_size=8)
    return int.from_bytes(digest.digest(), "little", signed=True)


@functools.lru_cache(maxsize=64)
def _images(game: AnyGame) -> Array | None:
    """[symmetry, cell]: where its image is kept. None unless the cells are the whole position."""
    board = game.board
    if board is None or len(board.symmetries) == 1 or board.variable_cells:
        return None
    if isinstance(game, CellRules):
        return np.array(board.symmetries)
    if type(game).set_up is Game.set_up:
        return None
    return np.array([cell.bit for cell in board.cells])[np.array(board.symmetries)]


class Book:
    """It never changes, so any thread may use it."""

    def __init__(self, game: AnyGame, rows: Array, source: str) -> None:
        """`rows` are of type MOVE. `source` is "records" or "search"."""
        self.game, self.source = game, source
        self.rows = rows if _is_sorted(rows) else rows[np.lexsort((rows["after"], rows["before"]))]
        self._befores = np.ascontiguousarray(self.rows["before"])

    @classmethod
    def read(cls, path: Path, game: AnyGame) -> "Book":
        about, rows = _read(path)
        if not game.is_played_as(about["game"]):
            raise InputError(f"{path} is a book of {brief(about['game'])}, not of {game.spec}")
        if about["check"] != _check(game):
            raise InputError(f"{path}: the game has changed since the book was made; make it again")
        return cls(game, rows, about["source"])

    def write(self, path: Path) -> None:
        fields = {"game": self.game.spec, "source": self.source, "check": _check(self.game)}
        about = json.dumps(fields).encode()
        body = about + self.rows.tobytes()
        with atomic_write(path) as stream:
            stream.write(_HEADER.pack(_MAGIC, _VERSION, zlib.crc32(body), len(about)) + body)

    @property
    def position_count(self) -> int:
        return len(np.unique(self._befores))

    def moves(self, state: State) -> list[BookMove]:
        """The position's moves in the book, the most played first."""
        key = book_key(state)
        start, end = (self._befores.searchsorted(key, side) for side in ("left", "right"))
        rows = {int(row["after"]): row for row in self.rows[start:end]}
        keys = {move: book_key(state.play(move)) for move in state.legal_moves} if rows else {}
        afters = [after for after in keys.values() if after in rows]
        total = sum(int(rows[after]["weight"]) for after in set(afters)) or 1
        found = []
        for move, after in keys.items():
            if after in rows:
                _, _, score, weight, games, half_points = rows[after].tolist()
                share = weight / total / afters.count(after)  # symmetrical moves share a row
                points = half_points / games / 2 if games else None
                found.append(BookMove(move, score, share, games, points))
        return sorted(found, key=lambda it: (-it.share, -it.score))

    def choose(self, state: State, rng: random.Random) -> BookMove | None:
        """None if the book has no move worth playing, or only ones that repeat a position."""
        past = state.recent_keys()
        moves = [it for it in self.moves(state) if it.share and state.play(it.move).key not in past]
        return rng.choices(moves, [it.share for it in moves])[0] if moves else None


def _is_sorted(rows: Array) -> bool:
    """A stored book is, and sorting it again would take most of the time to read it."""
    before, after = rows["before"], rows["after"]
    is_tie = before[:-1] == before[1:]
    return bool(np.where(is_tie, after[:-1] <= after[1:], before[:-1] < before[1:]).all())


def _read(path: Path) -> tuple[dict[str, str], Array]:
    with open_regular(path) as stream:
        header = stream.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(_MAGIC):
            raise InputError(f"{path}: it is no book of anyply's; `anyply book` makes one")
        _, version, checksum, length = _HEADER.unpack(header)
        if version != _VERSION:
            raise InputError(
                f"{path}: the book has format {version}, and this anyply reads {_VERSION}"
            )
        found = 0
        while block := stream.read(1 << 20):  # so that a damaged file of any size takes no memory
            found = zlib.crc32(block, found)
        stream.seek(_HEADER.size)
        body = stream.read() if found == checksum else b""
    with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
        about, rows = json.loads(body[:length]), np.frombuffer(body, MOVE, offset=length)
        if (rows["half_points"] <= 2 * rows["games"].astype(np.int64)).all():
            return {name: str(about[name]) for name in ("game", "source", "check")}, rows
    raise InputError(f"{path}: the book is damaged; `anyply book` makes it again")


def _check(game: AnyGame) -> str:
    """Changes with the game's hash or its symmetries, after which no key would be found."""
    state = State.start(game)
    return str(sum(book_key(state.play(move)) for move in state.legal_moves[:1]))


def book_kind(game: AnyGame, source: str) -> FileKind:
    """Hours of search must not be lost to a book from records, nor the other way round."""

    def verify(path: Path) -> None:
        if (found := Book.read(path, game).source) != source:
            raise InputError(f"it was made from {found}")

    return FileKind(f"book of {game.spec} from {source}", (".book",), verify)
