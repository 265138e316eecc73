import os
import pickle
import random
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
import numpy as np
import pytest

from anyply import DRAW, Game, InputError, State, load_game
from anyply.games.inputs import input_spreader, inputs_of
from anyply.games.rules import rules_of
from anyply.jit.call import compile_all

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_cells_are_python_chess_pieces_as_drawn():
    rng, state, board = random.Random(1), State.start("chess"), chess.Board()
    for _ in range(60):
        state = state.play(rng.choice(state.legal_moves))
        board.push_uci(state.last_move_text)
        expected = np.zeros((8, 8), int)
        for square, piece in board.piece_map().items():
            sign = 1 if piece.color == chess.WHITE else -1
            expected[7 - square // 8, square % 8] = sign * piece.piece_type
        assert np.array_equal(state.cells, expected)


def test_cells_of_other_boards():
    go = State.start("go:size=19").after("a19 t1").cells
    assert (go.shape, go[0, 0], go[18, 18], abs(go).sum()) == ((19, 19), 1, -1, 2)
    draughts = State.start("draughts", "W:WK1:B50").cells
    assert (draughts[0, 1], draughts[9, 8], abs(draughts).sum()) == (2, -1, 3)


def test_a_cell_game_gives_its_own_cells():
    state = State.start(EXAMPLES / "kalah.py")
    written = state.game.written()
    expected = np.zeros(written.shape, int)
    written.start(expected)
    assert np.array_equal(state.cells, expected)
    with pytest.raises(ValueError, match="read-only"):
        state.cells.flat[0] = 1


def test_a_game_without_a_board_has_no_cells():
    class Over(Game):
        def start(self):
            return (0,)

        def moves(self, pos, out):
            return 0

        def play(self, pos, move):
            return pos

        def outcome(self, pos):
            return DRAW

    with pytest.raises(InputError, match="no `board`"):
        _ = State.start(Over).cells


def compiled(spec):
    game = load_game(spec)
    compile_all([rules_of(game).call], print)
    return game


def test_a_changed_list_of_moves_leaves_the_state_alone():
    state = State.start("othello")
    moves = state.legal_moves
    first = moves.pop()
    moves.append(0)
    assert len(state.legal_moves) == 4 and state.play(first).plies == 1
    with pytest.raises(InputError, match="not one of legal_moves"):
        state.play(0)


@pytest.mark.parametrize("wrong", ["d3", None, 19.5, -1, -2, 19 + 2**64, [19]])
def test_only_a_legal_move_is_played(wrong):
    state = State.start("othello")
    with pytest.raises(InputError, match="not one of legal_moves"):
        state.play(wrong)
    assert type(state.play(np.int64(19)).last_move) is int


def test_repetitions_agree_with_python_chess_on_every_branch():
    """Old states are played from again, also by several threads and after pickling."""
    fen = "7k/5p2/5Pp1/6Pp/7P/8/8/K7 w - - 0 1"
    shared = [State.start(compiled("chess"), fen)]

    def grow(seed):
        rng, draws = random.Random(seed), 0
        for number in range(250):
            state = rng.choice(shared[-5:])
            state = shared[0] if state.plies > 40 else state
            if number % 25 == 0:
                state = pickle.loads(pickle.dumps(state))
            state = state.play(rng.choice(state.legal_moves[:2]))
            shared.append(state)
            board = chess.Board(fen)
            for step in state.history()[1:]:
                board.push_uci(step.last_move_text)
            assert state.fen == board.fen()
            assert bool(state.result) == board.is_repetition(3)
            draws += board.is_repetition(3)
        return draws

    assert sum(map(grow, range(3, 7))) > 20  # in turn, so that the threads' timing cannot decide it
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(grow, range(3)))


def test_branches_far_into_a_game_keep_superko_as_one_straight_line_does():
    rng, start = random.Random(1), State.start(compiled("go:size=4"))
    states = [start]
    while states[-1].plies < 1200:
        state = rng.choice([it for it in states[-4:] if it.legal_moves] or states)
        line = [state]
        for _ in range(rng.choice([1, 1, 1, 30])):
            moves = line[-1].legal_moves
            if moves := [it for it in moves if it != state.game.pass_move] or moves:
                line.append(line[-1].play(rng.choice(moves)))
        again = state.after([it.last_move_text for it in line[1:]])
        states += again.history()[state.plies + 1 :]
        assert again.legal_moves == line[-1].legal_moves
    for last in *rng.sample(states, 5), states[-1]:
        straight = State.start(start.game)
        for state in last.history()[1:]:
            straight = straight.play(state.last_move)
            assert state.legal_moves == straight.legal_moves


@pytest.mark.parametrize("variation_first", [False, True])
def test_a_variation_at_every_ply_of_a_long_game_takes_little_memory(variation_first):
    state, kept = State.start(compiled("chess")), []
    tracemalloc.start()
    try:
        for text in ["g1f3", "g8f6", "f3g1", "f6g8"] * 1000:
            texts = [text, "a7a6" if state.side else "a2a3"]
            after = {it: state.after(it) for it in (texts[::-1] if variation_first else texts)}
            kept.append(after)
            state = after[text]
        assert tracemalloc.get_traced_memory()[0] < 25 << 20  # a copy for each would take 80 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "spec", ["othello", "chess", "draughts", "draughts:variant=russian", "go:size=3"]
)
def test_a_line_of_texts_gives_the_states_of_its_moves(spec):
    rng, state = random.Random(1), State.start(compiled(spec))
    while state.legal_moves and state.plies < 300:
        state = state.play(rng.choice(state.legal_moves))
    played = state.history()
    read = played[0].after([it.last_move_text for it in played[1:]]).history()
    for ours, theirs in zip(read, played, strict=True):
        assert (ours.position, ours.legal_moves) == (theirs.position, theirs.legal_moves)
        assert (ours.key, ours.result) == (theirs.key, theirs.result)


@pytest.mark.parametrize("spec", ["draughts", "go:size=13", EXAMPLES / "kalah.py"])
def test_inputs_are_the_rows_of_a_data_set(spec):
    rng, states = random.Random(1), [State.start(spec)]
    while len(states) < 12:
        states.append(states[-1].play(rng.choice(states[-1].legal_moves)))
    game = states[0].game
    planes = np.array([game.planes(it.position) for it in states], np.uint64)
    expected = inputs_of(game, planes, np.array([it.side for it in states]))
    assert np.array_equal([it.inputs() for it in states], expected)
    if spec == "draughts":
        assert input_spreader(game).call.compile()
        assert np.array_equal([it.inputs() for it in states], expected)


def test_a_short_script_starts_no_compiler(tmp_path):
    script = """
import threading, anyply
state = anyply.State.start("chess").after("e4 e5 Nf3 Nc6")
state.play(state.legal_moves[0]).inputs(), state.cells
print(state.plies, [thread.name for thread in threading.enumerate()])
"""
    env = os.environ | {"ANYPLY_CACHE": str(tmp_path), "ANYPLY_UNCOMPILED": "0"}
    said = subprocess.check_output([sys.executable, "-P", "-c", script], env=env, text=True)
    assert said == "4 ['MainThread']\n" and not any(tmp_path.iterdir())
