import collections
import contextlib
import json
import random
import sqlite3
import subprocess
import time

import numpy as np
import pytest

from anyply import InputError, State, load_game
from anyply.evaluators.policies.matchbox import Matchboxes, box_name
from anyply.evaluators.policies.matchbox_store import Store
from anyply.evaluators.registry import load_evaluator
from anyply.games.records.formats import read_records
from anyply.games.rules import rules_of
from anyply.tools.training.matchbox import learners
from support import ANYPLY, PATIENCE, anyply, starting, talk

BACHET = load_game("bachet")


@pytest.fixture(autouse=True, scope="module")
def compiled_rules():
    for name in ("bachet", "tictactoe"):
        rules_of(load_game(name)).call.compile()


def train(out, *flags, game="bachet", code=0):
    done = anyply("train", "matchbox", "--game", game, "--out", out, *flags)
    assert done.returncode == code, done.stderr
    return done


def filled(path, games, game=BACHET, seed=3):
    with Store(path, game, seed) as store:
        list(learners.train(store, game, games, PATIENCE, logs=False))
        return store.boxes(0), store.boxes(1)


def test_a_hundred_games_teach_what_the_published_method_does():
    """Independent programs get the first move right in 53%, and win against perfect play in 27%."""
    rng, rights = random.Random(1), []
    for _ in range(100):
        pair = learners.Learners(BACHET)
        for _ in range(100):
            pair.play(rng)
        rights.append(pair.boxes[0]["11"]["2"] / sum(pair.boxes[0]["11"].values()))
    assert np.mean(rights) == pytest.approx(0.53, abs=0.07)


def test_the_log_accounts_for_every_token(tmp_path):
    store, log = tmp_path / "boxes.sqlite", tmp_path / "games.jsonl"
    train(store, "--games", 30, "--log", log, "--seed", 1)
    shown = train(store, "--games", 80, "--log", log, "--show").stdout.splitlines()
    records, won = list(read_records(log)), collections.Counter()
    assert [int(record.tags["round"]) for record in records] == list(range(1, 81))
    assert {record.tags["first"] for record in records} == {"learner 1", "learner 2"}
    for record in records:
        winner = record.result.winner
        if record.tags[("first", "second")[winner]] == "learner 1":
            stones = [state.position.stones for state in record.state.history()]
            won.update(list(zip(stones, record.moves, strict=False))[winner::2])
    assert shown[1:11] == [
        f"{heap:2} | 1: {1 + won[heap, '1']}  2: {1 + won[heap, '2']}" for heap in range(2, 12)
    ]


def test_a_loss_to_untrained_mcts_is_the_last_line_and_names_remedies(tmp_path, run, monkeypatch):
    """After one game it plays almost at random."""
    # By the wall clock, a busy machine would leave time for only two games, which may be drawn.
    monkeypatch.setattr(time, "monotonic", time.process_time)
    command = "train", "matchbox", "--game", "tictactoe", "--out", tmp_path / "boxes.sqlite"
    flags = "--games", 1, "--seed", 1
    last_line = run(*command, *flags)[1].splitlines()[-1]
    assert last_line.startswith("it loses to untrained MCTS at ")
    assert "--minutes" in last_line and "anyply train alphazero" in last_line
    found = json.loads(run(*command, *flags, "--json")[1])
    assert found["games"] == 1 and found["against_mcts"]["score"] < 0.5
    queried = json.loads(run(*command, "--show", "--json")[1])
    assert queried["boxes"] and queried["against_mcts"] is None


def test_the_engine_plays_the_majority_or_draws(tmp_path):
    store = tmp_path / "my boxes #1%20.db"
    filled(store, 2000)
    flags = "--game", "bachet", "--option", f"Evaluator={store}", "--option", "Seed=1"
    script = " / ".join(f"position fen {heap} 2 / go" for heap in (2, 4, 5, 7, 8, 10, 11))
    assert [line[-1] for line in starting(talk(script, *flags), "bestmove")] == list("2121212")
    assert "2,000 games" in train(store, "--play", "drawing").stdout
    assert load_evaluator(str(store), BACHET).is_drawing


def test_drawing_follows_the_tokens():
    state, rng = State.start(BACHET), random.Random(1)
    boxes = {"11": {"1": 3}}
    moves = [Matchboxes(boxes, True).choose(state, [1, 2], rng) for _ in range(2000)]
    assert moves.count(1) == pytest.approx(1500, abs=80)
    assert {Matchboxes(boxes, False).choose(state, [1, 2], rng) for _ in range(50)} == {1}


def test_sides_share_a_box_only_where_their_task_is_the_same():
    assert box_name(State.start(BACHET, "7 1")) == box_name(State.start(BACHET, "7 2")) == "7"
    for name in ("tictactoe", "othello", "draughts", "chess"):
        state = State.start(load_game(name))
        state = state.play(state.legal_moves[0])
        assert box_name(state) == state.fen


