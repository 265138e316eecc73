"""Hex, with no swap rule: `anyply play --game examples/hex.py`, or `examples/hex.py:size=9`."""

import numpy as np

from anyply import LOSS, CellGame

NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


def joins_top_to_bottom(cells, stone):
    """A flood fill, which starts from the row above the board."""
    size = len(cells)
    seen = np.zeros((size, size), np.bool_)
    stack = np.empty((size * size + size, 2), np.int64)
    for col in range(size):
        stack[col] = -1, col
    count = size
    while count:
        count -= 1
        row, col = stack[count]
        if row == size - 1:
            return True
        for down, right in NEIGHBOURS:
            r, c = row + down, col + right
            if 0 <= r < size and 0 <= c < size and cells[r, c] == stone and not seen[r, c]:
                seen[r, c] = True
                stack[count] = r, c
                count += 1
    return False


class Hex(CellGame):
    size: int = 7
    sides = ("black", "white")
    look = "hex"
    edge_owners = {"top": 0, "bottom": 0, "left": 1, "right": 1}
    goal_text = "Black joins the top to the bottom, and White the left to the right."

    @property
    def shape(self):
        return self.size, self.size

    def moves(self, cells, side):
        # Only the side that has just moved can have won.
        if joins_top_to_bottom(cells, 1) if side else joins_top_to_bottom(cells.T, 2):
            return
        for row in range(self.size):
            for col in range(self.size):
                if cells[row, col] == 0:
                    yield row, col

    def play(self, cells, side, move):
        cells[move] = side + 1
        return 1 - side

    def outcome(self, cells, side):
        return LOSS
