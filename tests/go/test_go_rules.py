import random
import subprocess

import pytest
from sgfmill import boards

from anyply.base.errors import InputError
from anyply.games.checks.conformance import check_game
from anyply.games.go.bitboards import from_points
from anyply.games.go.editing import game_with, with_parameters, with_stones, with_turn
from anyply.games.go.grid import free_handicap_points, handicap_points, max_handicap
from anyply.games.go.position import stones
from anyply.games.registry import load_game
from anyply.games.rules import rules_of
from anyply.games.state import State
from support import outside_program, starting, talk

KO = "D5 F6 E6 F4 E4 G5 A9 E5 F5"


def start(parameters="", fen=None):
    game = load_game(f"go:{parameters}")
    rules_of(game).call.compile()
    return State.start(game, fen)


def area_score(state, dead=()):
    return state.game.lead_without_dead(*stones(state.position), 0, from_points(dead)) / 100


def names(state, points):
    return {state.move_text(point) for point in points}


def random_game(state, rng, plies):
    """Each state of it. It passes only when it must."""
    yield state
    while state.plies < plies and not state.is_over:
        state = state.play(rng.choice(state.legal_moves[:-1] or state.legal_moves))
        yield state


def ask_gnugo(commands, *flags):
    command = [outside_program("gnugo"), "--mode", "gtp", *flags]
    done = subprocess.run(command, input="\n".join([*commands, ""]), capture_output=True, text=True)
    answers = done.stdout.strip().split("\n\n")
    assert len(answers) == len(commands)
    assert all(answer.startswith("=") for answer in answers)
    return [set(answer[1:].lower().split()) for answer in answers]


@pytest.mark.parametrize(
    ("parameters", "flags", "games"),
    [
        ("", ["--positional-superko"], 60),
        # GNU Go does not hold a suicide to the superko rule.
        ("suicide=true,superko=false", ["--simple-ko", "--allow-suicide"], 20),
        ("superko=false", ["--simple-ko"], 20),
    ],
)
def test_legal_moves_agree_with_gnugo(parameters, flags, games):
    rng, commands, expected = random.Random(1), [], {}
    for number in range(games):
        size = 19 if number == 0 else (9, 2, 3, 4, 5, 7, 3, 4, 5, 6)[number % 10]
        commands += [f"boardsize {size}", "clear_board"]
        for state in random_game(
            start(f"size={size},{parameters}"), rng, size * size * 3 // 2 + 30
        ):
            if before := state.previous:
                commands.append(f"play {'bw'[before.side]} {before.move_text(state.last_move)}")
            if not state.is_over:
                expected[len(commands)] = state
                commands.append(f"all_legal {'bw'[state.side]}")
    answers = ask_gnugo(commands, *flags)
    for index, state in expected.items():
        assert names(state, state.legal_moves) - {"pass"} == answers[index], state.fen


def test_scores_agree_with_sgfmill():
    rng = random.Random(2)
    for size in 2, 5, 9, 13, 19:
        for state in list(random_game(start(f"size={size},komi=-2.25"), rng, size * size))[::9]:
            game, board = state.game, boards.Board(size)
            for cell, side, _ in game.board.occupants(game.planes(state.position)):
                board.board[cell.row][cell.column] = "bw"[side]
            lead = board.area_score() + 2.25
            result = state.after("pass pass").result if state.last_move else None
            assert area_score(state) == lead
            assert result is None or (result.winner, result.margin) == (int(lead < 0), abs(lead))


@pytest.mark.parametrize("size", [7, 8, 9, 11, 12, 13, 19])
def test_handicap_points_agree_with_gnugo(size):
    for count in range(2, max_handicap(size) + 1):
        state = start(f"size={size},handicap={count}")
        placed = ask_gnugo([f"boardsize {size}", f"fixed_handicap {count}"])[1]
        assert names(state, handicap_points(size, count)) == placed
        assert (state.side, state.fen.count("X")) == (1, count)


