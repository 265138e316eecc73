"""`anyply tune`, on engines whose best values are known."""

import json
import os
import subprocess

import pytest
from arena_support import TUNABLE, wait_until

import anyply
from support import ANYPLY

RANGES = ["Aim=20,0,100", "Nerve=0.7,0,1"]
CENTRE = """
import anyply

class Centre(anyply.Evaluator):
    SCALE = 3
    centre: int = -50
    corner: float = 1
    level: int = 0

    def __post_init__(self):
        self.twice = 2 * self.centre

    def evaluate(self, game, pos):
        planes, side = game.planes(pos), game.side(pos)
        own, other = int(planes[side]), int(planes[1 - side])
        middle = (own >> 4 & 1) - (other >> 4 & 1)
        return self.twice * middle + int(self.corner * ((own & 1) - (other & 1))) + 1 // self.SCALE
"""


def words(out, games, *more, engine=TUNABLE, ranges=RANGES):
    flags = ["--game", "bachet", "--openings", "random", "--engine", engine, "--param", *ranges]
    return list(map(str, ["tune", *flags, "--games", games, "--out", out, "--json", *more]))


@pytest.fixture
def centre(tmp_path):
    (file := tmp_path / "centre.py").write_text(CENTRE)
    return file


def test_it_finds_the_best_options_of_an_outside_engine(run, tmp_path):
    pytest.importorskip("matplotlib")
    code, out, errors = run(*words(tmp_path, 1200, "--plot", tmp_path / "values.svg"))
    found = json.loads(out)
    assert code == 0 and "warning" not in errors and found["games"] == 1200
    assert found["params"] == {
        "Aim": pytest.approx(70, abs=10),
        "Nerve": pytest.approx(0.2, abs=0.1),
    }
    assert type(found["params"]["Aim"]) is int and "Nerve" in (tmp_path / "values.svg").read_text()
    engines = [f"name=tuned {found['options']}", "option.Aim=20 option.Nerve=0.7"]
    assert anyply.match("bachet", engines, 8, each=TUNABLE).score > 0.5


def test_a_kill_a_longer_run_and_more_workers_change_nothing(run, tmp_path):
    state = tmp_path / "cut" / "tuning.json"
    with subprocess.Popen([*ANYPLY, *words(state.parent, 10**6, "--concurrency", 1)]) as tuning:
        try:
            wait_until(state.exists)
            assert "another run" in run(*words(state.parent, 2))[2]
        finally:
            tuning.kill()
    games = 2 * json.loads(state.read_text())["estimate"]["pairs"] + 60
    run(*words(state.parent, games - 30, "--concurrency", 1))
    _, resumed, said = run(*words(state.parent, games, "--concurrency", 2))
    assert f"resuming after {games - 30:,} games" in said
    assert resumed == run(*words(tmp_path / "whole", games, "--concurrency", 3))[1]


def test_only_the_same_tuning_resumes_from_a_whole_file(run, tmp_path):
    run(*words(tmp_path, 4))
    text = (state := tmp_path / "tuning.json").read_text()
    for cause, (code, _, errors) in {
        "--seed was 1": run(*words(tmp_path, 8, "--seed", 2)),
        "the engine's depth was 1": run(*words(tmp_path, 8, engine=TUNABLE + " depth=2")),
        "the range of Aim was": run(*words(tmp_path, 8, ranges=["Aim=20,0,90", RANGES[1]])),
        "--param was Aim Nerve": run(*words(tmp_path, 8, ranges=RANGES[::-1])),
    }.items():
        assert code == 1 and cause in errors and state.read_text() == text
    for changed, cause in [
        (text.replace('"pairs": 2', '"pairs": 3'), "is damaged"),
        (text[:-20], "is damaged"),
        (text.replace('"version": 1', '"version": 2'), "newer format"),
        ('{"mine": 1}', "holds no tuning"),
    ]:
        state.write_text(changed)
        assert cause in run(*words(tmp_path, 8))[2] and state.read_text() == changed
    assert run(*words(tmp_path, 8, "--force"))[0] == 0


