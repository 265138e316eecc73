"""Evaluators from a user's model: they must give that model's scores."""

import os
import random

import numpy as np
import pytest

import anyply
from anyply import InputError, Limits, Player, State, net_evaluator, squares_evaluator
from anyply.evaluators.registry import load_evaluator
from anyply.games.registry import built_in_games
from support import ROOT, talk

GAMES = [*built_in_games(), "go:size=19", "othello:size=6", str(ROOT / "examples" / "kalah.py")]


def random_states(game, count=40):
    rng, states = random.Random(1), [State.start(game)]
    while len(states) < count:
        state = states[0] if states[-1].is_over else states[-1]
        states.append(state.play(rng.choice(state.legal_moves)))
    return states


def fitted(inputs, layers, activation):
    """Scikit-learn's own net, after a few steps, with its output scaled up to hundredths."""
    nets = pytest.importorskip("sklearn.neural_network")
    model = nets.MLPRegressor(hidden_layer_sizes=layers, activation=activation, random_state=1)
    model.partial_fit(inputs.astype(float), np.arange(len(inputs)) % 3)
    for matrix in model.coefs_:
        matrix *= 3
    model.coefs_[-1] *= 100
    return model


def scores(evaluator, states):
    player = Player({"Game": states[0].game, "Evaluator": evaluator})
    return np.array([player.evaluate(state) for state in states])


def assert_agrees(game, layers, activation):
    states = random_states(game)
    inputs = np.array([state.inputs() for state in states])
    model = fitted(inputs, layers, activation)
    found = scores(net_evaluator(game, model.coefs_, model.intercepts_, activation), states)
    assert np.abs(found - model.predict(inputs)).max() < 0.51 and np.ptp(found) > 5


@pytest.mark.parametrize("game", GAMES)
def test_a_net_agrees_with_scikit_learn_in_every_game(game):
    assert_agrees(game, (32,), "relu")


@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic", "identity"])
@pytest.mark.parametrize("layers", [(), (3,), (100,), (20, 50, 7)], ids=str)
def test_and_with_any_layers(layers, activation):
    assert_agrees("othello", layers, activation)


def test_the_compiled_search_sees_the_same_scores():
    states = random_states("othello", 12)
    model = fitted(np.array([state.inputs() for state in states]), (32,), "relu")
    net = net_evaluator("othello", model.coefs_, model.intercepts_)
    player = Player({"Game": "othello", "Evaluator": net}, notify=pytest.fail)
    for state in states:
        player.new_game()
        replies = model.predict([state.play(move).inputs() for move in state.legal_moves])
        assert abs(player.think(state, Limits(depth=1)).score.value + replies.min()) < 0.51
    assert player.search.calls[0].is_compiled


def test_a_linear_model_is_taken_as_scikit_learn_holds_it():
    ridge = pytest.importorskip("sklearn.linear_model").Ridge()
    states = random_states("draughts")
    inputs = np.array([state.inputs() for state in states])
    model = ridge.fit(inputs, np.arange(len(inputs)) * 37 % 400)
    coefs, bias = model.coef_, model.intercept_
    for layers in (coefs, bias), (coefs.tolist(), float(bias)), ([coefs[:, None]], [[bias]]):
        found = scores(net_evaluator("draughts", *layers), states)
        assert np.abs(found - model.predict(inputs)).max() < 0.51


def ones(*shape, last=1.0):
    array = np.ones(shape)
    array.flat[-1] = last
    return array


@pytest.mark.parametrize(
    ("weights", "biases", "message"),
    [
        ([ones(9, 4), ones(4, 1)], [ones(4), 0], r"`weights\[0\]` has the shape \(9, 4\).* 18 in"),
        ([ones(4, 18), ones(1, 4)], [ones(4), 0], r"`weights\[0\]`.*transpose it"),
        ([ones(18, 4), ones(5, 1)], [ones(4), 0], r"`weights\[1\]`.*`weights\[0\]` has 4 units"),
        ([ones(18, 4), ones(4, 2)], [ones(4), ones(2)], "last layer must have one"),
        ([ones(18, 4), ones(4, 1)], [ones(3), 0], r"`biases\[0\]` has 3 numbers"),
        ([ones(18, 4), ones(4, 1)], [ones(4)], "`biases` has 1 layers"),
        ([ones(18, 2, last=np.nan), ones(2, 1)], [ones(2), 0], r"\[0\]` must be finite.*\[17, 1\]"),
        (ones(18), np.inf, "`biases` must be finite"),
        (ones(18), None, "`biases` must be finite"),
        (ones(18, last=1e300), 0, "`weights` must be finite"),
        (["a"] * 18, 0, "`weights` is no array of numbers"),
        ([], [], "`weights` has no layers"),
        ([ones(18, 2000), ones(2000, 1)], [ones(2000), 0], "`weights`: layer 0 has 2000 units"),
    ],
)
def test_wrong_layers_are_refused_by_name(weights, biases, message):
    with pytest.raises(InputError, match=message):
        net_evaluator("tictactoe", weights, biases)


