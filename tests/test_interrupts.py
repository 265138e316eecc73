"""Ctrl-C ends a search that would go on for years, and what was interrupted works again."""

import contextlib
import signal
import subprocess
import sys

import psutil
import pytest

from support import ANYPLY, posix_only

pytestmark = posix_only

SCRIPT = """
import anyply
state, deep = anyply.State.start("othello"), anyply.Limits(depth=40)
player = anyply.Player("othello")
minimax = anyply.Player({"Search": "minimax"})
works = [
    lambda n: player.think(state, anyply.Limits(depth=n)),
    lambda n: player.think(state, anyply.Limits(depth=n, infinite=n > 1)),
    lambda n: minimax.think(state, anyply.Limits(depth=n)),
    lambda n: anyply.analyse(state, depth=n),
    lambda n: anyply.match("othello", [f"depth={n}", "depth=1"], games=2),
    lambda n: anyply.selfplay("othello", games=1, nodes=n**7, concurrency=1),
]
for work in works:
    work(1)
    try:
        print("working", flush=True)
        work(40)
    except KeyboardInterrupt:
        print("interrupted", flush=True)
    work(1)
"""


def seconds_after_ctrl_c(process, has_stopped):
    """In CPU time, so that a busy machine does not matter."""
    watched = psutil.Process(process.pid)
    last_seen = {}  # by process, so that the time of a child that ends is not lost

    def seconds():
        for it in [watched, *watched.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                last_seen[it.pid] = it.cpu_times().user
        return sum(last_seen.values())

    began = seconds()
    while seconds() < began + 1:  # by now one depth takes long
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.05)
    process.send_signal(signal.SIGINT)
    began = seconds()
    has_stopped()
    return seconds() - began


def test_library_calls():
    command, count = [sys.executable, "-P", "-c", SCRIPT], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            for _ in process.stdout:
                assert seconds_after_ctrl_c(process, process.stdout.readline) < 1
                count += 1
            assert (count, process.wait()) == (6, 0)
        finally:
            process.kill()


def test_analyse_with_one_worker(tmp_path):
    (game := tmp_path / "game.txt").write_text("f5d6\n")
    command = [*ANYPLY, "analyse", game, "--game=othello", "--concurrency=1"]
    subprocess.run([*command, "--depth=1"], check=True, capture_output=True)
    with subprocess.Popen([*command, "--depth=40"], stderr=subprocess.PIPE) as process:
        try:
            assert seconds_after_ctrl_c(process, process.stderr.read) < 1
        finally:
            process.kill()
