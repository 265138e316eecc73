"""Reads a game's text: first the shape of its tree, and then each line's moves."""

import functools
import io
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ...base.errors import IllegalMoveError, InputError, brief
from ...base.files import decode_stream
from ...games.game import AnyGame
from ...games.matching import MAX_RUN, NO_MATCH, matcher_of
from ...games.registry import load_game
from ...games.state import State
from ..ambiguity import Candidates
from ..record import Entry, Record
from ..tree import Node, check_size
from .dialect import Dialect
from .splitting import MAX_CHARACTERS, GameText, split_games
from .tags import header_of, read_tags
from .tokens import Token, nag_of, tokens

_LONGEST_MOVE = 16  # longer words are kept out of the cache of patterns


def list_games(
    dialect: Dialect, stream: io.BufferedReader, game: AnyGame | None
) -> Iterator[Entry]:
    dialect = dialect.for_game(game) if game else dialect
    game = game or load_game(dialect.game_name)
    for found in split_games(decode_stream(stream), dialect.token_kinds):
        tags, result = header_of(dialect, game, found.tags, found.terminator)
        source = (found.text.strip() + ("\n\n" if found.terminator else "\n*\n\n")).encode()
        yield Entry(tags, result, functools.partial(_read, dialect, game, found), source)


class _Move(NamedTuple):
    node: Node
    number: str  # as written before the move, if at all
    text: str
    line: int


class _Line:
    """The main line or a variation, whose nodes get their states when it is played."""

    def __init__(self, start: Node) -> None:
        self.start = self.last = start
        self.moves: list[_Move] = []
        self.comments: list[str] = []  # before the first move, like `nags`
        self.nags: list[int] = []


def _read(dialect: Dialect, game: AnyGame, found: GameText) -> Record:
    if found.size > MAX_CHARACTERS:
        raise InputError(f"line {found.first_line}: the game is over {MAX_CHARACTERS >> 20} MB")
    builder = _TreeBuilder(State.start(game))
    try:
        for token in tokens(io.StringIO(found.text), dialect.token_kinds, found.first_line):
            builder.take(token)
        main, *variations = builder.finish()
        first = main.moves[0] if main.moves else token
        builder.line_number = first.line
        starts = dialect.first_states(game, found.tags, first.text if main.moves else "")
    except InputError as error:
        raise type(error)(f"line {builder.line_number}: {error}") from None
    try:
        _play_main_line(dialect, main, Candidates(*starts))
    except IllegalMoveError as error:
        if len(starts) == 1:
            raise
        tried = " nor ".join(state.game.spec for state in starts)
        raise type(error)(
            f"{error} (the game names no variant, and fits neither {tried})"
        ) from None
    for line in variations:
        _play_variation(dialect, line)
    dialect = dialect.for_game(main.start.state.game)
    return read_tags(dialect, found.tags, main.start, found.terminator)


