"""Each reader gives the same for a file as people really save it."""

import re

import pytest

from anyply import InputError, State, load_game
from anyply.evaluators.registry import load_evaluator
from anyply.games.records.formats import read_records
from anyply.tools.arena.openings import Openings
from support import anyply

BOARD = "-" * 27 + "OX------XO" + "-" * 27
FEN = "4k3/8/8/8/8/8/4P3/R3K3 w Q -"
RECORDS = {
    "a.pgn": '[White "Zoë"]\n[Result "0-1"]\n\n1. f3 e5\n2. g4 Qh4# 0-1\n\n[White "B"]\n\n1. b3 *',
    "b.pgn": "1. e4 e5 2. Nf3 b6 3. Bc4 Ba6 4. Bxa6 b5 5. O-O *\n\n1. d4 d5 *",
    "a.pdn": '[White "Zoë"]\n\n1. 32-28 19-23\n2. 28x19 *\n\n[FEN "W:WK4:B20"]\n\n1. 4-9 *',
    "a.epd": f'{FEN} id "Zoë";\n{FEN.replace(" w ", " b ")}',
    "a.sgf": "(;GM[1]SZ[9]PB[Zoë]\n;B[ee]\n;W[cc])\n(;GM[1]SZ[5];B[cc])",
    "a.ggf": f"(;GM[Othello]PB[Zoë]\nBO[8 {BOARD.replace('X', '*')} *]B[f5]W[d6];)\n" * 2,
    "a.txt": "f5d6c3 # Zoë\nd3c5",
    "a.obf": f"{BOARD} X; Zoë\n{BOARD} O;",
    "a.jsonl": '{"game": "othello", "moves": ["f5"], "tags": {"first": "Zoë"}}\n' * 2,
}
SAVED_FORMS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16, big end, no mark": lambda text: text.encode("utf-16-be"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank rows": lambda text: f"\n \n{text}\n\t\n\n".replace("\n", "\n\n").encode(),
    "a title with a year first": lambda text: f"2024 Club championship\n{text}".encode(),
    "a title": lambda text: f"Club night 1999 (Zoë's)\nsecond part\n\n{text}".encode(),
}
saved = pytest.mark.parametrize("save", SAVED_FORMS.values(), ids=SAVED_FORMS)


def records_in(path, data):
    path.write_bytes(data)
    return [
        str(it) if isinstance(it, InputError) else (it.state.fen, it.result, it.tags, it.comments)
        for it in read_records(path)
    ]


@saved
@pytest.mark.parametrize("name", RECORDS)
def test_records(tmp_path, name, save):
    plain = records_in(tmp_path / name, RECORDS[name].encode())
    assert [type(record) for record in plain] == [tuple, tuple]
    assert records_in(tmp_path / name.upper(), save(RECORDS[name])) == plain


@pytest.mark.parametrize("change", [str.upper, str.lower])
@pytest.mark.parametrize("name", sorted(set(RECORDS) - {"a.epd"}))  # there, case is the colour
def test_records_in_one_letter_case(tmp_path, name, change):
    plain = records_in(tmp_path / name, RECORDS[name].encode())
    changed = records_in(tmp_path / name, change(RECORDS[name]).encode())
    assert [record[:2] for record in changed] == [record[:2] for record in plain]


@pytest.mark.parametrize("name", ["a.pgn", "b.pgn", "a.pdn"])
def test_a_game_that_begins_on_the_line_of_its_title(tmp_path, name):
    plain = records_in(tmp_path / name, RECORDS[name].encode())
    assert records_in(tmp_path / name, f"Our game: {RECORDS[name]}".encode()) == plain


@pytest.mark.parametrize("name", ["a.pgn", "a.pdn", "a.sgf", "a.ggf", "a.jsonl"])
def test_a_markdown_fence_is_skipped(tmp_path, name):
    plain = records_in(tmp_path / name, RECORDS[name].encode())
    assert records_in(tmp_path / name, f"```{name[2:]}\n{RECORDS[name]}\n```\n".encode()) == plain


def test_a_version_may_have_a_decimal_point(tmp_path):
    (record,) = records_in(tmp_path / "a.jsonl", b'{"version": 1.0, "game": "bachet", "moves": []}')
    assert record[0] == "11 1"


def test_a_fen_in_one_letter_case_names_the_cause(tmp_path):
    (error,) = records_in(tmp_path / "a.epd", FEN.upper().encode())
    assert re.search("line 1: .*king", error)


def test_a_capital_b_that_fits_a_bishop_and_a_pawn_is_refused(tmp_path):
    (error,) = records_in(tmp_path / "a.pgn", b"1. D4 E6 2. BD2 BB4 3. NC3 BXC3 4. BXC3 *")
    assert "ambiguous: d2c3 or b2c3" in error


@pytest.mark.parametrize("name", RECORDS)
def test_a_title_alone_is_no_record(tmp_path, name):
    with pytest.raises(InputError):
        (tmp_path / name).write_text("Club night\n")
        raise next(read_records(tmp_path / name))


