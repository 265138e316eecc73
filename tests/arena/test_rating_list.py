"""`anyply ratings`, against simulated games, a logistic regression and Ordo."""

import csv
import json
import math
import random
import subprocess

import numpy as np
import pytest
from arena_support import RANDOM, arguments

import anyply
from anyply.games.records.formats import read_headers
from support import outside_program

ELOS = {"Ann": 220, "Bö": 60, "Cy, Jr.": -30, "Di": -250}
ADVANTAGE = 70
TEXTS = {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}


def simulated(count, rng):
    """Ann is nearly always White, so a fit that ignored the advantage would flatter her."""
    for _ in range(count):
        white, black = rng.sample(list(ELOS), 2)
        if black == "Ann" and rng.random() < 0.8:
            white, black = black, white
        score = 1 / (1 + 10 ** ((ELOS[black] - ELOS[white] - ADVANTAGE) / 400))
        drawn = 0.6 * min(score, 1 - score)
        chances = [score - drawn / 2, drawn, 1 - score - drawn / 2]
        yield white, black, rng.choices(list(TEXTS), chances)[0]


def pgn(games):
    return "".join(
        f'[Event "e"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{TEXTS[score]}"]\n\n'
        f"1. e4 {{+0.1/2}} e5 {TEXTS[score]}\n\n"
        for white, black, score in games
    )


@pytest.fixture
def rate(tmp_path):
    def rate(games, **more):
        (tmp_path / "games.pgn").write_text(pgn(games), "utf-8")
        return anyply.ratings(tmp_path / "games.pgn", **more)

    return rate


def test_the_fit_is_a_logistic_regression_with_an_intercept(rate):
    linear = pytest.importorskip("sklearn.linear_model")
    games, names = list(simulated(1000, random.Random(1))), list(ELOS)
    rows = [np.eye(4)[names.index(one)] - np.eye(4)[names.index(other)] for one, other, _ in games]
    scores = [score for *_, score in games]
    model = linear.LogisticRegression(C=1e12, tol=1e-12, max_iter=1000)
    model.fit(rows * 2, [1] * 1000 + [0] * 1000, scores + [1 - it for it in scores])
    odds, found, scale = model.coef_[0], rate(games), 400 / math.log(10)
    assert [it.name for it in found.engines] == names and found.games == 1000
    assert [it.elo for it in found.engines] == pytest.approx((odds - odds.mean()) * scale, abs=0.1)
    assert found.advantage.elo == pytest.approx(model.intercept_[0] * scale, abs=0.2)


def test_the_ratings_are_ordos(rate, tmp_path):
    ordo = outside_program("ordo")
    found = rate(simulated(3000, random.Random(2)), anchor="Di=2000")
    # Ordo's scale is the Elo at which a player scores 76%.
    flags = ["-W", "-z", str(400 * math.log10(76 / 24)), "-a", "2000", "-A", "Di", "-N", "2"]
    command = [ordo, "-p", "games.pgn", "-c", "ordo.csv", *flags]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rows = csv.DictReader((tmp_path / "ordo.csv").read_text("utf-8").splitlines())
    expected = {row["PLAYER"]: float(row["RATING"]) for row in rows}
    assert {it.name: it.elo for it in found.engines} == pytest.approx(expected, abs=0.5)


def test_the_intervals_hold_the_truth_19_times_in_20(rate):
    rng, ratings, advantages = random.Random(3), [], []
    for _ in range(100):
        found = rate(simulated(200, rng))
        ratings += [it.elo_low <= ELOS[it.name] <= it.elo_high for it in found.engines]
        advantages.append(found.advantage.elo_low <= ADVANTAGE <= found.advantage.elo_high)
    assert 0.92 < np.mean(ratings) < 0.98 and 0.9 < np.mean(advantages) < 1


def test_a_sweep_is_finite_and_groups_that_never_met_are_named(rate):
    games = [("a", "b", 1), ("b", "a", 0)] * 10 + [("x", "y", 0.5), ("y", "z", 0.5)]
    found = rate(games, anchor={"b": 1000})
    elos = {it.name: it.elo for it in found.engines}
    assert elos == pytest.approx(
        {"a": 1000 + 400 * math.log10(41), "b": 1000, "x": 0, "y": 0, "z": 0}
    )
    assert [sorted(group) for group in found.groups] == [["x", "y", "z"], ["a", "b"]]
    assert str(found).count("never met") == 2


def test_with_colours_never_swapped_the_advantage_is_not_guessed(rate):
    found = rate([("a", "b", 1)] * 30 + [("a", "b", 0)] * 10)
    assert found.advantage is None and "cannot tell" in str(found)
    assert found.engines[0].elo == pytest.approx(200 * math.log10(3))


