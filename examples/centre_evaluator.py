"""A compiled evaluator for Connect Four: discs nearer the centre score more.

anyply --game examples/connect_four.py --option Evaluator=examples/centre_evaluator.py
"""

from anyply import U64, Evaluator, popcount

COLUMN = U64(0b111111)
COLUMN_VALUES = (0, 10, 25, 40, 25, 10, 0)  # in hundredths of a disc


class Centre(Evaluator):
    def evaluate(self, game, pos):
        own, other, _ = pos
        score = 0
        for column in range(7):
            cells = COLUMN << 7 * column
            score += COLUMN_VALUES[column] * (popcount(own & cells) - popcount(other & cells))
        return score
