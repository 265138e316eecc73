"""Go's simulator. The board changes in place, so the cursor is only the colour to move."""

import numpy as np

from ...jit.memory import Array, zeros
from ...jit.struct import Variable
from ...jit.vectors import Vector, load, pack, store
from ..parts.simulator import FORBIDDEN, ONGOING, TREE_PLIES, Cursor, Simulator, result_of
from ..state import State
from .bitboards import POINTS, WORDS, adjacent, areas, is_any, neighbours, size_of
from .chains import Chains
from .ownership import BoardSurvey, glance
from .patterns import BLACK, WHITE, opponent
from .playout import Playout
from .position import KO, PASS, PASSES, PRISONERS, SIDE, Position, position, stones
from .priors import LOSSES, WINS, compute_priors
from .rules import GoRules

# How a search scores two passes. Under area scoring a referee may take every stone as alive, so the
# searching side assumes the worse of the two scores, and captures what it must. NEAR_END is
# DEAD_REMOVED when any move but a pass may cost a point of territory.
ALL_ALIVE, DEAD_REMOVED, NEAR_END, WORSE_FOR_BLACK, WORSE_FOR_WHITE = range(5)

_MARGIN_WEIGHT = 0.02  # of the margin in a result, so that a decided game is played sensibly
_PASS_PRIOR = (2, 40)
_WINNING_PASS_PRIOR = (1000, 0)
_LATE_PASS_PRIOR = (20, 0)


