"""What each release stored opens whole, gives the same answers, and can be trained further."""

import json
from importlib.util import find_spec

import pytest

from anyply import Limits, Player, State, train, tune
from release import browser
from release.pins import (
    EXPECTED,
    GROWN_MATCH,
    MATCH,
    OPTIONS,
    TUNING,
    UNCOMPILED,
    answers,
    data_sets,
    json_lines,
    run,
    saved_reviews,
    unpack,
)
from support import anyply

# These keys must stay, but better statistics may change their values.
ESTIMATES = {"score_low", "score_high", "error", "elo_low", "elo_high", "normalized_elo", "los"}
FILES = [
    (release, section, name)
    for release, expected in EXPECTED.items()
    for section in OPTIONS
    for name in expected.get(section, ())
]
after_the_first = pytest.mark.parametrize("release", list(EXPECTED)[1:])
after_the_second = pytest.mark.parametrize("release", list(EXPECTED)[2:])


@pytest.fixture(params=EXPECTED)
def release(request):
    return request.param


@pytest.fixture
def stored(release, tmp_path):
    """A folder with a fresh copy of the files that the release wrote."""
    return unpack(release, tmp_path)


def is_unchanged(stored, pin, name):
    return answers(stored, "evaluators", name, pin["game"], pin["answers"]) == pin["answers"]


def assert_holds(found, old):
    """Later versions may add keys, at any depth."""
    if isinstance(old, dict):
        assert old.keys() <= found.keys()
        for key in old.keys() - ESTIMATES:
            assert_holds(found[key], old[key])
    elif isinstance(old, list):
        for new_item, old_item in zip(found, old, strict=True):
            assert_holds(new_item, old_item)
    else:
        assert found == old


@pytest.mark.parametrize(("release", "section", "name"), FILES)
def test_a_file_gives_the_same_answers(stored, release, section, name):
    game, expected = EXPECTED[release][section][name].values()
    assert answers(stored, section, name, game, expected) == expected


@after_the_first
def test_data_sets_give_the_same_games_and_arrays(stored, release):
    expected = EXPECTED[release]["data_sets"]
    assert_holds(data_sets(stored, {name: it["game"] for name, it in expected.items()}), expected)


@pytest.mark.parametrize("name", ["regression.npz", "strategy.npz"])
def test_the_compiled_search_plays_with_old_weights(stored, release, name):
    warnings, recorded = [], EXPECTED[release]["evaluators"][name]["answers"]
    player = Player({"Game": "tictactoe", "Evaluator": stored / name}, warnings.append)
    start = State.start(player.game)
    assert {it: str(player.evaluate(start.after(it))) for it in recorded} == recorded
    state = start.after("a1 b2 a2")
    assert state.move_text(player.think(state, Limits(depth=3)).move) == "a3" and not warnings


RESUMED = [
    ("regression.npz", "regression --nodes 20 --match 0 --games", 40, 80, "80 games"),
    ("classic.npz", "evolve --generations", 2, 6, "6 generations"),
]


@pytest.mark.parametrize(
    ("release", "name", "flags", "old", "new", "said"),
    [
        *((release, *it) for release in EXPECTED for it in RESUMED),
        ("0.1.0", "strategy.npz", "evolve --generations", 2, 3, "3 generations"),  # it is slow
    ],
)
def test_a_training_resumes(stored, release, name, flags, old, new, said):
    """No seed is given, so a training that began again could not give the old answers."""
    command = ["--game", "tictactoe", "--out", name, "--concurrency", 1]
    pin = EXPECTED[release]["evaluators"][name]
    run(stored, "train", *flags.split(), old, *command)
    assert is_unchanged(stored, pin, name)
    assert said in run(stored, "train", *flags.split(), new, *command)
    assert not is_unchanged(stored, pin, name)


