"""Gradient steps. The net that plays is a moving average of the one that is fitted."""

import copy
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ....base.errors import InputError
from ....jit.memory import Array
from .network import ConvolutionalNet, NetShape, Prediction
from .window import Targets

_TRUNK_RATE, _HEAD_RATE = 0.015, 0.006
_QUICK_STEPS, _LEAST_RATE = 2000, 0.35  # after so many, the rates fall with the root of the steps
_MOMENTUM, _WEIGHT_DECAY = 0.9, 0.03
_WARM_UP_STEPS = 30
_AVERAGED_SHARE, _MOST_AVERAGED = 0.05, 400  # of the steps so far; and in steps
_RESULT_SHARE = 0.4  # of the value's target. The rest is the search's outlook, which is less noisy
_OWNERSHIP_WEIGHT, _LEAD_WEIGHT = 3.0, 0.5
_ORTHOGONALISING_STEPS = 7
# A channel's mean may lie so many deviations below 0 at no cost, as seen in so many rows.
_FREE_DEVIATIONS, _DYING_ROWS, _DYING_WEIGHT = 1.5, 16, 0.03
_ILLEGAL = -1e4  # a logit


class Losses(NamedTuple):
    policy: float  # the divergence of the net's from the search's, in nats
    value: float  # the mean square error against the results, on a scale from 0 to 1


class NetFitter:
    def __init__(self, shape: NetShape, seed: int) -> None:
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        # Half as fast again where the processor has it, and many times slower elsewhere.
        has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
        self._is_coarse = self._device == "cpu" and has_bfloat16
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            self.average = ConvolutionalNet(shape).requires_grad_(False)
        self._net = copy.deepcopy(self.average).requires_grad_().to(self._device)
        self._net.to(memory_format=torch.channels_last)
        self._dying_costs: list[Tensor] = []
        for block in self._net.blocks:
            block.get_submodule("first").register_forward_hook(self._note_dying_channels)
        named = dict(self._net.named_parameters())
        self._trunk = [
            named.pop(it) for it in list(named) if it.endswith(("first.weight", "second.weight"))
        ]
        self._momentum = torch.zeros_like(torch.stack(self._trunk)).flatten(2)
        self._adam = torch.optim.AdamW(named.values(), weight_decay=0.01)
        self.steps, self._steps_here = 0, 0

    def arrays(self) -> dict[str, Array]:
        return {name: it.numpy().copy() for name, it in self.average.state_dict().items()}

    def load(self, arrays: Mapping[str, Array], steps: int) -> None:
        """Of a net with no more blocks. A head that has another shape is left as it is."""
        own = self.average.state_dict()
        fitting = {
            name: it for name, it in arrays.items() if name in own and own[name].shape == it.shape
        }
        missing = {name for name in arrays.keys() - fitting.keys() if "head" not in name}
        if missing or not arrays or not all(np.isfinite(it).all() for it in fitting.values()):
            raise InputError("its weights do not fit this net")
        self.steps = steps
        for net in self.average, self._net:
            net.load_state_dict(
                {name: torch.tensor(it) for name, it in fitting.items()}, strict=False
            )

    def measure(self, targets: Targets) -> Losses:
        with torch.no_grad():
            return self._loss(targets)[1]

    def step(self, targets: Targets, rate: float) -> Losses:
        """`rate` is a share of the full learning rates."""
        self.steps, self._steps_here = self.steps + 1, self._steps_here + 1
        rate *= min(self._steps_here / _WARM_UP_STEPS, 1)
        rate *= min(max(math.sqrt(_QUICK_STEPS / self.steps), _LEAST_RATE), 1)
        loss, losses = self._loss(targets)
        self._net.zero_grad()
        (loss + _DYING_WEIGHT * torch.stack(self._dying_costs).sum()).backward()
        torch.nn.utils.clip_grad_norm_(self._net.parameters(), 5)
        self._adam.param_groups[0]["lr"] = rate * _HEAD_RATE
        self._adam.step()
        with torch.no_grad():
            self._step_trunk(rate * _TRUNK_RATE)
            share = 1 / min(1 + _AVERAGED_SHARE * self.steps, _MOST_AVERAGED)
            for mean, weights in zip(
                self.average.parameters(), self._net.parameters(), strict=True
            ):
                mean.lerp_(weights.cpu(), share)
        return losses

    def _note_dying_channels(self, _layer: object, _inputs: object, outputs: Tensor) -> None:
        """An added block does harm at first, so without this cost all its ReLUs would die."""
        seen = outputs[:_DYING_ROWS].float()
        depths = -seen.mean((0, 2, 3)) / (seen.detach().std((0, 2, 3)) + 1e-3)
        self._dying_costs.append((depths - _FREE_DEVIATIONS).relu().square().sum())

    def _step_trunk(self, rate: float) -> None:
        """Muon: each layer's step has equal singular values, which learns more from each game.

        PyTorch's own takes no convolutions, and works in bfloat16 on every processor.
        """
        gradients = torch.stack([it.grad for it in self._trunk if it.grad is not None]).flatten(2)
        self._momentum.lerp_(gradients, 1 - _MOMENTUM)
        steps = gradients.lerp(self._momentum, _MOMENTUM)
        steps /= steps.norm(dim=(1, 2), keepdim=True) + 1e-12
        for _ in range(_ORTHOGONALISING_STEPS):  # Newton-Schulz, of the fifth order
            square = steps @ steps.mT
            steps = (15 * steps + (3 * square @ square - 10 * square) @ steps) / 8
        for weights, step in zip(self._trunk, steps, strict=True):
            weights.mul_(1 - rate * _WEIGHT_DECAY).sub_(step.view(weights.shape), alpha=rate)

    def _loss(self, targets: Targets) -> tuple[Tensor, Losses]:
        wanted = Targets._make(torch.from_numpy(it).to(self._device) for it in targets)
        observations = wanted.observations.to(memory_format=torch.channels_last)
        self._dying_costs.clear()
        found: Prediction = self._net(observations, self._is_coarse)
        logits = found.logits.masked_fill(~wanted.is_legal, _ILLEGAL)
        policy = functional.kl_div(logits.log_softmax(1), wanted.policies, reduction="batchmean")
        loss, outlooks = policy, wanted.outlooks
        if found.ownership_logits is not None:
            loss = loss + _OWNERSHIP_WEIGHT * _tanh_loss(found.ownership_logits, wanted.owners)
        if found.lead is not None and found.spread is not None:
            scale = math.sqrt(wanted.owners.shape[1])
            error = functional.huber_loss(found.lead / scale, outlooks / scale, delta=0.5)
            loss, outlooks = loss + _LEAD_WEIGHT * error, (outlooks / found.spread.detach()).tanh()
        loss = loss + _tanh_loss(found.value_logit, outlooks.lerp(wanted.results, _RESULT_SHARE))
        value = ((found.value_logit.detach().tanh() - wanted.results) / 2).square().mean()
        return loss, Losses(policy.item(), value.item())


def _tanh_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy, for targets from -1 to 1."""
    return functional.binary_cross_entropy_with_logits(2 * logits, (1 + targets) / 2)
