"""What `CellGame` accepts, and what `anyply check` says of its faults."""

import re
from pathlib import Path

import numpy as np
import psutil
import pytest

from anyply import DRAW, CellGame, InputError, State, load_game
from anyply.games.checks.conformance import check_game
from anyply.games.checks.perft import Perft
from anyply.games.rules import rules_of
from anyply.jit.call import run_compiled
from support import ROOT, anyply, starting, talk

TEMPLATE = """import numpy as np
from anyply import LOSS, CellGame
TABLE = {1: "two"}

def depth_of(n):
    return 0 if n == 0 else 1 + depth_of(n - 1)

class Mine(CellGame):
    shape = (3, 3)

    def moves(self, cells, side):
        for row in range(3):
            for col in range(3):
                if cells[row, col] == 0:
                    yield row, col

    def play(self, cells, side, move):
        cells[move] = side + 1
        return 1 - side

    def outcome(self, cells, side):
        return LOSS
"""
PLACE = "cells[move] = side + 1"


def written(folder, old, new):
    assert old in TEMPLATE
    (folder / "mine.py").write_text(TEMPLATE.replace(old, new))
    return str(folder / "mine.py")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("    shape = (3, 3)\n", "", "needs a `shape`"),
        ("(3, 3)", "(21, 20)", "420 cells, and the limit is 400"),
        ("(CellGame)", "", r"write `class Mine\(anyply.CellGame\)`"),
        ("def outcome", "def result", r"needs a method outcome\(self, cells, side\)"),
        ("side + 1", "side + 127", r"value 128 does not fit a cell.*mine.py, line 17, in play"),
        ("range(3):\n                if", "range(4):\n                if", "IndexError.*line 14"),
        ("yield row, col", "yield row, col; cells[0, 0] = 5", r"changes the board.*line 11"),
        ("yield row, col", "yield row + 256, col", r"each -256 to 255; \(256, 0\) is not"),
        ("yield row, col", "yield 'a1'", "'a1' is not"),
        ("yield row, col", "yield row, col; yield row, col", "lists a move twice"),
        ("(3, 3)", "(3, 3); max_moves = 8", "too many moves, over 8.*larger `max_moves`"),
        ("return 1 - side", "pass", "must return the side to move next"),
        ("return 1 - side", "return side", "never does"),
        (PLACE, "pass", "does not end within 20,000 plies"),
        ("return LOSS", "return 0.5", "WIN, DRAW, LOSS or a whole number"),
        ("return LOSS", "return cells[0, 0] * 100\n    symmetry = 'all'", "`symmetry` is 'all'"),
        ("(3, 3)", "(3, 3); second_view = 'upside down'", "must be one of none, same, flipped"),
        # What only the compiler refuses.
        (
            PLACE,
            "cells[move] = len({side: 1, 1: 2})",
            r"line 18, in play \(`cells.*`\): a dict.*top of the file",
        ),
        (PLACE, "cells[move] = len(TABLE) + side", "line 18.*`TABLE` holds text.*Use numbers"),
        (PLACE, "cells[move] = depth_of(side + 1)", "line 6, in depth_of.*recursion.*stack"),
        (PLACE, "cells[move] = 1 + cells[0].max(axis=0) % 2", "line 18.*max.*as a loop"),
        (PLACE, "cells[move] = np.full(*(1, 1), dtype=int)[0] + side", r"line 18.*both `\*` and a"),
        (PLACE, "cells[move] = 1 + side if side < 2 else cells[side / 2, 0]", "18.*Divide with"),
        (PLACE, "cells[move if side < 2 else None] = side + 1", "line 18.*may be None"),
        ("yield row, col", "_ = yield from ((row, col),)", "line 15.*`yield from`.*for item in"),
    ],
)
def test_a_fault_is_explained(tmp_path, old, new, fault):
    file = written(tmp_path, old, new)
    with pytest.raises(InputError, match=fault) as raised:
        check_game(load_game(file), positions=20)
    assert "numba" not in str(raised.value).lower()


MANY_FAULTS = """import itertools
import numpy as np
from anyply import LOSS, CellGame
SEEN = {0: 0}

def spread(cells):
    return np.exp(cells * 1.0).sum()  # refused

def never_typed(line):
    return len(dict(enumerate(line)))  # refused

def pair(cells):
    first, *rest = cells[0]  # refused
    yield first

class Mine(CellGame):
    shape = (3, 3)

    def moves(self, cells, side):
        is_odd = ~(side > 0)  # refused
        if spread(cells) > 1e9 or not is_odd:
            return
        for row, col in itertools.product(range(3), range(3)):  # refused
            if cells[row, col] == 0 and never_typed(cells[row]):
                yield row, col

    def play(self, cells, side, move):
        cells[move] = side + 1
        costs = [0, 0]
        costs[side] = 0.5  # refused
        SEEN[0] = 0  # refused
        cells[0, 0] += 0 * sum(pair(cells))
        return 1 - side

    def outcome(self, cells, side):
        label = f"{side}"  # refused
        return LOSS * len(label)

    def evaluate(self, cells, side):
        return 2**-side  # refused
"""


