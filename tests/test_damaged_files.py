"""A stored file that is damaged is refused, or gives what it gave before. One whose checksums are
right, but whose contents are not, is refused or is safe to use.

The samples are the latest release's pinned files.
"""

import functools
import json
import os
import random
import zlib
from importlib.util import find_spec

import numpy as np
import pytest
from fuzz_support import damaged, with_odd_arrays, with_odd_values
from table_support import random_ending

from anyply import Dataset, InputError, Player, State, load_game, tune
from anyply.base.sqlite import sealed
from anyply.evaluators.registry import load_evaluator
from anyply.evaluators.weights import read_weights, write_weights
from anyply.search.book.store import MOVE, Book
from anyply.search.tables.files import read_table, write_table
from anyply.search.tables.layout import layouts
from release.pins import EXPECTED, TUNING, unpack
from support import posix_only

NETS = {
    "tictactoe-nnue.npz": "tictactoe",
    "go-nnue.npz": "go:size=5",
    "othello-imported.npz": "othello",
    "chess-squares.npz": "chess",
    "regression.npz": "tictactoe",
    "strategy.npz": "tictactoe",
}
ENDING = layouts(load_game("draughts"), 2)[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    return unpack(list(EXPECTED)[-1], tmp_path)


def of_a_net(path, game="tictactoe"):
    evaluator, state = load_evaluator(str(path), load_game(game)), State.start(game)
    state = state.play(state.legal_moves[0])
    return evaluator.evaluate(state.game, state.position), evaluator.wdl(state.game).chances(9)


def of_a_shard(path):
    data = Dataset(path.parent, "othello:size=6")
    return [
        it.tolist() for it in (data.inputs(), data.scores, data.results, data.moves, data.quiet)
    ]


def of_a_shard_with_policies(path):
    data = Dataset(path.parent, "tictactoe")
    try:
        return data.policies.tolist()
    except InputError as error:  # only now are a policy's moves compared with the legal ones
        assert "forbid" in str(error) or path.name in str(error)
        return None


def of_a_policy_net(path):
    if not find_spec("onnxruntime"):
        pytest.skip("ONNX Runtime has no wheel for this Python")
    state = State.start("tictactoe").after("b2")
    logits, values, *_ = load_evaluator(str(path), state.game).judge_one(state)
    return logits.tolist(), values.tolist()


def of_a_tuning(path):
    return tune(**TUNING, games=2, out=path.parent)


def of_a_book(path):
    book, state = Book.read(path, load_game("tictactoe")), State.start("tictactoe")
    book.choose(state, random.Random(1))
    assert all(
        it.note and 0 <= it.share <= 1 and 0 <= (it.points or 0) <= 1 for it in book.moves(state)
    )
    return book.rows.tobytes(), book.source


def of_a_table(path):
    return read_table(path.parent, ENDING).tobytes()


def of_a_checkpoint(path):
    stored = read_weights(path)
    return stored.settings, stored.seed, {name: it.tobytes() for name, it in stored.arrays.items()}


READERS = {
    "tictactoe-nnue.npz": of_a_net,
    "tictactoe-nnue.npz.checkpoint/state.npz": of_a_checkpoint,
    "othello-imported.npz": functools.partial(of_a_net, game="othello"),
    "chess-squares.npz": functools.partial(of_a_net, game="chess"),
    "othello6.games/*.npz": of_a_shard,
    "policies.games/*.npz": of_a_shard_with_policies,
    "tictactoe.onnx": of_a_policy_net,
    "tictactoe.onnx.checkpoint/state.npz": of_a_checkpoint,
    "tuning/tuning.json": of_a_tuning,
    "grown.book": of_a_book,
    f"draughts.tables/*-{ENDING.name}.table": of_a_table,
}


def answer(read, path):
    """None if the file is refused, which must be by its name."""
    try:
        return read(path)
    except InputError as error:
        assert path.name in str(error)
        return None


@pytest.mark.parametrize("pattern", READERS)
def test_damage_is_refused_or_harmless(folder, pattern):
    (path,), read, refused = folder.glob(pattern), READERS[pattern], 0
    before = read(path)
    for data in damaged(path.read_bytes(), 200):
        path.write_bytes(data)
        found = answer(read, path)
        assert found in (None, before)
        refused += found is None
    assert refused > 80


@posix_only
@pytest.mark.parametrize("pattern", READERS)
def test_a_pipe_in_place_of_the_file_is_not_waited_for(folder, pattern):
    (path,) = folder.glob(pattern)
    path.unlink()
    os.mkfifo(path)
    with pytest.raises(InputError, match=r"not a regular file|a device or a pipe"):
        READERS[pattern](path)


def odd_copies(path):
    """Writes each to `path` in turn, with the right checksums."""
    good = read_weights(path)
    copies = [good._replace(settings=it) for it in with_odd_values(good.settings)]
    for copy in copies + [good._replace(arrays=it) for it in with_odd_arrays(good.arrays)]:
        write_weights(path, copy, compress=False)
        yield path


@pytest.mark.parametrize(("name", "game"), NETS.items())
def test_any_header_and_arrays_give_a_net_or_an_error(folder, name, game):
    read = functools.partial(of_a_net, game=game)
    assert {answer(read, it) is None for it in odd_copies(folder / name)} == {True, False}


@pytest.mark.parametrize("pattern", ["othello6.games/*.npz", "policies.games/*.npz"])
def test_any_header_and_arrays_give_games_or_an_error(folder, pattern):
    (path,) = folder.glob(pattern)
    assert {answer(READERS[pattern], it) is None for it in odd_copies(path)} == {True, False}


def test_any_header_gives_a_policy_net_or_an_error(folder):
    onnx, path, seen = pytest.importorskip("onnx"), folder / "tictactoe.onnx", set()
    model = onnx.load(path)
    headers = map(json.dumps, with_odd_values(json.loads(model.metadata_props[0].value)))
    for header in *headers, "[" * 100_000:
        onnx.helper.set_model_props(model, {"anyply": header})  # which drops the checksum
        onnx.save(model, path)
        seen.add(answer(of_a_policy_net, path) is None)
    assert seen == {True, False}


def test_any_values_give_a_tuning_or_an_error(folder):
    path, seen = folder / "tuning" / "tuning.json", set()
    good = json.loads(path.read_text())
    parts = [(good["terms"], it) for it in with_odd_values(good["estimate"])]
    parts += [(it, good["estimate"]) for it in with_odd_values(good["terms"])]
    for terms, estimate, checksum in map(sealed, parts):
        odd = {"terms": terms, "estimate": estimate, "checksum": checksum}
        path.write_text(json.dumps(good | odd))
        try:
            seen.add(1 <= of_a_tuning(path).params["Level"] <= 9)
        except InputError as error:
            seen.add(None)
            assert "tuning" in str(error)
    assert seen == {True, None}


def test_any_header_and_rows_give_a_book_or_an_error(folder):
    path = folder / "tictactoe.book"
    data, rows = path.read_bytes(), Book.read(path, load_game("tictactoe")).rows
    about = json.loads(data[24 : -rows.nbytes])
    bodies = [(json.dumps(it).encode(), rows) for it in with_odd_values(about)]
    bodies.append((b"[" * 100_000, rows))
    for name in MOVE.names:
        for end in np.iinfo(MOVE[name]).min, 0, np.iinfo(MOVE[name]).max:
            (odd := rows.copy())[name] = end
            bodies.append((json.dumps(about).encode(), odd))
    seen = set()
    for text, odd in bodies:
        numbers = np.array([zlib.crc32(text + odd.tobytes()), len(text)], "<u4")
        path.write_bytes(data[:16] + numbers.tobytes() + text + odd.tobytes())
        seen.add(answer(of_a_book, path) is None)
    assert seen == {True, False}


def test_any_words_give_a_table_or_a_warning(folder):
    tables, rng, seen = folder / "draughts.tables", random.Random(1), set()
    good, states = read_table(tables, ENDING).copy(), [random_ending(ENDING, rng) for _ in range(3)]
    copies = [good[:size] for size in (0, 1, ENDING.size, ENDING.size + 1, -1, -4)]
    for _ in range(30):
        copies.append(words := good.copy())
        part = rng.choice([words[: ENDING.size], words[ENDING.size + rng.randrange(4) :: 4]])
        part[:] = rng.choice([0, 1, 2, 3, 2047, 2048, 65535])
    for words in copies:
        write_table(tables, ENDING, words)
        said = []
        options = {"Game": "draughts", "Tables": tables, "Hash": 1, "Evaluator": "none"}
        lookups = Player(options, said.append).lookups
        for state in states:
            assert (lookups.tables.result(state) is None) >= bool(said)
        seen.add(bool(said))
    assert seen == {True, False}


def test_a_shard_that_was_copied_under_another_name_counts_once(folder):
    (path,) = folder.glob("othello6.games/*.npz")
    path.with_stem(f"{path.stem} (1)").write_bytes(path.read_bytes())
    assert Dataset(path.parent).games == 2
