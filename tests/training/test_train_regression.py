import functools
import random
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import anyply as package
from anyply.base.outputs import hold_output
from anyply.evaluators.registry import load_evaluator
from anyply.evaluators.weights import read_weights
from anyply.games.records.formats import write_records
from anyply.games.records.record import Record
from anyply.games.registry import load_game
from anyply.games.state import State
from anyply.tools.training.regression.learner import RegressionLearner
from anyply.tools.training.rounds import train_in_rounds
from anyply.tools.training.selfplay.dataset import Dataset
from anyply.tools.training.settings import RegressionSettings
from support import ANYPLY, PATIENCE, ROOT, anyply, posix_only

GAME = load_game("tictactoe")
COMMAND = ["train", "regression", "--game", "tictactoe", "--concurrency", "1", "--match", "0"]


def train(out, *arguments, code=0):
    folder = next(filter(Path.exists, out.parents))
    # It may need six compiles.
    done = anyply(*COMMAND, "--out", out, *arguments, cwd=folder, timeout=2 * PATIENCE)
    assert done.returncode == code, done.stderr
    return done


def train_here(out, games, seed=1, concurrency=1, **more):
    settings = {"games": games, "seed": seed, "match": 0, "concurrency": concurrency}
    return package.train("regression", "tictactoe", out, **settings, **more)


def evaluation(path, moves):
    state = State.start(GAME).after(moves)
    return load_evaluator(str(path), GAME).evaluate(GAME, state.position)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    out = tmp_path_factory.mktemp("reference") / "a.npz"
    train_here(out, 700)
    return out


def test_it_learns_what_is_won(reference):
    won, drawn, lost = (evaluation(reference, line) for line in ("b2 b1", "b2 a1", "b2 b1 a1"))
    assert won - 100 > drawn > lost + 100


def test_squares_alone_learn_that_the_centre_is_best(tmp_path):
    out = tmp_path / "a.npz"
    tuning = "--stages", 1, "--explore", 0.2, "--blend", 0.9, "--ridge", 5, "--smoothing", 5
    train(out, "--features", "squares", "--games", 400, "--seed", 1, *tuning)
    assert read_weights(out, GAME).settings["patterns"] == []
    assert evaluation(out, "b2") < evaluation(out, "b1") - 30


def test_a_plug_in_is_learned_from_nothing(tmp_path):
    pytest.importorskip("matplotlib")
    plot, game = tmp_path / "errors.png", ROOT / "examples" / "connect_four.py"
    done = train(
        tmp_path / "new" / "four.npz",
        *["--game", game, "--games", 1000, "--seed", 1, "--match", 60, "--plot", plot],
    )
    assert "round 5: 1,000 games" in done.stderr
    assert "held out" in done.stdout
    assert "against none, 60 games" in done.stdout
    assert float(done.stdout.split("score ")[1].split("%")[0]) > 65
    assert "untrained MCTS at " in done.stdout.splitlines()[-1]
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_workers_do_not_change_the_result(reference, tmp_path):
    train_here(tmp_path / "b.npz", 700, concurrency=2)
    assert (tmp_path / "b.npz").read_bytes() == reference.read_bytes()


def test_a_cluster_does_not_change_the_result(reference, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        train_here(tmp_path / "b.npz", 700, concurrency=None, cluster=cluster)
    assert (tmp_path / "b.npz").read_bytes() == reference.read_bytes()


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_training_resumes_to_the_same_weights(tmp_path, how):
    out = tmp_path / "b.npz"
    command = [*ANYPLY, *COMMAND, "--out", out, "--minutes", "60"]
    # A background job ignores SIGINT, and its children would inherit that.
    reset = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=reset) as process:
        next(line for line in process.stderr if line.startswith("round 2"))
        process.send_signal(getattr(signal, how))
        assert "Traceback" not in process.stderr.read()
    first = read_weights(out, GAME)
    games = first.settings["games"] + 100
    assert "resuming" in train(out, "--games", games).stderr
    train_here(tmp_path / "a.npz", games, seed=first.seed)
    assert (np.load(out)["tables"] == np.load(tmp_path / "a.npz")["tables"]).all()