def test_a_match_names_an_engine_by_the_function_that_made_its_evaluator():
    made = net_evaluator("tictactoe", ones(18), 0), squares_evaluator("tictactoe", ones(9))
    result = anyply.match("tictactoe", [{"option.Evaluator": it} for it in made], games=0)
    names = ["anyply Evaluator=net_evaluator", "anyply Evaluator=squares_evaluator"]
    assert [it.name for it in result.engines] == names


def test_so_are_other_wrong_arguments(tmp_path):
    net = net_evaluator("tictactoe", ones(18), 0)
    for call, message in [
        (lambda: net_evaluator("tictactoe", ones(18), 0, "gelu"), "`activation` must be one of"),
        (lambda: Player({"Game": "othello", "Evaluator": net}), "tictactoe"),
        (lambda: Player({"Evaluator": object()}), "net_evaluator makes one"),
        (lambda: squares_evaluator("othello", ones(7, 7)), r"`table` has the shape \(7, 7\)"),
        (lambda: squares_evaluator("othello", ones(128)), "use net_evaluator"),
        (lambda: squares_evaluator("othello", ones(8, 8, last=np.nan)), "`table` must be finite"),
        (lambda: anyply.save_evaluator("discs", tmp_path / "a.npz"), "`evaluator` must come"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize("game", ["othello", "draughts", "chess"])
def test_a_flat_table_is_in_the_order_of_the_inputs(game):
    states = random_states(game)
    inputs = np.array([state.inputs() for state in states])
    table = np.random.default_rng(1).integers(-300, 300, inputs.shape[1] // 2) / 100
    found = scores(squares_evaluator(game, table), states)
    # Each side's pieces count from its own side of the board.
    board = states[0].game.board
    theirs = table.reshape(len(board.pieces), -1)[:, list(board.view(1))].ravel()
    assert found.tolist() == np.rint(100 * inputs @ np.append(table, -theirs)).tolist()


def test_a_grid_scores_as_the_same_grid_in_a_file(tmp_path):
    grid, states = np.arange(16).reshape(4, 4) - 7.5, random_states("othello")
    np.savetxt(tmp_path / "grid.csv", grid, fmt="%g")
    found = scores(squares_evaluator("othello", grid), states)
    assert found.tolist() == scores(tmp_path / "grid.csv", states).tolist() and found.any()


def test_a_saved_evaluator_plays_behind_a_protocol(tmp_path):
    rng, file = np.random.default_rng(1), tmp_path / "my model.npz"
    layers = [rng.normal(size=(128, 5)), 50 * rng.normal(size=(5, 1))], [ones(5), 3]
    state = State.start("othello").after("f5 d6 c3")
    for made in net_evaluator("othello", *layers), squares_evaluator("othello", ones(8, 8)):
        anyply.save_evaluator(made, file)
        script = f"setoption name Evaluator value {file} / move f5 d6 c3 / eval"
        assert talk(script, env={"ANYPLY_UNCOMPILED": "1"}) == [f"eval: {scores(made, [state])[0]}"]


def test_a_file_is_loaded_once_until_its_contents_change(tmp_path):
    file, state = tmp_path / "mine.npz", State.start("tictactoe").after("a1")
    loaded = []
    for bias in 1, 1, 2:
        anyply.save_evaluator(net_evaluator("tictactoe", 0 * ones(18), bias), file)
        os.utime(file, (0, 0))
        assert scores(file, [state]) == [bias]
        loaded.append(load_evaluator(file, state.game).accumulator)
    assert loaded[0].rows is loaded[1].rows and loaded[0].sums is not loaded[1].sums


def test_saving_replaces_no_other_file(tmp_path):
    net, file = net_evaluator("tictactoe", ones(18), 0), tmp_path / "thesis.npz"
    np.savez(file, results=ones(3))
    with pytest.raises(InputError, match="`force=True`"):
        anyply.save_evaluator(net, file)
    assert np.load(file)["results"].tolist() == [1, 1, 1]
    anyply.save_evaluator(net, file, force=True)
    assert scores(file, [State.start("tictactoe").after("a1")]) == [1]
