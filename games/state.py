"""A game in progress: a position with its history. All input is checked here."""

import random
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import (
    AmbiguousMoveError,
    IllegalMoveError,
    InputError,
    MalformedMoveError,
    brief,
    listing,
)
from ..jit.faults import users_faults
from ..jit.memory import Array
from .actions import actions_of
from .game import NO_MOVE, NULL_MOVE, AnyGame, Game, Position, is_same_game, part_of
from .inputs import cell_spreader, input_spreader
from .observations import observation_spreader
from .parts.tactics import Tactics
from .registry import GameSource, load_game
from .rules import (
    DRAWN,
    ENDING,
    FIRST_MOVE,
    GOES_ON,
    KEY,
    LAST_MOVE,
    LENGTH,
    MUST_PASS,
    NO_MOVES,
    NO_PAST,
    OUTCOME,
    REVERSIBLE_PLIES,
    SIDE,
    TALLY,
    Describer,
    Past,
    Rules,
    Tally,
    Words,
    rules_of,
)
from .rules import MAX_PLIES as MAX_PLIES

# A transcript is moves with no spaces between them, as Othello's usually are: `f5d6c3`.
_MOVE = re.compile(r"[a-z][0-9]{1,2}|(pass|pa|ps|--)", re.IGNORECASE)
_TRANSCRIPT = re.compile(rf"(?:{_MOVE.pattern}){{2,}}+", re.IGNORECASE)

_new = object.__new__  # a state whose row is known needs no `__init__`


class Result(NamedTuple):
    winner: int | None  # 0 for the first player, 1 for the second, None for a draw
    reason: str
    margin: float = 0  # by how many discs or points, in games that count them

    @property
    def word(self) -> str:
        return "draw" if self.winner is None else f"p{self.winner + 1}win"

    def describe(self, game: AnyGame) -> str:
        margin = f" by {self.margin:g}" if self.margin else ""
        outcome = "a draw" if self.winner is None else f"{game.sides[self.winner]} wins{margin}"
        return f"{outcome} ({brief(self.reason, 200)})" if self.reason else outcome


DRAWN_BY_REPETITION = Result(None, "threefold repetition")


class Count(NamedTuple):
    """The scoring of a finished game, with dead stones removed. The tuples hold cell names."""

    result: Result
    dead: tuple[str, ...]
    territory: tuple[tuple[str, ...], tuple[str, ...]]  # by side
    doubt: str = ""  # why the game looks unfinished, if it does; the result's reason says so too


class HistoryRules:
    """An optional part of a game: passes that depend on the history, and final scoring."""

    def resumed(self, state: "State") -> "State":
        """The finished `state` reopened, if play may resume to settle a dispute."""
        return state

    def after_implied_pass(self, state: "State") -> "State | None":
        """The state after a pass that only gives a side two moves running, and so ends nothing."""
        return None

    def final_count(self, state: "State", dead: Collection[str] | None = None) -> Count | None:
        """The score with dead stones removed, where `outcome` takes all of them as alive.

        If `dead` is given, the dead chains are those on the cells that it names.
        """
        return None

    def is_decided_by_count(self) -> bool:
        """Whether `State.result`, and so a match, uses `final_count` in place of `outcome`."""
        return False


