"""The referee of the games that trainers play in compiled code."""

from typing import Any, Self

import numpy as np

from ...games.game import DRAW, AnyGame, Position
from ...jit.bits import as_words, signed
from ...jit.memory import Array, zeros
from ...jit.randomness import Random
from ...jit.struct import Struct, Variable
from ...search.alphabeta.searcher import Searcher

MAX_PLIES = 1024  # a longer game is a draw
_REMEMBERED_PLIES = 128  # in which a search looks for repetitions


class Court(Struct):
    """It holds the record of the current game."""

    game: AnyGame
    random: Random
    moves: Array  # those that are legal now
    # By ply:
    keys: Array
    planes: Array

    plies = Variable()
    move_count = Variable()

    @classmethod
    def create(cls, game: AnyGame) -> Self:
        planes = zeros((MAX_PLIES + 1, len(game.planes(game.start()))), np.uint64)
        return cls(game, Random(), zeros(game.max_moves), zeros(MAX_PLIES + 1), planes)

    def play(self, players: Any, pos: Position, seed: int, opening: int) -> int:
        """A game whose first `opening` plies are random, and whose others `players.pick`.

        Returns the outcome for `pos`'s mover.
        """
        self.random.seed(seed)
        self.plies = 0
        while self.goes_on(pos):
            move = self.random_move() if self.plies < opening else players.pick(self, pos)
            pos = self.advance(pos, move)
        return self.outcome(pos) * (1 - 2 * (self.plies % 2))

    def goes_on(self, pos: Position) -> bool:
        """Also notes the position and its moves."""
        game = self.game
        self.move_count = game.moves(pos, self.moves)
        self.keys[self.plies] = signed(game.hash(pos)) if game.can_repeat else 0
        for index, word in enumerate(as_words(game.planes(pos))):
            self.planes[self.plies, index] = word
        is_drawn = game.drawn(pos) or self.is_third_time(pos) or self.plies == MAX_PLIES
        return self.move_count > 0 and not is_drawn

    def advance(self, pos: Position, move: int) -> Position:
        self.plies += 1
        return self.game.play(pos, move)

    def outcome(self, pos: Position) -> int:
        return DRAW if self.move_count else int(self.game.outcome(pos))

    def is_third_time(self, pos: Position) -> bool:
        earlier = 0
        for back in range(2, min(self.game.reversible_plies(pos), self.plies) + 1, 2):
            earlier += int(self.keys[self.plies - back] == self.keys[self.plies])
        return earlier >= 2

    def random_move(self) -> int:
        return int(self.moves[self.random.below(self.move_count)])

    def brief(self, s: Searcher, pos: Position) -> None:
        """Give the searcher the game so far, and the moves, shuffled to break ties."""
        s.past_plies = min(self.game.reversible_plies(pos), self.plies, _REMEMBERED_PLIES)
        for back in range(s.past_plies + 1):
            s.keys[s.past_plies - back] = self.keys[self.plies - back]
        s.root_count = self.move_count
        for index in range(self.move_count):
            place = self.random.below(index + 1)
            s.moves[0, index] = s.moves[0, place]
            s.moves[0, place] = self.moves[index]
