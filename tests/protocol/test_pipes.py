"""What must hold over every protocol, written once. Waits catch hangs, not slowness."""

import random
import re
import subprocess
import time
from typing import NamedTuple

import pytest

from support import ANYPLY, Engine, anyply, talk


class Dialect(NamedTuple):
    """Scripts have ` / ` between their lines. The others are patterns for a whole line."""

    hello: str
    start: str  # back to the first position
    second: str  # from anywhere to the position after one move
    short: str  # a search of some nodes, with `{}` for their number
    zero_limits: tuple[str, ...]
    hurried: str  # the mover has a fraction of a second; the opponent and the increment, hours
    long: str  # a move search that would take hours
    endless: str  # it reports as it goes, until `stop`
    stop: str
    ping: str
    option: str  # with the name and value
    first_move: str
    second_move: str
    report: str
    pong: str
    error: str


GTP = Dialect(
    hello="set_game Othello",
    start="clear_board",
    second="clear_board / play b d3",
    short="anyply-limits nodes {} / reg_genmove COLOUR",
    zero_limits=(
        *(f"anyply-limits {limit} / reg_genmove b" for limit in ("nodes 0", "depth 0", "time -7")),
        "anyply-limits movetime 0 / reg_genmove b",
        "anyply-limits / time_settings 0 0 0 / reg_genmove b",
        "time_settings 9999 0 0 / time_left b -7 -1 / reg_genmove b",
    ),
    hurried="time_settings 99999 0 0 / time_left w 999999 0 / time_left b 1 1 / genmove b",
    long="anyply-limits depth 59 / reg_genmove b",
    endless="lz-analyze 5",
    stop="name",
    ping="protocol_version",
    option="anyply-set_option {} {}",
    first_move="= (D3|C4|F5|E6)",
    second_move="= (C3|E3|C5)",
    report="info move .*",
    pong="= 2",
    error=r"\? .+",
)
_BOARD = "BO[8 " + "-" * 27 + "O*------*O" + "-" * 27 + " *]"
UCI = Dialect(
    hello="ugi / isready",
    start="ucinewgame / position startpos",
    second="position startpos moves d3",
    short="go nodes {}",
    zero_limits=tuple(
        f"go {limit}"
        for limit in ("nodes 0", "depth 0", "movetime 0", "btime 0 wtime -7", "movestogo -1")
    ),
    hurried="go btime 150 wtime 6000000 binc 5000000 winc 5000000 movestogo 1",
    long="go depth 59",
    endless="go infinite",
    stop="stop",
    ping="isready",
    option="setoption name {} value {}",
    first_move="bestmove (d3|c4|f5|e6)",
    second_move="bestmove (c3|e3|c5)",
    report="info depth .*",
    pong="readyok",
    error="info string error: .+",
)
DIALECTS = {
    "ugi-othello": UCI,
    "uci-chess": UCI._replace(
        hello="uci / isready",
        second="position startpos moves e2e4",
        hurried="go wtime 150 btime 6000000 binc 5000000 winc 5000000 movestogo 1",
        first_move="bestmove [a-h][12].*",
        second_move="bestmove [a-h][78].*",
    ),
    "gtp-othello": GTP,
    "gtp-go": GTP._replace(
        hello="boardsize 9",
        second="clear_board / play b e5",
        long="anyply-limits nodes 999999999 / reg_genmove b",
        first_move="= [A-HJ][1-9]",
        second_move="= (?!E5)[A-HJ][1-9]",
    ),
    "nboard": Dialect(
        hello="nboard 2",
        start=f"set game (;GM[Othello]{_BOARD};)",
        second=f"set game (;GM[Othello]{_BOARD};) / move D3",
        short="set depth 60 / set nodes {} / go",
        zero_limits=(
            f"set game (;GM[Othello]TI[0.0]{_BOARD};) / go",
            f"set game (;GM[Othello]{_BOARD};) / set depth 0 / go",
            "set depth 60 / set movetime 0 / go",
        ),
        hurried=f"set game (;GM[Othello]TB[0.15/99999]TW[99:00:00]{_BOARD};) / set depth 60 / go",
        long="set depth 59 / set nodes 99999999999 / go",
        endless="set depth 59 / set nodes 99999999999 / hint 2",
        stop="ping 2",
        ping="ping 1",
        option="set option {} {}",
        first_move="=== (D3|C4|F5|E6)/.*",
        second_move="=== (C3|E3|C5)/.*",
        report="search .*",
        pong="pong 1",
        error="status error: .+",
    ),
    "hub": Dialect(
        hello="hub / init",
        start="new-game / pos start",
        second="pos start moves=32-28",
        short="level nodes={} / go think",
        zero_limits=tuple(
            f"level {limit} / go think"
            for limit in ("nodes=0", "depth=0", "move-time=0", "time=-7", "moves=-1 time=0")
        ),
        hurried="level moves=1 time=0.15 / go think",
        long="level depth=59 / go think",
        endless="level infinite / go analyze",
        stop="stop",
        ping="ping",
        option='set-param name={} value="{}"',
        first_move=r"done move=3\d-\d\d.*",
        second_move=r"done move=(1\d|20)-2\d.*",
        report="info depth.*",
        pong="pong",
        error="error .+",
    ),
}


