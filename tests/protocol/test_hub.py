import logging.handlers
import queue
import random
import re
import threading

import pytest

from anyply.base.errors import InputError
from anyply.games.registry import load_game
from anyply.games.state import State
from anyply.protocol.client import MoveRequest
from anyply.protocol.hub import notation, wire
from anyply.protocol.hub.client import HubClient
from anyply.protocol.process import EngineError
from anyply.search.limits import Limits
from anyply.search.scores import Score
from anyply.search.time_management import allocate_time
from support import ANYPLY, PATIENCE, Engine, anyply, posix_only, starting, talk

START = State.start(load_game("draughts"))
HUB_START = "W" + "b" * 20 + "e" * 10 + "w" * 20
WON = "pos pos=W:W32:B28"


@pytest.fixture(scope="module", autouse=True)
def compiled():
    talk("level depth=1 / go think", "hub")


@pytest.fixture
def engine():
    with Engine("hub") as running:
        running.ask("hub / init", "ready")
        yield running


def hub(script, **keywords):
    return talk(script, "hub", **keywords)


def fields(line):
    return wire.parse_fields(line.partition(" ")[2])


def moves(lines):
    return [fields(line).get("move") for line in starting(lines, "done")]


def is_legal(move, after=""):
    state = START.after(after)
    return move in [notation.line_text(state, [legal])[0] for legal in state.legal_moves]


def test_the_first_command_chooses_hub():
    lines = talk("hub / init / ping")
    assert lines[0].startswith("id name=anyply version=")
    assert lines[1:-3] == starting(lines, "param name=")
    assert lines[-3:] == ["wait", "ready", "pong"]


def test_hub_refuses_another_game():
    done = anyply("hub", "--game", "othello", stdin="hub\n")
    assert done.returncode and not done.stdout and "draughts only" in done.stderr


def test_what_is_unknown_is_ignored():
    script = "dance / set-param name=book-ply value=4 / set-param name=bb-size value=0"
    lines = hub(f"{script} / pos pos={HUB_START} x=1 / level depth=2 fast / go think hard=1")
    assert len(lines) == 3 and is_legal(*moves(lines))


def test_a_capture_names_the_taken_squares():
    lines = hub('pos start moves="32-28 19-23" / level depth=3 / go think')
    assert re.fullmatch(r"done move=28x19x23 ponder=1[34]x2[34]x19", lines[-1])
    info = r'info depth=3 score=-?\d\.\d\d nodes=\d+ time=[\d.]+ nps=[\d.]+ pv="28x19x23 [-x\d ]+"'
    assert re.fullmatch(info, lines[-2])


def test_ambiguous_and_circular_captures():
    setup = "pos pos=W:WK4:B13,20,32,37"
    lines = hub(
        f"level depth=1 / {setup} moves=4x15 / {setup} moves=4x15x37x20x13 / go think"
        " / pos pos=W:W32:B17,18,27,28 / go think"
    )
    assert "ambiguous: write 4x27x38x15 or 4x31x42x15" in lines[0]
    assert moves(lines)[0].startswith("32-")
    assert lines[-1] == "done move=32x32x17x18x27x28"
    assert fields(lines[-2])["score"] == "99.99"


@pytest.mark.parametrize("score", [("cp", -125), ("cp", 0), ("mate", 3), ("mate", -2)])
def test_scores_are_read_as_they_are_written(score):
    assert notation.read_score(float(notation.score_text(Score(*score)))) == score


def test_the_increment_comes_before_the_move():
    limits = wire.parse_level(wire.parse_fields("moves=-1 time=-1.5 inc=2"))
    assert limits == Limits(clock=0.5, increment=2)


def test_levels_add_up_until_a_search_and_then_hold():
    lines = hub("level depth=2 / level nodes=99999 / go think / go think / level nodes=4000 / go")
    last = [fields(lines[n - 1]) for n, line in enumerate(lines) if line.startswith("done")]
    assert [info["depth"] for info in last[:2]] == ["2", "2"] and int(last[2]["depth"]) > 2


def test_after_a_bad_position_or_level_there_is_no_move_until_a_good_one():
    faults = {
        'pos start moves="32-28 1-7"': "move 2 (1-7) is illegal",
        "pos start moves=32-28 19-23": "in quotes",
        'pos start moves="32-28': "close each quote",
        f"pos {HUB_START}": "pos pos=P",
        f"pos pos={HUB_START[:-1]}": "50 of w b W B e",
        "pos pos=W:W51:B1": "1 to 50",
        "pos start moves=" + "x" * 2**20: "longer than 1 MB",
        "level depth=x": "whole number",
        "level move-time=nan": "must be a number",
    }
    mend = "pos start / level depth=0 / go think"
    lines = hub(" / ".join(f"{bad} / go think / {mend}" for bad in faults))
    assert len(lines) == 5 * len(faults)
    for index, cause in enumerate(faults.values()):
        error, refusal, nothing, _, done = lines[5 * index : 5 * index + 5]
        assert cause in fields(error)["message"] and "was refused" in refusal
        assert nothing == "done" and is_legal(*moves([done]))