def test_all_the_lines_that_do_not_compile_are_listed_at_once(tmp_path):
    (tmp_path / "mine.py").write_text(MANY_FAULTS)
    with pytest.raises(InputError) as raised:
        check_game(load_game(tmp_path / "mine.py"), positions=20)
    expected = [n for n, line in enumerate(MANY_FAULTS.splitlines(), 1) if "# refused" in line]
    assert list(map(int, re.findall(r"mine.py, line (\d+)", str(raised.value)))) == expected


def test_a_game_that_does_not_compile_plays_after_one_warning(tmp_path):
    file = written(tmp_path, PLACE, "cells[move] = len({side: 1, 1: 2})")
    lines = talk("go depth 2 / position startpos moves a1 / go depth 2", "--game", file)
    (warning,) = starting(lines, "info string")
    assert "playing slowly" in warning and "mine.py, line 18" in warning
    assert len(starting(lines, "bestmove")) == 2
    done = anyply("check", file)
    assert done.returncode == 1 and "still plays" in done.stderr


def uses_a_set(number):
    return 2 + len({number})


def test_a_call_that_does_not_compile_warns_once(caplog, monkeypatch):
    monkeypatch.setenv("ANYPLY_KNOWN_FAILURES", "")
    assert [run_compiled(uses_a_set, 5) for _ in range(2)] == [3, 3]
    (warning,) = caplog.messages
    assert "working slowly" in warning and "in uses_a_set" in warning


def test_compiled_code_checks_indices_values_and_the_number_of_moves(tmp_path):
    lines = """cells[move] = side + 1 + 200 * (cells[2, 2] == 50)
        cells[0, 9 * (cells[2, 2] == 60)] += 0"""
    file = Path(written(tmp_path, PLACE, lines))
    many = "for _ in range(1 + 999 * (cells[2, 2] == 70)): yield row, col"
    file.write_text(file.read_text().replace("yield row, col", many))
    game = load_game(str(file))
    call = rules_of(game).call
    assert call.compile() and call.is_compiled
    for mark, fault in (50, "does not fit a cell.*line 17"), (60, "IndexError.*line 19"):
        state = State.start(game, f"0,0,0/0,0,0/0,0,{mark} 0")
        with pytest.raises(InputError, match=fault):
            state.after("a1")
    with pytest.raises(InputError, match="line 11, in moves"):
        rules_of(game).step(game.position_of(np.array([0] * 8 + [70]), 0))


@pytest.mark.parametrize("text", ["", "1,2 0", "0,0,0/0,0,0/0,0,0 2", "0,0,0/0,0,0/0,0,128 0"])
def test_a_bad_position_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="position"):
        State.start(load_game(written(tmp_path, "", "")), text)


def neighbours(cells, row, col):
    for down, right in (0, 1), (1, 0), (0, -1), (-1, 0):
        if 0 <= row + down < len(cells) and 0 <= col + right < len(cells):
            yield row + down, col + right


class Idioms(CellGame):
    """No game to play, but it uses all that the docs promise."""

    shape: tuple = (4, 4)
    limit: int = 3

    @staticmethod
    def sign(side):
        return -1 if side else 1

    def start(self, cells):
        cells[1, 2] = 100

    def touches(self, cells, row, col):
        work = np.zeros((4, 4), int)
        work[:] = cells * 1000
        return any(work[r, c] == 100_000 for r, c in neighbours(work, row, col))

    def moves(self, cells, side):
        me = self.sign(side)
        if (cells != 0).all() or max(abs(value) for value in cells[-1]) > 1:
            return
        for row, col in np.ndindex(4, 4):
            friends = sum(cells[r, c] == me for r, c in neighbours(cells, row, col))
            if cells[row][col] == 0 and friends < self.limit:
                yield 4 * row + col
        if cells[1, 2] * cells[1, 2] > 9000 and sum(cells[0]) > 0:
            yield -1

    def play(self, cells, side, move):
        if move < 0:
            cells[1, 2] = -90
            return 1 - side
        row, col = divmod(move, 4)
        cells[row, col] = self.sign(side)
        both = (cells[row, col - 1] == 1) + (cells[row - 1, col] == 1)
        return side if both == 2 or self.touches(cells.copy(), row, col) else 1 - side

    def outcome(self, cells, side):
        return 100 * self.sign(side) * cells[2:].sum()


