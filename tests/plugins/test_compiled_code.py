"""A user's code means compiled what it means in Python, and its errors name its lines."""

import functools
import random

import numpy as np
import pytest

import anyply as package
from anyply import LOSS, CellGame, Evaluator, Game, InputError, Limits, Player, State, load_game
from support import anyply, starting, talk

pytestmark = pytest.mark.usefixtures("optimised")

HEAP = """import os, random, secrets, time
import numpy as np
from anyply import LOSS, WIN, Evaluator, Game
TAKES = np.array([1, 2, 3])
RNG = np.random.default_rng()

class Heap(Game):
    stones: int = 12

    def start(self):
        return self.stones, 0

    def moves(self, pos, out):
        for index in range(min(pos[0], 3)):
            out[index] = TAKES[index]
        return min(pos[0], 3)

    def play(self, pos, move):
        return pos[0] - move, 1 - pos[1]

    def outcome(self, pos):
        return LOSS
"""
TAKE = "pos[0] - move"


def written(folder, old="", new="", name="heap.py"):
    assert old in HEAP
    (folder / name).write_text(HEAP.replace(old, new))
    return str(folder / name)


def leaves(state, depth):
    return sum(leaves(state.play(it), depth - 1) for it in state.legal_moves) if depth else 1


def prepared(options):
    """A player whose code has compiled."""
    warnings = []
    player = Player(options, warnings.append)
    player.prepare()
    assert not warnings
    return player


class Nim(CellGame):
    shape = (1,)
    stones: int = 18
    most = 2

    def __post_init__(self):
        self.most = 4

    def start(self, cells):
        cells[0] = self.stones

    def moves(self, cells, side):
        for index in range(min(cells[0], self.most)):
            yield index + 1

    def play(self, cells, side, count):
        cells[0] -= count
        return 1 - side

    def outcome(self, cells, side):
        return LOSS


def test_a_game_is_compiled_with_the_attributes_of_its_instance():
    game = Nim()
    assert leaves(State.start(prepared(game).game), 3) == 4**3
    vars(game)["most"] = 3
    assert leaves(State.start(prepared(game).game), 3) == 3**3


class Weighted(Evaluator):
    weights = np.zeros(2, np.int64)
    bonus = 0
    scale: int = 1

    def __post_init__(self):
        self.weights = np.array([100, 7])
        self.scale *= 10

    def evaluate(self, game, pos):
        return self.scale * int(self.weights[0]) + self.bonus


def test_the_search_sees_the_attributes_of_an_evaluator():
    evaluator = Weighted()
    evaluator.bonus = 5
    player = prepared({"Game": "tictactoe", "Evaluator": evaluator})
    start = State.start("tictactoe")
    assert player.evaluate(start) == 1005
    assert player.think(start, Limits(depth=1)).score.value == -1005


STEP = 1


class Changing(Game):
    most = 2

    def start(self):
        return 9, 0

    def moves(self, pos, out):
        for index in range(min(pos[0], self.most)):
            out[index] = index + STEP
        return min(pos[0], self.most)

    def play(self, pos, move):
        return pos[0] - move, 1 - pos[1]

    def outcome(self, pos):
        return LOSS


def test_an_attribute_that_is_set_after_compiling_is_not_missed():
    game = prepared(Changing()).game
    assert State.start(game).legal_moves == [1, 2]
    game.most = 3
    assert State.start(game).legal_moves == [1, 2, 3]


def test_nor_is_a_global_as_in_a_notebook(monkeypatch):
    game = prepared(Changing()).game
    monkeypatch.setitem(globals(), "STEP", 2)
    assert State.start(game).legal_moves == [2, 3]


class Faulty(Evaluator):
    """It fails in a way of its own once so many marks are on the board."""

    fault: int = 0
    table = np.arange(3)

    def evaluate(self, game, pos):
        crosses, noughts = game.planes(pos)
        left = 3 - package.popcount(crosses | noughts)
        if self.fault == 0:
            return 100 // left
        if self.fault == 1:
            return self.table[3 - left]
        if left:
            return 1.5
        return np.inf if self.fault == 2 else None


LINE = Faulty.evaluate.__code__.co_firstlineno