def test_a_free_handicap_can_fill_all_but_one_point():
    assert len(set(free_handicap_points(5, 24))) == 24
    assert free_handicap_points(19, 12)[:9] == handicap_points(19, 9)
    with pytest.raises(InputError, match="2 to 24"):
        free_handicap_points(5, 25)


@pytest.mark.parametrize("suicide", ["false", "true"])
def test_superko_holds_on_every_branch(suicide):
    rng, states, refused = random.Random(3), [start(f"size=2,suicide={suicide}")], 0
    for _ in range(600):
        state = rng.choice(states[-6:])
        step = rules_of(state.game).step
        seen = {earlier.position[:16] for earlier in state.history()}
        possible = step(state.position).moves
        fresh = [m for m in possible[:-1] if step(state.position, m).position[:16] not in seen]
        assert state.legal_moves[:-1] == fresh
        refused += len(possible) - 1 - len(fresh)
        after = state.play(rng.choice(state.legal_moves))
        states.append(states[0] if after.is_over else after)
    assert refused > 20


@pytest.mark.parametrize("spec", ["go:size=2,suicide=true", "go:size=7,handicap=3"])
def test_other_parameters_conform(spec):
    assert check_game(load_game(spec), positions=30) >= 30


@pytest.mark.parametrize(
    ("position", "complaint"),
    [
        (f"startpos moves {KO} E5", "move 10 (E5) is illegal: it retakes the ko"),
        ("startpos moves a2 j9 b1 a1", "move 4 (a1) is illegal: it is suicide"),
        ("startpos moves e5 e5", "the point is taken"),
        ("startpos moves i5", "malformed"),
        ("startpos moves k10", "malformed"),
        ("startpos moves pass pass e5", "the game is over"),
        ("fen XO/OX X", "4 cells"),
        (f"fen XO{'-' * 7}O{'-' * 71} X", "the chain on a9 has no liberty"),
    ],
)
def test_a_bad_position_is_refused(position, complaint):
    lines = talk(f"position {position} / go nodes 1", "--game", "go", "--option", "Search=random")
    assert complaint in starting(lines, "info string error")[0]
    assert lines[-1] == "bestmove (none)"


@pytest.mark.parametrize("setting", ["size=1", "size=20", "komi=5000", "handicap=1", "handicap=10"])
def test_a_bad_parameter_is_refused(setting):
    with pytest.raises(InputError, match=f"not {setting.partition('=')[2]}"):
        load_game(f"go:{setting}")


def test_a_position_is_written_from_the_top():
    assert start("size=3").after("a1 c3 b1").fen == "--O/---/XX- O"


def test_a_colour_may_move_out_of_turn_and_after_the_end():
    state = with_turn(start("size=3").after("a1 pass"), 1)
    assert (state.side, state.is_over) == (1, False)
    over = state.after("c3 pass pass")
    assert over.is_over
    for side in 0, 1:
        assert with_turn(over, side).after("b2").fen.split("/")[1] == f"-{'XO'[side]}-"


def test_a_new_komi_keeps_the_history():
    state = with_parameters(start().after(KO), komi=0)
    assert state.game is load_game("go:komi=0") is game_with(load_game("go"), komi=-0.0)
    with pytest.raises(InputError, match="repeats a board"):
        with_turn(with_turn(state, 0), 1).after("e5")


def test_stones_can_be_set_and_removed():
    state = start("size=3,komi=0.5", "-X-/-XO/-X- X")
    point = {name: cell.bit for name, cell in state.game.board.by_name.items()}
    assert (area_score(state), area_score(state, [point["c2"]])) == (4.5, 8.5)
    edited = with_stones(state, [point["c2"]], [point["b3"]], [point["b1"]], side=1)
    assert edited.fen == "-O-/-XX/--- O"


def test_superko_outlasts_an_equal_state_that_is_freed_meanwhile():
    twin, state = (State.start("go:size=5").after("a1 e5") for _ in range(2))
    assert twin.after("a2").legal_moves
    del twin
    assert len(state.after("a2").legal_moves) == 23