def test_a_lost_game_has_no_move_but_a_drawn_one_plays_on():
    assert hub(f"{WON} moves=32x23x28 / go think") == [
        'error message="the game is over: white wins (black has no pieces left)"',
        "done",
    ]
    shuffle = "50-44 1-7 44-50 7-1"
    lines = hub(f'pos pos=W:WK50,36:BK1,15 moves="{shuffle} {shuffle}" / level depth=2 / go think')
    assert "threefold repetition" in lines[0] and moves(lines)[0]


def test_parameters(tmp_path):
    table = tmp_path / "two  \u0436.txt"
    table.write_text("7 7 7 7 7\n" * 10)
    search = "new-game / pos pos=W:W32,33:B1 / level nodes=3000 / go think"
    defaults = " / ".join(f"set-{line}" for line in starting(hub("hub"), "param"))
    refused = " / ".join(f"set-param name=hash value={size}" for size in (99999999, 0, -1))
    lines = hub(
        f"{search} / {defaults} / {search} / {refused}"
        f" / set-param name=evaluator value=missing.npz / {search}"
        f' / set-param name=Evaluator value="{table}" / level depth=1 / go think',
        env={"LC_ALL": "C"},
    )
    assert len(starting(lines, "error")) == 4
    ends = [fields(lines[n - 1]) for n, line in enumerate(lines) if line.startswith("done")]
    assert len({(info["pv"], info["score"], info["nodes"]) for info in ends[:3]}) == 1
    assert ends[3]["score"] == "7.00"


# Search control. test_pipes.py has what all protocols share.


def test_each_go_gets_its_own_done():
    one = "pos start / go ponder / stop / pos start moves=32-28 / go think"
    found = moves(hub(" / ".join(["level depth=2", *[one] * 100])))
    assert len(found) == 200
    assert all(map(is_legal, found[::2])) and all(is_legal(move, "32-28") for move in found[1::2])


@pytest.mark.parametrize(("go", "release"), [("analyze", "stop"), ("ponder", "ponder-hit")])
def test_a_solved_game_waits_idly_for_the_controller(engine, go, release):
    engine.ask(f"{WON} / go {go}", "info")
    before = engine.cpu_seconds()
    assert not starting(engine.during(0.3), "done")
    assert engine.cpu_seconds() - before < 0.12
    assert moves(engine.ask(release, "done")) == ["32x23x28"]


def test_zero_is_a_limit():
    levels = ["nodes=1", "depth=0", "move-time=0", "time=-7", "moves=-1", "time=-2 inc=1"]
    lines = hub(" / ".join(f"level {level} / go think" for level in levels))
    assert [is_legal(move) for move in moves(lines)] == [True] * len(levels)
    assert not starting(lines, "info depth=25")


def test_a_short_clock_is_not_spent_on_the_increment():
    limits = wire.parse_level(wire.parse_fields("moves=1 time=-4.85 inc=5"))
    assert 0 < allocate_time(limits, 30, 0.03).hard < 0.15


def test_the_end_of_input_ends_pondering():
    assert is_legal(*moves(hub("level depth=3 / go ponder")))


# Real clients.


@posix_only
@pytest.mark.parametrize("ponders", [False, True])
def test_pydraughts_plays_a_whole_game(ponders, caplog):
    draughts = pytest.importorskip("draughts")
    from draughts.engine import HubEngine, Limit

    caplog.set_level(logging.DEBUG, "pydraughts")
    # It resolves the first word's links, which would leave the virtual environment.
    engine = HubEngine(["/usr/bin/env", *ANYPLY, "hub"])
    try:
        engine.configure({"variant": "normal", "book-ply": 4, "move-overhead": 0})
        engine.init()
        board, limit, hits, rng = draughts.Board(), Limit(time=0.02, inc=0.03), 0, random.Random(1)
        answer = engine.play(board, limit, ponder=False)
        while True:
            board.push(answer.move)
            if board.is_over():
                break
            reply, expected = rng.choice(board.legal_moves()), answer.ponder
            guess = board.copy()
            if expected:
                guess.push(expected)
                reply = expected if rng.random() < 0.3 else reply
            board.push(reply)
            if board.is_over():
                break
            is_hit = False
            if ponders and expected and not guess.is_over():
                is_hit = reply.hub_move == expected.hub_move
                answer = ponder(engine, guess, limit, engine.ponderhit if is_hit else engine.stop)
                hits += is_hit
            if not is_hit:
                answer = engine.play(board, limit, ponder=False)
        assert len(board.move_stack) > 20 and (hits > 0) == ponders
        assert "score" in answer.info
        assert {record.levelno for record in caplog.records} == {logging.DEBUG}
    finally:
        engine.quit()
        engine.p.communicate(timeout=PATIENCE)