@pytest.mark.parametrize("options", [{}, {"Threads": 3}, {"Search": "mcts", "Threads": 2}])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (0, f"ZeroDivisionError.*test_compiled_code.py, line {LINE + 4}, in evaluate"),
        (1, f"IndexError.*test_compiled_code.py, line {LINE + 6}, in evaluate"),
        (2, f"returned inf .test_compiled_code.py, line {LINE}, in evaluate"),
        (3, f"returned None .test_compiled_code.py, line {LINE}, in evaluate"),
    ],
)
def test_an_error_in_a_compiled_evaluator_names_its_line(fault, message, options):
    player = prepared({"Game": "tictactoe", "Evaluator": Faulty(fault), **options})
    with pytest.raises(InputError, match=message):
        player.think(State.start("tictactoe"), Limits(nodes=5000))


@pytest.mark.parametrize("concurrency", [1, 2])
def test_such_an_error_ends_a_match_or_self_play(concurrency, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1" if concurrency == 2 else "0")
    raises = functools.partial(pytest.raises, InputError, match=f"line {LINE + 4}, in evaluate")
    engines = [{"option.Evaluator": Faulty(), "depth": 3}] * 2
    with raises():
        package.match("tictactoe", engines, 2, concurrency=concurrency, openings="none")
    with raises():
        package.selfplay("tictactoe", games=4, evaluator=Faulty(), concurrency=concurrency)


@pytest.mark.parametrize("uncompiled", ["0", "1"])
def test_the_engine_names_a_bad_index_in_a_game(tmp_path, uncompiled):
    file = written(tmp_path, "TAKES[index]", "TAKES[index + 3 * (pos[0] == 7)]")
    env = {"ANYPLY_BOUNDS_CHECK": "0", "ANYPLY_UNCOMPILED": uncompiled}
    lines = talk("perft 4 / go depth 4", "--game", file, env=env)
    errors = starting(lines, "info string")
    assert len(errors) == 2 and not starting(lines, "nodes")
    assert all("IndexError" in it and "(heap.py, line 15, in moves)" in it for it in errors)


class Straying(Changing):
    """One of its results leaves its range once few stones are left."""

    fault: int = 0
    value: int = 0
    few = 6

    def wrong(self, fault, pos, right):
        return self.value if self.fault == fault and pos[0] < self.few else right

    def moves(self, pos, out):
        out[0], out[1] = 1, self.wrong(4, pos, 2)
        return self.wrong(0, pos, min(pos[0], 2))

    def captures(self, pos, out):
        return self.wrong(1, pos, 0)

    def play(self, pos, move):
        return pos[0] - min(abs(move), pos[0]), self.wrong(2, pos, 1 - pos[1])


class StrayingMethods(Straying):
    def side(self, pos):
        return self.wrong(3, pos, pos[1])

    @staticmethod
    def move_key(move):
        return move


@pytest.mark.parametrize("uncompiled", [False, True])
@pytest.mark.parametrize(
    ("kind", "fault", "value", "message", "method"),
    [
        (Straying, 0, 257, "moves.. must return how many.*not 257; max_moves is 256", "moves"),
        (Straying, 0, -1, "moves.. must return how many.*not -1", "moves"),
        (Straying, 1, 9999, "captures.. must return how many.*not 9999", "captures"),
        (Straying, 2, -1, "side to move is -1, but must be 0 or 1", "play"),
        (Straying, 4, -2, "move_key.. must be from 0 to 16383, not -2", "moves"),
        (StrayingMethods, 3, 2, "side to move is 2, but must be 0 or 1", "side"),
        (StrayingMethods, 4, 1 << 14, "move_key.. must be from 0 to 16383, not 16384", "move_key"),
    ],
)
def test_a_result_out_of_range_names_its_method(kind, fault, value, message, method, uncompiled):
    line = getattr(kind, method).__code__.co_firstlineno
    game = kind(fault, value)
    player = prepared(game)
    if uncompiled:
        game.few = 7  # an assignment, after which Python plays
    with pytest.raises(InputError, match=f"{message}.*code.py, line {line}, in {method}"):
        player.think(State.start(game), Limits(depth=4))


def test_an_evaluator_that_uses_the_package_by_name_compiles(tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "import anyply\nCENTRE = anyply.U64(16)\nclass Mine(anyply.Evaluator):\n"
        "    def evaluate(self, game, pos):\n"
        "        return -anyply.popcount(game.planes(pos)[0] & CENTRE)\n"
    )
    player = prepared({"Game": "tictactoe", "Evaluator": file})
    start = State.start("tictactoe")
    assert start.move_text(player.think(start, Limits(depth=1)).move) == "b2"


def test_an_unchecked_game_reads_past_its_row(tmp_path):
    file = tmp_path / "heap.py"
    source = HEAP.replace("np.array([1, 2, 3])", "np.array([[1, 2], [3, 0]])")
    file.write_text(
        source.replace("TAKES[index]", "TAKES[0, index if pos[0] < 9 else index % 2]")
        + "    unchecked = True\n"
    )
    lines = talk("perft 1", "--game", file, env={"ANYPLY_BOUNDS_CHECK": "0"})
    assert "disagree on moves()" in starting(lines, "info string")[0]  # as only Python fails


def test_code_that_differs_when_compiled_plays_as_python_and_the_verdict_is_kept(tmp_path):
    wrapping = "pos[0] - move * ((int(move) + 2**62) * 4 > 2**62)"
    file = written(tmp_path, TAKE, wrapping)
    env = {"ANYPLY_CACHE": str(tmp_path / "cache")}
    for _ in range(2):
        lines = talk("perft 12", "--game", file, env=env)
        (warning,) = starting(lines, "info string")
        assert "heap.py, line 18, in play" in warning and "disagree" in warning
        assert "nodes: 1" in lines
    done = anyply("check", file, env=env)
    assert done.returncode == 1 and "disagree on play()" in done.stderr


class Wrapping(Evaluator):
    def evaluate(self, game, pos):
        return 100 if (game.side(pos) + 1) << 62 << 2 else 0


def test_an_evaluator_that_differs_when_compiled_plays_as_python():
    warnings = []
    player = Player({"Game": "tictactoe", "Evaluator": Wrapping}, warnings.append)
    assert player.think(State.start("tictactoe"), Limits(depth=1)).score.value == -100
    assert "disagree on evaluate()" in warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (TAKE, "pos[0] - random.randint(1, move)", 19),
        (TAKE, "pos[0] - int(RNG.integers(1, move + 1))", 19),
        (TAKE, "pos[0] - move + (np.random.random() < 1e-9)", 19),
        (TAKE, "pos[0] - 1 - secrets.randbelow(move)", 19),
        (TAKE, "pos[0] - 1 - os.urandom(1)[0] % move", 19),
        (TAKE, "pos[0] - 1 - hash(str(time.perf_counter())) % move", 18),
        (TAKE, "pos[0] - int(np.random.default_rng().integers(1, move + 1))", 18),
        ("self.stones, 0", "random.Random().randint(9, 99), 0", 10),
        ("return LOSS", "return random.SystemRandom().choice((WIN, LOSS))", 21),
    ],
)
def test_a_game_of_chance_is_refused(tmp_path, old, new, line):
    with pytest.raises(InputError, match=f"chance are not supported.*heap.py, line {line},"):
        load_game(written(tmp_path, old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("np.array([1, 2, 3])", "np.random.randint(1, 10**6, 3)"),
        ("= 12", "= 12\n    def __post_init__(self): self.stones += random.randrange(10**6) % 300"),
    ],
)
def test_a_game_that_is_dealt_as_it_loads_is_refused(tmp_path, old, new):
    random.seed(1)
    with pytest.raises(InputError, match="chance are not supported"):
        load_game(written(tmp_path, old, new))


