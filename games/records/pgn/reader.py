"""Reads a file: cuts it into games, finds the shape of a game's tree, and plays each line.

Cutting reads the tags and plays no move, so listing the games is quick.
"""

import contextlib
import functools
import io
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TextIO

from ....base.errors import IllegalMoveError, InputError, brief, error_context
from ....base.files import decode_stream
from ...game import AnyGame
from ...registry import load_game
from ...state import State
from ..ambiguity import Candidates
from ..record import Record, RecordEntry, split_before
from ..tree import MAX_NODES, Node, check_size
from .dialect import Dialect
from .tags import canonical_name, header_of, read_tags
from .tokens import NotPlainError, Token, nag_of, normalised, tokens, word_reader

_MAX_CHARACTERS = 16 << 20  # of one game
_MAX_TITLE_TOKENS = 5000
_MOVE_LIKE = re.compile(r"(?i)[a-h][1-8]|^[0-9]{1,2}[-x:][0-9]{1,2}\b|^[O0]-?[O0]")
_FIRST_GAMES = 8  # from which a file's variant is judged
# A game's tags: lines that begin with a bracket, until the first name comes again.
_TAG_SECTION = re.compile(r'\[(\w+)[ \t]+"[^\n]*+(?:\n\s*+\[(?!\1\b)[^\n]*+)*+')
_PLAIN_TAG = re.compile(r'\[(\w+) "([^"\\\n]*+)"\]\n')
_TAG_KINDS = "tag", "tags", "bad_tag"
_PIECES_AT_ONCE = 1000
_FAULTS = {
    "bad_tag": "cannot read the tag '{}'; write [Name \"value\"]",
    "open_comment": "a comment is never closed, or is longer than 1 MB; add its }}",
    "close": "a ) closes no variation",
    "setup": "a set-up after the first move is not supported; start a game there",
}


def list_games(
    dialect: Dialect, stream: io.BufferedReader, game: AnyGame | None, skims: bool = False
) -> Iterator[RecordEntry]:
    split = _skim_games if skims else _split_games
    games = split(decode_stream(stream), dialect.token_kinds)
    first_games = list(itertools.islice(games, _FIRST_GAMES))
    dialect = dialect.for_game(game) if game else dialect
    dialect = dialect.for_file(_main_lines(dialect, first_games))
    game = game or load_game(dialect.game_name)
    for found in itertools.chain(first_games, games):
        tags, result, outcome = header_of(dialect, game, found.tags, found.terminator)
        source = (found.text.strip() + ("\n\n" if found.terminator else "\n*\n\n")).encode()
        read = functools.partial(_read, dialect, game, found)
        yield RecordEntry(tags, result, read, source, game.name, outcome)


