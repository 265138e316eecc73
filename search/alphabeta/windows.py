"""One line of the root, depth after depth, each in a window that moves until the score fits."""

from ...games.game import Position
from ...jit.memory import Array
from ...jit.struct import Struct, Variable
from ..scores import DECIDED, INFINITY, MATE, margin_of, margin_score
from .mates import gives_up, mate_search
from .root import find_quickest_win, search_root
from .searcher import UNLIMITED, Searcher

NO_SCORE = INFINITY
_ASPIRES_FROM = 5
_WIDEST_WINDOW = 3000
_PROOF_NODES = 5000  # to show that a mate is the quickest, plus as many as its depth took


class Quest(Struct):
    """A search for the best line but for `rank` better ones, and what it has found."""

    searcher: Searcher
    line: Array  # the score, whether it is exact, the count of moves, and the moves
    last_depth = Variable()
    solves_after = Variable()  # so many nodes: it is then cheaper to search straight to the end
    mate_to_beat = Variable()  # if not 0, only a win that scores more is sought, at full width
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
    if quest.mate_to_beat:
        _prove_win(quest, pos, rank, quest.mate_to_beat, UNLIMITED)
        return finished
    while True:
        nodes = s.nodes
        _fit_window(quest, pos, rank, depth, expected)
        if depth and s.is_halted():
            return finished
        if not quest.line[1] and abs(quest.line[0]) >= MATE - depth:
            _prove_distance(quest, pos, rank, 2 * s.nodes - nodes + _PROOF_NODES)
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
        score = search_root(s, pos, rank, depth, alpha, beta)
        if s.line_lengths[0]:
            quest.keep(s.root_score, depth > 0 and s.guesses == guesses)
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


def _prove_distance(quest: Quest, pos: Position, rank: int, last_node: int) -> None:
    """The line ends in a mate. It is exact if no win is quicker, or if the loss comes no sooner."""
    s, score = quest.searcher, int(quest.line[0])
    if score > 0:
        _prove_win(quest, pos, rank, score, last_node)
    else:
        after = s.descend(pos, int(s.moves[0, rank]), 0)
        holds = -mate_search(s, after, 1 - score, 1, last_node) >= score
        quest.line[1] = holds and not gives_up(s, last_node)


def _prove_win(quest: Quest, pos: Position, rank: int, score: int, last_node: int) -> None:
    s = quest.searcher
    find_quickest_win(s, pos, rank, score, last_node)
    if s.line_lengths[0]:
        quest.keep(s.root_score, False)
    quest.line[1] = not gives_up(s, last_node)


def _window(score: int, width: int, is_solving: bool) -> tuple[int, int]:
    if is_solving and width:
        return margin_score(margin_of(score) - width), margin_score(margin_of(score) + width)
    if not 0 < width < _WIDEST_WINDOW or abs(score) >= DECIDED:
        return -INFINITY, INFINITY
    return score - width, score + width
