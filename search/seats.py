"""The engine's searches and policies as players in a `GameRunner`."""

from collections.abc import Mapping
from typing import Self

from ..base.errors import InputError
from ..evaluators.evaluator import Evaluator
from ..evaluators.policies.move_net import MoveNet, MoveNetPolicy
from ..evaluators.policy_net.evaluator import PolicyNet
from ..evaluators.python import calling_back
from ..games.game import AnyGame, Position
from ..jit.bits import signed
from ..jit.marks import routine
from ..jit.struct import Variable
from .alphabeta.aspiration import SOLVING_RATIO, RootSearch, deepen
from .alphabeta.deepening import AlphaBeta
from .alphabeta.searcher import UNLIMITED
from .alphabeta.solver import SolvingSearcher
from .alphabeta.table import TranspositionTable
from .levels import level_of
from .limits import Limits
from .mcts.tree import MAX_TRIALS
from .mcts.uct import UctSearcher
from .options import NO_FILE, find_option
from .player import Player
from .runner import GameRunner, Seat
from .search import Setup
from .simple import PolicyMover

# A shallow search gains little by it. A training's test sets it too, and so shares their compile.
TRAINING_TECHNIQUES = "-probcut"
_TREE_MEGABYTES = 16


class AlphaBetaSeat(Seat):
    root: RootSearch

    has_scores = True

    last_depth = Variable()
    node_limit = Variable()
    soft_nodes = Variable()  # no further depth is started after so many
    is_training = Variable()

    @classmethod
    def for_match(cls, setup: Setup, limits: Limits) -> Self:
        """It plays the moves that a `Player` would, under a limit of depth or nodes."""
        table = TranspositionTable.borrow(setup.megabytes)
        seat = cls(RootSearch.create(SolvingSearcher.create(setup, table)))
        seat.last_depth = min(limits.depth or UNLIMITED, setup.game.max_depth)
        seat.node_limit, seat.soft_nodes = min(limits.nodes or UNLIMITED, UNLIMITED), UNLIMITED
        return seat

    @classmethod
    def for_training(
        cls, game: AnyGame, evaluator: Evaluator, depth: int | None = None, nodes: int = UNLIMITED
    ) -> Self:
        """Every depth is finished, so that scores are sound. Among equal moves, chance decides."""
        if isinstance(evaluator, PolicyNet):
            raise InputError("this needs an evaluator for alpha-beta, and a policy net is for MCTS")
        setup = Setup.create(
            game, calling_back(evaluator, game), TRAINING_TECHNIQUES, megabytes=1, threads=1
        )
        seat = cls.for_match(setup, Limits(depth=depth))
        seat.soft_nodes, seat.is_training = nodes, True
        return seat

    def new_game(self) -> None:
        self.root.searcher.clear()
        self.root.searcher.table.clear()

    def halt(self) -> None:
        self.root.searcher.halt()

    @routine
    def best_move(self, runner: GameRunner, pos: Position) -> int:
        root, s = self.root, self.root.searcher
        moves = runner.legal_moves[: runner.legal_count]
        s.table.next_search()
        s.begin(runner.recent_keys(pos), runner.repeats, moves, self.node_limit)
        root.begin(pos, self.last_depth)
        if self.is_training:
            self.prepare_for_training(runner, pos)
        self.depth = max(deepen(root, pos), 0)
        self.score = root.score
        return int(root.line[0])

    def prepare_for_training(self, runner: GameRunner, pos: Position) -> None:
        root, s = self.root, self.root.searcher
        for index in range(1, s.root_count):  # shuffle
            place = runner.random.below(index + 1)
            s.moves[0, index], s.moves[0, place] = s.moves[0, place], s.moves[0, index]
        # A solver's nodes are cheap, and its scores have no error.
        end = s.endgame.plies_left(pos)
        is_cheap = s.endgame.solving_nodes(pos) / SOLVING_RATIO <= self.soft_nodes
        root.depth = end if s.endgame.has_solver and is_cheap and end <= self.last_depth else 1
        root.soft_nodes, root.solves_after, root.proves_mates = self.soft_nodes, UNLIMITED, False


class MonteCarloSeat(Seat):
    """For games from the usual start. Each move gets a new tree."""

    searcher: UctSearcher
    start: Position
    simulations: int

    has_scores = True

    @classmethod
    def for_training(cls, game: AnyGame, evaluator: Evaluator, nodes: int) -> Self:
        setup = Setup.create(
            game, calling_back(evaluator, game), "auto", _TREE_MEGABYTES, threads=1
        )
        return cls(UctSearcher.create(setup), game.start(), min(nodes, MAX_TRIALS))

    def halt(self) -> None:
        self.searcher.simulator.halt()

    @routine
    def best_move(self, runner: GameRunner, pos: Position) -> int:
        searcher = self.searcher
        searcher.reset(self.start, runner.moves, runner.plies, signed(runner.random.word()))
        for index in range(runner.legal_count):
            searcher.allow(int(runner.legal_moves[index]))
        searcher.search(pos, self.simulations)
        self.score = searcher.best_score()
        return searcher.best_move()


class PolicySeat(Seat):
    net: MoveNet

    def best_move(self, runner: GameRunner, pos: Position) -> int:
        moves, count = runner.legal_moves, runner.legal_count
        return self.net.best_move(runner.game, pos, runner.planes, runner.plies, moves, count)


# With any of these changed, a move is more than one thread's search for one line.
_BARE_OPTIONS = {"Threads": "1", "MultiPV": "1", "Book": NO_FILE, "Tables": NO_FILE}


def seat_for(options: Mapping[str, object], limits: Limits) -> Seat | None:
    """A seat that plays the very moves of a `Player` with these options, if there is one."""
    if limits.is_timed or 0 in (limits.depth, limits.nodes):
        return None
    if any(str(options.get(name, value)) != value for name, value in _BARE_OPTIONS.items()):
        return None
    player = Player({**options, "Hash": 1})
    search = player.search
    if level_of(player.options):
        return None
    if isinstance(search, PolicyMover) and isinstance(search.policy, MoveNetPolicy):
        return PolicySeat(search.policy.net)
    if isinstance(search, AlphaBeta):
        megabytes = int(str(options.get("Hash", find_option("Hash").default)))
        return AlphaBetaSeat.for_match(search.setup._replace(megabytes=megabytes), limits)
    return None
