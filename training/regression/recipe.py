"""The choices behind a training, and the defaults that suit each kind of game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...evaluators.evaluator import board_of
from ...evaluators.regression.evaluator import Model, Regression, stage_shares
from ...evaluators.regression.patterns import Layout, derive_patterns, parse_patterns
from ...evaluators.squares.evaluator import Squares
from ...games.features import Features
from ...games.game import AnyGame, part_of
from ...jit.memory import Array
from .design import feature_count, square_features

# Such games are long, a slip decides them, and neighbouring plies are much alike.
_WITH_MATERIAL = {"stages": 3, "explore": 0.02, "blend": 0.9, "ridge": 150.0, "smoothing": 150.0}
_MAX_PHASES = 16
_QUICK_ENTRIES = 3_000_000  # in the tables of all phases: more would slow the engine's start


@dataclass(frozen=True)
class Recipe:
    """cli/train/regression.py explains each field."""

    seed: int
    start: str
    features: str = "patterns"
    stages: int = 8
    nodes: int = 40
    explore: float = 0.08
    blend: float = 0.85
    ridge: float = 20.0
    smoothing: float = 40.0
    records: Sequence[str] = ()

    @classmethod
    def for_game(cls, game: AnyGame, choices: Mapping[str, Any]) -> "Recipe":
        """What is None among the `choices` is chosen to suit the game."""
        has_material = game.counts_material or len(board_of(game, "regression").pieces) > 1
        start = next(iter(game.tables()), "material" if has_material else "none")
        chosen = {name: value for name, value in choices.items() if value is not None}
        return cls(**{"start": start, **(_WITH_MATERIAL if has_material else {}), **chosen})


def are_opposed(game: AnyGame) -> bool:
    """Whether two armies face each other, so that in a quiet position the turn matters little."""
    return game.counts_material and board_of(game, "regression").second_view != "same"


@dataclass(frozen=True)
class Frame:
    """A model without its weights, which the trainer holds as floats by [feature, stage]."""

    layout: Layout
    stages: int
    phases: int

    @classmethod
    def plan(cls, game: AnyGame, features: str, stages: int) -> "Frame":
        board, patterns = board_of(game, "regression"), []
        if features == "patterns":
            patterns = parse_patterns(board, game.patterns()) or derive_patterns(board)
        if are_opposed(game):
            patterns += [pattern.image(board.view(1)) for pattern in patterns]
        layout = Layout(
            board, patterns, part_of(game, Features).feature_tables if patterns else None
        )
        phases = max(min(_MAX_PHASES, _QUICK_ENTRIES // max(layout.entries, 1)), stages)
        return cls(layout, min(stages, game.phases), min(phases, game.phases))

    def zeros(self) -> Array:
        return np.zeros((feature_count(self.layout), self.stages), np.float32)

    def model(self, weights: Array) -> Model:
        whole = np.rint(np.clip(weights, -32767, 32767)).astype(np.int16).T
        tables, squares = whole[:, : self.layout.entries], whole[:, square_features(self.layout)]
        return Model(self.layout, np.ascontiguousarray(tables), squares, whole[:, -1], self.phases)

    def weights_of(self, evaluator: object) -> Array:
        """As much of `evaluator` as this frame can hold."""
        weights, squares = self.zeros(), square_features(self.layout)
        if isinstance(evaluator, Squares):
            own = self._staged(evaluator.values)
            weights[squares] = [own, -own[:, self.layout.board.view(1)]]
        elif isinstance(evaluator, Regression):
            model, layout = evaluator.model, self.layout
            weights[squares], weights[-1] = self._staged(model.squares), self._staged(model.tempo)
            if (model.layout.patterns, model.layout.traits) == (layout.patterns, layout.traits):
                weights[: self.layout.entries] = self._staged(model.tables)
        return weights

    def _staged(self, by_stage: Array) -> Array:
        """From any stages on the first axis, to ours on the last."""
        return np.tensordot(by_stage, stage_shares(len(by_stage), self.stages), (0, 1))
