import json

import pytest

from anyply.base.errors import (
    AmbiguousMoveError,
    IllegalMoveError,
    InputError,
    MalformedMoveError,
)
from anyply.games.checks.conformance import random_states
from anyply.games.records.formats import read_records, write_records
from anyply.games.records.record import Record
from anyply.games.registry import load_game
from anyply.games.rules import rules_of
from anyply.games.state import Result, State
from anyply.tools.arena.openings import parse_line
from support import anyply, reference_data

GAME = load_game("draughts")
MOVES = ["32-28", "19-23", "28x19", "14x23"]
GOOD = '[Event "good"]\n1. 32-28 19-23 2. 28x19 14x23 2-0\n'


@pytest.fixture
def read(tmp_path):
    rules_of(GAME).call.compile()

    def read(text, name="games.pdn"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read_records(tmp_path / name))

    return read


def test_the_examples_of_the_standard_reach_their_final_positions(read):
    folder = reference_data("draughts/pdn")
    for name, games in json.loads((folder / "expected.json").read_text()).items():
        for found, wanted in zip(read((folder / name).read_bytes()), games, strict=True):
            if wanted["final_fen"] is None:  # it has a capture that only later moves settle
                assert found.state.plies == wanted["plies"]
            else:
                fen = wanted["final_fen"].replace("?", "W")
                assert (found.state.plies, found.state.fen) == (wanted["plies"], fen), name


@pytest.mark.parametrize(
    "text",
    [
        "32-28 19-23 28x19 14x23",
        "1.32-28 19-23 2.28-19 14:23 *",
        "1. 32 - 28 1... 19- 23\r\n2. 28 x19 2. ... 14X23\r\n\x1a",
        "1. 32-28!? $1 19-23(?) 2. 28x19* 14x23 ! 1-1",
        "1. 32-28 {not 31-27 (nor 2-0} 19-23 (18-23 (17-22 {)} 1-0) 38-32) 2. 28x19 14x23",
        "% 31-27\n1. 32-28 19-23 % 1-0\n2. 28x19 14x23",
        "\ufeff1. 32\u201328 19\u201323 2. 28\u00d719 14\u00d723 \u00bd\u2013\u00bd",
        '{about the file}\n[gametype "20,W,10,10,N2,0"][FEN "W:W31-50:B1-20."] 32-28 19-23\n'
        "28x19 14x23 2-0 * {the end}",
        '/FEN "?:W31-50:B1-20"/ 32-28 19-23 28x19 14x23',
    ],
)
def test_forms_of_one_game(read, text):
    (record,) = read(text)
    assert record.moves == MOVES


@pytest.mark.parametrize(
    ("ending", "word"),
    [
        *[(text, "p1win") for text in ("2-0", "1-0")],
        *[(text, "p2win") for text in ("0-2", "0-1")],
        *[(text, "draw") for text in ("1-1", "1/2-1/2", "0.5-0.5")],
        *[(text, None) for text in ("*", "0-0", "")],
    ],
)
def test_results(read, ending, word):
    for text in f"1. 32-28 {ending}", f'[Result "{ending}"] 1. 32-28 *':
        (record,) = read(text)
        assert (record.result and record.result.word) == word


@pytest.mark.parametrize(
    ("moves", "win", "draw"),
    [("32-28", "1-0", "1/2-1/2"), ("32-28", "2-0", "1-1"), ("c3-d4", "2-0", "1-1")],
)
def test_an_edited_game_keeps_its_files_scale_of_points(read, tmp_path, moves, win, draw):
    for text in f"1. {moves} {win}", f'[Result "{win}"] 1. {moves} *':
        (record,) = read(text)
        for result, written in (record.result, win), (Result(None, ""), draw), (None, "*"):
            record.result = result
            write_records(tmp_path / "b.pdn", [record])
            lines = (tmp_path / "b.pdn").read_text().splitlines()
            assert [it for it in lines if "Result" in it] == [f'[Result "{written}"]']


TWO_ROUTES = "W:WK4:B13,20,32,37"


@pytest.mark.parametrize(
    ("reply", "fen"), [("37-41", "W:WK15:B41"), ("32-37", "W:WK15:B37"), ("32-38", "W:WK15:B38")]
)
def test_a_later_move_settles_the_route_of_a_capture(read, tmp_path, reply, fen):
    line = json.dumps({"game": "draughts", "fen": TWO_ROUTES, "moves": f"4x15 {reply}"})
    records = read(f'[FEN "{TWO_ROUTES}"]\n\n1. 4x15 {reply} *') + read(line, "a.jsonl")
    assert [(it.state.plies, it.state.fen) for it in records] == [(2, fen)] * 2
    assert parse_line(GAME, f"{TWO_ROUTES} moves 4x15 {reply}").fen == fen