def test_it_learns_tic_tac_toe(tmp_path):
    game, rng, results = load_game("tictactoe"), random.Random(1), collections.Counter()
    policy = Matchboxes(filled(tmp_path / "boxes", 8000, game)[0], is_drawing=False)
    for _ in range(300):
        state = State.start(game)
        while not state.result:
            moves = state.legal_moves
            state = state.play(
                rng.choice(moves) if state.side else policy.choose(state, moves, rng)
            )
        results[state.result.winner] += 1
    assert results[0] > 0.7 * 300  # random play wins 58%


def test_a_killed_training_resumes_to_the_same_boxes(tmp_path):
    path = tmp_path / "killed.sqlite"
    flags = "--game", "bachet", "--out", path, "--minutes", "10", "--seed", "3"
    with subprocess.Popen([*ANYPLY, "train", "matchbox", *flags]) as process:
        games, deadline = 0, time.monotonic() + PATIENCE
        while not games and time.monotonic() < deadline:
            time.sleep(0.1)
            with contextlib.suppress(InputError), Store(path, BACHET) as store:
                games = store.header.games
        process.kill()
    with Store(path, BACHET) as store:
        total = store.header.games + 100
    assert total > 100
    assert filled(path, total) == filled(tmp_path / "unbroken.sqlite", total)


def test_two_trainers_cannot_overwrite_each_other(tmp_path):
    with Store(tmp_path / "boxes", BACHET, 1) as slow:
        filled(tmp_path / "boxes", 10)
        with pytest.raises(InputError, match="another training"):
            list(learners.train(slow, BACHET, 20, PATIENCE, logs=False))


def test_a_large_game_is_refused_once_it_outgrows_the_boxes(tmp_path):
    filled(tmp_path / "boxes", 50)
    with Store(tmp_path / "boxes", BACHET) as store:
        store.commit(50, ((0, f"box {n}", "1", 1) for n in range(200_000)), [])
    with pytest.raises(InputError, match="too many"):
        filled(tmp_path / "boxes", 100)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("UPDATE facts SET games = games + 1", "damaged: in `facts`"),
        ("UPDATE tokens SET count = count + 1", "damaged: in `tokens`"),
        ("PRAGMA user_version = 3", "newer format"),
        ("PRAGMA application_id = 0", "is not from"),
        ("DELETE FROM facts", "damaged"),
        ("UPDATE tokens SET count = 0", "damaged"),
        ("DROP TABLE tokens", "no such table"),
    ],
)
def test_a_wrong_store_is_refused(tmp_path, change, fault):
    filled(tmp_path / "boxes", 5)
    with contextlib.closing(sqlite3.connect(tmp_path / "boxes", isolation_level=None)) as db:
        db.execute(change)
    with pytest.raises(InputError, match=fault):
        load_evaluator(str(tmp_path / "boxes"), BACHET)


def test_a_store_of_another_game_is_refused(tmp_path):
    filled(tmp_path / "boxes", 5)
    with pytest.raises(InputError, match=f"are for {BACHET.spec}, not for bachet:stones=21"):
        load_evaluator(str(tmp_path / "boxes"), load_game("bachet:stones=21"))


def test_a_changed_byte_changes_no_box_unnoticed(tmp_path):
    def boxes():
        with Store(path, BACHET) as store:
            return store.header, store.boxes(0), store.boxes(1)

    filled(path := tmp_path / "boxes", 50)
    whole, before, rng = path.read_bytes(), boxes(), random.Random(1)
    for place in rng.sample([place for place, byte in enumerate(whole) if byte], 400):
        changed = whole[place] ^ 1 << rng.randrange(8)
        path.write_bytes(whole[:place] + bytes([changed]) + whole[place + 1 :])
        with contextlib.suppress(InputError):
            assert boxes() == before


def test_a_mangled_store_plays_or_is_refused(tmp_path):
    filled(tmp_path / "boxes", 50)
    whole, rng, refused = (tmp_path / "boxes").read_bytes(), random.Random(1), 0
    used = [place for place, byte in enumerate(whole) if byte]
    for _ in range(200):
        data = bytearray(whole)
        data[rng.choice(used)] = rng.randrange(256)
        (tmp_path / "mangled").write_bytes(data[: rng.choice([None, None, rng.choice(used)])])
        try:
            policy = load_evaluator(str(tmp_path / "mangled"), BACHET)
        except InputError:
            refused += 1
        else:
            assert policy.choose(State.start(BACHET), [1, 2], rng) in (1, 2)
    assert 0 < refused < 200


def test_another_file_is_not_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes, which are no database")
    assert "matchbox store" in train(tmp_path / "notes.txt", "--games", 5, code=2).stderr
    assert (tmp_path / "notes.txt").read_text() == "my notes, which are no database"
