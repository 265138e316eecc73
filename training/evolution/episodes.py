"""Games that a net plays to find out what positions are worth: the test that mutants must sit."""

from typing import NamedTuple, Self

import numpy as np

from ...evaluators.net import input_count, input_numbers
from ...games.board import Board
from ...games.game import LOSS, WIN, Position
from ...jit.bits import as_words
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ...search.alphabeta.tree import visit
from ...search.scores import DECIDED, INFINITY, MATE_BOUND
from ..selfplay.players import SearchMover
from ..selfplay.runner import MAX_PLIES, Court

NO_PARTNER = -1
_ASIDES = 3  # random moves that are studied, but not played, in each position
_WHIM = 4  # random moves in 100
_HINDSIGHT = 0.7  # the share of a position's worth that comes from what followed, not its search
_IMPATIENCE = 0.997  # a later win is worth less, so that the leader makes progress


class Examples(NamedTuple):
    planes: Array
    sides: Array
    worths: Array  # for the side to move, from -1 (lost) to 1 (won)

    def select(self, chosen: Array) -> "Examples":
        return Examples(*(part[chosen] for part in self))

    def inputs(self, board: Board) -> Array:
        """[example, input] as a net sees them."""
        bits = self.planes[..., None] >> np.arange(64, dtype=np.uint64) & 1
        example, word, place = np.nonzero(bits)
        inputs = np.zeros((len(bits), input_count(board)), np.float32)
        inputs[example, input_numbers(board)[self.sides[example], word, place]] = 1
        return inputs


class Lesson(Struct):
    """The student searches every position, but chance or the partner makes some of the moves."""

    student: SearchMover
    partner: SearchMover
    was_followed: Array  # by ply: whether the student's own move was played
    # [ply, 0] is about the game's position; [ply, 1:] about those after some random moves.
    planes: Array
    worths: Array
    is_calm: Array  # whether a search would ask the net about it

    partner_side = Variable()  # 0 if it moves first
    is_practice = Variable()  # or the student only tries to win

    @classmethod
    def create(cls, court: Court, student: SearchMover, partner: SearchMover) -> Self:
        shape = MAX_PLIES, 1 + _ASIDES
        planes = zeros((*shape, court.planes.shape[1]), np.uint64)
        worths, is_calm = zeros(shape, np.float32), zeros(shape, np.bool_)
        return cls(student, partner, zeros(MAX_PLIES, np.bool_), planes, worths, is_calm)

    def pick(self, court: Court, pos: Position) -> int:
        is_partners_turn = court.plies % 2 == self.partner_side
        if is_partners_turn and not self.is_practice:
            return self.partner.pick(court, pos)
        move = best = self.student.pick(court, pos)
        if self.is_practice:
            self.study(court, pos)
            if is_partners_turn:
                move = self.partner.pick(court, pos)
            elif court.random.below(100) < _WHIM:
                move = court.random_move()
        self.was_followed[court.plies] = move == best
        return move

    def study(self, court: Court, pos: Position) -> None:
        """A search must also judge the moves that nobody would play, so some are looked at."""
        game, s = court.game, self.student.searcher
        self.note(court, 0, pos, self.student.score)
        for aside in range(1, 1 + _ASIDES):
            after = game.play(pos, court.random_move())
            self.is_calm[court.plies, aside] = False
            if not game.forced(after) and not game.is_over(after, s.moves[1]):
                depth = max(self.student.depth - 1, 1)
                self.note(court, aside, after, visit(s, after, depth, -INFINITY, INFINITY, 1))

    def note(self, court: Court, place: int, pos: Position, score: int) -> None:
        game, ply = court.game, court.plies
        self.worths[ply, place] = worth_of_score(score, game.clear_lead)
        self.is_calm[ply, place] = not game.forced(pos)
        for index, word in enumerate(as_words(game.planes(pos))):
            self.planes[ply, place, index] = word

    def examples(self, court: Court, opening: int) -> Examples:
        """From the game just played."""
        plies, places = np.nonzero(self.is_calm[opening : court.plies])
        plies += opening
        sides = (court.game.side(court.game.start()) + plies + (places > 0)) % 2
        return Examples(self.planes[plies, places], sides, self.worths[plies, places])


def worth_of_score(score: int, clear_lead: int) -> float:
    size = abs(score) - DECIDED if abs(score) >= DECIDED else abs(score)
    worth = 1.0 if abs(score) >= MATE_BOUND else size / (size + clear_lead)
    return worth if score > 0 else -worth


def play_lesson(court: Court, lesson: Lesson, start: Position, seed: int, opening: int) -> int:
    """Leaves what each position proved to be worth. Returns the outcome for the first mover."""
    outcome = court.play(lesson, start, seed, opening)
    is_outright = outcome in (WIN, LOSS)
    later = 1.0 * outcome if is_outright else worth_of_score(outcome, court.game.clear_lead)
    later *= 1 - 2 * (court.plies % 2)
    for ply in range(court.plies - 1, opening - 1, -1):
        share = _HINDSIGHT if lesson.was_followed[ply] else 0.0
        later = _IMPATIENCE * ((1 - share) * float(lesson.worths[ply, 0]) - share * later)
        lesson.worths[ply, 0] = later
    return outcome