class _TreeBuilder:
    def __init__(self, placeholder: State) -> None:
        self._lines = [_Line(Node(placeholder))]  # each after the one that it branches from
        self._open = self._lines[:]
        self._number, self._count = "", 0
        self.line_number = 0

    def take(self, token: Token) -> None:
        kind, line, self.line_number = token.kind, self._open[-1], token.line
        if kind == "number":
            self._number = token.text
        elif kind in ("move", "other") or (kind == "setup" and len(self._open) > 1):
            self._add_move(line, token)
        elif kind == "comment":
            _add_notes(line, [token.text], [])
        elif kind == "nag":
            _add_notes(line, [], [nag_of(token.text)])
        elif kind == "open":
            check_size(self._count, len(self._open))
            self._open.append(_Line(line.moves[-2].node if len(line.moves) > 1 else line.start))
        elif kind == "close":
            self._close()
        elif kind == "bad_tag":
            raise InputError(f"cannot read the tag '{brief(token.text)}'; write [Name \"value\"]")
        elif kind == "open_comment":
            raise InputError("a comment is never closed, or is longer than 1 MB; add its }")
        elif kind == "setup" and line.moves:
            raise InputError("a set-up after the first move is not supported; start a game there")

    def _add_move(self, line: _Line, token: Token) -> None:
        self._count += 1
        check_size(self._count, 0)
        node = line.last = Node(line.last.state, line.last)
        if not line.moves and len(self._open) > 1:
            self._lines.append(line)
        elif not line.moves:
            node.make_main_line()  # even if a variation was written before it
        text = token.source.strip() if token.kind == "setup" else token.text
        line.moves.append(tuple.__new__(_Move, (node, self._number, text, token.line)))  # quicker
        self._number = ""

    def _close(self) -> None:
        if len(self._open) == 1:
            raise InputError("a ) closes no variation")
        line, self._number = self._open.pop(), ""
        if line.moves:
            first = line.moves[0].node
            first.comment_before, first.nags = " ".join(line.comments), (*line.nags, *first.nags)
        else:  # such as (=)
            _add_notes(self._open[-1], line.comments, line.nags)

    def finish(self) -> list[_Line]:
        if len(self._open) > 1:
            raise InputError("a variation is never closed; add its )")
        main = self._lines[0]
        main.start.comment, main.start.nags = " ".join(main.comments), tuple(main.nags)
        return self._lines


def _add_notes(line: _Line, comments: list[str], nags: list[int]) -> None:
    if not line.moves:
        line.comments += filter(None, comments)
        line.nags += nags
        return
    line.last.comment = " ".join(filter(None, [line.last.comment, *comments]))
    line.last.nags = tuple(dict.fromkeys([*line.last.nags, *nags]))


def _matches(dialect: Dialect, line: _Line, candidates: Candidates) -> Iterator[bool]:
    """Plays each move in turn if its pattern finds it, and yields whether it did."""
    pattern_of, index = dialect.move_pattern, 0
    if not pattern_of or not matcher_of(candidates.states[0].game).is_ready():
        yield from itertools.repeat(False)
        return
    texts = [move.text for move in line.moves]
    patterns = [pattern_of(it) if 0 < len(it) <= _LONGEST_MOVE else NO_MATCH for it in texts]
    while True:
        if len(states := candidates.states) == 1:
            run = matcher_of(states[0].game).play(states[0], patterns[index : index + MAX_RUN])
            index += len(run)
            for state in run:
                states[0] = state
                yield True
        index += 1
        yield False


def _play_main_line(dialect: Dialect, line: _Line, candidates: Candidates) -> None:
    number = dialect.first_number(candidates.states[0])
    matches = _matches(dialect, line, candidates)
    for index, (_, written, text, line_number) in enumerate(line.moves):
        if written:
            stated = int(written.rstrip(" .\u2026"))
            number = stated if index else max(stated, number)
        side = candidates.states[0].side
        if not next(matches):
            candidates.play(text, number, line_number)
        number += side
    state, root = candidates.resolve(), line.start
    root.state = state.history()[0]
    _set_states(line, state)
    if root.children and not line.moves:  # so that no variation passes for the game
        Node(root.state, root).make_main_line()


def _play_variation(dialect: Dialect, line: _Line) -> None:
    """A bad move here does not spoil the game. It and those after it are kept as written."""
    candidates = Candidates(line.start.state)
    matches = _matches(dialect, line, candidates)
    for move in [] if line.start.unplayed else line.moves:
        try:
            if not next(matches):
                candidates.play(move.text, 0)
        except InputError:
            break
    _set_states(line, candidates.last_certain())


def _set_states(line: _Line, state: State) -> None:
    played = state.plies - line.start.state.plies
    for node, number, text, _ in line.moves[played:]:
        node.state, node.unplayed = state, f"{number} {text}".strip()
    for node, _, _, _ in reversed(line.moves[:played]):
        assert state.previous
        node.state, state = state, state.previous
