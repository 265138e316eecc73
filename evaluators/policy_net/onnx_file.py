"""Runs an ONNX file's net, from any source. Ours have a header, as JSON in their metadata."""

import functools
import json
import os
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError, brief, error_context
from ...base.files import open_regular
from ...base.outputs import FileKind
from ...games.game import AnyGame
from ...games.observations import new_observer
from ...jit.memory import Array
from .evaluator import MAX_BATCH, PolicyNet

HEADER_KEY = "anyply"
FORMAT_VERSION = 1
MAX_BYTES = 1 << 30
OUTPUTS = "logits", "value", "lead", "deviation", "ownership"  # of ours; some have the first two
_CHECKSUM_KEY = "anyply-crc32"
# Protobuf's bytes for one more entry of the metadata, up to its value of 8 digits.
_CHECKSUM_ENTRY = b"\x72\x18\x0a\x0c" + _CHECKSUM_KEY.encode() + b"\x12\x08"
_NO_RUNTIME = "ONNX Runtime is not installed (pip install onnxruntime, if it has a wheel for you)"
_BATCH = 8  # more is no faster on a processor
_ERRORS_ONLY_AS_EXCEPTIONS = 4  # ONNX Runtime's log level


def runtime() -> Any:
    """ONNX Runtime. Always import it through here: by default it reports its use to its maker."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError:
        raise InputError(_NO_RUNTIME) from None
    return onnxruntime


@functools.cache
def has_runtime() -> bool:
    try:
        return bool(runtime())
    except InputError:
        return False


def with_checksum(content: bytes) -> bytes:
    """ONNX has none of its own, so a damaged net would only play badly."""
    return content + _CHECKSUM_ENTRY + b"%08x" % zlib.crc32(content)


class OnnxModel:
    """Safe for threads, each of which it uses alone. It is sent to workers as its bytes."""

    def __init__(self, content: bytes) -> None:
        checked, has_checksum, _ = content.rpartition(_CHECKSUM_ENTRY)
        if has_checksum and with_checksum(checked) != content:
            raise InputError(
                f"it is damaged; if you have edited it, remove its metadata key {_CHECKSUM_KEY}"
            )
        self.content, onnxruntime = content, runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY_AS_EXCEPTIONS
        with tempfile.TemporaryDirectory() as empty:  # so that a net can read no other file
            options.add_session_config_entry(
                "session.model_external_initializers_file_folder_path", empty
            )
            try:
                self._session = onnxruntime.InferenceSession(
                    content, options, providers=["CPUExecutionProvider"]
                )
            except Exception as error:  # it raises a class for each status
                cause = brief(str(error).rpartition(" : ")[2], 200)
                raise InputError(
                    f"it is no ONNX file that holds all of its weights ({cause})"
                ) from None
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if len(inputs) != 1 or len(outputs) < 2 or not inputs[0].shape:
            raise InputError(
                "a net needs one input, and outputs for the logits and the value; it has"
                f" {len(inputs)} and {len(outputs)}"
            )
        self.header = _header_of(self._session.get_modelmeta().custom_metadata_map)
        self._input, (rows, *self.shape) = inputs[0].name, inputs[0].shape
        names = [it.name for it in outputs]
        self.has_lead = bool(self.header) and tuple(names) == OUTPUTS
        self._outputs = names if self.has_lead else names[:2]
        self._fixed_rows = rows if isinstance(rows, int) and 0 < rows <= MAX_BATCH else None

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxModel, (self.content,)

    def check_input(self, shape: tuple[int, ...]) -> None:
        """It may also take each observation flat."""
        wanted = [int(np.prod(shape))] if len(self.shape) == 1 else list(shape)
        if len(self.shape) != len(wanted) or any(
            isinstance(own, int) and own != size
            for own, size in zip(self.shape, wanted, strict=True)
        ):
            raise InputError(
                f"its input has the shape {self.shape}, but observations {list(shape)}"
            )

    def __call__(self, observations: Array) -> list[Array]:
        count = len(observations)
        if not self._fixed_rows:
            return self._run(observations)
        rows = self._fixed_rows
        padded = np.resize(observations, (count + -count % rows, *observations.shape[1:]))
        parts = [self._run(padded[start : start + rows]) for start in range(0, count, rows)]
        return [np.concatenate(output)[:count] for output in zip(*parts, strict=True)]

    def _run(self, observations: Array) -> list[Array]:
        count = len(observations)
        given = observations.reshape(count, -1) if len(self.shape) == 1 else observations
        logits, values, *more = self._session.run(self._outputs, {self._input: given})
        if logits.size < values.size:
            logits, values = values, logits
        return [logits.reshape(count, -1), values.reshape(-1), *more]


def _header_of(metadata: dict[str, str]) -> dict[str, Any]:
    """Empty for a net that is not ours."""
    if HEADER_KEY not in metadata:
        return {}
    try:
        header: dict[str, Any] = json.loads(metadata[HEADER_KEY])
        is_newer, _ = header["format"] > FORMAT_VERSION, header["game"].lower()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError("its header is damaged") from None
    if is_newer:
        raise InputError(
            f"it is of format {header['format']}, newer than our {FORMAT_VERSION}; upgrade anyply"
        )
    return header


@functools.lru_cache(maxsize=4)
def _model_of(content: bytes) -> OnnxModel:
    """A GUI's each new komi or size loads the evaluator again."""
    return OnnxModel(content)


def net_of(content: bytes, name: str, game: AnyGame) -> PolicyNet:
    with error_context(name):
        model = _model_of(content)
        made_for = model.header.get("game", game.name).partition(":")[0]
        if made_for == game.name:
            model.check_input(new_observer(game).shape)
    traits = {"has_lead": model.has_lead, "is_ours": bool(model.header)}
    return PolicyNet(model, name, made_for, _BATCH, **traits).checked_for(game)


def load_net(path: Path, game: AnyGame) -> PolicyNet:
    with open_regular(path) as stream:
        if os.fstat(stream.fileno()).st_size > MAX_BYTES:
            raise InputError(f"{path}: it is larger than {MAX_BYTES >> 30} GB, which is the limit")
        return net_of(stream.read(), str(path), game)


def net_kind(game: AnyGame) -> FileKind:
    """The nets that we train for this game, for `claim_output`."""

    def verify(path: Path) -> None:
        model = load_net(path, game).model
        if not (isinstance(model, OnnxModel) and model.header):
            raise InputError("it is not from `anyply train alphazero`")

    return FileKind(f"alphazero net for {game.spec}", (".onnx",), verify)
