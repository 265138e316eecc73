"""The quantised, incremental net against a plain net in floats, written from its description."""

import random

import numpy as np
import pytest

from anyply import InputError, State, load_game
from anyply.evaluators.nnue.architecture import Architecture
from anyply.evaluators.nnue.evaluator import Nnue
from anyply.evaluators.nnue.quantised import FloatLayers, QuantisedNet
from anyply.evaluators.registry import load_evaluator
from anyply.evaluators.wdl import Wdl, win_chance
from anyply.evaluators.weights import write_weights
from anyply.jit.call import Call
from anyply.tools.training.nnue.fit import Fitter
from anyply.tools.training.nnue.network import from_layers, initial_weights
from anyply.tools.training.selfplay.targets import Link, Samples
from support import ROOT

CONNECT_FOUR = str(ROOT / "examples" / "connect_four.py")
# The wider ones are worked in several chunks.
NETS = [("chess", 256), ("draughts", 16), ("othello:size=6", 128), ("othello", 16)]
NETS += [("go:size=9", 128), (CONNECT_FOUR, 16)]
CURVE = Wdl(30.0, 100.0)


def random_states(game, count):
    rng, states = random.Random(1), [State.start(game)]
    while len(states) < count:
        state = states[-1]
        goes_on = state.legal_moves and state.plies < 150
        states.append(state.play(rng.choice(state.legal_moves)) if goes_on else State.start(game))
    return states


def random_layers(shape, size=0.1):
    rng = np.random.default_rng(1)
    first = rng.normal(0.01, size, (shape.rows, shape.units)).astype(np.float32)
    output = rng.normal(0, 100, (shape.buckets, 2, shape.units))
    return FloatLayers(first, output, rng.normal(0, 30, shape.buckets))


def evaluate(evaluator, game, pos):
    return evaluator.evaluate(game, pos)


def compiled_scores(evaluator, game, states):
    call = Call(evaluate, evaluator, game, game.start())
    call.compile()
    assert call.is_compiled
    return np.array([call(state.position) for state in states])


def samples_of(game, states):
    samples = Samples.empty(game, len(states))
    for row, state in enumerate(states):
        samples.planes[row], samples.sides[row] = game.planes(state.position), state.side
        samples.phases[row] = game.phase(state.position)
    samples.labels[:] = np.random.default_rng(2).uniform(-1, 1, len(states))
    return samples


def plain_score(shape, layers, state):
    """Cell by cell, for a net with no patterns."""
    game, board, hidden = state.game, shape.board, []
    pieces = list(board.occupants(game.planes(state.position)))
    for viewer in state.side, 1 - state.side:
        seen = {
            cell: board.cells[n] for cell, n in zip(board.cells, board.view(viewer), strict=True)
        }
        kings = [
            c for c, side, kind in pieces if (side, board.pieces[kind].name) == (viewer, shape.king)
        ]
        if kings and seen[kings[0]].column >= 4:
            at = {(cell.row, cell.column): cell for cell in board.cells}
            seen = {cell: at[image.row, 7 - image.column] for cell, image in seen.items()}
        rows = [
            ((side != viewer) * len(board.pieces) + kind) * len(board.cells)
            + board.cells.index(seen[cell])
            for cell, side, kind in pieces
        ]
        hidden.append(np.clip(layers.first[[*rows, shape.bias_row]].sum(axis=0), 0, 1) ** 2)
    bucket = shape.bucket_of_phase[game.phase(state.position) if game.phases > 1 else len(pieces)]
    return (layers.output[bucket] * hidden).sum() + layers.biases[bucket]


@pytest.mark.parametrize(("spec", "units"), NETS)
def test_incremental_fresh_and_float_scores_agree(spec, units):
    game = load_game(spec)
    shape, states = Architecture.for_game(game, units), random_states(game, 400)
    random.Random(1).shuffle(states)  # a search jumps about too
    layers = random_layers(shape)
    evaluator = Nnue.create(QuantisedNet.of(shape, layers, CURVE))
    fresh = [evaluator.for_thread().evaluate(game, state.position) for state in states[-40:]]
    incremental = compiled_scores(evaluator, game, states)
    assert incremental[-40:].tolist() == fresh and incremental.std() > 30

    wider = Architecture.for_game(game, 2 * units)  # which must change no score
    weights = from_layers(layers, 100, initial_weights(wider, np.random.default_rng(1)))
    fitter = Fitter(wider, weights, Link(True, 1), 100)
    floats = fitter.scores(samples_of(game, states[:40]))
    # Patterns' rows are bytes, so they round more coarsely.
    tolerance = 0.15 * incremental.std() if shape.layout.places else units**0.5
    assert np.abs(floats - incremental[:40]).max() < tolerance
    if not shape.layout.places:
        plain = [plain_score(shape, layers, state) for state in states[:40]]
        assert floats == pytest.approx(plain, abs=0.05)