def ponder(engine, board, limit, release):
    """pydraughts logs each line that it receives, and the first `info` shows that it ponders."""
    answers, log = [], logging.handlers.QueueHandler(queue.SimpleQueue())
    logging.getLogger("pydraughts").addHandler(log)
    thread = threading.Thread(target=lambda: answers.append(engine.play(board, limit, True)))
    thread.start()
    while " info " not in log.queue.get(timeout=PATIENCE).getMessage():
        pass
    logging.getLogger("pydraughts").removeHandler(log)
    release()
    thread.join(PATIENCE)
    return answers[0]


def test_a_finished_game_is_pondered_until_it_is_released(engine):
    for release in "stop", "ponder-hit":
        lines = engine.ask("pos pos=B:W32:B / go ponder / ping", "pong") + engine.ask(
            "ping", "pong"
        )
        assert starting(lines, "error") and not starting(lines, "done")
        assert engine.ask(release, "done") == ["done"]


def test_our_client_plays_our_server():
    client = HubClient([*ANYPLY, "hub"], START.game, {"Move Overhead": "0", "Hash": "1"})
    state = State.start(START.game, "B:WK4,27,32,33,38,45:B12,13,14,18,19,K50")
    levels = [Limits(depth=3), Limits(nodes=500), Limits(movetime=0), Limits(clock=0, increment=1)]
    try:
        client.new_game(state, levels[0])
        while not state.is_over:
            limits = levels[state.plies % 4]
            answer = client.think(MoveRequest(state, limits, limits), PATIENCE)
            assert answer.score and answer.depth is not None
            state = state.play(answer.moves[0])
    finally:
        client.close()
    assert state.plies > 4


@pytest.mark.parametrize(("name", "cause"), [("tt-size", "no parameter"), ("hash", "hash must be")])
def test_our_client_reports_a_bad_parameter(name, cause):
    with pytest.raises(InputError, match=cause):
        HubClient([*ANYPLY, "hub"], START.game, {name: "0"}).new_game(START, Limits())


@pytest.mark.parametrize(
    "answer", ["done", "done move=32-23", 'done move="32-28', "done ponder=1-7"]
)
def test_our_client_refuses_a_bad_answer(answer):
    script = (
        "import sys\nfor line in sys.stdin: print({'hub': 'wait', 'init': 'ready', 'ping': 'pong',"
        f" 'go': {answer!r}}}.get(line.split()[0], 'info score=1e999'), flush=True)"
    )
    client = HubClient([ANYPLY[0], "-c", script], START.game)
    client.new_game(START, Limits())
    with pytest.raises(EngineError, match=r"no move|illegal move"):
        client.think(MoveRequest(START, Limits(depth=1), Limits()), PATIENCE)


def test_the_variants():
    start = "b" * 12 + "e" * 8 + "w" * 12
    lines = hub(
        f'set-param name=variant value=english / hub / pos pos=B{start} moves="11-15 22-18"'
        " / level depth=1 / go think / set-param name=variant value=russian"
        f' / pos pos=W{start} moves="22-18 b6-c5" / go think / pos pos={HUB_START}'
        " / set-param name=variant value=normal / pos start moves=32-28 / go think",
        env={"ANYPLY_UNCOMPILED": "1"},
    )
    assert fields(starting(lines, "param name=variant")[0])["value"] == "english"
    english, russian, normal = moves(lines)
    assert (english, russian) == ("15x22x18", "18x9x14") and is_legal(normal, "32-28")
    (error,) = starting(lines, "error")
    assert "then 32 of" in error


@pytest.mark.parametrize("variant", ["english", "russian"])
def test_our_client_chooses_the_variant(variant, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    state, limits = State.start(f"draughts:variant={variant}"), Limits(depth=1)
    client = HubClient([*ANYPLY, "hub"], state.game)
    try:
        client.new_game(state, limits)
        while not state.is_over and state.plies < 30:
            state = state.play(client.think(MoveRequest(state, limits, limits), PATIENCE).moves[0])
    finally:
        client.close()
    assert (state.position.own | state.position.other).bit_count() < 24

    only_normal = [ANYPLY[0], "-c", "input(); print('wait', flush=True); input()"]
    with pytest.raises(InputError, match=f"does not offer the variant {variant}"):
        HubClient(only_normal, state.game).new_game(state, limits)
