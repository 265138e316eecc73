"""English, Russian and Brazilian draughts. test_draughts.py has the international game."""

import os
import random

import pytest

from anyply import Player
from anyply.base.errors import AmbiguousMoveError, IllegalMoveError, InputError, MalformedMoveError
from anyply.evaluators.nnue.evaluator import Nnue
from anyply.evaluators.registry import load_evaluator, shipped_path
from anyply.games.checks.perft import Perft
from anyply.games.registry import load_game
from anyply.games.rules import rules_of
from anyply.games.state import State
from anyply.jit.memory import zeros

VARIANTS = ("english", "russian", "brazilian")
RANDOM_GAMES = int(os.environ.get("ANYPLY_RANDOM_GAMES", "10"))
PERFT = {
    "english": [7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680],
    "russian": [7, 49, 302, 1469, 7482, 37986, 190146, 929899, 4570586],
    "brazilian": [7, 49, 302, 1469, 7473, 37628, 187302, 907830, 4431766],
}


def at(variant, fen=None):
    game = load_game(f"draughts:variant={variant}")
    rules_of(game).call.compile()
    return State.start(game, fen)


def texts(state):
    return sorted(map(state.move_text, state.legal_moves))


@pytest.mark.parametrize("variant", VARIANTS)
def test_perft(variant):
    state = at(variant)
    perft = Perft(state.game).call
    perft.compile()
    assert [perft(state.position, depth) for depth in range(1, 10)] == PERFT[variant]


def moves_by_pydraughts(state):
    """Start, end and taken squares. Inside, pydraughts calls the first player White."""
    core = pytest.importorskip("draughts.core.game")
    board = state.game.board
    drawn = sorted(board.cells, key=lambda cell: (cell.row, cell.column))
    symbols = dict.fromkeys(drawn, "e")
    for cell, side, kind in board.occupants(state.game.planes(state.position)):
        symbols[cell] = ("wb", "WB")[kind][side]
    peer = core.Game(state.game.variant, "WB"[state.side] + "".join(symbols.values()))
    number = [None, *(board.cells.index(cell) + 1 for cell in drawn)]
    if peer.board.get_possible_capture_moves([]):
        found = zip(*peer.legal_moves(), strict=True)
    else:  # `legal_moves` would copy the game for each step, which is ten times as slow
        found = (([step], []) for step in peer.get_possible_moves())
    return {
        (number[hops[0][0]], number[hops[-1][1]], *sorted(number[it] for it in taken))
        for hops, taken in found
    }


def assert_follows_pydraughts(state):
    parts = [state.game.notation.parts_of(state.position, move) for move in state.legal_moves]
    ours = sorted((start, end, *taken) for start, end, taken in parts)
    assert ours == sorted(moves_by_pydraughts(state)), state.fen


@pytest.mark.parametrize("variant", VARIANTS)
def test_random_games_follow_pydraughts(variant):
    rng, seen = random.Random(1), set()
    for _ in range(RANDOM_GAMES):
        state = at(variant)
        while not state.result:
            state = state.play(rng.choice(state.legal_moves))
            if state.key not in seen:
                seen.add(state.key)
                assert_follows_pydraughts(state)