class State:
    """Immutable: `play` gives a new state, and `previous` is the one before."""

    _row: Words
    _past: Past
    # Made when they are first needed. `cached_property` would take a lock, which is slow.
    _position: Position = None
    _result: Result | None = None
    move_number: int | None = None  # which records/notation.py fills in

    def __init__(
        self, game: AnyGame, pos: Position, previous: "State | None" = None, move: int = NO_MOVE
    ) -> None:
        """Unchecked; use `start`. The state after `move` from `pos`, or at `pos` with no move."""
        self.game, self.previous, self.last_move = game, previous, move
        self.plies: int = previous.plies + 1 if previous else 0
        check_length(self.plies)
        self._rules: Rules = previous._rules if previous else rules_of(game)
        if move == NULL_MOVE:
            pos, move = self._rules.step(pos, move).position, NO_MOVE
        given = self._rules.words_of(pos), move, self.plies
        self._row, self._past = self._rules.reach(*given, previous._past if previous else NO_PAST)

    def __getstate__(self) -> dict[str, object]:
        return vars(self).copy()  # another thread may fill in a field while this is pickled

    @staticmethod
    def reader(game: AnyGame, describer: Describer) -> Callable[[], "State"]:
        """A function that gives the state that was described last, with no foreign call."""
        rules, row, past = rules_of(game), describer.row, describer.past

        def read() -> State:
            state = _new(State)
            state.game, state.previous, state.last_move, state.plies = game, None, NO_MOVE, 0
            state._rules, state._row, state._past = rules, row[: row[LENGTH]], past[:]
            return state

        return read

    @classmethod
    def start(cls, game: GameSource, fen: str | None = None) -> "State":
        """The game's first position, or the one that `fen` describes."""
        game = load_game(game)
        try:
            pos = game.start() if fen is None else game.parse_position(fen.strip())
        except Exception:
            with users_faults():  # only now, since entering it is slow
                raise
        return cls(game, pos)

    def __eq__(self, other: object) -> bool:
        """The history counts, since it decides repetitions and ko."""
        if not isinstance(other, State):
            return NotImplemented
        if self.plies != other.plies or not is_same_game(self.game, other.game):
            return False
        ours: State | None = self
        theirs: State | None = other
        while ours and theirs and ours is not theirs:
            if ours.position != theirs.position or ours.last_move != theirs.last_move:
                return False
            ours, theirs = ours.previous, theirs.previous
        return True

    def __hash__(self) -> int:
        return hash((self.key, self.plies))

    def __str__(self) -> str:
        return self.game.draw(self.position)

    def __repr__(self) -> str:
        return f"<State of {self.game.spec} at ply {self.plies}: {self.fen}>"

    def _repr_svg_(self) -> str:
        """Jupyter shows this picture."""
        from .svg import position_svg

        return position_svg(self.game, self.position)

    def inputs(self) -> Array:
        """The position as a model's inputs: the row that a data set has for it."""
        return input_spreader(self.game).array(self._row)

    @property
    def cells(self) -> Array:
        """The board as a read-only array."""
        if type(self.game).cell_array is Game.cell_array:
            cells = cell_spreader(self.game).array(self._row).astype(np.int64)
        else:
            cells = self.game.cell_array(self.position)
        cells.setflags(write=False)
        return cells

    @property
    def variables(self) -> Any:
        """A copy of a `CellGame`'s variables, as its methods get them."""
        return self.game.variables_of(self.position)

    def observation(self) -> Array:
        """A policy net's input: float32 [plane, row, column], as the mover sees the board."""
        return observation_spreader(self.game).array(self._row)

    def action(self, move: int) -> int:
        """The place of a legal move among a policy net's `game.actions` logits."""
        if move not in self.legal_moves:
            raise IllegalMoveError(
                f"{move!r} is not one of legal_moves; for text, use parse_move()"
            )
        return int(actions_of(self.game).of(self.position, int(move), 0))

    @property
    def position(self) -> Position:
        if self._position is None:
            self._position = self._rules.position_in(self._row)
        return self._position

    @property
    def key(self) -> int:
        return self._row[KEY]

    @property
    def side(self) -> int:
        return self._row[SIDE]

    @property
    def fen(self) -> str:
        return self.game.position_text(self.position)

    @property
    def legal_moves(self) -> list[int]:
        """A new list. Also after a draw by rule, since records play on past one. See `is_over`."""
        row = self._row
        return row[row[FIRST_MOVE] :].tolist()

    @property
    def result(self) -> Result | None:
        if self._row[ENDING] == GOES_ON:
            return None
        self._result = self._result or self._result_at_end()
        return self._result

    def _result_at_end(self) -> Result:
        game, ending = self.game, self._row[ENDING]
        if ending == NO_MOVES:
            if isinstance(game, HistoryRules) and game.is_decided_by_count() and self.count:
                return self.count.result
            outcome = self._row[OUTCOME]
            margin = abs(outcome) / 100 if abs(outcome) > 1 else 0
            winner = self.side if outcome > 0 else 1 - self.side
            if isinstance(game, Tally):
                reason = game.tally_text(self._row[TALLY])
            else:
                reason = game.ending(self.position)
            return Result(winner if outcome else None, reason, margin)
        return Result(None, game.ending(self.position)) if ending == DRAWN else DRAWN_BY_REPETITION

    @cached_property
    def count(self) -> Count | None:
        """The `final_count` of a finished game that has one. It may wait for the compiler."""
        return None if self.legal_moves else part_of(self.game, HistoryRules).final_count(self)

    @property
    def final_result(self) -> Result | None:
        """The result to show. Unlike `result`, it never counts a dead stone as alive."""
        return self.count.result if self.count else self.result

    @property
    def is_over(self) -> bool:
        """Whether there is no move to ask a player for."""
        ending = self._row[ENDING]
        return ending != GOES_ON and (ending == NO_MOVES or not self.game.draws_need_claim)

    def describe_result(self, result: Result | None = None) -> str:
        result = result or self.result
        return result.describe(self.game) if result else "the game goes on"

    def recent_keys(self) -> list[int]:
        """The hashes of the earlier positions that could still recur, oldest first."""
        keys, earlier = [], self.previous
        for _ in range(self._row[REVERSIBLE_PLIES]):
            if earlier is None:
                break
            keys.append(earlier._row[KEY])
            earlier = earlier.previous
        return keys[::-1]

    def history(self) -> list["State"]:
        """Every state from the first to this one."""
        states, state = [self], self.previous
        while state is not None:
            states.append(state)
            state = state.previous
        return states[::-1]

    def since(self, earlier: "State") -> list["State"]:
        """The states after `earlier`, up to this one."""
        states, state = [], self
        while state.previous and state.plies > earlier.plies:
            states.append(state)
            state = state.previous
        return states[::-1]

    def move_text(self, move: int) -> str:
        if move == NULL_MOVE:
            return part_of(self.game, Tactics).null_move_texts[0]
        return self.game.move_text(self.position, move)

    @property
    def last_move_text(self) -> str:
        assert self.previous
        return self.previous.move_text(self.last_move)

    def line_text(self, moves: Iterable[int]) -> list[str]:
        """The texts of legal moves that follow one another from here."""
        rules, pos, texts = self._rules, self.position, []
        for move in moves:
            texts.append(self.game.move_text(pos, move))
            pos = rules.step(pos, move).position
        return texts

    def parse_move(self, text: str) -> int:
        """The legal move that `text` names."""
        return self._parse(text, f"move {brief(text)}")

    def play(self, move: int) -> "State":
        row, past = self._rules.play(self._row, self._past, move)
        if not row:
            check_length(self.plies + 1)
            raise IllegalMoveError(f"{move!r} is not one of legal_moves; for text, use after()")
        state = _new(State)  # as in `plain_line`; a shared function would slow both
        state.game, state.previous = self.game, self
        state.last_move, state.plies = row[LAST_MOVE], self.plies + 1
        state._rules, state._row, state._past = self._rules, row, past
        return state

    def plain_line(self, texts: Sequence[str], first: int = 0) -> list["State"]:
        """The states after the texts from the `first` on, as far as one compiled call finds them.

        That is never past a text for which `after` would do more than play the move.
        """
        patterns = self._rules.patterns_of(texts, first)
        if not patterns:
            return []
        rows, past = self._rules.play(self._row, self._past, NO_MOVE, patterns)
        before, states, at, end = self, [], 0, len(rows)
        while at < end:
            row = rows[at : at + rows[at + LENGTH]]
            at += len(row)
            state = _new(State)
            state.game, state.previous = self.game, before
            state.last_move, state.plies = row[LAST_MOVE], before.plies + 1
            state._rules, state._row, state._past = self._rules, row, past
            states.append(before := state)
        return states

    def after(
        self, texts: Iterable[str] | str, first_number: int = 1, resumes: bool = False
    ) -> "State":
        """The state after these moves, given as texts. A forced pass may be left out.

        With `resumes`, play may go on after the end, if the game allows that.
        """
        state = self
        texts = split_transcripts(self.game, texts.split() if isinstance(texts, str) else texts)
        check_length(self.plies + len(texts))
        index = 0
        while index < len(texts):
            if line := state.plain_line(texts, index):
                state, index = line[-1], index + len(line)
            else:
                state = state._after_text(texts[index], first_number + index, resumes)
                index += 1
        return state

    def _after_text(self, text: str, number: int, resumes: bool) -> "State":
        state, label = self, f"move {number} ({brief(text)})"
        if resumes and state._row[ENDING] == NO_MOVES:
            state = part_of(state.game, HistoryRules).resumed(state)
        if state.must_pass and not state._is_pass(text):
            state = state.play(state.game.pass_move)
        if text.upper() in part_of(state.game, Tactics).null_move_texts:
            return state._after_null_move(label)
        return state.play(state._parse(text, label))

    def _after_null_move(self, label: str) -> "State":
        if not self.legal_moves:
            raise IllegalMoveError(f"{label} is illegal: the game is over")
        if self.game.forced(self.position):
            raise IllegalMoveError(f"{label} is illegal: a null move does not answer a check")
        return State(self.game, self.position, self, NULL_MOVE)

    @property
    def must_pass(self) -> bool:
        return self._row[MUST_PASS] != 0

    def _is_pass(self, text: str) -> bool:
        try:
            self.game.parse_move(self.position, text, [self.game.pass_move])
        except InputError:
            return False
        return True

    def _parse(self, text: str, label: str) -> int:
        if not (moves := self.legal_moves):
            raise IllegalMoveError(f"{label} is illegal: the game is over")
        try:
            return self.game.parse_move(self.position, text, moves)
        except AmbiguousMoveError as error:
            raise AmbiguousMoveError(f"{label} {error}") from None
        except (IllegalMoveError, MalformedMoveError) as error:
            legal = listing(map(self.move_text, moves))
            raise type(error)(f"{label} {error}; legal moves: {legal}") from None


