from collections import Counter

import pytest

from anyply import InputError, State, load_game
from anyply.games.checks.conformance import random_states
from anyply.games.records.formats import read_records, write_records
from anyply.games.records.record import Record
from anyply.games.rules import rules_of
from anyply.games.state import Result
from support import reference_data

ENGLISH, RUSSIAN, BRAZILIAN = (
    f"draughts:variant={name}" for name in ("english", "russian", "brazilian")
)


@pytest.fixture
def read(tmp_path):
    def read(text, game=None, name="games.pdn"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return list(read_records(tmp_path / name, game and load_game(game)))

    return read


@pytest.mark.parametrize(
    ("text", "spec", "plies"),
    [
        ('[GameType "21,B,8,8,N1,0"] 1. 11-15 22-18 2. 15x22', ENGLISH, 3),
        ('[GameType "25"] 1. c3-d4 b6-c5 2. d4:b6', RUSSIAN, 3),
        ('[GameType "26"] 1. 22-18 9-14 2. 18x9', BRAZILIAN, 3),
        ('[Variant "Brazilian"] 1. c3-d4', BRAZILIAN, 1),
        ("1. 11-15 22-18", ENGLISH, 2),
        ("1.a3b4 ba5! 2. C3 - D4 a5 : e5", RUSSIAN, 4),
        ("1. \u04413-d4 b6-\u04415 2. d4\u0445b6", RUSSIAN, 3),
        ('[FEN "W:W21-32:B1-12"] 1. c3-d4', RUSSIAN, 1),
        ('[FEN "W:Wb6:Bc7,e7,a7"] *', RUSSIAN, 0),
        ('[FEN "W:Wb6:Bc7,e7,h8"] 1. b6xf6 h8-g7 2. f6xh8', RUSSIAN, 3),
        ('[FEN "W:Wb6:Bc7,f6"] 1. b6xd8', BRAZILIAN, 1),  # a Russian king would have to go on
        # On squares 1 to 32, the moves decide; or else the form of the result.
        ('[FEN "W:W22:B1"] 1. 22-18 1-5', ENGLISH, 2),
        ('[FEN "W:W22:B1"][Result "1-0"] 1. 22-18 1-7', "draughts", 2),
        ('[FEN "W:W22:B1"][Result "0-1"]', ENGLISH, 0),
        ('[FEN "W:W22:B1"][Result "2-0"]', "draughts", 0),
        ('[FEN "W:W42:B1"][Result "1-0"]', "draughts", 0),
        ('[FEN "B:W21,22,23,24,25,26,27,29,30,31,32:B1,2,3,4,6,7,8,9,10,11,12"] *', ENGLISH, 0),
        ('[Variant "American/English"] 1. c3-d4 b6-c5 2. d4xb6 a7xc5 *', ENGLISH, 4),
        ('[GameType "21"] 1. b6-a5 c3-d4', ENGLISH, 2),
        ('[Variant "Checkers"][FEN "W:W22:B1"][Result "2-0"]', ENGLISH, 0),
    ],
)
def test_the_variant_of_a_game(read, text, spec, plies):
    (record,) = read(text)
    assert (record.game.spec, record.state.plies) == (spec, plies)


def test_a_position_that_fits_both_boards_follows_its_file_or_has_a_warning(read):
    either, large = '[FEN "W:W22:B1"] *\n\n', '[FEN "W:W42:B1"] *\n\n'
    (alone,) = read(either)
    assert alone.game.spec == ENGLISH and "8x8 and 10x10" in alone.warning
    assert [(it.game.spec, it.warning) for it in read(either + large)] == [("draughts", "")] * 2
    assert not read(either, ENGLISH)[0].warning


@pytest.mark.parametrize("fen", ["W:Wc3,a1:Bd4,f6,b8", "W:W22,29:B18,11,1:H0:F1"])
def test_playstrategy_has_black_at_the_bottom_and_a_move_for_each_jump(read, fen):
    tags = f'[P1 "ada"][P2 "ben"][Variant "American/English"][FEN "{fen}"]'
    (record,) = read(f"{tags} 1. c3xe5 e5xg7 b8-a7 (b8-c7) 2. a1-b2 *")
    assert (record.fen, record.moves) == ("B:W15,22,32:B4,11", ["11x25", "32-28", "4-8"])
    assert record.player_names == ["ada", "ben"] and record.root.line()[1].children[1].move


# In Russian, White would have to capture backwards, d4xf2.
CZECH = '[FEN "W:Wd4:Be3,h8"] 1. d4-c5 *'


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('[GameType "29"] 1. c3-d4', "Czech"),
        ('[GameType "22,W,8,8,N2,1"] 1. 21-17', "Italian"),
        ('[GameType "20"][Variant "Antidraughts"] 1. 32-28', "Antidraughts"),
        ('[Variant "Pool"] 1. c3-d4', "Pool"),
        (f'1. c3-d4 *\n\n[Result "1-0"] 1-0\n\n{CZECH}', "Czech"),
    ],
)
def test_another_variant_is_refused_by_name(read, text, name):
    assert {isinstance(it, InputError) and name in str(it) for it in read(text)} == {True}


