"""Chess960's start positions, by Scharnagl's numbers. The usual one is 518."""

from itertools import combinations

COUNT = 960

_KNIGHT_PLACES = list(combinations(range(5), 2))


def start_fen(number: int) -> str:
    """The number's digits place the bishops, the queen and the knights. R K R fill the rest."""
    number, light_bishop = divmod(number, 4)
    number, dark_bishop = divmod(number, 4)
    number, queen = divmod(number, 6)
    pieces = list("rkr")
    for place in _KNIGHT_PLACES[number]:
        pieces.insert(place, "n")
    pieces.insert(queen, "q")
    for file in sorted((2 * light_bishop + 1, 2 * dark_bishop)):
        pieces.insert(file, "b")
    row = "".join(pieces)
    return f"{row}/pppppppp/8/8/8/8/PPPPPPPP/{row.upper()} w KQkq - 0 1"
