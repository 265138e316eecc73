"""An Othello evaluator whose weights are wrong on purpose, for bench_tuning.py to repair."""

from anyply import U64, Evaluator, popcount

CORNERS = U64(0x8100000000000081)
X_SQUARES = U64(0x0042000000004200)
C_SQUARES = U64(0x4281000000008142)
EDGES = U64(0x3C0081818181003C)


def lead(own, other, squares):
    return popcount(own & squares) - popcount(other & squares)


class Terms(Evaluator):
    corner: int = 0
    x_square: int = 100
    c_square: int = 100
    edge: float = -50.0

    def evaluate(self, game, pos):
        planes, side = game.planes(pos), game.side(pos)
        own, other = planes[side], planes[1 - side]
        score = 10 * (popcount(own) - popcount(other)) + self.corner * lead(own, other, CORNERS)
        score += self.x_square * lead(own, other, X_SQUARES)
        score += self.c_square * lead(own, other, C_SQUARES)
        return score + int(self.edge * lead(own, other, EDGES))
