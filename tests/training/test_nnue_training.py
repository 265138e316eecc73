"""`anyply selfplay` and `anyply train nnue`, on a plug-in."""

import contextlib
import itertools
import json
import re
import shutil
import subprocess
import time

import numpy as np
import pytest

from anyply import InputError, Player, State, load_game, selfplay, train
from anyply.evaluators.nnue.architecture import Architecture
from anyply.evaluators.weights import read_weights, write_weights
from anyply.jit.call import compile_all
from anyply.search.scores import DECIDED
from anyply.tools.training.nnue.calibration import fit_wdl
from anyply.tools.training.nnue.fit import Fitter, Schedule
from anyply.tools.training.nnue.learner import is_clear_win
from anyply.tools.training.nnue.network import initial_weights
from anyply.tools.training.nnue.piles import Piles
from anyply.tools.training.selfplay.dataset import Dataset
from anyply.tools.training.selfplay.games import concatenated
from anyply.tools.training.selfplay.targets import HELD_OUT, Link, Samples, label
from support import ANYPLY, PATIENCE, ROOT, anyply, limited

GAME = str(ROOT / "examples" / "connect_four.py")
PLAY = "selfplay", "--game", GAME, "--nodes", "20", "--concurrency", "1"
TRAIN = "train", "nnue", "--game", GAME, "--nodes", "20", "--units", "32", "--concurrency", "1"


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept") / "games"
    for seed in 1, 2:
        assert anyply(*PLAY, "--out", folder, "--games", 300, "--seed", seed).returncode == 0
    return folder


@pytest.fixture
def folder(kept, tmp_path):
    return shutil.copytree(kept, tmp_path / "games")


def all_moves(folder):
    shards = sorted(Dataset([folder], load_game(GAME)).shards, key=lambda it: it.numbers.start)
    return np.concatenate([np.load(shard.path)["moves"] for shard in shards]).tolist()


def test_stored_games_are_small_and_replay_to_their_results(kept):
    game = load_game(GAME)
    dataset = Dataset([kept], game)
    assert dataset.games == 600
    assert sum(path.stat().st_size for path in kept.iterdir()) < 16 * dataset.positions
    stored, row = np.load(dataset.shards[0].path), 0
    for length in stored["lengths"][:50]:
        state = State.start(game)
        for move in stored["moves"][row : row + length - 1].tolist():
            state = state.play(move)
        row += length
        assert stored["scores"][row - 1] < -DECIDED or state.result.winner is None
        assert state.is_over


def test_the_games_depend_on_the_seed_and_not_on_the_workers(tmp_path):
    for count in 20, 20:
        anyply(*PLAY, "--out", tmp_path / "one", "--games", count, "--seed", 7)
    anyply(*PLAY, "--out", tmp_path / "two", "--games", 40, "--seed", 7, "--concurrency", 2)
    assert all_moves(tmp_path / "one") == all_moves(tmp_path / "two")


def test_folders_are_used_together_and_a_copy_counts_once(kept, folder):
    anyply(*PLAY, "--out", folder, "--games", 10)
    assert Dataset([kept, folder], load_game(GAME)).games == 610


@pytest.mark.parametrize("damage", ["flip", "cut", "empty", "illegal"])
def test_a_damaged_shard_is_named_and_skipped(folder, damage):
    path = min(folder.iterdir())
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    if damage == "illegal":
        shard = read_weights(path)
        write_weights(
            path, shard._replace(arrays=shard.arrays | {"moves": shard.arrays["moves"] + 99})
        )
    else:
        path.write_bytes({"flip": data, "cut": data[:900], "empty": b""}[damage])
    warnings = []
    dataset = Dataset([folder], load_game(GAME), warnings.append)
    assert sum(len(games.lengths) for _, games in dataset.read(dataset.shards)) == 300
    assert len(warnings) == 1 and path.name in warnings[0]


def test_another_games_data_set_is_refused(folder, tmp_path):
    before = sorted(folder.iterdir())
    for command in ("selfplay", "--out"), ("train", "nnue", "--out", tmp_path / "n.npz", "--data"):
        done = anyply(*command, folder, "--game", "tictactoe", "--games", 5)
        assert done.returncode and "not of tictactoe" in done.stderr
    assert sorted(folder.iterdir()) == before


