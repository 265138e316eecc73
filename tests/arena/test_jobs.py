import itertools
import os
import subprocess
import sys
import time

import pytest

from anyply import InputError, load_game
from anyply.tools.parallel import open_workers
from anyply.tools.parallel.jobs import WorkerError
from anyply.tools.parallel.portable import PortableSpec


@pytest.fixture(scope="module", params=[1, 2], ids=["here", "pool"])
def workers(request):
    with open_workers(request.param) as opened:
        yield opened


def test_each_result_comes_once_and_in_order_if_asked(workers, tmp_path):
    has_others = workers.count > 1

    def late_if_first(base, job):
        (tmp_path / str(base + job)).touch()
        while job == 0 and has_others and not (tmp_path / str(base + 2)).exists():
            time.sleep(0.01)  # until the result of job 1 has been handed in
        print("a job's own output")
        return base + job

    assert list(workers.map(late_if_first, 100, range(9), ordered=True)) == [*range(100, 109)]
    unordered = list(workers.map(late_if_first, 200, range(9)))
    assert sorted(unordered) == [*range(200, 209)] and (unordered[0] == 201) == has_others
    assert list(workers.map(late_if_first, 0, [])) == []


def test_a_worker_keeps_its_context_and_closes_it(workers, tmp_path):
    class Counter:
        jobs = 0

        def count(self, _):
            self.jobs += 1

        def close(self):
            (tmp_path / str(os.getpid())).write_text(str(self.jobs))

    list(workers.map(Counter.count, Counter(), range(20)))
    assert sum(int(file.read_text()) for file in tmp_path.iterdir()) == 20


def test_workers_outlast_an_error_and_a_run_that_is_given_up(workers):
    def fail(_, job):
        raise InputError("no such move")

    with pytest.raises(InputError, match="no such move"):
        list(workers.map(fail, None, range(4)))
    endless = workers.map(lambda _, job: job, None, itertools.count(), ordered=True)
    assert list(itertools.islice(endless, 3)) == [0, 1, 2]
    endless.close()
    assert list(workers.map(lambda _, job: -job, None, [1, 2], ordered=True)) == [-1, -2]


def test_a_dead_workers_job_is_run_again_but_not_for_ever(tmp_path):
    def die_once(marker, job):
        if job == 3 and not os.path.exists(marker):
            os.mkdir(marker)
            os._exit(9)
        return job

    with open_workers(2) as pool:
        assert sorted(pool.map(die_once, str(tmp_path / "died"), range(8))) == [*range(8)]
        with pytest.raises(WorkerError, match="code 9"):
            list(pool.map(lambda *_: os._exit(9), None, [0]))
    assert (tmp_path / "died").exists()


def test_a_script_needs_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from anyply.tools.parallel import open_workers\n"
        "def square(_, job): return job * job\n"
        "with open_workers(2) as pool: print(sum(pool.map(square, None, range(4))))\n"
    )
    assert subprocess.check_output([sys.executable, script], timeout=240).strip() == b"14"


def test_a_portable_file_keeps_the_content_that_it_had(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYPLY_CACHE", str(tmp_path / "cache"))
    (file := tmp_path / "game.py").write_text("first")
    portable = PortableSpec.of(f"{file}:size=3")
    assert portable.local_spec() == f"{file}:size=3"
    file.write_text("second")
    with open(portable.local_spec().removesuffix(":size=3")) as copy:
        assert copy.read() == "first"
    assert PortableSpec.of("othello").local_spec() == "othello"


def test_a_name_is_not_taken_for_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "othello", "squares":
        (tmp_path / name).touch()
        assert PortableSpec.of(name, ["squares"]).local_spec() == name


def test_a_worker_that_lives_on_sees_an_edited_plug_in(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYPLY_CACHE", str(tmp_path / "cache"))
    (plug_in := tmp_path / "heap.py").write_text(
        "from anyply import Game\nfrom heap_name import NAME\nclass Heap(Game):\n    name = NAME\n"
    )
    with open_workers(2) as pool:
        for name in "first", "second", "the third":
            (tmp_path / "heap_name.py").write_text(f"NAME = {name!r}")
            load_game(str(plug_in))
            portable = PortableSpec.of(str(plug_in))
            assert list(pool.map(lambda it, _: load_game(it.local_spec()).name, portable, [0])) == [
                name
            ]
