"""An outside engine gets its limit, or the match says that it cannot."""

import json
import sys

import pytest
from arena_support import MOCK, RANDOM, arguments, play, stored

from anyply import __version__
from support import outside_program


def peer(name, protocol, limits):
    script = MOCK.with_name("mock_peer.py")
    return (
        f"""name={name} proto={protocol} {limits} cmd="'{sys.executable}' -S '{script}' {name}" """
    )


def first_moves(run, out, *engines):
    more = "--openings", "none", "--max-plies", 1, "--log"
    return run(*arguments(out, 3, *more, engines=engines, game="othello"))


@pytest.mark.parametrize("name", ["edax", "standard", "no-time_left"])
def test_a_gtp_engine_gets_its_movetime_however_it_reads_it(name):
    engines = peer(name, "gtp", "movetime=2000"), RANDOM
    _, (record,) = play("othello", engines, 1, openings="none", max_plies=1)
    assert f"{name} < thinks 2\n" in record["log"]


@pytest.mark.parametrize(
    ("name", "protocol", "limits", "warning"),
    [
        ("egaroucid", "gtp", "movetime=2000", "not told its movetime"),
        ("egaroucid", "gtp", "tc=600", "not told its tc"),
        ("standard", "gtp", "movetime=100", "told movetime=1000"),
        ("standard", "gtp", "tc=600 movetime=9000", "only its tc"),
        ("edax", "nboard", "tc=600 depth=5", "ignores the clock"),
    ],
)
def test_a_limit_that_cannot_be_given_is_named_once(name, protocol, limits, warning, run, tmp_path):
    code, _, errors = first_moves(run, tmp_path, peer(name, protocol, limits), RANDOM)
    (line,) = errors.splitlines()
    assert code == 0 and line.startswith(f"warning: engine {name}: ") and warning in line


@pytest.mark.parametrize(
    ("name", "protocol", "limits", "remedy"),
    [
        ("edax", "nboard", "tc=600", "give it depth, or start it with -gtp"),
        ("stockfish", "uci", "tc=inf timeout=0.3", "give it tc, movetime, depth or nodes"),
        ("edax", "gtp", "depth=3", "set the engine's level"),
    ],
)
def test_an_unplayable_limit_is_refused_before_game_1(
    name, protocol, limits, remedy, run, tmp_path
):
    code, out, errors = first_moves(run, tmp_path, RANDOM, RANDOM, peer(name, protocol, limits))
    assert (code, out) == (2, "") and f"engine {name}: " in errors and remedy in errors
    assert not stored(tmp_path)


def test_stockfish_needs_a_limit(run, tmp_path):
    engines = f"cmd='{outside_program('stockfish')}' tc=inf timeout=0.5", RANDOM
    code, _, errors = run(*arguments(tmp_path, 2, engines=engines, game="chess"))
    assert code == 2 and "it has no limit" in errors


@pytest.mark.parametrize(
    ("name", "protocol", "limits", "tags"),
    [
        ("edax", "gtp", "movetime=2000", ("Edax 4.6", "2/move")),
        ("edax", "nboard", "depth=4", ("Edax4", "-")),
        ("ntest", "nboard", "tc=10:00", ("Ntest60", "600")),
        ("stockfish", "uci", "tc=40/600+0.1", ("Stockfish 17", "40/600+0.1")),
    ],
)
def test_records_name_the_engines_and_time_controls(name, protocol, limits, tags, run, tmp_path):
    code, _, errors = first_moves(run, tmp_path, peer(name, protocol, limits), f"{RANDOM} tc=900")
    assert (code, errors) == (0, "")
    found = json.loads((tmp_path / "games.jsonl").read_text().splitlines()[0])["tags"]
    assert (found["BlackEngine"], found["BlackTimeControl"]) == tags
    assert (found["WhiteEngine"], found["WhiteTimeControl"]) == (f"anyply {__version__}", "900")
