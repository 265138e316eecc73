"""`anyply match` as a script runs it."""

import json
import random
import signal
import subprocess
import time

import psutil
import pytest
from arena_support import RANDOM, arguments, is_alive, mock, play, stored, wait_until

import anyply as library
from anyply.tools.arena import report
from anyply.tools.arena.match import Match, MatchSettings, play_match
from anyply.tools.arena.statistics import Sprt
from anyply.tools.parallel import open_workers
from support import ANYPLY, PATIENCE, anyply, limited, posix_only


def expected_moves(games, engines=(RANDOM, RANDOM)):
    _, records = play("tictactoe", engines, games)
    return {game_id: record["moves"] for game_id, record in enumerate(records, 1)}


def test_the_records_replay_and_add_up_to_the_summary(tmp_path, run):
    engines = "name=a depth=2", f"name=b {RANDOM}"
    done = anyply(*arguments(tmp_path, 41, "--json", "--concurrency", 2, engines=engines))
    assert (done.returncode, done.stderr) == (0, "")
    summary = json.loads(done.stdout)
    code, out, _ = run("replay", tmp_path, "--json")
    games = [json.loads(line) for line in out.splitlines()]
    assert code == 0 and all(game["over"] and "warning" not in game for game in games)
    sides = {"p1win": "first", "p2win": "second"}
    winners = [game["tags"].get(sides.get(game["result"])) for game in games]
    counted = [len(games), *map(winners.count, ("a", None, "b"))]
    assert [summary[key] for key in ("games", "wins", "draws", "losses")] == counted
    assert summary["games"] == 41 and sum(summary["pairs"]) == 20 and summary["elo"] > 0
    assert stored(tmp_path) == expected_moves(41, engines)  # whatever the concurrency
    assert summary["distinct_games"] == len(set(map(tuple, stored(tmp_path).values())))


@posix_only
def test_kills_at_any_moment_lose_nothing_and_count_nothing_twice(tmp_path):
    rng, kept = random.Random(1), {}
    for signal_ in signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM:
        command = [*ANYPLY, *arguments(tmp_path, 10**9, "--json")]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as runner:
            try:
                wait_until(lambda: len(stored(tmp_path)) > len(kept))  # noqa: B023
                time.sleep(rng.random() / 8)  # to any point between two commits
                before = stored(tmp_path)
                runner.send_signal(signal_)
                out, errors = runner.communicate(timeout=PATIENCE)
            finally:
                runner.kill()
        kept = stored(tmp_path)
        assert before.items() <= kept.items() and b"Traceback" not in errors
        if signal_ != signal.SIGKILL:
            assert runner.returncode == 130 and json.loads(out)["finished"] is False
    total = max(kept) + 10
    assert json.loads(anyply(*arguments(tmp_path, total, "--json")).stdout)["games"] == total
    assert stored(tmp_path) == expected_moves(total)


@posix_only
@pytest.mark.parametrize("signal_", ["SIGKILL", "SIGINT"])
def test_no_child_outlives_the_runner(signal_, tmp_path):
    (pids := tmp_path / "pids").mkdir()
    engines = mock("hang-with-child", pids=pids) + " tc=600", mock("stubborn")
    with subprocess.Popen([*ANYPLY, *arguments(tmp_path / "out", 2, engines=engines)]) as runner:
        wait_until(lambda: len(list(pids.iterdir())) == 2)
        family = [child.pid for child in psutil.Process(runner.pid).children(recursive=True)]
        runner.send_signal(getattr(signal, signal_))
    assert len(family) >= 4
    wait_until(lambda: not any(map(is_alive, family)))
    assert not stored(tmp_path / "out")  # the interrupted game is nobody's loss