class GoSimulator(Simulator):
    game: GoRules
    root: Chains
    playout: Playout
    point_priors: Array

    move_type = np.int16
    exploration = 0.02  # RAVE and the priors explore enough
    rave_equivalence = 2500.0
    history_plies = 32  # for superko inside the tree; at the root the whole game counts

    scoring_mode = Variable()
    passes = Variable()
    placed = Variable()  # how many more stones Black has placed than White, up to the playout
    root_last = Variable()
    root_before_last = Variable()

    @classmethod
    def of(cls, game: GoRules, is_light: bool) -> "GoSimulator":
        return cls.create(
            game,
            is_light,
            history=zeros((cls.history_plies + TREE_PLIES + 1, 2, WORDS), np.uint64),
            root=Chains.create(game.size),
            playout=Playout.create(game.size),
            point_priors=zeros((2, POINTS)),
        )

    def prepare(self, state: State, moves: list[int], has_net: bool) -> bool:
        earlier_mode = self.scoring_mode
        if moves == [PASS]:  # it gets its true score, and not the pessimistic one
            self.scoring_mode = DEAD_REMOVED
        else:
            # A net seldom tries two passes so early, and a glance costs it many simulations.
            seen = None if has_net and PASS not in moves else glance(self.game, state.position)
            self.scoring_mode = self._scoring_mode_at(state, seen)
        return self.scoring_mode == earlier_mode

    def _scoring_mode_at(self, state: State, seen: BoardSurvey | None) -> int:
        if not seen or (not state.position[PASSES] and (seen.looks_unsettled or seen.is_early)):
            return DEAD_REMOVED if self.game.by_territory else ALL_ALIVE
        if self.game.by_territory:
            return NEAR_END if size_of(seen.neutral) <= self.game.size else DEAD_REMOVED
        if not is_any(seen.doubtful):
            return ALL_ALIVE
        return WORSE_FOR_WHITE if state.side else WORSE_FOR_BLACK

    def begin(self, seed: int) -> None:
        self.random.seed(seed)
        self.playout.random.seed(self.random.word())
        self.root_index, self.halted, self.root_last = -1, 0, PASS

    def remember(self, pos: Position, key: int, last_move: int) -> None:
        self.root_index += 1
        black, white = stones(pos)
        self._note_board(self.root_index, black, white)
        self.root_before_last, self.root_last = self.root_last, max(last_move, PASS)

    def _note_board(self, index: int, black: Vector, white: Vector) -> None:
        store(self.history[index][0], black)
        store(self.history[index][1], white)

    def set_root(self, pos: Position) -> None:
        black, white = stones(pos)
        self.root.set_up(black, white, pack(self.game.on_board))
        self.root.ko = pos[KO]

    def restart(self, pos: Position) -> Cursor:
        self.playout.board.copy(self.root)
        self.playout.last, self.playout.before_last = self.root_last, self.root_before_last
        self.plies, self.passes = 0, pos[PASSES]
        black, white = stones(pos)
        self.placed = size_of(black) - size_of(white) - pos[PRISONERS]
        return BLACK + pos[SIDE]

    def step(self, mover: Cursor, move: int) -> Cursor:
        self._play(move, mover)
        if move != PASS:
            self.placed += 1 if mover == BLACK else -1
        black, white = self.playout.board.stones()
        self._note_board(self.root_index + self.plies, black, white)
        return opponent(mover)

    def _play(self, move: int, colour: int) -> None:
        self.playout.play(move, colour)
        self.passes = self.passes + 1 if move == PASS else 0
        self.record_amaf(move)

    def position(self, mover: Cursor) -> Position:
        board = self.playout.board
        black, white = board.stones()
        captured = self._captured(black, white)
        return position(black, white, board.ko, self.passes, captured, mover - BLACK)

    def _captured(self, black: Vector, white: Vector) -> int:
        return size_of(black) - size_of(white) - self.placed if self.game.by_territory else 0

    def _lead(self, colour: int) -> int:
        black, white = self.playout.board.stones()
        lead = self.game.lead(black, white, self._captured(black, white))
        return lead if colour == BLACK else -lead

    def outcome(self, mover: Cursor) -> int:
        if self.passes >= 2:
            return self._lead(mover) if self.scoring_mode == ALL_ALIVE else ONGOING
        if self.game.superko and self.passes == 0:
            black, white = self.playout.board.stones()
            for ply in range(self.root_index + self.plies):
                then = self.history[ply]
                if not is_any((load(then[0], WORDS) ^ black) | (load(then[1], WORDS) ^ white)):
                    return FORBIDDEN
        return ONGOING

    def needs_scoring(self) -> bool:
        return self.passes >= 2

    def visits_to_expand(self) -> int:
        return self.game.size // 3

    def list_moves(self, mover: Cursor) -> int:
        board, priors, count = self.playout.board, self.point_priors, 0
        compute_priors(board, mover, self.playout.last, priors)
        for index in range(board.empty_count):
            point = int(board.empties[index])
            may_suicide = self.game.suicide and is_any(neighbours(point) & board.points(mover))
            if may_suicide or board.is_playable(point, mover):
                self._add_move(count, point, priors[WINS, point], priors[LOSSES, point])
                count += 1
        is_won = self.passes and self.scoring_mode == ALL_ALIVE and self._lead(mover) > 0
        wins, losses = _WINNING_PASS_PRIOR if is_won else _PASS_PRIOR
        if self.scoring_mode == NEAR_END or (self.game.by_territory and self.passes):
            wins, losses = _LATE_PASS_PRIOR
        self._add_move(count, PASS, wins, losses)
        return count + 1

    def _add_move(self, index: int, move: int, wins: int, losses: int) -> None:
        self.moves[index], self.priors[WINS, index], self.priors[LOSSES, index] = move, wins, losses

    def play_out(self, mover: Cursor) -> float:
        playout, colour = self.playout, mover
        black, white = playout.board.stones()
        is_over, self.passes = self.passes >= 2, 0
        for _ in range(playout.max_plies()):
            if self.halted:
                return 0.5
            if self.is_light:
                self._play(playout.random_move(colour, False), colour)
            else:
                self._play(playout.policy_move(colour), colour)
            if self.passes >= 2:
                break
            colour = opponent(colour)
        if is_over:
            lead = self._final_lead(black, white)
        elif self.game.by_territory:
            lead = self._territory_lead(black, white, mover)
        else:
            lead = self._lead(BLACK)
        lead = lead if mover == BLACK else -lead
        result, self.counted_lead = result_of(lead), lead
        margin = min(max(0.5 + lead / (100 * self.game.size * self.game.size), 0.0), 1.0)
        return result + _MARGIN_WEIGHT * (margin - result)

    # After a playout from the stones `black` and `white`: Black's lead, in hundredths.

    def _areas(self) -> tuple[Vector, Vector]:
        board = self.playout.board
        return areas(board.points(BLACK), board.points(WHITE), pack(self.game.on_board))

    def _final_lead(self, black: Vector, white: Vector) -> int:
        """The game was over, so the playout only shows which stones were dead."""
        (black_area, white_area), captured = self._areas(), self._captured(black, white)
        dead = (black & white_area) | (white & black_area)
        lead = self.game.lead_without_dead(black, white, captured, dead)
        if self.scoring_mode == WORSE_FOR_BLACK:
            return min(lead, self.game.lead(black, white, captured))
        if self.scoring_mode == WORSE_FOR_WHITE:
            return max(lead, self.game.lead(black, white, captured))
        return lead

    def _territory_lead(self, black: Vector, white: Vector, mover: int) -> int:
        """Territory scoring of a playout: the area, less the stones that a real game would place.

        A playout goes on to fill the territories, which must cost nothing. If most borders stood
        before it, a real game would need only the border stones that it added. Otherwise both sides
        would place equally many, or the mover one more: half a point on average.
        """
        (black_area, white_area), on_board = self._areas(), pack(self.game.on_board)
        black_border = black_area & adjacent(on_board & ~black_area)
        white_border = white_area & adjacent(on_board & ~white_area)
        new_black, new_white = size_of(black_border & ~black), size_of(white_border & ~white)
        lead = self.game.lead_after_komi(size_of(black_area) - size_of(white_area) - self.placed)
        if 3 * (new_black + new_white) <= size_of(black_border | white_border):
            return lead - 100 * (new_black - new_white)
        return lead - 50 if mover == BLACK else lead + 50