class _GameText:
    """Takes one game's tokens, and knows where the game ends."""

    def __init__(self, first_line: int) -> None:
        self.first_line = self.last_line = first_line
        self.tags: dict[str, str] = {}
        self.terminator = ""
        self.size = 0
        self.head_size, self.body_line = 0, first_line  # of the tags at its start; where they end
        self._parts: list[str] = []
        self._nesting = self._move_count = 0
        self._has_movetext = self._is_broken = False

    @classmethod
    def if_plain(cls, text: str, first_line: int) -> "_GameText | None":
        """A game as programs write it, with both names and its result, needs no tokens."""
        head = text[: text.find("\n\n") + 1]
        tags = dict(_PLAIN_TAG.findall(head))
        is_plain = (
            len(tags) == head.count("\n") == head.count("[")
            and tags.keys() >= {"White", "Black", "Result"}
            and text.find('"', len(head)) < 0
            and text.rstrip().endswith((tags["Result"], "*"))
        )
        if not is_plain or tags["Result"] in ("", "*"):
            return None
        game = cls(first_line)
        game.tags = {canonical_name(name): value for name, value in tags.items()}
        game.terminator, game.size, game._parts = tags["Result"], len(text), [text]
        return game

    @property
    def text(self) -> str:
        return "".join(self._parts)

    @property
    def is_empty(self) -> bool:
        return not (self.tags or self._move_count or self._is_broken or self._nesting)

    def ends_before(self, token: Token) -> bool:
        if self.terminator:
            return token.kind != "comment" or token.line > self.last_line
        if token.kind in _TAG_KINDS:
            name = token.text[1:].partition(" ")[0] if token.kind == "tags" else token.name
            is_repeated = token.after_blank_line and canonical_name(name) in self.tags
            return self._has_movetext or is_repeated
        if token.kind != "number" or token.text not in ("1", "1.", "1 .") or self._nesting:
            return False
        if self._move_count == 1:  # some write "1. e4 1. e5"
            return token.line > self.last_line and "FEN" not in self.tags
        return self._move_count > 1

    def take(self, token: Token) -> None:
        kind, self.last_line = token.kind, token.line
        if kind in ("tag", "tags") and self.head_size == self.size:
            self.head_size += len(token.source)
            self.body_line += token.source.count("\n")
        self.size += len(token.source)
        if self.size <= _MAX_CHARACTERS:
            self._parts.append(token.source)
        self._has_movetext |= kind not in _TAG_KINDS and kind not in ("comment", "nag")
        if kind == "tag":
            self.tags[canonical_name(token.name)] = token.text
        elif kind == "tags":
            for name, value in _PLAIN_TAG.findall(token.text):
                self.tags[canonical_name(name)] = value
        elif kind in ("bad_tag", "open_comment") or (kind == "close" and not self._nesting):
            self._is_broken = True
        elif kind in ("open", "close"):
            self._nesting += 1 if kind == "open" else -1
        elif not self._nesting:
            self._move_count += {"move": 1, "other": 1, "moves": 2}.get(kind, 0)
            if kind == "result":
                self.terminator = token.text
            elif kind == "setup" and not self._move_count:
                self.tags["FEN"] = token.text


def _skim_games(stream: TextIO, token_kinds: str) -> Iterator[_GameText]:
    """Cuts before each game's tags. Only the pieces that are not plain go to `_split_games`."""
    others: list[str] = []
    line = others_line = 1
    for piece in split_before(stream, _TAG_SECTION, _MAX_CHARACTERS >> 20):
        if isinstance(piece, InputError):
            raise InputError(f"line {line}: {piece}")
        game = _GameText.if_plain(piece, line)
        if others and (game or len(others) == _PIECES_AT_ONCE):
            yield from _split_games(io.StringIO("".join(others)), token_kinds, others_line)
            others = []
        if game:
            yield game
        else:
            others_line = others_line if others else line
            others.append(piece)
        line += piece.count("\n")
    yield from _split_games(io.StringIO("".join(others)), token_kinds, others_line)


def _split_games(stream: TextIO, token_kinds: str, line: int = 1) -> Iterator[_GameText]:
    game = None
    for token in _skip_title(tokens(stream, token_kinds, line, skims=True)):
        if not game or game.ends_before(token):
            if game and not game.is_empty:
                yield game
            game = _GameText(token.source_line)
        game.take(token)
    if game and not game.is_empty:
        yield game


def _is_title(line: list[Token]) -> bool:
    """A title begins with a plain word, or begins with a number and has a word but no move."""
    first = next((token for token in line if token.kind != "nag"), None)
    if not first or (first.kind in ("move", "other") and not re.search(r"O-|\d", first.text)):
        return True
    words = [token.text for token in line if token.kind in ("move", "other")]
    has_word = any(re.search(r"[^\W\d]{3}", word) for word in words)
    is_plain = first.kind in ("move", "other", "number")
    return is_plain and has_word and not any(map(_MOVE_LIKE.search, words))


def _skip_title(found: Iterator[Token]) -> Iterator[Token]:
    """A title ends with its last line, or at a tag or a numbered move."""
    head = list(itertools.islice(found, _MAX_TITLE_TOKENS))
    start = 0
    for _, group in itertools.groupby(head, lambda token: token.line):
        line = list(group)
        length = next((n for n in range(len(line)) if _begins_game(line[n : n + 2])), len(line))
        if not length or not _is_title(line[:length]):
            break
        start += length
        if length < len(line):
            break
    else:  # with no game below it, a title is an error
        return itertools.chain(head, found)
    return itertools.chain(head[start:], found)


