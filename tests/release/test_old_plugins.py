"""Each release's example plug-ins keep running. plugins/ has those of 0.1.0; never edit them."""

from pathlib import Path

import pytest

from release.pins import unpack
from support import anyply, starting, talk

PLUGINS = Path(__file__).with_name("plugins")
GAME = PLUGINS / "connect_four.py"


def test_the_game_and_its_evaluator_compile_and_play():
    script = "perft 7 / position startpos moves d1 c1 d2 / eval"
    script += " / position startpos moves d1 d2 c1 c2 / go depth 8"
    lines = talk(script, "--game", GAME, "--option", f"Evaluator={PLUGINS / 'centre_evaluator.py'}")
    assert "nodes: 823536" in lines  # the published count
    assert "eval: -55" in lines  # 25 against 40 + 40
    assert "score mate 2" in lines[-2] and lines[-1].split()[1] in ("b1", "e1")
    assert not starting(lines, "info string")


@pytest.mark.parametrize("file", ["connect_four.py", "centre_evaluator.py"])
def test_they_pass_the_check(file):
    done = anyply("check", PLUGINS / file, "--game", GAME)
    assert done.returncode == 0 and "ok:" in done.stdout and "slowly" not in done.stdout


def test_the_evaluator_that_cannot_be_compiled_plays():
    pytest.importorskip("sklearn")
    option = f"Evaluator={PLUGINS / 'sklearn_evaluator.py'}"
    script = "position startpos moves b2 / eval / position startpos moves a1 b2 a2 / go depth 2"
    lines = talk(script, "--game", "tictactoe", "--option", option)
    assert int(starting(lines, "eval:")[0].split()[1]) < 0 and lines[-1] == "bestmove a3"


@pytest.mark.parametrize(("name", "nodes"), [("hex.py:size=4", 16 * 15), ("kalah.py", 5 * 6 + 5)])
def test_a_cell_game_compiles(tmp_path, name, nodes):
    lines = talk("perft 2", "--game", unpack("0.2.0", tmp_path) / "plugins" / name)
    assert f"nodes: {nodes}" in lines and not starting(lines, "info string")
