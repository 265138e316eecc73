"""A real Dask scheduler and workers, on loopback."""

import importlib
import itertools
import json
import os
import shutil
import socket
import subprocess
import sys
import types

import pytest
from arena_support import RANDOM, TUNABLE, play, stored, wait_until
from library_support import EXPERIMENT, EXPERIMENT_OUTPUT

import anyply as library
from anyply import InputError
from anyply.tools.parallel import open_workers
from anyply.tools.parallel.jobs import WorkerError
from support import PATIENCE, anyply

distributed = pytest.importorskip("distributed")
DASK = [sys.executable, "-P", "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, its process and two workers'. The tests use them up in order."""
    folder, processes = tmp_path_factory.mktemp("dask"), []
    file = folder / "scheduler.json"

    def start(*words):
        env = os.environ | dict.fromkeys(["DASK_TEMPORARY_DIRECTORY", "ANYPLY_CACHE"], str(folder))
        env["ANYPLY_UNCOMPILED"] = "1"  # these games are shorter than a compile
        command = [*DASK, *words, *LOOPBACK]
        processes.append(subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, PATIENCE)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_self_play_gives_the_same_games_on_a_cluster(dask, tmp_path):
    stored = []
    for flags in ("--cluster", dask[0]), ("--concurrency", 1):
        out = tmp_path / flags[0].strip("-")
        play = "selfplay", "--game", "tictactoe", "--games", 20, "--seed", 1, "--nodes", 5
        assert anyply(*play, "--out", out, *flags, env={"ANYPLY_UNCOMPILED": "1"}).returncode == 0
        stored.append([path.name for path in out.iterdir()])  # each is named by its contents
    assert stored[0] == stored[1] != []


def test_a_tuning_gives_the_same_values_on_a_cluster(dask):
    here, there = (
        library.tune("bachet", TUNABLE, "Aim=20,0,100", 40, openings="random", **where)
        for where in ({"concurrency": 1}, {"cluster": dask[0]})
    )
    assert here == there and here.params["Aim"] != 20


def test_a_script_sends_its_own_classes(dask, tmp_path):
    env = os.environ | {"ANYPLY_UNCOMPILED": "1"}
    done = subprocess.run(
        [sys.executable, EXPERIMENT, dask[0]], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert (done.stdout.splitlines(), done.stderr) == (EXPERIMENT_OUTPUT, "")


def test_functions_from_a_module_that_workers_lack_play_as_they_do_here(
    dask, tmp_path, monkeypatch
):
    (tmp_path / "cluster_test_players.py").write_text(
        "import random\ndef agent(state):\n    return random.choice(state.legal_moves)\n"
        "def noise(state):\n    return random.randrange(100)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    module = importlib.import_module("cluster_test_players")
    engines = [module.agent, {"depth": 1, "option.Evaluator": module.noise}]
    for name, cluster in ("here", None), ("there", dask[0]):
        library.match("tictactoe", engines, 6, out=tmp_path / name, cluster=cluster)
    here, there = ((tmp_path / name / "games.jsonl").read_text() for name in ("here", "there"))
    assert here == there and here.count("\n") == 6


def test_a_playtest_finds_the_same_on_a_cluster(dask, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    there = library.playtest("bachet", games=4, cluster=dask[0])
    assert there == library.playtest("bachet", games=4, concurrency=1) and there.games == 4


def test_the_callers_own_client_stands_for_its_cluster_and_stays_open(dask):
    with distributed.Client(dask[0], set_as_default=False) as client:
        assert library.match("tictactoe", [RANDOM, RANDOM], 4, cluster=client).games == 4
        assert client.submit(abs, -1).result() == 1


def test_results_and_errors_come_back(dask):
    def halve(_, job):
        if job % 2:
            raise InputError("it is odd")
        return job // 2

    with open_workers(cluster=dask[0]) as workers:
        assert workers.count == 2
        assert list(workers.map(halve, None, range(0, 20, 2), ordered=True)) == [*range(10)]
        with pytest.raises(InputError, match="it is odd"):
            list(workers.map(halve, None, [1]))


def test_plug_ins_and_weights_reach_workers_that_cannot_read_them(dask, tmp_path, monkeypatch):
    (tmp_path / "cluster_test_rules.py").write_text(
        "from anyply.games.tictactoe import TicTacToe as Rules\n"
    )
    (tmp_path / "noughts.py").write_text(
        "from cluster_test_rules import Rules\nclass Noughts(Rules):\n    name = 'noughts'\n"
    )
    (tmp_path / "table.csv").write_text("0 0 0\n0 0 0\n0 9 0\n")
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")

    def delete_and_map(*work):
        shutil.rmtree(tmp_path)
        return cluster.map(*work)

    engines = [f"depth=1 option.Evaluator='{tmp_path / 'table.csv'}'", RANDOM]
    with open_workers(cluster=dask[0]) as cluster:
        workers = types.SimpleNamespace(map=delete_and_map, count=cluster.count)
        _, records = play(str(tmp_path / "noughts.py"), engines, 1, workers, openings="none")
    assert (records[0]["game"], records[0]["moves"][0]) == ("noughts", "b3")


def test_a_worker_with_another_version_is_refused(dask):
    def set_version(version):
        sys.modules["anyply"].__version__ = version

    def upgrade_during_the_match(progress):
        if progress.done == 1:
            client.run(set_version, "0.0.1", workers=[odd_one])

    with distributed.Client(dask[0], set_as_default=False) as client:
        odd_one = next(iter(client.nthreads()))
        try:
            for _ in "during the match", "before the next":
                with pytest.raises(OSError, match=f"worker {odd_one} has anyply 0.0.1"):
                    more = {"cluster": client, "progress": upgrade_during_the_match}
                    library.match("tictactoe", [RANDOM, RANDOM], 1000, **more)
        finally:
            client.run(set_version, library.__version__, workers=[odd_one])


def test_a_killed_worker_loses_nothing_and_nothing_counts_twice(dask, tmp_path):
    (address, processes), games = dask, 120

    def kill_one(progress):
        if progress.done and processes[1].poll() is None:
            processes[1].kill()
            processes[1].wait()
            assert len(stored(tmp_path)) < games

    more = {"out": tmp_path, "cluster": address, "progress": kill_one}
    summary = library.match("tictactoe", [RANDOM, RANDOM], games, **more)
    assert processes[1].returncode is not None
    match, records = play("tictactoe", [RANDOM, RANDOM], games)
    assert (summary["games"], summary["pairs"]) == (games, match.standings.totals[0].pairs)
    assert stored(tmp_path) == {at: record["moves"] for at, record in enumerate(records, 1)}


def impatient(seconds):
    return pytest.importorskip("dask.config").set({"distributed.comm.timeouts.connect": seconds})


def test_a_scheduler_that_dies(dask):
    address, processes = dask
    with (
        impatient(5),
        open_workers(cluster=address) as workers,
        pytest.raises(WorkerError, match="lost the"),
    ):
        for _ in workers.map(lambda *_: None, None, itertools.count()):
            processes[0].kill()


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_is_not_there(listens):
    with impatient(0.2), socket.socket() as other:
        other.bind(("127.0.0.1", 0))
        if listens:
            other.listen()
        with pytest.raises(WorkerError, match="dask scheduler"):
            open_workers(cluster=f"tcp://127.0.0.1:{other.getsockname()[1]}")