def test_a_move_that_fits_no_route_is_the_error(read):
    (error,) = read(f'[FEN "{TWO_ROUTES}"]\n1. 4x15\n13-18 *')
    assert "line 3: black's move 1 (13-18) is illegal" in str(error)


def test_a_move_that_looks_like_a_result(read):
    (record,) = read('[FEN "?:W49:BK1"] 1... 1-18 2. 49-43 18-01 3. 43-38 1- 6 1-1')
    assert record.moves == ["1-18", "49-43", "18-1", "43-38", "1-6"]
    assert record.result.word == "draw"


def test_games_without_terminators_or_moves(read):
    records = read('[White "a"]\n\n[White "b"]\n32-28\n[White "c"]\n*\n33-28 2-0 34-30')
    assert [(record.tags.get("first"), record.moves) for record in records] == [
        ("a", []),
        ("b", ["32-28"]),
        ("c", []),
        (None, ["33-28"]),
        (None, ["34-30"]),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
def test_encodings_and_a_file_without_the_suffix(read, encoding):
    (record,) = read('[White "Ren\u00e9 \\"R\\""]\n1. 32-28'.encode(encoding), "game")
    assert record.tags == {"first": 'Ren\u00e9 "R"'}


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ("1. 32-28 19-23 2. 31-27 *", IllegalMoveError, "white's move 2 (31-27) is illegal"),
        ("7. 32-28 19-2z 8. 28x19 *", MalformedMoveError, "black's move 7 (19-2z) is malformed"),
        ('[FEN "W:WK4:B13,20,32,37"] 4x15', AmbiguousMoveError, "move 1 (4x15) is ambiguous"),
        ('[FEN "W:W51:B1"] *', InputError, "1 to 50"),
        ('[GameType "22"] 1. 21-17', InputError, "GameType 22"),
        ("[White nobody]", InputError, "cannot read the tag"),
        ("1. 32-28 {oops 19-23 *", InputError, "comment is never closed"),
        ("1. 32-28 (31-27 *", InputError, "variation is never closed"),
        ("1. 32-28 ) *", InputError, "closes no variation"),
        ("1. 32-28 " + "(" * 1001 + ")" * 1001, InputError, "nested more than 1,000"),
        ('1. 32-28 /FEN "W:W31:B1"/', InputError, "set-up after the first move"),
    ],
    ids=range(11),
)
def test_a_bad_game_is_reported_and_the_others_are_read(read, body, kind, message):
    first, error, last = read(f'{GOOD}\n[Event "bad"]\n{body}\n\n{GOOD} {{a comment}}')
    assert first.moves == last.moves == MOVES
    assert type(error) is kind
    assert str(error).startswith("line 5: ") and message in str(error)


def test_replay_names_the_file_the_game_and_the_move(tmp_path):
    (tmp_path / "club.pdn").write_text(f"{GOOD}1. 32-23 *\n{GOOD}")
    done = anyply("replay", tmp_path / "club.pdn")
    assert done.returncode == 1
    assert "club.pdn, game 2: line 3: white's move 1 (32-23) is illegal" in done.stderr


def test_a_file_is_read_across_its_buffers(read):
    records = read(f"{GOOD.strip()} {{{'long ' * 20_000}}} " * 50)
    assert [record.moves for record in records] == [MOVES] * 50


def test_what_is_written(tmp_path):
    state = State.start(GAME, "B:WK4,45:B13,20,32,37,1").after("1-6 4x31x42x15")
    tags = {"second": 'a "b"', "first": "c", "time control": "1+0"}
    record = Record(state, Result(0, "time forfeit"), tags, {1: "a} b"})
    write_records(tmp_path / "out.pdn", [record])
    assert (tmp_path / "out.pdn").read_text().split("\n") == [
        '[White "c"]',
        '[Black "a \\"b\\""]',
        '[Result "2-0"]',
        '[Termination "time forfeit"]',
        '[GameType "20"]',
        '[FEN "B:WK4,45:B1,13,20,32,37"]',
        '[Time_control "1+0"]',
        "",
        "1... 1-6 {a) b} 2. 4x31x42x15 *",
        "",
        "",
    ]


def test_random_games_survive_writing_and_reading(read, tmp_path):
    tags, comments = {"first": "\u0416 \\", "Annotator": '"]'}, {0: "[%clk 1] %", 5: "2-0 (so)"}
    records = [Record(s, None, tags, comments) for s in random_states(GAME, 1000) if s.is_over]
    write_records(tmp_path / "out.pdn", records)
    again = read((tmp_path / "out.pdn").read_bytes())
    assert [(r.moves, r.result, r.tags, r.comments) for r in again] == [
        (r.moves, r.result, tags, comments) for r in records
    ]
