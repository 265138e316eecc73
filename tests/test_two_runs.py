"""A second run cannot undo the work of a first, and what a killed run left is cleared."""

import functools
import subprocess
import sys

import pytest

import anyply
from anyply import InputError

GAME = '{"game": "tictactoe", "moves": "a1 b1 a2 b2 a3", "result": "p1win"}'
RANDOM = "option.Search=random nodes=1"
SMALL = {"concurrency": 1}


def train(kind, out, **more):
    return anyply.train(kind, "tictactoe", out, **SMALL, **more)


def book_of_records(out, **more):
    (records := out.with_name("games.jsonl")).write_text(GAME)
    return anyply.make_book("tictactoe", out, records=records, **more)


RUNS = {
    "book": functools.partial(anyply.make_book, "tictactoe", nodes=9, **SMALL),
    "book of records": book_of_records,
    "tables": functools.partial(anyply.build_tables, "draughts", 2, **SMALL),
    "match": functools.partial(anyply.match, "tictactoe", [RANDOM] * 2, 2),
    "selfplay": functools.partial(anyply.selfplay, "tictactoe", 2, seed=1, **SMALL),
    **{
        kind: functools.partial(train, kind, games=20)
        for kind in ("matchbox", "regression", "nnue")
    },
    "tune": functools.partial(anyply.tune, "tictactoe", "depth=1", "Level=5,1,9", 4, **SMALL),
    "alphazero": functools.partial(train, "alphazero", games=2, nodes=2, blocks=1, channels=8),
    "evolve": functools.partial(train, "evolve", recipe="classic", population=8),
}


class EnoughError(Exception):
    pass


@pytest.mark.parametrize("name", RUNS)
def test_a_second_run_is_refused_while_the_first_lasts(name, tmp_path, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")  # the first step is shorter than a compile
    if name == "alphazero":
        pytest.importorskip("torch")

    def start_another(_):
        with pytest.raises(InputError, match="another run is writing"):
            RUNS[name](out=tmp_path / "out")
        raise EnoughError

    with pytest.raises(EnoughError):
        RUNS[name](out=tmp_path / "out", progress=start_another)
    assert not list(tmp_path.rglob("*.lock"))


def test_self_play_with_another_seed_shares_the_folder(tmp_path):
    def start_another(_):
        if not others:
            others.append(RUNS["selfplay"](out=tmp_path, seed=2))

    others = []
    RUNS["selfplay"](out=tmp_path, progress=start_another)
    assert anyply.Dataset(tmp_path).games == 4


WRITER = """
import pathlib, sys
from anyply.base.files import atomic_write
with atomic_write(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("book of records", "out"),
        ("selfplay", "out/games-1.npz"),
        ("match", "out/games.jsonl"),
        ("tune", "out/tuning.json"),
    ],
)
def test_a_killed_writers_file_is_cleared_and_a_living_ones_is_not(name, file, tmp_path):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / "notes.tmp").touch()
    command = [sys.executable, "-P", "-c", WRITER, tmp_path / file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        RUNS[name](out=tmp_path / "out")
        writer.kill()
    assert len(list(tmp_path.rglob("*.tmp"))) == 2
    RUNS[name](out=tmp_path / "out")
    assert list(tmp_path.rglob("*.tmp")) == [tmp_path / "notes.tmp"]
