"""Plays one game in compiled code, and keeps its record. Every trainer's games come from here."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ...games.game import DRAW, NO_MOVE, AnyGame, Position
from ...games.repetition import is_repetition
from ...jit.bits import signed
from ...jit.call import Call
from ...jit.memory import Array, zeros
from ...jit.randomness import Random
from ...jit.struct import Struct, Variable
from ...search.scores import final_score
from .games import Games, position_columns, write_planes

MAX_PLIES = 1024  # a longer game is a draw
BOTH_SIDES, GAME_OVER = 2, -1


class GameRunner(Struct):
    """A player is any struct with `pick(runner, pos)`, which returns a move.

    It may `record` a score first. It returns NO_MOVE to adjudicate the game by that score.
    """

    game: AnyGame
    random: Random
    legal_moves: Array
    # By ply:
    keys: Array
    planes: Array
    sides: Array
    moves: Array
    scores: Array
    flags: Array

    plies = Variable()
    legal_count = Variable()
    opening = Variable()  # so many first plies are random

    @classmethod
    def create(cls, game: AnyGame) -> Self:
        rows = MAX_PLIES + 1
        planes, sides, _ = position_columns(game, rows)
        columns = zeros(rows), zeros(rows, np.int32), zeros(rows, np.uint8)
        return cls(game, Random(), zeros(game.max_moves), zeros(rows), planes, sides, *columns)

    def seat(self, player: Any, start: Position = None) -> Call:
        """The call that lets `player` move in this runner's games."""
        return Call(_play_turns, self, player, start or self.game.start(), BOTH_SIDES)

    def play(self, seats: Sequence[Call], seed: int, opening: int) -> int:
        """A game between one seat for each side, or of one seat against itself.

        Each player is compiled by itself, so a new pairing costs no compile. Returns the final
        score for side 0.
        """
        self.random.seed(seed)
        self.plies, self.opening = 0, opening
        side = seats[0](0 if len(seats) == 2 else BOTH_SIDES)
        while side != GAME_OVER:
            side = seats[side](side)
        return int(self.scores[self.plies]) * (1 - 2 * int(self.sides[self.plies]))

    def last_game(self) -> Games:
        rows = self.plies + 1
        columns = (column[:rows].copy() for column in (self.moves, self.scores, self.flags))
        return Games._make([*columns, np.array([rows], np.int32)])

    def record(self, score: int, flags: int) -> None:
        self.scores[self.plies], self.flags[self.plies] = score, flags

    def random_move(self) -> int:
        return int(self.legal_moves[self.random.below(self.legal_count)])

    def enter(self, pos: Position) -> bool:
        """Note the position and its moves. Returns whether the game goes on."""
        game, ply = self.game, self.plies
        self.legal_count = game.moves(pos, self.legal_moves)
        self.keys[ply] = signed(game.hash(pos)) if game.can_repeat else 0
        write_planes(game, pos, self.planes[ply])
        self.sides[ply], self.moves[ply] = game.side(pos), NO_MOVE
        self.record(DRAW if self.legal_count else final_score(game.outcome(pos), 0), 0)
        is_drawn = game.drawn(pos) or is_repetition(self.keys, ply, game.reversible_plies(pos))
        return self.legal_count > 0 and not is_drawn and ply < MAX_PLIES


def _play_turns(runner: GameRunner, player: Any, start: Position, side: int) -> int:
    """Play on while it is `side`'s turn. Returns the side to move then, or GAME_OVER."""
    game, pos = runner.game, start
    for ply in range(runner.plies):  # a struct cannot keep a position between calls
        pos = game.play(pos, int(runner.moves[ply]))
    while runner.enter(pos):
        if runner.plies < runner.opening:
            move = runner.random_move()
        elif side == BOTH_SIDES or side == game.side(pos):
            move = int(player.pick(runner, pos))
        else:
            return int(game.side(pos))
        if move == NO_MOVE:
            break
        runner.moves[runner.plies] = move
        runner.plies += 1
        pos = game.play(pos, move)
    return GAME_OVER