@pytest.fixture(params=DIALECTS)
def dialect(request):
    return DIALECTS[request.param]


def search(dialect, nodes, colour="b"):
    return dialect.short.format(nodes).replace("COLOUR", colour)


def matching(lines, *patterns):
    return [line for line in lines if re.fullmatch("|".join(patterns), line)]


def wait_for(engine, pattern, timeout=240):
    lines = engine.until("", timeout)
    while not re.fullmatch(pattern, lines[-1]):
        lines += engine.until("", timeout)
    return lines


def ready_engine(dialect, *arguments):
    """It has answered a search behind a pipe that stays open, so each line is flushed."""
    engine = Engine(*arguments)
    engine.send(f"{dialect.hello} / {search(dialect, 1)}")
    wait_for(engine, dialect.first_move)
    return engine


@pytest.mark.parametrize("ending", ["", " / quit / SEARCH"])
def test_a_burst_is_answered_in_order_before_the_engine_leaves(dialect, ending):
    first = f"{dialect.start} / {search(dialect, 20)}"
    pair = f" / {first} / {dialect.second} / {search(dialect, 20, 'w')}"
    lines = talk(dialect.hello + pair * (2 if ending else 100) + ending.replace("SEARCH", first))
    moves = matching(lines, dialect.first_move, dialect.second_move)
    assert len(moves) == (4 if ending else 200)
    assert matching(moves[::2], dialect.first_move) == moves[::2]
    assert matching(moves[1::2], dialect.second_move) == moves[1::2]
    assert not matching(lines, dialect.error)


def test_quit_typed_later_stops_the_search_with_its_move(dialect):
    with ready_engine(dialect) as engine:
        began = engine.cpu_seconds()
        engine.send(dialect.long)
        while engine.cpu_seconds() < began + 0.2:  # the search has begun, even on a busy machine
            assert not matching(engine.during(0.05), dialect.first_move)
        engine.send("quit")
        wait_for(engine, dialect.first_move, timeout=20)
        assert engine.process.wait(20) == 0


@pytest.mark.parametrize("name", sorted({*DIALECTS} - {"nboard"}))  # whose are all bounded
def test_the_end_of_input_ends_an_endless_search(name):
    dialect = DIALECTS[name]
    lines = talk(f"{dialect.hello} / {dialect.endless}")
    assert lines[-1] == "" or re.fullmatch(dialect.first_move, lines[-1])


def test_the_engine_leaves_when_nobody_listens(dialect):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(ANYPLY, **pipes) as process:
        script = f"{dialect.hello} / {search(dialect, 1)} / {dialect.long} / "
        process.stdin.write(script.replace(" / ", "\n").encode())
        process.stdin.flush()
        for line in process.stdout:
            if re.fullmatch(dialect.first_move, line.decode().strip()):
                break
        process.stdout.close()
        assert process.wait(20) == 0
        assert process.stderr.read() == b""


def test_one_engine_through_floods_bad_options_short_clocks_and_idleness(dialect):
    with ready_engine(dialect, "--option=Hash=8") as engine:
        for size in 99999999, 0, -1:
            engine.send(dialect.option.format("Hash", size))
            assert "Hash must be from 1" in wait_for(engine, dialect.error)[-1]

        engine.send(dialect.endless)
        wait_for(engine, dialect.report)
        engine.send(" / ".join([dialect.ping] * 500 + [dialect.stop]))
        for _ in range(500):
            wait_for(engine, dialect.pong, timeout=20)

        for script in dialect.zero_limits:
            engine.send(script)
            lines = wait_for(engine, dialect.first_move, timeout=20)
            assert not matching(lines, dialect.error)
        engine.during(0.3)
        before = engine.cpu_seconds()
        assert engine.during(0.5) == []
        assert engine.cpu_seconds() - before < 0.05


