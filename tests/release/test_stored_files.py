"""What release 0.1.0 stored opens whole, gives the same answers, and can be trained further."""

import json
from pathlib import Path

import pytest

from anyply import Limits, Player, State
from support import anyply

EXPECTED = json.loads(Path(__file__).with_name("expected.json").read_text())
# These runs are so short that compiling would take longer.
UNCOMPILED = {"ANYPLY_UNCOMPILED": "1"}
MATCH = ["match", "--game", "tictactoe", "--games", 8, "--out", "match"]
MATCH += ["--engine", "name=deep depth=3", "--engine", "name=shallow depth=1"]
# These keys must stay, but better statistics may change their values.
ESTIMATES = {"score_low", "score_high", "error", "elo_low", "elo_high", "normalized_elo", "los"}


def run(folder, *arguments):
    done = anyply(*arguments, cwd=folder, env=UNCOMPILED)
    assert done.returncode == 0, done.stderr
    return done.stdout


def answers(folder, name):
    """The file's score, or its move if it gives no scores, after each of the recorded lines."""
    game, expected = EXPECTED["evaluators"][name].values()
    ask = "go depth 1" if name in ("classic.npz", "boxes.sqlite") else "eval"
    script = "".join(f"position startpos moves {moves}\n{ask}\n" for moves in expected)
    options = ["--option", f"Evaluator={name}", "--option", "Seed=1"]
    done = anyply("--game", game, *options, stdin=script, cwd=folder, env=UNCOMPILED)
    assert "info string" not in done.stdout + done.stderr
    found = [line.split() for line in done.stdout.splitlines()]
    found = [words[1] for words in found if words[0] in ("eval:", "bestmove")]
    return dict(zip(expected, found, strict=True))


def recorded(name):
    return EXPECTED["evaluators"][name]["answers"]


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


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


@pytest.mark.parametrize("name", EXPECTED["evaluators"])
def test_an_evaluator_gives_the_same_answers(stored, name):
    assert answers(stored, name) == recorded(name)


@pytest.mark.parametrize("name", ["regression.npz", "strategy.npz"])
def test_the_compiled_search_plays_with_old_weights(stored, name):
    warnings = []
    player = Player({"Game": "tictactoe", "Evaluator": stored / name}, warnings.append)
    start = State.start(player.game)
    assert {it: str(player.evaluate(start.after(it))) for it in recorded(name)} == recorded(name)
    state = start.after("a1 b2 a2")
    assert state.move_text(player.think(state, Limits(depth=3)).move) == "a3" and not warnings


@pytest.mark.parametrize(
    ("name", "flags", "old", "new", "said"),
    [
        ("regression.npz", "regression --nodes 20 --match 0 --games", 40, 80, "80 games"),
        ("strategy.npz", "evolve --generations", 2, 3, "3 generations"),
        ("classic.npz", "evolve --generations", 2, 6, "6 generations"),
    ],
)
def test_a_training_resumes(stored, name, flags, old, new, said):
    """No seed is given, so a training that began again could not give the old answers."""
    command = ["--game", "tictactoe", "--out", name, "--concurrency", 1]
    run(stored, "train", *flags.split(), old, *command)
    assert answers(stored, name) == recorded(name)
    assert said in run(stored, "train", *flags.split(), new, *command)
    assert answers(stored, name) != recorded(name)


def test_a_matchbox_store_opens_whole_and_trains_on(stored):
    command = ["train", "matchbox", "--game", "bachet", "--out", "boxes.sqlite"]
    old_games = json_lines((stored / "boxes.jsonl").read_text())
    assert run(stored, *command, "--show").splitlines()[:-1] == EXPECTED["boxes"]
    shown = run(stored, *command, "--games", 100, "--show", "--log", "all.jsonl")
    assert "100 games" in shown and shown.splitlines()[:-1] != EXPECTED["boxes"]
    games = json_lines((stored / "all.jsonl").read_text())
    assert (len(old_games), len(games)) == (60, 100)
    assert_holds(games[:60], old_games)


def test_a_match_store_gives_its_result_and_its_games(stored):
    old_games = json_lines((stored / "match" / "games.jsonl").read_text())
    (stored / "match" / "games.jsonl").unlink()
    result = json.loads(run(stored, *MATCH, "--json", "--export", "all.jsonl"))
    # Its time for a move shows that these are the stored games, not new ones.
    assert_holds(result, EXPECTED["match"])
    for file in "all.jsonl", "match/games.jsonl":
        assert_holds(json_lines((stored / file).read_text()), old_games)


def test_json_lines_of_every_game_are_read_and_copied_whole(stored):
    assert_holds(json_lines(run(stored, "replay", "games.jsonl", "--json")), EXPECTED["replay"])
    run(stored, "replay", "games.jsonl", "--out", "copy.jsonl")
    copy, original = ((stored / name).read_text() for name in ("copy.jsonl", "games.jsonl"))
    assert_holds(json_lines(copy), json_lines(original))