@after_the_first
def test_the_training_of_a_net_resumes(stored):
    flags = "--game tictactoe --out tictactoe-nnue.npz --data tictactoe.games --start material"
    flags += " --units 8 --nodes 1 --rounds 2 --games 30 --epochs 4 --match 2 --search alphabeta"
    done = anyply("train", "nnue", *flags.split(), "--concurrency=1", cwd=stored, env=UNCOMPILED)
    assert done.returncode == 0 and "resuming" in done.stderr, done.stderr
    assert "round 1:" not in done.stderr and "round 2:" in done.stderr


@after_the_second
def test_policy_nets_give_the_same_scores(stored, release):
    if not find_spec("onnxruntime"):
        pytest.skip("ONNX Runtime has no wheel for this Python")
    for name, pin in EXPECTED[release]["policy_nets"].items():
        found = answers(stored, "evaluators", name, pin["game"], pin["answers"])
        for line, score in pin["answers"].items():  # processors round 8-bit layers differently
            assert int(found[line]) == pytest.approx(int(score), rel=0.03, abs=2)


@after_the_second
def test_the_training_of_a_policy_net_resumes(stored):
    pytest.importorskip("torch")
    said, settings = [], {"nodes": 8, "games": 70, "concurrency": 1}
    found = train(
        "alphazero", "tictactoe", stored / "tictactoe.onnx", **settings, notify=said.append
    )
    assert "resuming" in said[0] and [it.games for it in found.rounds] == [32, 64, 70]


@after_the_second
def test_a_tuning_gives_its_values_and_goes_on(stored, release, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    said, more = [], {"out": stored / "tuning"}
    assert_holds(tune(**TUNING, games=20, **more), EXPECTED[release]["tuning"])
    assert tune(**TUNING, games=22, notify=said.append, **more).games == 22
    assert said[0] == "resuming after 20 games"


@after_the_second
def test_saved_reviews_give_the_same_rows(stored, release):
    assert_holds(saved_reviews(stored, EXPECTED[release]["reviews"]), EXPECTED[release]["reviews"])


@after_the_second
def test_a_match_that_gained_an_engine_gives_its_result(stored, release):
    assert_holds(json.loads(run(stored, *GROWN_MATCH, "--json")), EXPECTED[release]["grown_match"])


def test_a_matchbox_store_opens_whole_and_trains_on(stored, release):
    command = ["train", "matchbox", "--game", "bachet", "--out", "boxes.sqlite"]
    old_games = json_lines((stored / "boxes.jsonl").read_text())
    assert run(stored, *command, "--show").splitlines()[:-1] == EXPECTED[release]["boxes"]
    shown = run(stored, *command, "--games", 100, "--show", "--log", "all.jsonl")
    assert "100 games" in shown and shown.splitlines()[:-2] != EXPECTED[release]["boxes"]
    games = json_lines((stored / "all.jsonl").read_text())
    assert (len(old_games), len(games)) == (60, 100)
    assert_holds(games[:60], old_games)


def test_a_match_store_gives_its_result_and_its_games(stored, release):
    old_games = json_lines((stored / "match" / "games.jsonl").read_text())
    (stored / "match" / "games.jsonl").unlink()
    result = json.loads(run(stored, *MATCH, "--json", "--export", "all.jsonl"))
    # Its time for a move shows that these are the stored games, not new ones.
    assert_holds(result, EXPECTED[release]["match"])
    for file in "all.jsonl", "match/games.jsonl":
        assert_holds(json_lines((stored / file).read_text()), old_games)


def test_json_lines_of_every_game_are_read_and_copied_whole(stored, release):
    assert_holds(
        json_lines(run(stored, "replay", "games.jsonl", "--json")), EXPECTED[release]["replay"]
    )
    run(stored, "replay", "games.jsonl", "--out", "copy.jsonl")
    copy, original = ((stored / name).read_text() for name in ("copy.jsonl", "games.jsonl"))
    assert_holds(json_lines(copy), json_lines(original))


@after_the_first
def test_the_browser_shows_the_games_that_it_kept(stored):
    kept = json.loads((stored / "browser.json").read_text())
    with browser.board(stored, kept) as page:
        assert_holds(browser.saved_games(page, stored), kept["answers"])
