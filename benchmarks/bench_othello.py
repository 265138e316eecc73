"""Othello beside Edax, Zebra and NTest. Each peer runs in its executable's folder."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Figure, Peers, Pipe, best_of, our_engine, perft_seconds, search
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


def _ffo_problems(peers: Peers, count: int) -> list[str]:
    return (peers["data"] / "othello" / "fforum-40-59.obf").read_text().splitlines()[:count]


def _solving_seconds(engine: Pipe, problem: str) -> float:
    """Of CPU time, from an empty table. The score must be the published one."""
    engine.send("ucinewgame", f"position fen {problem[:66]}")
    seconds, lines = engine.cpu_timed("go depth 60", "bestmove")
    published = 100 * int(problem.split(";")[1].partition(":")[2])
    if f" score cp {published} " not in lines[-2]:
        raise RuntimeError(f"expected {published}, got: {lines[-2]}")
    return seconds


def endgame(peers: Peers) -> Iterator[Figure]:
    zebra, problems = peers["zebra"], _ffo_problems(peers, 5)

    def theirs() -> float:
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "script")
            script.write_text("".join(problem[:66] + "\n" for problem in problems))
            output = _run(zebra, "-n", 1, "-e", 0, "-script", script, Path(folder, "scores"))
        return float(re.search(r"Total time:\s*([\d.]+)", output)[1])

    def solve_all() -> float:
        return sum(_solving_seconds(engine, problem) for problem in problems)

    with our_engine("othello", Hash=64) as engine:
        ours, zebras = best_of(2, solve_all, theirs)
    detail = f"{ours:.1f} s against {zebras:.1f} s, all scores exact"
    yield Figure("FFO 40-44, time over Zebra's", ours / zebras, detail)


def endgame_over_baseline(peers: Peers) -> Iterator[Figure]:
    """The two take each position in turn, with their default options."""
    problems, ours, theirs = _ffo_problems(peers, 10), 0.0, 0.0
    with (
        our_engine("othello") as engine,
        Pipe([peers["baseline"], "--game", "othello"]) as baseline,
    ):
        baseline.timed("go nodes 100", "bestmove")  # waits for the compiler
        for problem in problems:
            ours += _solving_seconds(engine, problem)
            theirs += _solving_seconds(baseline, problem)
    detail = f"{ours:.1f} s against {theirs:.1f} s, all scores exact"
    yield Figure("FFO 40-49, CPU time over the baseline's", ours / theirs, detail)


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


SPEED = [perft, midgame, endgame, endgame_over_baseline]
MATCHES = [against_deep_ntest]
