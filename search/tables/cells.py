"""A position's value while its slice is solved, in 32 bits.

From the top: the moves that are not yet known to lose (8 bits), WON or LOST (2), a distance in
plies (11), and the `plies_to_draw` that this distance needs (11). A cell of 0 is closed with no
result: an illegal position or a draw. So is one that still has moves open at the end.

The order is chosen so that `new < cell` holds just when a win improves on the cell.
"""

ONE_MOVE = 1 << 24
LOST, WON = 1 << 22, 2 << 22
_FIELD = (1 << 11) - 1


def new_cell(result: int, distance: int, needs: int) -> int:
    return result | (distance << 11) | needs


def result_of(cell: int) -> int:
    """WON, LOST or 0."""
    return cell & (WON | LOST)


def distance_of(cell: int) -> int:
    return (cell >> 11) & _FIELD


def needs_of(cell: int) -> int:
    return cell & _FIELD


def best_of(one: int, other: int) -> int:
    """The value of a choice between two moves. A loss is sure only if that of each move is."""
    if one >= WON and other >= WON:
        return min(one, other)
    if one >= WON or other >= WON:
        return max(one, other)
    if not one or not other:
        return 0
    return (max(one, other) & ~_FIELD) | max(needs_of(one), needs_of(other))
