"""All that one thread's search reads and writes."""

import dataclasses
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...evaluators.evaluator import MAX_EVALUATION, Evaluator
from ...games.game import MOVE_KEYS, NO_MOVE, AnyGame, Position, part_of
from ...games.parts.endgame import CACHE_BITS, Endgame
from ...games.parts.tactics import NO_CAPTURE, PIECE_TO_KEYS, Tactics
from ...games.repetition import is_repetition
from ...games.state import MAX_PLIES, State
from ...jit.bits import U64, mix, signed, unsigned
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ..parameters import SearchParameters
from ..scores import INFINITY
from ..search import Setup
from ..tables.probe import NoProber, empty_prober
from ..techniques import Techniques
from .correction_history import CorrectionHistory, Keys
from .histories import Histories
from .table import TranspositionTable

PV_LENGTH = 64  # of a principal variation, which is cut there
UNLIMITED = 1 << 62
NOT_PRUNED = INFINITY


class SearchNode(NamedTuple):
    """A position whose moves are about to be searched."""

    move_count: int
    depth: int
    alpha: int
    beta: int
    ply: int
    is_pv: bool
    is_forced: bool
    has_table_move: bool


class Searcher(Struct):
    game: AnyGame
    tactics: Tactics
    endgame: Endgame
    evaluator: Evaluator
    techniques: Techniques
    parameters: SearchParameters
    table: TranspositionTable
    prober: NoProber  # of the endgame tables
    histories: Histories
    correction_history: CorrectionHistory
    solver_cache: Array
    keys: Array  # hashes: of the game's last positions, then of those from the root on
    # By ply:
    moves: Array
    move_scores: Array
    capture_ends: Array  # where the good captures end among the moves
    deferred: Array  # the index and reduction of each move that another thread was searching
    killers: Array  # the last two moves that caused a cut-off
    piece_tos: Array  # shifted by two, so that ply 0 can look two plies back
    static_evals: Array  # likewise
    threats: Array
    quiet_keys: Array  # the `history_key` of the move that led here; NO_MOVE if it has none
    reductions: Array  # of that move
    is_cut_node: Array
    pv: Array
    pv_lengths: Array

    nodes = Variable()
    node_limit = Variable(shared=True)  # another thread halts the search by lowering it
    unproven = Variable()  # counts heuristic scores: a subtree that adds none is solved
    seldepth = Variable()
    root_depth = Variable()
    past_plies = Variable()  # the root's index in `keys`
    repeats = Variable()  # see `begin`
    root_count = Variable()  # the root's moves are `moves[0]`
    root_score = Variable()
    best_move_nodes = Variable()  # spent on the root's best move, since it became that

    @classmethod
    def create(cls, setup: Setup, table: TranspositionTable) -> "Searcher":
        game, plies = setup.game, setup.game.max_depth + 2
        endgame = part_of(game, Endgame)
        searcher = cls(
            game,
            part_of(game, Tactics),
            endgame,
            setup.evaluator.for_thread(),
            setup.techniques,
            setup.parameters,
            table,
            setup.prober or empty_prober(game),
            histories=Histories.create(setup.techniques),
            correction_history=CorrectionHistory.create(
                setup.techniques.correction_history != 0, setup.parameters.correction_margin
            ),
            solver_cache=zeros((1 << CACHE_BITS if endgame.has_solver else 0, 3)),
            keys=zeros(MAX_PLIES + plies if game.can_repeat else plies),
            moves=zeros((plies, game.max_moves)),
            move_scores=zeros((plies, game.max_moves)),
            capture_ends=zeros(plies),
            deferred=zeros((plies, game.max_moves, 2)),
            killers=zeros((plies + 1, 2)),
            piece_tos=zeros(plies + 2),
            static_evals=zeros(plies + 2),
            threats=zeros(plies, np.uint64),
            quiet_keys=zeros(plies),
            reductions=zeros(plies),
            is_cut_node=zeros(plies),
            pv=zeros((plies, PV_LENGTH)),
            pv_lengths=zeros(plies),
        )
        searcher.clear()
        return searcher

    def for_helper(self, setup: Setup) -> "Searcher":
        """Histories are shared too, or each thread would learn from only its part of the tree."""
        return dataclasses.replace(
            self.create(setup, self.table),
            histories=self.histories,
            correction_history=self.correction_history,
        )

    def clear(self) -> None:
        self.histories.clear()
        self.correction_history.entries.fill(0)
        self.solver_cache.fill(0)
        self.killers.fill(NO_MOVE)
        # These may be read before they are written, and a game must not depend on the last.
        self.piece_tos.fill(0)
        self.threats.fill(0)
        self.quiet_keys.fill(NO_MOVE)
        self.reductions.fill(0)
        self.repeats = 0

    def begin(self, keys: Array, repeats: int, moves: Array, node_limit: int) -> None:
        """Set up the root, to choose among `moves`. Compiled code calls this too.

        `keys` are the hashes of the positions that could still recur, the root's last. `repeats`
        is 0 if none of them has stood twice, and else changes whenever another does.
        """
        if repeats and repeats != self.repeats:
            self.table.expire_proofs()  # the line of a mate may now run into a draw
        self.repeats, self.past_plies = repeats, len(keys) - 1
        for index in range(len(keys)):
            self.keys[index] = keys[index]
        self.root_count = len(moves)
        for index in range(len(moves)):
            self.moves[0, index] = moves[index]
        self.nodes = self.seldepth = self.best_move_nodes = 0
        self.node_limit = node_limit

    def begin_at(self, state: State, moves: list[int], node_limit: int | None) -> None:
        keys = [*state.recent_keys(), state.key]
        repeats = hash(tuple(key for key, count in Counter(keys).items() if count > 1) or 0)
        node_limit = UNLIMITED if node_limit is None else max(min(node_limit, UNLIMITED), 0)
        self.begin(keys, repeats, moves, node_limit)

    def halt(self) -> None:
        self.node_limit = 0

    def is_halted(self) -> bool:
        """Once true, scores are invalid: callers return at once and store nothing."""
        return self.nodes >= self.node_limit

    def play(self, pos: Position, move: int) -> Position:
        self.nodes += 1
        return self.game.play(pos, move)

    def descend(self, pos: Position, move: int, ply: int) -> Position:
        """`play`, and note the move for continuation history."""
        if self.techniques.continuation_history:
            self.piece_tos[ply + 2] = self.tactics.piece_to(move)
            key = self.history_key(move, U64(self.threats[ply]))
            self.quiet_keys[ply + 1] = NO_MOVE if self.is_capture(pos, move) else key
        return self.play(pos, move)

    def is_capture(self, pos: Position, move: int) -> bool:
        """Whether the move stays out of the killers, and of the histories of quiet moves."""
        if self.techniques.capture_history:
            return self.tactics.capture_key(pos, move) != NO_CAPTURE
        return not self.game.is_quiet(pos, move)

    def note_threats(self, pos: Position, ply: int) -> None:
        if self.techniques.threat_history:
            self.threats[ply] = self.tactics.threats(pos)

    def history_key(self, move: int, threats: U64) -> int:
        key = self.game.move_key(move)
        if self.techniques.threat_history:
            key += MOVE_KEYS * self.tactics.exposure(threats, move)
        return key

    def shares(self, node: SearchNode) -> bool:
        """Whether threads divide the node's later moves between them."""
        return (
            self.table.shared_moves.is_used != 0 and node.depth >= self.parameters.min_shared_depth
        )

    def shared_key(self, pos: Position, node: SearchNode, move: int) -> U64:
        visit = (self.table.age << 16 | self.root_depth) << 16 | node.depth
        return mix(mix(self.game.hash(pos), unsigned(move)), unsigned(visit))

    def evaluate(self, pos: Position, ply: int) -> int:
        self.unproven += 1
        score = int(self.evaluator.evaluate(self.game, pos))
        if self.techniques.endings:
            score = self.endgame.adjusted_score(pos, score)
        return min(max(score + self.correction(pos, ply), -MAX_EVALUATION), MAX_EVALUATION)

    def correction(self, pos: Position, ply: int) -> int:
        if not self.techniques.correction_history:
            return 0
        keys = self.correction_keys(pos, ply)
        return self.correction_history.correction(self.game.side(pos), keys)

    def correction_keys(self, pos: Position, ply: int) -> Keys:
        """The game's three keys, and a fourth made from the last two moves."""
        first, second, third = self.tactics.correction_keys(pos)
        last_moves = self.piece_tos[ply] * PIECE_TO_KEYS + self.piece_tos[ply + 1]
        return first, second, third, mix(U64(0), unsigned(last_moves))

    def is_improving(self, ply: int) -> bool:
        """Whether the mover's evaluation has risen since its last turn."""
        return bool(self.static_evals[ply + 2] > self.static_evals[ply])

    def last_gain(self, ply: int) -> int:
        """What the last move has gained for its player, by the evaluation."""
        return -int(self.static_evals[ply + 2] + self.static_evals[ply + 1])

    def can_solve(self, pos: Position, depth: int) -> bool:
        """Whether the game's own solver takes over, which `SolvingSearcher` allows."""
        return False

    def solve(self, pos: Position, beta: int, ply: int) -> int:
        return 0

    def is_drawn(self, pos: Position, ply: int) -> bool:
        """By rule or by repetition. Also records the position's hash."""
        game = self.game
        if game.can_repeat:
            here = self.past_plies + ply
            self.keys[here] = signed(game.hash(pos))
            if is_repetition(self.keys, here, game.reversible_plies(pos), ply):
                self.unproven += 1  # true of this path only
                return True
        if game.drawn(pos):
            if game.can_repeat:
                self.unproven += 1  # the hash may leave out the rule's counter
            return True
        return False

    def update_pv(self, ply: int, move: int) -> None:
        """This ply's principal variation becomes `move` and then the next ply's."""
        length = min(self.pv_lengths[ply + 1], PV_LENGTH - 1)
        self.pv[ply, 0] = move
        for index in range(length):
            self.pv[ply, index + 1] = self.pv[ply + 1, index]
        self.pv_lengths[ply] = length + 1
