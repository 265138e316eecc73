"""The Bradley-Terry fit, against a logistic regression and against simulated tournaments."""

import itertools
import math

import numpy as np
import pytest

from anyply.tools.arena.ratings import fit_ratings
from anyply.tools.arena.results import Results


def tournament(elos, games, rng, draws=0.4):
    pairings = {}
    for one, other in itertools.combinations(range(len(elos)), 2):
        score = 1 / (1 + 10 ** ((elos[other] - elos[one]) / 400))
        drawn = draws * 2 * min(score, 1 - score)
        chances = [1 - score - drawn / 2, drawn, score - drawn / 2]
        pairings[one, other] = Results(rng.multinomial(games, chances).tolist())
    return pairings


def test_the_fit_is_that_of_a_logistic_regression():
    linear = pytest.importorskip("sklearn.linear_model")
    pairings = tournament([400, 250, 0, -30, -200, -420], 30, np.random.default_rng(1))
    del pairings[0, 1], pairings[2, 5]
    rows, wins, weights = [], [], []
    for (one, other), results in pairings.items():
        rows += [np.eye(6)[one] - np.eye(6)[other]] * 2
        wins += [1, 0]
        weights += [results.wins + results.draws / 2, results.losses + results.draws / 2]
    model = linear.LogisticRegression(C=1e12, fit_intercept=False, tol=1e-12, max_iter=1000)
    odds = model.fit(rows, wins, sample_weight=weights).coef_[0]
    ratings = fit_ratings(pairings)
    expected = (odds - odds.mean()) * 400 / math.log(10)
    assert [ratings[player].elo for player in range(6)] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("games", "draws", "anchor"), [(10, 0, None), (200, 0.8, None), (40, 0.4, 3)]
)
def test_the_intervals_hold_the_true_ratings_19_times_in_20(games, draws, anchor):
    elos, rng, inside = np.array([150, 50, -30, -170]), np.random.default_rng(1), []
    true = elos if anchor is None else elos - elos[anchor]
    for _ in range(200):
        ratings = fit_ratings(tournament(elos, games, rng, draws), anchor)
        inside += [abs(ratings[it].elo - true[it]) <= ratings[it].error for it in range(3)]
    assert 0.92 < np.mean(inside) < 0.98


def test_a_clean_sweep_counts_one_more_draw_and_moves_no_other_difference():
    sweep, close = Results([0, 0, 20]), Results([8, 0, 12])
    ratings = fit_ratings({("a", "b"): sweep, ("b", "c"): close}, anchor="b")
    assert ratings["b"][:2] == (0, 0)
    assert ratings["a"].elo == pytest.approx(400 * math.log10(20.5 / 0.5))
    assert ratings["c"].elo == pytest.approx(400 * math.log10(8 / 12))
    assert ratings["c"].error < ratings["a"].error < 1000


def test_a_long_ladder_of_sweeps_converges():
    ratings = fit_ratings({(it, it + 1): Results([0, 0, 10_000]) for it in range(30)})
    assert ratings[0].elo - ratings[30].elo == pytest.approx(30 * 400 * math.log10(20_001))


def test_players_whom_no_games_link_are_in_different_groups():
    some = Results([1, 1, 2])
    ratings = fit_ratings({(0, 1): some, (2, 3): some, (1, 4): Results()})
    assert [rating.group for rating in ratings.values()] == [0, 0, 1, 1]
    assert ratings[0].elo == pytest.approx(-ratings[1].elo) == ratings[2].elo
    assert fit_ratings({}) == {}


def test_repeated_pairs_narrow_no_interval():
    def error(repeated):
        return fit_ratings({(0, 1): Results([40, 0, 40], [10, 0, 20, 0, 10], repeated)})[0].error

    assert error(30) == pytest.approx(2 * error(0))
