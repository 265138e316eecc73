"""Writes a net as an ONNX file, and reads its weights back.

Its convolutions have 8-bit weights, which run about twice as fast. The weights as they were fitted
lie beside them, unused, so that a training can start from the file.
"""

import copy
import io
import json
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from ....evaluators.policy_net.onnx_file import (
    FORMAT_VERSION,
    HEADER_KEY,
    OUTPUTS,
    runtime,
    with_checksum,
)
from ....jit.memory import Array
from .network import ConvolutionalNet

_FITTED = "fitted/"
_DEVIATION = 0.9  # of a logistic distribution, over the lead that makes a value logit of 1
_LEVELS = 64  # of a weight, on each side of 0, as ONNX Runtime rounds them with `reduce_range`
_DAMPING = 0.003  # of the inputs' mean square, for those that the samples seldom show


class _ForPlay(nn.Module):
    def __init__(self, net: ConvolutionalNet) -> None:
        super().__init__()
        self.net = net

    def forward(self, observations: Tensor) -> tuple[Tensor, ...]:
        logits, value_logit, ownership_logits, lead, spread = self.net(observations)
        if lead is None:
            return logits, value_logit.tanh()
        return logits, value_logit.tanh(), lead, _DEVIATION * spread, ownership_logits.tanh()


def onnx_bytes(net: ConvolutionalNet, samples: list[Array], header: dict[str, Any]) -> bytes:
    """`samples` are batches of observations, which show the range of each layer's outputs."""
    model = _quantised(_exported(_with_rounded_stem(net, samples), samples[0][:2]), samples)
    for name, weights in net.state_dict().items():
        model.graph.initializer.append(numpy_helper.from_array(weights.numpy(), _FITTED + name))
    header = {"format": FORMAT_VERSION, "shape": net.shape._asdict()} | header
    onnx.helper.set_model_props(model, {HEADER_KEY: json.dumps(header)})
    return with_checksum(model.SerializeToString())


def fitted_weights(content: bytes) -> dict[str, Array]:
    return {
        it.name.removeprefix(_FITTED): numpy_helper.to_array(it)
        for it in onnx.load_model_from_string(content).graph.initializer
        if it.name.startswith(_FITTED) and it.data_location == onnx.TensorProto.DEFAULT
    }


def _with_rounded_stem(net: ConvolutionalNet, samples: list[Array]) -> ConvolutionalNet:
    """Each weight's rounding is made up for by those that are rounded later, as in GPTQ.

    Planes are alike over wide areas, so plain rounding errs alike there, and misses Go's lead on
    19x19 by several points.
    """
    seen = [torch.from_numpy(it) * net.seen_planes for it in samples]
    patches = torch.cat([functional.unfold(it, 3, padding=1).mT.flatten(0, 1) for it in seen])
    products = (patches.T @ patches).double()
    products += _DAMPING * (products.diagonal().mean() + 1) * torch.eye(len(products))
    spreading = torch.linalg.cholesky(products.inverse(), upper=True)
    given = (net.stem.weight * net.seen_planes).flatten(1).double()
    largest = given.abs().amax(1)
    weights, step = given.clone(), largest / _LEVELS
    for index, row in enumerate(spreading):
        rounded = (weights[:, index] / step).round().clamp(-_LEVELS, _LEVELS) * step
        # The largest sets the step when the file is made, so it must stay.
        rounded = given[:, index].where(given[:, index].abs() == largest, rounded)
        weights -= torch.outer(weights[:, index] - rounded, row / row[index])
    net = copy.deepcopy(net)
    net.stem.weight.copy_(weights.view(net.stem.weight.shape))
    return net


def _exported(net: ConvolutionalNet, observations: Array) -> onnx.ModelProto:
    stream, outputs = io.BytesIO(), list(OUTPUTS if net.shape.counts_points else OUTPUTS[:2])
    axes = {name: {0: "batch"} for name in outputs}
    axes["observations"] = {0: "batch", 2: "rows", 3: "columns"}
    for name in {"logits", "ownership"}.intersection(outputs):
        axes[name][1] = f"{name}_size"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that the tracing exporter is old: it is 100 times as fast
        torch.onnx.export(
            _ForPlay(net),
            (torch.from_numpy(observations),),
            stream,
            dynamo=False,
            opset_version=17,
            input_names=["observations"],
            output_names=outputs,
            dynamic_axes=axes,
        )
    return onnx.load_model_from_string(stream.getvalue())


def _quantised(model: onnx.ModelProto, samples: list[Array]) -> onnx.ModelProto:
    runtime()
    from onnxruntime import quantization

    class SampleReader(quantization.CalibrationDataReader):
        batches = iter(samples)

        def get_next(self) -> dict[str, Array] | None:
            return None if (batch := next(self.batches, None)) is None else {"observations": batch}

    in_trunk = ("/net/Conv", "/net/Relu", "/net/blocks/")
    trunk = [
        node.name
        for node in model.graph.node
        if node.name.startswith(in_trunk) and node.op_type in ("Conv", "Add", "Relu")
    ]
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)  # it gives advice through the root logger
    try:
        with tempfile.TemporaryDirectory() as folder:
            given, made = Path(folder, "given.onnx"), Path(folder, "made.onnx")
            onnx.save(model, given)
            quantization.quantize_static(
                given,
                made,
                SampleReader(),
                quant_format=quantization.QuantFormat.QOperator,
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # or sums would saturate on processors without VNNI
                op_types_to_quantize=["Conv", "Add", "Relu"],
                nodes_to_quantize=trunk,
            )
            return onnx.load(made)
    finally:
        logging.disable(level)
