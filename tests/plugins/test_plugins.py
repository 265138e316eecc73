import re

import pytest

import anyply as package
from anyply import InputError, State, load_game
from anyply.games.checks.conformance import check_game
from support import ROOT, anyply, starting, talk

EXAMPLES = ROOT / "examples"
FOUR = EXAMPLES / "connect_four.py"
EVALUATOR = """
import random
import anyply

class Mine(anyply.Evaluator):
    def evaluate(self, game, pos):
        return {}
"""


def changed(folder, old, new):
    text = FOUR.read_text()
    assert old in text
    (folder / "mine.py").write_text(text.replace(old, new))
    return str(folder / "mine.py")


def test_every_public_name_exists_and_is_documented():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    for name in package.__all__:
        assert getattr(package, name) is not None
        assert re.search(f"`{name}[`(]", page)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})


def test_connect_four_has_the_published_counts_and_refuses_bad_positions():
    assert "nodes: 5673234" in talk("perft 8", "--game", FOUR)
    with pytest.raises(InputError, match="floats"):
        State.start(load_game(str(FOUR)), "-" * 7 + "X" + "-" * 34 + " O")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("(Game):", "(__import__('typing').NamedTuple):", r"\(anyply.Game\)` in place of Named"),
        ("(Game):", ":", r"write `class ConnectFour\(anyply.Game\)`"),
        ("max_moves = 7", "width: int", "`width` of ConnectFour needs a default"),
        ("max_moves = 7", "max_moves = = 7", "SyntaxError.*line 22"),
        ("max_moves = 7", "max_moves = seven", "NameError.*line 22"),
        ("max_moves = 7", "raise SystemExit(3)", "SystemExit.*line 22"),
        ("max_moves = 7", "max_moves = 6", r"in moves\); is max_moves \(6\) too small"),
        ("max_moves = 7", "name = 'four in a row'", "must be one word"),
        ("def outcome", "def result", r"needs a method outcome\(self, pos\)\nafter the moves"),
        ("U64(0), U64(0), 0", "[0] * 42, 0", "flat tuple of integers"),
        ("        return count\n", "", "must return how many moves it wrote to `out`, not None"),
        ("out[count] = lowest(landing)", "out[count] = 0", "lists a move twice"),
        ("move), 1 - side", "move), side", "must hand the turn over"),
        ("move), 1 - side", "move), -1", "must be 0 or 1"),
        ("move), 1 - side", "move)", r"play\(\) must return a tuple of 3 integers"),
        ("own | bit(move)", "int(own) | 1 << 64 + move", "item 1 of what play.* does not fit"),
        ("own | bit(move)", "own | bit(move + 0 // (move - 3))", r"Division.*in play\)\nafter the"),
        ("LOSS if has_four(pos[1]) else DRAW", "None", "must be WIN, DRAW, LOSS"),
        ("(other, own) if side", "(other, other) if side", "two pieces share a cell"),
        ('"mirror"', '"all"', "symmetry|floats"),
        ("& CELLS  #", "& (CELLS >> 7)  #", "symmetry is 'mirror'"),
        ("    def start", "    hash = lambda self, pos: pos[0]\n    def start", r"hash\(\) is the"),
        ("in (1, 6, 7, 8)", "in sorted({1, 6, 7, 8})", r"does not compile:\n.*mine.py, line \d+"),
    ],
)
def test_a_fault_is_explained(tmp_path, old, new, fault):
    with pytest.raises(InputError, match=fault):
        check_game(load_game(changed(tmp_path, old, new)), positions=60)


def test_captures_count_material_from_a_mixin_too():
    class Captures:
        def captures(self, pos, out):
            return 0

    class Mixed(Captures, package.Game):
        pass

    class Declared(Captures, package.Game):
        counts_material = False

    class Variant(Declared):
        pass

    assert [it.counts_material for it in (Mixed, Declared, Variant)] == [True, False, False]


def test_check_fails_with_the_file_the_line_and_the_board(tmp_path):
    done = anyply("check", changed(tmp_path, "return LOSS if", "return LOST if"))
    assert done.returncode == 1
    assert re.search(r"'LOST'.*\(mine.py, line 45, in outcome\)\nafter the moves \w1 ", done.stderr)
    assert "a b c d e f g" in done.stderr


def test_check_passes_the_example_evaluator():
    done = anyply("check", EXAMPLES / "centre_evaluator.py", "--game", FOUR)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("ok: it compiles, and gives the same scores\n")


@pytest.mark.parametrize(
    ("score", "fault"),
    [
        ("'good'", "must return a number"),
        ("float('nan')", "must return a number"),
        ("pos[7]", "IndexError: tuple index out of range (mine.py, line 7, in evaluate)"),
        ("random.randrange(10**6)", "another time"),
    ],
)
def test_check_explains_an_evaluators_fault(tmp_path, score, fault):
    (tmp_path / "mine.py").write_text(EVALUATOR.format(score))
    done = anyply("check", tmp_path / "mine.py")
    assert done.returncode == 1
    assert "trying it on othello" in done.stdout
    assert fault in done.stderr


def test_an_evaluator_that_does_not_compile_plays_with_one_warning():
    pytest.importorskip("sklearn")
    script = "go depth 1 / position startpos moves a1 b2 a2 / go depth 2"
    option = f"Evaluator={EXAMPLES / 'sklearn_evaluator.py'}"
    lines = talk(script, "--game", "tictactoe", "--option", option)
    _, block = starting(lines, "bestmove")
    assert block == "bestmove a3"
    (warning,) = starting(lines, "info string")
    assert "playing slowly" in warning and "sklearn_evaluator.py, line" in warning


def test_an_installed_package_offers_a_game_and_an_evaluator(tmp_path, monkeypatch):
    (tmp_path / "four_package.py").write_text(FOUR.read_text() + EVALUATOR.format(42))
    (details := tmp_path / "four_package-1.0.dist-info").mkdir()
    (details / "METADATA").write_text("Metadata-Version: 2.1\nName: four-package\nVersion: 1.0\n")
    (details / "entry_points.txt").write_text(
        "[anyply.games]\ninstalled_four = four_package:ConnectFour\nbroken = four_package:Mine\n"
        "[anyply.evaluators]\nanswer = four_package:Mine\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    player = package.Player({"Game": "installed_four", "Evaluator": "answer"})
    assert player.evaluate(State.start(player.game).after("d1")) == 42
    with pytest.raises(InputError, match=r"is no anyply\.Game"):
        load_game("broken")


def test_a_protocol_line_cannot_run_a_file(tmp_path):
    file = changed(
        tmp_path, "BOTTOM = ", f"open({str(tmp_path / 'ran')!r}, 'w').close()\nBOTTOM = "
    )
    lines = talk(f"setoption name Game value {file} / setoption name Evaluator value {file}")
    assert sum("only from the command line" in line for line in lines) == 2
    assert not (tmp_path / "ran").exists()
