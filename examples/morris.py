"""Nine Men's Morris: `anyply play --game examples/morris.py`.

The sides place their nine men, and then move them along the lines; a side with three men may fly.
Three in a line are a mill, which takes a man. A side with two men, or with no move, loses.
"""

from anyply import DRAW, LOSS, CellGame

NAMES = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1"
POINTS = NAMES.split()
ROWS = [[p for p in POINTS if p[1] == rank] for rank in "1234567"]
COLUMNS = [[p for p in POINTS if p[0] == file] for file in "abcdefg"]
LINES = [line[n : n + 3] for line in ROWS + COLUMNS for n in range(0, len(line), 3)]

MILLS = [tuple(POINTS.index(name) for name in line) for line in LINES]
MILLS_THROUGH = [[mill for mill in MILLS if point in mill] for point in range(24)]
NEIGHBOURS = [
    [p for mill in mills for p in mill if abs(mill.index(p) - mill.index(point)) == 1]
    for point, mills in enumerate(MILLS_THROUGH)
]
NONE = -1  # the origin of a man from the hand, and what most moves take
QUIET_LIMIT = 100  # plies in which no man is placed or taken


def makes_mill(cells, point, man, origin=NONE):
    """Whether a man that comes to `point` from `origin` stands in a mill."""
    for mill in MILLS_THROUGH[point]:
        if origin not in mill and all(p == point or cells[p] == man for p in mill):
            return True
    return False


def takeable(cells, man):
    """A man in a mill may be taken only if all are in mills."""
    men = [p for p in range(24) if cells[p] == man]
    return [p for p in men if not makes_mill(cells, p, man)] or men


class Morris(CellGame):
    sides = ("white", "black")
    goal_text = "Three in a line take a man. Leave the other side two men, or no move."
    layout = {name: ("abcdefg".index(name[0]), int(name[1])) for name in POINTS}
    layout_lines = LINES
    variables = {"in_hand": [9, 9], "quiet_plies": 0}

    def men(self, cells, side, v):
        return v.in_hand[side] + sum(cell == side + 1 for cell in cells)

    def steps(self, cells, side, v):
        men = self.men(cells, side, v)
        if men < 3:
            return
        for to in range(24):
            if cells[to] != 0:
                continue
            if v.in_hand[side]:
                yield NONE, to
                continue
            for origin in range(24) if men == 3 else NEIGHBOURS[to]:
                if cells[origin] == side + 1:
                    yield origin, to

    def moves(self, cells, side, v):
        if v.quiet_plies >= QUIET_LIMIT:
            return
        for origin, to in self.steps(cells, side, v):
            victims = takeable(cells, 2 - side) if makes_mill(cells, to, side + 1, origin) else ()
            for taken in victims or (NONE,):
                yield origin, to, taken

    def play(self, cells, side, move, v):
        origin, to, taken = move
        if origin == NONE:
            v.in_hand[side] -= 1
        else:
            cells[origin] = 0
        cells[to] = side + 1
        if taken != NONE:
            cells[taken] = 0
        v.quiet_plies = v.quiet_plies + 1 if origin != NONE and taken == NONE else 0
        return 1 - side

    def outcome(self, cells, side, v):
        can_move = any(True for _ in self.steps(cells, side, v))
        return DRAW if can_move else LOSS

    def evaluate(self, cells, side, v):
        """Men, and the free points next to them."""
        score = 100 * (self.men(cells, side, v) - self.men(cells, 1 - side, v))
        for point in range(24):
            if cells[point] != 0:
                free = sum(cells[p] == 0 for p in NEIGHBOURS[point])
                score += 5 * free if cells[point] == side + 1 else -5 * free
        return score
