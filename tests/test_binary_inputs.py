"""A binary file that is given for text is named as such, and its bytes are not shown."""

import gzip
import random

import pytest

import anyply

BINARIES = {
    "gzip": gzip.compress(b"f5 d6 c3\n" * 50, mtime=0),  # or its bytes would vary with the clock
    "noise": random.Random(1).randbytes(5000),
    "picture": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
}


def as_openings(game):
    return lambda file: anyply.match(game, ["depth=1"] * 2, 2, openings=file)


def as_records(file):
    return list(anyply.read_records(file))


READERS = {
    "openings.txt": as_openings("othello"),
    "openings.bin": as_openings("chess"),
    "openings.epd": as_openings("chess"),
    "openings.pgn": as_openings("chess"),
    **{f"games.{it}": as_records for it in ("pgn", "pdn", "sgf", "ggf", "jsonl", "epd")},
    "rated.pgn": anyply.ratings,
    "table.csv": lambda file: anyply.Player({"Game": "othello", "Evaluator": file}),
}


@pytest.mark.parametrize("name", READERS)
def test_a_binary_file_is_no_text(name, tmp_path):
    for data in BINARIES.values():
        (tmp_path / name).write_bytes(data)
        with pytest.raises(anyply.InputError, match=rf"{name} is not a text file"):
            READERS[name](tmp_path / name)


def test_text_that_is_padded_with_nul_is_still_text(tmp_path):
    (file := tmp_path / "games.pgn").write_bytes(b"1. e4 e5 1-0\n".ljust(128, b"\0"))
    assert as_records(file)[0].moves == ["e2e4", "e7e5"]
