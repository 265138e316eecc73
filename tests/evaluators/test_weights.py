import json
import random
import zipfile

import numpy as np
import pytest

from anyply.base.errors import InputError
from anyply.evaluators.registry import load_evaluator, shipped_path
from anyply.evaluators.weights import Weights, read_weights, write_weights
from anyply.games.registry import load_game
from anyply.tools.training.regression.shape import ModelShape
from support import starting, talk

GAME = load_game("bachet")


@pytest.fixture
def weights():
    shape = ModelShape.for_game(GAME, "patterns", 1)
    return shape.model(shape.zeros() + 7).as_weights(GAME, 5, "anyply train", 3)


@pytest.fixture
def path(tmp_path, weights):
    write_weights(tmp_path / "mine.npz", weights)
    return tmp_path / "mine.npz"


def refusal(path, game=GAME):
    with pytest.raises(InputError) as caught:
        load_evaluator(str(path), game)
    assert path.name in str(caught.value)
    return str(caught.value)


def test_numpy_and_json_alone_can_read_a_file(path, weights):
    with np.load(path, allow_pickle=False) as stored:
        header = json.loads(stored["header"].tobytes())
        assert (stored["tables"] == weights.arrays["tables"]).all()
    assert header.pop("settings")["games"] == 5
    assert header == {
        "format": 1,
        "evaluator": "regression",
        "game": "bachet:stones=11,take=2",
        "command": "anyply train",
        "seed": 3,
    }


def test_the_engine_loads_an_awkward_path_in_the_c_locale(path):
    moved = path.rename(path.with_name("мои  веса"))
    script = f"setoption name Evaluator value {moved} / eval"
    lines = talk(script, "--game", "bachet", env={"LC_ALL": "C", "ANYPLY_UNCOMPILED": "1"})
    assert starting(lines, "eval") == ["eval: 35"]  # the pattern, the tempo, and 11 has three bits


def test_another_game_or_size_is_refused(path):
    assert "not for tictactoe" in refusal(path, load_game("tictactoe"))
    assert "not for bachet:stones=11,take=3" in refusal(path, load_game("bachet:take=3"))


def test_komi_may_differ_but_not_the_size(tmp_path):
    path = tmp_path / "go.npz"
    write_weights(path, Weights("regression", load_game("go:size=9").spec, {}, {}, seed=4))
    assert read_weights(path, load_game("go:size=9,komi=0.5")).seed == 4
    assert "size=13" in refusal(path, load_game("go:size=13"))


@pytest.mark.parametrize("kept", [0, 1, 30, -1])
def test_a_file_that_is_cut_short_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    assert "cut short" in refusal(path)


def test_missing_files_are_refused(tmp_path):
    assert "cannot read" in refusal(tmp_path / "absent.npz")
    with pytest.raises(InputError, match="anyply train regression"):
        load_evaluator("regression", GAME)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "upgrade"),
        ({"format": "1"}, "no format version"),
        ({"evaluator": "..engine"}, "unknown evaluator"),
        ({"settings": []}, "no valid 'settings'"),
        ({"settings": {"patterns": [[1]], "phases": 1}}, "no valid 'patterns'"),
        ({"settings": {"patterns": [["z9"]], "phases": 1}}, "no cell or piece"),
        ({"settings": {"patterns": [["1", "2"]], "phases": 1}}, "array 'tables'"),
        ({"settings": {"patterns": [], "phases": 10**9}}, "phases"),
    ],
)
def test_a_bad_header_is_refused(path, change, cause):
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes()) | change
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    assert cause in refusal(path)


def test_a_pickle_is_never_run(path, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.savez(path, **dict(np.load(path)) | {"tempo": np.array([Trap()])})
    assert "damaged" in refusal(path)
    assert not (tmp_path / "ran").exists()


def test_a_gigabyte_is_refused_unread(path):
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("huge.npy", b"")
        archive.getinfo("huge.npy").file_size = 1 << 30
    assert "1 GB" in refusal(path)


def test_damage_is_refused_or_harmless(path):
    whole, rng, refused = path.read_bytes(), random.Random(1), 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        try:
            assert load_evaluator(str(path), GAME).evaluate(GAME, GAME.start()) == 35
        except InputError:
            refused += 1
    assert refused > 100


def test_shipped_weights_are_small_and_say_what_made_them():
    files = list(shipped_path(GAME, "regression").parent.glob("*.npz"))
    assert sum(file.stat().st_size for file in files) < 20e6
    for file in files:
        weights = read_weights(file)
        assert file == shipped_path(load_game(weights.game), weights.evaluator)
        assert weights.command.startswith("anyply train")
        assert weights.seed