@pytest.mark.parametrize(
    ("engine", "ranges", "code", "cause"),
    [
        (TUNABLE, "Aim=20,0", 2, "NAME=START,MIN,MAX"),
        (TUNABLE, "Aim=20,30,100", 2, "from MIN to a higher MAX"),
        (TUNABLE, "Aim=1,0,inf", 2, "NAME=START,MIN,MAX"),
        (TUNABLE, "Aim=1,0,9 Aim=2,0,9", 2, "each given once"),
        (TUNABLE, "Aim=20,0,200", 1, "must be from 0 to 100, not 200"),
        (TUNABLE, "Ain=20,0,100", 1, "has no option"),
        ("depth=1", "futilty_margin=5,0,9", 2, "did you mean futility_margin?"),
        ("depth=1", "history_per_ply=5,0,9", 2, "from 1 to"),
        ("depth=1", "see_margin=5,0.5,9", 2, "must be whole"),
        ("depth=1", "Search=1,0,9", 2, "is no number"),
        ("option.Evaluator=centre.py", "SCALE=1,0,9", 2, "as in `SCALE: int = 10`"),
        ("option.Evaluator=centre.py", "level=1,1,9", 2, "call the field Evaluator.level"),
    ],
)
def test_a_bad_parameter_is_refused_before_any_game(
    engine, ranges, code, cause, run, centre, monkeypatch
):
    monkeypatch.chdir(centre.parent)
    found = run(*words("out", 4, engine=engine, ranges=ranges.split()))
    assert found[:2] == (code, "") and cause in found[2] and not os.path.exists("out/tuning.json")


def test_an_evaluators_field_is_tuned_and_one_with_no_effect_draws_a_warning(centre):
    engine, said = {"depth": 1, "option.Evaluator": centre}, []
    settings = {"openings": "random", "concurrency": 1, "notify": said.append}
    found = anyply.tune("tictactoe", engine, {"centre": (-10, -100, 100)}, 200, **settings)
    assert found.params["centre"] > 0 and not said
    anyply.tune("tictactoe", engine, {"Evaluator.level": (1, 0, 9)}, 40, **settings)
    assert "changed no move" in said[0]


def test_a_field_that_would_cost_a_compile_draws_a_warning(centre, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    centre.write_text(CENTRE.replace("self.twice =", "self.row = (0,) * self.level; self.twice ="))
    engine, said = {"depth": 1, "option.Evaluator": centre}, []
    anyply.tune(
        "tictactoe", engine, "Evaluator.level=1,1,9", 2, openings="none", notify=said.append
    )
    assert "costs a compile" in said[0]


def test_new_values_cost_no_compile(centre):
    def player(**values):
        return anyply.Player({"Game": "tictactoe", "Evaluator": centre, **values})

    player(centre=1, corner=1, futility_margin=5).prepare()
    other = player(centre=30, corner=-7.5, aspiration_margin=40)
    assert other.prepare(timeout=0)
    assert other.evaluate(anyply.State.start("tictactoe").after("b2")) == -60


def test_fields_and_parameters_are_options_of_the_engine(centre):
    player = anyply.Player({"Game": "tictactoe", "CENTRE": 5, "Evaluator": centre})
    state = anyply.State.start("tictactoe").after("b2")
    assert player.evaluate(state) == -10
    with pytest.raises(anyply.InputError, match="must be a whole number"):
        player.set_option("centre", 0.5)
    player.set_option("Hash", 2)
    assert player.evaluate(state) == -10
    player.set_option("centre", "")
    assert player.evaluate(state) == 100
    player.set_option("centre", 7)
    player.set_option("Evaluator", "none")
    assert player.evaluate(state) == 0


def test_bench_ends_as_openbench_needs_and_a_parameter_changes_its_count(run, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")

    def nodes(*options):
        flags = [f"--option={it}" for it in ("Evaluator=corners", *options)]
        code, out, _ = run("bench", "--game", "othello", "--depth", 3, *flags)
        count, word, speed, unit = out.splitlines()[-1].split()
        assert (code, word, unit) == (0, "nodes", "nps") and int(speed) > 0
        return int(count)

    assert nodes() == nodes("aspiration_margin=150") != nodes("min_aspiration_depth=2")
