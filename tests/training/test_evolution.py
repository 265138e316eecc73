import itertools
import random

import numpy as np
import pytest

from anyply import Evaluator, Limits, Player, State, load_game, train
from anyply.evaluators.net.evaluator import Net
from anyply.evaluators.net.layers import Network
from anyply.evaluators.weights import read_weights
from anyply.games.checks.conformance import random_states
from anyply.games.inputs import inputs_of
from anyply.tools.training.evolution import classic, perturbations
from anyply.tools.training.evolution.learner import Evolution
from anyply.tools.training.evolution.strategy import Strategy
from anyply.tools.training.selfplay.targets import Samples
from anyply.tools.training.settings import EvolveSettings
from support import anyply

GAME = load_game("tictactoe")
STRATEGY = "--layers", 32, "--depth", 1, "--population", 2
CLASSIC = "--recipe", "classic", "--population", 5


def evolve(out, *flags, code=0):
    workers = () if "--concurrency" in flags else ("--concurrency", 1)
    done = anyply("train", "evolve", "--game", "tictactoe", "--out", out, *workers, *flags)
    assert done.returncode == code, done.stderr
    assert "warning" not in done.stderr
    return done


def run(out, generations, **choices):
    heard = []
    settings = {"generations": generations, "seed": 1, "concurrency": 1, "notify": heard.append}
    train("evolve", "tictactoe", out, **settings, **choices)
    assert not [line for line in heard if "warning" in line]
    return read_weights(out, GAME)


def first_generation(game, layers, activation="relu"):
    breed = Strategy.defaults._replace(layers=layers, activation=activation)
    recipe = Strategy(game, breed, 1, Evaluator())
    recipe.begin([])
    return recipe


def score_against_random(path, games=200):
    player, rng, points = Player({"Game": "tictactoe", "Evaluator": path}), random.Random(1), 0
    for number in range(games):
        state = State.start(player.game)
        while not state.result:
            is_ours = state.side == number % 2
            move = player.think(state, Limits(depth=1)).move if is_ours else None
            state = state.play(move if is_ours else rng.choice(state.legal_moves))
        points += {number % 2: 1, None: 0.5}.get(state.result.winner, 0)
    return points / games


@pytest.mark.parametrize("recipe", [STRATEGY, CLASSIC])
def test_a_run_repeats_whatever_the_workers_and_resumptions(tmp_path, recipe):
    whole, parts, plot = tmp_path / "whole.npz", tmp_path / "parts.npz", tmp_path / "plot.svg"
    done = evolve(whole, *recipe, "--generations", 4, "--seed", 7, "--concurrency", 2)
    lines = done.stderr.removeprefix("compiling ...\n").splitlines()
    assert [line.split(":")[0] for line in lines] == [f"generation {n}" for n in (1, 2, 3, 4)]
    evolve(parts, *recipe, "--generations", 2, "--seed", 7)
    assert "after generation 2" in evolve(parts, "--generations", 4, "--plot", plot).stderr
    one, other = read_weights(whole, GAME), read_weights(parts, GAME)
    np.testing.assert_equal(one.arrays, other.arrays)
    assert "generation" in plot.read_text()


def test_the_strategy_learns(tmp_path):
    run(tmp_path / "net.npz", 1, layers=[32], depth=1, population=1)
    before = score_against_random(tmp_path / "net.npz")
    run(tmp_path / "net.npz", 50)
    assert score_against_random(tmp_path / "net.npz") > max(before + 0.05, 0.88)


def test_the_classic_recipe_learns_and_fills_its_hall(tmp_path):
    arrays = run(tmp_path / "net.npz", 20, recipe="classic", population=16).arrays
    assert len(arrays["hall"]) >= 2
    saved = np.concatenate([arrays["layer0"], arrays["layer1"]], None)
    assert (arrays["hall"] == saved).all(axis=1).any()
    assert score_against_random(tmp_path / "net.npz") > 0.6


def test_a_net_scores_a_boards_images_alike(tmp_path):
    weights = run(tmp_path / "net.npz", 2, layers=[32], depth=1, population=1)
    net = Net.create(GAME.board, Network.read(weights, 18).scaled(1000))
    images = ["XO------- X", "X--O----- X", "-------OX X", "--X--O--- X", "X---O---- X"]
    *alike, other = (net.evaluate(GAME, State.start(GAME, fen).position) for fen in images)
    assert max(alike) - min(alike) <= 1 < abs(other - alike[0])


