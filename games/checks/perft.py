"""Perft: counts the leaves at a fixed depth, to check move generation against published counts."""

from collections.abc import Iterator

from ...base.errors import InputError
from ...jit.call import Call
from ...jit.marks import routine
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ..game import AnyGame, Position
from ..state import State


class PerftContext(Struct):
    game: AnyGame
    moves: Array
    halted = Variable(shared=True)


@routine
def count_leaves(context: PerftContext, pos: Position, depth: int) -> int:
    game = context.game
    if depth <= 1:
        return game.count_moves(pos, context.moves[0]) if depth else 1
    if context.halted:
        return 0
    moves, total = context.moves[depth], 0
    count = game.moves(pos, moves)
    if depth == 2:
        for index in range(count):
            total += game.count_moves(game.play(pos, moves[index]), context.moves[0])
    else:
        for index in range(count):
            total += count_leaves(context, game.play(pos, moves[index]), depth - 1)
    return int(total)


class Perft:
    """A pass is a ply, a finished game is no leaf, and draws by rule are ignored."""

    def __init__(self, game: AnyGame) -> None:
        self._context = PerftContext(game, zeros((game.max_depth + 1, game.max_moves)))
        self.call = Call(count_leaves, self._context, game.start(), 0)

    def halt(self) -> None:
        self._context.halted = 1

    def divide(self, state: State, depth: int) -> Iterator[tuple[int, int]]:
        """Each legal move with the leaves below it. Ends early after `halt`."""
        if not 1 <= depth <= state.game.max_depth:
            raise InputError(f"the depth must be from 1 to {state.game.max_depth}, not {depth}")
        for move in state.legal_moves:
            count = self.call(state.play(move).position, depth - 1)
            if self._context.halted:
                return
            yield move, count
