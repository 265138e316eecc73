"""Checks what a `CellGame`'s class declares, and gives it as the constants of its rules."""

import dataclasses
import math
import numbers
import typing
from collections.abc import Mapping
from typing import Any

from ...base.errors import InputError
from ...jit.faults import place_of, users_faults
from ...jit.struct import is_users
from ..board import EDGES, Board, Look
from .layouts import layout_board
from .notation import blank_board
from .rules import takes
from .variables import declared_variables

_MAX_CELLS, _MOST_MOVES = 400, 100_000
_LOOKS = typing.get_args(Look)
_REQUIRED = "moves", "play", "outcome"
_MAY_OMIT_VARIABLES = "draw", "start", "move_text"  # these are not compiled
_PARAMETERS = {
    "moves": ["cells", "side"],
    "play": ["cells", "side", "move"],
    "outcome": ["cells", "side"],
    "evaluate": ["cells", "side"],
    "draw": ["cells", "side"],
    "start": ["cells"],
    "move_text": ["move"],
}


def constants_of(definition: Any) -> dict[str, Any]:
    name = type(definition).__name__
    with users_faults():  # any of these may be a property
        layout, shape = getattr(definition, "layout", None), getattr(definition, "shape", None)
        lines, declared = list(definition.layout_lines), definition.variables
    variables = declared_variables(declared if isinstance(declared, Mapping) else {})
    layout = layout if isinstance(layout, Mapping) else None
    shape = _shape(name, shape, layout)
    if not _is_positive(definition.max_moves) or definition.max_moves > _MOST_MOVES:
        raise InputError(f"the `max_moves` of {name} must be from 1 to {_MOST_MOVES:,}")
    if lines and not layout:
        raise InputError(f"{name} has `layout_lines`, but no `layout` in place of its `shape`")
    _check_parameters(definition, ["v"] if variables.names else [])
    return {
        "__module__": __name__,
        "name": definition.name,
        "sides": tuple(definition.sides),
        "shape": shape,
        "empty": (0,) * math.ceil(math.prod(shape) / 8),
        "variables": variables,
        "blank": _styled(layout_board(layout, lines) if layout else blank_board(shape), definition),
        "max_moves": int(definition.max_moves),
    }


def _shape(name: str, shape: Any, layout: Mapping[Any, Any] | None) -> tuple[int, ...]:
    shape = (shape,) if isinstance(shape, numbers.Integral) else shape
    if layout:
        if shape not in (None, (len(layout),)):
            raise InputError(f"{name} has a `layout`, which makes its cells flat; take out `shape`")
        shape = (len(layout),)
    if not (isinstance(shape, tuple | list) and shape and all(map(_is_positive, shape))):
        raise InputError(
            f"{name} needs a `shape`, such as `shape = (8, 8)`, or a `layout`, such as"
            ' `layout = {"a1": (0, 0), "d1": (3, 0)}`'
        )
    if math.prod(shape) > _MAX_CELLS:
        raise InputError(f"{name} has {math.prod(shape):,} cells, and the limit is {_MAX_CELLS}")
    return tuple(map(int, shape))


def _is_positive(number: object) -> bool:
    return isinstance(number, numbers.Integral) and int(number) > 0


def _styled(board: Board, definition: Any) -> Board:
    name, look, owners = type(definition).__name__, definition.look, definition.edge_owners
    if look not in _LOOKS:
        raise InputError(f"the `look` of {name} must be one of {', '.join(_LOOKS)}")
    if not isinstance(owners, Mapping) or not all(
        edge in EDGES and side in (0, 1) for edge, side in owners.items()
    ):
        raise InputError(f"the `edge_owners` of {name} must give some of {EDGES} a side, 0 or 1")
    if owners and board.layout:
        raise InputError(f"{name} has a `layout`, which has no edges for its `edge_owners`")
    if look == "plain" and board.layout and board.layout.lines:
        look = "lines"
    return dataclasses.replace(board, look=look, edge_owners=tuple(owners.items()))


def _check_parameters(definition: Any, last: list[str]) -> None:
    for name, first in _PARAMETERS.items():
        wanted, place = [*first, *last], place_of(definition, name)
        counts = [len(wanted), len(first)] if name in _MAY_OMIT_VARIABLES else [len(wanted)]
        written = f"{name}(self, {', '.join(wanted)})"
        if place and not any(takes(getattr(definition, name), count) for count in counts):
            raise InputError(f"write `def {written}` ({place})")
        if name in _REQUIRED and not is_users(getattr(type(definition), name)):
            raise InputError(f"{type(definition).__name__} needs a method {written}")
