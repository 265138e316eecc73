"""The Python library: the speed of imported nets and Python evaluators, and what a call costs."""

import itertools
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Figure, Peers, best_of

import anyply
from anyply.evaluators.registry import evaluator_files
from anyply.evaluators.weights import read_weights
from anyply.search.bench import bench_positions


def _nodes_a_second(player: anyply.Player, limit: int = 100_000) -> float:
    nodes, began = 0, time.process_time()
    for state in bench_positions(player.game):
        player.new_game()
        nodes += player.think(state, anyply.Limits(nodes=limit)).nodes
    return nodes / (time.process_time() - began)


def imported_net_speed(_: Peers) -> Iterator[Figure]:
    """One net of 32 units, as our own `net` and through `net_evaluator`: the trees are alike."""
    for game in "othello", "draughts":
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "net.npz")
            anyply.train("evolve", game, file, layers=[32], generations=2, seed=1, concurrency=1)
            stored, own = read_weights(file), anyply.Player({"Game": game, "Evaluator": file})
        layers = [stored.arrays[f"layer{index}"] for index in range(2)]
        weights, biases = [it[:-1] for it in layers], [it[-1] for it in layers]
        net = anyply.net_evaluator(game, weights, biases, stored.settings["activation"])
        players = anyply.Player({"Game": game, "Evaluator": net}), own
        for player in players:
            player.prepare()
        measures = (lambda it=it: _nodes_a_second(it) for it in players)
        imported, ours = best_of(3, *measures, best=max)
        detail = f"{imported / 1e6:.1f} M against {ours / 1e6:.1f} M"
        yield Figure(
            f"{game} nodes/s, an imported net of 32 units over net", imported / ours, detail
        )


def second_match_call(_: Peers) -> Iterator[Figure]:
    """With tables, each call gets other evaluator objects, as in a loop over models."""
    rng = np.random.default_rng(1)

    def with_new_table() -> dict[str, object]:
        table = anyply.squares_evaluator("othello", rng.normal(size=(8, 8)))
        return {"depth": 2, "option.Evaluator": table}

    shipped = evaluator_files(anyply.load_game("othello"), "auto")[0]
    engines = {
        "the shipped weights": lambda: "depth=2",
        "a weights file": lambda: {"depth": 2, "option.Evaluator": shipped},
        "new tables": with_new_table,
    }
    for title, engine in engines.items():
        times = [time.perf_counter()]
        for seed in range(10):
            assert anyply.match("othello", [engine(), engine()], games=2, seed=seed).games == 2
            times.append(time.perf_counter())
        first, second, *later = (end - start for start, end in itertools.pairwise(times))
        detail = f"the first took {first:.2f} s, and later ones {statistics.median(later):.3f} s"
        yield Figure(f"a second match of 2 games at depth 2, {title}", second, detail, " s")


class _Uncompilable(anyply.Evaluator):
    def evaluate(self, game, pos):
        own, other = (bin(plane).count("1") for plane in pos[:2])
        return 100 * (own - other)


def _mobility(state: anyply.State) -> int:
    return 100 * len(state.legal_moves)


def _corners(state: anyply.State) -> int:
    lead = state.cells[::7, ::7].sum()
    return 100 * (-lead if state.side else lead)


def python_evaluators(_: Peers) -> Iterator[Figure]:
    """By CPU time."""
    evaluators = {
        "an Evaluator that does not compile": _Uncompilable,
        "a function of legal_moves": _mobility,
        "a function of cells": _corners,
    }
    for title, evaluator in evaluators.items():
        player = anyply.Player({"Game": "othello", "Evaluator": evaluator})
        player.prepare()
        [speed] = best_of(3, lambda it=player: _nodes_a_second(it, 10_000), best=max)
        yield Figure(f"othello nodes/s, {title}", speed / 1000, unit=" k")


SPEED = [imported_net_speed, python_evaluators, second_match_call]
MATCHES = []
