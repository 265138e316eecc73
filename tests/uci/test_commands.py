import random
import re

import pytest

from support import Engine, anyply, starting, talk

INFO = re.compile(
    r"info depth \d+ seldepth \d+ multipv \d+ score (cp|mate) -?\d+ nodes \d+ nps \d+ time \d+"
    r" hashfull \d+ pv( \S+)+"
)


def test_the_handshake_waits_for_no_heavy_import():
    with Engine(env={"PYTHONPROFILEIMPORTTIME": "1"}) as engine:
        lines = engine.ask("ugi", "ugiok")
        engine.ask("go depth 1", "bestmove")
        engine.process.kill()
        imports = [line.split()[-1] for line in engine.process.stderr.read().decode().splitlines()]
    assert lines[0].startswith("id name anyply") and lines[1].startswith("id author")
    assert imports.index("anyply.protocol.uci.wire") < imports.index("numpy")
    assert not {"numba", "scipy", "rich", "matplotlib", "dask", "sgfmill"} & set(imports)


def test_every_option_sent_back_with_its_default_changes_nothing():
    flags = "--game", "bachet:stones=20", "--option", "multipv=2"
    handshake = talk("ugi", *flags)
    pairs = re.findall(r"option name (.+) type \w+ default (\S+)", "\n".join(handshake))
    assert {"Game", "Evaluator", "Search", "Hash", "Threads", "Move Overhead"} <= dict(pairs).keys()
    echoed = " / ".join(f"setoption name {name.upper()} value {value}" for name, value in pairs)
    assert talk(f"move 1 / {echoed} / ugi / d", *flags) == handshake + talk("move 1 / d", *flags)


def test_only_uci_gets_a_ponder_move():
    assert re.fullmatch(r"bestmove \w+ ponder \w+", talk("uci / go depth 4", "--game=othello")[-1])
    assert re.fullmatch(r"bestmove \w+", talk("ugi / go depth 4")[-1])


def test_multipv_prints_ranked_lines():
    lines = talk("setoption name MultiPV value 3 / position startpos moves f5 d6 / go depth 4")
    assert all(INFO.fullmatch(line) for line in lines[:-1])
    assert [line.split()[6] for line in lines[-4:-1]] == ["1", "2", "3"]
    assert lines[-1].split()[1] == lines[-4].partition(" pv ")[2].split()[0]


def wdl_of(line):
    return tuple(map(int, re.search(r" score \w+ -?\d+ wdl (\d+) (\d+) (\d+)", line).groups()))


SHOW_WDL = "setoption name UCI_ShowWDL value true"


def test_show_wdl_is_offered_and_off_by_default():
    lines = talk("ugi / go depth 2")
    assert "option name UCI_ShowWDL type check default false" in lines
    assert not [line for line in lines if " wdl " in line]


def test_wdl_adds_up_to_1000_and_follows_the_score():
    lines = talk(f"{SHOW_WDL} / setoption name MultiPV value 5 / move f5 d6 / go depth 4")
    chances = [wdl_of(line) for line in lines[:-1]]
    assert all(sum(wdl) == 1000 for wdl in chances)
    wins = [win for win, _, _ in chances[-5:]]
    assert wins == sorted(wins, reverse=True) and 1000 > wins[0] > wins[-1]


@pytest.mark.parametrize(
    ("moves", "wdl"),
    [
        ("b2 a2", (1000, 0, 0)),
        ("b2 a1", (0, 1000, 0)),
        ("b2 a2 a1", (0, 0, 1000)),
        ("a1 a2 b1 b2 c1", (0, 0, 1000)),  # the game is over
    ],
)
def test_a_proven_result_has_a_certain_wdl(moves, wdl):
    lines = talk(f"{SHOW_WDL} / move {moves} / go depth 9", "--game=tictactoe")
    assert wdl_of(starting(lines, "info depth")[-1]) == wdl


def test_an_arena_may_repeat_a_position_and_give_an_opening_as_a_fen():
    script = "position fen startpos moves b2 / " * 3 + "query p1turn / query result"
    assert talk(script, "--game", "tictactoe") == ["response false", "response none"]


def test_changing_the_game_says_when_the_evaluator_cannot_follow():
    lines = talk(
        "setoption name Evaluator value corners / setoption name Game value bachet / moves"
    )
    assert "no evaluator 'corners'" in lines[0] and "now auto" in lines[0]
    assert lines[1] == "moves: 1 2"


@pytest.mark.parametrize("option", ["Game", "Evaluator"])
def test_a_protocol_line_never_loads_python(option, tmp_path):
    (tmp_path / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (error,) = talk(f"setoption name {option} value {tmp_path / 'code.py'}")
    assert "only from the command line" in error
    assert not (tmp_path / "ran").exists()


def test_bench_counts_the_same_nodes_whatever_came_before():
    again = "setoption name Threads value 2 / setoption name Hash value 1 / move f5 / go depth 4"
    lines = talk(f"bench 5 / {again} / bench 5")
    first, second = starting(lines, "nodes: ")
    assert first == second and len(starting(lines, "nodes/s: ")) == 2


def test_stop_ends_a_long_perft_without_a_count():
    with Engine() as engine:
        assert engine.ask("perft 2", "nodes") == ["d3: 3", "c4: 3", "f5: 3", "e6: 3", "nodes: 12"]
        assert engine.ask("perft 30 / stop", "info") == ["info string perft was stopped"]


def test_noise_gets_errors_and_the_engine_lives_on():
    commands = "position move undo d eval setoption query stop ponderhit ucinewgame"
    keywords = "startpos fen moves name value Hash MultiPV Seed Search result searchmoves"
    words = f"{commands} {keywords} f5 d6 pass a1 -1 0 2 1e9 X \0 é # <empty>".split()
    rng = random.Random(1)
    noise = [" ".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(3000)]
    noise[::30] = [f"go nodes 9 {line}" for line in noise[::30]]
    lines = talk("\n".join([*noise, "position startpos", "moves"]))
    assert len(starting(lines, "bestmove")) == 100
    assert not [line for line in lines if re.search(r"error: \w+Error", line)]
    assert lines[-1] == "moves: d3 c4 f5 e6"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--game", "marbles"], "unknown game"),
        (["--option", "Hash"], "NAME=VALUE"),
        (["--option", "Colour=red"], "unknown option"),
        (["--option", "Evaluator=nowhere.npz"], "nowhere.npz"),
        (["warm", "marbles"], "unknown game"),
        (["dance"], "dance"),
    ],
)
def test_wrong_usage_exits_with_2(arguments, cause):
    done = anyply(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
