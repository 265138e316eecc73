"""The compiled deepening loop for one line, with aspiration windows."""

from ...games.game import Position
from ...jit.memory import Array
from ...jit.struct import Struct, Variable
from ..scores import DECIDED, INFINITY, MATE, margin_of, margin_score
from .mates import is_out_of_nodes, mate_search_after
from .root import find_quickest_win, search_root
from .searcher import UNLIMITED, Searcher

NO_SCORE = INFINITY
_PROOF_NODES = 5000  # to show that a mate is the quickest, plus as many as its depth took


class RootSearch(Struct):
    """One MultiPV line: the best move, leaving out the `rank` already found."""

    searcher: Searcher
    line: Array  # the score, whether it is exact, the count of moves, and the moves
    last_depth = Variable()
    solves_after = Variable()  # so many nodes: it is then cheaper to search straight to the end
    mate_to_beat = Variable()  # if not 0, only a win that scores more is sought, at full width
    next_depth = Variable()

    def save_line(self, score: int, is_exact: bool) -> None:
        s, line = self.searcher, self.line
        line[0], line[1], line[2] = score, is_exact, s.pv_lengths[0]
        for index in range(s.pv_lengths[0]):
            line[3 + index] = s.pv[0, index]


def deepen(
    root: RootSearch, pos: Position, rank: int, depth: int, until: int, expected: int
) -> int:
    """Go on from `depth`, at least as far as `until`. Returns the last depth finished, or -1.

    The line is left empty if a halt came before any move was done.
    """
    s, finished = root.searcher, -1
    root.line[2] = 0
    if root.mate_to_beat:
        _prove_win(root, pos, rank, root.mate_to_beat, UNLIMITED)
        return finished
    while True:
        nodes = s.nodes
        _aspiration_search(root, pos, rank, depth, expected)
        if depth and s.is_halted():
            return finished
        if not root.line[1] and abs(root.line[0]) >= MATE - depth:
            _prove_distance(root, pos, rank, 2 * s.nodes - nodes + _PROOF_NODES)
        end = s.endgame.plies_left(pos)
        skips = depth > 0 and s.nodes >= root.solves_after and depth < end <= root.last_depth
        finished, depth = depth, end if skips else depth + 1
        root.next_depth, expected = depth, int(root.line[0])
        if finished >= until or root.line[1]:
            return finished


def _aspiration_search(
    root: RootSearch, pos: Position, rank: int, depth: int, expected: int
) -> None:
    s = root.searcher
    width = 0
    if depth >= s.parameters.min_aspiration_depth and expected != NO_SCORE:
        width = s.parameters.aspiration_margin
    is_solving = s.endgame.has_solver and depth >= s.endgame.plies_left(pos)
    if is_solving and not s.evaluator.predicts_margin:
        width = 0
    alpha, beta = _window(s, expected, width, is_solving)
    while True:
        unproven = s.unproven
        score = search_root(s, pos, rank, depth, alpha, beta)
        if s.pv_lengths[0]:
            root.save_line(s.root_score, depth > 0 and s.unproven == unproven)
        if s.is_halted():
            root.line[1] = False
            return
        if alpha < score < beta:
            return
        width *= 1 if is_solving else 3  # a proof's bounds are kept, so small steps are cheap
        low, high = _window(s, score, width, is_solving)
        alpha, beta = (low, score + 1) if score <= alpha else (score - 1, high)
        if not is_solving:  # the search is unstable, so widen both ends
            alpha, beta = low, high


def _prove_distance(root: RootSearch, pos: Position, rank: int, last_node: int) -> None:
    """The line ends in a mate. It is exact if no win is quicker, or if the loss comes no sooner."""
    s, score = root.searcher, int(root.line[0])
    if score > 0:
        _prove_win(root, pos, rank, score, last_node)
    else:
        holds = mate_search_after(s, pos, int(s.moves[0, rank]), score, 0, last_node) >= score
        root.line[1] = holds and not is_out_of_nodes(s, last_node)


def _prove_win(root: RootSearch, pos: Position, rank: int, score: int, last_node: int) -> None:
    s = root.searcher
    find_quickest_win(s, pos, rank, score, last_node)
    if s.pv_lengths[0]:
        root.save_line(s.root_score, False)
    root.line[1] = not is_out_of_nodes(s, last_node)


def _window(s: Searcher, score: int, width: int, is_solving: bool) -> tuple[int, int]:
    if is_solving and width:
        return margin_score(margin_of(score) - width), margin_score(margin_of(score) + width)
    if not 0 < width < s.parameters.widest_aspiration_margin or abs(score) >= DECIDED:
        return -INFINITY, INFINITY
    return score - width, score + width