def test_minutes_end_it_and_a_finished_training_stays_as_it_is(tmp_path):
    out = tmp_path / "a.npz"
    first = train(out, "--minutes", 0.01)
    weights = np.load(out)["tables"]
    again = train(out, "--games", 1)
    assert again.stdout.splitlines()[:-1] == first.stdout.splitlines()[:-1]  # the last is timed
    assert "\nround" not in again.stderr
    assert (np.load(out)["tables"] == weights).all()


def test_a_result_that_holds_its_own_against_untrained_mcts_gets_no_advice(tmp_path):
    """Alpha-beta solves tic-tac-toe at once, whatever the weights."""
    trained = train_here(tmp_path / "a.npz", 10)
    assert trained.against_mcts.score >= 0.5 and trained.against_mcts.games >= 2
    last_line = str(trained).splitlines()[-1]
    assert last_line.startswith("against untrained MCTS at ") and "try" not in last_line


def test_old_rounds_make_room(tmp_path):
    settings = RegressionSettings(
        "tictactoe", tmp_path / "a.npz", games=2000, seed=1, match=0, concurrency=1
    )
    trained = train_in_rounds(RegressionLearner(settings, sample_bytes=400_000))
    assert trained.rounds[-1].positions > 10_000
    kept = [np.load(path) for path in tmp_path.glob("*/samples-*")]
    assert 2000 < sum(len(it["fitted_labels"]) + len(it["held_out_labels"]) for it in kept) <= 4000
    assert len(kept) == len(
        read_weights(tmp_path / "a.npz.checkpoint" / "state.npz").settings["batches"]
    )


def test_it_learns_from_records_and_names_those_that_it_skips(tmp_path):
    rng, records = random.Random(1), [Record(State.start(GAME).after("b2"))]
    for _ in range(400):
        state = State.start(GAME)
        while not state.is_over:
            state = state.play(rng.choice(state.legal_moves))
        records.append(Record(state))
    games, out = tmp_path / "games.jsonl", tmp_path / "a.npz"
    write_records(games, records, GAME)
    games.write_text(games.read_text() + "{broken\n")
    done = train(out, "--records", games)
    assert "400 games" in done.stdout
    assert "skipped 1 game with no result" in done.stderr
    assert "games.jsonl, game 402: " in done.stderr
    assert evaluation(out, "b2") < evaluation(out, "b1") - 30  # the centre is the best first move

    write_records(games, records[:1], GAME)
    assert "no game to learn" in train(tmp_path / "b.npz", "--records", games, code=1).stderr
    assert not list(tmp_path.glob("b.npz*"))


