"""One line of the root, depth after depth, each in a window that moves until the score fits."""

from ...games.game import Position
from ...jit.memory import Array
from ...jit.struct import Struct, Variable
from ..scores import DECIDED, INFINITY, MATE, MATE_BOUND, margin_of, margin_score
from .root import search_root
from .searcher import Searcher

NO_SCORE = INFINITY
_ASPIRES_FROM = 5
_WIDEST_WINDOW = 3000


class Quest(Struct):
    """A search for the best line but for `rank` better ones, and what it has found."""

    searcher: Searcher
    line: Array  # the score, whether it is exact, the count of moves, and the moves
    last_depth = Variable()
    solves_after = Variable()  # so many nodes: it is then cheaper to search straight to the end
    least = Variable()  # a lower score is of no interest
    next_depth = Variable()

    def keep(self, score: int, is_exact: bool) -> None:
        s, line = self.searcher, self.line
        line[0], line[1], line[2] = score, is_exact, s.line_lengths[0]
        for index in range(s.line_lengths[0]):
            line[3 + index] = s.lines[0, index]


def deepen(quest: Quest, pos: Position, rank: int, depth: int, until: int, expected: int) -> int:
    """Go on from `depth`, at least as far as `until`. Returns the last depth finished, or -1.

    The line is left empty if a halt came before any move was done.
    """
    s, finished = quest.searcher, -1
    quest.line[2] = 0
    while True:
        _fit_window(quest, pos, rank, depth, expected)
        if depth and s.is_halted():
            return finished
        end = s.game.plies_left(pos)
        skips = depth > 0 and s.nodes >= quest.solves_after and depth < end <= quest.last_depth
        finished, depth = depth, end if skips else depth + 1
        quest.next_depth, expected = depth, int(quest.line[0])
        if finished >= until or quest.line[1]:
            return finished


def _fit_window(quest: Quest, pos: Position, rank: int, depth: int, expected: int) -> None:
    s = quest.searcher
    width = s.game.aspiration if depth >= _ASPIRES_FROM and expected != NO_SCORE else 0
    is_solving = s.game.has_solver and depth >= s.game.plies_left(pos)
    if is_solving and not s.evaluator.predicts_margin:
        width = 0
    alpha, beta = _window(expected, width, is_solving)
    while True:
        guesses = s.guesses
        score = search_root(s, pos, rank, depth, max(alpha, quest.least), beta)
        if s.line_lengths[0]:
            is_quickest = abs(s.root_score) >= max(MATE - depth, MATE_BOUND)
            quest.keep(s.root_score, depth > 0 and (s.guesses == guesses or is_quickest))
        if s.is_halted():
            quest.line[1] = False
            return
        if alpha < score < beta:
            return
        width *= 1 if is_solving else 3  # a proof's bounds are kept, so small steps are cheap
        low, high = _window(score, width, is_solving)
        alpha, beta = (low, score + 1) if score <= alpha else (score - 1, high)
        if not is_solving:  # guesses can contradict each other, so keep the window growing
            alpha, beta = low, high


def _window(score: int, width: int, is_solving: bool) -> tuple[int, int]:
    if is_solving and width:
        return margin_score(margin_of(score) - width), margin_score(margin_of(score) + width)
    if not 0 < width < _WIDEST_WINDOW or abs(score) >= DECIDED:
        return -INFINITY, INFINITY
    return score - width, score + width
