"""The nets: against regression, and the cost of fitting them."""

import contextlib
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bench_learners import CONNECT_FOUR, trained
from harness import ANYPLY, Figure, Peers
from matches import match_figure

from anyply import load_game
from anyply.base.errors import counted
from anyply.evaluators.nnue.architecture import Architecture
from anyply.evaluators.weights import read_weights, write_weights
from anyply.jit.call import compile_all
from anyply.tools.training.nnue.fit import Fitter, Schedule
from anyply.tools.training.nnue.network import initial_weights
from anyply.tools.training.nnue.piles import Piles
from anyply.tools.training.selfplay.dataset import Dataset
from anyply.tools.training.selfplay.targets import Link, Samples

_SAMPLES = 17_000_000  # enough for the largest batches


def nnue_against_regression(_: Peers) -> Iterator[Figure]:
    budget = "--minutes", "3", "--concurrency", "1"
    with (
        trained("nnue", CONNECT_FOUR, *budget) as net,
        trained("regression", CONNECT_FOUR, *budget, "--match", "0") as model,
    ):
        players = (f'movetime=10 option.Evaluator="{path}"' for path in (net, model))
        name = "Connect Four, 3 minutes of nnue against 3 of regression"
        yield match_figure(name, CONNECT_FOUR, *players, 400)


def _chess_games(folder: str) -> Dataset:
    command = ["selfplay", "--game=chess", "--games=1500", "--nodes=20", "--concurrency=1"]
    subprocess.run([*ANYPLY, *command, "--out", folder], check=True, capture_output=True)
    return Dataset([Path(folder)], load_game("chess"))


def fit_speed(_: Peers) -> Iterator[Figure]:
    """Reading and labelling the games is included. Two threads need an idle machine."""
    with tempfile.TemporaryDirectory() as folder:
        dataset, rng, link = _chess_games(folder), np.random.default_rng(1), Link(False, 400)
        for units, threads in (128, 1), (256, 1), (512, 1), (256, 2):
            shape = Architecture.for_game(dataset.game, units)
            fitter = Fitter(shape, initial_weights(shape, rng), link, 400, threads)
            compile_all(fitter.calls(Samples.empty(dataset.game)), print)
            clock = time.process_time if threads == 1 else time.perf_counter
            began = clock()
            with contextlib.closing(Piles(Path(folder), rng)) as piles:
                piles.deal(dataset, dataset.shards, link, 0.85)
                fitter.fit(piles, Schedule(_SAMPLES / piles.samples, 0.003), rng)
            name = f"chess, {units} units: samples/s fitted on {counted(threads, 'core')}"
            yield Figure(name, _SAMPLES / (clock() - began) / 1e6, unit="M")


def fit_memory(_: Peers) -> Iterator[Figure]:
    """One epoch over the same games under many names, which cost as much memory as new ones."""
    with tempfile.TemporaryDirectory() as folder:
        dataset = _chess_games(folder)
        shards = [read_weights(shard.path) for shard in dataset.shards]
        for copy in range(100_000_000 // dataset.positions):
            for index, shard in enumerate(shards):
                write_weights(Path(folder, f"games-{copy}-{index}.npz"), shard, compress=False)
        flags = "--data", folder, "--rounds=1", "--epochs=1", "--units=128", "--concurrency=1"
        with trained("nnue", "chess", *flags, "--match=2", "--search=alphabeta"):
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    yield Figure("peak memory to fit 100 M chess positions", peak / 2**20, unit="GB")


SPEED = [fit_speed]
MATCHES = [nnue_against_regression, fit_memory]
