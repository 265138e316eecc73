"""In the order of NBoard's own client: the game or a move, the depth, a ping, then the request."""

import re

import pytest

from anyply.games.registry import load_game
from anyply.protocol.nboard.position import TimedPosition
from anyply.search.limits import Limits
from support import OVER, PASS, Engine, anyply, reference_data, starting, talk

START = "-" * 27 + "O*------*O" + "-" * 27 + " *"
NUMBER = r"-?\d+\.\d\d"
# NBoard shows an error box for any other line.
KNOWN = (
    rf"set myname \w+|pong \d+|status( .*)?|nodestats \d+ {NUMBER}|analysis \d+ {NUMBER}|learned"
    rf"|search ([A-H][1-8]|PA)+ {NUMBER} 0 (\d+|100%)|=== ([A-H][1-8]|PA)(/{NUMBER}/{NUMBER})?"
)


def ggf(moves="", board=START, clock="15:00"):
    played = "".join(f"{'BW'[ply % 2]}[{move.upper()}]" for ply, move in enumerate(moves.split()))
    head = "GM[Othello]PC[NBoard]DT[2014-02-21 20:52:27 GMT]PB[a b]PW[c]RE[?]"
    return f"(;{head}TI[{clock}]TY[8]BO[8 {board}]{played};)"


def session(script):
    lines = talk(f"nboard 2 / {script}")
    assert all(re.fullmatch(KNOWN, line) for line in lines), lines
    return lines


def test_a_whole_game_in_which_go_never_plays_its_move():
    state = TimedPosition.parse(ggf(PASS), load_game("othello")).state
    with Engine() as engine:
        update = f"nboard 2 / set game {ggf(PASS)} / set depth 2"
        while not state.is_over:
            lines = engine.ask(f"{update} / ping {state.plies} / go", "===")
            assert f"pong {state.plies}" in lines
            assert all(re.fullmatch(KNOWN, line) for line in lines)
            answer = lines[-1].removeprefix("=== ")
            state = state.play(state.parse_move(answer[:2].replace("PA", "pass")))
            update = f"move {answer}"
        assert "game is over" in engine.ask(f"{update} / go", "status")[-1]


def test_hints_are_the_best_moves_at_the_depth_that_was_set():
    lines = session(f"set game {ggf('f5 d6')} / set contempt 0 / set depth 4 / ping 1 / hint 3")
    deepest = [line.split() for line in starting(lines, "search")[-3:]]
    assert [words[4] for words in deepest] == ["4"] * 3
    assert len({words[1][:2] for words in deepest} & {"C3", "C4", "C5", "C6", "C7"}) == 3
    scores = [float(words[2]) for words in deepest]
    assert scores == sorted(scores, reverse=True) and lines[-1] == "status"


def test_an_endgame_is_solved_with_the_published_scores():
    position, *scores = reference_data("othello/fforum-1-19.obf").read_text().split(";")[:4]
    lines = session(f"set game {ggf(board=position.replace('X', '*'))} / set depth 7 / hint 2")
    found = [line.split() for line in starting(lines, "search")[-2:]]
    assert [f" {words[1][:2]}:{float(words[2]):+g}" for words in found] == scores[:2]
    assert [words[4] for words in found] == ["100%"] * 2


def test_ping_ends_a_hint_and_nothing_follows_the_pong():
    with Engine() as engine:
        engine.ask(f"nboard 2 / set game {ggf()} / set depth 40 / ping 1 / hint 4", "search")
        engine.ask("move F5 / set depth 1 / ping 2", "pong 2", timeout=20)
        after = starting(engine.ask("hint 9", "nodestats"), "search")
        assert sorted(line[7:9] for line in after) == ["D6", "F4", "F6"]


def test_passes_sent_or_left_out_and_the_end():
    lines = session(
        f"set game {ggf(PASS)} / set depth 1 / go / move PA / move e3/0.5/1 / hint 60"
        f" / set game {ggf(PASS)} / move E3 / hint 60 / set game {ggf(OVER)} / hint 1 / learn / go"
    )
    assert starting(lines, "===")[0].startswith("=== PA/")
    first, second = (
        sorted(starting(part.splitlines(), "search"))
        for part in "\n".join(lines).split("status thinking")[1:]
    )
    assert first == second != []
    over = "status the game is over: black wins by 64 (13-0 in discs)"
    assert lines[-4:] == [over, "learned", "=== PA", over]


def test_analysis_covers_each_position_from_blacks_side():
    lines = starting(session(f"set game {ggf(OVER)} / set depth 2 / ping 1 / analyze"), "analysis")
    assert [int(line.split()[1]) for line in lines] == list(range(9, -1, -1))
    assert lines[:2] == ["analysis 9 64.00", "analysis 8 64.00"]


def test_after_a_bad_game_there_is_no_move_until_a_good_one():
    for_each = {
        f"set game {ggf('d3 a1 c3')}": "move 2 (A1) is illegal",
        f"set game {ggf(board=START[1:])}": "63 cells",
        f"set game {ggf('f5')[:-4]}": "must end with ;)",
        "set game": "no GGF game",
        "move PA": "(pass) is illegal",
    }
    script = " / ".join(f"{bad} / go / set game {ggf()} / frob / set frob 1" for bad in for_each)
    lines = session(f"set depth 1 / {script} / go")[1:]
    for index, cause in enumerate(for_each.values()):
        error, answer, reason = lines[3 * index : 3 * index + 3]
        assert cause in error and answer == "=== PA" and "no position" in reason
    assert lines[-1][4:6] in ("D3", "C4", "F5", "E6")


@pytest.mark.parametrize(
    ("clock", "left"),
    [("15:00", 829), ("1:00:00/10", 3549), ("1:00//2:00", 109), ("0.5//0", -70.5), ("0", None)],
)
def test_the_clock_is_what_the_moves_have_left(clock, left):
    position = TimedPosition.parse(ggf("f5//1:01 d6/1.5/500", clock=clock), load_game("othello"))
    assert position.after("C3//10").after("D3//7").with_clock(Limits()).clock == left


def test_another_game_is_refused():
    done = anyply("--protocol=nboard", "--game=tictactoe")
    assert done.returncode == 2 and "Othello only" in done.stderr
    assert "Othello only" in session("set option Game tictactoe")[-1]
