"""The weights file: a `.npz` of plain arrays, one of which holds a JSON header."""

import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import InputError, brief, error_context
from ..base.files import atomic_write, open_regular
from ..base.outputs import FileKind
from ..games.game import AnyGame
from ..jit.memory import Array

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 1 << 30

_HEADER = "header"
_HEADER_FIELDS = {"evaluator": str, "game": str, "settings": dict, "command": str, "seed": int}


class Weights(NamedTuple):
    evaluator: str  # the family, by which `registry` finds the module that reads them
    game: str  # with its parameters, as `Game.spec` writes them
    arrays: dict[str, Array]
    settings: dict[str, Any]  # the evaluator's own, as JSON
    command: str = ""  # that made them
    seed: int = 0

    def array(self, name: str, dtype: Any, shape: tuple[int | None, ...]) -> Array:
        """The array, checked to be finite and of this type and shape. None fits any length."""
        found = self.arrays.get(name)
        if found is None:
            raise InputError(f"it has no array '{name}'")
        fits = found.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, found.shape, strict=True)
        )
        if not fits or found.dtype.newbyteorder("=") != dtype:
            wanted = f"{np.dtype(dtype)} {shape}".replace("None", "any")
            raise InputError(f"its array '{name}' is {found.dtype} {found.shape}, not {wanted}")
        if found.dtype.kind == "f" and not np.isfinite(found).all():
            raise InputError(f"its array '{name}' holds numbers that are not finite")
        return np.ascontiguousarray(found, dtype)


def write_weights(path: Path, weights: Weights, compress: bool = True) -> None:
    """Equal weights give equal bytes."""
    header = {"format": FORMAT_VERSION} | {name: getattr(weights, name) for name in _HEADER_FIELDS}
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    arrays = {_HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8), **weights.arrays}
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w", method) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def read_weights(
    path: Path, game: AnyGame | None = None, limit: int = MAX_UNPACKED_BYTES
) -> Weights:
    """Raises InputError if the file is damaged, or if `game` is given and it is for another."""
    with open_regular(path) as stream:
        try:
            arrays = _read_arrays(zipfile.ZipFile(stream), limit)
            weights = _with_header(arrays.pop(_HEADER, None), arrays)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except Exception as error:  # zipfile, zlib, numpy and json raise many different kinds
            cause = brief(str(error) or type(error).__name__)
            raise InputError(f"{path}: it is damaged or cut short ({cause})") from None
    if game is not None:
        with error_context(str(path)):
            check_game(weights, game)
    return weights


def check_game(weights: Weights, game: AnyGame) -> None:
    # A fractional parameter, such as komi, only shifts the scores, so it may differ.
    fractional = [field.name for field in game.parameters() if isinstance(field.default, float)]
    if not game.is_played_as(weights.game, fractional):
        raise InputError(f"the weights are for {brief(weights.game)}, not for {game.spec}")


def weights_kind(game: AnyGame, *evaluators: str) -> FileKind:
    """The weights that these evaluators have for this game, for `claim_output`."""

    def verify(path: Path) -> None:
        if (found := read_weights(path, game).evaluator) not in evaluators:
            raise InputError(f"they are {brief(found)} weights")

    return FileKind(f"{evaluators[0]} weights for {game.spec}", (".npz",), verify)


def _read_arrays(archive: zipfile.ZipFile, limit: int) -> dict[str, Array]:
    members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
    if sum(member.file_size for member in members) >= limit:
        size = f"{limit >> 30} GB" if limit >> 30 else f"{limit >> 20} MB"
        raise InputError(f"it unpacks to {size} or more, which is the limit")
    arrays = {}
    for member in members:
        with archive.open(member) as stream:
            arrays[member.filename.removesuffix(".npy")] = np.lib.format.read_array(stream)
    return arrays


def _with_header(text: Array | None, arrays: dict[str, Array]) -> Weights:
    if text is None:
        raise InputError("this archive has no header, so it is not from `anyply train`")
    header = json.loads(text.tobytes())
    version = header.get("format") if isinstance(header, dict) else None
    if type(version) is not int or version < 1:
        raise InputError("its header has no format version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"it is of format {version}, newer than our {FORMAT_VERSION}; upgrade anyply to read it"
        )
    for name, kind in _HEADER_FIELDS.items():
        if not isinstance(header.get(name), kind):
            raise InputError(f"its header has no valid '{name}'")
    return Weights(arrays=arrays, **{name: header[name] for name in _HEADER_FIELDS})
