"""The classic recipe: five simple players' games, and a ridge model for each move number.

After each move, the pieces on each square predict the mover's final margin. The move number is
taken as the count of pieces, which in Othello is the same thing.
"""

import itertools
import math
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import Bounds, minimize

from ....base.arguments import argument
from ....base.errors import InputError
from ....base.plots import Curve, save_plot
from ....evaluators.evaluator import board_of
from ....evaluators.registry import EvaluatorSource, evaluator_names
from ....evaluators.regression.evaluator import Model
from ....evaluators.regression.patterns import PatternLayout
from ....evaluators.weights import Weights
from ....games.inputs import input_numbers
from ....games.registry import GameSource, load_game
from ....games.state import State
from ....jit.memory import Array
from ....search.limits import Limits
from ....search.player import Player
from ...parallel.jobs import Workers
from ...parallel.portable import PortableSpec
from ..rounds import Budget, Round
from ..settings import RegressionSettings
from ..trial import Trial, engine
from .closing import LinearLearner

GAMES = 250
ALPHAS = range(3, 13)
_HELD_OUT = 4  # one game in so many
_BITS = np.arange(64, dtype=np.uint64)
_MAX_PLIES = 1000  # a longer game counts as a draw
_MAX_MOMENTS = 1 << 26  # numbers, over all counts of pieces


class ClassicRow(NamedTuple):
    """A position just after a move, and the final margin of the side that is not to move."""

    features: list[int]  # for each piece, its input as the evaluator numbers them
    margin: float  # a win with no margin counts as 1


@dataclass
class Tournament:
    """The five players meet in all 25 ordered pairs, over and over."""

    game: PortableSpec
    table: PortableSpec
    seed: int

    @classmethod
    def of(cls, game_spec: GameSource, table: EvaluatorSource | None, seed: int) -> Self:
        game = load_game(game_spec)
        table = table or ("centre" if "centre" in game.tables() else "squares")
        return cls(PortableSpec.of(game_spec), PortableSpec.of(table, evaluator_names(game)), seed)

    @cached_property
    def _players(self) -> list[Player]:
        searches = "random", "greedy", "greedy", "fewest-replies", "most-moves"
        evaluators = "material", "material", self.table.local_spec(), "material", "material"
        return [
            Player({"Game": self.game.local_spec(), "Search": search, "Evaluator": evaluator})
            for search, evaluator in zip(searches, evaluators, strict=True)
        ]

    def play(self, number: int) -> list[ClassicRow]:
        rng = random.Random(f"{self.seed} {number}")
        for player in self._players:
            player.set_option("Seed", rng.randrange(1, 1 << 31))
        pair = [self._players[index] for index in divmod(number % 25, 5)]
        state = State.start(pair[0].game)
        while state.result is None and state.plies < _MAX_PLIES:
            state = state.play(pair[state.side].think(state, Limits(depth=1)).move)
        return rows_of(state)


def rows_of(last: State) -> list[ClassicRow]:
    game, result, rows = last.game, last.result, []
    numbers = input_numbers(board_of(game, "regression"))
    for state in last.history()[1:]:
        if state.last_move == game.pass_move:
            continue
        margin = 0.0
        if result and result.winner is not None:
            margin = (result.margin or 1) * (-1 if result.winner == state.side else 1)
        bits = (np.array(game.planes(state.position), np.uint64)[:, None] >> _BITS) & 1
        rows.append(ClassicRow(numbers[state.side][bits == 1].tolist(), margin))
    return rows


class Moments:
    """The sufficient statistics of least squares: the sums of the rows' outer products.

    The last two columns are the constant 1 and the margin.
    """

    def __init__(self, features: int) -> None:
        self.sums = np.zeros((features + 2, features + 2))

    def add(self, row: ClassicRow) -> None:
        columns, values = [*row.features, -2, -1], [1] * len(row.features) + [1, row.margin]
        self.sums[np.ix_(columns, columns)] += np.outer(values, values)

    @property
    def count(self) -> int:
        return int(self.sums[-2, -2])

    def fit(self, alpha: float) -> Array:
        """Ridge coefficients that are not negative, and then a free intercept."""
        means = self.sums[-2] / self.count
        centred = self.sums - self.count * np.outer(means, means)
        gram, target = centred[:-2, :-2] + alpha * np.eye(len(means) - 2), centred[:-2, -1]

        def loss_and_gradient(guess: Array) -> tuple[float, Array]:
            gradient = gram @ guess - target
            return guess @ (gradient - target) / 2, gradient

        # SciPy's `nnls` stops short of the optimum on some of these systems.
        coefficients = minimize(
            loss_and_gradient, 0 * target, method="L-BFGS-B", jac=True, bounds=Bounds(0), tol=1e-13
        ).x
        return np.append(coefficients, means[-1] - means[:-2] @ coefficients)

    def squared_error(self, solution: Array) -> float:
        residual = np.append(solution, -1)
        return max(float(residual @ self.sums @ residual), 0)


