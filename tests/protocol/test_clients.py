"""The GTP and NBoard clients, against other people's engines and against our own servers."""

import shlex
import sys

import pytest

from anyply.base.errors import InputError
from anyply.games.registry import load_game
from anyply.games.state import State
from anyply.protocol.client import MoveRequest, client_class
from anyply.protocol.process import EngineError
from anyply.search.limits import Limits
from anyply.tools.arena.match import play_match
from support import ANYPLY, PASS, PATIENCE, outside_program


def play_out(client, state, limits):
    """The client plays both sides; `think` refuses an illegal move."""
    try:
        client.new_game(state, limits)
        while not state.is_over:
            forced = state.must_pass and state.game.name == "othello"
            request = MoveRequest(state, limits, limits)
            move = state.game.pass_move if forced else client.think(request, PATIENCE).moves[0]
            state = state.play(move)
    finally:
        client.close()
    return state


def test_gtp_rhino_plays_through_a_pass_under_a_clock():
    game = load_game("othello")
    client = client_class("gtp")([outside_program("gtp-rhino"), "-l", "1"], game)
    assert play_out(client, State.start(game).after(PASS), Limits(clock=60)).plies > 20


def test_gnu_go_is_told_of_set_up_stones_komi_and_options():
    game, log = load_game("go:size=7,komi=0.5,handicap=2"), []
    rules = ["--chinese-rules", "--capture-all-dead", "--positional-superko", "--never-resign"]
    command = [outside_program("gnugo"), "--mode", "gtp", *rules]
    client = client_class("gtp")(command, game, {"level": "1"}, log=lambda *it: log.append(it))
    assert play_out(client, State.start(game), Limits()).result.winner == 0
    assert {(">", "level 1"), (">", "komi 0.5"), (">", "set_free_handicap e5 c3")} <= set(log)
    log.clear()
    play_out(
        client,
        State.start(game, "/".join([*["......."] * 4, "..X....", *["......."] * 2]) + " O"),
        Limits(),
    )
    assert (">", "play black c3") in log


@pytest.mark.parametrize(("rules", "is_captured"), [("chinese", True), ("japanese", False)])
def test_gnu_go_loses_nothing_by_the_dead_stones_that_it_would_leave(rules, is_captured):
    """White's stone at a7 is dead. Counted as alive, it would cost Black its whole territory."""
    game = load_game(f"go:size=7,komi=0.5,rules={rules}")
    client = client_class("gtp")([outside_program("gnugo"), "--mode", "gtp"], game)
    end = play_out(
        client, State.start(game, "/".join(["O--XO--", *["---XO--"] * 6]) + " X"), Limits()
    )
    assert end.result.winner == 0
    assert end.fen.startswith("O") != is_captured


@pytest.mark.parametrize(
    ("protocol", "limit"), [("gtp", "nodes=200"), ("nboard", "nodes=200"), ("nboard", "tc=9999+9")]
)
def test_our_server_beats_random_moves_in_a_match(protocol, limit):
    ours = f"cmd={shlex.quote(shlex.join(ANYPLY))} proto={protocol} {limit} depth=4 option.Hash=1"
    tally = play_match("othello", ours, "option.Search=random", 4)
    assert tally.score >= 0.75 and not tally.faults


@pytest.mark.parametrize(("protocol", "spec"), [("gtp", "go:size=4"), ("nboard", "othello")])
def test_our_server_plays_from_a_set_up_position(protocol, spec):
    game = load_game(spec)
    fen = State.start(game).after("b2 c3" if protocol == "gtp" else PASS).fen
    client = client_class(protocol)(ANYPLY, game, {"Resign": "0", "Move Overhead": "0"})
    assert play_out(client, State.start(game, fen), Limits(nodes=100)).plies > 2


def scripted(protocol, answer, options=None):
    """An engine that agrees to everything, and has this answer to a request for a move."""
    program = f"""
import sys
for line in sys.stdin:
    if {protocol == "gtp"}:
        print("hi\\n" + ({answer!r} if "genmove" in line else "=") + " \\r\\n\\r", flush=True)
    elif line.startswith(("ping", "go")):
        print({answer!r} if line[0] == "g" else "pong", flush=True)
"""
    return client_class(protocol)([sys.executable, "-c", program], load_game("othello"), options)


def answer_of(client, limits):
    state = State.start(client.game)
    try:
        client.new_game(state, limits)
        return client.think(MoveRequest(state, limits, limits), PATIENCE)
    finally:
        client.close(gracefully=False)


def test_other_engines_spellings():
    assert answer_of(scripted("gtp", "= Resign"), Limits()).moves == ()
    assert answer_of(scripted("gtp", "=d3"), Limits()).moves == (19,)
    answer = answer_of(scripted("nboard", "=== d3 -1.50 0.0"), Limits(depth=1))
    assert (answer.moves, answer.score.value) == ((19,), -150)


@pytest.mark.parametrize(
    ("protocol", "answer", "cause"),
    [("gtp", "= a1", "illegal move"), ("gtp", "? tired", "tired"), ("nboard", "===", "illegal")],
)
def test_a_bad_answer_loses_the_game(protocol, answer, cause):
    with pytest.raises(EngineError, match=cause):
        answer_of(scripted(protocol, answer), Limits(clock=9))


@pytest.mark.parametrize("protocol", ["gtp", "nboard"])
def test_what_cannot_be_sent_stops_the_match(protocol):
    with pytest.raises(InputError, match=r"has no .*nodes"):
        answer_of(scripted(protocol, ""), Limits(nodes=9))
    with pytest.raises(InputError, match="unknown option 'Frob'"):
        answer_of(client_class(protocol)(ANYPLY, load_game("othello"), {"Frob": "1"}), Limits())
