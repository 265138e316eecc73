"""Input beyond each limit is refused with its reason, by a process that has little memory."""

import json
import os
import subprocess
import zipfile

import pytest

from release.pins import EXPECTED, unpack
from support import ANYPLY, PATIENCE, limited

CAP = 900 << 20  # of address space, most of which the libraries take
SHUFFLE = ["g1f3", "g8f6", "f3g1", "f6g8"] * 5001
KINGS = "50-44 1-7 44-50 7-1 " * 5001
DEEP, WIDE = 200_000, 200_002
# Each node has two children, and the tree goes on from the second.
BRANCHES = [{}, *({"parent": number - number % 2} for number in range(2200))]


def capped(*arguments, stdin=b"", **env):
    done = subprocess.run(
        [*ANYPLY, *arguments],
        input=stdin,
        capture_output=True,
        timeout=PATIENCE,
        preexec_fn=limited("RLIMIT_AS", CAP),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"} | env,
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
    "deep.sgf": ("(;SZ[5]" + "(;C[x])(;C[x]" * 2000 + ")" * 2000 + ")", "1,000 deep"),
    "branches.jsonl": (json.dumps({"game": "tictactoe", "tree": BRANCHES}), "1,000 deep"),
    "wide.jsonl": (json.dumps({"game": "tictactoe", "tree": [{}] * WIDE}), "200,000 moves"),
    "wide.pgn": ("1. e4 " + "(1. d4)" * WIDE, "200,000 moves"),
    "wide.sgf": ("(;SZ[2]" + "(;C[x])" * WIDE + ")", "200,000 moves"),
    "deep.jsonl": ('{"moves": ' + "[" * DEEP + "]" * DEEP + "}", "nested too deeply"),
}


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_that_is_too_long_or_too_deep(tmp_path, name):
    text, cause = RECORDS[name]
    (tmp_path / name).write_text(text)
    code, said = capped("replay", tmp_path / name)
    assert code == 1 and cause in said


def test_a_position_on_a_line_of_a_hundred_megabytes():
    lines = b"XX-OO---- X; bm c1\nXX-OO---- X; id " + b"x" * (100 << 20)
    code, said = capped("replay", "-", "--game=tictactoe", stdin=lines)
    assert code == 1 and "line 2 is longer than 1 MB" in said


def write_bomb(path, megabytes):
    """Its array claims to have 4 GB, and unpacks to so many megabytes."""
    header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (%d,)}\n" % (4 << 30)
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("tables.npy", "w") as member,
    ):
        member.write(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header)
        for _ in range(megabytes):
            member.write(bytes(1 << 20))


@pytest.mark.parametrize(("megabytes", "cause"), [(0, "damaged"), (1024, "1 GB")])
def test_weights_that_unpack_to_a_gigabyte(tmp_path, megabytes, cause):
    write_bomb(tmp_path / "a.npz", megabytes)
    code, said = capped(f"--option=Evaluator={tmp_path / 'a.npz'}")
    assert code == 2 and cause in said


@pytest.mark.parametrize(("megabytes", "cause"), [(0, "damaged"), (64, "64 MB")])
def test_a_shard_that_unpacks_to_too_much_is_skipped(tmp_path, megabytes, cause):
    write_bomb(tmp_path / "games-0.npz", megabytes)
    flags = "--game=tictactoe", "--games=1", "--concurrency=1", f"--out={tmp_path}"
    code, said = capped("selfplay", *flags, ANYPLY_UNCOMPILED="1")
    assert code == 0 and cause in said.partition("skipped")[2]


@pytest.mark.parametrize(
    ("option", "name", "cause"),
    [("Book", "draughts.book", "damaged"), ("Tables", "draughts.tables", "cannot be mapped")],
)
def test_a_book_or_a_table_that_is_larger_than_the_memory(tmp_path, option, name, cause):
    path = unpack(list(EXPECTED)[-1], tmp_path) / name
    os.truncate(min(path.iterdir()) if path.is_dir() else path, CAP)
    script = f"setoption name {option} value {path}\nisready"
    _, said = capped("--game=draughts", stdin=script.encode(), ANYPLY_UNCOMPILED="1")
    assert "readyok" in said.partition(cause)[2]


def test_a_policy_net_of_over_a_gigabyte(tmp_path):
    (path := tmp_path / "a.onnx").touch()
    os.truncate(path, 2 << 30)
    code, said = capped("--game=tictactoe", f"--option=Evaluator={path}")
    assert code == 2 and "larger than 1 GB" in said


@pytest.mark.parametrize("size", [DEEP, CAP], ids=["deep", "large"])
def test_a_tuning_that_is_too_deep_or_larger_than_the_memory(tmp_path, size):
    (path := tmp_path / "tuning.json").write_text('{"anyply": "tuning", "terms": ' + "[" * DEEP)
    os.truncate(path, size)
    flags = "--game=tictactoe", "--engine=depth=1", "--param=Level=5,1,9", "--games=2"
    code, said = capped("tune", *flags, "--openings=none", f"--out={tmp_path}")
    assert code == 1 and "tuning.json is damaged" in said


TAGS = '[White "{}"]\n[Black "b"]\n[Result "1-0"]\n\n{} 1-0\n\n'


@pytest.mark.parametrize(
    ("players", "spaces", "cause"), [(10_000, 0, "over 10,000 players"), (1, 20 << 20, "16 MB")]
)
def test_too_many_players_or_too_long_a_game_to_rate(tmp_path, players, spaces, cause):
    text = "".join(TAGS.format(number, " " * spaces) for number in range(players))
    (tmp_path / "a.pgn").write_text(text)
    code, said = capped("ratings", tmp_path / "a.pgn")
    assert code == 1 and cause in said


def test_a_variation_at_every_ply_of_the_longest_game_fits(tmp_path):
    others = ["a3", "a6"] * 10_000
    (tmp_path / "a.pgn").write_text(" ".join(map("{} ({})".format, SHUFFLE, others)))
    code, said = capped("replay", tmp_path / "a.pgn")
    assert code == 0 and "20000 plies" in said.replace(",", "")


def test_a_hash_beyond_the_memory_leaves_the_old_one():
    sizes = "".join(f"setoption name Hash value {size}\n" for size in (99999999, 1000))
    _, said = capped("--game=tictactoe", stdin=f"{sizes}ugi".encode())
    assert "Hash must be from 1" in said and "no memory for a Hash of 1000 MB" in said
    assert "Hash type spin default 32 " in said
