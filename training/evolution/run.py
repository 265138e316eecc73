"""Runs a recipe's generations. The weights file is also the checkpoint."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arguments import argument
from ...base.errors import InputError
from ...evaluators.evaluator import Evaluator
from ...evaluators.net.layers import Network
from ...evaluators.registry import evaluator_identity, load_evaluator
from ...evaluators.weights import Weights, read_weights, write_weights
from ...games.game import AnyGame
from ...parallel.jobs import Workers
from ..budget import Budget
from .classic import Classic
from .recipe import Recipe, Settings
from .strategy import Strategy

RECIPES: dict[str, type[Recipe]] = {"strategy": Strategy, "classic": Classic}

_SHAPE = ("recipe", "layers", "activation", "history")  # taken from a net that a run starts from
_SECONDS_BETWEEN_SAVES = 3


class Evolution:
    def __init__(
        self,
        game: AnyGame,
        out: Path,
        choices: Mapping[str, Any],
        fresh_seed: int,
        starts: Sequence[Path] = (),
        command: str = "",
    ) -> None:
        """`choices` are some of the `Settings`, and maybe a `seed`. If `out` exists, it resumes."""
        self._game, self._out, self._command = game, out, command
        self._opponent = choices.get("opponent")
        if self._opponent is not None:
            choices = {**choices, "opponent": evaluator_identity(self._opponent)}
        self.scores: list[float] = []  # against the opponent, from 0 to 1, by generation
        self.seconds = 0.0  # counted only under a time limit, so that other runs give equal files
        if not out.exists() or not out.stat().st_size:
            self._begin(choices, fresh_seed, starts)
            return
        try:
            self._resume(read_weights(out, game), choices)
        except InputError as error:
            cause = str(error).removeprefix(f"{out}: ")
            remedy = f"delete it, or choose another {argument('out')}"
            raise InputError(f"cannot resume {out}: {cause}; {remedy}") from None

    def _begin(self, choices: Mapping[str, Any], fresh_seed: int, starts: Sequence[Path]) -> None:
        chosen = dict(choices)
        seed, saved = chosen.pop("seed", fresh_seed), []
        for path in starts:
            weights = read_weights(path, self._game)
            try:
                shape = {name: getattr(_settings_of(weights), name) for name in _SHAPE}
                _refuse_changes(shape, chosen)
                recipe = self._recipe(chosen := chosen | shape, seed)
                saved.append(Network.read(weights, recipe.inputs))
            except InputError as error:
                raise InputError(f"cannot start from {path}: {error}") from None
        self.recipe = self._recipe(chosen, seed)
        self.recipe.begin(saved)

    def _resume(self, weights: Weights, choices: Mapping[str, Any]) -> None:
        stored = _settings_of(weights)._asdict()
        _refuse_changes(stored | {"seed": weights.seed}, choices)
        self.recipe = self._recipe(stored, weights.seed)
        self.recipe.best = Network.read(weights, self.recipe.inputs)
        self.recipe.restore(weights)
        self.scores = weights.array("scores", np.float64, (None,)).tolist()
        self.seconds = float(weights.array("seconds", np.float64, (1,))[0])

    def _recipe(self, chosen: Mapping[str, Any], seed: int) -> Recipe:
        kind = RECIPES[chosen.get("recipe", "strategy")]
        settings = kind.defaults._replace(**chosen)
        # An opponent that only the stored file names may not be a Python file.
        source = self._opponent or settings.opponent
        opponent = load_evaluator(source, self._game, trusted=self._opponent is not None)
        if not isinstance(opponent, Evaluator):
            raise InputError(f"{settings.opponent} gives no scores, so it cannot be the opponent")
        return kind(self._game, settings, seed, opponent)

    @property
    def games(self) -> int:
        return len(self.scores) * self.recipe.games_per_generation

    @property
    def used(self) -> Budget:
        return Budget(self.games, self.seconds, len(self.scores))

    def generations(self, budget: Budget, workers: Workers) -> Iterator[str]:
        """Yields the name of each generation's best net, whose score is the last of `scores`."""
        began, saved_at = time.monotonic() - self.seconds, -math.inf
        while all(amount < limit for amount, limit in zip(self.used, budget, strict=True)):
            best = self.recipe.advance(len(self.scores) + 1, workers)
            self.scores.append(self.recipe.test(self.recipe.best, workers))
            if budget.seconds < math.inf:
                self.seconds = time.monotonic() - began
            if time.monotonic() - saved_at >= _SECONDS_BETWEEN_SAVES:
                self._save(self.recipe.best)
                saved_at = time.monotonic()
            yield best

    def finish(self, workers: Workers) -> float:
        """Save the champion, and return its score."""
        champion = self.recipe.champion(workers)
        self._save(champion)
        return self.recipe.test(champion, workers)

    def _save(self, network: Network) -> None:
        recipe = self.recipe
        progress = {"scores": np.array(self.scores), "seconds": np.array([self.seconds])}
        arrays = network.arrays() | recipe.checkpoint() | progress
        settings = recipe.settings._asdict() | {"generations": len(self.scores)}
        weights = Weights(recipe.evaluator, self._game.spec, arrays, settings, self._command)
        write_weights(self._out, weights._replace(seed=recipe.seed), compress=False)


def _settings_of(weights: Weights) -> Settings:
    kind = next((kind for kind in RECIPES.values() if kind.evaluator == weights.evaluator), None)
    if kind is None:
        raise InputError("it is not from `anyply train evolve`")
    found = Settings._make(weights.settings.get(name) for name in Settings._fields)
    if list(map(type, found)) != list(map(type, kind.defaults)) or found.recipe not in RECIPES:
        raise InputError("its header is damaged")
    return found


def _refuse_changes(stored: Mapping[str, Any], choices: Mapping[str, Any]) -> None:
    for name, value in stored.items():
        if choices.get(name, value) != value:
            raise InputError(f"it was made with {name} {value}, not {choices[name]}")
