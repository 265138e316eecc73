"""Breakthrough: `anyply play --game examples/breakthrough.py`.

A pawn steps forward, straight or diagonally, and captures diagonally. The first to reach the far
row wins, and a side with no pawns loses.
"""

from anyply import LOSS, CellGame


class Breakthrough(CellGame):
    shape = (8, 8)

    def start(self, cells):
        cells[:2], cells[6:] = 1, 2

    def moves(self, cells, side):
        for col in range(8):
            if cells[0, col] == 2 or cells[7, col] == 1:
                return
        me, step = side + 1, -1 if side else 1
        for row in range(8):
            for col in range(8):
                if cells[row, col] != me:
                    continue
                for to in (col - 1, col, col + 1):
                    if 0 <= to < 8:
                        target = cells[row + step, to]
                        if target == 0 or (to != col and target != me):
                            yield row, col, row + step, to

    def play(self, cells, side, move):
        row, col, to_row, to_col = move
        cells[to_row, to_col], cells[row, col] = cells[row, col], 0
        return 1 - side

    def outcome(self, cells, side):
        return LOSS
