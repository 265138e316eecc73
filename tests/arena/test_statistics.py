import json
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anyply.tools.arena.statistics import Sprt, estimate, score_of
from support import reference_data


def estimate_of(counts):
    if len(counts) == 3:
        return estimate(counts)
    ll, ld, level, wd, ww = counts
    return estimate([2 * ll + ld + level, ld + wd, level + wd + 2 * ww], counts)


def check(case):
    found = estimate_of(case["counts"])
    llr = Sprt(case["elo0"], case["elo1"], model=case["model"]).llr(case["counts"])
    assert llr == pytest.approx(case["llr"], abs=0.03)
    assert found.los == pytest.approx(case["los"], abs=0.0005)
    if case["elo"] is not None:
        assert found.elo == pytest.approx(case["elo"], abs=0.02)
        assert found.error == pytest.approx(case["error95"], abs=0.02)
        assert found.normalized_elo == pytest.approx(case["nelo"], abs=0.05)


def test_agrees_with_fishtest_on_the_reference_cases():
    cases = json.loads(reference_data("match-statistics.json").read_text())["cases"]
    assert len(cases) >= 11
    for case in cases:
        check(case)


@pytest.mark.parametrize(
    "row",
    [
        ([34, 54, 63, 64, 75], "normalized", 0, 5, 55.5798, 27.6534, 0.99997, 57.9356, 1.3014),
        ([332, 433, 498, 333, 334], "logistic", 0, 5, -8.6427, 10.3342, 0.0505, -9.1729, -1.9987),
        ([12, 0, 55, 0, 33], "logistic", 0, 20, 74.0618, 45.6813, 0.99951, 80.977, 2.3527),
    ],
)
def test_agrees_with_figures_from_fishtest(row):
    keys = "counts", "model", "elo0", "elo1", "elo", "error95", "los", "nelo", "llr"
    check(dict(zip(keys, row, strict=True)))


counts = st.lists(st.sampled_from([0, 0, 1, 2, 10, 1000, 10**6]), min_size=5, max_size=5)


@settings(max_examples=150)
@given(counts, st.sampled_from(["logistic", "normalized"]), st.sampled_from([1, 5, 200]))
def test_no_result_gives_nan_or_an_empty_interval(pairs, model, bound):
    found = estimate_of(pairs)
    assert found.low <= found.score <= found.high
    assert math.isfinite(found.elo) and 0 < found.error < math.inf
    assert 0 <= found.los <= 1
    assert estimate_of(pairs[::-1]).elo == pytest.approx(-found.elo, abs=1e-6)
    assert math.isfinite(Sprt(0, bound, model=model).llr(pairs))


def test_a_short_sweep_proves_little():
    assert estimate([0, 0, 20]).low == pytest.approx(0.8316, abs=1e-4)  # Clopper and Pearson's
    assert estimate([0, 0, 1]).low < 0.5
    assert estimate([0, 20, 0], [0, 0, 10, 0, 0]).error > 50
    assert estimate([0, 0, 20]).elo > estimate([0, 1, 19]).elo


@pytest.mark.parametrize(("pairs", "chance"), [(5, 0.9), (10, 0.7), (50, 0.5), (50, 0.97)])
def test_the_interval_holds_the_truth_nine_times_in_ten_even_in_short_matches(pairs, chance):
    rng, held = random.Random(1), 0
    for _ in range(400):
        wins = [(rng.random() < chance) + (rng.random() < chance) for _ in range(pairs)]
        found = estimate_of([wins.count(0), 0, wins.count(1), 0, wins.count(2)])
        held += found.low <= chance <= found.high
    assert held >= 360


@pytest.mark.parametrize(("elo", "expected"), [(0, "H0"), (100, "H1")])
def test_the_sprt_seldom_errs(elo, expected):
    rng, sprt, verdicts = random.Random(2), Sprt(0, 100, model="logistic"), []
    for _ in range(60):
        pairs = [0] * 5
        while not (verdict := sprt.verdict(pairs)):
            pairs[2 * sum(rng.random() < score_of(elo) for _ in range(2))] += 1
        verdicts.append(verdict)
    assert verdicts.count(expected) >= 53
