"""A regression training's state after its last round, and the samples that it still fits."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...base.errors import InputError, counted
from ...evaluators.weights import Weights, read_weights, write_weights
from ...jit.memory import Array
from ..checkpoint import CheckpointFolder
from ..selfplay.targets import Link, Samples


class Round(NamedTuple):
    """Counts and seconds run from the training's start. Errors are root mean squares."""

    games: int
    positions: int
    seconds: float
    fitted_error: float
    held_out_error: float | None

    def __str__(self) -> str:
        held_out = "" if self.held_out_error is None else f", held out {self.held_out_error:.3f}"
        games = counted(self.games, "game")
        counts = f"{games}, {self.positions:,} positions, {self.seconds:.0f} s"
        return f"{counts}; error {self.fitted_error:.3f}{held_out}"


class Batch(NamedTuple):
    """One round's samples."""

    fitted: Samples
    held_out: Samples

    @property
    def samples(self) -> int:
        return len(self.fitted.labels) + len(self.held_out.labels)


@dataclass
class TrainerState:
    """All that a training needs to resume."""

    weights: Array
    link: Link
    opening: int  # plies
    rounds: list[Round] = field(default_factory=list)
    batches: dict[int, Batch] = field(default_factory=dict)  # by round, from 0


def load_state(
    checkpoint: CheckpointFolder, recipe: dict[str, Any], like: Array
) -> TrainerState | None:
    """The last state, which must be of the same `recipe`, with weights shaped `like` these."""
    with checkpoint.reading():
        if not (stored := checkpoint.read_state(recipe)):
            return None
        settings, weights = stored.settings, stored.array("weights", like.dtype, like.shape)
        rounds = [Round(*values) for values in settings["rounds"]]
        batches = {n: _load_batch(checkpoint, n, recipe["phases"]) for n in settings["batches"]}
        return TrainerState(weights, Link(*settings["link"]), settings["opening"], rounds, batches)


def save_state(checkpoint: CheckpointFolder, recipe: dict[str, Any], state: TrainerState) -> None:
    """The state is written after the samples that it names, so a kill loses only this round."""
    checkpoint.folder.mkdir(exist_ok=True)
    spec, newest = checkpoint.game.spec, len(state.rounds) - 1
    arrays = {
        f"{part}_{name}": column
        for part, samples in state.batches[newest]._asdict().items()
        for name, column in samples._asdict().items()
    }
    batch = Weights("regression samples", spec, arrays, {})
    write_weights(_batch_path(checkpoint, newest), batch, compress=False)
    settings = {
        "recipe": recipe,
        "link": state.link,
        "opening": state.opening,
        "rounds": state.rounds,
        "batches": list(state.batches),
    }
    stored = Weights("regression checkpoint", spec, {"weights": state.weights}, settings)
    checkpoint.write_state(stored._replace(seed=recipe["seed"]))
    for number in set(range(newest)) - set(state.batches):
        _batch_path(checkpoint, number).unlink(missing_ok=True)


def _batch_path(checkpoint: CheckpointFolder, number: int) -> Path:
    return checkpoint.folder / f"samples-{number + 1}.npz"


def _load_batch(checkpoint: CheckpointFolder, number: int, phases: int) -> Batch:
    path, parts = _batch_path(checkpoint, number), []
    stored = read_weights(path, checkpoint.game)
    for part in Batch._fields:
        count = len(stored.arrays[f"{part}_labels"])
        samples = Samples._make(
            stored.array(f"{part}_{name}", like.dtype, (count, *like.shape[1:]))
            for name, like in Samples.empty(checkpoint.game)._asdict().items()
        )
        if (samples.sides > 1).any() or (samples.phases >= phases).any():
            raise InputError(f"{path} is damaged")
        parts.append(samples)
    return Batch(*parts)