def test_a_full_disk_breaks_the_match_but_not_the_store(tmp_path, run):
    expected_moves(1)  # the compiler needs room
    assert run(*arguments(tmp_path, 10))[0] == 0
    done = subprocess.run(
        [*ANYPLY, *arguments(tmp_path, 200)],
        preexec_fn=limited("RLIMIT_FSIZE", 40_000),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert (done.returncode, done.stdout) == (1, "") and "same command again" in done.stderr
    assert 10 <= len(stored(tmp_path)) < 200
    assert run(*arguments(tmp_path, 200))[0] == 0
    assert stored(tmp_path) == expected_moves(200)


def test_only_the_size_and_the_output_of_a_match_may_change(tmp_path, run):
    out, table, book, script = (tmp_path / name for name in ("out", "t.csv", "book", "e.py"))
    table.write_text("1 0 1\n0 2 0\n1 0 1\n")
    book.write_text("a1\nb2\n")
    script.write_text("# weights")
    ours, theirs = f"{RANDOM} option.Evaluator='{table}'", f"{mock('none')} arg='{script}'"

    def resume(games, *more, engines=(ours, theirs)):
        return run(*arguments(out, games, "--openings", book, *more, engines=engines))

    assert resume(4)[0] == 0
    for name, (code, output, error) in {
        "--seed was 1 and is now 2": resume(6, "--seed", 2),
        "--max-plies": resume(6, "--max-plies", 5),
        "--sprt": resume(6, "--sprt", "0,5"),
        "engine 1's depth was not set and is now 2": resume(6, engines=(ours + " depth=2", theirs)),
        "engine 2's option.Hash": resume(6, engines=(ours, theirs + " option.Hash=2")),
    }.items():
        assert (code, output) == (1, "") and name in error
    for file in table, book, script:
        content = file.read_text()
        file.write_text(content + "\n")
        code, _, error = resume(6)
        assert code == 1 and f"{file} has changed" in error
        file.write_text(content)
    assert json.loads(resume(6, "--json", "--concurrency", 2, "--log")[1])["games"] == 6
    assert sorted(log.name for log in (out / "logs").iterdir()) == ["000005.log", "000006.log"]
    assert json.loads(resume(2, "--json")[1])["games"] == 2 and len(stored(out)) == 6


@posix_only
def test_a_changed_executable_is_refused(tmp_path, run):
    command = mock("none").partition('"')[2][:-1]
    (engine := tmp_path / "engine").write_text(f"#!/bin/sh\nexec {command}\n")
    engine.chmod(0o755)
    words = arguments(tmp_path / "out", 2, engines=(f"cmd=engine dir='{tmp_path}'", RANDOM))
    assert run(*words)[0] == 0
    engine.write_text(engine.read_text() + "# version 2\n")
    assert "engine 1's executable engine has changed" in run(*words)[2]


@pytest.mark.parametrize(
    ("more", "engines", "code", "cause"),
    [
        ([], ["cmd=no-such-engine", RANDOM], 2, "no-such-engine"),
        ([], [mock("stillborn"), RANDOM], 1, "no licence file"),
        ([], [RANDOM], 2, "two engines"),
        ([], ["option.Evaluator=missing.npz", RANDOM], 2, "missing.npz"),
        (["--sprt", "elo0=5 elo1=0"], [RANDOM] * 2, 2, "elo0 below elo1"),
        (["--sprt", "elo1=5"], [RANDOM] * 2, 2, "elo0=..."),
        (["--sprt", "0,5"], [RANDOM] * 3, 2, "two engines"),
        (["--until-clear", "nan"], [RANDOM] * 2, 2, "60%"),
        (["--export", "games.pgn"], [RANDOM] * 2, 2, ".jsonl"),
        (["--export", "nowhere/games.jsonl"], [RANDOM] * 2, 2, "nowhere"),
        (["--plot", "elo.txt"], [RANDOM] * 2, 2, ".png"),
        (["--openings", "missing.txt"], [RANDOM] * 2, 2, "missing.txt"),
    ],
)
def test_a_broken_match_has_no_score(more, engines, code, cause, tmp_path, run):
    found, out, error = run(*arguments(tmp_path, 2, "--json", *more, engines=engines))
    assert (found, out) == (code, "") and cause in error and not stored(tmp_path)


@pytest.mark.parametrize(
    ("engines", "games", "counts"),
    [
        ([RANDOM, mock("illegal")], 4, (4, 0, 0)),
        ([mock("illegal"), RANDOM], 4, (0, 0, 4)),
        (["depth=9", "depth=9"], 20, (0, 20, 0)),
        (["depth=9", "depth=9"], 1, (0, 1, 0)),
        ([RANDOM, RANDOM], 0, (0, 0, 0)),
    ],
)
def test_one_sided_and_empty_matches_have_a_report(engines, games, counts):
    match, _ = play("tictactoe", engines, games, openings="none")
    summary = json.loads(json.dumps(report.summary(match), allow_nan=False))
    assert (summary["wins"], summary["draws"], summary["losses"]) == counts
    assert summary["error"] > 10 if games else summary["error"] is summary["elo"] is None
    assert "nan" not in str(report.summary(match))


def test_deterministic_players_without_openings_repeat_one_game():
    match, _ = play("tictactoe", ["depth=9", "depth=9"], 6, openings="none")
    assert "6 games, 1 distinct" in str(report.summary(match))


def test_repeated_games_get_a_warning_and_are_no_evidence(tmp_path, run):
    def summary(games):
        more = "--openings", "none", "--sprt", "0,50", "--json"
        _, out, errors = run(*arguments(tmp_path, games, *more, engines=["depth=9"] * 2))
        return json.loads(out), errors

    (one, _), (many, errors) = summary(2), summary(100)
    assert (many["games"], many["distinct_pairs"], many["verdict"]) == (100, 1, None)
    assert errors.count("warning: the games repeat") == 1 and "--openings" in errors
    assert all(one[key] == many[key] for key in ("score_low", "score_high", "sprt"))


def test_an_sprt_reports_to_a_file_now_and_then(tmp_path, run):
    _, _, errors = run(*arguments(tmp_path, 200, "--sprt", "0,1"))
    lines = errors.splitlines()
    assert 0 < len(lines) < 20 and all(" of 200 " in line and " LLR " in line for line in lines)


def test_a_match_that_its_deadline_stops_is_not_finished():
    match = Match(MatchSettings("tictactoe", [RANDOM] * 2), 100)
    match.play(open_workers(), deadline=time.monotonic())
    assert (match.standings.games, match.is_finished) == (2, False)


def test_a_pgn_has_the_time_control_and_the_books_names(tmp_path, run):
    (book := tmp_path / "book.pgn").write_text('[ECO "B20"]\n[Opening "Sicilian"]\n\n1. e4 c5 *\n')
    words = arguments(tmp_path, 2, "--openings", book, "--max-plies", 4, game="chess")
    code, _, _ = run(*words, "--each", "tc=600+1", "nodes=1", "--export", tmp_path / "games.pgn")
    text = (tmp_path / "games.pgn").read_text()
    tags = '[ECO "B20"]', '[Opening "Sicilian"]', '[TimeControl "600+1"]', '[WhiteEngine "anyply '
    assert code == 0 and [text.count(tag) for tag in tags] == [2] * 4


@pytest.mark.parametrize(("gauntlet", "games"), [(False, [6, 6, 6]), (True, [6, 3, 3])])
def test_round_robin_and_gauntlet(gauntlet, games):
    engines = [f"name=cheat {mock('illegal')}", "name=a depth=9", "name=b depth=9"]
    match, _ = play("tictactoe", engines, 3, gauntlet=gauntlet)
    assert [engine["games"] for engine in report.summary(match)["engines"]] == games
    assert str(report.summary(match)).splitlines()[4].split()[:2] == ["3", "cheat"]
    assert str(report.summary(match)).count("+3=0-0") == 2


def test_a_gauntlets_ratings_are_those_of_its_folder(tmp_path):
    engines, plot = ["depth=2", "depth=1", RANDOM], tmp_path / "elo.svg"
    result = library.match("tictactoe", engines, 40, gauntlet=True, plot=plot, out=tmp_path)
    rated = {it.name: it for it in library.ratings(tmp_path).engines}
    first, *others = result.engines
    for other, pairing in zip(others, result.pairings, strict=True):
        assert first.elo - other.elo >= pairing.elo > 0  # the first move's advantage hides a gap
        assert rated[other.name].elo_low == pytest.approx(other.elo_low, abs=1e-3)
        assert f" {round(other.elo):+} " in str(result) and other.name in plot.read_text()
    assert result.elo == first.elo == pytest.approx(-sum(it.elo for it in others), abs=1e-3)


@pytest.mark.parametrize(
    ("game", "suffix", "tag"),
    [("chess", ".pgn", "WhiteTimeControl"), ("draughts", ".pdn", "TimeControlWhite")],
)
def test_unequal_clocks_have_the_tags_of_the_format(game, suffix, tag, tmp_path):
    engines, export = [f"{RANDOM} tc=60", f"{RANDOM} tc=90"], tmp_path / f"games{suffix}"
    library.match(game, engines, 1, max_plies=1, export=export)
    black = tag.replace("White", "Black")
    assert f'[{tag} "60"]' in export.read_text() and f'[{black} "90"]' in export.read_text()


def test_a_mate_is_written_in_plies(tmp_path):
    (book := tmp_path / "book.epd").write_text("k7/8/2K5/8/8/8/8/7R w - -")
    library.match("chess", ["depth=6"] * 2, 1, openings=book, export=tmp_path / "games.pgn")
    (record,) = library.read_records(tmp_path / "games.pgn")
    assert [it.partition("/")[0] for it in record.comments.values()] == ["+M3", "-M2", "+M1"]


def test_a_match_stops_at_the_same_game_whatever_the_concurrency(tmp_path, run):
    engines = "depth=1", RANDOM
    alone = play_match("tictactoe", *engines, 1000, sprt=Sprt(0, 50))
    words = arguments(tmp_path, 1000, "--sprt", "elo0=0 elo1=50", "--json", engines=engines)
    for _ in range(2):  # the second time, nothing is left to play
        code, out, _ = run(*words, "--concurrency", 2)
        summary = json.loads(out)
        assert (code, summary["verdict"], summary["pairs"]) == (0, "H1", alone.pairs)
        assert len((tmp_path / "games.jsonl").read_text().splitlines()) == alone.games < 1000


@pytest.mark.parametrize(("score", "verdict"), [(0.5, "above"), (0.99, "below")])
def test_a_match_stops_once_its_interval_is_clear(score, verdict):
    match, _ = play("tictactoe", ["depth=1", RANDOM], 1000, until_clear=score)
    found = match.standings.totals[0].estimate
    assert (
        match.board.verdict == verdict and found.games < 200 and not found.low < score < found.high
    )


@posix_only
def test_a_terminal_gets_a_bar_and_files_get_the_plot_and_the_export(tmp_path, run):
    import pexpect

    plot, export = tmp_path / "elo.svg", tmp_path / "games.ggf"
    engines = f"name=[b]$^$ {RANDOM}", RANDOM
    words = arguments(
        tmp_path, 6, "--plot", plot, "--export", export, game="othello", engines=engines
    )
    terminal = pexpect.spawn(ANYPLY[0], [*ANYPLY[1:], *words], timeout=PATIENCE, encoding="utf-8")
    assert "Elo" in terminal.read().partition("othello: 6 games")[0]
    assert terminal.wait() == 0 and "95% interval" in plot.read_text()
    exported, kept = (
        [json.loads(line)["fen"] for line in run("replay", file, "--json")[1].splitlines()]
        for file in (export, tmp_path)
    )
    assert exported == kept and len(kept) == 6
