import json
import random

import pytest

from anyply.base.errors import (
    AmbiguousMoveError,
    IllegalMoveError,
    InputError,
    MalformedMoveError,
)
from anyply.games.checks.conformance import random_states
from anyply.games.checks.perft import Perft
from anyply.games.registry import load_game
from anyply.games.rules import rules_of
from anyply.games.state import State
from anyply.jit.memory import zeros
from anyply.tools.arena.match import play_match
from support import reference_data, starting, talk

GAME = load_game("draughts")
parts_of, routes = GAME.notation.parts_of, GAME.notation.routes


@pytest.fixture(scope="module", autouse=True)
def compiled_rules():
    rules_of(GAME).call.compile()


@pytest.fixture(scope="module")
def perft():
    call = Perft(GAME).call
    call.compile()
    assert call.failure is None
    return call


def reference(name):
    return json.loads(reference_data(f"draughts/{name}.json").read_text())


def at(fen):
    return State.start(GAME, fen)


def test_perft_from_the_start(perft):
    counts = [9, 81, 658, 4265, 27117, 167140, 1049442, 6483961]
    assert [perft(GAME.start(), depth) for depth in range(1, 9)] == counts


def test_the_published_perft_tables(perft):
    for case in reference("perft")["positions"]:
        wanted = {int(depth): count for depth, count in case["counts"].items() if count < 2e7}
        assert {depth: perft(at(case["fen"]).position, depth) for depth in wanted} == wanted


def test_the_corner_cases_of_the_rules():
    cases = reference("moves")
    assert len(cases) == 27
    for case in cases:
        state = at(case["fen"])
        found = [
            (*parts_of(state.position, m), sorted(routes(state.position, m)), state.play(m).fen)
            for m in state.legal_moves
        ]
        wanted = [
            (move["from"], move["to"], move["captured"], sorted(move["paths"]), move["fen_after"])
            for move in case["moves"]
        ]
        assert sorted(found) == sorted(wanted), case["name"]
        assert found or state.result.winner == 1 - state.side


def test_the_draw_rules():
    for case in reference("draws"):
        history = at(case["fen"]).after(case["moves"]).history()
        first = next(state for state in history if state.result)
        assert first.result.winner is None
        assert first.plies == (case["expected_draw_after_ply"] or 32), case["name"]


def test_a_win_on_the_last_allowed_move_is_no_draw():
    last_chance = at("W:WK32,K36,K37:BK46").position._replace(plies_left=1)
    state = State(GAME, last_chance)
    assert state.after("36-41").result.winner == 0
    assert not GAME.drawn(state.after("36-41").position)
    assert state.after("36-31").result.winner is None


def test_repetition_draws_after_the_eighth_ply_and_the_search_sees_it():
    shuffle = "50-44 1-7 44-50 7-1"
    state = at("W:WK50,36:BK1,15").after(f"{shuffle} {shuffle}")
    assert state.result == (None, "threefold repetition", 0)
    assert state.previous.result is None

    fen, go = "fen W:WK50,36,41,46:BK1,15", "go depth 3"
    lines = talk(
        f"position {fen} moves {shuffle} 50-44 1-7 44-50 / {go} / ucinewgame"
        f" / position {fen} moves 50-44 1-7 44-50 / {go}",
        "--game=draughts",
    )
    saved, behind = starting(lines, "info depth 3")
    assert " score cp 0 " in saved and saved.endswith(" pv 7-1")
    assert " score cp -" in behind


def score_and_move(position, depth):
    lines = talk(f"position fen {position} / go depth {depth}", "--game=draughts")
    return " ".join(lines[-2].partition(" score ")[2].split()[:2]), lines[-1].split()[1]


def test_the_search_counts_down_an_ending():
    ending = "W:WK47,K48:BK3 moves 48-31 3-14 31-4 14-37 47-15 37-23 15-24 23-5"
    assert score_and_move(ending, 2)[0] == "cp 0"
    assert score_and_move("W:WK4,K24:BK5", 2)[0] != "cp 0"


def test_captures_are_played_out_beyond_the_depth():
    # Giving one man up takes the other two, and the game, on the third ply.
    assert score_and_move("W:W33,38,42:B22,24", 1) == ("mate 2", "33-28")


