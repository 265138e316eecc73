import random

import numpy as np
import pytest

from anyply import InputError, State, load_game
from anyply.evaluators.net.evaluator import Net, input_count
from anyply.evaluators.net.layers import Network, layer_shapes
from anyply.evaluators.policies import move_net
from anyply.evaluators.registry import load_evaluator, shipped_path
from anyply.evaluators.weights import Weights, read_weights, write_weights
from anyply.games.checks.conformance import random_states
from anyply.jit.call import Call

ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
}


def random_network(inputs, hidden, activation, seed=1):
    rng = np.random.default_rng(seed)
    layers = [rng.uniform(-0.5, 0.5, shape).astype("f4") for shape in layer_shapes(inputs, hidden)]
    return Network(tuple(layers), activation)


def forward(network, values):
    for layer in network.layers[:-1]:
        values = ACTIVATIONS[network.activation](values @ layer[:-1].astype(float) + layer[-1])
    return (values @ network.layers[-1][:-1] + network.layers[-1][-1]).item()


def seen_by(side, state):
    """[owner, piece, cell]. Only draughts turns its board here, which reverses the squares."""
    board = state.game.board
    inputs = np.zeros((2, len(board.pieces), len(board.cells)))
    for cell, owner, piece in board.occupants(state.game.planes(state.position)):
        inputs[owner ^ side, piece, board.cells.index(cell)] = 1
    return inputs[..., ::-1] if side and state.game.name == "draughts" else inputs


def score_of(net, game, pos):
    return net.evaluate(game, pos)


@pytest.mark.parametrize(
    ("spec", "hidden", "activation"),
    [
        ("draughts", [32], "relu"),
        ("othello", [20, 40, 3], "sigmoid"),
        ("go:size=9", [5], "tanh"),
    ],
)
def test_net_agrees_with_numpy_in_any_order(spec, hidden, activation):
    game = load_game(spec)
    network = random_network(input_count(game.board), hidden, activation).scaled(1000)
    net = Net.create(game.board, network)
    compiled = Call(score_of, net.for_thread(), game, game.start())
    assert compiled.compile() and not compiled.failure
    states = list(random_states(game, 150))
    random.Random(1).shuffle(states)
    expected = np.array([forward(network, seen_by(s.side, s).ravel()) for s in states])
    scores = [compiled(state.position) for state in states]
    assert np.abs(scores - expected).max() <= 1.5 + 0.005 * expected.std()
    assert expected.std() > 10
    assert [compiled(state.position) for state in states[::-1]] == scores[::-1]
    assert [score_of(net, game, s.position) for s in states[:20]] == pytest.approx(
        scores[:20], abs=1
    )


def test_the_largest_sums_do_not_wrap_around():
    game = load_game("othello")
    network = Network((np.full((129, 1), 7, "f4"), np.array([[1], [0]], "f4")), "relu")
    full = State.start(game, "X" * 64 + " X")
    assert Net.create(game.board, network).evaluate(game, full.position) == pytest.approx(
        455, abs=1
    )


@pytest.mark.parametrize("spec", ["draughts", "othello"])
def test_move_net_plays_the_move_that_numpy_scores_highest(spec):
    game = load_game(spec)
    network = random_network(move_net.input_count(game.board, 3), [12], "tanh")
    policy = move_net.MoveNetPolicy(move_net.MoveNet.create(game.board, network))
    names = [cell.name for cell in game.board.cells]

    def score(state, move):
        rows = np.zeros((4, len(names)))
        if path := game.move_path(state.position, move):
            rows[0, names.index(path[-1])] += 1
            rows[0, names.index(path[0])] -= len(path) > 1
        rows[0] = rows[0, ::-1] if state.side and spec == "draughts" else rows[0]
        for age, earlier in enumerate(state.history()[::-1][:3], 1):
            own, other = seen_by(state.side, earlier)
            rows[age] = np.arange(1, 1 + len(own)) @ (own - other)
        return forward(network, rows.ravel())

    for state in list(random_states(game, 100))[::3]:
        if moves := state.legal_moves:
            best = max(score(state, move) for move in moves)
            assert score(state, policy.choose(state, moves, None)) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "scale", "fault"),
    [
        ({"activation": "swish"}, 1, "activation is none of"),
        ({"layers": [5]}, 1, "layer0"),
        ({"layers": [4, 4]}, 1, "layer1"),
        ({"layers": []}, 1, "no valid 'layers'"),
        ({"layers": "4"}, 1, "no valid 'layers'"),
        ({}, 1e30, "too large"),
        ({}, np.nan, "not finite"),
    ],
)
def test_a_bad_net_is_refused(tmp_path, settings, scale, fault):
    arrays = random_network(18, [4], "relu").scaled(scale).arrays()
    settings = {"activation": "relu", "layers": [4]} | settings
    write_weights(tmp_path / "net.npz", Weights("net", "tictactoe", arrays, settings))
    with pytest.raises(InputError, match=fault):
        load_evaluator(str(tmp_path / "net.npz"), load_game("tictactoe"))


@pytest.mark.parametrize(
    ("spec", "good", "bad"),
    [
        ("draughts", "W:W31-50:B1-18", "B:W31-50:B1-18"),
        ("othello", f"X{'-' * 26}OX------XO{'-' * 27} X", f"O{'-' * 26}OX------XO{'-' * 27} X"),
    ],
)
def test_shipped_nets_prefer_the_better_position_and_record_their_command(spec, good, bad):
    game = load_game(spec)
    net = load_evaluator("net", game)
    better, worse = (net.evaluate(game, State.start(game, fen).position) for fen in (good, bad))
    assert better > worse + 100
    command = read_weights(shipped_path(game, "net"), game).command
    assert command.startswith(f"anyply train evolve --game {spec} ")
