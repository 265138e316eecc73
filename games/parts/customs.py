"""An optional part of a game: what its players call it, and what they settle before they begin."""

from typing import ClassVar


class Customs:
    # The names of the game's usual forms, each with the parameters that make it.
    titles: ClassVar[dict[str, dict[str, object]]] = {}
    # The parameters that players choose for each game, with the names of any usual values.
    usual_parameters: ClassVar[dict[str, dict[str, str]]] = {}

    def customary_values(self) -> dict[str, object]:
        """The values that some parameters have by custom, given the others."""
        return {}

    def has_handicap(self) -> bool:
        """If so, the players keep their sides in a rematch."""
        return False
