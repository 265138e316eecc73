"""Cute Chess's engine keys `ponder` and `restart`."""

import re

import pytest
from arena_support import is_alive, mock, play

import anyply
from anyply.tools.arena.engine_config import engine_words, parse_engine_config
from support import ANYPLY, outside_program

OURSELVES = 'cmd="{}"'.format(" ".join(f"'{word}'" for word in ANYPLY))


def sent(record, name):
    """The lines that the engine of this name was sent, from its first position on."""
    lines = re.findall(rf"(?m)^ *[0-9.]+ {name} > (.*)", record["log"])
    starts = (at for at, line in enumerate(lines) if line.startswith(("pos", "ponderhit", "stop")))
    return lines[next(starts, len(lines)) :]


def against_first_free_cell(engine):
    engines = [f"name=A depth=1 {engine}", f"name=B depth=1 {mock('none')}"]
    (record,) = play("tictactoe", engines, 1, openings="none")[1]
    assert " ".join(record["moves"]) == "a1 b1 c1 a2 b2 c2 a3" and record["result"] == "p1win"
    return sent(record, "A")


def test_an_engine_that_guesses_right_is_told_so_and_not_asked_again():
    assert against_first_free_cell(f"{mock('ponder=0')} ponder") == [
        *("position startpos", "go depth 1"),
        *("position startpos moves a1 b1", "go ponder depth 1", "ponderhit"),
        *("position startpos moves a1 b1 c1 a2", "go ponder depth 1", "ponderhit"),
        *("position startpos moves a1 b1 c1 a2 b2 c2", "go ponder depth 1", "ponderhit"),
    ]


def test_an_engine_that_guesses_wrong_is_stopped_and_its_move_dropped():
    assert against_first_free_cell(f"{mock('ponder=-1')} ponder=true")[2:7] == [
        *("position startpos moves a1 c3", "go ponder depth 1", "stop"),
        *("position startpos moves a1 b1", "go depth 1"),
    ]


def test_by_default_no_engine_ponders():
    assert not re.search("ponder|stop", " ".join(against_first_free_cell(mock("ponder=0"))))


def test_an_engine_that_ponders_when_the_game_ends_is_ready_for_the_next():
    engines = [f"name=A depth=1 ponder {mock('ponder=-1')}", f"depth=1 {mock('illegal')}"]
    match, records = play("tictactoe", engines, 4, openings="none")
    assert (match.standings.totals[0].wins, sent(records[0], "A")[-1]) == (4, "stop")
    assert [record["moves"] for record in records] == [["a1"], []] * 2


@pytest.mark.parametrize(
    ("game", "engine", "hit"),
    [
        ("othello", "", "ponderhit"),
        ("othello", f"{OURSELVES} proto=ugi", "ponderhit"),
        ("draughts", f"{OURSELVES} proto=hub", "ponder-hit"),
        ("chess", "cmd={stockfish}", "ponderhit"),
    ],
    ids=["inside", "ugi", "hub", "stockfish"],
)
def test_real_engines_ponder_through_a_game(game, engine, hit):
    if "stockfish" in engine:
        engine = engine.format(stockfish=outside_program("stockfish"))
    engines = [f"name=A depth=4 ponder {engine}", "name=B depth=1"]
    match, records = play(game, engines, 4)
    assert {hit, "stop"} <= {line for record in records for line in sent(record, "A")}
    assert not any(results.faults for results in match.standings.totals)
    assert not any(sent(record, "B") for record in records)


def test_a_protocol_that_cannot_ponder_gives_a_warning():
    heard, engines = [], [f"{mock('resign', 'gtp')} ponder", "depth=1"]
    assert anyply.match("othello", engines, 1, notify=heard.append).games == 1
    assert ["has no command to ponder" in line for line in heard] == [True]


@pytest.mark.parametrize(("key", "processes"), [("", 1), ("restart=auto", 1), ("restart=on", 3)])
def test_restart_gives_each_game_a_new_process(tmp_path, key, processes):
    engines = [f"{mock('none', pids=tmp_path)} depth=1 {key}", "depth=1"]
    match, _ = play("tictactoe", engines, 3)
    pids = [path.name for path in tmp_path.iterdir()]
    assert len(pids) == processes and not any(map(is_alive, pids))
    assert not match.standings.totals[0].faults


def test_the_keys_in_each_spelling():
    for keys in "ponder restart=ON", {"ponder": True, "restart": True}:
        config = parse_engine_config(keys)
        assert config.ponders and config.restarts
    assert parse_engine_config(engine_words(["depth=2 ponder", "name=x"])).ponders
    assert not parse_engine_config("ponder", "ponder=false").ponders
    assert parse_engine_config("ponder=false restart=off").keywords() == {}
    with pytest.raises(anyply.InputError, match="restart must be one of auto"):
        parse_engine_config("restart=always")
