"""Plays one game in compiled code, and keeps its record.

Self-play, evolution and untimed matches all play here, since at a low depth Python would take five
times as long as the searches. Each seat is compiled by itself, so a new pairing costs no compile,
and Python only passes the turn. Games with clocks or pipes need the arena's referee.
"""

import functools
import time
from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ..base.interrupts import interruptibly
from ..games.game import DRAW, NO_MOVE, AnyGame, Position, part_of
from ..games.repetition import Superko, is_repetition
from ..games.rules import rules_of
from ..games.state import MAX_PLIES, State
from ..jit.bits import U64, as_words, signed
from ..jit.call import Call
from ..jit.memory import Array, zeros
from ..jit.randomness import Random
from ..jit.struct import Struct, Variable
from .scores import DECIDED, INFINITY, final_score

# A position's flags.
QUIET = 1  # a search could evaluate it, so it is fit to learn from
BEST_PLAYED = 2  # the seat's own move was played, not a random one

NOT_ASKED = -1  # the depth of a move that no seat chose
WAITING = -3  # in place of a move or a side: a seat needs a net's scores, and must be asked again
_BOTH_SIDES, _GAME_OVER = 2, -1


class Terms(NamedTuple):
    """How one game is played."""

    max_plies: int  # a longer game is a draw
    random_plies: int = 0  # the first ones
    epsilon: float = 0  # the share of later moves that are random
    adjudication: int = INFINITY  # the game ends at such a score,
    adjudication_ply: int = MAX_PLIES  # or here, whatever the score
    asks_for_passes: bool = True  # whether a seat also scores a position in which it must pass


class Seat(Struct):
    """A player in compiled code. `search/seats.py` has the kinds."""

    has_scores: ClassVar[bool] = False

    # Of its last move:
    score = Variable()
    depth = Variable()

    def new_game(self) -> None:
        """Forget all that was learned. It is not compiled, nor is `halt`."""

    def halt(self) -> None:
        """Make `best_move` return soon."""

    def best_move(self, runner: "GameRunner", pos: Position) -> int:
        """One of the runner's legal moves. On its own, a seat plays at random."""
        return runner.random_move()

    def pick(self, runner: "GameRunner", pos: Position) -> int:
        """The move to play, NO_MOVE to adjudicate, or WAITING. It records the score and flags."""
        best, ply = self.best_move(runner, pos), runner.plies
        flags = QUIET if is_quiet(runner.game, pos, best) else 0
        runner.scores[ply], runner.depths[ply], runner.flags[ply] = self.score, self.depth, flags
        if ply >= runner.adjudication_ply or runner.adjudication <= abs(self.score) < DECIDED:
            return NO_MOVE
        move = runner.random_move() if runner.random.below(1000) < runner.epsilon else best
        if move == best:
            runner.flags[ply] = flags | BEST_PLAYED
        return move


class NoBoard(Struct):
    def planes(self, pos: Position) -> tuple[U64, ...]:
        return (U64(0),)


