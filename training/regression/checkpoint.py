"""A training's folder: its state after the last round, and the samples that it still fits."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import filelock

from ...evaluators.weights import Weights, read_weights, write_weights
from ...games.errors import InputError
from ...games.game import AnyGame
from ...jit.memory import Array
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


class Checkpoint:
    def __init__(self, out: Path, game: AnyGame) -> None:
        self.folder = out.with_name(f"{out.name}.checkpoint")
        self._game, self._state = game, self.folder / "state.npz"
        self._start_again = f"delete {self.folder} to start again, or choose another --out"

    @contextmanager
    def held(self) -> Iterator[None]:
        self.folder.mkdir(exist_ok=True)
        try:
            lock = filelock.FileLock(self.folder / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another training is using {self.folder}") from None
        try:
            with lock:
                yield
        finally:
            if not self._state.exists():
                with suppress(OSError):
                    (self.folder / "lock").unlink(missing_ok=True)
                    self.folder.rmdir()

    def seed(self) -> int | None:
        if not self._state.exists():
            return None
        with self._reading():
            return read_weights(self._state, self._game).seed

    def load(self, recipe: dict[str, Any], like: Array) -> TrainerState | None:
        """The last state, which must be of the same `recipe`, with weights `like` these."""
        if not self._state.exists():
            return None
        with self._reading():
            stored = read_weights(self._state, self._game)
            settings = stored.settings
            for name, value in json.loads(json.dumps(recipe)).items():
                if (old := settings["recipe"].get(name)) != value:
                    told = f" ({old}, not {value})" if len(f"{old}{value}") < 60 else ""
                    raise InputError(f"{self.folder} is of a training with other {name}{told}")
            weights = stored.array("weights", like.dtype, like.shape)
            state = TrainerState(weights, Link(*settings["link"]), settings["opening"])
            state.rounds = [Round(*values) for values in settings["rounds"]]
            for number in settings["batches"]:
                state.batches[number] = self._load_batch(number, recipe["phases"])
        return state

    def save(self, recipe: dict[str, Any], state: TrainerState) -> None:
        """The state is written after the samples that it names, so a kill loses one round."""
        self.folder.mkdir(exist_ok=True)
        spec, newest = self._game.spec, len(state.rounds) - 1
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
        write_weights(self._state, stored, compress=False)
        for number in set(range(newest)) - set(state.batches):
            self._samples(number).unlink(missing_ok=True)

    def _samples(self, number: int) -> Path:
        return self.folder / f"samples-{number + 1}.npz"

    def _load_batch(self, number: int, phases: int) -> Batch:
        stored, parts = read_weights(self._samples(number), self._game), []
        model = Samples.empty(self._game)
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

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{error}; {self._start_again}") from None
        except (KeyError, TypeError):
            raise InputError(f"{self._state} is damaged; {self._start_again}") from None
