"""Connect Four as a plug-in: `anyply play --game examples/connect_four.py`."""

from anyply import DRAW, LOSS, U64, Board, Game, InputError, bit, lowest

# A column is 7 bits from the bottom up. Its top bit stays empty, so that no line wraps around.
BOTTOM = U64(sum(1 << 7 * column for column in range(7)))
CELLS = BOTTOM * 0b111111


def has_four(discs):
    for step in (1, 6, 7, 8):  # up, down-right, right, up-right
        pairs = discs & discs >> step
        if pairs & pairs >> 2 * step:
            return True
    return False


class ConnectFour(Game):
    """A position is the mover's discs, the opponent's, and the side. A move is a cell's bit."""

    sides = ("red", "yellow")
    max_moves = 7
    board = Board.grid(7, 6, upward=True, bit=lambda col, row: 7 * col + row, symmetry="mirror")

    def start(self):
        return U64(0), U64(0), 0

    def moves(self, pos, out):
        own, other, _ = pos
        if has_four(other):
            return 0
        landing = ((own | other) + BOTTOM) & CELLS  # the carry stops on top of each pile
        count = 0
        while landing:
            out[count] = lowest(landing)
            count += 1
            landing &= landing - 1
        return count

    def play(self, pos, move):
        own, other, side = pos
        return other, own | bit(move), 1 - side

    def outcome(self, pos):
        return LOSS if has_four(pos[1]) else DRAW

    def ending(self, pos):
        return "four in a row" if has_four(pos[1]) else "the board is full"

    def planes(self, pos):
        own, other, side = pos
        return (other, own) if side else (own, other)

    def set_up(self, planes, side):
        discs = planes[0] | planes[1]
        if (discs + BOTTOM) & discs:
            raise InputError("a disc floats above an empty cell")
        if has_four(planes[side]):
            raise InputError("the side to move has won already")
        return planes[side], planes[1 - side], side
