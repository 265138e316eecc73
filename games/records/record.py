"""A recorded game, what a file format must offer, and the parts that the formats share."""

import functools
import io
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import NamedTuple, TextIO

from ...base.errors import InputError, error_context
from ..game import AnyGame
from ..state import Result, State
from .tree import Node, check_writable

NO_REASON = "as recorded"  # of a result that the rules do not explain
DRAWS = ("1/2-1/2", "1/2", "0.5-0.5", "0,5-0,5")  # spellings of a drawn result
PLAYER_TAGS = ("first", "second")  # the players' names, by side
_CHUNK = 1 << 16  # longer than any match of a marker between games


class Record:
    """One game: a tree of moves from `root`, a result and tags.

    Each format translates the common tags: PLAYER_TAGS, `event`, `site`, `date` and `round`. Other
    tags keep their names. `state`, `moves` and `comments` are of the main line as it is now.
    """

    def __init__(
        self,
        state: State | Node,
        result: Result | None = None,
        tags: dict[str, str] | None = None,
        comments: Mapping[int, str] | None = None,
    ) -> None:
        """From a game's last state, which holds its history, or from the root of its tree."""
        self._moves = state  # many scripts never ask for the tree, so it is made on demand
        self.result, self.tags = result, {} if tags is None else tags
        self.warning = ""  # what the reader had to assume
        if comments:
            self.comments = comments

    def __repr__(self) -> str:
        names = " v ".join(name or "?" for name in self.player_names)
        word = self.result.word if self.result else "no result"
        return f"<Record of {self.game.spec}: {names}, {self.state.plies} plies, {word}>"

    def copy(self) -> "Record":
        return Record(self.root.copy(), self.result, dict(self.tags))

    @property
    def root(self) -> Node:
        if isinstance(last := self._moves, State):
            root = Node(last.history()[0])
            root.extend(last)
            self._moves = root
        assert isinstance(self._moves, Node)
        return self._moves

    @root.setter
    def root(self, root: Node) -> None:
        self._moves = root

    @property
    def is_bare(self) -> bool:
        """Whether it is known to be one line of moves, with no notes."""
        return isinstance(self._moves, State)

    @property
    def state(self) -> State:
        """The last state, which holds the history."""
        return self._moves if isinstance(self._moves, State) else self._moves.line()[-1].state

    @property
    def result(self) -> Result | None:
        """As recorded, or else by the rules.

        An edit of the main line keeps the recorded result, unless the rules end either line.
        """
        state, recorded = self.state, self._recorded
        if recorded and state is self._recorded_at:
            return recorded
        return state.final_result or (None if self._recorded_at.is_over else recorded)

    @result.setter
    def result(self, result: Result | None) -> None:
        self._recorded, self._recorded_at = result, self.state

    def check_writable(self) -> None:
        if not self.is_bare:
            check_writable(self.root)

    def main_line(self) -> list[Node]:
        """The nodes of `state`'s history: from the root, or from the last set-up of stones."""
        nodes = self.root.line()
        first = nodes[-1].state.history()[0]
        return nodes[next(index for index, node in enumerate(nodes) if node.state is first) :]

    @property
    def comments(self) -> Mapping[int, str]:
        """By the plies played."""
        if self.is_bare:
            return {}
        found: dict[int, list[str]] = {}
        nodes, own = self.root.line(), set(self.main_line())
        for node in nodes:
            ply = node.state.plies if node in own else 0
            for place, text in (max(ply - 1, 0), node.comment_before), (ply, node.comment):
                if text:
                    found.setdefault(place, []).append(text)
        return {ply: "\n".join(texts) for ply, texts in found.items()}

    @comments.setter
    def comments(self, comments: Mapping[int, str]) -> None:
        by_ply = {node.state.plies: node for node in reversed(self.main_line())}
        texts: dict[Node, list[str]] = {}
        for ply, text in comments.items():
            texts.setdefault(by_ply[min(max(ply, 0), len(by_ply) - 1)], []).append(text)
        for node in self.root.line():
            node.comment, node.comment_before = "\n".join(filter(None, texts.get(node, ()))), ""

    @property
    def game(self) -> AnyGame:
        return (self._moves if isinstance(self._moves, State) else self._moves.state).game

    @property
    def fen(self) -> str | None:
        """The first position, or None if that is the game's usual start."""
        first = self.state.history()[0]
        return None if first.position == self.game.start() else first.fen

    @property
    def moves(self) -> list[str]:
        return [state.last_move_text for state in self.state.history()[1:]]

    @property
    def player_names(self) -> list[str]:
        return [self.tags.get(tag, "") for tag in PLAYER_TAGS]

    @property
    def conflicting_result(self) -> Result | None:
        """The result by the rules, if they end the game with another winner than the recorded one.

        There is no conflict in playing on past an unclaimed draw, or in counting dead stones.
        """
        recorded, by_rules = self.result, self.state.final_result
        if recorded and by_rules and self.state.is_over and recorded != self.state.result:
            return by_rules if by_rules.winner != recorded.winner else None
        return None


