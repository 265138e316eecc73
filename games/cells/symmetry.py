"""Finds a game's symmetries, and the second player's view, by trying them on random games.

A symmetry moves the cells. A view also swaps the sides and their pieces. One holds if it leaves
each sampled position with as many moves, the same outcome, and the image of the move played.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...jit.memory import Array, zeros
from ..board import Permutation
from ..game import AnyGame, Position
from .variables import Roles

Swap = dict[int, int]  # of cells' values; those that are not listed stay

_MOVES_TO_TRY = 1200  # in all the positions of a trial
_MOST_ENDS = 24
_FEW_VALUES = 5  # up to so many, every way to pair them is tried


class Sample(NamedTuple):
    cells: Array
    side: int
    numbers: Sequence[int]  # of the game's variables
    moves: int  # how many
    outcome: int
    next_cells: Array = None  # if the move is to be tried
    next_side: int = 0
    next_numbers: Sequence[int] = ()


class SymmetryTrial:
    """`read` gives a position's cells as a flat array, and `numbers` its variables' integers.

    `write` makes a position of cells, a side and such numbers, which turn as `roles` says.
    """

    def __init__(
        self,
        game: AnyGame,
        games: Sequence[Sequence[Position]],
        read: Callable[[Position], Array],
        write: Callable[[Array, int, Sequence[int]], Position],
        numbers: Callable[[Position], Sequence[int]] = lambda _: (),
    ) -> None:
        self._game, self._read, self._write, self._numbers = game, read, write, numbers
        self.roles = Roles()
        self._out = zeros(game.max_moves)
        # Ends come first: a wrong candidate often passes in all other positions, as in Hex.
        ends = [pos for positions in games for pos in positions[-2:]][-2 * _MOST_ENDS :]
        found = [self._sample(pos, None) for pos in ends]
        budget = _MOVES_TO_TRY
        for before, after in self._varied_moves(games):
            found.append(self._sample(before, after))
            budget -= max(found[-1].moves, 10)
            if budget <= 0:
                break
        # A position that `write` cannot give back, as for a right to castle, shows nothing.
        same = tuple(range(len(found[0].cells)))
        self._samples = [sample for sample in found if self._passes([sample], same, None)]

    def _sample(self, pos: Position, after: Position) -> Sample:
        game, count = self._game, self._game.moves(pos, self._out)
        outcome = 0 if count else int(game.outcome(pos))
        sample = Sample(self._read(pos), game.side(pos), self._numbers(pos), count, outcome)
        if not after:
            return sample
        return sample._replace(
            next_cells=self._read(after),
            next_side=game.side(after),
            next_numbers=self._numbers(after),
        )

    def _varied_moves(self, games: Sequence[Sequence[Position]]) -> Iterator[tuple[Position, ...]]:
        """Moves of each kind in turn, so that rare ones, such as promotions, are tried too."""
        kinds: dict[object, list[tuple[Position, ...]]] = {}
        for positions in games:
            rows = itertools.pairwise(map(self._read, positions))
            for pair, (old, new) in zip(itertools.pairwise(positions), rows, strict=True):
                differs = old != new
                changes = frozenset(zip(old[differs].tolist(), new[differs].tolist(), strict=True))
                kinds.setdefault((changes, *map(self._game.side, pair)), []).append(pair)
        spread = [
            [pairs[index] for index in np.argsort(np.arange(len(pairs)) * 0.618034 % 1)]
            for pairs in kinds.values()
        ]
        return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*spread)))

    def holds(self, image: Permutation, swap: Swap | None = None) -> bool:
        """With a `swap`, even an empty one, it is tried as the second player's view."""
        return bool(self._samples) and self._passes(self._samples, image, swap)

    def _passes(self, samples: Iterable[Sample], image: Permutation, swap: Swap | None) -> bool:
        game, out, sources = self._game, self._out, np.argsort(image)
        values = np.arange(256).astype(np.int8).astype(int)  # so that a negative value indexes it
        values[list(swap or {})] = list((swap or {}).values())
        turn = 0 if swap is None else 1
        turned = functools.partial(self.roles.turned, image=image, swaps_sides=swap is not None)
        try:
            for sample in samples:
                numbers = turned(sample.numbers)
                pos = self._write(values[sample.cells[sources]], sample.side ^ turn, numbers)
                count = game.moves(pos, out)
                if count != sample.moves or (not count and game.outcome(pos) != sample.outcome):
                    return False
                if sample.next_cells is not None and not any(
                    game.side(after) == (sample.next_side ^ turn)
                    and (self._read(after) == values[sample.next_cells[sources]]).all()
                    and list(self._numbers(after)) == turned(sample.next_numbers)
                    for after in (game.play(pos, move) for move in out[:count].tolist())
                ):
                    return False
        except Exception:  # the rules need not cope with a position that cannot arise
            return False
        return True

    def symmetries(self, candidates: dict[str, Permutation]) -> dict[str, Permutation]:
        """Those that hold. The first candidate is the identity."""
        same, *others = candidates.items()
        found = dict([same, *(item for item in others if self.holds(item[1]))])
        products = {tuple(a[cell] for cell in b) for a in found.values() for b in found.values()}
        return found if len(products) == len(found) else dict([same])

    def view(
        self, candidates: dict[str, Permutation], swaps: Sequence[Swap]
    ) -> tuple[str, Swap] | None:
        """The first that holds, of the candidates that undo themselves."""
        for name, image in candidates.items():
            if all(image[place] == cell for cell, place in enumerate(image)):
                for swap in swaps:
                    if self.holds(image, swap):
                        return name, swap
        return None


