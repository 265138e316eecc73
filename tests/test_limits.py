"""Input beyond each limit is refused with its reason, by a process that has little memory."""

import json
import os
import subprocess
import zipfile

import pytest

from support import ANYPLY, PATIENCE, limited

CAP = 900 << 20  # of address space, most of which the libraries take
SHUFFLE = ["g1f3", "g8f6", "f3g1", "f6g8"] * 5001
KINGS = "50-44 1-7 44-50 7-1 " * 5001
DEEP = 200_000


def capped(*arguments, stdin=b""):
    done = subprocess.run(
        [*ANYPLY, *arguments],
        input=stdin,
        capture_output=True,
        timeout=PATIENCE,
        preexec_fn=limited("RLIMIT_AS", CAP),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
    )
    said = (done.stdout + done.stderr).decode()
    assert "Traceback" not in said and "MemoryError" not in said
    return done.returncode, said


@pytest.mark.parametrize(
    ("start", "after", "answer"),
    [
        (b"position ", b"ugi", "ugiok"),
        (b"name\nplay ", b"protocol_version", "= 2"),
        (b"hub\npos ", b"ping", "pong"),
        (b"set ", b"nboard 2", "set myname"),
    ],
)
def test_a_line_of_a_hundred_megabytes(start, after, answer):
    code, said = capped(stdin=start + b"x" * (100 << 20) + b"\n" + after)
    assert code == 0 and answer in said.partition("longer than 1 MB")[2]


def test_a_position_after_too_many_plies():
    script = f"position startpos moves {' '.join(SHUFFLE)}\ngo depth 1"
    _, said = capped("--game=chess", stdin=script.encode())
    assert "bestmove (none)" in said.partition("longer than 20,000 plies")[2]


RECORDS = {
    "long.pgn": (" ".join(SHUFFLE), "20,000 plies"),
    "long.pdn": (f'[FEN "W:WK50,36:BK1,15"] {KINGS}', "20,000 plies"),
    "long.jsonl": (json.dumps({"game": "chess", "moves": SHUFFLE}), "20,000 plies"),
    "long.sgf": ("(;SZ[5]" + ";B[];W[]" * 10_001 + ")", "20,000 plies"),
    "deep.pgn": ("1. e4 " + "(" * DEEP + ")" * DEEP, "1,000 deep"),
    "deep.pdn": ("1. 32-28 " + "(" * DEEP + ")" * DEEP, "1,000 deep"),
    "deep.sgf": ("(;SZ[5]" + "(;C[x]" * DEEP + ")" * DEEP + ")", "1,000 deep"),
    "deep.jsonl": ('{"moves": ' + "[" * DEEP + "]" * DEEP + "}", "nested too deeply"),
}


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_that_is_too_long_or_too_deep(tmp_path, name):
    text, cause = RECORDS[name]
    (tmp_path / name).write_text(text)
    code, said = capped("replay", tmp_path / name)
    assert code == 1 and cause in said


@pytest.mark.parametrize("lies", [False, True])
def test_weights_that_unpack_to_a_gigabyte(tmp_path, lies):
    """Or that are small, but whose array claims to be that large."""
    header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (%d,)}\n" % (4 << 30)
    with (
        zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("tables.npy", "w") as member,
    ):
        member.write(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header)
        for _ in range(0 if lies else 1024):
            member.write(bytes(1 << 20))
    code, said = capped(f"--option=Evaluator={tmp_path / 'a.npz'}")
    assert code == 2 and ("damaged" if lies else "1 GB") in said


def test_a_hash_beyond_the_memory_leaves_the_old_one():
    sizes = "".join(f"setoption name Hash value {size}\n" for size in (99999999, 1000))
    _, said = capped("--game=tictactoe", stdin=f"{sizes}ugi".encode())
    assert "Hash must be from 1" in said and "no memory for a Hash of 1000 MB" in said
    assert "Hash type spin default 32 " in said
