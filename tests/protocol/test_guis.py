"""Each game's own command, and the lines that real GUIs and bots send."""

import configparser
import json
import re
import subprocess
import sys

import pytest

from anyply.protocol.gtp.clock import Clock, TimeSettings
from anyply.search.limits import Limits
from support import ROOT, Engine, starting, talk

UNCOMPILED = {"ANYPLY_UNCOMPILED": "1"}
# On 5x5, Black lives on columns A to C, and White on D and E. White's A5 is dead.
SETTLED = "B C1,W D1,B C2,W D2,B C3,W D3,B C4,W D4,B C5,W D5,B B3,W E3,B A3,W A5,B B5"


def program(name, *flags):
    """What the installed command runs."""
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    scripts = setup["options.entry_points"]["console_scripts"]
    module, function = re.search(rf"{name} = (\S+):(\w+)", scripts).groups()
    code = f"import sys; from {module} import {function}; sys.exit({function}())"
    return [sys.executable, "-P", *flags, "-c", code]


def run(name, script, *arguments):
    command, stdin = [*program(name), *arguments], script.replace(" / ", "\n")
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("game", "hello", "answer"),
    [
        ("othello", "nboard 2", "set myname"),
        ("othello", "list_commands", "gogui-rules_board"),
        ("draughts", "hub", "value=normal"),
        ("checkers", "hub", "value=english"),
        ("chess", "ugi", "Game type string default chess"),
        ("go", "name", "= anyply"),
    ],
)
def test_a_games_command_answers_before_the_slow_imports(game, hello, answer):
    command = program(f"anyply-{game}", "-X", "importtime")
    done = subprocess.run(
        command, input=hello, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    before, found, _ = done.stdout.partition(answer)
    assert found and "anyply.protocol.server" in before
    assert "numpy" not in before and "argparse" not in before


@pytest.mark.parametrize(
    ("game", "count"),
    [("othello", 4), ("draughts", 9), ("checkers", 7), ("chess", 20), ("go", 82)],
)
def test_a_games_command_plays_its_game(game, count):
    assert len(run(f"anyply-{game}", "moves").stdout.split()[1:]) == count


def test_a_games_command_takes_arguments():
    assert "value=english" in run("anyply-checkers", "hub", "hub", "--option=Hash=1").stdout
    assert len(run("anyply-go", "moves", "--game", "go:size=2").stdout.split()[1:]) == 5
    assert "11-15" in run("anyply-checkers", "moves / quit", "play").stdout


@pytest.mark.parametrize("hello", ["hub", "nboard 2"])
def test_a_games_command_refuses_a_protocol_for_another_game(hello):
    done = run("anyply-chess", hello)
    assert done.returncode == 2 and re.fullmatch(r"anyply: error: .* only.*\n", done.stderr)


# Chess.


def test_a_chess_gui_is_offered_what_chess_can_use():
    lines = talk("uci / setoption name Resign value 0 / setoption name Game value othello / moves")
    names = re.findall(r"option name (.*) type", "\n".join(lines))
    assert "option name Clear Hash type button" in lines
    assert {"Hash", "Threads", "MultiPV", "Ponder", "UCI_Chess960", "UCI_Elo"} < set(names)
    assert not {"Game", "Agent", "Resign", "GTP_Name"} & set(names)
    assert lines[-2:] == ["uciok", "moves: d3 c4 f5 e6"]


def test_clear_hash_forgets_the_search_and_keeps_the_position():
    go, clear = "go depth 7", "setoption name Clear Hash"
    lines = talk(f"uci / {clear} / position startpos moves e2e4 / {go} / {go} / {clear} / {go}")
    ends = starting(lines, "info depth 7")
    first, warm, cleared = (int(re.search(r"nodes (\d+)", line)[1]) for line in ends)
    assert warm < first == cleared and not starting(lines, "info string")


def test_lichess_bot_with_its_default_options():
    options = {"Hash": 512, "Move Overhead": 100, "SyzygyPath": "./syzygy/", "Threads": 4}
    options |= {"UCI_ShowWDL": "true", "Ponder": "true"}
    clocks = "wtime 1000 btime 3000 winc 100 binc 100"
    with Engine(program=program("anyply-chess")) as engine:
        offered = engine.ask("uci", "uciok")
        for name, value in options.items():
            assert starting(offered, f"option name {name} type")
            engine.send(f"setoption name {name} value {value}")
        warning, _ = engine.ask("ucinewgame / isready", "readyok")
        assert "Syzygy tables are not read" in warning
        engine.ask(f"position startpos moves e2e4 g7g6 / go ponder {clocks}", "info depth")
        engine.ask("stop", "bestmove")
        *_, info, best = engine.ask(f"position startpos moves f2f3 e7e5 g2g4 / go {clocks}", "best")
        assert "mate 1 wdl 1000 0 0" in info and best == "bestmove d8h4"


@pytest.mark.parametrize("command", ["anyply", "anyply-chess"])
def test_scid_sends_every_option_back_and_only_then_uci(command):
    listed = re.findall(r"option name (.*) type \w+ default (\S+)", run(command, "uci").stdout)
    options = dict(listed) | {"MultiPv": 3, "Ponder": "true"}
    start = " / ".join(f"setoption name {name} value {value}" for name, value in options.items())
    fen = "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2"
    done = run(
        command,
        f"{start} / isready / stop / isready / uci / position startpos moves / go infinite / stop"
        f" / position fen {fen} moves g1h3 / go ponder wtime 899000 btime 818000 / stop / isready"
        f" / position fen {fen} moves g2g4 / go nodes 10000 / quit",
    )
    lines = done.stdout.splitlines()
    assert len(options) > 10 and not re.findall("info string (?:error|warning).*", done.stdout)
    assert len(starting(lines, "bestmove")) == 3 and lines[-1] == "bestmove d8h4"
    assert " multipv 3 " in lines[-2]


def test_pychess_weakens_the_engine_and_asks_it_for_hints():
    with Engine(program=program("anyply-chess")) as engine:
        engine.ask("uci", "uciok")
        lines = engine.ask(
            "setoption name UCI_LimitStrength value true / setoption name UCI_Elo value 1465"
            " / setoption name Ponder value false / isready / ucinewgame"
            " / position startpos moves f2f3 / go wtime 300000 winc 0 btime 37408 binc 0",
            "bestmove",
        )
        assert re.match("bestmove [a-h][78]", lines[-1])
        lines += engine.ask(
            "setoption name UCI_LimitStrength value false / setoption name UCI_AnalyseMode value"
            " true / isready / ucinewgame / stop / position startpos moves f2f3 e7e5 g2g4"
            " / go movetime 3000",
            "bestmove",
        )
    assert lines[-1] == "bestmove d8h4" and " score mate 1 " in lines[-2]
    assert not starting(lines, "info string error")


# Draughts.


def lidraughts_start(variant):
    values = {"bb-size": 0, "book-ply": 20, "tt-size": 23, "variant": variant, "initial-time": 3.0}
    return " / ".join(
        ["hub", *(f"set-param name={n} value={v}" for n, v in values.items()), "init"]
    )


@pytest.mark.parametrize(
    "script",
    [
        "stop / {pos} / level time=0.98 inc=0.02 / go ponder",
        "{pos} / stop / level time=0.98 inc=0.02 / go ponder",
    ],
)
def test_lidraughts_bots_stop_may_overtake_its_ponder(script):
    pos = f'pos pos=W{"b" * 20}{"e" * 10}{"w" * 20} moves="33-28 17-22"'
    with Engine("hub", program=program("anyply-draughts"), env=UNCOMPILED) as engine:
        engine.ask(lidraughts_start("normal"), "ready")
        assert engine.ask(script.format(pos=pos), "done")[-1].startswith("done move=28x17x22")
        lines = engine.ask(f"{pos} / level depth=1 / go ponder / ping", "pong")
        assert not starting(lines + engine.ask("ping", "pong"), "done")  # it counted only once


@pytest.mark.parametrize("variant", ["frisian", "losing", "bt"])
def test_lidraughts_bots_other_variants_get_no_move(variant):
    go = "pos start / level depth=1 / go think"
    lines = talk(f"{lidraughts_start(variant)} / {go} / {lidraughts_start('russian')} / {go}")
    refused, played = starting(lines, "done")
    assert refused == "done" and played.startswith("done move=2")
    assert f"the variant '{variant}' is not supported" in lines[lines.index("done") - 1]


# Go.


def replies(script, *arguments):
    return "\n".join(talk(script, "--option=Seed=1", *arguments)).strip().split("\n\n")


def settled_game():
    return "boardsize 5 / komi 0.5 / " + " / ".join(f"play {it}" for it in SETTLED.split(","))


def test_sabaki_ends_each_analysis_by_protocol_version():
    """It plots the highest scoreLead of a line, and reads the moves up to the line's end."""
    with Engine("--option", "Seed=1", program=program("anyply-go")) as engine:
        engine.send("name / version / protocol_version / list_commands / kata-set-rules japanese")
        lines = engine.ask(f"anyply-limits nodes 99 / {settled_game()} / kata-analyze W 50", "info")
        moves = lines[-1].split("info ")[1:]
        lines += engine.ask("protocol_version / undo / kata-genmove_analyze B 50", "play")
    assert not starting(lines, "?")
    assert all(re.search(r" pv( [A-E]\d| pass)+ ?$", move) for move in moves)
    assert max(float(re.search(r"scoreLead (\S+)", move)[1]) for move in moves) < 0


def test_lizzieyzy_takes_us_for_katago_and_gets_scores_and_ownership():
    opening = (
        "name / version / list_commands / komi 7.5 / boardsize 19"
        " / kata-set-param numSearchThreads 1 / kata-set-param analysisWideRootNoise 0.0"
        " / kata-get-param playoutDoublingAdvantage / kata-get-param analysisWideRootNoise"
        f" / clear_board / clear_cache / {settled_game()} / kata-get-rules"
    )
    with Engine(
        "--option=GTP_Name=Kata-anyply", "--option=Seed=1", program=program("anyply-go")
    ) as engine:
        lines = engine.ask(opening, "= {")
        assert lines[0] == "= Kata-anyply" and not starting(lines, "?")
        assert json.loads(lines[-1][2:])["scoring"] == "AREA"
        info = engine.ask("kata-analyze W 10 ownership true pvVisits true", "info")[-1]
        engine.ask("stop", "=")
    moves, ownership = info.split("ownership")
    owners = [float(it) for it in ownership.split()]
    assert len(owners) == 25 and owners[0] < -0.5 and owners[4] > 0.5
    assert float(re.search(r"scoreMean (\S+)", moves)[1]) < 0


def test_lizzieyzys_estimate_begins_with_the_rules():
    text = replies(f"kata-set-rules chinese / {settled_game()} / kata-raw-nn 0")[-1]
    head, policy, ownership = re.split("\npolicy\n|\nwhiteOwnership\n", text)
    fields = dict(line.split() for line in head.removeprefix("= ").splitlines())
    assert fields["symmetry"] == "0" and float(fields["whiteWin"]) < 0.5
    assert float(fields["whiteLead"]) == pytest.approx(-4.5, abs=3)
    assert policy.split()[:3] == ["NAN"] * 3
    assert sum(map(float, re.findall(r"\d\.\d+", policy))) == pytest.approx(1, abs=0.001)
    owners = [[float(it) > 0 for it in row.split()] for row in ownership.splitlines()]
    assert owners == [[False, False, False, True, True]] * 5


def test_katagos_rules_change_the_count_and_keep_the_game():
    territory = '{"scoring":"TERRITORY","ko":"SIMPLE","suicide":false,"tax":"SEKI"}'
    area = '{"scoring": "AREA", "ko": "SITUATIONAL", "suicide": true, "whiteHandicapBonus": "N-1"}'
    refused = ["stone-scoring", '{"tax":"ALL"}', '{"hasButton":true}', '{"ko":[]}', "[1]", "{", ""]
    script = [settled_game(), "final_score"]
    for rules in territory, area, *refused, "tromp-taylor":
        script += [f"kata-set-rules {rules}", "kata-get-rules", "final_score"]
    found = replies(" / ".join(script))[17:]
    answers, rules, scores = found[1::3], [json.loads(it[2:]) for it in found[2::3]], found[::3]
    assert [it[0] for it in answers] == ["=", "=", *"?" * len(refused), "="]
    # By area it is 15 to 10. By territory, 7 and a prisoner to 4.
    assert scores[:3] == ["= B+4.5", "= B+3.5", "= B+4.5"]
    assert rules[0] == json.loads(territory) | {"hasButton": False, "whiteHandicapBonus": "0"}
    assert rules[1] == rules[-2] and rules[1]["whiteHandicapBonus"] == "N-1"
    assert rules[-1] == rules[1] | {"whiteHandicapBonus": "0"}
    assert (rules[1]["ko"], rules[1]["suicide"]) == ("POSITIONAL", True)


def test_lizzieyzy_plays_a_game_with_katagos_clocks_and_limits():
    found = replies(
        "boardsize 9 / kata-time_settings byoyomi 600 30 3 / kata-time_settings absolute 600"
        " / kata-time_settings fischer 600 5 / kata-set-param maxVisits 40"
        " / kata-set-param maxPlayouts 1125899906842624 / place_free_handicap 2"
        " / time_left w 590 0 / kata-genmove_analyze w 2147483647 rootInfo true"
        " / kata-set-param playoutDoublingAdvantage 1.5 / kata-get-param frob"
    )
    assert [reply[0] for reply in found] == [*"=" * 9, "?", "?"]
    assert 0 < int(re.search(r"rootInfo visits (\d+)", found[8])[1]) <= 40
    assert re.search(r"\nplay [A-J]\d$", found[8])


def test_a_fischer_clock_gains_its_increment_after_each_move():
    clock = Clock(TimeSettings(60, increment=5))
    clock.spend(8)
    assert clock.applied_to(Limits()) == Limits(clock=57, increment=5)