def _begins_game(pair: list[Token]) -> bool:
    kinds = [token.kind for token in pair]
    return kinds[0] == "tag" or (
        kinds == ["number", "move"] and bool(_MOVE_LIKE.search(pair[1].text))
    )


def _main_lines(
    dialect: Dialect, games: Iterable[_GameText]
) -> Iterator[tuple[Mapping[str, str], list[str]]]:
    """Of the games that name no variant."""
    for found in games:
        if "GameType" not in found.tags and "Variant" not in found.tags:
            with contextlib.suppress(InputError):  # reading the game reports it
                yield found.tags, _parse(dialect, found).moves


class _WrittenLine:
    """The main line or a variation. The dicts are by the count of the line's moves before."""

    def __init__(self) -> None:
        self.moves: list[str] = []
        self.line_numbers: list[int] = []  # of the moves, in the file
        self.move_numbers: dict[int, str] = {}
        self.notes: dict[int, list[Token]] = defaultdict(list)  # comments and NAGs
        self.variations: list[tuple[int, _WrittenLine]] = []  # each with the move that it replaces
        self.result = ""


def _parse(dialect: Dialect, found: _GameText) -> _WrittenLine:
    if found.size > _MAX_CHARACTERS:
        raise InputError(f"line {found.first_line}: the game is over {_MAX_CHARACTERS >> 20} MB")
    body = found.text[found.head_size :]
    try:
        line = _parse_plain(dialect, body, found.body_line)
    except NotPlainError:
        line = _parse_tree(dialect, body, found.body_line)
    # A forfeit's result may look like a move: 0-0 does.
    stated = normalised(found.tags.get("Result", ""))
    ends_in_result = line.moves and stated.endswith(line.moves[-1])
    if ends_in_result or (line.moves == ["0-0"] and "FEN" not in found.tags):
        line.notes[len(line.moves) - 1] += line.notes.pop(len(line.moves), [])
        line.result = line.moves.pop()
    return line


def _parse_plain(dialect: Dialect, body: str, first_line: int) -> _WrittenLine:
    """Much quicker than `_parse_tree`, for a game that has only moves, numbers and a result."""
    if len(body) > MAX_NODES:
        raise NotPlainError
    line, read = _WrittenLine(), word_reader(dialect.token_kinds)
    moves = line.moves
    for line_number, text in enumerate(body.split("\n"), first_line):
        for number, move, result in map(read, text.split()):
            if number:
                line.move_numbers[len(moves)] = number
            if move:
                moves.append(move)
                line.line_numbers.append(line_number)
            elif result:
                line.result = result
    if any(map(dialect.joined, moves, moves[1:])):
        raise NotPlainError
    return line


def _parse_tree(dialect: Dialect, body: str, first_line: int) -> _WrittenLine:
    line, outer_lines, count = _WrittenLine(), list[_WrittenLine](), 0
    try:
        for token in tokens(io.StringIO(body), dialect.token_kinds, first_line):
            kind, moves = token.kind, line.moves
            if kind == "number":
                line.move_numbers[len(moves)] = token.text
            elif kind == "move" and moves and (whole := dialect.joined(moves[-1], token.text)):
                moves[-1] = whole
            elif kind in ("move", "other") or (kind == "setup" and outer_lines):
                moves.append(token.source.strip() if kind == "setup" else token.text)
                line.line_numbers.append(token.line)
                count += 1
                check_size(count, 0)
            elif kind in ("comment", "nag"):
                line.notes[len(moves)].append(token)
            elif kind == "result":
                line.result = token.text
            elif kind == "open":
                outer_lines.append(line)
                check_size(count, len(outer_lines))
                line = _WrittenLine()
                outer_lines[-1].variations.append((max(len(moves) - 1, 0), line))
            elif kind == "close" and outer_lines:
                variation, line = line, outer_lines.pop()
                if not moves:  # such as (=)
                    line.notes[len(line.moves)] += variation.notes.pop(0, [])
            elif kind in _FAULTS and (moves or kind != "setup"):
                raise InputError(_FAULTS[kind].format(brief(token.text)))
        if outer_lines:
            raise InputError("a variation is never closed; add its )")
    except InputError as error:
        raise type(error)(f"line {token.line}: {error}") from None
    return line


