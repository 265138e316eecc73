"""How one game's kind of PGN differs from another's."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from ...game import AnyGame
from ...state import Result, State
from ..record import NO_REASON, Record


class Dialect(ABC):
    game_name: ClassVar[str]
    token_kinds: ClassVar[str]  # a pattern for `tokens`
    winners: Mapping[str, int | None]  # by result; the first for each is the one written
    other_points: Mapping[
        str, int | None
    ] = {}  # the `winners` on a scale that is not the usual one
    required_tags: ClassVar[Mapping[str, str]] = {}  # with their values when unknown
    respelt_tags: ClassVar[Mapping[str, str]] = {}  # its own names for tags of PGN
    joins_marks: ClassVar[bool] = False  # a mark is written as in 32-28?, and not as a NAG

    @abstractmethod
    def first_states(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> list[State]:
        """One for each variant that the tags leave open. The first that fits the moves is read.

        Raises InputError for the tags of an unknown variant.
        """

    def variant_of(self, game: AnyGame, tags: Mapping[str, str]) -> AnyGame | None:
        """A variant with the right colour on the first side, unless only the moves can tell."""
        return game

    def for_file(self, first_games: Iterable[tuple[Mapping[str, str], list[str]]]) -> "Dialect":
        """The dialect of a file whose first games have these tags and moves, and no variant."""
        return self

    def for_game(self, game: AnyGame) -> "Dialect":
        """The dialect that has the results of this variant, and takes it for granted."""
        return self

    def setup_tags(self, game: AnyGame, fen: str | None) -> dict[str, str]:
        """The inverse of `first_states`."""
        return {"FEN": fen} if fen else {}

    def joined(self, earlier: str, later: str) -> str | None:
        """The one move that two words in a row make up, if they do."""
        return None

    def respelled(self, tags: Mapping[str, str], first_move: str, moves: list[str]) -> list[str]:
        """The moves of a line in the game's own notation."""
        return moves

    def result_of(self, text: str) -> Result | None:
        return Result(self.winners[text], NO_REASON) if text in self.winners else None

    def warning(self, record: Record, variants: Sequence[State]) -> str:
        """For a record that fits several variants, each given by its last state."""
        return ""

    def first_number(self, state: State) -> int:
        return 1

    def move_text(self, before: State, after: State) -> str:
        return after.last_move_text

    def terminator(self, result: str) -> str:
        return result
