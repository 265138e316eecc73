"""The default simulator of Monte Carlo search: tree moves, priors and playouts, for any game.

A game can bring a subclass with better priors or a faster board. Each simulator chooses its cursor,
the value that holds a simulation's current state. Here it is a position.
"""

from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from ...jit.bits import signed
from ...jit.memory import Array, aligned, zeros
from ...jit.randomness import Random
from ...jit.struct import Struct, Variable
from ..game import DRAW, AnyGame, Position, turn_sign
from ..repetition import is_repetition
from ..state import State

Cursor: TypeAlias = Any

ONGOING = 1 << 40  # from `outcome`: the game is not over
FORBIDDEN = ONGOING + 1  # from `outcome`: the last move is illegal, as by superko
NO_AMAF = -1  # in `amaf_moves`, for a pass, which gets no RAVE update
TREE_PLIES = 256
PLAYOUT_PLIES = 1200  # a longer playout counts as a draw


def result_of(outcome: int) -> float:
    """1 for a win, 0 for a loss, and a half for a draw."""
    if outcome == 0:
        return 0.5
    return 1.0 if outcome > 0 else 0.0


class Simulator(Struct):
    """One for each thread. All methods from `begin` on are compiled."""

    game: AnyGame
    is_light: bool  # playouts choose uniformly, whatever policy the game has
    random: Random
    moves: Array  # the output of `list_moves`
    priors: Array  # [wins or losses, index]: virtual playouts for each of those moves
    amaf_moves: Array  # the key of each move since the root
    movers: Array  # by ply: 0 where the root's side is to move. Unless noted, the sides alternate
    history: Array  # for repetitions: the game's last positions, then those since the root

    move_type: ClassVar[Any] = np.int64
    exploration: ClassVar[float] = 0.6  # UCT's constant
    rave_equivalence: ClassVar[float] = 30.0  # visits at which RAVE has about half the weight
    history_plies: ClassVar[int] = 256  # how far before the root a repetition is looked for

    plies = Variable()  # since the root
    root_index = Variable()  # in `history`
    halted = Variable(shared=True)
    counted_lead = Variable()  # in hundredths for the side to move, if `play_out` scored the end

    @classmethod
    def create(cls, game: AnyGame, is_light: bool, **own_fields: Any) -> Self:
        return cls(
            game,
            is_light,
            Random(),
            zeros(game.max_moves),
            zeros((2, game.max_moves)),
            zeros(TREE_PLIES + PLAYOUT_PLIES),
            aligned(np.arange(TREE_PLIES + PLAYOUT_PLIES + 1) % 2, np.int8),
            **{"history": zeros(cls.history_plies + TREE_PLIES + 1)} | own_fields,
        )

    def halt(self) -> None:
        self.halted = 1

    def prepare(self, state: State, moves: list[int], has_net: bool) -> bool:
        """Adapt to a search among `moves`. Returns whether earlier searches' results still hold.

        A simulator that was never prepared judges a finished game by `Game.outcome`.
        """
        return True

    def begin(self, seed: int) -> None:
        """Start a search. Next, `remember` up to `history_plies` positions, and then the root."""
        self.random.seed(seed)
        self.root_index, self.halted = -1, 0

    def remember(self, pos: Position, key: int, last_move: int) -> None:
        self.root_index += 1
        self.history[self.root_index] = key

    def set_root(self, pos: Position) -> None:
        """Prepare for many simulations from `pos`."""

    def restart(self, pos: Position) -> Cursor:
        self.plies = 0
        return pos

    def step(self, cursor: Cursor, move: int) -> Cursor:
        """Make a move inside the tree."""
        game = self.game
        after = self.play(cursor, move)
        if game.can_repeat:
            self.history[self.root_index + self.plies] = signed(game.hash(after))
        return after

    def play(self, pos: Position, move: int) -> Position:
        after = self.game.play(pos, move)
        self.record_amaf(move)
        mover = self.movers[self.plies - 1]
        self.movers[self.plies] = mover if turn_sign(self.game, pos, after) > 0 else 1 - mover
        return after

    def is_extra_turn(self, ply: int) -> bool:
        """Whether the side that is to move at `ply` also made the move before."""
        return bool(ply > 0 and self.movers[ply] == self.movers[ply - 1])

    def record_amaf(self, move: int) -> None:
        is_pass = move == self.game.pass_move
        self.amaf_moves[self.plies] = NO_AMAF if is_pass else self.game.move_key(move)
        self.plies += 1

    def position(self, cursor: Cursor) -> Position:
        return cursor

    def outcome(self, cursor: Cursor) -> int:
        """The outcome for the side to move, ONGOING or FORBIDDEN."""
        game, pos = self.game, cursor
        if game.is_over(pos, self.moves):
            return int(game.outcome(pos))
        here = self.root_index + self.plies
        repeats = game.can_repeat and is_repetition(self.history, here, game.reversible_plies(pos))
        return DRAW if repeats or game.drawn(pos) else ONGOING

    def needs_scoring(self) -> bool:
        """Whether the game is over, but only `play_out` can score it, by finding dead stones."""
        return False

    def visits_to_expand(self) -> int:
        """How many playouts a leaf gets before it is expanded."""
        return 1

    def list_moves(self, cursor: Cursor) -> int:
        """Write all legal moves with their priors, and return their number."""
        game = self.game
        count = game.moves(cursor, self.moves)
        total = 0
        for index in range(count):
            priority = game.priority(cursor, int(self.moves[index]), game.max_depth)
            self.priors[0, index] = priority
            total += priority
        for index in range(count):
            self.priors[0, index] = 2 if self.priors[0, index] * count > total else 1
            self.priors[1, index] = 1
        return count

    def play_out(self, cursor: Cursor) -> float:
        """Play to the end. From 0 for a loss to 1 for a win of the side to move at `cursor`."""
        game, pos = self.game, cursor
        for _ in range(PLAYOUT_PLIES):
            count = game.moves(pos, self.moves)
            if count == 0:
                return result_of(int(game.outcome(pos)) * turn_sign(game, cursor, pos))
            if game.drawn(pos) or self.halted:
                break
            move = int(self.moves[self.random.below(count)])
            if not self.is_light:
                move = int(game.playout_move(pos, self.moves[:count], move))
            pos = self.play(pos, move)
        return 0.5


class Playouts:
    """An optional part of a game: its own simulator, with priors or a faster board."""

    def simulator(self, is_light: bool) -> Simulator:
        raise NotImplementedError


def simulator_for(game: AnyGame, is_light: bool) -> Simulator:
    if isinstance(game, Playouts):
        return game.simulator(is_light)
    return Simulator.create(game, is_light)
