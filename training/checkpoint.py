"""A training's folder, FILE.checkpoint, with its state after the last round."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..base.arguments import argument
from ..base.errors import InputError
from ..base.files import clear_partial_files
from ..base.outputs import hold_output
from ..evaluators.weights import Weights, read_weights, write_weights
from ..games.game import AnyGame


class CheckpointFolder:
    def __init__(self, out: Path, game: AnyGame) -> None:
        self.folder = out.with_name(f"{out.name}.checkpoint")
        self.game, self._state = game, self.folder / "state.npz"
        self._start_again = (
            f"delete {self.folder} to start again, or choose another {argument('out')}"
        )

    @contextmanager
    def held(self) -> Iterator[None]:
        """A folder that ends with no state in it is removed."""
        self.folder.mkdir(exist_ok=True)
        clear_partial_files(self.folder / "games")
        try:
            with hold_output(self.folder):
                yield
        finally:
            if not self._state.exists():
                with suppress(OSError):
                    self.folder.rmdir()

    def seed(self) -> int | None:
        if not self._state.exists():
            return None
        with self.reading():
            return read_weights(self._state, self.game).seed

    def read_state(self, recipe: dict[str, Any]) -> Weights | None:
        """The last state, which must be of the same `recipe`. Call it while `reading`."""
        if not self._state.exists():
            return None
        stored = read_weights(self._state, self.game)
        for name, value in json.loads(json.dumps(recipe)).items():
            if (old := stored.settings["recipe"].get(name)) != value:
                values = f" ({old}, not {value})" if len(f"{old}{value}") < 60 else ""
                raise InputError(f"{self.folder} is of a training with other {name}{values}")
        return stored

    def write_state(self, state: Weights) -> None:
        self.folder.mkdir(exist_ok=True)
        write_weights(self._state, state, compress=False)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Explain a fault in the stored state, and what to do about it."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{error}; {self._start_again}") from None
        except (KeyError, TypeError):
            raise InputError(f"{self._state} is damaged; {self._start_again}") from None