def test_an_error_at_the_end_of_a_game_names_its_line(tmp_path):
    for new, fault in ("return 1 // pos[0]", "Zero.*line 22"), ("pass", "NoneType.*line 21"):
        with pytest.raises(InputError, match=fault):
            State.start(written(tmp_path, "return LOSS", new)).after("3 3 3 3").describe_result()


class Pig(Nim):
    def play(self, cells, side, count):
        cells[0] -= random.randint(1, count)
        return 1 - side


@pytest.mark.parametrize(
    "use",
    [
        State.start,
        Player,
        package.selfplay,
        lambda game: package.match(game, ["depth=1"] * 2, 2),
    ],
)
def test_the_library_refuses_a_game_of_chance(use):
    for game in Pig, Pig():
        with pytest.raises(InputError, match="chance are not supported"):
            use(game)


def test_random_keys_for_a_hash_are_no_chance(tmp_path):
    keys = "= 12\n    KEYS = RNG.integers(0, 2**60, 99)\n    hash = lambda it, pos: it.KEYS[pos[0]]"
    assert State.start(written(tmp_path, "= 12", keys)).legal_moves == [1, 2, 3]


def test_what_is_seeded_is_no_chance(tmp_path):
    file = written(tmp_path, "self.stones, 0", "random.Random(1).randint(9, 99), 0")
    assert State.start(file).position == (26, 0)
