"""Each plug-in has its own folder's modules, in their newest version, and results are not mixed."""

import contextlib
import pickle
import shutil
import sqlite3
import sys

import numpy as np
import pytest

import anyply as package
from anyply import Dataset, InputError, Player, State, load_game
from anyply.tools.parallel.portable import PortableSpec
from support import ROOT

EVALUATOR = """import anyply
{top}
class Mine(anyply.Evaluator):
    def evaluate(self, game, pos):
        {inside}
        return LIKES * anyply.popcount(game.planes(pos)[1 - game.side(pos)] & anyply.bit(4))
"""
WAYS = {
    "at the top": ("from params import LIKES", ""),
    "in a function": ("", "from params import LIKES"),
    "a package": ("import tuned.values\nLIKES = tuned.values.LIKES", ""),
    "a package in a function": ("", "from tuned.values import LIKES"),
    "no __init__": ("from plain.params import LIKES", ""),
    "importlib": ("import importlib\nLIKES = importlib.import_module('params').LIKES", ""),
    "its own path": (
        "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/plain')\n"
        "from params import LIKES",
        "",
    ),
    "data": ("import pathlib\nLIKES = int(pathlib.Path(__file__).with_name('n').read_text())", ""),
}


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")


def write(folder, likes, way="at the top"):
    """An evaluator that takes the centre if it `likes` less than 0, and else shuns it."""
    top, inside = WAYS[way]
    files = {
        "ev.py": EVALUATOR.format(top=top, inside=inside),
        "tuned/__init__.py": "",
        "tuned/values.py": "from .params import LIKES",
        "n": str(likes),
        **dict.fromkeys(["params.py", "tuned/params.py", "plain/params.py"], f"LIKES = {likes}"),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "ev.py"


def player_of(file):
    return Player({"Game": "tictactoe", "Evaluator": file})


def score(player):
    return player.evaluate(State.start("tictactoe").after("b2"))


@pytest.mark.parametrize("way", WAYS)
def test_two_folders_do_not_share_a_module_and_an_edit_is_loaded(tmp_path, way):
    path, modules = list(sys.path), set(sys.modules)
    players = [player_of(write(tmp_path / str(likes), likes, way)) for likes in (1, 2)]
    assert list(map(score, players)) == [1, 2]
    assert score(player_of(write(tmp_path / "1", 30, way))) == 30
    assert list(map(score, players)) == [1, 2]
    assert sys.path == path and not {"params", "tuned", "plain"} & (set(sys.modules) - modules)


@pytest.mark.parametrize("way", ["at the top", "a package in a function"])
@pytest.mark.parametrize("as_objects", [False, True])
def test_workers_keep_them_apart_too(tmp_path, way, as_objects):
    sources = [write(tmp_path / str(likes), likes, way) for likes in (-100, 100)]
    if as_objects:
        sources = [player_of(file).search.setup.evaluator for file in sources]
    engines = [{"option.Evaluator": it, "depth": 1} for it in sources]
    file = tmp_path / "games.jsonl"
    package.match("tictactoe", engines, 2, concurrency=2, openings="none", export=file)
    firsts = [record.state.history()[1] for record in package.read_records(file)]
    assert [it.previous.move_text(it.last_move) == "b2" for it in firsts] == [True, False]


@pytest.mark.parametrize("way", ["a package in a function", "no __init__", "its own path", "data"])
def test_all_that_it_needs_goes_to_a_machine_that_lacks_the_folder(tmp_path, monkeypatch, way):
    monkeypatch.setenv("ANYPLY_CACHE", str(tmp_path / "cache"))
    player_of(file := write(tmp_path / "mine", 8, way))
    sent = pickle.dumps(PortableSpec.of(file))
    shutil.rmtree(tmp_path / "mine")
    assert score(player_of(pickle.loads(sent).local_spec())) == 8


def test_the_callers_module_of_that_name_is_neither_used_nor_lost(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "params", pickle)
    assert score(player_of(write(tmp_path, 7))) == 7
    assert sys.modules["params"] is pickle


def test_a_plug_in_unpickles_a_class_from_beside_it(tmp_path):
    (tmp_path / "model.py").write_text("class Model:\n    likes = 4")
    (tmp_path / "ev.py").write_text(
        "import anyply, pickle\nclass Mine(anyply.Evaluator):\n    def __post_init__(self):\n"
        "        self.model = pickle.loads(b'cmodel\\nModel\\n.')\n"
        "    def evaluate(self, game, pos):\n        return self.model.likes\n"
    )
    assert score(player_of(tmp_path / "ev.py")) == 4


@pytest.mark.parametrize("place", ["LIKES = np.load(FILE)[0]", ""])
def test_a_match_is_not_resumed_once_an_evaluators_own_file_has_changed(tmp_path, place):
    top = f"import numpy as np\nFILE = {str(tmp_path / 'likes.npy')!r}\n{place}"
    inside = "" if place else "LIKES = np.load(FILE)[0]"
    (tmp_path / "ev.py").write_text(EVALUATOR.format(top=top, inside=inside))
    engines = [{"option.Evaluator": tmp_path / "ev.py", "depth": 1}, "depth=1"]

    def play(games):
        return package.match("tictactoe", engines, games, out=tmp_path / "out", concurrency=1)

    np.save(tmp_path / "likes.npy", [5, 0])
    assert [play(2).games, play(4).games] == [2, 4]
    np.save(tmp_path / "likes.npy", [5, 1])  # which few scores would show
    with pytest.raises(InputError, match=r"engine 1's evaluator .its values.* has changed"):
        play(6)


def test_a_match_of_an_object_with_an_older_digest_resumes_and_is_then_held_to_it(tmp_path):
    def play(value, games):
        table = package.squares_evaluator("tictactoe", np.full((3, 3), value))
        engines = [{"option.Evaluator": table}, "option.Evaluator=none"]
        return package.match("tictactoe", engines, games, each="depth=1", out=tmp_path)

    play(1, 2)
    with contextlib.closing(sqlite3.connect(tmp_path / "match.sqlite")) as db, db:  # as 0.2 has it
        db.execute("UPDATE terms SET files = replace(files, 'object:', '')")
        for table in "terms", "games":
            db.execute(f"ALTER TABLE {table} DROP COLUMN checksum")
    assert play(1, 4).games == 4
    with pytest.raises(InputError, match="has changed"):
        play(2, 6)


def test_a_data_set_holds_games_of_one_set_of_rules(tmp_path):
    source = (ROOT / "examples" / "connect_four.py").read_text()
    file, out = tmp_path / "four.py", tmp_path / "games"

    def add(text):
        file.write_text(text)
        return package.selfplay(file, games=1, nodes=1, out=out, concurrency=1).games

    assert add(source) == 1
    assert add(source.replace("# up,", "# north,").replace("four in a row", "a line")) == 2
    # Random play hardly ever ends in a draw.
    for old, new in ("return LOSS if", "return -LOSS if"), ("else DRAW", "else LOSS"):
        with pytest.raises(InputError, match="other rules"):
            add(source.replace(old, new))
        with pytest.raises(InputError, match="other rules"):
            package.train("nnue", file, out=tmp_path / "net.npz", data=out, concurrency=1)
    file.write_text(source)
    assert Dataset(out, load_game(file)).games == 2
