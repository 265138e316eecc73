"""examples/breakthrough.py as bitboards, to measure what plain Python costs."""

from anyply import LOSS, U64, Board, Game, bit, lowest

FIRST_ROW, LAST_ROW = U64(0xFF), U64(0xFF << 56)
NOT_LEFT, NOT_RIGHT = U64(0xFEFEFEFEFEFEFEFE), U64(0x7F7F7F7F7F7F7F7F)


def add_moves(out, count, targets, step):
    while targets:
        out[count] = 64 * (lowest(targets) - step) + lowest(targets)
        count += 1
        targets &= targets - 1
    return count


class Breakthrough(Game):
    """A position is the mover's pawns, the opponent's, and the side."""

    max_moves = 48
    board = Board.grid(8, 8, symmetry="mirror", second_view="flipped")

    def start(self):
        return U64(0xFFFF), U64(0xFFFF << 48), 0

    def is_over(self, pos, scratch):
        own, other, side = pos
        return own == 0 or other & (LAST_ROW if side else FIRST_ROW) != 0

    def moves(self, pos, out):
        if self.is_over(pos, out):
            return 0
        own, other, side = pos
        ahead, step = own >> 8 if side else own << 8, -8 if side else 8
        count = add_moves(out, 0, (ahead & NOT_LEFT) >> 1 & ~own, step - 1)
        count = add_moves(out, count, ahead & ~(own | other), step)
        return add_moves(out, count, (ahead & NOT_RIGHT) << 1 & ~own, step + 1)

    def play(self, pos, move):
        own, other, side = pos
        return other & ~bit(move % 64), own ^ bit(move // 64) ^ bit(move % 64), 1 - side

    def outcome(self, pos):
        return LOSS

    def planes(self, pos):
        own, other, side = pos
        return (other, own) if side else (own, other)

    def set_up(self, planes, side):
        return planes[side], planes[1 - side], side

    def move_text(self, pos, move):
        return "".join(self.board.by_bit[cell].name for cell in divmod(move, 64))