def test_a_full_disk_is_reported_and_spoils_nothing(folder):
    before = sorted(folder.iterdir())
    done = subprocess.run(
        [*ANYPLY, *PLAY, "--out", folder, "--games", "300"],
        preexec_fn=limited("RLIMIT_FSIZE", 2000),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "cannot write" in done.stderr and "Traceback" not in done.stderr
    assert sorted(folder.iterdir()) == before


def test_whole_games_are_held_out(kept):
    dataset = Dataset([kept], load_game(GAME))
    _, games = next(dataset.read(dataset.shards))
    numbers = np.repeat(np.arange(len(games.lengths)), games.lengths)
    fitted, held = label(games._replace(phases=numbers), 0, Link(False, 100), 0.8)
    assert len(set(held.phases)) == 300 // HELD_OUT and not set(held.phases) & set(fitted.phases)


def test_each_epoch_has_every_sample_once_and_each_pile_has_all_games(kept, tmp_path):
    dataset, link = Dataset([kept], load_game(GAME)), Link(False, 100)
    parts = [
        label(games, it.numbers.start, link, 0.8) for it, games in dataset.read(dataset.shards)
    ]
    wanted = concatenated([fitted for fitted, _ in parts])
    with contextlib.closing(Piles(tmp_path, np.random.default_rng(1), 50_000)) as piles:
        piles.deal(dataset, dataset.shards, link, 0.8)
        stream = piles.epochs()
        for _ in range(2):
            epoch = []
            while sum(len(pile.labels) for pile in epoch) < piles.samples:
                epoch.append(next(stream))
            assert len(epoch) > 3 and rows_of(concatenated(epoch)) == rows_of(wanted)
            for pile, (fitted, _) in itertools.product(epoch, parts):
                shared = set(rows_of(pile)) & set(rows_of(fitted))
                assert len(shared) > 0.5 * len(fitted.labels) / len(epoch)
    assert not list(tmp_path.iterdir())


def test_piles_that_cannot_be_written_name_the_folder_and_the_room_needed(kept, tmp_path):
    dataset = Dataset([kept], load_game(GAME))
    with (
        contextlib.closing(Piles(tmp_path / "gone", np.random.default_rng(1), 50_000)) as piles,
        pytest.raises(InputError, match=r"cannot write in .*gone.* GB there"),
    ):
        piles.deal(dataset, dataset.shards, Link(False, 100), 0.8)


def rows_of(samples):
    return sorted(zip(map(bytes, samples.planes), samples.labels.tolist(), strict=True))


def test_a_fit_learns_the_same_weights_on_any_number_of_threads(kept, tmp_path):
    dataset, link, found = Dataset([kept], load_game(GAME)), Link(False, 100), []
    shape = Architecture.for_game(dataset.game, 512)  # wide enough to be shared out
    for threads in 1, 2:
        rng = np.random.default_rng(1)
        fitter = Fitter(shape, initial_weights(shape, rng), link, 100, threads)
        compile_all(fitter.calls(Samples.empty(dataset.game)), print)
        with contextlib.closing(Piles(tmp_path, rng)) as piles:
            piles.deal(dataset, dataset.shards, link, 0.8)
            samples = fitter.fit(piles, Schedule(10, 0.003), rng)
        assert np.corrcoef(fitter.scores(samples), samples.labels)[0, 1] > 0.4
        found.append(fitter.weights)
    np.testing.assert_array_equal(*found)


def test_a_killed_training_resumes_and_learns(folder, tmp_path):
    out, plot = tmp_path / "net.npz", tmp_path / "net.svg"
    command = [*TRAIN, "--data", folder, "--out", out, "--seed", "3", "--match", "100"]
    command += "--search", "alphabeta"
    with subprocess.Popen([*ANYPLY, *command, "--rounds", "5"], stderr=subprocess.DEVNULL) as run:
        deadline = time.monotonic() + PATIENCE
        while not out.exists() and run.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        run.kill()
    pytest.importorskip("matplotlib")
    done = anyply(*command, "--rounds", 5, "--plot", plot)
    assert done.returncode == 0 and "resuming" in done.stderr and "round 1:" not in done.stderr
    assert re.search(r"round 5: .*held out 0\.\d+; against the best", done.stderr)
    assert "held out" in plot.read_text() and Dataset([folder], load_game(GAME)).games > 3000

    players = "--engine", f'depth=2 option.Evaluator="{out}"', "--engine", "depth=2"
    match = anyply(
        "match", "--game", GAME, *players, "--games", 100, "--json", "--out", tmp_path / "match"
    )
    assert json.loads(match.stdout)["score"] > 0.75


def test_a_match_chooses_the_search_and_the_weights_ask_for_it(folder, tmp_path):
    out = tmp_path / "net.npz"
    done = anyply(*TRAIN, "--data", folder, "--out", out, "--rounds", 1, "--match", 2)
    found = re.search(r"will play with (\w+): .*, \+(\d+) =\d+ -(\d+)", done.stderr)
    chosen, wins, losses = found[1], int(found[2]), int(found[3])
    weights = read_weights(out)
    assert (
        weights.settings["search"]
        == chosen
        == ("mcts" if is_clear_win(losses, wins) else "alphabeta")
    )

    def searched_by(search, **options):
        write_weights(out, weights._replace(settings=weights.settings | {"search": search}))
        return type(Player({"Game": GAME, "Evaluator": str(out), **options}).search)

    assert searched_by("mcts") is searched_by("alphabeta", Search="mcts")
    assert searched_by("alphabeta") is searched_by("mcts", Search="alphabeta")
    assert searched_by("alphabeta") is not searched_by("mcts")


def test_the_curve_is_recovered_from_results():
    rng = np.random.default_rng(1)
    scores = rng.normal(0, 150, 50_000)
    leads = scores + rng.logistic(0, 70, len(scores))
    results = np.sign(leads) * (np.abs(leads) > 40)
    assert fit_wdl(load_game("tictactoe"), scores, results) == pytest.approx((40, 70), abs=3)


@pytest.mark.parametrize(
    ("wins", "losses", "replaces"),
    [(19, 19, False), (20, 19, False), (0, 0, False), (2, 0, False), (25, 15, True), (4, 0, True)],
)
def test_only_a_clear_win_replaces_the_start(wins, losses, replaces):
    assert is_clear_win(wins, losses) == replaces


def test_a_start_that_is_only_held_to_draws_stays(tmp_path):
    """Tic-tac-toe is solved at these nodes, so every pair of games is even."""
    settings = {"rounds": 1, "games": 20, "nodes": 9000, "units": 8, "match": 20, "concurrency": 1}
    first, second = tmp_path / "first.npz", tmp_path / "second.npz"
    train("nnue", "tictactoe", first, search="alphabeta", **settings)
    found = train("nnue", "tictactoe", second, start=first, search="alphabeta", **settings)
    assert found.match.score == 0.5 and "so it holds the start" in str(found)
    np.testing.assert_equal(read_weights(second).arrays, read_weights(first).arrays)

    train("nnue", "tictactoe", first, search="alphabeta", **settings | {"rounds": 2, "games": 40})
    with pytest.raises(InputError, match="other contents of start"):
        train("nnue", "tictactoe", second, start=first, search="alphabeta", **settings)


def test_the_match_that_chooses_the_search_keeps_to_the_budget(tmp_path):
    """Its sixty games would take longer than all the rest."""
    heard = []
    settings = {"minutes": 0.03, "nodes": 20, "units": 32, "concurrency": 1}
    train("nnue", GAME, tmp_path / "net.npz", notify=heard.append, **settings)
    counts = re.search(r"against mcts, \+(\d+) =(\d+) -(\d+)", heard[-1]).groups()
    assert 2 <= sum(map(int, counts)) < 20


def test_monte_carlo_self_play_gives_games_that_replay_and_scores_that_predict():
    data = selfplay("tictactoe", 200, nodes=200, search="mcts", seed=1, concurrency=1)
    for number in range(data.games):
        state = State.start("tictactoe")
        for move in data.moves[data.game_ids == number].tolist():
            state = state.play(move)
        assert state.is_over
    assert np.corrcoef(data.scores, data.results)[0, 1] > 0.7
