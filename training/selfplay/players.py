"""Players for a `GameRunner`."""

from typing import Self

from ...evaluators.evaluator import Evaluator
from ...games.game import NO_MOVE, AnyGame, Position
from ...jit.marks import routine
from ...jit.struct import Struct, Variable
from ...search.alphabeta.root import search_root
from ...search.alphabeta.searcher import UNLIMITED, Searcher
from ...search.alphabeta.solver import SolvingSearcher
from ...search.alphabeta.table import TranspositionTable
from ...search.scores import DECIDED, INFINITY
from ...search.search import Setup
from .games import BEST_PLAYED, QUIET, UNSCORED, is_quiet
from .runner import GameRunner

_ADJUDICATED_AFTER = 600  # plies
_SOLVER_NODES = 25  # times a move's nodes: a solver's are cheap, and its scores have no error


class RandomPlayer(Struct):
    def pick(self, runner: GameRunner, pos: Position) -> int:
        return runner.random_move()


class SearchPlayer(Struct):
    """The engine's alpha-beta, with any evaluator. Among equal moves, chance decides."""

    searcher: Searcher
    depth: int
    nodes: int  # no further depth is started after so many; 0 for no limit
    score = Variable()  # of its last move

    @classmethod
    def create(cls, game: AnyGame, evaluator: Evaluator, depth: int = 0, nodes: int = 0) -> Self:
        """Give a `depth` or `nodes`."""
        setup = Setup.create(game, evaluator, "-probcut", megabytes=1, threads=1)
        searcher = (Searcher if depth else SolvingSearcher).create(
            setup, TranspositionTable.of_size(setup.megabytes)
        )
        searcher.node_limit = UNLIMITED
        searcher.table.next_search()
        return cls(searcher, depth or game.max_depth, nodes)

    def new_game(self) -> None:
        self.searcher.clear()
        self.searcher.table.clear()
        self.searcher.table.next_search()

    @routine
    def pick(self, runner: GameRunner, pos: Position) -> int:
        s = self.searcher
        self.set_root(runner, pos)
        can_solve = (
            s.endgame.has_solver and s.endgame.solving_nodes(pos) <= _SOLVER_NODES * self.nodes
        )
        for depth in range(s.endgame.plies_left(pos) if can_solve else 1, self.depth + 1):
            unproven = s.unproven
            self.score = search_root(s, pos, 0, depth, -INFINITY, INFINITY)
            if 0 < self.nodes <= s.nodes or s.unproven == unproven:
                break
        return int(s.moves[0, 0])

    def set_root(self, runner: GameRunner, pos: Position) -> None:
        """Give the searcher the game so far, and the moves, shuffled to break ties."""
        s = self.searcher
        s.past_plies = min(runner.game.reversible_plies(pos), runner.plies)
        for back in range(s.past_plies + 1):
            s.keys[s.past_plies - back] = runner.keys[runner.plies - back]
        s.nodes, s.root_count = 0, runner.legal_count
        for index in range(runner.legal_count):
            place = runner.random.below(index + 1)
            s.moves[0, index] = s.moves[0, place]
            s.moves[0, place] = runner.legal_moves[index]


class RecordingPlayer(Struct):
    """Searches every position and records its score, but explores with some random moves."""

    search: SearchPlayer
    epsilon: int  # random moves in a thousand
    is_scored: bool  # whether the evaluator's scores are worth learning from
    adjudication = Variable()  # the game ends at such a score

    def pick(self, runner: GameRunner, pos: Position) -> int:
        best, score = self.search.pick(runner, pos), self.search.score
        quiet = QUIET * is_quiet(runner.game, pos, best)
        if runner.plies >= _ADJUDICATED_AFTER or self.adjudication <= abs(score) < DECIDED:
            runner.record(score, quiet * self.is_scored)
            return NO_MOVE
        move = runner.random_move() if runner.random.below(1000) < self.epsilon else best
        runner.record(score, quiet + BEST_PLAYED * (move == best) + UNSCORED * (not self.is_scored))
        return move