@pytest.mark.parametrize("spec", ["chess", "othello"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_weights_do_not_overflow(spec, sign):
    game = load_game(spec)
    shape = Architecture.for_game(game, 16)
    first = np.full((shape.rows, shape.units), 2.0 * sign, np.float32)
    layers = FloatLayers(first, np.full((shape.buckets, 2, 16), -9000.0), np.zeros(shape.buckets))
    evaluator = Nnue.create(QuantisedNet.of(shape, layers, CURVE))
    scores = compiled_scores(evaluator, game, random_states(game, 130))
    assert scores == pytest.approx(-9000 * 32 * (sign > 0), rel=1e-3)


@pytest.mark.parametrize("spec", ["chess", "othello", "tictactoe"])
@pytest.mark.parametrize("link", [Link(True, 1), Link(False, 1)])
def test_gradients_match_finite_differences(spec, link):
    game, rng = load_game(spec), np.random.default_rng(1)
    shape = Architecture.for_game(game, 8 if spec == "othello" else 64)
    weights = initial_weights(shape, rng)
    fitter = Fitter(shape, weights + rng.normal(0, 0.02, weights.shape).astype("f4"), link, 1)
    network, samples = fitter.network, samples_of(game, random_states(game, 9)[5:])
    network.slopes[:4] = fitter.slopes(fitter.scores(samples))
    for chunk in range(len(network.weights)):
        network.backward(fitter.inputs, chunk, 4)

    def loss(place, change):
        old = network.weights[place]
        network.weights[place] += change
        outputs = fitter.scores(samples)
        network.weights[place] = old
        return np.square(link.labels(outputs.astype(float)) - samples.labels).sum()

    places = np.argwhere(np.abs(network.gradients) > 0.02)
    of_outputs = places[places[:, 1] >= shape.rows]
    biases = (0, network.shared_row + 2, 0), (0, int(fitter.inputs.output_rows[0]) + 2, 0)
    for place in map(tuple, [*rng.permutation(places)[:12], *of_outputs[::40], *biases]):
        slope = (loss(place, 1e-3) - loss(place, -1e-3)) / 2e-3
        assert network.gradients[place] == pytest.approx(slope, rel=0.03, abs=0.002)


@pytest.mark.parametrize(
    ("arrays", "settings", "cause"),
    [
        ({"first": np.full((19, 8), 30_000, np.int16)}, {}, "too large"),
        ({"first": np.zeros((20, 8), np.int16)}, {}, "first"),
        ({}, {"units": 7}, "units"),
        ({}, {"scale": 0}, "scale"),
        ({}, {"wdl": [0.0, 0.0]}, "wdl"),
        ({}, {"king": "king"}, "king"),
    ],
)
def test_a_file_that_could_mislead_compiled_code_is_refused(tmp_path, arrays, settings, cause):
    game, path = load_game("tictactoe"), tmp_path / "net.npz"
    shape = Architecture.for_game(game, 8)
    good = QuantisedNet.of(shape, random_layers(shape), CURVE).as_weights(game, "", 0)
    write_weights(path, good)
    assert load_evaluator(str(path), game).wdl(game) == CURVE
    write_weights(
        path, good._replace(arrays=good.arrays | arrays, settings=good.settings | settings)
    )
    with pytest.raises(InputError, match=cause):
        load_evaluator(str(path), game)


@pytest.mark.parametrize("curve", [CURVE, Wdl(150.0, 20.0), Wdl.unfitted(100)])
def test_the_curve_and_its_inverse_agree(curve):
    for score in -270, -120, 0, 90, 250:
        win, draw, loss = curve.chances(score)
        assert win + draw + loss == pytest.approx(1)
        assert curve.chances(-score) == pytest.approx((loss, draw, win))
        assert curve.score_at(win + draw / 2) == score
    assert 0 < curve.score_at(0.999) == curve.score_at(1) == -curve.score_at(0)
    assert (win_chance(curve, -4e6), win_chance(curve, 4e6)) == pytest.approx((0, 1))
    assert win_chance(Wdl.unfitted(800), 800) == pytest.approx(0.75)
