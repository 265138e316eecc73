"""The patterns of the `regression` evaluator. On 8x8 they are 46 with their symmetric images."""

_GROUPS = {
    8: (
        "a1 b1 c1 a2 b2 c2 a3 b3 c3",  # a corner's block
        "a1 b1 c1 d1 e1 a2 b2 c2 d2 e2",  # two rows from a corner
        "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2",  # an edge with its X-squares
        "a2 b2 c2 d2 e2 f2 g2 h2",
        "a3 b3 c3 d3 e3 f3 g3 h3",
        "a4 b4 c4 d4 e4 f4 g4 h4",
        "a1 b2 c3 d4 e5 f6 g7 h8",
        "b1 c2 d3 e4 f5 g6 h7",
        "c1 d2 e3 f4 g5 h6",
        "d1 e2 f3 g4 h5",
        "e1 f2 g3 h4",
    ),
    6: (
        "a1 b1 c1 a2 b2 c2 a3 b3 c3",
        "a1 b1 c1 d1 e1 f1 b2 e2",
        "a2 b2 c2 d2 e2 f2",
        "a3 b3 c3 d3 e3 f3",
        "a1 b2 c3 d4 e5 f6",
        "b1 c2 d3 e4 f5",
        "c1 d2 e3 f4",
    ),
    4: ("a1 b1 c1 d1 a2 b2 c2 d2", "a1 b2 c3 d4"),
}

PATTERNS = {size: tuple(tuple(it.split()) for it in groups) for size, groups in _GROUPS.items()}
