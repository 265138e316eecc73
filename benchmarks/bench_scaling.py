"""Ten times the input may cost at most eleven times the time. Start-up is left out."""

import functools
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Figure, Peers, best_of, our_engine

from anyply import State, load_game
from anyply.arena.openings import Openings
from anyply.games.rules import rules_of
from anyply.records.formats import formats_of, read_records
from anyply.records.record import Record

SHUFFLE = ["g1f3", "g8f6", "f3g1", "f6g8"]


def _growth(name: str, usual: int, prepare: Callable[[int], Callable[[], object]]) -> Figure:
    """The usual input is timed ten times over, so that both get the same share of noise."""

    def timed(work: Callable[[], object], times: int) -> Callable[[], float]:
        def measure() -> float:
            began = time.perf_counter()
            for _ in range(times):
                work()
            return (time.perf_counter() - began) / times

        return measure

    few, many = best_of(5, timed(prepare(usual), 10), timed(prepare(10 * usual), 1))
    detail = f"{10 * usual:,} in {1000 * many:.1f} ms, {usual:,} in {1000 * few:.1f} ms"
    return Figure(name, many / few, detail, "x")


def _reading(name: Path, piece: bytes, count: int) -> Callable[[], object]:
    (path := name.with_stem(str(count))).write_bytes(piece * count)
    return lambda: sum(record.state.plies for record in read_records(path))


def _random_game(spec: str) -> Record:
    rng, state = random.Random(1), State.start(load_game(spec))
    rules_of(state.game).call.compile()
    while not state.result and state.plies < 80:
        state = state.play(rng.choice(state.legal_moves))
    return Record(state)


def many_games(_: Peers) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        for spec in "othello", "draughts", "chess", "go:size=9":
            record = _random_game(spec)
            for kind in (kind for kind in formats_of(record.game) if kind.write):
                one = kind.write(record)

                path = Path(folder, f"games{kind.suffixes[0]}")
                prepare = functools.partial(_reading, path, one)
                yield _growth(f"games of {spec} as {kind.name}", 8, prepare)

        def book(count: int) -> Callable[[], object]:
            (path := Path(folder, f"{count}.txt")).write_text("f5d6c3\n" * count)
            return lambda: Openings(load_game("othello"), str(path), None, 1, 100)

        yield _growth("lines of an opening book", 5000, book)


def long_games(_: Peers) -> Iterator[Figure]:
    rules_of(load_game("chess")).call.compile()
    with tempfile.TemporaryDirectory() as folder:
        piece = " ".join([*SHUFFLE, ""]).encode()
        record = functools.partial(_reading, Path(folder, "game.pgn"), piece)
        yield _growth("runs of four plies in one game as PGN", 50, record)
    with our_engine("chess") as engine:

        def position(plies: int) -> Callable[[], object]:
            line = f"position startpos moves {' '.join(SHUFFLE * (plies // 4))}"
            return lambda: engine.timed(f"position startpos moves e2e4\n{line}\ngo depth 1", "best")

        def burst(lines: int) -> Callable[[], object]:
            return lambda: engine.timed("undo\nmove e2e4\n" * (lines // 2) + "isready", "readyok")

        yield _growth("plies of a position command", 200, position)
        engine.send("position startpos moves e2e4")
        yield _growth("commands in one write", 200, burst)


SPEED = [many_games, long_games]
MATCHES = []
