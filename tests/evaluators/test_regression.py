import dataclasses
import random

import numpy as np
import pytest

from anyply.base.errors import InputError
from anyply.evaluators.registry import load_evaluator
from anyply.evaluators.regression.evaluator import Regression, read_model
from anyply.evaluators.regression.patterns import PatternLayout, derive_patterns, parse_patterns
from anyply.games.board import Board
from anyply.games.game import part_of
from anyply.games.parts.features import Features
from anyply.games.registry import load_game
from anyply.games.state import State
from anyply.jit.call import Call
from anyply.tools.training.regression.ridge import Ridge
from anyply.tools.training.regression.shape import ModelShape
from anyply.tools.training.selfplay.targets import Samples
from anyply.tools.web.views import cell_values

OTHELLO = load_game("othello")


def some_positions(game, count=25):
    """Of one random game, in no order, as a search would not meet them."""
    rng, state = random.Random(1), State.start(game)
    while not state.is_over and state.plies < 90:
        state = state.play(rng.choice(state.legal_moves))
    states = state.history()
    return [state.position for state in rng.sample(states, min(count, len(states)))]


def random_model(game, size=90):
    shape = ModelShape.for_game(game, "patterns", 2)
    return shape.model(np.random.default_rng(1).uniform(-size, size, shape.zeros().shape))


def plain_score(model, game, pos):
    """As docs/contributing/learners.md defines it."""
    board, layout, mover = game.board, model.layout, game.side(pos)
    seen = dict(zip(board.cells, board.view(mover), strict=True))
    pieces = {
        seen[cell]: (side ^ mover, kind) for cell, side, kind in board.occupants(game.planes(pos))
    }
    terms = [model.tempo, *(model.squares[:, *piece, cell] for cell, piece in pieces.items())]
    for place, index in zip(layout.places, layout.starts, strict=True):
        for power, cell in enumerate(place.cells):
            owner, kind = pieces.get(cell, (0, None))
            if kind in place.pieces:
                index += (1 + 2 * place.pieces.index(kind) + owner) * place.base**power
        terms.append(model.tables[:, index])
    active = [0] * part_of(game, Features).max_features
    count = part_of(game, Features).list_features(game.planes(pos), mover, active)
    terms += [model.tables[:, layout.first_feature + n] for n in active[:count]]
    along = game.phase(pos) * model.phases // game.phases / max(model.phases - 1, 1)
    return sum(np.interp(along, np.linspace(0, 1, len(term)), term) for term in terms), len(terms)


@pytest.mark.parametrize("spec", ["othello", "draughts", "chess", "go:size=9", "bachet"])
@pytest.mark.parametrize("size", [900, 30_000])
def test_the_score_is_the_sum_of_its_weights(spec, size):
    game = load_game(spec)
    model = random_model(game, size)
    evaluator = Regression.create(game, model).for_thread()
    for pos in some_positions(game):
        expected, terms = plain_score(model, game, pos)
        assert abs(evaluator.evaluate(game, pos) - expected) <= 0.51 * terms  # each is rounded


def score(evaluator, game, pos):
    return evaluator.evaluate(game, pos)


def test_compiled_code_agrees_and_threads_share_no_scratch():
    evaluator = load_evaluator("regression", OTHELLO)
    own = evaluator.for_thread()
    call = Call(score, own, OTHELLO, OTHELLO.start())
    call.compile()
    assert call.failure is None
    assert not np.shares_memory(own.accumulator.sums, evaluator.accumulator.sums)
    for pos in some_positions(OTHELLO):
        assert call(pos) == evaluator.evaluate(OTHELLO, pos)


def test_the_shipped_othello_model_has_the_boards_symmetries_and_no_colour():
    evaluator, board = load_evaluator("regression", OTHELLO), OTHELLO.board
    assert len(evaluator.model.layout.places) == 46
    for pos in some_positions(OTHELLO, 8):
        scores = set()
        for turn in board.symmetries:
            for swap in 0, 1:
                pieces = board.occupants(OTHELLO.planes(pos))
                moved = [(board.cells[turn[cell.bit]], side ^ swap, 0) for cell, side, _ in pieces]
                image = OTHELLO.set_up(board.planes_of(moved), pos.side ^ swap)
                scores.add(evaluator.evaluate(OTHELLO, image))
        assert len(scores) == 1


@pytest.mark.parametrize(("columns", "rows"), [(3, 3), (7, 6), (9, 9), (15, 15), (19, 19), (20, 1)])
def test_derived_patterns_cover_the_board(columns, rows):
    board = Board.grid(columns, rows, symmetry="all")
    places = PatternLayout(board, derive_patterns(board)).places
    assert {cell for place in places for cell in place.cells} == set(range(columns * rows))
    assert len(places) <= 112


def test_a_pattern_may_name_its_pieces():
    board = load_game("draughts").board
    plain, both = parse_patterns(board, [["1", "2"], ["king", "man", "1", "2"]])
    assert (plain.size, both.size) == (9, 25)


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        (["a1", "z9"], "'z9', which is no cell"),
        (["a1", "a1"], "only once"),
        ([], "some cells"),
        ([cell.name for cell in OTHELLO.board.cells[:13]], "fewer cells"),
    ],
)
def test_bad_patterns_are_refused(group, cause):
    with pytest.raises(InputError, match=cause):
        parse_patterns(OTHELLO.board, [group])


def test_the_heat_map():
    pos = State.start(OTHELLO).after("f5 d6 c3 d3 c4 f4 f6 f3 e6 e7 d7 g6 d8 c5 c6 c7").position
    table, model, nothing = (
        cell_values(load_evaluator(name, OTHELLO), OTHELLO, pos)
        for name in ("corners", "regression", "none")
    )
    assert table[:3] == [3000, -1200, 0]
    assert model[0] > 200 > 0 > model[9]  # a corner, and the X-square beside it
    assert nothing is None


def test_the_trainer_sees_the_features_that_the_evaluator_adds_up():
    game = load_game("chess")
    shape = dataclasses.replace(ModelShape.for_game(game, "patterns", 1), phases=1)
    weights = np.random.default_rng(1).integers(-90, 90, shape.zeros().shape).astype(np.float32)
    evaluator, positions = Regression.create(game, shape.model(weights)), some_positions(game)
    samples = Samples.empty(game, len(positions))
    samples.planes[:] = list(map(game.planes, positions))
    samples.sides[:] = list(map(game.side, positions))
    ridge = Ridge(game, shape, antisymmetric=True, ridge=1, smoothing=1)
    (predicted,) = ridge.predict(ridge.design.rows([samples]), weights)
    assert predicted.tolist() == [evaluator.evaluate(game, pos) for pos in positions]


def test_weights_outlive_a_table_of_features_that_is_added_later():
    game = load_game("chess")
    model = random_model(game)
    weights = model.as_weights(game, 0, "", 0)
    *older, (name, size) = game.feature_tables.items()
    model.tables[:, -2 * size :] = 0
    old = weights._replace(
        arrays=weights.arrays | {"tables": model.tables[:, : -2 * size]},
        settings=weights.settings | {"traits": dict(older)},
    )
    assert (read_model(old, game).tables == model.tables).all()
    with pytest.raises(InputError, match="'traits' are not those of chess"):
        read_model(old._replace(settings=weights.settings | {"traits": {name: size}}), game)
