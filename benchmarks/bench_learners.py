"""Evolved nets, a plug-in's training and the matchbox. The only peer is `baseline`."""

import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import ANYPLY, Figure, Peers, Pipe, best_of, our_engine, search
from matches import match_figure

from anyply import load_game
from anyply.games.rules import rules_of
from anyply.search.bench import bench_positions
from anyply.tools.training.matchbox.learners import Boxes, Learners

CONNECT_FOUR = str(Path(__file__).parent.parent / "examples" / "connect_four.py")
_GAMES = 1000


@contextmanager
def trained(kind: str, game: str, *flags: str) -> Iterator[str]:
    """The file that `anyply train` makes with these arguments."""
    with tempfile.TemporaryDirectory() as folder:
        out = str(Path(folder, "trained.onnx" if kind == "alphazero" else "trained.npz"))
        command = [*ANYPLY, "train", kind, "--game", game, "--out", out, "--seed", "1", *flags]
        subprocess.run(command, capture_output=True, check=True)
        yield out


def _match(name: str, game: str, ours: tuple[str, int], theirs: tuple[str, int]) -> Figure:
    """Each player is an evaluator and a depth."""
    first, second = (f'depth={depth} "option.Evaluator={spec}"' for spec, depth in (ours, theirs))
    title = f"{name} at depth {ours[1]} v {theirs[0]} at depth {theirs[1]}"
    return match_figure(title, game, first, second, _GAMES)


def _speed(engine: Pipe, game: str) -> float:
    fens = [state.fen for state in bench_positions(load_game(game))]
    nodes, seconds = zip(
        *(search(engine, f"fen {fen}", "nodes 300000") for fen in fens), strict=True
    )
    return sum(nodes) / sum(seconds)


def _speed_ratio(game: str) -> Figure:
    flags = "--layers", "32", "--generations", "2", "--concurrency", "1"
    with (
        trained("evolve", game, *flags) as file,
        our_engine(game, Evaluator=file) as net,
        our_engine(game, Evaluator="squares") as squares,
    ):
        ours, theirs = best_of(
            5, lambda: _speed(net, game), lambda: _speed(squares, game), best=max
        )
    detail = f"{ours / 1e6:.1f} M against {theirs / 1e6:.1f} M"
    return Figure(f"{game} nodes/s, a net of 32 units over squares", ours / theirs, detail)


def net_speed(_: Peers) -> Iterator[Figure]:
    yield from map(_speed_ratio, ("draughts", "othello"))


def shipped_nets(_: Peers) -> Iterator[Figure]:
    yield _match("draughts net", "draughts", ("net", 2), ("material", 2))
    yield _match("draughts net", "draughts", ("net", 1), ("material", 2))
    yield _match("othello net", "othello", ("net", 4), ("corners", 4))


def classic_net(_: Peers) -> Iterator[Figure]:
    with trained("evolve", "draughts", "--recipe", "classic") as file:
        for depth in (1, 2):
            yield _match("classic draughts net", "draughts", (file, 0), ("material", depth))


def connect_four(_: Peers) -> Iterator[Figure]:
    with trained("regression", CONNECT_FOUR, "--minutes", "3") as file:
        yield _match("3-minute Connect Four", CONNECT_FOUR, (file, 4), ("none", 4))


def _against_baseline(peers: Peers, kind: str, game: str, *flags: str) -> Figure:
    """Each build trains for three minutes on a core of its own, and their evaluators then meet."""
    with tempfile.TemporaryDirectory() as folder:
        runs, players = [], []
        for name, program in ("ours", ANYPLY), ("theirs", [peers["baseline"]]):
            out = Path(folder, f"{name}.npz")
            command = [*program, "train", kind, f"--game={game}", f"--out={out}", *flags]
            command += "--minutes=3", "--seed=1", "--concurrency=1"
            runs.append(subprocess.Popen(command, stdout=sys.stderr))
            players.append(f'nodes=2000 option.Search=alphabeta "option.Evaluator={out}"')
        if [run.wait() for run in runs] != [0, 0]:
            raise RuntimeError(f"a training of {kind} failed")
        name = f"3 minutes of {kind} in {game}, against the baseline's"
        return match_figure(name, game, *players, _GAMES, concurrency=2)


def regression_against_baseline(peers: Peers) -> Iterator[Figure]:
    yield _against_baseline(peers, "regression", "othello")


def nnue_against_baseline(peers: Peers) -> Iterator[Figure]:
    yield _against_baseline(peers, "nnue", "draughts", "--start=material")


def evolve_against_baseline(peers: Peers) -> Iterator[Figure]:
    yield _against_baseline(peers, "evolve", "draughts")


def _matchbox_skills(boxes: Boxes) -> tuple[float, float, float, bool]:
    """The figures of `matchbox_table`. From 11 stones, perfect play leaves a multiple of 3."""

    def right(heap: int) -> float:
        box = boxes.get(str(heap), {"1": 1, "2": 1})
        return box[str(heap % 3)] / sum(box.values())

    # A perfect opponent that is lost may take 1 or 2 at random, or play for time by taking 1.
    wins = slow_wins = right(11)
    for left in (9, 6, 3):
        wins *= (right(left - 1) + right(left - 2)) / 2
        slow_wins *= right(left - 1)
    return right(11), wins, slow_wins, all(right(heap) > 0.5 for heap in range(1, 12) if heap % 3)


def matchbox_table(_: Peers) -> Iterator[Figure]:
    game, rng = load_game("bachet"), random.Random(1)
    rules_of(game).call.compile()
    names = "right first move", "beats perfect play", "beats stalling play", "majority all perfect"
    for games, trainings in (100, 1000), (1000, 200), (10_000, 30):
        skills = []
        for _training in range(trainings):
            learners = Learners(game)
            for _game in range(games):
                learners.play(rng)
            skills.append(_matchbox_skills(learners.boxes[0]))
        for name, values in zip(names, zip(*skills, strict=True), strict=True):
            error = 196 * statistics.stdev(map(float, values)) / trainings**0.5
            detail = f"± {error:.1f}, from {trainings} trainings"
            yield Figure(
                f"matchbox, {games} games: {name}", 100 * statistics.mean(values), detail, "%"
            )


SPEED = [net_speed]
MATCHES = [shipped_nets, classic_net, connect_four, matchbox_table]
MATCHES += [regression_against_baseline, nnue_against_baseline, evolve_against_baseline]
