"""A data set's arrays, checked against the games played again through `State`."""

import shutil
import tracemalloc

import numpy as np
import pytest

import anyply
from anyply import Dataset, InputError, State
from support import ROOT

COLUMNS = "scores", "results", "moves", "game_ids", "quiet"


def selfplay(game, games, seed=1, **more):
    return anyply.selfplay(game, games, nodes=20, seed=seed, concurrency=1, **more)


def arrays(rows):
    return [rows.inputs(), *(getattr(rows, name) for name in COLUMNS)]


def assert_same(ours, theirs):
    assert all(np.array_equal(*pair) for pair in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("game", ["othello", "chess", "tictactoe", ROOT / "examples" / "kalah.py"])
def test_each_row_is_a_position_of_a_game(game):
    data = selfplay(game, 30)
    inputs, finished = data.inputs(), 0
    assert {len(array) for array in arrays(data)} == {len(data)} == {data.positions}
    assert np.unique(data.game_ids).tolist() == [*range(30)] and data.games == 30
    for number in range(30):
        rows, state, sides = np.flatnonzero(data.game_ids == number), State.start(game), []
        for row in rows:
            assert np.array_equal(state.inputs(), inputs[row])
            sides.append(state.side)
            state = state.play(data.moves[row])
        if state.result:  # or else it was adjudicated
            finished, winner = finished + 1, state.result.winner
            results = [0 if winner is None else 1 if side == winner else -1 for side in sides]
            assert data.results[rows].tolist() == results
    assert finished or game == "chess"
    assert np.corrcoef(data.scores, data.results)[0, 1] > 0.2


def test_late_starts_are_solved_and_their_random_plies_are_not_fitted():
    data = anyply.selfplay("othello", 40, nodes=3000, opening_plies=56, seed=1, concurrency=1)
    empties = 64 - data.inputs().sum(axis=1)
    starts = [empties[data.quiet & (data.game_ids == game)].max(initial=0) for game in range(40)]
    assert min(starts) < 10 and 26 < max(starts) <= 34
    state, oracle = State.start("othello"), anyply.Player({"Evaluator": "corners"})
    for row in np.flatnonzero(data.game_ids == np.argsort(starts)[10]):
        if data.quiet[row] and empties[row] <= 14:
            assert data.scores[row] == oracle.think(state, anyply.Limits(depth=60)).score.value
        state = state.play(data.moves[row])


def test_the_inputs_are_the_movers_pieces_and_then_the_opponents():
    mine, theirs = State.start("tictactoe").after("a1 b1 c3").inputs().reshape(2, 9)
    assert (np.flatnonzero(mine).tolist(), np.flatnonzero(theirs).tolist()) == ([1], [0, 8])
    white = State.start("chess").after("e2e4 e7e5 g1f3 g8f6")
    black = State.start("chess", white.fen.replace(" w ", " b "))
    assert np.array_equal(white.inputs(), black.inputs()) and white.inputs().sum() == 32


def test_scores_are_hundredths_and_at_the_end_the_margin():
    data = selfplay("othello", 5)
    for number in range(5):
        rows, state = np.flatnonzero(data.game_ids == number), State.start("othello")
        for move in data.moves[rows]:
            state = state.play(move)
        assert data.scores[rows[-1]] == 100 * state.result.margin * data.results[rows[-1]]
    assert np.abs(data.scores).max() <= 6400


def test_a_folder_gives_what_memory_gave_and_later_calls_add_to_it(tmp_path):
    whole = selfplay("othello", 8)
    assert selfplay("othello", 5, out=tmp_path / "a").games == 5
    assert_same(arrays(selfplay("othello", 3, out=tmp_path / "a")), arrays(whole))
    assert_same(arrays(Dataset(tmp_path / "a")), arrays(whole))
    selfplay("othello", 2, seed=2, out=tmp_path / "b")
    shutil.copytree(tmp_path / "a", tmp_path / "copy")
    both = Dataset([str(tmp_path / name) for name in ("a", "b", "copy")])
    assert both.games == both.game_ids[-1] + 1 == 10


@pytest.mark.parametrize("size", [1, 77, 400, 10**6])
def test_batches_hold_the_same_rows(tmp_path, size):
    for games in 1, 8, 3:
        data = selfplay("othello", games, out=tmp_path)
    batches = list(data.batches(size))
    assert len(list(tmp_path.iterdir())) == 3
    assert {len(batch) for batch in batches[:-1]} <= {size} and 0 < len(batches[-1]) <= size
    assert_same(map(np.concatenate, zip(*map(arrays, batches), strict=True)), arrays(data))


def test_batches_need_no_more_memory_for_more_games(tmp_path):
    def peak():
        data = Dataset(tmp_path)
        tracemalloc.start()
        try:
            assert sum(len(batch.inputs()) for batch in data.batches(500)) == len(data)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peaks = []
    for shards in 3, 27:
        for _ in range(shards):
            selfplay("othello", 20, out=tmp_path)
        peaks.append(min(peak(), peak()))
    assert peaks[1] < 1.5 * peaks[0]


def test_what_is_no_data_set_is_named(tmp_path):
    with pytest.raises(InputError, match="is no folder"):
        Dataset(tmp_path / "missing")
    with pytest.raises(InputError, match="no games from selfplay"):
        Dataset(tmp_path)
    for seed in 1, 2:
        data = selfplay("tictactoe", 3, seed, out=tmp_path)
    with pytest.raises(InputError, match="`size` must be"):
        data.batches(0)
    with pytest.raises(InputError, match="holds games of tictactoe"):
        Dataset(tmp_path, "othello")
    damaged, heard = min(tmp_path.iterdir()), []
    damaged.write_bytes(damaged.read_bytes()[:-40])
    with pytest.raises(InputError, match=damaged.name):
        Dataset(tmp_path)
    assert Dataset(tmp_path, notify=heard.append).games == 3 and damaged.name in heard[0]
