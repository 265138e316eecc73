"""Reads the tree: which moves are best, what is expected after them, and how sure that is."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...evaluators.wdl import Wdl
from ...jit.memory import Array
from ..scores import Score, to_score
from ..search import Line
from .tree import EXCLUDED, LEAF, ROOT, UNPROVEN, Tree

_LINE_LENGTH = 32
_PROVEN = 2.0**40  # outranks any count of visits
# What a cleanup move may cost in win rate: little in a won game, more in one that is lost anyway.
_TOLERANCE_AHEAD, _TOLERANCE_BEHIND = 0.02, 0.1


class TreeReader(NamedTuple):
    tree: Tree
    wdl: Wdl

    def block(self, parent: int) -> slice:
        first = int(self.tree.children[parent])
        return slice(first, first + self.tree.count(first)) if first > LEAF else slice(0, 0)

    def win_rate(self, edge: int) -> float:
        tree = self.tree
        if tree.proofs[edge] != UNPROVEN:
            return 0.5 + 0.5 * float(np.sign(tree.proofs[edge]))
        wins, visits = float(tree.wins[edge]), tree.visits(edge)
        rate = (wins - int(tree.prior_wins[edge])) / visits if visits else wins / tree.trials[edge]
        return min(max(float(rate), 0), 1)

    def ranked(self, parent: int) -> list[int]:
        """The edges that may be played, the best first: by proofs, then visits, then the mean."""
        tree, block = self.tree, self.block(parent)
        proofs, trials = tree.proofs[block].copy(), tree.trials[block]
        ranking = trials - tree.prior_trials[block] + np.clip(tree.wins[block] / trials, 0, 1) / 2
        is_open, is_draw = proofs == UNPROVEN, proofs == 0
        ranking = np.where(is_open, ranking, np.sign(proofs) * _PROVEN + proofs)
        if is_draw.any() and is_open.any():
            best_open = np.where(is_open, ranking, -1).argmax()
            is_ahead = (
                tree.visits(block.start + best_open)
                and self.win_rate(block.start + best_open) > 0.5
            )
            ranking[is_draw] = ranking[best_open] + (-0.25 if is_ahead else 0.25)
        order = np.argsort(-ranking, kind="stable")
        edges: list[int] = (block.start + order[proofs[order] != EXCLUDED]).tolist()
        return edges

    def choices(self, cleanup: Collection[int]) -> list[int]:
        """The root's ranked edges. Cleanup moves get visits for free, so their results decide."""
        edges = self.ranked(ROOT)
        ours = [edge for edge in edges if int(self.tree.moves[edge]) in cleanup] if cleanup else []
        others = [edge for edge in edges if edge not in ours] if ours else []
        if not others:
            return edges
        rate = self.win_rate(others[0])
        tolerance = _TOLERANCE_AHEAD if rate > 0.5 else _TOLERANCE_BEHIND
        is_cheap = self.win_rate(ours[0]) >= rate - tolerance or not self.tree.visits(others[0])
        best = ours[0] if is_cheap else others[0]
        return [best, *(edge for edge in edges if edge != best)]

    def lines(self, count: int, cleanup: Collection[int]) -> tuple[Line, ...]:
        """Only the first can be of a move that was never tried."""
        tree, block = self.tree, self.block(ROOT)
        best, *others = self.choices(cleanup)
        edges = [best, *(edge for edge in others if tree.visits(edge))][:count]
        odds = (tree.prior_wins[block] + 1.0) / (
            tree.prior_trials[block] - tree.prior_wins[block] + 1
        )
        priors: Array = odds / odds.sum()
        return tuple(
            Line(
                self._score(edge),
                self._expected(edge),
                tree.visits(edge),
                self.win_rate(edge),
                float(priors[edge - block.start]),
            )
            for edge in edges
        )

    def _expected(self, edge: int) -> tuple[int, ...]:
        edges = [edge]
        while len(edges) < _LINE_LENGTH and self.tree.children[edges[-1]] > LEAF:
            replies = self.ranked(edges[-1])
            if not replies or self.tree.visits(replies[0]) == 0:
                break
            edges.append(replies[0])
        return tuple(self.tree.moves[edges].tolist())

    def _score(self, edge: int) -> Score:
        if self.tree.proofs[edge] != UNPROVEN:
            return to_score(int(self.tree.proofs[edge]))
        return Score("cp", round(self.wdl.score_at(min(max(self.win_rate(edge), 0.001), 0.999))))
