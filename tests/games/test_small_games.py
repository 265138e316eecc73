"""Othello, tic-tac-toe and Bachet against published counts and plainly written rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anyply.base.errors import IllegalMoveError, InputError, MalformedMoveError
from anyply.games.checks.conformance import ConformanceError, check_game, random_states
from anyply.games.checks.perft import Perft
from anyply.games.registry import load_game
from anyply.games.state import State
from anyply.games.tictactoe import TicTacToe
from support import OVER, PASS

OTHELLO_PERFT = [4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571056, 212258216]


def perft_counts(spec, depths):
    game = load_game(spec)
    perft = Perft(game)
    perft.call.compile()
    assert perft.call.is_compiled
    return [sum(n for _, n in perft.divide(State.start(game), depth)) for depth in depths]


def test_othello_perft_to_depth_11():
    assert perft_counts("othello", range(1, 12)) == OTHELLO_PERFT


def test_tictactoe_has_255168_games():
    games = {}

    def count(state):
        if state.key not in games:
            games[state.key] = sum(count(state.play(move)) for move in state.legal_moves) or 1
        return games[state.key]

    assert count(State.start(load_game("tictactoe"))) == 255_168
    assert len(games) == 5478


def plain_flips(cells, mover, square):
    turned = []
    for rows, columns in [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]:
        run, row, column = [], square // 8 + rows, square % 8 + columns
        while 0 <= row < 8 and 0 <= column < 8 and cells[8 * row + column] != "-":
            if cells[8 * row + column] == mover:
                turned += run
                break
            run.append(8 * row + column)
            row, column = row + rows, column + columns
    return turned


@given(st.text("XO-", min_size=64, max_size=64), st.sampled_from("XO"))
def test_othello_moves_follow_the_plain_rule_on_any_board(cells, mover):
    state = State.start(load_game("othello"), f"{cells} {mover}")
    expected = {
        square: {square, *turned}
        for square in range(64)
        if cells[square] == "-" and (turned := plain_flips(cells, mover, square))
    }
    assert set(state.legal_moves) - {state.game.pass_move} == set(expected)
    for square, changed in expected.items():
        after = state.play(square).fen
        assert after[:64] == "".join(mover if n in changed else cells[n] for n in range(64))


def test_othello_gives_the_empty_squares_to_the_winner():
    state = State.start(load_game("othello")).after(OVER)
    assert state.result == (0, "13-0 in discs", 64)


def test_a_forced_pass_may_be_written_or_left_out():
    state = State.start(load_game("othello")).after(PASS)
    assert state.after("pass e3").fen == state.after("E3").fen
    with pytest.raises(IllegalMoveError):
        State.start(state.game).after("pass")


def test_a_bad_move_is_named_with_its_number_and_the_legal_moves():
    start = State.start(load_game("othello"))
    with pytest.raises(
        IllegalMoveError, match=r"^move 2 \(a1\) is illegal; legal moves: c3 e3 c5$"
    ):
        start.after("d3 a1")
    with pytest.raises(MalformedMoveError, match=r"move 1 \(z9\) is malformed"):
        start.after("z9")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("reversi", "unknown game 'reversi'"),
        ("bachet:stones=1001", "from 1 to 1000"),
        ("bachet:stones=0", "from 1 to 1000"),
        ("bachet:stones=5,take=6", "from 1 to 5"),
        ("bachet:stones=many", "whole number"),
        ("bachet:heaps=2", "no parameter 'heaps'"),
        ("draughts:english", "write draughts:variant=english"),
        ("checkers", "draughts:variant=english"),
        ("tictactoe:size=6", "it has none"),
    ],
)
def test_a_bad_game_is_refused_with_its_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        load_game(spec)


def test_a_spec_names_its_own_game():
    game = load_game(" Bachet: take=3 , stones=21")
    assert game.spec == "bachet:stones=21,take=3"
    assert load_game(game.spec) is game


@given(st.sampled_from(["othello", "tictactoe", "bachet"]), st.text("XOxo-. /0129\t*", max_size=70))
def test_any_text_is_a_playable_position_or_an_input_error(spec, text):
    try:
        state = State.start(load_game(spec), text)
    except InputError:
        return
    assert State.start(state.game, state.fen).key == state.key


def test_random_games_end():
    assert any(state.is_over for state in random_states(load_game("othello"), 1))


def test_the_conformance_suite_finds_a_fault():
    class Forgetful(TicTacToe):
        def hash(self, pos):
            return pos.own

    with pytest.raises(ConformanceError, match=r"hash\(\)"):
        check_game(Forgetful())
