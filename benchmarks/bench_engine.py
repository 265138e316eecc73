"""The engine itself: start-up, stopping, threads and memory."""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import ANYPLY, Figure, Peers, Pipe, best_of, our_engine, search

from anyply import Limits, Player, State


def _seconds_until(script: str, prefix: str) -> float:
    began = time.perf_counter()
    with Pipe(ANYPLY) as engine:
        engine.send(script)
        engine.until(prefix)
        return time.perf_counter() - began


def _numba_import_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import numba"], check=True)
    return time.perf_counter() - began


def start_up(_: Peers) -> Iterator[Figure]:
    our_engine("othello").__exit__()
    handshake, move, numba = best_of(
        7,
        lambda: _seconds_until("uci", "uciok"),
        lambda: _seconds_until("position startpos\ngo depth 1", "bestmove"),
        _numba_import_seconds,
    )
    for name, seconds in ("uciok", handshake), ("first bestmove", move):
        detail = f"{1000 * seconds:.0f} ms against {1000 * numba:.0f} ms"
        yield Figure(f"{name} after start, over importing Numba", seconds / numba, detail)


def cold_start(peers: Peers) -> Iterator[Figure]:
    def first_move(command: list[str | Path]) -> float:
        with tempfile.TemporaryDirectory() as cache:
            began = time.perf_counter()
            with Pipe([*command, "--game", game], env={"ANYPLY_CACHE": cache}) as engine:
                engine.timed("go nodes 1", "bestmove")
            return time.perf_counter() - began

    for game in "othello", "draughts", "chess", "go", "tictactoe", "bachet":
        ours, theirs = first_move(ANYPLY), first_move([peers["baseline"]])
        detail = f"{ours:.1f} s against {theirs:.1f} s"
        yield Figure(f"compiling {game}, time over the baseline's", ours / theirs, detail)


def stopping(_: Peers) -> Iterator[Figure]:
    rng, delays = random.Random(1), []
    with our_engine("othello") as engine:
        for _ in range(100):
            engine.send("ucinewgame", "go infinite")
            time.sleep(rng.uniform(0.001, 0.06))
            delays.append(engine.timed("stop", "bestmove")[0])
    yield Figure("stop to bestmove, worst of 100", 1000 * max(delays), unit=" ms")


def threads(_: Peers) -> Iterator[Figure]:
    for game, depth in ("chess", 14), ("draughts", 18), ("othello", 14):
        with our_engine(game) as one, our_engine(game, Threads=2) as two:
            ratios = [
                search(two, position, f"depth {depth}")[1]
                / search(one, position, f"depth {depth}")[1]
                for position in _middle_games(game, 50)
            ]
        name = f"{game}: time to depth {depth} on two threads over one"
        yield Figure(name, statistics.mean(ratios), f"median {statistics.median(ratios):.2f}")


def _middle_games(game: str, count: int) -> Iterator[str]:
    """Each is 20 plies into a game that began with four random ones."""
    player, rng = Player(game), random.Random(1)
    for _ in range(count):
        state = State.start(game)
        while state.plies < 20 or len(state.legal_moves) < 2:
            is_random = state.plies < 4
            move = (
                rng.choice(state.legal_moves)
                if is_random
                else player.think(state, Limits(depth=4)).move
            )
            state = State.start(game) if state.play(move).is_over else state.play(move)
        yield f"fen {state.fen}"


def memory(_: Peers) -> Iterator[Figure]:
    megabytes = 32
    with our_engine("othello", Hash=megabytes) as engine:
        search(engine, "startpos", "movetime 2000")
        status = Path(f"/proc/{engine.process.pid}/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    yield Figure("peak memory beyond Hash", peak - megabytes, unit=" MB")


def speed_over_baseline(peers: Peers) -> Iterator[Figure]:
    """`bench`'s nodes/s with each evaluator, over those of an older build with its default."""

    def speed(engine: Pipe) -> float:
        return float(engine.timed("bench", "nodes/s")[1][-1].split()[-1])

    both = "nnue", "regression"
    games = {"chess": both, "draughts": both, "othello": both, "go": ("none",)}
    for game, evaluators in games.items():
        for evaluator in evaluators:
            with (
                Pipe([*ANYPLY, "--game", game, f"--option=Evaluator={evaluator}"]) as ours,
                Pipe([peers["baseline"], "--game", game]) as theirs,
            ):
                new, old = best_of(5, lambda: speed(ours), lambda: speed(theirs), best=max)
            name = f"{game}: nodes/s with {evaluator}, over the baseline's"
            yield Figure(name, new / old, f"{new:,.0f}, {old:,.0f}")


SPEED = [
    speed_over_baseline,
    start_up,
    cold_start,
    stopping,
    threads,
    *([memory] if sys.platform == "linux" else []),
]
MATCHES = []