@pytest.mark.parametrize("save", [*SAVED_FORMS.values(), lambda text: text.upper().encode()])
@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ("othello", f"f5d6 # Zoë\n{BOARD} O"),
        ("draughts", "32-28 19-23\nW:WK4:B20"),
        ("chess", "e4 e5\nstartpos moves g1f3"),
    ],
)
def test_openings(tmp_path, spec, text, save):
    def openings_in(data):
        (tmp_path / "book.txt").write_bytes(data)
        book = Openings(load_game(spec), str(tmp_path / "book.txt"), None, None, 3)
        return [book[number] for number in range(3)]

    first, second, again = plain = openings_in(text.encode())
    assert first == again != second
    assert openings_in(save(text)) == plain


@saved
def test_tables(tmp_path, save):
    game = load_game("tictactoe")
    (tmp_path / "table.csv").write_bytes(save("# Zoë\n1,2,3\n4,5,6\n7,8,9"))
    position = State.start(game).after("b2 a1").position
    assert load_evaluator(str(tmp_path / "table.csv"), game).evaluate(game, position) == 400


@pytest.mark.parametrize("command", [["replay"], ["analyse", "--depth=1", "--concurrency=1"]])
def test_a_name_that_the_locale_cannot_spell(tmp_path, command):
    (tmp_path / "a.ggf").write_text(RECORDS["a.ggf"], "utf-8")
    ascii_only = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "ANYPLY_UNCOMPILED": "1",
    }
    done = anyply(*command, tmp_path / "a.ggf", env=ascii_only)
    assert done.returncode == 0 and "Zo?" in done.stdout


def names_in(path, data):
    return [tags.get("first") for _, _, tags, _ in records_in(path, data)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["Zoë", "Ñ", "Þór Ólafsson", "Müller\u2013Weiß", "3\u00d72", "à"])
def test_a_first_accent_late_in_a_large_file(tmp_path, name, encoding):
    text = "% filler\n" * 300_000 + f'[White "{name}"]\n\n1. e4 *'
    assert names_in(tmp_path / "a.pgn", text.encode(encoding)) == [name]


def test_a_collection_that_was_joined_from_files_is_read_in_one_encoding(tmp_path):
    def joined(*encodings):
        data = b"".join('[White "Zoë"]\n\n1. e4 *\n\n'.encode(it) for it in encodings)
        return names_in(tmp_path / "a.pgn", data)

    assert joined("utf-8-sig", "utf-8", "utf-8-sig") == ["Zoë"] * 3
    assert joined("cp1252", "utf-8") == ["Zoë", "Zoë".encode().decode("cp1252")]


@pytest.mark.parametrize("name", ["a.pgn", "a.pdn", "a.epd", "a.txt", "a.obf", "a.jsonl"])
def test_lines_that_end_in_nul(tmp_path, name):
    padded = f"{RECORDS[name]}\n".replace("\n", "\0\n").encode()
    assert records_in(tmp_path / name, padded) == records_in(
        tmp_path / name, RECORDS[name].encode()
    )


@pytest.mark.parametrize("name", sorted(set(RECORDS) - {"b.pgn"}))
def test_cyrillic_as_windows_saves_it(tmp_path, name):
    text = re.sub("Zoë", "Иванов Пётр", RECORDS[name])
    found = records_in(tmp_path / name, text.encode("cp1251"))
    assert "Иванов Пётр" in str(found) and found == records_in(tmp_path / name, text.encode())


def test_a_few_accents_among_many_moves_are_western(tmp_path):
    game = '[White "Groß"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 *\n\n'
    assert names_in(tmp_path / "a.pgn", game.encode("cp1252") * 50) == ["Groß"] * 50


@pytest.mark.parametrize("shift", range(3))
def test_a_very_long_line_keeps_every_character(tmp_path, shift):
    name = "x" * shift + "山" * 200_000
    line = f'{{"game": "othello", "moves": [], "tags": {{"first": "{name}"}}}}'
    assert names_in(tmp_path / "a.jsonl", line.encode()) == [name]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_of_two_moves(tmp_path, encoding):
    plain = records_in(tmp_path / "a.txt", b"f5d6\n")
    assert records_in(tmp_path / "a.txt", "f5d6\n".encode(encoding)) == plain


@pytest.mark.parametrize(
    ("game", "move"), [("othello", "d3"), ("chess", "d3"), ("draughts", "31-26")]
)
def test_a_lone_move_on_stdin_is_a_record_of_the_game_that_is_named(game, move):
    assert anyply("replay", "-", "--game", game, stdin=move).stdout == "1: 1 plies, unfinished\n"


def test_a_null_in_json_is_no_tag_and_no_comment(tmp_path):
    line = b'{"game": "chess", "moves": "e4", "tags": {"first": null}, "comments": {"1": null}}'
    assert records_in(tmp_path / "a.jsonl", line)[0][2:] == ({}, {})


@pytest.mark.parametrize("name", ["book.pgn", "book.txt"])
def test_a_book_with_no_results_has_an_opening_on_each_line(tmp_path, name):
    (tmp_path / name).write_text("1. e4 e5\n1. d4 d5\n1. c4 c5\n")
    book = Openings(load_game("chess"), str(tmp_path / name), None, None, 3)
    assert [" ".join(book[n].moves) for n in range(3)] == ["e2e4 e7e5", "d2d4 d7d5", "c2c4 c7c5"]
