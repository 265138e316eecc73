"""What a net is told of each group's eyes, against shapes from any beginner's book."""

import numpy as np
import pytest

from anyply import State

OWN_EYELESS, OTHER_EYELESS = 16, 21

# The group of Black's topmost stone, walled in by White.
SHAPES = {
    "no eye": ("XX-O/OOOO", 0),
    "one eye": ("-X-O/XXOO/OOO-", 1),
    "two eyes": ("-X-XO/XXXXO/OOOOO", 2),
    "a false eye on the edge": ("-X-XO/XXOX-/OOOOO", 1),
    "two in a row": ("--XO/XXXO/OOOO", 1),
    "three in a row": ("---XO/XXXXO/OOOOO", 1.5),
    "the same with the vital point taken": ("-O-XO/XXXXO/OOOOO", 1),
    "eight in the corner": ("----XO/----XO/XXXXXO/OOOOOO", 2),
    "an eye each, and a diagonal between them": ("-X-----/XX-----/--XXX--/OOX-XO-/-OXXXO-", 2),
    "the same when it is cut": ("-X-----/XXO----/-OXXX--/OOX-XO-/-OXXXO-", 1),
    "a wall round a living group": ("X-XXXXX/XOOOOOX/XO-O-OX/XOOOOOX/XXXXXXX/O", 0),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_groups_eyes_are_counted(name):
    rows, eyes = SHAPES[name]
    cells = [row.ljust(9, "-") for row in rows.split("/")]
    cells += ["-" * 9] * (9 - len(cells))
    first = "".join(cells).index("X")
    for side, plane in ("X", OWN_EYELESS), ("O", OTHER_EYELESS):
        observation = State.start("go", f"{'/'.join(cells)} {side}").observation()
        assert 2 * (1 - observation[plane].flat[first]) == eyes
        is_black = np.array([*"".join(cells)]) == "X"
        assert not observation[plane].ravel()[~is_black].any()
