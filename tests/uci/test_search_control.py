import time

import pytest

from anyply.protocol.console import Received
from anyply.protocol.uci.server import UciServer
from support import OVER, PASS, PATIENCE, Engine, starting, talk

OPENINGS = ("d3", "c4", "f5", "e6")


def moves_of(lines):
    return [line.split()[1] for line in starting(lines, "bestmove")]


def test_each_go_in_a_burst_gets_its_own_bestmove():
    round_ = "position startpos / go ponder / stop / position startpos moves d3 / go depth 2 / "
    lines = talk(round_ * 100)
    moves = moves_of(lines)
    assert len(moves) == 200
    assert set(moves[::2]) <= set(OPENINGS) and set(moves[1::2]) <= {"c3", "e3", "c5"}
    ends = [lines[n - 1] for n, line in enumerate(lines) if line.startswith("bestmove")]
    assert all(line.startswith("info depth 2 ") for line in ends[1::2])


@pytest.mark.parametrize(("go", "release"), [("infinite", "stop"), ("ponder", "ponderhit")])
def test_a_solved_game_waits_without_cpu(go, release):
    with Engine("--game", "tictactoe") as engine:
        engine.ask(f"go {go}", "info depth 9")
        before = engine.cpu_seconds()
        assert engine.during(0.3) == []
        assert engine.cpu_seconds() - before < 0.05
        engine.ask(release, "bestmove")


def test_the_clock_starts_at_ponderhit():
    with Engine() as engine:
        lines = engine.ask("go ponder movetime 50", "info depth 1")
        while reported_time([*lines, ""]) < 200:
            lines += engine.until("")
            assert not starting(lines, "bestmove")
        engine.ask("ponderhit", "bestmove", timeout=20)


def test_a_search_with_no_move_waits_like_any_other():
    with Engine() as engine:
        for position in f"startpos moves {OVER}", "startpos moves a1":
            for go, release in ("ponder", "stop"), ("ponder", "ponderhit"), ("infinite", "stop"):
                lines = engine.ask(f"position {position} / go {go} / isready", "readyok")
                assert not starting(lines + engine.ask("isready", "readyok"), "bestmove")
                assert engine.ask(release, "bestmove") == ["bestmove (none)"]


@pytest.mark.parametrize("search", ["alphabeta", "minimax", "tactical", "random"])
def test_the_smallest_limits_give_a_legal_move_and_a_score(search):
    limits = ["nodes 1", "nodes 0", "movetime 0", "depth 0", "depth -1", "btime 0 wtime -7"]
    limits += ["movestogo -1", "wtime 100", "mate 1", "depth 1 nodes 9999999999999999999"]
    script = " / ".join(f"go {limit}" for limit in limits)
    lines = talk(script, f"--option=Search={search}", "--option=Evaluator=corners")
    assert len(moves_of(lines)) == len(limits) and set(moves_of(lines)) <= set(OPENINGS)
    assert all(" score " in lines[n - 1] for n, line in enumerate(lines) if line[0] == "b")


def test_a_lost_position_still_gets_a_move():
    lines = talk("position fen 3 1 / go", "--game", "bachet")
    assert " score mate -1 " in lines[-2] and lines[-1] in ("bestmove 1", "bestmove 2")


@pytest.mark.parametrize("go", ["depth x", "depth", "depth 2 searchmoves a1"])
def test_a_bad_go_gets_an_error_and_no_move(go):
    error, answer = talk(f"go {go}")
    assert error.startswith("info string error:")
    assert answer == "bestmove (none)"


def reported_time(lines):
    words = lines[-2].split()
    return int(words[words.index("time") + 1])


def test_getting_ready_is_not_on_the_clock_of_a_queued_search():
    written, an_hour_ago = [], time.monotonic() - 3600
    lines = [Received(text, an_hour_ago) for text in ("ugi", "isready", "go depth 1")]
    UciServer(written.append, {"Game": "tictactoe"}).serve(iter([lines]))
    assert reported_time(written) < 1000 * PATIENCE


def test_go_alone_thinks_for_about_a_second():
    assert 900 <= reported_time(talk("go")) < 10_000


def test_ugi_names_the_clocks_by_player():
    with Engine() as engine:
        engine.ask("go depth 1", "bestmove")
        engine.ask("ugi / go p1time 150 p2time 6000000 p1inc 5000000", "bestmove", timeout=20)


def test_memory_levels_off_and_an_absurd_hash_is_refused():
    with Engine() as engine:
        engine.ask("setoption name Hash value 8 / go depth 1", "bestmove")
        for size in 99999999, 0, -1:
            assert (
                "Hash must be from 1" in engine.ask(f"setoption name Hash value {size}", "info")[0]
            )
        assert "Hash type spin default 8 " in "".join(engine.ask("ugi", "ugiok"))
        engine.ask("go nodes 1000000", "bestmove")
        before = engine.megabytes()
        engine.ask("go nodes 5000000", "bestmove")
        assert engine.megabytes() - before < 4


@pytest.mark.parametrize(
    ("game", "position", "cause"),
    [
        ("othello", "startpos moves d3 a1 c3", "move 2 (a1) is illegal"),
        ("othello", "startpos moves pass", "move 1 (pass) is illegal"),
        ("othello", "-" * 64 + " X", "position fen F"),
        ("othello", "fen " + "-" * 63 + " X", "63 cells"),
        ("othello", "", "position startpos"),
        ("tictactoe", "fen XXXOOO--- X", "two winners"),
        ("bachet", "fen 1001 1", "from 0 to 1000"),
    ],
)
def test_after_a_bad_position_there_is_no_move_until_a_good_one(game, position, cause):
    lines = talk(
        f"position {position} / go depth 2 / position startpos / go depth 2", "--game", game
    )
    assert lines[0].startswith("info string error:") and cause in lines[0]
    refused, played = moves_of(lines)
    assert refused == "(none)" != played


def test_a_finished_game_has_no_move():
    assert talk(f"position startpos moves {OVER} / go / query result / query gameover") == [
        "info depth 0 score cp -6400",
        "info string the game is over: black wins by 64 (13-0 in discs)",
        "bestmove (none)",
        "response p1win",
        "response true",
    ]


@pytest.mark.parametrize("option", ["Level=1", "Level=3", "Level=5", "UCI_LimitStrength=true"])
def test_lines_are_sorted_at_limited_strength_and_hold_the_move(option):
    script = " / ".join(["position startpos moves f5 d6 c3 d3 c4 / go"] * 12)
    lines = talk(script, f"--option={option}", "--option=MultiPV=4", "--option=Seed=1")
    ranks = []
    for end in range(4, len(lines), 5):
        shown = [line.split() for line in lines[end - 4 : end]]
        scores = [int(words[words.index("cp") + 1]) for words in shown]
        assert scores == sorted(scores, reverse=True)
        ranks.append(
            [words[words.index("pv") + 1] for words in shown].index(moves_of(lines[end:])[0])
        )
    assert len(ranks) == 12 and any(ranks)


def test_a_blocked_side_passes():
    assert talk(f"position startpos moves {PASS} / go depth 3")[-1] == "bestmove pass"
