"""A match replaces no file that is not its own to replace, and notices a damaged store."""

import contextlib
import json
import sqlite3

import pytest
from arena_support import RANDOM, arguments, mock, stored


def change(out, statement, *values):
    with contextlib.closing(sqlite3.connect(out / "match.sqlite")) as db, db:
        assert db.execute(statement, values).rowcount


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
def test_a_damaged_game_is_named_and_played_again(damage, run, tmp_path):
    words = arguments(tmp_path, 4, "--export", export := tmp_path / "export.jsonl")
    run(*words)
    moves, before = stored(tmp_path), export.read_bytes()
    change(tmp_path, f"UPDATE games SET {damage} WHERE id = 3")
    code, _, errors = run(*words)
    assert (code, export.read_bytes()) == (2, before) and "game 3 is damaged" in errors
    code, _, errors = run(*words, "--force")
    assert code == 0 and "game 3 in match.sqlite is damaged" in errors
    assert stored(tmp_path) == moves and len(export.read_text().splitlines()) == 4


def test_stored_names_and_an_earlier_version_resume(run, tmp_path):
    engines = "depth=2", "depth=1"
    run(
        *arguments(
            tmp_path,
            2,
            engines=[f"name={name} {it}" for name, it in zip("ab", engines, strict=True)],
        )
    )
    change(tmp_path, "UPDATE terms SET files = ?", '{"engine 1\'s version of anyply": "0.0.1"}')
    code, out, errors = run(*arguments(tmp_path, 4, "--json", engines=engines))
    assert code == 0 and errors.count("another version of anyply") == 1
    assert [engine["name"] for engine in json.loads(out)["engines"]] == ["a", "b"]


@pytest.mark.parametrize("text", [b"CREATE TABLE games", b'{"--game"'])
def test_a_store_that_is_damaged_outside_its_games_is_refused(text, run, tmp_path):
    run(*arguments(tmp_path, 2))
    store = tmp_path / "match.sqlite"
    store.write_bytes(store.read_bytes().replace(text, b"\xff" + text[1:]))
    code, out, errors = run(*arguments(tmp_path, 2))
    assert (code, out) == (1, "") and "match.sqlite is damaged" in errors