def test_the_shipped_patterns_beat_the_table():
    tally = play_match("draughts", "depth=2", "depth=2 option.Evaluator=squares", 30)
    assert tally.wins > 2 * tally.losses + 2


def random_set_up(rng):
    squares = rng.sample(range(1, 51), rng.randint(2, 36))
    cut, share = rng.randint(1, len(squares) - 1), rng.choice([0, 0.1, 0.6])
    names = ["K" * (rng.random() < share) + str(square) for square in squares]
    return at(f"{rng.choice('WB')}:W{','.join(names[:cut])}:B{','.join(names[cut:])}")


def test_the_quick_answers_agree_with_the_moves_on_random_boards():
    rng, scratch = random.Random(1), zeros(GAME.max_moves)
    for state in (random_set_up(rng) for _ in range(400)):
        pos, moves = state.position, state.legal_moves
        assert GAME.count_moves(pos, scratch) == len(moves)
        assert GAME.is_over(pos, scratch) == (not moves)
        assert GAME.forced(pos) == any(parts_of(pos, move).taken for move in moves)
        for move in moves[:8]:
            assert state.parse_move(state.move_text(move)) == move
            assert state.parse_move("x".join(GAME.move_path(pos, move))) == move


def test_random_games_follow_pydraughts():
    draughts = pytest.importorskip("draughts")
    for state in list(random_states(GAME, 300, seed=2))[::3]:
        theirs = {
            (move.steps_move[0], move.steps_move[-1], tuple(sorted(move.captures)))
            for move in draughts.Board(fen=state.fen).legal_moves()
        }
        ours = [parts_of(state.position, move) for move in state.legal_moves]
        assert {(start, end, tuple(taken)) for start, end, taken in ours} == theirs


def test_a_short_capture_that_fits_two_moves_is_refused_with_both():
    state = at("W:WK4:B13,20,32,37")
    with pytest.raises(AmbiguousMoveError, match="4x27x38x15 or 4x31x42x15"):
        state.after("4x15")
    assert sorted(map(state.move_text, state.legal_moves)) == ["4x27x38x15", "4x31x42x15"]
    assert state.after("4x27x38x15").fen == state.after("4x15x32x13x20").fen == "B:WK15:B37"


def test_a_circle_is_one_move():
    state = at("W:W32:B17,18,27,28")
    assert [state.move_text(move) for move in state.legal_moves] == ["32x32"]
    assert {state.after(text).fen for text in ("32x21x12x23x32", "32x23x12x21x32")} == {"B:W32:B"}


@pytest.mark.parametrize(
    "text", ["32", "32-", "e2e4", "32-51", "0-1", "32-28-", "\uff13\uff12-28", "9" * 5000 + "-1"]
)
def test_malformed_moves(text):
    with pytest.raises(MalformedMoveError):
        State.start(GAME).parse_move(text)


@pytest.mark.parametrize("text", ["32-23", "19-23", "32x28x23", "37-32"])
def test_illegal_moves(text):
    with pytest.raises(IllegalMoveError, match="legal moves: "):
        State.start(GAME).parse_move(text)


@pytest.mark.parametrize(
    "text",
    ["W:W31-33,K4:B1", "w:b1:wk4,31,32,33.", "W: W K4, 31 - 33 :B01,", "W:WK4,31-33:B1:H0:F1"],
)
def test_forms_of_fen(text):
    assert at(text).fen == "W:WK4,31,32,33:B1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("W:W51:B1", "1 to 50"),
        ("W:W9-3:B1", "1 to 50"),
        ("W:W1:B1", "two pieces on square 1"),
        ("W:W31 32:B1", "no square"),
        ("W:W31", "each side's pieces"),
        ("X:W31:B1", "side to move"),
        ("", "side to move"),
    ],
)
def test_bad_fen(text, cause):
    with pytest.raises(InputError, match=cause):
        at(text)


def test_mangled_fen_is_read_or_refused():
    rng, outcomes = random.Random(1), set()
    for _ in range(1000):
        letters = list("W:WK4,31-33:B1,K20")
        letters[rng.randrange(len(letters))] = rng.choice([*"WBK:,-.0159 \0\u00b2", ""])
        try:
            fen = at("".join(letters)).fen
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert at(fen).fen == fen
    assert outcomes == {"read", "refused"}
