"""What a game may say about the NNUE that suits it. The default serves any board."""

from typing import NamedTuple


class NetInputs(NamedTuple):
    units: int = 128  # for each player's view
    uses_patterns: bool = False  # the contents of each of the game's patterns are an input too
    # King buckets: each view is mirrored so that its player's piece of this kind is on the left.
    king: str = ""
