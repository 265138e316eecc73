"""From games to samples: TD(λ) targets for the quiet positions."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_banded

from ....games.game import AnyGame
from ....jit.memory import Array, zeros
from ....search.runner import BEST_PLAYED, QUIET
from ....search.scores import DECIDED, MATE_BOUND
from .games import UNSCORED, Trajectories, position_columns

HELD_OUT = 25  # one game in so many only measures the error


class Samples(NamedTuple):
    planes: Array  # [position, word]
    sides: Array
    phases: Array
    labels: Array  # for the side to move

    @classmethod
    def empty(cls, game: AnyGame, size: int = 0) -> "Samples":
        return cls(*position_columns(game, size), zeros(size, np.float32))

    def take(self, which: Array | slice) -> "Samples":
        return Samples(*(column[which] for column in self))


class Link(NamedTuple):
    """The link function, from scores to labels.

    A margin is its own label. A game that is only won or lost has labels from -1 to 1.
    """

    is_margin: bool
    scale: float  # the widest margin; or the score that wins 88% of the points

    def labels(self, scores: Array) -> Array:
        """Of an evaluator's scores."""
        return scores if self.is_margin else np.tanh(scores / np.float32(self.scale))

    def error(self, scores: Array, labels: Array) -> float | None:
        """The root mean square: in discs or points; where games are only won or lost, in wins."""
        if len(labels) == 0:
            return None
        mean_square = np.square(self.labels(scores) - labels).mean(dtype=float)
        return math.sqrt(mean_square) / (100 if self.is_margin else 2)

    def search_labels(self, scores: Array) -> Array:
        """Of a search's scores, among which a proven result counts as what it is."""
        size = np.abs(scores)
        proven = np.where(size >= MATE_BOUND, self.scale, size - DECIDED) if self.is_margin else 1
        return np.where(size >= DECIDED, np.sign(scores) * proven, self.labels(scores))


def td_targets(values: Array, sides: Array, lambdas: Array, gamma: float = 1) -> Array:
    """Each position's value, blended with the next position's target by its share in `lambdas`.

    Values are for the side to move, and a game's last position needs a share of 0.
    """
    # target[n] - gamma * lambda[n] * sign[n] * target[n + 1] = gamma * (1 - lambda[n]) * value[n]
    signs = np.where(sides == np.roll(sides, -1), 1, -1)
    bands = np.stack([np.roll(-gamma * lambdas * signs, 1), np.ones(len(values))])
    return solve_banded((0, 1), bands, gamma * (1 - lambdas) * values, check_finite=False)


def label(games: Trajectories, first_number: int, link: Link, td_lambda: float) -> list[Samples]:
    """The samples to fit, and those of the games that are held out.

    A proven score stands as it is, and what follows a random move says nothing of best play.
    """
    lambdas = np.where(games.flags & BEST_PLAYED, td_lambda, 0.0)
    lambdas[(games.flags & UNSCORED) != 0] = 1
    lambdas[np.abs(games.scores) >= DECIDED] = 0
    labels = td_targets(link.search_labels(games.scores), games.sides, lambdas)
    samples = Samples(games.planes, games.sides, games.phases, labels.astype(np.float32))
    numbers = first_number + np.arange(len(games.lengths))
    is_held = np.repeat(numbers % HELD_OUT == HELD_OUT - 1, games.lengths)
    is_quiet = (games.flags & QUIET) != 0
    return [samples.take(is_quiet & ~is_held), samples.take(is_quiet & is_held)]
