"""A match replaces no file that is not its own to replace, and notices a damaged store."""

import contextlib
import json
import random
import sqlite3

import pytest
from arena_support import RANDOM, arguments, mock, stored

import anyply


def change(out, statement, *values):
    with contextlib.closing(sqlite3.connect(out / "match.sqlite")) as db, db:
        assert db.execute(statement, values).rowcount


def to_format_1(out):
    with contextlib.closing(sqlite3.connect(out / "match.sqlite")) as db:
        db.executescript("""
            ALTER TABLE terms DROP COLUMN checksum; ALTER TABLE games DROP COLUMN checksum;
            PRAGMA user_version = 1; PRAGMA journal_mode = WAL
        """)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


GAME = '{"game": "tictactoe", "moves": ["b2"]}\n'


@pytest.mark.parametrize(
    ("name", "text", "games", "more", "cause"),
    [
        ("book.jsonl", GAME, 2, "--openings {0} --export {0}", "also an input"),
        ("out/games.jsonl", GAME, 2, "--openings {0}", "also an input"),
        ("keep.jsonl", GAME, 0, "--export {0}", "would empty"),
        ("notes.json", '{"a": 1}', 2, "--export {0}", "holds no"),
        ("locked.jsonl", GAME, 2, "--export {0}", "read-only"),
        ("drawing.svg", "<svg/>", 2, "--plot {0}", "holds no plot"),
        ("out/games.jsonl", GAME, 2, "", "of its own"),
        ("out/match.sqlite", "notes", 2, "", "holds no match"),
        ("out/logs/000001.log", "notes", 2, "--log", "holds no"),
    ],
)
def test_only_force_replaces_another_file(name, text, games, more, cause, run, tmp_path):
    (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(0o444 if cause == "read-only" else 0o644)
    words = arguments(tmp_path / "out", games, *(word.format(file) for word in more.split()))
    code, out, errors = run(*words)
    assert (code, out, file.read_text()) == (2, "", text)
    assert cause in errors and "--force" in errors
    assert run(*words, "--force")[0] == 0 and file.read_bytes() != text.encode()


def test_a_file_that_an_engine_reads_is_not_replaced(run, tmp_path):
    (book := tmp_path / "book.jsonl").write_text(GAME)
    engines = f"{mock('none')} arg='--book={book}'", RANDOM
    code, _, errors = run(*arguments(tmp_path / "out", 2, "--export", book, engines=engines))
    assert (code, book.read_text()) == (2, GAME) and "also an input" in errors


def test_outputs_are_written_again_but_never_emptied(run, tmp_path):
    more = "--export", tmp_path / "all.jsonl", "--plot", tmp_path / "elo.svg", "--log"
    for games in 2, 4:
        assert run(*arguments(tmp_path, games, *more))[0] == 0
        assert len((tmp_path / "all.jsonl").read_text().splitlines()) == games
    before = contents(tmp_path)
    assert run(*arguments(tmp_path, 0, *more[2:]))[0] == 0 and contents(tmp_path) == before


@pytest.mark.parametrize("kept", [None, 0, 2])
def test_games_that_the_store_has_lost_stay_in_the_records(kept, run, tmp_path):
    run(*arguments(tmp_path, 4))
    if kept is None:
        (tmp_path / "match.sqlite").write_bytes(b"")
    else:
        change(tmp_path, "DELETE FROM games WHERE id > ?", kept)
    before = (tmp_path / "games.jsonl").read_bytes()
    for _ in range(2):
        code, _, errors = run(*arguments(tmp_path, 2))
        assert (code, (tmp_path / "games.jsonl").read_bytes()) == (2, before)
        assert "games.jsonl" in errors


@pytest.mark.parametrize(
    "damage",
    [
        "record = replace(record, '{\"v', '[\"v')",
        "record = replace(record, 'tictactoe', 'tictactoa')",
        'record = replace(record, \'"moves": ["\', \'"moves": ["z\')',
        "record = replace(record, 'anyply', CAST(x'ff' AS TEXT))",
        "winner = 7",
        "second = 9",
    ],
)
@pytest.mark.parametrize("is_old", [False, True])
def test_a_damaged_game_is_named_and_played_again(damage, is_old, run, tmp_path):
    words = arguments(tmp_path, 4, "--export", export := tmp_path / "export.jsonl")
    run(*words)
    moves, before = stored(tmp_path), export.read_bytes()
    if is_old:
        to_format_1(tmp_path)
    change(tmp_path, f"UPDATE games SET {damage} WHERE id = 3")
    code, _, errors = run(*words)
    assert code == 0 and "game 3 in match.sqlite is damaged" in errors
    assert stored(tmp_path) == moves and export.read_bytes() == before
    assert run(*words)[2] == ""


def test_no_changed_byte_changes_a_match_unnoticed(tmp_path):
    def resume():
        notices = []
        result = anyply.match("tictactoe", [RANDOM] * 2, 24, out=tmp_path, notify=notices.append)
        return result, (tmp_path / "games.jsonl").read_bytes(), " ".join(notices)

    store, rng, repaired = tmp_path / "match.sqlite", random.Random(1), 0
    result, records, _ = resume()
    whole = store.read_bytes()
    page_headers = [page + at for page in range(4096, len(whole), 4096) for at in (0, 4, 9)]
    for place in [*page_headers, *rng.sample([at for at, it in enumerate(whole) if it], 30)]:
        changed = whole[place] ^ 1 << rng.randrange(8)
        store.write_bytes(whole[:place] + bytes([changed]) + whole[place + 1 :])
        try:
            again, lines, notices = resume()
        except anyply.InputError as error:
            assert place < 8192 and "match.sqlite" in str(error)  # the schema and the terms
        else:
            assert lines == records and (again == result or "is damaged, so" in notices)
            repaired += "is damaged, so" in notices
    assert repaired > 20


def test_a_store_needs_no_shared_memory_and_may_be_read_during_a_match(run, tmp_path):
    run(*arguments(tmp_path, 2))
    to_format_1(tmp_path)
    assert run(*arguments(tmp_path, 4))[0] == 0
    with contextlib.closing(sqlite3.connect(tmp_path / "match.sqlite")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("delete",)

        def read_during_game_5(progress):
            db.execute("BEGIN" if progress.done == 5 else "SELECT 1")
            db.execute("SELECT count(*) FROM games").fetchall()
            if progress.done == 6:
                db.rollback()

        anyply.match("tictactoe", [RANDOM] * 2, 8, out=tmp_path, progress=read_during_game_5)
    assert len(stored(tmp_path)) == 8


def test_stored_names_and_an_earlier_version_resume(run, tmp_path):
    run(*arguments(tmp_path, 2, engines=["name=a depth=2", "name=b depth=1"]))
    to_format_1(tmp_path)
    change(tmp_path, "UPDATE terms SET files = ?", '{"engine 1\'s version of anyply": "0.0.1"}')
    code, out, errors = run(*arguments(tmp_path, 4, "--json", engines=["depth=2", "depth=1"]))
    assert code == 0 and errors.count("another version of anyply") == 1
    assert [engine["name"] for engine in json.loads(out)["engines"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("statement", "code", "cause"),
    [
        ("PRAGMA user_version = 3", 1, "newer format"),
        ("PRAGMA application_id = 7", 2, "another program's"),
        ("UPDATE terms SET settings = replace(settings, 'anyply', 'anyplz')", 1, "damaged"),
    ],
)
def test_a_store_that_is_not_ours_to_resume_is_refused(statement, code, cause, run, tmp_path):
    run(*arguments(tmp_path, 2))
    change(tmp_path, statement)
    found, _, errors = run(*arguments(tmp_path, 2))
    assert found == code and cause in errors


@pytest.mark.parametrize("text", [b"CREATE TABLE games", b'{"--game"'])
def test_a_store_that_is_damaged_outside_its_games_is_refused(text, run, tmp_path):
    run(*arguments(tmp_path, 2))
    store = tmp_path / "match.sqlite"
    store.write_bytes(store.read_bytes().replace(text, b"\xff" + text[1:]))
    code, out, errors = run(*arguments(tmp_path, 2))
    assert (code, out) == (1, "") and "match.sqlite is damaged" in errors