def images(grid: Array) -> dict[str, Permutation]:
    """The ways to turn the last two axes of `grid`, which has each cell's index, or -1 for none."""
    turned = {
        "same": grid,
        "flipped": np.flip(grid, -2),
        "rotated": np.flip(grid, (-2, -1)),
        "mirrored": np.flip(grid, -1),
    }
    if grid.shape[-2] == grid.shape[-1]:
        across = np.swapaxes(grid, -2, -1)
        turned |= {
            "transposed": across,
            "transposed and rotated": np.flip(across, (-2, -1)),
            "turned left": np.flip(across, -2),
            "turned right": np.flip(across, -1),
        }
    found: dict[Permutation, str] = {}
    for name, image in turned.items():
        if ((image < 0) == (grid < 0)).all():
            found.setdefault(tuple(grid[grid >= 0][np.argsort(image[image >= 0])].tolist()), name)
    return {name: image for image, name in found.items()}


def swaps_of(values: Sequence[int], owners: dict[int, int]) -> list[Swap]:
    """The likely ways in which the sides' pieces pair up, with the fullest first."""
    half = len(values) // 2
    owned = [sorted((it for it in owners if owners[it] == side), key=abs) for side in (0, 1)]
    pairings: Iterable[Iterable[tuple[int, ...]]] = [
        [(value, -value) for value in values if value > 0 and -value in values],
        [(value, value + 1) for value in values if value % 2 and value + 1 in values],
        zip(values[:half], values[-half:], strict=False),
        zip(*owned, strict=False),
        [(1, 2)] if {1, 2} <= set(values) else [],
        [(1, -1)] if {1, -1} <= set(values) else [],
        [],
    ]
    if len(values) <= _FEW_VALUES:
        pairings = (
            zip(order[: 2 * pairs : 2], order[1 : 2 * pairs : 2], strict=True)
            for pairs in range(half, -1, -1)
            for order in itertools.permutations(values)
        )
    swaps = ({a: b for pair in pairs for a, b in (pair, pair[::-1])} for pairs in pairings)
    return list({frozenset(swap.items()): swap for swap in swaps}.values())
