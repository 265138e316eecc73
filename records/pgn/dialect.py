"""How one game's kind of PGN differs from another's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

from ...games.game import AnyGame
from ...games.matching import Pattern
from ...games.state import State


class Dialect(ABC):
    game_name: ClassVar[str]
    token_kinds: ClassVar[str]  # a pattern for `tokens`
    winners: ClassVar[Mapping[str, int | None]]  # by result; the first for each is the one written
    required_tags: ClassVar[Mapping[str, str]] = {}  # with their values when unknown
    respelt_tags: ClassVar[Mapping[str, str]] = {}  # its own names for tags of PGN
    joins_marks: ClassVar[bool] = False  # a mark is written as in 32-28?, and not as a NAG
    move_pattern: Callable[[str], Pattern] | None = None  # lets compiled code find most moves

    @abstractmethod
    def first_states(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> list[State]:
        """One for each variant that the tags leave open. The first that fits the moves is read.

        Raises InputError for the tags of an unknown variant.
        """

    def for_game(self, game: AnyGame) -> "Dialect":
        """The dialect that has the results and the set-up tags of this variant."""
        return self

    @abstractmethod
    def setup_tags(self, fen: str | None) -> dict[str, str]:
        """The inverse of `first_states`."""

    def first_number(self, state: State) -> int:
        return 1

    def move_text(self, before: State, after: State) -> str:
        return before.move_text(after.last_move)

    def terminator(self, result: str) -> str:
        return result
