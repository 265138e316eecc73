"""Othello beside Edax, Zebra and NTest. Each peer runs in its executable's folder."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Figure, Peers, best_of, our_engine, perft_seconds, search
from matches import match_figure, play

from anyply.games.registry import load_game
from anyply.search.bench import bench_positions

_MIDGAME_DEPTH = 11


def _run(peer: Path, *arguments: object, stdin: str = "") -> str:
    command = [peer, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, cwd=peer.parent, check=True
    ).stdout


def perft(peers: Peers) -> Iterator[Figure]:
    edax = peers["edax"]

    def theirs() -> float:
        output = _run(edax, "-l", 1, "-n", 1, stdin="perft 11\n")
        minutes, seconds = re.search(
            r"(?m)^\s*11,\s*212258216,.*\s(\d+):([\d.]+),", output
        ).groups()
        return 60 * int(minutes) + float(seconds)

    with our_engine("othello") as engine:
        ours, edaxs = best_of(3, lambda: perft_seconds(engine, 11), theirs)
    yield Figure("perft 11, time over Edax's", ours / edaxs, f"{ours:.2f} s against {edaxs:.2f} s")


def midgame(peers: Peers) -> Iterator[Figure]:
    edax = peers["edax"]
    fens = [state.fen for state in bench_positions(load_game("othello"))[3:]]

    def theirs() -> float:
        with tempfile.TemporaryDirectory() as folder:
            problems = Path(folder, "midgame.obf")
            problems.write_text("".join(f"{fen};\n" for fen in fens))
            # A level above 10 would be selective, and would solve to the end.
            output = _run(edax, "-n", 1, "-l", 10, "-depth", _MIDGAME_DEPTH, "-solve", problems)
        return float(re.search(r"(\d+) nodes/s", output)[1])

    def speed(evaluator: str) -> float:
        with our_engine("othello", Evaluator=evaluator) as engine:
            runs = [search(engine, f"fen {fen}", "movetime 300") for fen in fens]
        return sum(nodes for nodes, _ in runs) / sum(seconds for _, seconds in runs)

    names = "nnue", "regression", "squares"
    *speeds, edaxs = best_of(3, *(partial(speed, name) for name in names), theirs, best=max)
    for name, ours in zip(names, speeds, strict=True):
        detail = f"{ours / 1e6:.1f} M/s against {edaxs / 1e6:.1f} M/s"
        yield Figure(f"midgame nodes/s with {name}, over Edax's", ours / edaxs, detail)


def endgame(peers: Peers) -> Iterator[Figure]:
    zebra = peers["zebra"]
    problems = (peers["data"] / "othello" / "fforum-40-59.obf").read_text().splitlines()[:5]

    def theirs() -> float:
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "script")
            script.write_text("".join(problem[:66] + "\n" for problem in problems))
            output = _run(zebra, "-n", 1, "-e", 0, "-script", script, Path(folder, "scores"))
        return float(re.search(r"Total time:\s*([\d.]+)", output)[1])

    def solve_all() -> float:
        began = time.perf_counter()
        for problem in problems:
            engine.send("ucinewgame", f"position fen {problem[:66]}")
            answer = engine.timed("go depth 60", "bestmove")[1][-2]
            published = 100 * int(problem.split(";")[1].partition(":")[2])
            if f" score cp {published} " not in answer:
                raise RuntimeError(f"expected {published}, got: {answer}")
        return time.perf_counter() - began

    with our_engine("othello", Hash=64) as engine:
        ours, zebras = best_of(2, solve_all, theirs)
    detail = f"{ours:.1f} s against {zebras:.1f} s, all scores exact"
    yield Figure("FFO 40-44, time over Zebra's", ours / zebras, detail)


def against_deep_ntest(peers: Peers) -> Iterator[Figure]:
    """Our clock for the game is the CPU time that NTest took in a few games beforehand."""
    ntest = f'cmd="{peers["ntest"]}" arg=x dir="{peers["ntest"].parent}" proto=nboard depth=14'
    openings = str(peers["data"] / "othello" / "xot-large.txt")

    def cpu_seconds(games: int) -> float:
        before = os.times().children_user
        play("othello", "depth=6", ntest, games, openings=openings)
        return os.times().children_user - before

    seconds = (cpu_seconds(12) - cpu_seconds(2)) / 10  # the difference leaves its start-up out
    title = f"score against NTest at depth 14, with its {seconds:.1f} s a game"
    yield match_figure(title, "othello", f"tc={seconds:.2f}+0", ntest, 400, openings=openings)


SPEED = [perft, midgame, endgame]
MATCHES = [against_deep_ntest]
