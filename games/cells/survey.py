"""What a few random games show of a `CellGame`: its values, their owners, and its symmetries.

Stored weights rest on the answer, so for the same rules it must stay the same in every release.
"""

import collections
import itertools
import math
import random
from typing import Any, NamedTuple

import numpy as np

from ...base.errors import InputError
from ...jit.faults import describe_exception, users_faults
from ...jit.memory import Array
from ...jit.packed import unpack_item
from ..board import Permutation
from ..game import WIN
from .layouts import layout_images
from .rules import CellRules, Packed
from .symmetry import Swap, SymmetryTrial, images, swaps_of
from .variables import Change, Roles, likely_roles

_POSITIONS, _FEWEST_GAMES, _MOST_GAMES, _LONGEST_GAME = 1200, 4, 60, 600
_OWNERS_SHARE = 0.8  # of the times that a value appears on a cell
_MOST_EXTRA_CELLS = 4
_DECLARED = {"none": ("same",), "mirror": ("same", "mirrored")}


class Played(NamedTuple):
    """One move of a random game."""

    before: Array
    side: int
    move: Any  # as the game yields it
    after: Array


class CellSurvey(NamedTuple):
    values: list[int]  # that cells have held, apart from 0
    owners: dict[int, int]  # the side that a value belongs to, where there is one
    symmetries: dict[str, Permutation]
    view_name: str  # empty if the sides are not alike
    view: Permutation
    swap: Swap
    mean_margin: float
    doubts: list[str]  # about what the game declares
    roles: Roles
    ranges: list[tuple[int, int]]  # the least and the greatest of each of the variables' numbers


def random_games(rules: CellRules) -> tuple[list[list[Packed]], list[Played]]:
    """The positions of each game, and all the moves."""
    rng, games, played = random.Random(1), list[list[Packed]](), list[Played]()
    while len(games) < _FEWEST_GAMES or (len(played) < _POSITIONS and len(games) < _MOST_GAMES):
        with users_faults(rules.definition):
            positions = [rules.start()]
        games.append(positions)
        while len(positions) < _LONGEST_GAME and (step := _random_step(rules, positions[-1], rng)):
            positions.append(step[0])
            played.append(step[1])
    return games, played


def _random_step(rules: CellRules, pos: Packed, rng: random.Random) -> tuple[Packed, Played] | None:
    """None once the game is over."""
    doing = ""
    try:
        if not (moves := rules.legal_moves(pos)):
            rules.outcome(pos)
            return None
        move = moves[int(rng.random() * len(moves))]
        doing = f" for the move {unpack_item(move, 0)}"
        after = rules.play(pos, move)
    except Exception as error:
        cause = describe_exception(error, [rules.definition])
        where = f"with side {pos[-1]} to move, and these cells:\n{rules.draw(pos)}"
        raise InputError(f"{cause}{doing}\n{where}") from None
    return after, Played(rules.cells_of(pos), pos[-1], unpack_item(move, 0), rules.cells_of(after))


def survey(rules: CellRules, games: list[list[Packed]], played: list[Played]) -> CellSurvey:
    seen = np.unique([rules.cells_of(pos) for positions in games for pos in positions])
    values = seen[seen != 0].tolist() or [1]
    trial = SymmetryTrial(rules, games, rules.cells_of, rules.position_of, rules.numbers_of)
    all_roles = likely_roles(rules.variables, rules.shape, _changes(rules, games, played))
    trial.roles = all_roles[0]
    grid = np.arange(math.prod(rules.shape)).reshape(np.atleast_2d(np.zeros(rules.shape)).shape)
    turns = layout_images(rules.blank.layout) if rules.blank.layout else images(grid)
    doubts = []

    declared = _declared(rules, "symmetry", ["none", "mirror", "all"])
    if declared is None:
        symmetries = trial.symmetries(turns)
    else:
        symmetries = {it: turns[it] for it in _DECLARED.get(declared, turns) if it in turns}
        if not all(map(trial.holds, symmetries.values())):
            doubts.append(f"`symmetry` is '{declared}', but an image has other moves or results")

    views, swaps = turns | _other_views(grid), swaps_of(values, _owners(played, {}))
    declared = _declared(rules, "second_view", ["none", *views])
    for roles in all_roles:
        trial.roles = roles
        if found := trial.view({it: views[it] for it in views if declared in (None, it)}, swaps):
            break
    else:
        roles = all_roles[0]  # people are still shown whose numbers they are
    if declared in views and not found:
        doubts.append(f"`second_view` is '{declared}', but the second player has other moves there")
        found = str(declared), swaps[0]
    name, swap = found or ("", {})

    ends = [last for *_, last in games if rules.is_over(last, None)]
    outcomes = [abs(rules.outcome(pos)) for pos in ends]
    margins = [0 if outcome == WIN else outcome for outcome in outcomes]
    owners, mean = _owners(played, swap), sum(margins) / max(len(margins), 1)
    numbers = [rules.numbers_of(pos) for positions in games for pos in positions]
    ranges = [(min(column), max(column)) for column in zip(*numbers, strict=True)]
    view = views[name or "same"]
    return CellSurvey(values, owners, symmetries, name, view, swap, mean, doubts, roles, ranges)


def _changes(rules: CellRules, games: list[list[Packed]], played: list[Played]) -> list[Change]:
    pairs = [pair for positions in games for pair in itertools.pairwise(positions)]
    return [
        Change(it.side, {*np.flatnonzero(it.before != it.after)}, *map(rules.numbers_of, pair))
        for it, pair in zip(played, pairs, strict=True)
    ]


def _declared(rules: CellRules, name: str, choices: list[str]) -> str | None:
    value: str | None = getattr(rules.definition, name)
    if value is not None and value not in choices:
        raise InputError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}")
    return value


def _other_views(grid: Array) -> dict[str, Permutation]:
    """Where each side has its own half of the cells, perhaps with a few more after them."""
    found = {}
    for extra, order in itertools.product(range(_MOST_EXTRA_CELLS + 1), (1, -1)):
        cells, rest = np.split(grid.ravel(), [max(grid.size - extra, 0)])
        if len(cells) % 2 == 0:
            name = f"halves swapped, but for the last {extra}" if extra else "halves swapped"
            image = np.r_[np.roll(cells, len(cells) // 2), rest[::order]]
            if order < 0 and extra > 1:
                name += ", reversed"
            found[name] = tuple(image.tolist())
    return found


def _owners(played: list[Played], swap: Swap) -> dict[int, int]:
    """A value belongs to the side whose moves put it on the board."""
    made: collections.Counter[tuple[int, int]] = collections.Counter()
    for before, side, _, after in played:
        made.update((value, side) for value in after[before != after].tolist() if value)
    owners = {
        value: side
        for (value, side), count in made.items()
        if count >= _OWNERS_SHARE * (count + made[value, 1 - side])
    }
    for value, other in swap.items():
        first, second = ((made[it, 0] - made[it, 1], it > 0, -it) for it in (value, other))
        owners[value] = 1 if first < second else 0
    return owners
