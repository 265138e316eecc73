"""What UCI adds to the rows that tests/protocol/test_pipes.py holds for every protocol."""

import subprocess

import pexpect
import pytest

from support import ANYPLY, PATIENCE, Engine, posix_only, starting, talk

TWO_SEARCHES = "position startpos / go depth 5 / position startpos moves d3 / go depth 5"


@pytest.mark.parametrize("ending", ["", " / quit / go depth 1"])
def test_commands_queue_behind_a_bounded_search(ending):
    lines = talk(TWO_SEARCHES + ending)
    first, second = (index for index, line in enumerate(lines) if line.startswith("bestmove"))
    assert lines[first].split()[1] in ("d3", "c4", "f5", "e6")
    assert lines[second].split()[1] in ("c3", "e3", "c5")
    assert lines[first - 1].startswith("info depth 5 ")
    assert lines[second - 1].startswith("info depth 5 ")


@pytest.mark.parametrize("script", ["go depth 59 / go depth 59", "go infinite"])
def test_quit_typed_later_stops_the_search(script):
    with Engine() as engine:
        engine.ask(script, "info depth 1")
        engine.send("quit")
        for _ in range(script.count("go")):
            engine.until("bestmove", timeout=20)
        assert engine.process.wait(20) == 0


@pytest.mark.parametrize("script", ["go ponder", "go infinite / quit"])
def test_the_end_of_input_ends_an_endless_search(script):
    assert talk(script)[-1].startswith("bestmove ")


@posix_only
def test_the_engine_leaves_when_nobody_listens_to_a_silent_search():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*ANYPLY, "--game=tictactoe"], **pipes) as process:
        process.stdin.write(b"go infinite\n")
        process.stdin.flush()
        while b"depth 9" not in process.stdout.readline():  # after which it writes nothing
            pass
        process.stdout.close()
        assert process.wait(20) == 0


def test_isready_is_answered_during_a_search_in_whole_lines():
    with Engine() as engine:
        engine.ask("go infinite", "info depth 1")
        lines = engine.ask(" / ".join(["isready"] * 500 + ["stop"]), "bestmove")
        lines += engine.ask("query p1turn", "response")
    assert lines.count("readyok") == 500
    assert len(starting(lines, "bestmove")) == 1
    assert {line.split()[0] for line in lines} <= {"info", "readyok", "bestmove", "response"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_untidy_input_reads_as_clean_input(encoding):
    untidy = "# a comment\r\n\r\n\tposition\tstartpos  moves F5 # Black\r\n \r\nMOVES\r\n"
    assert talk(untidy.encode(encoding)) == ["moves: f4 d6 f6"]


def test_a_line_that_is_too_long_is_refused_and_leaves_no_position():
    lines = talk("position startpos moves " + "f5 " * 400_000 + "\ngo depth 1\nisready\n")
    assert lines[0] == "info string error: the line is longer than 1 MB"
    assert lines[-2:] == ["bestmove (none)", "readyok"]


@posix_only
def test_a_person_plays_at_a_terminal():
    child = pexpect.spawn(ANYPLY[0], [*ANYPLY[1:], "--game", "tictactoe"], timeout=PATIENCE)
    for typed, shown in [
        ("help", "perft N"),
        ("move b2", ""),
        ("move b2", r"error: move 2 \(b2\) is illegal; legal moves: a1"),
        ("d", r"2 \. X \.[\s\S]*O to move\s+fen: ----X---- O"),
        ("go", r"bestmove [ac][13]"),
        ("undo", ""),
        ("perft 9", "nodes: 127872"),
        ("go infinite", "depth 9"),
    ]:
        child.sendline(typed)
        child.expect(shown)
    child.sendintr()
    child.expect(pexpect.EOF)
    assert b"Traceback" not in child.before
