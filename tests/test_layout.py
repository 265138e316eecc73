"""The project's shape: one-way imports, and what gets installed."""

import ast
import collections
import graphlib
import importlib.util
import math
import shutil
import subprocess
import sys
import zipfile

import pytest

from anyply.games.registry import built_in_games
from support import PATIENCE, ROOT, outside_program

FOLDERS = ["tools", "protocol", "search", "evaluators", "games", "jit", "base"]
SOURCES = [ROOT / "engine.py", *(path for name in FOLDERS for path in (ROOT / name).rglob("*.py"))]
# From the top down. Whatever is not listed belongs to the layer of its folder.
TOOLS = "cli web analysis playing playtest check book tables training arena parallel"
LAYERS = ["engine", *(f"tools.{name}" for name in TOOLS.split()), *FOLDERS]
LAYERS.insert(LAYERS.index("games"), "games.records")


def module_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["anyply", *parts]).removesuffix(".__init__")


def depth_of(name):
    """Its layer's place, or infinity for what is in none."""
    found = (index for index, it in enumerate(LAYERS) if f"{name}.".startswith(f"anyply.{it}."))
    return next(found, math.inf)


def imports_of(path):
    package = ".".join(["anyply", *path.relative_to(ROOT).parts[:-1]])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way_and_only_jit_knows_numba():
    faults = []
    for path in SOURCES:
        for name in imports_of(path):
            knows_numba = name.startswith(("numba", "llvmlite"))
            is_jit = path.is_relative_to(ROOT / "jit")
            if depth_of(name) < depth_of(module_of(path)) or (knows_numba and not is_jit):
                faults.append((str(path), name))
    assert len(SOURCES) > 50 and not faults


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions and for type checkers count too."""
    modules = {module_of(path): path for path in SOURCES}
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imports_of(path)}
        for module, path in modules.items()
    }
    for step in "pruning", "probcut", "singular":  # the search's own recursion
        graph[f"anyply.search.alphabeta.{step}"].remove("anyply.search.alphabeta.tree")
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError, which names the circle
    assert "anyply.games.game" in graph["anyply.games.state"]


def test_one_name_means_one_class():
    homes = collections.defaultdict(list)
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(ROOT))
    games = [path.parent for path in homes.pop("Position")]  # each game has its own
    assert len(set(games)) == len(games) > 1
    assert all((ROOT / game).parent == ROOT / "games" for game in games)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_the_search_and_the_evaluators_know_no_game():
    games = set(built_in_games())
    shared = [
        path
        for path in SOURCES
        if {"search", "evaluators", "training", "arena"} & {*path.relative_to(ROOT).parts}
    ]
    named = {
        name.split(".")[2]
        for path in shared
        for name in imports_of(path)
        if name.startswith("anyply.games.")
    }
    assert "game" in named and not named & games


def test_a_wheel_holds_the_whole_package_and_runs_from_an_empty_folder(tmp_path):
    source, site, empty = tmp_path / "source", tmp_path / "site", tmp_path / "empty"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    )
    pytest.importorskip("setuptools", "70.1")
    build = "from setuptools.build_meta import build_wheel; build_wheel('.')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(site)
    files = [path for name in FOLDERS for path in (source / name).rglob("*") if path.is_file()]
    files += [source / name for name in ("engine.py", "__init__.py", "__main__.py")]
    files += [source / "__init__.pyi", source / "py.typed"]
    assert packed == {
        f"anyply/{path.relative_to(source).as_posix()}" for path in files if path.suffix != ".pyc"
    }

    empty.mkdir(mode=0o555)
    answer = subprocess.check_output(
        [sys.executable, site / "anyply" / "engine.py"],
        input="position startpos moves f5\ngo depth 2\n",
        cwd=empty,
        text=True,
        timeout=PATIENCE,
    )
    assert "info string" not in answer and answer.split()[-1] in ("f4", "d6", "f6")


def test_shipped_weights_stay_under_20_megabytes():
    assert 0 < sum(path.stat().st_size for path in ROOT.glob("evaluators/shipped/*")) < 20_000_000


def test_the_workflow_passes_actionlint():
    workflows = list(ROOT.glob(".github/workflows/*.yml"))
    done = subprocess.run([outside_program("actionlint"), *workflows], capture_output=True)
    assert workflows and (done.returncode, done.stdout) == (0, b"")
