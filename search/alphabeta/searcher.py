"""All that one thread's search reads and writes."""

from collections import Counter

import numpy as np

from ...evaluators.evaluator import MAX_EVALUATION, Evaluator
from ...games.game import GESTURES, MOVE_KEYS, NO_MOVE, AnyGame, Position
from ...games.repetition import is_repetition
from ...games.state import MAX_PLIES, State
from ...jit.bits import signed
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ..scores import INFINITY
from ..search import Setup
from ..techniques import Techniques
from .correction_history import Hindsight
from .table import Table

LINE_LENGTH = 64  # of a principal variation, which is cut there
UNLIMITED = 1 << 62
NOT_PRUNED = INFINITY


class Searcher(Struct):
    game: AnyGame
    evaluator: Evaluator
    techniques: Techniques
    table: Table
    history: Array  # [side, move key]: how often the move caused a cut-off
    follow_ups: Array  # the same by [2 * plies between + side, an earlier gesture, the move's]
    hindsight: Hindsight
    keys: Array  # hashes: of the game's last positions, then of those from the root on
    # By ply:
    moves: Array
    ranks: Array
    killers: Array  # the last two moves that caused a cut-off
    gestures: Array  # of the moves two plies before, so that ply 0 has two before it as well
    estimates: Array  # the evaluations, likewise
    expects_cut: Array
    lines: Array
    line_lengths: Array

    nodes = Variable()
    node_limit = Variable(shared=True)  # another thread halts the search by lowering it
    guesses = Variable()  # grows whenever a score rests on less than the rules
    seldepth = Variable()
    root_depth = Variable()
    past_plies = Variable()  # the root's index in `keys`
    root_count = Variable()  # the root's moves are `moves[0]`
    root_score = Variable()

    @classmethod
    def create(cls, setup: Setup, table: Table) -> "Searcher":
        game, plies = setup.game, setup.game.max_depth + 2
        searcher = cls(
            game,
            setup.evaluator.for_thread(),
            setup.techniques,
            table,
            history=zeros((2, MOVE_KEYS), np.int32),
            follow_ups=zeros((4 * setup.techniques.follow_ups, GESTURES, GESTURES), np.int16),
            hindsight=Hindsight.create(setup.techniques.hindsight != 0),
            keys=zeros(MAX_PLIES * game.can_repeat + plies),
            moves=zeros((plies, game.max_moves)),
            ranks=zeros((plies, game.max_moves)),
            killers=zeros((plies, 2)),
            gestures=zeros(plies + 2),
            estimates=zeros(plies + 2),
            expects_cut=zeros(plies),
            lines=zeros((plies, LINE_LENGTH)),
            line_lengths=zeros(plies),
        )
        searcher.forget()
        return searcher

    def forget(self) -> None:
        self.history.fill(0)
        self.follow_ups.fill(0)
        self.hindsight.records.fill(0)
        self.killers.fill(NO_MOVE)

    def begin(self, state: State, moves: list[int], node_limit: int | None) -> None:
        keys = [*state.recent_keys(), state.key]
        if not _repeated(keys) <= _repeated(self.keys[: self.past_plies + 1].tolist()):
            self.table.forget_proofs()  # the line of a mate may now run into a draw
        self.keys[: len(keys)], self.past_plies = keys, len(keys) - 1
        self.moves[0, : len(moves)] = moves
        self.root_count = len(moves)
        self.nodes = self.seldepth = 0
        self.node_limit = UNLIMITED if node_limit is None else max(min(node_limit, UNLIMITED), 0)

    def halt(self) -> None:
        self.node_limit = 0

    def is_halted(self) -> bool:
        """Once true, scores are worthless: callers return at once and store nothing."""
        return self.nodes >= self.node_limit

    def play(self, pos: Position, move: int) -> Position:
        self.nodes += 1
        return self.game.play(pos, move)

    def descend(self, pos: Position, move: int, ply: int) -> Position:
        """`play`, for a move whose replies will be ranked by experience."""
        if self.techniques.follow_ups:
            self.gestures[ply + 2] = self.game.gesture(move)
        return self.play(pos, move)

    def evaluate(self, pos: Position) -> int:
        self.guesses += 1
        score = int(self.evaluator.evaluate(self.game, pos))
        if self.techniques.endings:
            score = self.game.corrected(pos, score)
        if self.techniques.hindsight:
            score += self.hindsight.correction(self.game, pos)
        return min(max(score, -MAX_EVALUATION), MAX_EVALUATION)

    def is_improving(self, ply: int) -> bool:
        """Whether the mover's evaluation has risen since its last turn."""
        return bool(self.estimates[ply + 2] > self.estimates[ply])

    def can_solve(self, pos: Position, depth: int) -> bool:
        """Whether the game's own solver takes over. `Solving` is the searcher that allows it."""
        return False

    def solve(self, pos: Position, beta: int, ply: int) -> int:
        return 0

    def is_drawn(self, pos: Position, ply: int) -> bool:
        """By rule or by repetition. Notes the position for those below it."""
        game = self.game
        if game.can_repeat:
            here = self.past_plies + ply
            self.keys[here] = signed(game.hash(pos))
            if is_repetition(self.keys, here, game.reversible_plies(pos), ply):
                self.guesses += 1  # true of this path only
                return True
        if game.drawn(pos):
            self.guesses += game.can_repeat  # the hash may leave out the rule's counter
            return True
        return False

    def extend_line(self, ply: int, move: int) -> None:
        """This ply's line becomes `move` and then the next ply's."""
        length = min(self.line_lengths[ply + 1], LINE_LENGTH - 1)
        self.lines[ply, 0] = move
        for index in range(length):
            self.lines[ply, index + 1] = self.lines[ply + 1, index]
        self.line_lengths[ply] = length + 1


def _repeated(keys: list[int]) -> set[int]:
    return {key for key, count in Counter(keys).items() if count > 1}