class Replayer:
    """For controllers that send a whole game before each search: plays only its new moves."""

    def __init__(self, resumes: bool = False) -> None:
        self._resumes = resumes  # as for `State.after`
        self._origin: tuple[AnyGame, str | None] | None = None
        self._texts: list[str] = []
        self._states: list[State] = []  # the first, and the one after each text

    def state_after(self, game: AnyGame, fen: str | None, texts: list[str]) -> State:
        texts = split_transcripts(game, texts)
        check_length(len(texts))
        if self._origin != (game, fen):
            self._states, self._texts = [State.start(game, fen)], []
            self._origin = game, fen
        shared = min(len(self._texts), len(texts))
        if self._texts[:shared] != texts[:shared]:
            shared = next(index for index in range(shared) if self._texts[index] != texts[index])
        del self._texts[shared:], self._states[shared + 1 :]
        for text in texts[shared:]:
            self._states.append(self._states[-1].after([text], len(self._states), self._resumes))
            self._texts.append(text)
        return self._states[-1]


def random_game(game: AnyGame, rng: random.Random, most_plies: int) -> State:
    """Its last state."""
    state = State.start(game)
    while not state.result and state.plies < most_plies:
        state = state.play(rng.choice(state.legal_moves))
    return state


def check_length(plies: int) -> None:
    if plies > MAX_PLIES:
        raise InputError(f"the game is longer than {MAX_PLIES:,} plies")


def split_transcripts(game: AnyGame, texts: Iterable[str]) -> list[str]:
    """One text for each move. Only where a move is one cell, since `e2e4` is one move of chess."""
    if game.board is None or not game.moves_are_cells:
        return list(texts)
    moves = []
    for text in texts:
        if len(text) > 3 and _TRANSCRIPT.fullmatch(text) and text.lower() not in game.board.by_name:
            moves += ["pass" if move[1] else move[0] for move in _MOVE.finditer(text)]
        else:
            moves.append(text)
    return moves
