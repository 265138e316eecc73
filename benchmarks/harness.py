"""What the benchmarks share: their results, their peers, and our engine behind a pipe."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import psutil

ANYPLY = [sys.executable, "-P", "-m", "anyply"]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed engine has its bytecode


class Figure(NamedTuple):
    name: str
    value: float
    detail: str = ""  # both sides of a ratio; a score's games and interval
    unit: str = ""


class MissingPeerError(Exception):
    pass


class Peers:
    """The paths that `--peer NAME=PATH` gave. Asking for another one skips that benchmark."""

    def __init__(self, paths: dict[str, Path]) -> None:
        self._paths = paths

    def __getitem__(self, name: str) -> Path:
        if name not in self._paths:
            raise MissingPeerError(name)
        return self._paths[name]


def best_of(rounds: int, *measures: Callable[[], float], best: Callable = min) -> list[float]:
    """Take the measures turn about, so that a busy moment cannot favour one of them."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [best(column) for column in zip(*results, strict=True)]


class Pipe:
    """A program that takes lines and answers with lines. Use it in a `with`."""

    def __init__(
        self, command: Sequence[str | Path], cwd: Path | None = None, env: dict | None = None
    ) -> None:
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=cwd,
            env=os.environ | (env or {}),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def send(self, *lines: str) -> None:
        self.process.stdin.write("".join(line + "\n" for line in lines))
        self.process.stdin.flush()

    def until(self, prefix: str) -> list[str]:
        lines = []
        for line in self.process.stdout:
            lines.append(line.rstrip())
            if line.startswith(prefix):
                return lines
        raise RuntimeError(f"{self.process.args[0]} ended before '{prefix}': {lines[-3:]}")

    def timed(self, line: str, prefix: str) -> tuple[float, list[str]]:
        """The seconds from sending `line` until an answer starts with `prefix`, and the answer."""
        began = time.perf_counter()
        self.send(line)
        lines = self.until(prefix)
        return time.perf_counter() - began, lines

    def cpu_timed(self, line: str, prefix: str) -> tuple[float, list[str]]:
        """Likewise, by the program's CPU time, which a busy machine alters less."""
        process = psutil.Process(self.process.pid)
        before = sum(process.cpu_times()[:2])
        lines = self.timed(line, prefix)[1]
        return sum(process.cpu_times()[:2]) - before, lines


def our_engine(game: str, **options: object) -> Pipe:
    """Compiled and ready, over UCI without a handshake."""
    settings = [f"--option={name}={value}" for name, value in options.items()]
    engine = Pipe([*ANYPLY, "--game", game, *settings])
    engine.timed("go nodes 100", "bestmove")
    return engine


def search(engine: Pipe, position: str, limit: str) -> tuple[int, float]:
    """The nodes and seconds of one search from an empty table: `position` follows that word."""
    engine.send("ucinewgame", f"position {position}")
    seconds, lines = engine.timed(f"go {limit}", "bestmove")
    words = lines[-2].split()
    return int(words[words.index("nodes") + 1]), seconds


def perft_seconds(engine: Pipe, depth: int) -> float:
    engine.timed("perft 1", "nodes:")  # waits for the compiler
    return engine.timed(f"perft {depth}", "nodes:")[0]