def test_the_movers_own_clock_counts(dialect):
    with Engine() as engine:
        engine.send(f"{dialect.hello} / {dialect.start} / {dialect.ping}")
        wait_for(engine, dialect.pong)
        began = time.monotonic()
        engine.send(dialect.hurried)
        wait_for(engine, dialect.first_move)
        assert time.monotonic() - began < 20


def test_untidy_input_reads_as_clean_input(dialect):
    script = f"# first / {dialect.hello} /  / # a comment / {dialect.second} / \t / "
    script += search(dialect, 1, "W")
    untidy = script.replace(" / ", " \r\n").replace(" ", "\t ").encode("utf-8-sig")
    too_long = b"\n" + dialect.ping.split()[0].encode() + b" x" * 600_000
    lines = talk(untidy + b"\r\n\xff\xc3" + too_long)
    assert len(matching(lines, dialect.second_move)) == 1
    bad_byte, long_line = matching(lines, dialect.error)
    assert "unknown command" in bad_byte and "longer than 1 MB" in long_line


def test_a_search_repeats_exactly_after_a_new_game(dialect):
    def essence(script):
        lines = talk(f"{dialect.hello} / {script}", "--option=Seed=7")
        timeless = [re.sub(r"(time|nps)[= ]\S+|/[\d.]+$| visits.*", "", line) for line in lines]
        return matching(timeless, dialect.report, dialect.first_move, "=== .*")

    again = f"{dialect.start} / {search(dialect, 200)}"
    alone = essence(again)
    assert essence(f"{search(dialect, 4000)} / {again} / {again}")[-2 * len(alone) :] == 2 * alone


@pytest.mark.parametrize("name", ["ugi-othello", "gtp-othello", "nboard", "hub"])
def test_a_weights_path_with_spaces_and_cyrillic(name, tmp_path):
    dialect, path = DIALECTS[name], tmp_path / "две  клетки.txt"
    rows = [[0] * 10 for _ in range(10)] if name == "hub" else [[0] * 8 for _ in range(8)]
    rows[5 if name == "hub" else 4][0 if name == "hub" else 5] = 9  # square 26, or f5
    path.write_text("\n".join(" ".join(map(str, row)) for row in rows))
    depth = {
        "ugi-othello": "go depth 1",
        "gtp-othello": "anyply-limits depth 1 / genmove b",
        "nboard": "set depth 1 / go",
        "hub": "level depth=1 / go think",
    }[name]
    options = [dialect.option.format("Evaluator", file) for file in (path, tmp_path / "no.npz")]
    script = " / ".join([dialect.hello, *options, depth])
    lines = talk(script, env={"LC_ALL": "C", "PYTHONUTF8": "0"}, cwd=tmp_path)
    (error,) = matching(lines, dialect.error)
    assert "no.npz" in error and re.search("(?i)f5|31-26", matching(lines, dialect.first_move)[0])


def test_mangled_lines_leave_the_engine_working(dialect):
    rng = random.Random(4)
    scripts = [dialect.second, dialect.start, dialect.ping, dialect.option.format("Level", 3)]
    lines = [line for script in scripts for line in script.split(" / ")]
    if dialect.ping == GTP.ping:
        lines += ["undo", "komi 6.5", "boardsize 9", "fixed_handicap 4", "play w pass", "play w c3"]
        lines += ["set_free_handicap a1 b2", "time_settings 1 2 3", "time_left b 4 5", "showboard"]
        lines += ["kgs-time_settings byoyomi 1 2 3", "loadsgf x 1", "lz-analyze b 9 avoid b d3 1"]
        lines += ["anyply-position X-/-O X", "gogui-rules_board", "anyply-limits depth 1"]
    mangled = []
    for line in rng.choices(lines, k=500):
        cut = rng.randrange(len(line) + 1)
        noise = rng.choice(
            ["", "", "-", "9" * 30, " ", "\0", "é", "[", "]", "/", "=", '"', "٣", ";)"]
        )
        mangled.append(line[:cut] + noise + line[cut + rng.randrange(3) :])
    script = [dialect.hello, *mangled, dialect.hello, dialect.start, search(dialect, 50)]
    done = anyply(stdin="\n".join(script).replace(" / ", "\n"))
    answers = done.stdout.splitlines()
    assert done.returncode == 0 and not re.search(r"\wError\b", done.stdout)
    assert re.fullmatch(dialect.first_move, [line for line in answers if line][-1])
    assert len(matching(answers, dialect.error)) > 20