class ClassicResult(NamedTuple):
    model: Model
    games: int
    positions: int
    # By the count of pieces, as root mean squares:
    fitted_errors: dict[int, float]
    held_out_errors: dict[int, float]


def train_classic(
    tournament: Tournament,
    workers: Workers,
    games: int | None = GAMES,
    seconds: float = math.inf,
    on_games: Callable[[int], None] = lambda _: None,
) -> ClassicResult:
    """With no count of `games`, it plays until the time is up."""
    game = load_game(tournament.game.spec)
    board = board_of(game, "regression")
    shape = 2, len(board.pieces), len(board.cells)
    if (features := math.prod(shape)) ** 2 * len(board.cells) > _MAX_MOMENTS:
        remedy = f"leave {argument('recipe')} out"
        raise InputError(f"{game.spec} is too large for the classic recipe; {remedy}")
    fitted: dict[int, Moments] = defaultdict(lambda: Moments(features))
    held_out: dict[int, Moments] = defaultdict(lambda: Moments(features))
    deadline, done = time.monotonic() + seconds, 0
    numbers = itertools.takewhile(
        lambda number: number != games and (number < _HELD_OUT or time.monotonic() < deadline),
        itertools.count(),
    )
    for done, rows in enumerate(workers.map(Tournament.play, tournament, numbers, True), 1):
        for row in rows:
            (fitted if done % _HELD_OUT else held_out)[len(row.features)].add(row)
        on_games(done)

    # The mean of linear models' predictions is the prediction of their mean.
    solutions = np.zeros((len(board.cells) + 1, features + 1))
    for pieces, moments in fitted.items():
        solutions[pieces] = np.mean([moments.fit(alpha) for alpha in ALPHAS], axis=0)
    errors = (
        {n: math.sqrt(part[n].squared_error(solutions[n]) / part[n].count) for n in sorted(part)}
        for part in (fitted, held_out)
    )
    # The evaluator scores for the side to move, after an extra turn too.
    ints = np.rint(np.clip(-100 * solutions, -32767, 32767)).astype(np.int16)
    squares = ints[:, :-1].reshape(-1, *shape)
    model = Model(PatternLayout(board, []), ints[:, :0], squares, ints[:, -1], len(ints), True)
    positions = sum(it.count for it in (*fitted.values(), *held_out.values()))
    return ClassicResult(model, done, positions, *errors)


class ClassicLearner(LinearLearner):
    """It has one round, which takes seconds, so it keeps no checkpoint."""

    default_budget = Budget(games=GAMES)

    def __init__(self, settings: RegressionSettings) -> None:
        super().__init__(settings)
        self.checkpoint = None

    def begin(self, stored: Weights | None) -> dict[str, Any]:
        self._tournament = Tournament.of(self.settings.game, self.settings.start, self.seed)
        return {}

    def next_round(self, workers: Workers) -> Round | None:
        if self.rounds:
            return None
        games = None if self.settings.minutes else int(self.budget.games)
        self._found = found = train_classic(
            self._tournament, workers, games, self.training_seconds, self.show
        )
        fitted, held_out = (
            statistics.mean(by_move.values()) if by_move else None
            for by_move in (found.fitted_errors, found.held_out_errors)
        )
        return Round(found.games, found.positions, self.seconds, 0, fitted, held_out)

    def weights(self) -> Weights:
        return self._found.model.as_weights(self.game, self._found.games, self.command, self.seed)

    def closing_match(self, model: EvaluatorSource) -> tuple[str, Trial]:
        ours, theirs = engine(model, Limits(depth=1), "greedy"), engine("none", Limits(), "random")
        return "random", Trial(self.settings.game, ours, theirs, opening_plies=0)

    def draw(self, path: Path) -> None:
        named = ("fitted", self._found.fitted_errors), ("held out", self._found.held_out_errors)
        curves = [Curve(name, list(errors), list(errors.values())) for name, errors in named]
        save_plot(path, {"root mean square error": curves}, self.game.spec, "pieces on the board")
