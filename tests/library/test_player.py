"""The Python interface, called as a newcomer would call it."""

import numpy as np
import pytest

from anyply import LOSS, Game, InputError, Limits, Player, State, load_game


class Race(Game):
    goal: int = 5

    def start(self):
        return 0, 0

    def moves(self, pos, out):
        out[0], out[1] = 1, 2
        return 2 if pos[0] < self.goal else 0

    def play(self, pos, move):
        return pos[0] + move, 1 - pos[1]

    def outcome(self, pos):
        return LOSS


@pytest.mark.parametrize("text", ["f5", "D3", "e6"])
def test_searchmoves_may_be_texts_or_moves(text):
    player, state = Player("othello"), State.start("othello")
    move = state.parse_move(text)
    for moves in [text], text, {move}, iter([move]), np.array([move]):
        assert player.think(state, Limits(depth=2, searchmoves=moves)).move == move


@pytest.mark.parametrize("moves", [[0], ["a1"], ["f5", "zz"], [None], 37])
def test_illegal_searchmoves_are_refused(moves):
    with pytest.raises(InputError, match=r"legal moves|list of moves"):
        Player("othello").think(State.start("othello"), Limits(depth=2, searchmoves=moves))


@pytest.mark.parametrize("limit", [{"depth": "3"}, {"movetime": float("nan")}, {"nodes": [5]}])
def test_a_limit_must_be_a_number(limit):
    with pytest.raises(InputError, match="must be a number"):
        Limits(**limit)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("othello", "tictactoe"), ("bachet:take=2", "bachet:take=3")]
)
def test_a_player_refuses_a_state_of_another_game(ours, theirs):
    player = Player(ours)
    for method in player.evaluate, player.think:
        with pytest.raises(InputError, match="the position is of"):
            method(State.start(theirs))
        with pytest.raises(InputError, match="give a State"):
            method("f5")


@pytest.mark.parametrize("game", ["othello", "chess", "draughts", "go", "tictactoe", "bachet"])
def test_states_are_values(game):
    start = State.start(game)
    one, other = start.legal_moves[:2]
    again = State.start(load_game(game)).play(one)
    assert start.play(one) == again != start.play(other)
    assert len({start, start.play(one), again, start.play(other)}) == 3
    assert again != again.fen and again != State.start(game, again.fen)
    assert str(again) == again.game.draw(again.position) != str(start)
    assert again.fen in repr(again)


def test_equality_looks_at_the_game_and_the_whole_history():
    start = State.start("chess")
    assert start.after("g1f3 g8f6 b1c3") != start.after("b1c3 g8f6 g1f3")
    assert start.after("g1f3 g8f6 f3g1 f6g8 " * 500) == start.after("g1f3 g8f6 f3g1 f6g8 " * 500)
    assert State.start(Race()) == State.start(Race()) != State.start(Race(goal=6))


def test_a_game_may_be_given_by_name_or_as_an_object():
    assert Player("bachet:stones=7").game is State.start("bachet:stones=7").game
    assert Player(Race(goal=3)).game.goal == 3
    player = Player({"Game": Race(goal=4), "Search": "minimax"})
    player.set_option("Hash", 1)
    assert player.think(State.start(Race(goal=4)), Limits(depth=4)).move == 1
    for make in Player, State.start:
        for wrong in "reversi 8", 8, dict:
            with pytest.raises(InputError):
                make(wrong)
