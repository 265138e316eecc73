"""Games in plain Python: their speed, and what five minutes of training make of them."""

import functools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench_learners import trained
from harness import Figure, Peers, Pipe, best_of, our_engine, search
from matches import match_figure

_HERE = Path(__file__).resolve().parent
_BITBOARDS = str(_HERE / "bitboard_breakthrough.py")
_POSITIONS = [
    "startpos",
    "startpos moves b2c3 g7f6 g2f3 b7c6 d2d3 e7e6 a1b2 h8g7",
    "startpos moves d2d3 d7d6 d3d4 e7e6 e2e3 c7c6 c2c3 f7f6 e3e4 d8d7 d1d2 e8e7 f2f3 b7b6",
]
_SIMULATIONS = 20_000


def _example(name: str) -> str:
    return str(_HERE.parent / "examples" / f"{name}.py")


def _rate(engine: Pipe, positions: list[str], nodes: int) -> float:
    found = [search(engine, position, f"nodes {nodes}") for position in positions]
    return sum(nodes for nodes, _ in found) / sum(seconds for _, seconds in found)


def cell_speed(_: Peers) -> Iterator[Figure]:
    with (
        our_engine(_example("breakthrough"), Evaluator="material") as cells,
        our_engine(_BITBOARDS, Evaluator="material") as bits,
    ):
        rates = (lambda it=it: _rate(it, _POSITIONS, 3_000_000) for it in (cells, bits))
        ours, theirs = best_of(3, *rates, best=max)
    detail = f"{ours / 1e6:.1f} M against {theirs / 1e6:.1f} M"
    yield Figure("Breakthrough: alpha-beta nodes/s, cells over bitboards", ours / theirs, detail)


def _cpu_seconds(engine: Pipe, command: str, answer: str) -> float:
    engine.send("ucinewgame")
    return engine.cpu_timed(command, answer)[0]


def _unchecked(file: str, folder: str) -> str:
    """A copy of a plug-in whose file ends with its class."""
    copy = Path(folder, Path(file).name)
    copy.write_text(Path(file).read_text() + "    unchecked = True\n")
    return str(copy)


def cost_of_checks(_: Peers) -> Iterator[Figure]:
    four, centre = _example("connect_four"), _example("centre_evaluator")
    searching = "go nodes 10000000", "bestmove"
    cases = [
        ("Connect Four", four, "none", [("perft 10", "nodes:"), searching]),
        ("Connect Four with its evaluator", four, centre, [searching]),
        ("Breakthrough", _BITBOARDS, "material", [("perft 6", "nodes:"), searching]),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, game, evaluator, commands in cases:
            fast = _unchecked(evaluator, folder) if evaluator == centre else evaluator
            with (
                our_engine(game, Evaluator=evaluator) as checked,
                our_engine(_unchecked(game, folder), Evaluator=fast) as unchecked,
            ):
                for command, answer in commands:
                    timed = (
                        functools.partial(_cpu_seconds, engine, command, answer)
                        for engine in (checked, unchecked)
                    )
                    slow, quick = best_of(5, *timed)
                    title = f"{name}, `{command}`: CPU time, checked over unchecked"
                    yield Figure(title, slow / quick, f"{slow:.2f} s against {quick:.2f} s")


def cell_mcts(_: Peers) -> Iterator[Figure]:
    """Both make one random playout for each simulation."""
    import pyspiel

    game = pyspiel.load_game("breakthrough")

    def peers_rate() -> float:
        rollouts = pyspiel.RandomRolloutEvaluator(1, 1)
        bot = pyspiel.MCTSBot(game, rollouts, 2.0, _SIMULATIONS, 1000, False, 1, False)
        began = time.perf_counter()
        bot.step(game.new_initial_state())
        return _SIMULATIONS / (time.perf_counter() - began)

    with our_engine(_example("breakthrough"), Search="mcts") as engine:
        rates = lambda: _rate(engine, ["startpos"], _SIMULATIONS), peers_rate
        ours, theirs = best_of(3, *rates, best=max)
    detail = f"{ours:,.0f} against {theirs:,.0f}"
    yield Figure("Breakthrough: MCTS simulations/s, over OpenSpiel's", ours / theirs, detail)


def _against_playouts(name: str) -> Iterator[Figure]:
    with trained("nnue", _example(name), "--minutes", "5") as net:
        ours, theirs = f'option.Evaluator="{net}"', "option.Search=mcts option.Evaluator=none"
        players = (f"movetime=20 {keys}" for keys in (ours, theirs))
        title = f"{name}: 5 minutes of nnue against MCTS with playouts"
        yield match_figure(title, _example(name), *players, 200)


def trained_breakthrough(_: Peers) -> Iterator[Figure]:
    return _against_playouts("breakthrough")


def trained_kalah(_: Peers) -> Iterator[Figure]:
    return _against_playouts("kalah")


def trained_hex(_: Peers) -> Iterator[Figure]:
    return _against_playouts("hex")


SPEED = [cell_speed, cell_mcts, cost_of_checks]
MATCHES = [trained_breakthrough, trained_kalah, trained_hex]
