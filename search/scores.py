"""The scale of scores: heuristic ones in the middle, then wins by a margin, then outright wins."""

from typing import Literal, NamedTuple

from ..evaluators.evaluator import MAX_EVALUATION
from ..evaluators.wdl import Wdl, win_chance
from ..games.game import LOSS, WIN

DECIDED = MAX_EVALUATION + 1  # plus the margin: a proven win beats any evaluation
MATE = 2 * DECIDED  # less the plies to the end: a quicker win is better
MATE_BOUND = MATE - 2048
INFINITY = MATE + 1
NO_SCORE = INFINITY


def final_score(outcome: int, ply: int) -> int:
    """The score of a game that ends `ply` plies from the root."""
    return outcome * (MATE - ply) if outcome in (WIN, LOSS) else margin_score(outcome)


def child_window(sign: int, alpha: int, beta: int) -> tuple[int, int]:
    """The window after a move whose `turn_sign` is `sign`."""
    return (alpha, beta) if sign > 0 else (-beta, -alpha)


def margin_score(margin: int) -> int:
    if margin == 0:
        return 0
    return margin + DECIDED if margin > 0 else margin - DECIDED


def margin_of(score: int) -> int:
    """The inverse of `margin_score`. A heuristic score is its own margin."""
    if abs(score) < DECIDED:
        return score
    return score - DECIDED if score > 0 else score + DECIDED


def margin_needed(beta: int) -> int:
    """The least margin whose score reaches `beta`."""
    if beta > 0:
        return max(beta - DECIDED, 1)
    return min(beta + DECIDED, 0)


class Score(NamedTuple):
    """For the side to move: hundredths of a disc, man or pawn, or moves until the game ends."""

    unit: Literal["cp", "mate"]
    value: int

    def __str__(self) -> str:
        return f"{self.unit} {self.value}"

    def win_chance(self, wdl: Wdl) -> float:
        """From 0 to 1. A draw counts as half a win."""
        return float(self.value > 0) if self.unit == "mate" else win_chance(wdl, self.value)


def to_score(score: int) -> Score:
    size, sign = abs(score), 1 if score > 0 else -1
    if size >= MATE_BOUND:
        return Score("mate", sign * ((MATE - size + 1) // 2))
    return Score("cp", margin_of(score))
