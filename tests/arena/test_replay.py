"""JSON lines, and `anyply replay`."""

import io
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anyply import InputError, State, load_game
from anyply.engine import main
from anyply.games.records.formats import formats_of, read_records, write_records
from anyply.games.records.jsonl import JSON_LINES
from anyply.games.records.record import Record
from anyply.games.registry import built_in_games
from anyply.games.state import Result
from support import OVER, PASS, ROOT, anyply, reference_data

GOOD = {"game": "othello", "moves": OVER.split()}


def replay(capsys, *words):
    code = main(["replay", *map(str, words), "--json"])
    return code, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def lines_file(path, *games):
    path.write_text("".join((it if isinstance(it, str) else json.dumps(it)) + "\n" for it in games))
    return path


@pytest.mark.parametrize("spec", [*built_in_games(), str(ROOT / "examples" / "connect_four.py")])
def test_every_game_survives_every_format_that_it_can_write(spec, tmp_path):
    game, rng = load_game(spec), random.Random(1)
    state = State.start(game)
    while not state.result and state.plies < 70:
        state = state.play(rng.choice(state.legal_moves))
    record = Record(state, Result(1, "resigned"), {"first": "Zoë"}, {1: "a comment"})
    for found in filter(lambda found: found.write, formats_of(game)):
        write_records(path := tmp_path / f"games{found.suffixes[0]}", [record, record], game)
        assert [it.state.fen for it in read_records(path, game)] == [state.fen] * 2
    (again, _) = read_records(tmp_path / "games.jsonl")
    assert (again.result, again.tags, again.comments) == (
        record.result,
        record.tags,
        {1: "a comment"},
    )


def test_a_record_needs_only_its_moves(tmp_path, capsys):
    fen = State.start(load_game("othello")).after(PASS).fen
    file = lines_file(tmp_path / "a.jsonl", {"moves": OVER}, "", {"fen": fen, "moves": ["e3"]})
    code, (over, passed) = replay(capsys, file, "--game", "othello")
    assert (code, over["result"], over["margin"], over["plies"]) == (0, "p1win", 64, 9)
    assert (passed["result"], passed["plies"]) == ("none", 2)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (GOOD | {"moves": ["f5", "a1"]}, "move 2 (a1) is illegal"),
        (GOOD | {"moves": 7}, '"moves" must be a list'),
        (GOOD | {"fen": "XO X"}, "2 cells"),
        (GOOD | {"result": "won"}, "p1win"),
        (GOOD | {"version": 2}, "upgrade"),
        (GOOD | {"game": "shogi"}, "unknown game"),
        ({"moves": []}, "--game"),
        (json.dumps(GOOD)[:-9], "bad JSON"),
        pytest.param("[" * 100_000, "nested", id="nested"),
    ],
)
def test_a_bad_game_is_named_and_the_others_are_read(bad, cause, tmp_path, capsys):
    code, games = replay(capsys, lines_file(tmp_path / "a.jsonl", GOOD, bad, GOOD))
    assert (code, [game.get("plies") for game in games]) == (1, [9, None, 9])
    assert games[1]["error"].startswith("line 2: ") and cause in games[1]["error"]


@pytest.mark.parametrize(("document", "count"), [(GOOD, 1), ([GOOD, GOOD], 2)])
def test_indented_json_is_read_too(document, count, tmp_path, capsys):
    code, games = replay(capsys, lines_file(tmp_path / "a.json", json.dumps(document, indent=2)))
    assert (code, [game["plies"] for game in games]) == (0, [9] * count)


def test_a_record_never_runs_python(tmp_path, capsys):
    (plug_in := tmp_path / "game.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    _, (game,) = replay(capsys, lines_file(tmp_path / "a.jsonl", GOOD | {"game": str(plug_in)}))
    assert "command line" in game["error"] and not (tmp_path / "ran").exists()


def test_a_result_against_the_rules_gets_a_warning(tmp_path, capsys):
    _, (game,) = replay(capsys, lines_file(tmp_path / "a.jsonl", GOOD | {"result": "p2win"}))
    assert game["result"] == "p2win" and "black wins" in game["warning"]


def test_a_bad_file_does_not_stop_the_next(tmp_path, capsys):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\xff\xe0" * 9)
    lines_file(tmp_path / "no-suffix", GOOD)
    names = "missing.jsonl", "empty.jsonl", "photo.jpg", "no-suffix"
    code, games = replay(capsys, *(tmp_path / name for name in names))
    assert (code, ["error" in game for game in games]) == (1, [True, True, True, False])


def test_a_text_file_is_known_by_its_content(tmp_path, capsys):
    for name, text in {
        "a": '[White "A"]\n\n1. e4 e5 *',
        "b": "1. 32-28 19-23 *",
        "c": "f5d6",
    }.items():
        (tmp_path / f"{name}.txt").write_text(text)
    _, games = replay(capsys, *sorted(tmp_path.iterdir()))
    assert [game["game"].partition(":")[0] for game in games] == ["chess", "draughts", "othello"]


def test_conversion_keeps_every_game(tmp_path, capsys):
    files = [reference_data("othello/wth_1980.wtb"), tmp_path / "a.ggf", tmp_path / "a.jsonl"]
    _, first = replay(capsys, files[0], "--out", files[1])
    replay(capsys, files[1], "--out", files[2])
    _, last = replay(capsys, files[2])
    assert len(last) == 160
    assert [(it["fen"], it["result"]) for it in first] == [(it["fen"], it["result"]) for it in last]


def test_a_conversion_that_fails_leaves_the_files_alone(tmp_path, capsys):
    mixed = lines_file(tmp_path / "a.jsonl", GOOD, {"game": "tictactoe", "moves": []})
    (out := tmp_path / "a.ggf").write_text(old := "(;GM[Othello]B[d3];)")
    assert (replay(capsys, mixed, "--out", out)[0], out.read_text()) == (1, old)
    assert replay(capsys, mixed, "--out", mixed)[0] == 2


def test_stdin_and_text_for_people():
    record = GOOD | {"tags": {"first": "Ann", "second": "Bob"}}
    done = anyply("replay", "-", "--board", stdin=json.dumps(record))
    assert done.stdout.startswith("1: Ann v Bob, 9 plies, black wins by 64 (13-0 in discs)\n")
    assert "fen: " in done.stdout


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["f5", "draw", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)
keys = ["game", "fen", "moves", "result", "reason", "margin", "tags", "comments", "version"]


@settings(max_examples=80)
@given(st.dictionaries(st.sampled_from(keys), values, max_size=2))
def test_any_object_is_a_record_or_an_error(changes):
    line = json.dumps(GOOD | {"result": "p1win"} | changes).encode()
    (found,) = JSON_LINES.read(io.BufferedReader(io.BytesIO(line)), None)
    if not isinstance(found, InputError):
        assert b"NaN," not in JSON_LINES.write(found).partition(b'"tags"')[0]
