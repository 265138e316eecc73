"""Those who `pick` moves in a `Court`."""

from typing import Any, Self

from ...evaluators.evaluator import Evaluator
from ...evaluators.move_net import MoveNet
from ...games.game import AnyGame, Position
from ...games.state import State
from ...jit.marks import routine
from ...jit.struct import Struct, Variable
from ...search.alphabeta.root import search_root
from ...search.alphabeta.searcher import Searcher
from ...search.alphabeta.table import Table
from ...search.scores import INFINITY
from ...search.search import Setup
from ...search.techniques import parse_techniques
from .runner import Court


class SearchMover(Struct):
    """The engine's alpha-beta at a fixed depth. Among equal moves, chance decides."""

    searcher: Searcher
    depth: int
    score = Variable()  # of its last move

    @classmethod
    def create(cls, game: AnyGame, evaluator: Evaluator, depth: int) -> Self:
        table = Table.of_size(1)
        table.next_search()
        searcher = Searcher.create(Setup(game, evaluator, parse_techniques("", game), 1, 1), table)
        searcher.begin(State.start(game), [], None)
        return cls(searcher, depth)

    @routine
    def pick(self, court: Court, pos: Position) -> int:
        s = self.searcher
        court.brief(s, pos)
        # A shallower search first brings a good move to the front, which more than pays for it.
        for depth in range(2 - self.depth % 2, self.depth + 1, 2):
            self.score = search_root(s, pos, 0, depth, -INFINITY, INFINITY)
        return int(s.moves[0, 0])


class NetMover(Struct):
    net: MoveNet

    def pick(self, court: Court, pos: Position) -> int:
        game, count = court.game, court.move_count
        return self.net.best_move(game, pos, court.planes, court.plies, court.moves, count)


class Duel(Struct):
    one: Any
    other: Any
    one_starts = Variable()

    def pick(self, court: Court, pos: Position) -> int:
        is_ones_turn = court.plies % 2 != self.one_starts
        return int(self.one.pick(court, pos) if is_ones_turn else self.other.pick(court, pos))


def play_duel(
    court: Court, duel: Duel, start: Position, seed: int, opening: int, one_starts: int
) -> int:
    """The outcome for `duel.one`."""
    duel.one_starts = one_starts
    return court.play(duel, start, seed, opening) * (2 * one_starts - 1)
