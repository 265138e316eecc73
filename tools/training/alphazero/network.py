"""The net: residual blocks, and heads for the policy, the value and the ownership.

No weight depends on the board's size. It has no batch normalisation, so a file's weights are all
that training needs.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....games.game import AnyGame
from ....games.observations import POINTS_SCALE, new_observer

_KEY_CHANNELS = 16  # in which an origin and a target are compared
_HIDDEN = 64
_POOLING_INTERVAL = 3  # blocks


class NetShape(NamedTuple):
    planes: int
    cells: int  # these three as for `Actions`
    variants: int
    others: int
    has_owners: bool
    counts_points: bool
    blocks: int
    channels: int

    @classmethod
    def of(cls, game: AnyGame, blocks: int, channels: int) -> "NetShape":
        observer = new_observer(game)
        actions, reader = observer.actions, observer.actions.reader
        heads = reader.cells, reader.variants, len(actions.others), observer.has_owners
        return cls(observer.shape[0], *heads, observer.counts_points, blocks, channels)


class Prediction(NamedTuple):
    logits: Tensor
    value_logit: Tensor  # the value is its tanh
    ownership_logits: Tensor | None = None  # likewise
    lead: Tensor | None = None
    spread: Tensor | None = None  # the lead that makes a value logit of 1


class ResidualBlock(nn.Module):
    """It starts by changing next to nothing, so that more blocks can be added to a trained net."""

    def __init__(self, channels: int, pools: bool) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))
        nn.init.kaiming_normal_(self.first.weight)
        self.whole_board = nn.Linear(channels, channels) if pools else None
        with torch.no_grad():
            for layer in filter(None, [self.second, self.whole_board]):
                for weights in layer.parameters():
                    weights *= 0.01

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.first(x).relu_()
        change = self.second(hidden)
        if self.whole_board:  # added to `x` in 8 bits, it would round the same way at every point
            change = change + self.whole_board(hidden.mean((2, 3)))[:, :, None, None]
        return (x + change).relu_()


class ConvolutionalNet(nn.Module):
    def __init__(self, shape: NetShape) -> None:
        super().__init__()
        self.shape, channels = shape, shape.channels
        self.stem = nn.Conv2d(shape.planes, channels, 3, padding=1)
        seen = torch.ones(shape.planes, 1, 1)
        if shape.counts_points:
            seen[-1] = 0  # that plane is only added to the lead, so the net serves for any komi
        self.seen_planes = nn.Buffer(seen, persistent=False)
        self.blocks = nn.Sequential(
            *(ResidualBlock(channels, it % _POOLING_INTERVAL == 1) for it in range(shape.blocks))
        )
        by_cells = 0, shape.variants, (shape.variants + 1) * _KEY_CHANNELS
        self.cell_head = nn.Conv2d(channels, 1 + by_cells[shape.cells], 1)  # first the ownership
        unplaced = shape.others + (0 if shape.cells else shape.variants)
        self.hidden = nn.Linear(2 * channels + 1, _HIDDEN)
        self.board_head = nn.Linear(_HIDDEN, 2 + unplaced)  # first the value and the spread
        with torch.no_grad():
            self.board_head.weight *= 0.1
            self.cell_head.weight[0] = self.cell_head.bias[0] = 0

    def forward(self, observations: Tensor, is_coarse: bool = False) -> Prediction:
        """With `is_coarse`, the blocks work in bfloat16."""
        stem = self.stem.weight * self.seen_planes
        trunk = functional.conv2d(observations, stem, self.stem.bias, padding=1).relu_()
        with torch.autocast(trunk.device.type, torch.bfloat16, enabled=is_coarse):
            trunk = self.blocks(trunk.bfloat16() if is_coarse else trunk).float()
        by_cell = self.cell_head(trunk).flatten(2)
        ownership = by_cell[:, 0].tanh()
        doubt = 1 - ownership * ownership
        pooled = torch.cat([trunk.mean((2, 3)), trunk.amax((2, 3)), doubt.mean(1, keepdim=True)], 1)
        by_board = self.board_head(self.hidden(pooled).relu())
        logits = torch.cat([*self._placed_logits(by_cell[:, 1:]), by_board[:, 2:]], 1)
        if not self.shape.counts_points:
            return Prediction(
                logits, by_board[:, 0], by_cell[:, 0] if self.shape.has_owners else None
            )
        # Both the lead's error and its spread grow with the root of the points still in doubt.
        scale = (doubt.sum(1) + 1).sqrt()
        lead = ownership.sum(1) + POINTS_SCALE * observations[:, -1, 0, 0] + scale * by_board[:, 0]
        spread = 2 * scale * functional.softplus(by_board[:, 1] + 1) + 0.2
        return Prediction(logits, lead / spread, by_cell[:, 0], lead, spread)

    def _placed_logits(self, by_cell: Tensor) -> list[Tensor]:
        if self.shape.cells == 0:
            return []
        if self.shape.cells == 1:
            return [by_cell.flatten(1)]
        targets, origins = by_cell[:, :_KEY_CHANNELS], by_cell[:, _KEY_CHANNELS:]
        origins = origins.reshape(origins.shape[0], self.shape.variants, _KEY_CHANNELS, -1)
        pairs = origins.transpose(2, 3).flatten(1, 2) @ targets
        return [pairs.flatten(1) / math.sqrt(_KEY_CHANNELS)]
