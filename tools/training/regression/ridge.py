"""Ridge regression on sparse features, by conjugate gradients.

The penalty pulls each weight towards its prior, and towards its value in the neighbouring stages.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.linalg.lapack import spttrf, spttrs
from scipy.sparse.linalg import LinearOperator, cg

from ....evaluators.regression.evaluator import stage_shares
from ....games.game import AnyGame
from ....jit.memory import Array
from ..selfplay.targets import Link
from .design import DesignMatrix, DesignRows
from .shape import ModelShape, tie_matrix


def _residuals(link: Link, scores: Array, labels: Array) -> tuple[Array, Array]:
    """Each sample's residual in hundredths, and its weight.

    For wins and losses the fit is logistic, by iteratively reweighted least squares.
    """
    if link.is_margin:
        return labels - scores, np.ones_like(scores)
    expected = link.labels(scores)
    # The floor limits the step where the model is confident and wrong.
    return np.float32(link.scale) * (labels - expected), np.maximum(1 - expected**2, 0.05)


class Ridge:
    """Weights are [column, stage] in hundredths. Tied columns share one free weight."""

    def __init__(
        self,
        game: AnyGame,
        shape: ModelShape,
        antisymmetric: bool,
        ridge: float,
        smoothing: float,
        threads: int = 1,
    ) -> None:
        stages, self._threads = shape.stages, threads
        self.design = DesignMatrix(game, shape.layout, shape.phases)
        self._shares = stage_shares(stages, shape.phases)
        self._ties = tie_matrix(shape.layout, antisymmetric)
        self._to_codes = self.design.expansion @ self._ties
        steps = np.diff(np.eye(stages), axis=0)
        # Scaled so that the strengths mean the same for any number of stages.
        penalty = ridge / stages * np.eye(stages) + smoothing * (stages - 1) * steps.T @ steps
        self._penalty = penalty.astype(np.float32)

    def predict(self, phases: Sequence[DesignRows], weights: Array) -> list[Array]:
        by_phase = self._shares @ weights.T
        return self._each_phase(
            lambda n: self.design.predict(phases[n], self.design.expansion @ by_phase[n])
        )

    def fit(
        self,
        phases: Sequence[DesignRows],
        link: Link,
        weights: Array,
        prior: Array,
        iterations: int,
    ) -> Array:
        """One Newton step from `weights`, which for least squares reaches the solution.

        Both `weights` and `prior` must be `symmetric`.
        """
        design, shares, to_codes = self.design, self._shares, self._to_codes
        predictions = zip(self.predict(phases, weights), phases, strict=True)
        residuals, sample_weights = zip(
            *(_residuals(link, scores, rows.labels) for scores, rows in predictions), strict=True
        )

        def by_weight(matrix: Any, by_code: Callable[[int], Array]) -> Array:
            """[free weight, phase]."""
            return np.array(self._each_phase(lambda n: matrix @ by_code(n))).T

        def hessian_times(flat: Array) -> Array:
            free = flat.reshape(-1, shares.shape[1])
            by_phase = shares @ free.T
            sums = by_weight(
                to_codes.T,
                lambda n: design.back_project(phases[n], sample_weights[n], to_codes @ by_phase[n]),
            )
            return (sums @ shares + free @ self._penalty).ravel()

        gradient = (
            by_weight(to_codes.T, lambda n: design.back_project(phases[n], residuals[n])) @ shares
        )
        gradient -= self._free(weights - prior) @ self._penalty
        counts = by_weight(
            abs(to_codes.T), lambda n: design.back_project(phases[n], sample_weights[n])
        )
        size = gradient.size, gradient.size
        step, _ = cg(
            LinearOperator(size, hessian_times, dtype=np.float32),
            gradient.ravel(),
            rtol=1e-6,
            maxiter=iterations,
            M=LinearOperator(size, self._preconditioner(counts), dtype=np.float32),
        )
        return weights + self._ties @ step.reshape(gradient.shape)

    def symmetric(self, weights: Array) -> Array:
        """The nearest weights that the game's symmetries leave as they are."""
        return self._ties @ self._free(weights)

    def _free(self, weights: Array) -> Array:
        return self._ties.T @ weights / np.maximum(abs(self._ties).sum(axis=0), 1)[:, None]

    def _each_phase(self, work: Callable[[int], Array]) -> list[Array]:
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(work, range(len(self._shares))))

    def _preconditioner(self, counts: Array) -> Callable[[Array], Array]:
        """Block Jacobi: each weight's stages are solved by themselves, as a tridiagonal system."""
        shares, penalty = self._shares, self._penalty
        diagonal = counts @ shares**2 + np.diag(penalty)
        off_diagonal = np.zeros_like(diagonal)
        off_diagonal[:, :-1] = counts @ (shares[:, :-1] * shares[:, 1:]) + np.diag(penalty, 1)
        *factors, _ = spttrf(diagonal.ravel(), off_diagonal.ravel()[:-1])
        return lambda flat: spttrs(*factors, flat)[0]