def _read(dialect: Dialect, game: AnyGame, found: _GameText) -> Record:
    main = _parse(dialect, found)
    first_move = main.moves[0] if main.moves else ""
    respelled = functools.partial(dialect.respelled, found.tags, first_move)
    with error_context(f"line {main.line_numbers[0] if main.moves else found.last_line}"):
        starts = dialect.first_states(game, found.tags, first_move)
    candidates = Candidates(*starts)
    try:
        _play(dialect, main, respelled(main.moves), candidates)
    except IllegalMoveError as error:
        if len(starts) == 1:
            raise
        tried = " nor ".join(state.game.spec for state in starts)
        cause = f"the game names no variant, and fits neither {tried}"
        raise type(error)(f"{error} ({cause})") from None
    fitting, last = candidates.states, candidates.resolve()
    has_notes = main.variations or any(main.notes.values())
    record = Record(_tree_of(dialect, main, last, respelled) if has_notes else last)
    read_tags(dialect.for_game(last.game), found.tags, record, main.result)
    record.warning = dialect.warning(record, fitting)
    return record


def _tree_of(
    dialect: Dialect, main: _WrittenLine, last: State, respelled: Callable[[list[str]], list[str]]
) -> Node:
    root = Node(last.history()[0])
    _give_notes(root, main.notes.pop(0, []))
    if main.variations and not main.moves:  # so that no variation passes for the game
        Node(root.state, root)
    waiting = _add_nodes(root, main, last)
    while waiting:
        start, line = waiting.pop()
        candidates = Candidates(start.state)
        with contextlib.suppress(InputError):  # a bad move in a variation does not spoil the game
            _play(dialect, line, [] if start.unplayed else respelled(line.moves), candidates)
        waiting += _add_nodes(start, line, candidates.last_certain())
    return root


def _play(dialect: Dialect, line: _WrittenLine, moves: list[str], candidates: Candidates) -> None:
    number, sides = dialect.first_number(candidates.states[0]), list[int]()
    while (first := len(sides)) < len(moves):
        side, run = candidates.states[0].side, candidates.play_plain(moves, first)
        if first + len(run) == len(moves):
            return
        # An error needs the next move's number.
        sides += [side, *(state.side for state in run)]
        for index in range(first, len(sides)):
            if index and sides[index - 1] == 1:
                number += 1
            if written := line.move_numbers.get(index):
                stated = int(written.rstrip(" .\u2026"))
                number = stated if index else max(stated, number)
        candidates.play(moves[index], number, line.line_numbers[index])


def _add_nodes(start: Node, line: _WrittenLine, last: State) -> list[tuple[Node, _WrittenLine]]:
    """Add the line, which could be played as far as `last`; its later moves are kept as written.

    Gives its variations, last first, each with the node that it leaves.
    """
    nodes, node = [], start
    for state in last.since(start.state):
        node = Node(state, node)
        if state.last_move != last.game.pass_move:  # which the next move implies
            nodes.append(node)
    for index in range(len(nodes), len(line.moves)):
        node = Node(last, node)
        nodes.append(node)
        node.unplayed = f"{line.move_numbers.get(index, '')} {line.moves[index]}".strip()
    if before := line.notes.pop(0, None):
        nodes[0].comment_before = _comment_of(before)
        line.notes[1][:0] = (token for token in before if token.kind == "nag")
    for count, notes in line.notes.items():
        if notes:
            _give_notes(nodes[count - 1], notes)
    parents = {index: nodes[index].parent for index, _ in line.variations if index < len(nodes)}
    return [(parents.get(index) or start, it) for index, it in reversed(line.variations)]


def _give_notes(node: Node, notes: list[Token]) -> None:
    node.comment = _comment_of(notes)
    node.nags = tuple(dict.fromkeys(nag_of(it.text) for it in notes if it.kind == "nag"))


def _comment_of(notes: list[Token]) -> str:
    return " ".join([it.text for it in notes if it.kind == "comment" and it.text])
