"""Iterative deepening for one line, with aspiration windows. It is compiled."""

import math

from ...games.game import Position
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ..scores import DECIDED, INFINITY, MATE, NO_SCORE, margin_of, margin_score
from .mates import is_out_of_nodes, mate_search_after
from .probcut import first_selective_depth
from .root import find_quickest_win, search_root
from .searcher import PV_LENGTH, UNLIMITED, Searcher

SOLVING_RATIO = 25  # solve once that costs at most so many times what was spent so far
_PROOF_NODES = 5000  # to show that a mate is the quickest, plus as many as its depth took


class RootSearch(Struct):
    """The search for one line. The engine and the game runner both drive it."""

    searcher: Searcher
    line: Array

    # Set by `begin`, and then the caller may change them:
    last_depth = Variable()
    rank = Variable()  # for MultiPV: so many best moves are already found, and are left out
    depth = Variable()  # the next to search
    until = Variable()  # `deepen` returns after this depth,
    soft_nodes = Variable()  # or after any depth that ends beyond so many nodes
    solves_after = Variable()  # so many nodes: it is then cheaper to search straight to the end
    proves_mates = Variable()  # whether it spends nodes to show that a mate is the quickest
    mate_to_beat = Variable()  # if not 0, only a win that scores more is sought, at full width
    # What it has found:
    score = Variable()  # the next depth's window lies around it
    is_exact = Variable()
    line_length = Variable()  # 0 if a halt came before any move was done

    @classmethod
    def create(cls, searcher: Searcher) -> "RootSearch":
        return cls(searcher, zeros(PV_LENGTH))

    def begin(self, pos: Position, last_depth: int) -> None:
        """Call it after `Searcher.begin`."""
        self.last_depth = self.until = last_depth
        self.rank = self.depth = self.mate_to_beat = 0
        self.soft_nodes, self.proves_mates, self.score = UNLIMITED, True, NO_SCORE
        cost = min(self.searcher.endgame.solving_nodes(pos), UNLIMITED)
        self.solves_after = math.ceil(cost / SOLVING_RATIO)

    def save_line(self, score: int, is_exact: bool) -> None:
        s = self.searcher
        self.score, self.is_exact, self.line_length = score, is_exact, s.pv_lengths[0]
        for index in range(self.line_length):
            self.line[index] = s.pv[0, index]


def deepen(root: RootSearch, pos: Position) -> int:
    """Search at least one depth. Returns the last that it has finished, or -1."""
    s, finished = root.searcher, -1
    root.line_length = 0
    if root.mate_to_beat:
        _prove_win(root, pos, root.mate_to_beat, UNLIMITED)
        return finished
    while True:
        nodes_before, depth = s.nodes, root.depth
        _aspiration_search(root, pos, depth)
        if depth and s.is_halted():
            return finished
        if root.proves_mates and not root.is_exact and abs(root.score) >= MATE - depth:
            _prove_distance(root, pos, s.nodes + (s.nodes - nodes_before) + _PROOF_NODES)
        finished, root.depth = depth, _next_depth(root, pos, depth)
        if finished >= root.until or s.nodes >= root.soft_nodes or root.is_exact:
            return finished


def _next_depth(root: RootSearch, pos: Position, depth: int) -> int:
    """Near the end of the game, deepening skips to the selective depths, or to the exact one."""
    s = root.searcher
    end, selective = s.endgame.plies_left(pos), first_selective_depth(s, pos)
    if 0 < depth < end <= root.last_depth and s.nodes >= root.solves_after:
        return end
    is_near = selective < end and selective - s.parameters.skipped_depths - 1 <= depth
    return selective if is_near and 0 < depth < selective <= root.last_depth else depth + 1


def _aspiration_search(root: RootSearch, pos: Position, depth: int) -> None:
    s = root.searcher
    width = 0
    if depth >= s.parameters.min_aspiration_depth and root.score != NO_SCORE:
        width = s.parameters.aspiration_margin
    is_solving = s.endgame.has_solver and depth >= s.endgame.plies_left(pos)
    if is_solving and not s.evaluator.predicts_margin:
        width = 0
    alpha, beta = _window(s, root.score, width, is_solving)
    while True:
        unproven = s.unproven
        score = search_root(s, pos, root.rank, depth, alpha, beta)
        if s.pv_lengths[0]:
            root.save_line(s.root_score, depth > 0 and s.unproven == unproven)
        if s.is_halted():
            root.is_exact = False
            return
        if alpha < score < beta:
            return
        if is_solving:  # a proof's bounds are kept, so small steps are cheap
            low, high = _window(s, score, width, is_solving)
            alpha, beta = (low, score + 1) if score <= alpha else (score - 1, high)
        else:  # the search is unstable, so widen both ends
            width *= 3
            alpha, beta = _window(s, score, width, is_solving)


def _prove_distance(root: RootSearch, pos: Position, last_node: int) -> None:
    """The line ends in a mate. It is exact if no win is quicker, or if the loss comes no sooner."""
    s, score = root.searcher, root.score
    if score > 0:
        _prove_win(root, pos, score, last_node)
    else:
        holds = mate_search_after(s, pos, int(s.moves[0, root.rank]), score, 0, last_node) >= score
        root.is_exact = holds and not is_out_of_nodes(s, last_node)


def _prove_win(root: RootSearch, pos: Position, score: int, last_node: int) -> None:
    s = root.searcher
    find_quickest_win(s, pos, root.rank, score, last_node)
    if s.pv_lengths[0]:
        root.save_line(s.root_score, False)
    root.is_exact = not is_out_of_nodes(s, last_node)


def _window(s: Searcher, score: int, width: int, is_solving: bool) -> tuple[int, int]:
    if is_solving and width:
        return margin_score(margin_of(score) - width), margin_score(margin_of(score) + width)
    if not 0 < width < s.parameters.widest_aspiration_margin or abs(score) >= DECIDED:
        return -INFINITY, INFINITY
    return score - width, score + width
