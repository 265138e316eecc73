"""Every pairing of game, search and evaluator family plays legal moves, or is refused.

Each pairing would need a compile of its own, so the suite plays the first moves uncompiled. With
ANYPLY_UNCOMPILED=0, these tests play whole games compiled, which takes about ten minutes.
"""

import itertools
import os

import numpy as np
import pytest

from anyply import State, load_game
from anyply.evaluators.net.evaluator import input_count
from anyply.evaluators.net.layers import Network, layer_shapes
from anyply.evaluators.nnue.architecture import Architecture
from anyply.evaluators.nnue.quantised import QuantisedNet
from anyply.evaluators.policies import move_net
from anyply.evaluators.policies.matchbox_store import Store
from anyply.evaluators.wdl import Wdl
from anyply.evaluators.weights import Weights, write_weights
from anyply.search.options import SEARCHES
from anyply.tools.training.nnue.network import initial_weights, to_layers
from anyply.tools.training.regression.shape import ModelShape
from support import Engine, starting

UNCOMPILED = os.environ.get("ANYPLY_UNCOMPILED", "1")
PLIES, NODES = (200, 100) if UNCOMPILED == "0" else (2, 3)
GAMES = ["othello", "draughts", "chess", "go:size=5", "tictactoe", "bachet"]


def net_file(path, game, kind, inputs, settings):
    rng = np.random.default_rng(1)
    layers = tuple(rng.uniform(-1, 1, shape).astype("f4") for shape in layer_shapes(inputs, [8]))
    settings = settings | {"activation": "relu", "layers": [8]}
    write_weights(path, Weights(kind, game.spec, Network(layers, "relu").arrays(), settings))
    return path


def scorers(folder, game):
    shape = ModelShape.for_game(game, "patterns", 1)
    model = shape.model(np.random.default_rng(1).uniform(-9, 9, shape.zeros().shape))
    write_weights(folder / "regression.npz", model.as_weights(game, 0, "", 0))
    net = net_file(folder / "net.npz", game, "net", input_count(game.board), {})
    inputs = Architecture.for_game(game, 8)
    layers = to_layers(inputs, initial_weights(inputs, np.random.default_rng(1)), 100)
    nnue = QuantisedNet.of(inputs, layers, Wdl.unfitted(100))
    write_weights(folder / "nnue.npz", nnue.as_weights(game, "", 0))
    return ["none", "squares", folder / "regression.npz", net, folder / "nnue.npz"]


def policies(folder, game):
    with Store(folder / "boxes.sqlite", game, 1):
        pass
    inputs = move_net.input_count(game.board, 1)
    net = net_file(folder / "moves.npz", game, "move_net", inputs, {"history": 1})
    return [folder / "boxes.sqlite", net]


def play(engine, game):
    """Our referee in this process refuses an illegal move."""
    state, moves = State.start(game), []
    while not state.result and len(moves) < PLIES:
        lines = engine.ask(f"position startpos moves {' '.join(moves)} / go nodes {NODES}", "best")
        assert not starting(lines, "info string")
        moves.append(lines[-1].split()[1])
        state = state.after(moves[-1:])


@pytest.mark.parametrize("spec", GAMES)
def test_every_pairing_plays_or_is_refused(tmp_path, spec):
    game, flags = load_game(spec), ("--game", spec, "--option=Hash=1")
    with Engine(*flags, env={"ANYPLY_UNCOMPILED": UNCOMPILED}) as engine:
        for evaluator, search in itertools.product(scorers(tmp_path, game), SEARCHES):
            engine.send(f"setoption name Search value {search}")
            engine.send(f"setoption name Evaluator value {evaluator}")
            play(engine, game)
        for policy in policies(tmp_path, game):
            engine.send("setoption name Search value auto")
            engine.send(f"setoption name Evaluator value {policy}")
            play(engine, game)
            for search in SEARCHES:
                (refusal,) = engine.ask(f"setoption name Search value {search}", "info string")
                assert "picks moves itself" in refusal