def random_set_up(variant, rng):
    squares = rng.sample(range(1, 33), rng.randint(2, 16))
    cut, share = rng.randint(1, len(squares) // 2), rng.choice([0, 0.2, 0.7])
    names = ["K" * (rng.random() < share or not 4 < it < 29) + str(it) for it in squares]
    mover, other = rng.sample("WB", 2)
    return at(variant, f"{mover}:{mover}{','.join(names[:cut])}:{other}{','.join(names[cut:])}")


@pytest.mark.parametrize("variant", VARIANTS)
def test_random_set_ups(variant):
    """These have far more long captures than games do."""
    rng, scratch = random.Random(1), zeros(256)
    for _ in range(100 + RANDOM_GAMES):
        state = random_set_up(variant, rng)
        game, pos, moves = state.game, state.position, state.legal_moves
        assert_follows_pydraughts(state)
        assert game.count_moves(pos, scratch) == len(moves)
        assert game.is_over(pos, scratch) == (not moves)
        for move in moves[:6]:
            assert state.parse_move(state.move_text(move)) == move
            routes = game.move_paths(pos, move)
            assert {state.parse_move("x".join(route)) for route in routes} == {move}


@pytest.mark.parametrize(
    ("variant", "fen", "moves"),
    [
        ("english", "B:W10:B14", {"14-17": "W:W10:B17", "14-18": "W:W10:B18"}),  # not backwards
        ("english", "B:W10:BK14", {"14x7": "W:W:BK7"}),
        ("english", "B:W18:BK4", {"4-8": "W:W18:BK8"}),  # a king does not fly
        ("english", "B:W26,27:B22", {"22x31": "W:W27:BK31"}),  # crowning ends the move
        ("english", "B:W14,15,23:B10", {"10x17": "W:W15,23:B17", "10x26": "W:W14:B26"}),
        ("russian", "W:Wb6:Bc7,f6", {"b6xg5": "B:WKg5:B", "b6xh4": "B:WKh4:B"}),
        ("brazilian", "W:Wb6:Bc7,f6", {"b6xd8": "B:WKd8:Bf6"}),
        ("brazilian", "W:Wb6:Bc7,e7", {"b6xf6": "B:Wf6:B"}),  # passing does not crown
        ("russian", "W:Wc3:Bb4,d4,f6", {"c3xa5": "B:Wa5:Bf6,d4", "c3xg7": "B:Wg7:Bb4"}),
        ("brazilian", "W:Wc3:Bb4,d4,f6", {"c3xg7": "B:Wg7:Bb4"}),
        ("russian", "W:WKa1:Bc3,g3", {"a1xh2": "B:WKh2:B"}),  # it must land on e5, and go on
    ],
)
def test_where_the_rules_differ(variant, fen, moves):
    state = at(variant, fen)
    assert {state.move_text(move): state.play(move).fen for move in state.legal_moves} == moves


def quiet_line(state, men_move_at=(), holds_diagonal=None):
    """Plays to the end with no capture, crowning or repetition. Men move only at those plies."""
    rng, seen = random.Random(1), {state.key}
    for _ in range(20_000):
        if state.result:
            return state
        after = state.play(rng.choice(state.legal_moves))
        pos, before = after.position, state.position
        is_quiet = not state.game.forced(pos) and pos.kings.bit_count() == before.kings.bit_count()
        fits = (pos.king_plies == 0) == (state.plies in men_move_at) and after.key not in seen
        if is_quiet and fits and holds_diagonal in (None, pos.diagonal_plies_left <= 10):
            seen.add(after.key)
            state = after
        elif state.previous and rng.random() < 0.02:  # it may be stuck
            seen.remove(state.key)
            state = state.previous
    pytest.fail("found no such line")


@pytest.mark.parametrize(
    ("variant", "fen", "men_move_at", "plies", "reason"),
    [
        ("english", "B:WK29,K30:BK3,K4", (), 80, "40 king moves"),
        ("english", "B:WK29:BK3,K4,1", (10,), 91, "40 king moves"),
        ("russian", "W:WKc1,Ke1,Kb8:BKh6", (), 30, "15 king moves"),
        ("russian", "W:WKc1:BKh4", (), 10, "lone king"),
        ("brazilian", "W:WKc1,h2:BKa5", (4,), 10, "lone king"),
        ("russian", "W:WKc1,g1:BKh4,b8", (20, 41), 60, "30 moves each with 4 pieces"),
        ("russian", "W:WKc1,g1,h2:BKh4,b8,a7", (20, 41, 60, 81, 100), 120, "60 moves each with 6"),
    ],
)
def test_draws(variant, fen, men_move_at, plies, reason):
    end = quiet_line(at(variant, fen), men_move_at, holds_diagonal=False)
    assert (end.plies, end.result.winner) == (plies, None) and reason in end.result.reason


def test_a_lone_king_draws_by_holding_the_long_diagonal():
    start = at("russian", "W:WKc1,Ke1,h2:BKh8")
    held = start.after("c1-a3 h8-g7 e1-h4 g7-a1 h4-e1 a1-h8 a3-c1 h8-f6 c1-h6 f6-a1")
    assert "long diagonal" in held.result.reason and held.previous.result is None
    left = held.previous.after("f6-d8")
    assert left.result is None and left.game.plies_to_draw(left.position) == 20


def test_a_new_king_restarts_the_count_of_a_small_ending():
    state = at("russian", "W:WKc1,a7:BKh4,h6")
    almost = State(state.game, state.position._replace(plies_left=1))
    assert almost.after("c1-a3").result.winner is None
    assert almost.after("a7-b8").position.plies_left == 60


@pytest.mark.parametrize(
    "text", ["c3-d4", "C3-D4", "c3d4", "cd4", "22-18", "\u04413-d4", "c3:d4", "c3xd4"]
)
def test_forms_of_a_move_with_named_squares(text):
    state = at("russian")
    assert state.move_text(state.parse_move(text)) == "c3-d4"


def test_a_single_jump_that_shares_its_ends_with_a_longer_capture():
    state = at("russian", "W:WKd4:Bc3,c5,c7,e7,e5")
    assert len({state.parse_move(text) for text in texts(state)}) == len(state.legal_moves)
    assert state.after("d4xb2").position.own.bit_count() == 4
    assert state.after("d4xb6xd8xf6xd4xb2").position.own == 0


@pytest.mark.parametrize(
    ("variant", "fen", "text", "kind", "message"),
    [
        ("english", None, "c3-d4", MalformedMoveError, "11-15"),
        ("english", None, "33-28", MalformedMoveError, "1 to 32"),
        ("russian", None, "e2-e4", IllegalMoveError, "e2 is a light square"),
        ("russian", None, "Nf3", MalformedMoveError, "c3-d4"),
        ("russian", "W:Wc3,c7:Bd4,d6", "c:e5", AmbiguousMoveError, "c3xe5 or c7xe5"),
    ],
)
def test_bad_moves(variant, fen, text, kind, message):
    with pytest.raises(kind, match=message):
        at(variant, fen).parse_move(text)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_default_evaluator_is_the_variants_own_net(variant):
    state = at(variant, "W:W21-32:B1-10")
    net = load_evaluator("auto", state.game)
    assert isinstance(net, Nnue)
    assert Player(state.game).evaluate(state) > state.game.clear_lead
    with pytest.raises(InputError, match=f"are for draughts:variant={variant}, not for draughts"):
        load_evaluator(shipped_path(state.game, "nnue"), load_game("draughts"))


def test_positions():
    assert at("english", "B:W21-32:B1-12") == at("english")
    assert at("russian", "W:W21-32:B1-12") == at("russian")
    assert at("brazilian", "b: w KB8, a1 :bh8.").fen == "B:WKb8,a1:Bh8"
    for variant, fen, cause in [
        ("english", "B:W33:B1", "1 to 32"),
        ("english", "B:Wa1:B1", "no square"),
        ("russian", "W:Wa2:Bh8", "no dark square"),
        ("russian", "W:Wb8:Bh8", "write Kb8"),
        ("russian", "W:Wa1:B29", "two pieces on square a1"),
    ]:
        with pytest.raises(InputError, match=cause):
            at(variant, fen)
