"""Policy nets: the search's speed beside ONNX Runtime's own, and what training makes of Hex."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bench_learners import trained
from harness import Figure, Peers, best_of
from matches import match_figure

from anyply import Limits, Player, State
from anyply.evaluators.policy_net.onnx_file import runtime
from anyply.evaluators.registry import shipped_path

_HEX = f"{Path(__file__).resolve().parent.parent / 'examples' / 'hex.py'}:size=11"
_BATCH = 8


def _over_the_runtime(size: int, simulations: int) -> Figure:
    state = State.start(f"go:size={size}").after("c3 g7 c7 g3 e5 d4")
    player, options = Player(state.game), runtime().SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = runtime().InferenceSession(shipped_path(state.game, "alphazero"), options)
    batch = {"observations": np.stack([state.observation()] * _BATCH)}

    def search() -> float:
        player.new_game()
        began = time.process_time()
        return player.think(state, Limits(nodes=simulations)).nodes / (time.process_time() - began)

    def evaluate() -> float:
        began = time.process_time()
        for _ in range(simulations // _BATCH):
            session.run(None, batch)
        return simulations / (time.process_time() - began)

    player.prepare()
    ours, theirs = best_of(5, search, evaluate, best=max)
    name = f"Go {size}x{size}: simulations/s, over ONNX Runtime's evaluations/s"
    return Figure(name, ours / theirs, f"{ours:,.0f}, {theirs:,.0f}")


def net_simulations(_: Peers) -> Iterator[Figure]:
    yield _over_the_runtime(9, 4000)
    yield _over_the_runtime(19, 1000)


def alphazero_hex(_: Peers) -> Iterator[Figure]:
    with trained("alphazero", _HEX, "--minutes", "20") as net:
        players = f'option.Evaluator="{net}"', "option.Search=mcts option.Evaluator=none"
        name = "Hex 11x11: 20 minutes of alphazero against playouts, 40 ms a move"
        yield match_figure(name, _HEX, *(f"movetime=40 {it}" for it in players), 200)


SPEED = [net_simulations]
MATCHES = [alphazero_hex]
