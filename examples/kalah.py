"""Kalah, with six pits of four seeds: `anyply play --game examples/kalah.py`.

Cells 0 to 5 are the first player's pits and 6 its store; 7 to 13 are the second player's.
"""

from anyply import CellGame


class Kalah(CellGame):
    shape = (14,)
    sides = ("south", "north")
    goal_text = "Gather more seeds in your store, which is on your right."

    def start(self, cells):
        cells[0:6] = cells[7:13] = 4

    def moves(self, cells, side):
        if cells[0:6].sum() and cells[7:13].sum():
            for pit in range(7 * side, 7 * side + 6):
                if cells[pit]:
                    yield pit

    def play(self, cells, side, pit):
        store, other_store = 6 + 7 * side, 13 - 7 * side
        seeds, cells[pit] = cells[pit], 0
        while seeds:
            pit = (pit + 1) % 14
            if pit != other_store:
                cells[pit] += 1
                seeds -= 1
        if store - 6 <= pit < store and cells[pit] == 1 and cells[12 - pit]:
            cells[store] += 1 + cells[12 - pit]
            cells[pit] = cells[12 - pit] = 0
        south, north = cells[0:6].sum(), cells[7:13].sum()
        if not south or not north:  # it is over, and each side keeps the seeds in its pits
            cells[6] += south
            cells[13] += north
            cells[0:6] = cells[7:13] = 0
        return side if pit == store else 1 - side  # the store gives an extra turn

    def outcome(self, cells, side):
        lead = cells[:7].sum() - cells[7:].sum()
        return 100 * (-lead if side else lead)