def leaves_in_python(game, pos, depth):
    if not depth:
        return 1
    moves = game.legal_moves(pos)
    return sum(leaves_in_python(game, game.play(pos, move), depth - 1) for move in moves)


def test_everyday_python_gives_the_same_compiled_and_frees_its_arrays():
    game = load_game(Idioms)
    assert game.spec == "idioms:limit=3"
    assert check_game(game, positions=150) >= 150  # which compares compiled and uncompiled
    perft = Perft(game)
    assert perft.call.compile() and perft.call.is_compiled
    assert perft.call(game.start(), 3) == leaves_in_python(game, game.start(), 3)
    before = psutil.Process().memory_info().rss
    assert perft.call(game.start(), 6) > 2_000_000  # 200,000 plays each abandon a generator
    assert psutil.Process().memory_info().rss - before < 10 << 20


def first_of(line, value):
    for index in range(len(line)):
        if line[index] == value:
            return index
    return None


class Habits(CellGame):
    """Masks, axes, defaults, stars, and numpy's functions that use lists. It has no `yield`."""

    shape = (3, 4)

    def moves(self, cells, side):
        return np.flatnonzero(cells == 0)

    def play(self, cells, side, move):
        cells.flat[move] = side + 1
        cells[cells == 2 - side] += 2
        cells[:] = np.where(cells > 2, cells - 2, cells)
        if (cells > 0).all(axis=1).any():
            cells[cells.T.T == 1] = 1 + cells[cells == 1].cumsum() % 2
        for col in reversed(range(1, 4, 2)):
            cells[0, col], cells[1, 0] = cells[1, 0], cells[0, col]
        return 1 - side

    def outcome(self, cells, side):
        digits = 0
        for count in reversed(np.count_nonzero(cells == 1, axis=0)):
            digits = 4 * digits + count
        for weight, line in enumerate(cells, start=1):
            ones = (col for col in range(4) if line[col] == 1)
            digits += weight * next(ones, 5) + next(ones, 7)
            digits += max((-col for col in range(4) if line[col] == 2), default=9)
            if (first := first_of(line, 2)) is not None:
                digits += 13 * first + 1
            point = weight - 1, line[0]
            digits += 11 * ((1, 1) in neighbours(cells, *point)) + (side, *point)[2]
        if side in (0, 1):  # so that it seems able to return None
            return 100 * (digits - cells.sum(axis=-1).max())


def test_everyday_numpy_gives_the_same_compiled():
    assert check_game(load_game(Habits), positions=150) >= 150


class Chase(CellGame):
    """The sides are not alike: only the first player may jump."""

    shape = (9,)

    def moves(self, cells, side):
        for cell in range(9):
            if cells[cell] == 0 and (side == 0 or cells[cell - 1]):
                yield cell + 1

    def play(self, cells, side, move):
        cells[move - 1] = 1 + side
        return 1 - side

    def outcome(self, cells, side):
        return DRAW


def test_unlike_sides_get_inputs_of_their_own():
    game = load_game(Chase)
    assert game.found.view_name == ""
    one, other = (State.start(game, fen) for fen in ("1,2,0,0,0,0,0,0,0 0", "2,1,0,0,0,0,0,0,0 1"))
    assert not (one.inputs() * other.inputs()).any()
    assert game.move_path(one.position, 4) == ("3",)  # its moves count from 1


class Claim(CellGame):
    """Numbered cells belong to nobody, until a side marks them with a value of its own."""

    shape = (6,)

    def start(self, cells):
        cells[:] = 1, 2, 3, 4, 5, 6

    def moves(self, cells, side):
        for cell in range(6):
            if cells[cell] > 0:
                yield cell

    def play(self, cells, side, move):
        cells[move] = -1 - side
        return 1 - side

    def outcome(self, cells, side):
        return DRAW


def test_the_sides_values_are_paired_among_many_others():
    assert load_game(Claim).found.swap == {-1: -2, -2: -1}


def test_check_finds_the_view_that_a_bitboard_game_lacks(tmp_path):
    source = (ROOT / "benchmarks" / "bitboard_breakthrough.py").read_text()
    bare = re.sub(r', (symmetry|second_view)="\w+"', "", source)
    cases = {
        source: ["symmetries: mirrored", "the second player's view: flipped"],
        bare: ["symmetries", "symmetry='mirror'", "second_view='flipped', or"],
        bare.replace("def set_up", "def unused"): ["likely needs second_view"],
    }
    for number, (text, expected) in enumerate(cases.items()):
        (file := tmp_path / f"game{number}.py").write_text(text)
        notes = []
        check_game(load_game(str(file)), positions=200, on_note=notes.append)
        assert all(part in note for part, note in zip(expected, notes, strict=True))