def test_a_named_variant_holds_unless_the_game_has_a_type(read):
    records = read('1. c3-d4 *\n\n[GameType "21"]\n1. 9-13 *', BRAZILIAN)
    assert [record.game.spec for record in records] == [BRAZILIAN, ENGLISH]
    assert read('[FEN "W:W22:B1"][Result "0-1"]', "draughts")[0].game.spec == "draughts"


@pytest.mark.parametrize(("text", "spec"), [("1. 9-13 22-18", ENGLISH), ("1. g3-h4", RUSSIAN)])
def test_a_file_without_the_suffix(read, text, spec):
    assert read(text, name="game")[0].game.spec == spec


def test_an_error_is_of_the_variant_that_fits_longest(read):
    (error,) = read("1. 11-15 22-18 2. 9-13 *")
    assert isinstance(error, InputError)
    assert "black's move 2 (9-13) is illegal; legal moves: 15x22" in str(error)
    (error,) = read("1. c3-d4 f6-e5 2. d4-c5 *")
    assert f"names no variant, and fits neither {RUSSIAN} nor {BRAZILIAN}" in str(error)


def test_the_standards_8x8_examples():
    """None has a GameType. The one error is a game with the FEN `W::.`."""
    rules_of(load_game(ENGLISH)).call.compile()
    errors, games = [], Counter()
    for path in reference_data("draughts/pdn-8x8").glob("*.pdn"):
        found = list(read_records(path))
        assert len(found) == path.read_bytes().count(b"[Event "), path.name
        errors += [str(it) for it in found if isinstance(it, InputError)]
        games.update(it.game.spec for it in found if isinstance(it, Record))
    assert games == {ENGLISH: 1249, RUSSIAN: 153}
    assert len(errors) == 1 and "'W::.'" in errors[0]


def test_in_english_black_is_the_first_player(read):
    (record,) = read('[White "w"][Black "b"][Result "1-0"] 1. 11-15 1-0')
    assert (record.player_names, record.result.winner) == (["b", "w"], 0)


@pytest.mark.parametrize(
    ("spec", "moves", "header", "text"),
    [
        (ENGLISH, "11-15 22-18 15x22", ('[Black "a"]', '[GameType "21"]'), "2. 15x22 *"),
        (RUSSIAN, "cd4 bc5 db6", ('[White "a"]', '[GameType "25"]'), "2. d4:b6 *"),
        (BRAZILIAN, "cd4 bc5 db6", ('[White "a"]', '[GameType "26"]'), "2. d4xb6 *"),
    ],
)
def test_what_is_written(tmp_path, spec, moves, header, text):
    record = Record(State.start(spec).after(moves), Result(0, ""), {"first": "a"})
    write_records(tmp_path / "out.pdn", [record])
    written = (tmp_path / "out.pdn").read_text()
    assert all(part in written for part in (*header, '[Result "1-0"]', text)), written


@pytest.mark.parametrize("spec", [ENGLISH, RUSSIAN, BRAZILIAN])
def test_random_games_survive_writing_and_reading(tmp_path, spec):
    tags = {"first": "a", "second": "b"}
    records = [Record(it, None, tags) for it in random_states(load_game(spec), 400) if it.is_over]
    write_records(tmp_path / "out.pdn", records)
    again = [(it.state, it.result, it.tags) for it in read_records(tmp_path / "out.pdn")]
    assert again == [(it.state, it.result, tags) for it in records]
