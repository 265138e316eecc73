"""A student's script, with no `__main__` guard: `experiment.py [CLUSTER]`.

Its games and its evaluator are its own classes, which the workers cannot import.
"""

import sys

import numpy as np

import anyply

workers = {"cluster": sys.argv[1]} if sys.argv[1:] else {"concurrency": 2}
print("started")


class Nim(anyply.Game):
    """Take one or two of ten stones. To leave a multiple of three wins."""

    board = anyply.Board.grid(10, 1)

    def start(self):
        return 10, 0

    def moves(self, pos, out):
        out[0], out[1] = 1, 2
        return min(pos[0], 2)

    def play(self, pos, move):
        return pos[0] - move, 1 - pos[1]

    def outcome(self, pos):
        return anyply.LOSS

    def move_text(self, pos, move):
        return str(move)

    def planes(self, pos):
        heap = anyply.U64(1 << pos[0] >> 1)
        return (anyply.U64(0), heap) if pos[1] else (heap, anyply.U64(0))


class Modulo(anyply.Evaluator):
    def evaluate(self, game, pos):
        return LEAD if pos[0] % 3 else -LEAD


def first_players_score(evaluator, game=Nim):
    engines = [{"depth": 1, "option.Evaluator": evaluator}, "depth=10"]
    return anyply.match(game, engines, 4, openings="none", **workers).score


# Against perfect play, one wins only as the first player, and only with the right rule.
for LEAD in 100, -100:
    print(f"with a lead of {LEAD}: {first_players_score(Modulo())}")

LEAD = 100
data = anyply.selfplay(Nim, 12, nodes=3, evaluator=Modulo, seed=1, **workers)
here = anyply.selfplay(Nim, 12, nodes=3, evaluator=Modulo, seed=1, concurrency=1)
print(f"the same games: {data.moves.tolist() == here.moves.tolist()}")
rule = [100 if stones % 3 else -100 for stones in range(1, 11)] + [0] * 10
print(f"as a net: {first_players_score(anyply.net_evaluator(Nim, rule, 0))}")


class Heap(anyply.CellGame):
    """The same game, with a cell for each stone."""

    shape = (10,)

    def start(self, cells):
        cells[:] = 1

    def moves(self, cells, side):
        for count in range(1, min(cells.sum(), 2) + 1):  # noqa: UP028 - it would not compile
            yield count

    def play(self, cells, side, move):
        cells[cells.sum() - move :] = 0
        return 1 - side

    def outcome(self, cells, side):
        return anyply.LOSS


print(f"on cells: {anyply.selfplay(Heap, 4, nodes=3, seed=1, **workers).games} games")
start = anyply.State.start(Heap)
states = [*start.after("1 " * 9).history(), *start.after("2 " + "1 " * 7).history()]
rule = [100 if state.fen[:-1].count("1") % 3 else -100 for state in states]
weights = np.linalg.lstsq([state.inputs() for state in states], rule)[0]
print(f"fitted: {first_players_score(anyply.net_evaluator(Heap, weights, 0), Heap)}")