@pytest.mark.parametrize(
    ("kind", "layers"),
    [(perturbations.ShallowEstimator, [32]), (perturbations.DeepEstimator, [16, 8, 8])],
)
def test_perturbations_lead_to_a_better_fit(kind, layers):
    """A position's label says who holds the centre."""
    network = first_generation(GAME, layers).parent
    states = list(random_states(GAME, 200))
    planes = np.array([GAME.planes(state.position) for state in states])
    sides = np.array([state.side for state in states])
    batch = Samples(planes, sides, 0 * sides, None)
    inputs = inputs_of(GAME, batch.planes, batch.sides)
    batch = batch._replace(labels=(inputs[:, 4] - inputs[:, 13]) / 2)
    estimator, rng = kind(GAME, network), np.random.default_rng(1)
    assert all(call.compile() for call in estimator.calls)

    def loss():
        values, last = inputs, network.layers[-1]
        for layer in network.layers[:-1]:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        outputs = values @ last[:-1, 0] + last[-1]
        return np.mean((outputs / (1 + abs(outputs)) - batch.labels) ** 2)

    before = loss()
    for _ in range(60):
        for layer, update in zip(network.layers, estimator.step(network, batch, rng), strict=True):
            layer += 0.01 * update
    assert loss() < before / 5


@pytest.mark.parametrize("activation", ["relu", "sigmoid", "tanh"])
@pytest.mark.parametrize("layers", [[32], [16, 8]])
def test_a_new_net_counts_pieces_where_they_can_be_captured(layers, activation):
    game = load_game("draughts")
    net = Net.create(game.board, first_generation(game, layers, activation).best)
    even, ahead = (State.start(game, f"W:W31-50:B1-{last}").position for last in (20, 19))
    assert 60 < net.evaluate(game, ahead) - net.evaluate(game, even) < 140


def test_swiss_rounds_avoid_a_rematch():
    assert classic.swiss_pairs([4, 2, 0, 1, 3], set()) == [(4, 2), (0, 1)]
    assert classic.swiss_pairs([4, 2, 0, 1], {frozenset((2, 4))}) == [(4, 0), (2, 1)]
    everyone = set(map(frozenset, itertools.combinations(range(4), 2)))
    assert classic.swiss_pairs([0, 1, 2, 3], everyone) == [(0, 1), (2, 3)]


def test_a_wins_points_are_never_below_a_loss():
    assert classic.winners_points(men=4, kings=2, plies=100) == 176
    assert classic.winners_points(men=0, kings=1, plies=900) == 1


def test_a_child_takes_a_quarter_of_its_genes_and_mutates_a_quarter():
    parents = np.array([[0] * 20_000, [10] * 20_000], np.float32)
    child = classic.breed(parents, np.random.default_rng(1))
    noise = child - child.round()
    assert abs((child > 5).mean() - 0.5) == pytest.approx(0.25, abs=0.015)
    assert (noise != 0).mean() == pytest.approx(0.25, abs=0.015)
    assert 0.24 < abs(noise).max() <= 0.25


@pytest.mark.parametrize("recipe", ["strategy", "classic"])
def test_a_run_starts_from_a_saved_net(tmp_path, recipe):
    saved = run(tmp_path / "a.npz", 1, recipe=recipe, layers=[32], depth=1, population=2)
    again = Evolution(EvolveSettings("tictactoe", tmp_path / "b.npz", start=tmp_path / "a.npz"))
    assert again.begin(None)["layers"] == [32]
    for layer in "layer0", "layer1":
        np.testing.assert_equal(again.weights().arrays[layer], saved.arrays[layer])


def test_a_file_that_cannot_be_resumed_is_left_alone(tmp_path):
    net, notes = tmp_path / "net.npz", tmp_path / "notes.txt"
    run(net, 1, layers=[32], depth=1, population=1)
    notes.write_text("my notes")
    for out, flags, code, fault in [
        (net, ("--layers", 8), 1, "other layers ([32], not [8])"),
        (net, ("--seed", 5), 1, "other seed (1, not 5)"),
        (notes, (), 2, "holds no net weights"),
    ]:
        before = out.read_bytes()
        assert fault in evolve(out, *flags, code=code).stderr
        assert out.read_bytes() == before