def test_one_record_is_enough_unless_it_has_only_captures(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    games, draughts = tmp_path / "games.jsonl", load_game("draughts:variant=english")
    write_records(games, [Record(State.start(GAME).after("a1 b1 a2 b2 a3"))], GAME)
    assert "5 positions" in train(tmp_path / "a.npz", "--records", games).stdout
    write_records(games, [Record(State.start(draughts, "B:W18:B14").after("14x23"))], draughts)
    more = "--records", games, "--game", draughts.spec, "--features", "squares"
    assert "no quiet position" in train(tmp_path / "b.npz", *more, code=1).stderr
    assert not list(tmp_path.glob("b.npz*"))


@pytest.fixture(scope="module")
def stored_games(tmp_path_factory, reference):
    """Two shards, of different seeds."""
    folder = tmp_path_factory.mktemp("stored") / "games"
    for seed in 1, 2:
        flags = "--games", 300, "--seed", seed, "--evaluator", reference, "--concurrency", 1
        done = anyply("selfplay", "--game", "tictactoe", "--out", folder, *flags)
        assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def data(stored_games, tmp_path):
    return shutil.copytree(stored_games, tmp_path / "games")


def test_it_fits_a_data_set_and_then_adds_to_it(data, tmp_path):
    out = tmp_path / "a.npz"
    done = train(out, "--data", data, "--games", 1, "--seed", 1)
    assert "fitting 600 stored games" in done.stderr and "600 games" in done.stdout
    assert Dataset([data], GAME).games == 600
    assert evaluation(out, "b2 b1") > evaluation(out, "b2 a1") > evaluation(out, "b2 b1 a1")

    done = train(out, "--data", data, "--games", 700)
    assert "round 2: 700 games" in done.stderr and "fitting" not in done.stderr
    assert Dataset([data], GAME).games == 700
    assert "with other data" in train(out, "--games", 800, code=1).stderr


def test_the_fit_does_not_depend_on_where_or_when_the_shards_were_written(data, tmp_path):
    train(tmp_path / "a.npz", "--data", data, "--games", 1, "--seed", 1)
    newer = min(data.iterdir(), key=lambda shard: shard.stat().st_mtime)
    (tmp_path / "more").mkdir()
    newer.rename(tmp_path / "more" / newer.name).touch()
    train(tmp_path / "b.npz", "--data", data, tmp_path / "more", "--games", 1, "--seed", 1)
    np.testing.assert_equal(*(read_weights(tmp_path / name).arrays for name in ("a.npz", "b.npz")))


def test_a_new_data_set_keeps_the_games_of_an_ordinary_training(reference, tmp_path):
    train(tmp_path / "a.npz", "--data", tmp_path / "new", "--games", 700, "--seed", 1)
    assert Dataset([tmp_path / "new"], GAME).games == 700
    np.testing.assert_equal(read_weights(tmp_path / "a.npz").arrays, read_weights(reference).arrays)


def test_a_damaged_shard_is_skipped_and_another_games_data_is_refused(data, tmp_path):
    shard = min(data.iterdir(), key=lambda shard: shard.stat().st_size)
    lost = len(read_weights(shard).arrays["lengths"])
    shard.write_bytes(shard.read_bytes()[:-20])
    done = train(tmp_path / "a.npz", "--data", data, "--games", 1)
    assert f"skipped {shard}" in done.stderr and f"{600 - lost} games" in done.stdout
    done = train(tmp_path / "b.npz", "--data", data, "--game", "bachet", code=1)
    assert "holds games of tictactoe" in done.stderr and not list(tmp_path.glob("b.npz*"))


def test_a_checkpoint_that_does_not_fit_is_kept_and_explained(tmp_path):
    out = tmp_path / "a.npz"
    train_here(out, 10)
    before = out.read_bytes()
    assert "other nodes (40, not 5); delete" in train(out, "--nodes", 5, code=1).stderr
    with hold_output(out):
        assert "another run" in train(out, code=1).stderr
    (tmp_path / "a.npz.checkpoint" / "samples-1.npz").write_bytes(b"PK")
    assert "damaged" in train(out, code=1).stderr
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--games", "0"], "whole number from 1"),
        (["--minutes", "nan"], "above 0"),
        (["--game", "nim"], "unknown game"),
        (["--records", "absent.txt"], "no file absent.txt"),
        (["--recipe", "classic", "--nodes", "9"], "takes no --nodes"),
        (["--recipe", "classic", "--data", "games"], "takes no --data"),
        (["--data", "games", "absent"], "no folder absent"),
        (["--data", "games", "--records", "-"], "not both"),
        (["--data", "games", "--plot", "errors.txt"], "--plot takes"),
        (["--plot", "errors.txt"], "--plot takes"),
    ],
)
def test_wrong_usage_leaves_nothing_behind(tmp_path, arguments, cause):
    assert cause in train(tmp_path / "a.npz", *arguments, code=2).stderr
    assert not list(tmp_path.iterdir())


def test_only_weights_are_overwritten(tmp_path):
    (out := tmp_path / "notes.txt").write_text("mine")
    assert "holds no regression weights" in train(out, code=2).stderr
    assert out.read_text() == "mine"
