"""An opening book: its file, and the choice of a move from it. training/book makes one.

A move is stored as the keys of the positions before and after it. So transpositions meet, and
so do the images of a position under the board's symmetries.
"""

import hashlib
import json
import random
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError, brief
from ..base.files import atomic_write, open_binary
from ..base.outputs import FileKind
from ..games.game import AnyGame
from ..games.state import State
from ..jit.memory import Array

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

_MAGIC, _VERSION = b"anyply book\n", 1
_HEADER = struct.Struct("<12sIII")  # the magic, the version, the rest's CRC-32, the JSON's length


class BookMove(NamedTuple):
    move: int
    score: int  # for the mover, in hundredths
    share: float  # how often the engine plays it here, from 0 to 1
    games: int  # that the book was made from; 0 in a book that was grown by search
    points: float | None  # the mover's share of the points in those games


def book_key(state: State) -> int:
    """Equal for positions that are the same but for a symmetry of the board."""
    board = state.game.board
    if board is None or len(board.symmetries) == 1:
        return state.key
    words = np.array(state.game.planes(state.position), "<u8").reshape(-1, board.words)
    cells = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
    bits = np.array([cell.bit for cell in board.cells])[np.array(board.symmetries)]
    least = min(cells[:, image].tobytes() for image in bits)
    # The number of moves tells apart what the planes do not, such as a ko.
    digest = hashlib.blake2b(least + b"%d %d" % (state.side, len(state.legal_moves)), digest_size=8)
    return int.from_bytes(digest.digest(), "little", signed=True)


class Book:
    """It never changes, so any thread may use it."""

    def __init__(self, game: AnyGame, rows: Array, source: str) -> None:
        """`rows` are of type MOVE. `source` is "records" or "search"."""
        self.game, self.source = game, source
        self.rows = rows[np.lexsort((rows["after"], rows["before"]))]
        self._befores = np.ascontiguousarray(self.rows["before"])

    @classmethod
    def read(cls, path: Path, game: AnyGame) -> "Book":
        about, rows = _read(path)
        if not game.is_played_as(about["game"]):
            raise InputError(f"{path} is a book of {brief(about['game'])}, not of {game.spec}")
        return cls(game, rows, about["source"])

    def write(self, path: Path) -> None:
        about = json.dumps({"game": self.game.spec, "source": self.source}).encode()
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


def _read(path: Path) -> tuple[dict[str, str], Array]:
    with open_binary(path) as stream:
        header = stream.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(_MAGIC):
            raise InputError(f"{path}: it is no book of anyply's; `anyply book` makes one")
        body = stream.read()
    _, version, checksum, length = _HEADER.unpack(header)
    if version != _VERSION:
        raise InputError(f"{path}: the book has format {version}, and this anyply reads {_VERSION}")
    try:
        if zlib.crc32(body) == checksum:
            about = json.loads(body[:length])
            texts = {name: str(about[name]) for name in ("game", "source")}
            return texts, np.frombuffer(body, MOVE, offset=length)
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{path}: the book is damaged; `anyply book` makes it again")


BOOK_FILE = FileKind("opening book", (".book",), _read)
