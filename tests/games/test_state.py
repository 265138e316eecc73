import random
from pathlib import Path

import chess
import numpy as np
import pytest

from anyply import DRAW, Game, InputError, State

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