class RecordEntry(NamedTuple):
    """A game in a file's list, known by its header alone."""

    tags: dict[str, str]  # named as a record's
    result: str  # as the file writes it, such as 1-0 or B+R; may be empty
    read: Callable[[], Record]  # plays the moves anew at each call; may raise InputError
    source: bytes = b""  # the game in its file's format, if such pieces can be joined into a file
    game_name: str = ""  # such as chess, if the header tells it
    outcome: Result | None = None  # who won, if the header tells it

    @classmethod
    def failing(cls, error: InputError) -> "RecordEntry":
        def fail() -> Record:
            raise error

        return cls({}, "", fail)


class Upload(io.BufferedReader):
    """A file's bytes, with those of the files that came with it, by name."""

    def __init__(self, data: bytes, companions: Mapping[str, bytes]) -> None:
        super().__init__(io.BytesIO(data))
        self.companions = {name.upper(): content for name, content in companions.items()}


Writer = Callable[[Record], bytes]


class Format(NamedTuple):
    """A file format.

    `entries` yields one for each game, even a broken one. Its game is None unless the user named
    one. `write` gives one game's bytes; a file is those one after another.
    `skim` is a quicker `entries`, which may overlook a game that has no header.
    `recognises` gets the start of a file whose suffix does not settle its format.
    """

    name: str
    suffixes: tuple[str, ...]  # with the dot, in lower case
    entries: Callable[[io.BufferedReader, AnyGame | None], Iterator[RecordEntry]]
    write: Writer | None = None
    recognises: Callable[[str], bool] = lambda _: False
    takes_bare_moves: bool = False  # it can read a file that has only moves
    move_text: Callable[[State, State], str] = lambda _, after: after.last_move_text
    first_number: Callable[[State], int] = lambda _: 1  # of the first move from that position
    counts_pairs: bool = False  # a move's number covers both sides' turns
    has_variations: bool = True
    has_comments: bool = True  # on each move
    leaves_out: str = ""  # in words, for a user who is choosing a format
    skim: Callable[[io.BufferedReader, AnyGame | None], Iterator[RecordEntry]] | None = None

    def read(
        self, stream: io.BufferedReader, game: AnyGame | None
    ) -> Iterator[Record | InputError]:
        """Errors are yielded, so that a broken game does not hide the later ones."""
        for entry in self.entries(stream, game):
            try:
                yield entry.read()
            except InputError as error:
                yield error


def one_line(text: str) -> str:
    """Replace each line end and other control character with a space."""
    return re.sub("\r\n|[\0-\b\n-\x1f\x7f\x85\u2028\u2029\ufeff]", " ", text)


def unused_name(name: str, used: Container[str]) -> str:
    """Append underscores until the name is free, so that no tag replaces another."""
    while name in used:
        name += "_"
    return name


def encoded(text: str, what: str) -> bytes:
    """As UTF-8. Refuses text that the readers, which hold 1 MB at a time, could not read back."""
    if len(text) >= 1 << 20:
        raise InputError(f"{what} would be longer than 1 MB; write .jsonl, which has room for it")
    return text.encode(errors="replace")


def parse_lines(
    lines: Iterable[tuple[int, str]], parse: Callable[[str], Record]
) -> Iterator[RecordEntry]:
    """For a format with a game on each of the numbered `lines`, and no header."""

    def read(number: int, line: str) -> Record:
        with error_context(f"line {number}"):
            return parse(line)

    for number, line in lines:
        source = f"{line}\n".encode(errors="replace")
        yield RecordEntry({}, "", functools.partial(read, number, line), source)


def split_before(
    stream: TextIO, marker: re.Pattern[str], megabytes: int
) -> Iterator[str | InputError]:
    """Cut before each `marker`, so that a broken game spoils no other. A long piece is an error."""
    parts: list[str] = []
    size, text = 0, stream.read(_CHUNK)
    overhang = 0  # of the last marker, into this text

    def piece(end: str) -> str | InputError:
        if size + len(end) > megabytes << 20:
            return InputError(f"the game's text is longer than {megabytes} MB")
        return "".join([*parts, end])

    while text:
        following, cut, marker_end = stream.read(_CHUNK), 0, 0
        for found in marker.finditer(text + following, overhang):
            if found.start() >= len(text):
                break
            yield piece(text[cut : found.start()])
            parts, size, cut, marker_end = [], 0, found.start(), found.end()
        size += len(text) - cut
        if size <= megabytes << 20:
            parts.append(text[cut:])
        text, overhang = following, max(marker_end - len(text), 0)
    yield piece("")
