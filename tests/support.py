"""What tests share: the real engine behind a pipe, and ways to skip for want of outside things."""

import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
ANYPLY = [sys.executable, "-P", "-m", "anyply"]
PATIENCE = 240  # seconds: a cold compile on a busy machine, never a measure of speed

# Othello: Black must pass after the first, and has won 13-0 after the second.
PASS = "e6 f6 c4 e7 e8 d8 g7 f8"
OVER = "f5 f4 f3 f6 f7 e3 d3 g7 h8"

posix_only = pytest.mark.skipif(
    os.name != "posix", reason="it needs POSIX's signals, limits, modes, links or terminals"
)


def reference_data(name):
    """A file of the reference data beside the checkout, which is not ours to ship."""
    path = Path(os.environ.get("ANYPLY_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"the reference data has no {name}; set ANYPLY_TEST_DATA to its folder")
    return path


def outside_program(name):
    search_path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"])
    return shutil.which(name, path=search_path) or pytest.skip(f"{name} is not installed")


def anyply(*arguments, stdin="", env=None, cwd=None, timeout=PATIENCE):
    """Run to the end, and return the finished process with its output as text."""
    done = subprocess.run(
        [*ANYPLY, *map(str, arguments)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=timeout,
        check=False,
    )
    done.stdout, done.stderr = (
        data.decode().replace(os.linesep, "\n") for data in (done.stdout, done.stderr)
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def limited(limit, size):
    """A `preexec_fn` that gives a process this resource limit, such as "RLIMIT_FSIZE"."""
    resource = pytest.importorskip("resource")
    if limit == "RLIMIT_AS" and sys.platform != "linux":
        pytest.skip("only Linux enforces a limit on address space")
    return lambda: resource.setrlimit(getattr(resource, limit), (size, size))


def talk(script, *arguments, **keywords):
    """The engine's answer to a script whose lines are set apart by ` / `."""
    stdin = script.replace(" / ", "\n") if isinstance(script, str) else script
    done = anyply(*arguments, stdin=stdin, **keywords)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def starting(lines, prefix):
    return [line for line in lines if line.startswith(prefix)]


class Engine:
    """The engine's process, for a dialogue in which timing matters. Use it in a `with`."""

    def __init__(self, *arguments, env=None, program=ANYPLY):
        self.process = subprocess.Popen(
            [*program, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | (env or {}),
        )
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _listen(self):
        for line in self.process.stdout:
            self._lines.put(line.decode().rstrip("\n"))
        self._lines.put(None)

    def send(self, script):
        """Lines that are set apart by ` / ` go in one write."""
        self.process.stdin.write(script.replace(" / ", "\n").encode() + b"\n")
        self.process.stdin.flush()

    def until(self, prefix, timeout=PATIENCE):
        """The lines up to and including the first that starts with `prefix`."""
        lines, deadline = [], time.monotonic() + timeout
        while not lines or not lines[-1].startswith(prefix):
            try:
                lines.append(self._lines.get(timeout=max(deadline - time.monotonic(), 0)))
            except queue.Empty:
                pytest.fail(f"no '{prefix}' within {timeout} s; last lines: {lines[-5:]}")
            assert lines[-1] is not None, f"the engine ended before '{prefix}': {lines[-5:]}"
        return lines

    def ask(self, script, prefix, timeout=PATIENCE):
        self.send(script)
        return self.until(prefix, timeout)

    def during(self, seconds):
        """The lines that have come by the end of so many seconds."""
        time.sleep(seconds)
        return [self._lines.get() for _ in range(self._lines.qsize())]

    def cpu_seconds(self):
        fields = self._status("stat").rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self):
        return int(self._status("statm").split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def _status(self, name):
        path = Path(f"/proc/{self.process.pid}/{name}")
        return path.read_text() if path.exists() else pytest.skip("there is no /proc here")
