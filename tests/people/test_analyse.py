import functools
import json
import random

import pytest

from anyply import State, load_game
from anyply.games.records.formats import read_records, write_records
from anyply.games.records.record import Record
from support import ROOT, anyply


def record_file(path, game, *games):
    path.write_text("".join(json.dumps({"game": game, "moves": it}) + "\n" for it in games))
    return path


def analysed(path, *arguments):
    done = anyply("analyse", path, "--json", "--concurrency", 1, *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_losses_are_those_of_plain_minimax_in_an_othello_ending(tmp_path):
    rng, state = random.Random(3), State.start(load_game("othello"))
    while not state.result:
        state = state.play(rng.choice(state.legal_moves))
    states = state.history()[-8:]
    moves = Record(state).moves[-7:]

    @functools.cache
    def exact(state):
        if state.result:
            return int(state.game.outcome(state.position))
        return max(-exact(state.play(move)) for move in state.legal_moves)

    write_records(
        tmp_path / "end.ggf", [Record(State.start(state.game, states[0].fen).after(moves))]
    )
    found = analysed(tmp_path / "end.ggf", "--depth", 12)
    assert [(it["ply"], it["move"]) for it in found] == list(enumerate(moves, 1))
    for it, before, after in zip(found, states, states[1:], strict=False):
        assert it["score"] == exact(before) == -exact(before.after([it["best"]]))
        assert it["exact"] and it["loss"] == exact(before) + exact(after)
    assert any(it["loss"] for it in found)


def test_a_thrown_win_is_a_blunder_and_a_lost_position_has_none(tmp_path):
    found = analysed(record_file(tmp_path / "a.jsonl", "bachet", "1 1 2 1 1 2 1 2"))
    assert [it["mark"] for it in found] == ["blunder", None, None, None, None, None, None, None]
    assert (found[0]["best"], found[0]["mate"], found[0]["loss"]) == ("2", 4, 200_000)


def test_the_table_the_record_and_the_plot(tmp_path):
    source = tmp_path / "a.jsonl"
    fields = {"game": "tictactoe", "moves": "b2 b1 a1 c3 a2 a3 c2", "comments": {"2": "mine"}}
    source.write_text(json.dumps(fields | {"tags": {"first": "[red]Ann\x1b[2J"}}))
    out, plot = tmp_path / "b.jsonl", tmp_path / "b.png"
    done = anyply("analyse", source, "--out", out, "--plot", plot, "--concurrency", 1)
    lines = done.stdout.splitlines()
    assert lines[0] == "Game 1: [red]Ann?[2J v O; X wins (three in a row)"
    assert lines[3].split()[:3] == ["2", "O", "b1??"] and "blunder" in lines[3]
    assert "O: lost nothing on 2 of 3 moves; mistakes 0, blunders 1" in lines
    (record,) = read_records(out)
    assert record.comments[2].startswith("[%eval #3] mine (anyply: ?? blunder, loses the game; ")
    assert len(record.comments) == 6 and plot.read_bytes().startswith(b"\x89PNG")


def test_the_plot_names_the_players_and_the_mistakes(tmp_path):
    fields = {"game": "tictactoe", "moves": "b2 b1 a1", "tags": {"first": "Ann", "second": "Bo"}}
    (tmp_path / "a.jsonl").write_text(json.dumps(fields))
    analysed(tmp_path / "a.jsonl", "--plot", tmp_path / "a.svg")
    text = (tmp_path / "a.svg").read_text()
    assert all(it in text for it in ("Expected score of Ann (X)", "Ann v Bo", "2. b1??"))


def test_workers_give_the_same_analysis_as_one_process(tmp_path):
    path = record_file(tmp_path / "a.jsonl", "othello", "f5 d6 c3 d3 c4 f4 f6 g5", "d3 c3")
    alone = analysed(path, "--depth", 4)
    assert alone == analysed(path, "--depth", 4, "--concurrency", 2)
    assert [it["game"] for it in alone] == [1] * 8 + [2] * 2
    assert analysed(path, "--depth", 4, "--only", 2) == alone[8:]
    assert all(it["loss"] >= 0 and (it["move"] != it["best"] or not it["loss"]) for it in alone)


def test_monte_carlo_search_sees_a_missed_block(tmp_path):
    path = record_file(tmp_path / "a.jsonl", "tictactoe", "a1 b2 b1 a3")
    last = analysed(path, "--nodes", 3000, "--option", "Search=mcts")[-1]
    assert (last["best"], last["mark"]) == ("c1", "blunder")


def test_a_bad_game_is_reported_and_its_file_is_not_cut_down(tmp_path):
    path = record_file(tmp_path / "a.jsonl", "bachet", "3", "2")
    before = path.read_bytes()
    assert anyply("analyse", path, "--out", path).returncode == 2
    done = anyply("analyse", path, "--json", "--out", tmp_path / "b.jsonl", "--concurrency", 1)
    assert done.returncode == 1 and "game 1: line 1: move 1 (3) is illegal" in done.stderr
    assert json.loads(done.stdout)["game"] == 2 and path.read_bytes() == before


def test_a_plug_in_reaches_the_workers(tmp_path):
    path = record_file(tmp_path / "a.jsonl", "connectfour", "a1 b1 a2 b2 a3 g1")
    game = ROOT / "examples" / "connect_four.py"
    last = analysed(path, "--game", game, "--depth", 3, "--concurrency", 2)[-1]
    assert (last["best"], last["mark"]) == ("a4", "blunder")


@pytest.mark.parametrize(
    "arguments, code, cause",
    [
        ("missing.jsonl", 1, "cannot read"),
        ("a.jsonl --only 2", 1, "has no game 2"),
        ("a.jsonl --depth 0", 2, "whole number"),
        ("a.jsonl --out b.doc", 2, "cannot write"),
        ("a.jsonl --out no/b.jsonl", 2, "no folder"),
        ("a.jsonl --option Evaluator=nothing", 2, "no evaluator"),
    ],
)
def test_what_cannot_work_is_refused_first(tmp_path, arguments, code, cause):
    record_file(tmp_path / "a.jsonl", "bachet", "2")
    done = anyply("analyse", *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (code, "") and cause in done.stderr


@pytest.mark.parametrize("command", ["", "play", "board", "analyse"])
def test_help_has_a_worked_example(command):
    example = anyply(*command.split(), "--help").stdout.partition("\nexample")[2]
    assert f"anyply {command}" in example
