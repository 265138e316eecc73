"""A regression training's state after its last round, and the samples that it still fits."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...base.errors import InputError
from ...evaluators.weights import Weights, read_weights, write_weights
from ...jit.memory import Array
from ..checkpoint import CheckpointFolder
from ..selfplay.targets import Link, Samples

_STATE, _SAMPLES = "regression checkpoint", "regression samples"


class Round(NamedTuple):
    """Counts and seconds run from the training's start. Errors are root mean squares."""

    games: int
    positions: int
    seconds: float
    fitted_error: float
    held_out_error: float | None


class Batch(NamedTuple):
    """One round's samples."""

    fitted: Samples
    held_out: Samples

    @property
    def samples(self) -> int:
        return len(self.fitted.labels) + len(self.held_out.labels)


@dataclass
class TrainerState:
    """All that a training needs to go on."""

    weights: Array
    link: Link
    opening: int  # plies
    rounds: list[Round] = field(default_factory=list)
    batches: dict[int, Batch] = field(default_factory=dict)  # by round, from 0


class Checkpoint(CheckpointFolder):
    def load(self, recipe: dict[str, Any], like: Array) -> TrainerState | None:
        """The last state, which must be of the same `recipe`, with weights `like` these."""
        with self.reading():
            if not (stored := self.read_state(recipe)):
                return None
            settings = stored.settings
            weights = stored.array("weights", like.dtype, like.shape)
            state = TrainerState(weights, Link(*settings["link"]), settings["opening"])
            state.rounds = [Round(*values) for values in settings["rounds"]]
            for number in settings["batches"]:
                state.batches[number] = self._load_batch(number, recipe["phases"])
        return state

    def save(self, recipe: dict[str, Any], state: TrainerState) -> None:
        """The state is written after the samples that it names, so a kill loses one round."""
        self.folder.mkdir(exist_ok=True)
        spec, newest = self.game.spec, len(state.rounds) - 1
        arrays = {
            f"{part}_{name}": column
            for part, samples in state.batches[newest]._asdict().items()
            for name, column in samples._asdict().items()
        }
        write_weights(self._samples(newest), Weights(_SAMPLES, spec, arrays, {}), compress=False)
        settings = {
            "recipe": recipe,
            "link": state.link,
            "opening": state.opening,
            "rounds": state.rounds,
            "batches": list(state.batches),
        }
        stored = Weights(_STATE, spec, {"weights": state.weights}, settings, seed=recipe["seed"])
        self.write_state(stored)
        for number in set(range(newest)) - set(state.batches):
            self._samples(number).unlink(missing_ok=True)

    def _samples(self, number: int) -> Path:
        return self.folder / f"samples-{number + 1}.npz"

    def _load_batch(self, number: int, phases: int) -> Batch:
        stored, parts = read_weights(self._samples(number), self.game), []
        model = Samples.empty(self.game)
        for part in Batch._fields:
            count = len(stored.arrays[f"{part}_labels"])
            samples = Samples._make(
                stored.array(f"{part}_{name}", like.dtype, (count, *like.shape[1:]))
                for name, like in model._asdict().items()
            )
            if (samples.sides > 1).any() or (samples.phases >= phases).any():
                raise InputError(f"{self._samples(number)} is damaged")
            parts.append(samples)
        return Batch(*parts)
