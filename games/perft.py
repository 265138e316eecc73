"""Counts the positions at a fixed depth, to check move generation against published counts."""

from collections.abc import Iterator

from ..base.errors import InputError
from ..jit.call import Call
from ..jit.marks import routine
from ..jit.memory import Array, zeros
from ..jit.struct import Struct, Variable
from .game import AnyGame, Position
from .state import State


class Counter(Struct):
    game: AnyGame
    moves: Array
    halted = Variable(shared=True)


@routine
def count_leaves(counter: Counter, pos: Position, depth: int) -> int:
    game = counter.game
    if depth <= 1:
        return game.count_moves(pos, counter.moves[0]) if depth else 1
    if counter.halted:
        return 0
    moves, total = counter.moves[depth], 0
    count = game.moves(pos, moves)
    if depth == 2:
        for index in range(count):
            total += game.count_moves(game.play(pos, moves[index]), counter.moves[0])
    else:
        for index in range(count):
            total += count_leaves(counter, game.play(pos, moves[index]), depth - 1)
    return int(total)


class Perft:
    """A pass is a ply, a finished game is no leaf, and draws by rule are ignored."""

    def __init__(self, game: AnyGame) -> None:
        self._counter = Counter(game, zeros((game.max_depth + 1, game.max_moves)))
        self.call = Call(count_leaves, self._counter, game.start(), 0)

    def halt(self) -> None:
        self._counter.halted = 1

    def divide(self, state: State, depth: int) -> Iterator[tuple[int, int]]:
        """Each move with the count below it. Ends early once halted."""
        if not 1 <= depth <= state.game.max_depth:
            raise InputError(f"the depth must be from 1 to {state.game.max_depth}, not {depth}")
        for move in state.legal_moves:
            count = self.call(state.play(move).position, depth - 1)
            if self._counter.halted:
                return
            yield move, count
