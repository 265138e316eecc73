"""Whole scripts and notebooks, each in a process of its own."""

import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
from arena_support import is_alive, stored, wait_until
from library_support import EXPERIMENT, EXPERIMENT_OUTPUT

from anyply.games.registry import built_in_games
from support import PATIENCE, ROOT, posix_only

UNCOMPILED = {"ANYPLY_UNCOMPILED": "1"}


def python(*arguments, cwd, env=None):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=4 * PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    return done


def execute(notebook, folder, env=None):
    """All that its cells put out."""
    nbclient = pytest.importorskip("nbclient")
    own = dict.fromkeys(["IPYTHONDIR", "JUPYTER_RUNTIME_DIR"], str(folder / ".jupyter"))
    client = nbclient.NotebookClient(notebook, timeout=2 * PATIENCE, startup_timeout=PATIENCE)
    client.execute(cwd=folder, env=os.environ | own | (env or {}))
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def test_a_script_with_its_own_classes_and_no_guard(tmp_path):
    done = python(EXPERIMENT, cwd=tmp_path, env=UNCOMPILED)
    assert (done.stdout.splitlines(), done.stderr) == (EXPERIMENT_OUTPUT, "")
    assert not list(tmp_path.iterdir())


def test_the_same_in_a_notebook(tmp_path):
    make = pytest.importorskip("nbformat").v4
    source = EXPERIMENT.read_text().replace("sys.argv[1:]", "False")
    notebook = make.new_notebook(cells=list(map(make.new_code_cell, source.split("\n\n\n"))))
    printed = "".join(output.text for output in execute(notebook, tmp_path, UNCOMPILED))
    assert printed.splitlines() == EXPERIMENT_OUTPUT


@pytest.mark.timeout(1200)
def test_the_example_notebook(tmp_path):
    notebook = pytest.importorskip("nbformat").read(ROOT / "examples" / "experiment.ipynb", 4)
    outputs = execute(notebook, tmp_path)
    shown = [output.get("data", {}) for output in outputs]
    assert {"image/svg+xml", "image/png", "text/html"} <= {kind for it in shown for kind in it}
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    text = "\n".join(it.get("text/plain", "") for it in shown)
    assert float(re.search(r"net v discs: .*?([0-9.]+)%", text)[1]) > 75
    assert (tmp_path / "mine.npz").exists()


@pytest.mark.timeout(1200)
def test_the_page_in_the_docs(tmp_path):
    """Its blocks make one script, and its comments that begin with `>` show what that prints."""
    page = (ROOT / "docs" / "library.md").read_text()
    script = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    (tmp_path / "page.py").write_text(script)
    done = python("page.py", cwd=tmp_path)
    assert done.stderr == ""
    for line in (expected := re.findall(r"# > (.*)", script)):
        pattern = ".*".join(map(re.escape, line.split("...")))
        assert re.search(f"(?m)^{pattern}$", done.stdout), done.stdout
    assert len(expected) > 5


EVERY_STEP = """
import sys, anyply
from sklearn.neural_network import MLPRegressor

for number, game in enumerate(sys.argv[1:]):
    data = anyply.selfplay(game, games=1, nodes=1, seed=1, evaluator="material", concurrency=1)
    model = MLPRegressor(hidden_layer_sizes=(32,), max_iter=2).fit(data.inputs(), data.scores)
    mine = anyply.net_evaluator(game, model.coefs_, model.intercepts_, activation="relu")
    engines = [{"option.Evaluator": mine}, "option.Evaluator=material"]
    short = {"each": "nodes=2", "opening_plies": 1, "max_plies": 4}
    result = anyply.match(game, engines, 2, export=f"{number}.jsonl", **short)
    for record in anyply.read_records(f"{number}.jsonl"):
        rows = anyply.analyse(record.state, nodes=2, options={"Evaluator": mine})
        assert [row.move for row in rows] == record.moves
    print(result.game, result.games)
"""


def test_every_step_in_every_game(tmp_path):
    games = [{"go": "go:size=5"}.get(name, name) for name in built_in_games()]
    games += "draughts:variant=english", ROOT / "examples" / "kalah.py"
    done = python("-c", EVERY_STEP, *games, cwd=tmp_path, env=UNCOMPILED)
    assert re.findall(r"(?m)^(\w+).* 2$", done.stdout) == [*built_in_games(), "draughts", "kalah"]


@posix_only
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "kill"])
def test_a_script_that_is_ended_leaves_no_worker_and_loses_no_game(tmp_path, ending):
    script = (
        "import anyply; anyply.match('othello', ['depth=2'] * 2, 10**6, out='.', concurrency=2)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as process:
        try:
            wait_until(lambda: len(stored(tmp_path)) > 4)
            children, before = psutil.Process(process.pid).children(), stored(tmp_path)
            process.send_signal(ending)
            assert process.wait(PATIENCE) != 0
        finally:
            process.kill()
    wait_until(lambda: not any(is_alive(child.pid) for child in children))
    assert len(children) >= 2 and before.items() <= stored(tmp_path).items()