ODD_PGN = """[White "a"] [Black "b"] [Result "1-0"] 1. e4 1-0
[Event "two"]
[White "a \\"x\\""]
[Black "b"]
[Result "0-1"]

1. e4 {a note
[Result "1-0"]
that quotes a tag} e5 0-1

[Site "spaced out"]

[White "b"]

[Black "c"]

1. d4 1/2-1/2

[White "c"]
[Black "a"]
[Result "1-0"]

[White "a"]
[Black "c"]
[Result "*"]

1. f3 e5 2. g4 Qh4#

[White "c"]
[Black "b"]
[Result "0-1"]

1. e4 0-1
"""


def test_tags_alone_give_what_whole_games_give(tmp_path):
    plain = pgn(simulated(500, random.Random(4)))  # so that games lie across the blocks read
    (file := tmp_path / "odd.pgn").write_text(
        "My club's games\n\n" + f"{ODD_PGN}\n{plain}" * 3, "utf-8"
    )
    whole = [(it.player_names, it.result.winner) for it in anyply.read_records(file)]
    by_tags = [
        ([it.tags["first"], it.tags["second"]], (it.outcome or it.read().result).winner)
        for it in read_headers(file)
    ]
    assert by_tags == whole and anyply.ratings(file).games == len(whole) == 3 * 506


@pytest.mark.parametrize(
    ("game", "suffix"),
    [("othello", "ggf"), ("go:size=5", "sgf"), ("draughts:variant=english", "pdn")],
)
def test_every_format_has_the_same_winners(game, suffix, tmp_path):
    rng, lines = random.Random(5), []
    for white, black, score in simulated(60, rng):
        result = {1: "p1win", 0.5: "draw", 0: "p2win"}[score]
        tags = {"first": white, "second": black}
        lines.append(json.dumps({"game": game, "moves": [], "result": result, "tags": tags}))
    (source := tmp_path / "games.jsonl").write_text("\n".join(lines))
    anyply.write_records(copy := tmp_path / f"games.{suffix}", anyply.read_records(source))
    assert anyply.ratings(copy) == anyply.ratings(source)
    assert anyply.ratings(copy).engines[0].name == "Ann"


def test_games_that_cannot_be_rated_are_counted(run, tmp_path):
    text = pgn([("a", "b", 1), ("a", "a", 1), ("?", "b", 0)])
    text += '[White "a"]\n[Black "b"]\n\n1. e4 *\n\n[White "a"]\n[Black "b"]\n\n1. e5 *\n'
    (file := tmp_path / "games.pgn").write_text(text)
    code, out, errors = run("ratings", file, file, "--json")
    assert code == 0 and json.loads(out)["games"] == 1 and errors.count("skipped 1 game") == 4


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("a.pgn --anchor c=1", 2, "the players are a, b"),
        ("a.pgn --anchor a", 2, "a name and its rating"),
        ("a.pgn --anchor a=nan", 2, "a name and its rating"),
        ("missing.pgn", 2, "no file or folder"),
        (".", 2, "no match's folder"),
        ("a.pgn go.sgf", 1, "rate each game by itself"),
        ("empty.pgn", 1, "there is no game"),
    ],
)
def test_bad_input_is_explained(words, code, cause, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.pgn").write_text(pgn([("a", "b", 1)]))
    (tmp_path / "go.sgf").write_text("(;GM[1]PB[a]PW[b]RE[B+R])")
    (tmp_path / "empty.pgn").touch()
    found = run("ratings", *words.split())
    assert found[:2] == (code, "") and cause in found[2]


def test_one_folder_gives_its_result_again_and_several_share_a_scale(run, tmp_path):
    strong, weak, other = "name=strong depth=9", f"name=weak {RANDOM}", "name=other depth=1"
    sprt = "--sprt", "elo0=0", "elo1=100", "--concurrency", 2
    result = run(*arguments(tmp_path / "a", 400, *sprt, engines=(strong, weak)))[1]
    assert "H1 accepted" in result and run("ratings", tmp_path / "a")[1].startswith(result)

    run(*arguments(tmp_path / "b", 20, engines=(other, weak)))
    run(*arguments(tmp_path / "c", 20, engines=(other, weak)))
    once, twice = (anyply.ratings([tmp_path / it for it in names]) for names in ("ab", "abc"))
    assert [it.name for it in once.engines] == ["strong", "other", "weak"] == once.groups[0]
    before, after = once.engines[1], twice.engines[1]
    assert after.games == 2 * before.games  # but the same games again narrow no interval
    assert after.elo_high - after.elo_low > 0.9 * (before.elo_high - before.elo_low)
    assert anyply.ratings([tmp_path / "b", tmp_path / "b" / "games.jsonl"]).games == 20

    run(*arguments(tmp_path / "d", 2, engines=("name=other depth=2", weak)))
    assert "other has other settings" in run("ratings", tmp_path / "b", tmp_path / "d")[2]