class GameRunner(Struct):
    game: AnyGame
    board: "AnyGame | NoBoard"
    superko: Superko
    random: Random
    legal_moves: Array
    # By ply. The last position has no move.
    words: Array  # the position's
    planes: Array
    sides: Array
    keys: Array
    superko_keys: Array
    moves: Array
    scores: Array  # on the search's scale, for the side to move
    depths: Array
    flags: Array

    plies = Variable()
    legal_count = Variable()
    repeats = Variable()  # positions that have stood twice since the last irreversible move
    given_plies = Variable()  # so many first moves are in `moves` beforehand
    # The `Terms`:
    max_plies = Variable(shared=True)  # lowering it halts the game
    random_plies = Variable()
    epsilon = Variable()  # in thousandths
    adjudication = Variable()
    adjudication_ply = Variable()
    asks_for_passes = Variable()

    @classmethod
    def create(cls, game: AnyGame) -> Self:
        board, start, rows = game if game.board else NoBoard(), game.start(), MAX_PLIES + 1
        return cls(
            game,
            board,
            part_of(game, Superko),
            Random(),
            zeros(game.max_moves),
            words=zeros((rows, len(start))),
            planes=zeros((rows, len(board.planes(start))), np.uint64),
            sides=zeros(rows, np.uint8),
            keys=zeros(rows),
            superko_keys=zeros(rows),
            moves=zeros(rows),
            scores=zeros(rows, np.int32),
            depths=zeros(rows),
            flags=zeros(rows, np.uint8),
        )

    def seat(self, seat: Seat) -> "Seated":
        return Seated(seat, Call(_play_turns, self, seat, self.game.start(), _BOTH_SIDES))

    def play(
        self, seats: Sequence["Seated"], terms: Terms, seed: int = 0, opening: State | None = None
    ) -> list[float]:
        """A game between a seat for each side, or of one against itself. Returns their seconds."""
        start = self.begin(seats, terms, seed, opening)
        work = functools.partial(self._pass_turns, [call for _, call in seats], start)
        return interruptibly(work, functools.partial(self.halt, seats))

    def begin(
        self, seats: Sequence["Seated"], terms: Terms, seed: int, opening: State | None = None
    ) -> Position:
        """Set up a game, and return its first position."""
        states = opening.history() if opening else []
        given = [state.last_move for state in states[1:]]
        self.moves[: len(given)], self.given_plies = given, len(given)
        self.plies, self.repeats = -1, 0
        self.max_plies, self.random_plies = terms.max_plies, terms.random_plies
        self.adjudication, self.adjudication_ply = terms.adjudication, terms.adjudication_ply
        self.epsilon, self.asks_for_passes = round(1000 * terms.epsilon), terms.asks_for_passes
        self.random.seed(seed)
        for seat, call in seats:
            call.compile()
            seat.new_game()
        return states[0].position if states else self.game.start()

    def play_on(self, call: Call) -> bool:
        """Let one seat play both sides, from the usual start, until it waits. False at the end."""
        pos = self._position(call.is_compiled) if self.plies >= 0 else self.game.start()
        return call(pos, _BOTH_SIDES) == WAITING

    def _position(self, is_compiled: bool) -> Position:
        words = self.words[self.plies]
        return tuple(words.tolist()) if is_compiled else rules_of(self.game).position_of(words)

    def _pass_turns(self, calls: list[Call], pos: Position) -> list[float]:
        seconds, seat = [0.0] * len(calls), 0
        is_compiled = all(call.is_compiled for call in calls)
        while seat != _GAME_OVER:
            began = time.perf_counter()
            next_seat = calls[seat](pos, seat if len(calls) == 2 else _BOTH_SIDES)
            seconds[seat] += time.perf_counter() - began
            seat, pos = next_seat, self._position(is_compiled)
        return seconds

    def halt(self, seats: Sequence["Seated"]) -> None:
        self.max_plies = 0
        for seat, _ in seats:
            seat.halt()

    def final_score(self) -> int:
        """For the first player."""
        score = int(self.scores[self.plies])
        return -score if self.sides[self.plies] else score

    # The rest is compiled.

    def random_move(self) -> int:
        return int(self.legal_moves[self.random.below(self.legal_count)])

    def recent_keys(self, pos: Position) -> Array:
        """The hashes of the positions that could still recur, this one's last."""
        first = max(self.plies - self.game.reversible_plies(pos), 0)
        return self.keys[first : self.plies + 1]

    def enter(self, pos: Position) -> None:
        """Put the game's next position on record, and list its moves."""
        game, ply = self.game, self.plies + 1
        self.plies, self.legal_count = ply, game.moves(pos, self.legal_moves)
        for index, word in enumerate(as_words(pos)):
            self.words[ply, index] = signed(word)
        for index, word in enumerate(as_words(self.board.planes(pos))):
            self.planes[ply, index] = word
        self.sides[ply], self.depths[ply], self.flags[ply] = game.side(pos), NOT_ASKED, 0
        self.scores[ply] = DRAW if self.legal_count else final_score(game.outcome(pos), 0)
        self.keys[ply] = signed(game.hash(pos)) if game.can_repeat else 0
        self.superko_keys[ply] = self.superko.superko_key(pos)
        reversible = game.reversible_plies(pos)
        if reversible == 0:
            self.repeats = 0
        elif is_repetition(self.keys, ply, reversible, ply + 1):  # which asks for a second time
            self.repeats += 1

    def is_over(self, pos: Position) -> bool:
        game, ply = self.game, self.plies
        is_drawn = game.drawn(pos) or is_repetition(self.keys, ply, game.reversible_plies(pos))
        return self.legal_count == 0 or is_drawn or ply >= self.max_plies

    def must_pass(self) -> bool:
        return bool(self.legal_count == 1 and self.legal_moves[0] == self.game.pass_move)

    def breaks_superko(self, move: int, after: Position) -> bool:
        key = self.superko.superko_key(after)
        if key and move != self.game.pass_move:
            for ply in range(self.plies + 1):
                if self.superko_keys[ply] == key:
                    return True
        return False

    def forbid(self, move: int) -> None:
        self.legal_count -= 1
        for index in range(self.legal_count):
            if self.legal_moves[index] == move:
                self.legal_moves[index] = self.legal_moves[self.legal_count]


class Seated(NamedTuple):
    seat: Seat
    call: Call  # lets it move in one runner's games


def is_quiet(game: AnyGame, pos: Position, best_move: int) -> bool:
    return not game.has_captures or (not game.forced(pos) and game.is_quiet(pos, best_move))


def _play_turns(runner: GameRunner, seat: Seat, pos: Position, side: int) -> int:
    """Play on from `pos` until it is not `side`'s turn. Returns whose it is, or why not."""
    game, is_new = runner.game, runner.plies < 0
    while True:
        if is_new:
            runner.enter(pos)
        if runner.plies < runner.given_plies:
            move = int(runner.moves[runner.plies])
        elif runner.is_over(pos):
            move = NO_MOVE
        elif runner.plies < runner.random_plies or (
            runner.must_pass() and not runner.asks_for_passes
        ):
            move = runner.random_move()
        elif side == _BOTH_SIDES or side == game.side(pos):
            move = int(seat.pick(runner, pos))
            if move == WAITING:
                return WAITING
        else:
            return int(game.side(pos))
        runner.moves[runner.plies] = move
        if move == NO_MOVE:
            return _GAME_OVER
        # Superko seldom forbids a move, so only the chosen one is tested.
        after = game.play(pos, move)
        is_new = not runner.breaks_superko(move, after)
        if is_new:
            pos = after
        else:
            runner.forbid(move)
