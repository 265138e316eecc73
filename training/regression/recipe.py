"""A training's hyperparameters, and the defaults that suit each kind of game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ...evaluators.evaluator import board_of
from ...evaluators.registry import EvaluatorSource
from ...games.game import AnyGame

# Games of material are long, one blunder decides them, and neighbouring plies are much alike.
_WITH_MATERIAL = {"stages": 3, "explore": 0.02, "blend": 0.9, "ridge": 150.0, "smoothing": 150.0}


@dataclass(frozen=True)
class Recipe:
    """The fields are named as the flags are, and as checkpoints store them."""

    seed: int
    start: EvaluatorSource  # the evaluator that is the prior
    features: str = "patterns"  # or "squares" alone
    stages: int = 8
    nodes: int = 40  # for a move
    explore: float = 0.08  # epsilon: the share of random moves
    blend: float = 0.85  # the λ of TD(λ)
    ridge: float = 20.0  # the L2 penalty on the distance from the prior
    smoothing: float = 40.0  # the L2 penalty on the difference between neighbouring stages
    records: Sequence[str] = ()  # files to learn from, in place of self-play

    @classmethod
    def for_game(cls, game: AnyGame, choices: Mapping[str, Any]) -> Self:
        """A choice that is None or missing gets the default for this game."""
        has_material = game.counts_material or len(board_of(game, "regression").pieces) > 1
        start = next(iter(game.tables()), "material" if has_material else "none")
        chosen = {name: value for name, value in choices.items() if value is not None}
        return cls(**{"start": start, **(_WITH_MATERIAL if has_material else {}), **chosen})
