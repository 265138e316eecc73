"""Ridge regression on sparse features, by conjugate gradients.

Each weight is drawn towards its prior, and towards its own value at the neighbouring stages.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.linalg.lapack import spttrf, spttrs
from scipy.sparse.linalg import LinearOperator, cg

from ...evaluators.regression.evaluator import stage_shares
from ...games.game import AnyGame
from ...jit.memory import Array
from ..selfplay.targets import Link
from .design import Design, Rows
from .recipe import Frame
from .weight_tying import tie_matrix


def _residuals(link: Link, scores: Array, labels: Array) -> tuple[Array, Array]:
    """Each sample's residual in hundredths, and its weight.

    For games that are only won or lost the fit is logistic, by reweighted least squares.
    """
    if link.is_margin:
        return labels - scores, np.ones_like(scores)
    expected = link.labels(scores)
    # The floor keeps a step short where the model is sure and wrong.
    return np.float32(link.scale) * (labels - expected), np.maximum(1 - expected**2, 0.05)


class Ridge:
    """Weights are [feature, stage] in hundredths. Tied features share one free weight."""

    def __init__(
        self,
        game: AnyGame,
        frame: Frame,
        opposed: bool,
        ridge: float,
        smoothing: float,
        threads: int = 1,
    ) -> None:
        stages, self._threads = frame.stages, threads
        self.design = Design(game, frame.layout, frame.phases)
        self._shares = stage_shares(stages, frame.phases)
        self._ties = tie_matrix(frame.layout, opposed)
        self._to_codes = self.design.expansion @ self._ties
        steps = np.diff(np.eye(stages), axis=0)
        # Scaled so that the strengths mean the same for any number of stages.
        penalty = ridge / stages * np.eye(stages) + smoothing * (stages - 1) * steps.T @ steps
        self._penalty = penalty.astype(np.float32)

    def predict(self, phases: Sequence[Rows], weights: Array) -> list[Array]:
        by_phase = self._shares @ weights.T
        return self._each_phase(
            lambda n: self.design.predict(phases[n], self.design.expansion @ by_phase[n])
        )

    def fit(
        self, phases: Sequence[Rows], link: Link, weights: Array, prior: Array, iterations: int
    ) -> Array:
        """One Newton step from `weights`, which with margins is the whole way to the solution.

        Both `weights` and `prior` must be as `symmetric` leaves them.
        """
        design, shares, to_codes = self.design, self._shares, self._to_codes
        predictions = zip(self.predict(phases, weights), phases, strict=True)
        residuals, importance = zip(
            *(_residuals(link, scores, rows.labels) for scores, rows in predictions), strict=True
        )

        def gathered(matrix: Any, by_code: Callable[[int], Array]) -> Array:
            """[free weight, phase]."""
            return np.array(self._each_phase(lambda n: matrix @ by_code(n))).T

        def product(flat: Array) -> Array:
            free = flat.reshape(-1, shares.shape[1])
            by_phase = shares @ free.T
            sums = gathered(
                to_codes.T,
                lambda n: design.spread(phases[n], importance[n], to_codes @ by_phase[n]),
            )
            return (sums @ shares + free @ self._penalty).ravel()

        slope = gathered(to_codes.T, lambda n: design.spread(phases[n], residuals[n])) @ shares
        slope -= self._free(weights - prior) @ self._penalty
        counts = gathered(abs(to_codes.T), lambda n: design.spread(phases[n], importance[n]))
        shape = slope.size, slope.size
        step, _ = cg(
            LinearOperator(shape, product, dtype=np.float32),
            slope.ravel(),
            rtol=1e-6,
            maxiter=iterations,
            M=LinearOperator(shape, self._preconditioner(counts), dtype=np.float32),
        )
        return weights + self._ties @ step.reshape(slope.shape)

    def symmetric(self, weights: Array) -> Array:
        """The nearest weights that the game's symmetries leave as they are."""
        return self._ties @ self._free(weights)

    def _free(self, weights: Array) -> Array:
        return self._ties.T @ weights / np.maximum(abs(self._ties).sum(axis=0), 1)[:, None]

    def _each_phase(self, work: Callable[[int], Array]) -> list[Array]:
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(work, range(len(self._shares))))

    def _preconditioner(self, counts: Array) -> Callable[[Array], Array]:
        """Solves for each weight's stages as if no other weight existed: a tridiagonal system."""
        shares, penalty = self._shares, self._penalty
        diagonal = counts @ shares**2 + np.diag(penalty)
        beside = np.zeros_like(diagonal)
        beside[:, :-1] = counts @ (shares[:, :-1] * shares[:, 1:]) + np.diag(penalty, 1)
        *factors, _ = spttrf(diagonal.ravel(), beside.ravel()[:-1])
        return lambda flat: spttrs(*factors, flat)[0]
