"""How Monte Carlo search walks through a game. This class serves any game, by its rules.

A game can bring a subclass that knows which moves are promising, or keeps a faster board. Such a
class chooses its own cursor: the value that says where a simulation stands. Here it is a position.
"""

from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np

from ..jit.bits import signed
from ..jit.call import Call
from ..jit.memory import Array, zeros
from ..jit.randomness import Random
from ..jit.struct import Struct, Variable
from .game import DRAW, AnyGame, Position
from .repetition import is_repetition
from .state import State

Cursor: TypeAlias = Any

ONGOING = 1 << 40  # a verdict that is no outcome
FORBIDDEN = ONGOING + 1  # likewise: the history forbids the move that led here
NO_AMAF = -1  # in the amaf_moves, for a move that says nothing about other positions
TREE_PLIES = 256
PLAYOUT_PLIES = 1200  # a longer playout counts as a draw
_HISTORY_PLIES = 256  # how far before the root a repetition is looked for


class Cleanup(NamedTuple):
    """What a game knows about its end, before a search."""

    moves: list[int]  # those that finish a settled game; they are played unless they cost
    scoring_mode: int = (
        0  # how the simulator is to judge the end, in its own terms; 0 is by `outcome`
    )


class Simulator(Struct):
    """One for each thread. All methods from `set_root` on are compiled."""

    game: AnyGame
    is_light: bool  # playouts choose uniformly, whatever policy the game has
    random: Random
    moves: Array  # `list_moves` writes here,
    priors: Array  # and here: [wins or losses, index], as if so many playouts had been made
    amaf_moves: Array  # the key of each move since the root
    history: Array  # what tells the last positions of the game apart, then those since the root

    move_type: ClassVar[Any] = np.int64
    exploration: ClassVar[float] = 0.6  # UCT's constant
    rave_equivalence: ClassVar[float] = (
        30.0  # after so many visits, a move's own results outweigh RAVE
    )

    plies = Variable()  # since the root
    root_index = Variable()  # the root's index in `history`
    scoring_mode = Variable()  # see `Cleanup`
    halted = Variable(shared=True)

    @classmethod
    def create(cls, game: AnyGame, is_light: bool, **own_fields: Any) -> Self:
        return cls(
            game,
            is_light,
            Random(),
            zeros(game.max_moves),
            zeros((2, game.max_moves)),
            zeros(TREE_PLIES + PLAYOUT_PLIES),
            **{"history": zeros(_HISTORY_PLIES + TREE_PLIES + 1)} | own_fields,
        )

    def halt(self) -> None:
        self.halted = 1

    def set_history(self, state: State) -> None:
        """Note what the position does not say about the game so far."""
        keys = [*state.recent_keys()[-_HISTORY_PLIES:], state.key]
        self.history[: len(keys)] = keys
        self.root_index = len(keys) - 1

    def calls(self) -> list[Call]:
        """What `cleanup` needs compiled."""
        return []

    def cleanup(self, state: State, moves: list[int]) -> Cleanup:
        """For a search that chooses among `moves`."""
        return Cleanup([])

    def set_root(self, pos: Position) -> None:
        """Many simulations will start from `pos`."""

    def restart(self, pos: Position) -> Cursor:
        self.plies = 0
        return pos

    def step(self, cursor: Cursor, move: int) -> Cursor:
        """Make a move of the tree."""
        game = self.game
        after = game.play(cursor, move)
        self.record_amaf(move)
        if game.can_repeat:
            self.history[self.root_index + self.plies] = signed(game.hash(after))
        return after

    def record_amaf(self, move: int) -> None:
        is_pass = move == self.game.pass_move
        self.amaf_moves[self.plies] = NO_AMAF if is_pass else self.game.move_key(move)
        self.plies += 1

    def position(self, cursor: Cursor) -> Position:
        return cursor

    def outcome(self, cursor: Cursor) -> int:
        """The outcome for the side to move, ONGOING or FORBIDDEN."""
        game = self.game
        if game.is_over(cursor, self.moves):
            return int(game.outcome(cursor))
        here = self.root_index + self.plies
        repeats = game.can_repeat and is_repetition(
            self.history, here, game.reversible_plies(cursor)
        )
        return DRAW if repeats or game.drawn(cursor) else ONGOING

    def needs_scoring(self) -> bool:
        """Whether the game is over with no `outcome`, so that only `play_out` can judge it."""
        return False

    def visits_to_expand(self) -> int:
        """How many results a leaf gets before it gets children."""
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
        """Play to the end. From 0 for a loss to 1 for a win of the side that is to move now."""
        game, pos = self.game, cursor
        for ply in range(PLAYOUT_PLIES):
            count = game.moves(pos, self.moves)
            if count == 0:
                outcome = int(game.outcome(pos)) * (1 - 2 * (ply & 1))
                return 1.0 if outcome > 0 else 0.0 if outcome < 0 else 0.5
            if game.drawn(pos) or self.halted:
                break
            move = int(self.moves[self.random.below(count)])
            if not self.is_light:
                move = int(game.playout_move(pos, self.moves[:count], move))
            self.record_amaf(move)
            pos = game.play(pos, move)
        return 0.5


class Playouts:
    """An optional part of a game: its own simulator, with priors or a faster board."""

    def simulator(self, is_light: bool) -> Simulator:
        raise NotImplementedError


def simulator_for(game: AnyGame, is_light: bool) -> Simulator:
    """For one thread."""
    return (
        game.simulator(is_light) if isinstance(game, Playouts) else Simulator.create(game, is_light)
    )
