"""Games in plain Python: a position is a numpy array of small integers, and the side to move.

Reading order: this file, `declarations`, `rules` (as those of a `Game`), `survey` (what random
games show), `notation` and `adapter`.
"""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from ...jit.fingerprint import current_key
from ...jit.memory import Array
from ..game import AnyGame, GameDefinition

# These are ours only if they hold a dict, so `layout: str = "daisy"` is a parameter.
_MAY_BE_PARAMETERS = {"layout", "variables"}

_adapters: dict[tuple[object, ...], AnyGame] = {}


class CellGame(GameDefinition):
    """Subclass this. The fields, all with defaults, are the game's parameters.

    It may also have `evaluate(self, cells, side)`, which is then its default evaluator, and
    `draw(self, cells, side)`, which gives the board as text.
    """

    shape: ClassVar[tuple[int, ...]]
    # In place of `shape`, for a flat board: each cell's name and its (x, y), with y upward.
    layout: ClassVar[Mapping[str, tuple[float, float]]]
    layout_lines: ClassVar[Sequence[Sequence[str]]] = ()  # drawn between the cells that they name
    # Each one's name and start value. Every method then gets them last, as attributes of `v`.
    variables: ClassVar[Mapping[str, Any]] = {}
    max_moves: ClassVar[int] = 1000  # in any one position
    # Found by trial, unless given as for a `Board`. "none" declares that there is none.
    symmetry: ClassVar[str | None] = None
    second_view: ClassVar[str | None] = None
    # For people only.
    look: ClassVar[str] = "plain"  # as for a `Board`
    edge_owners: ClassVar[
        Mapping[str, int]
    ] = {}  # such as {"top": 0}, which gets that side's colour
    goal_text: ClassVar[str] = ""  # how to win, in a sentence

    def __init_subclass__(cls) -> None:
        # An annotation alone does not make a constant, such as `shape: tuple`, a parameter.
        constants = {"name", "extra_planes", *CellGame.__annotations__} - _MAY_BE_PARAMETERS
        cls.__annotations__ = {
            name: kind
            for name, kind in cls.__annotations__.items()
            if name not in constants and isinstance(getattr(cls, name, 0), bool | int | float | str)
        }
        super().__init_subclass__()

    def start(self, cells: Array) -> None:
        """Set up `cells`, which are all 0. A cell holds -128 to 127. Side 0 moves first."""

    def moves(self, cells: Array, side: int) -> Iterable[Any]:
        """Yield or list the moves, and none once it is over: integers, or tuples of up to 6."""
        raise NotImplementedError

    def play(self, cells: Array, side: int, move: Any) -> int:
        """Change `cells`, and return the side to move next: `side` again for an extra turn."""
        raise NotImplementedError

    def outcome(self, cells: Array, side: int) -> int:
        """For `side`, which has no moves: WIN, DRAW, LOSS or a margin in hundredths."""
        raise NotImplementedError

    def move_text(self, move: Any) -> str | None:
        """The move's name, in one word; None for the default."""
        return None

    def as_game(self) -> AnyGame:
        from .adapter import adapt

        key = type(self), self.spec, current_key(self)
        if key not in _adapters:
            _adapters[key] = adapt(copy.copy(self))  # the user may change theirs
        return _adapters[key]
