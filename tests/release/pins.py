"""Finds each release's pins, and puts the same questions to a stored file as that release did."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

from support import PATIENCE, anyply

HERE = Path(__file__).parent
EXPECTED = {
    path.parent.name: json.loads(path.read_text("utf-8"))
    for path in sorted(HERE.glob("*/expected.json"))
}
# These runs are so short that compiling would take longer.
UNCOMPILED = {"ANYPLY_UNCOMPILED": "1"}
# The sections of expected.json that hold an engine's files, with the option that takes each.
OPTIONS = {"evaluators": "Evaluator", "books": "Book", "tables": "Tables"}
MATCH = ["match", "--game", "tictactoe", "--games", 8, "--out", "match"]
MATCH += ["--engine", "name=deep depth=3", "--engine", "name=shallow depth=1"]
# Its third engine was added to a match of two.
GROWN_MATCH = [*MATCH, "--out", "grown", "--engine", "name=added depth=2"]
TUNING = {"game": "tictactoe", "engine": "nodes=30", "params": "Level=2,1,9,3"}
TUNING |= {"openings": "random", "concurrency": 1}

_DATA_SETS = """
import anyply, json, sys, zlib
found = {}
for name, game in json.load(sys.stdin).items():
    data = anyply.Dataset(name, game)
    columns = {it: getattr(data, it) for it in ("scores", "results", "quiet", "game_ids")}
    columns["inputs"] = data.inputs()
    for key, floats in ("observations", data.observations()), ("policies", data.policies):
        columns[key] = (1000 * floats).round()
    found[name] = {key: zlib.crc32(it.astype("<i8").tobytes()) for key, it in columns.items()}
    found[name] |= {"game": game, "rows": len(data)}
print(json.dumps(found))
"""


def unpack(release, folder):
    with tarfile.open(HERE / release / "stored.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def run(folder, *arguments):
    done = anyply(*arguments, cwd=folder, env=UNCOMPILED)
    assert done.returncode == 0, done.stderr
    return done.stdout


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def answers(folder, section, name, game, positions):
    """The file's score in each position, or its move if it gives no scores.

    A position is a line of moves, or for tables a FEN. No search or shipped net has a say.
    """
    options = [f"{OPTIONS[section]}={name}", "Seed=1"]
    ask, answer = "go depth 1", r"^bestmove (\S+)"
    if section != "evaluators":
        options += "Search=random", "Evaluator=none"
        answer = r"^info .*score (\w+ \S+).*\nbestmove|^bestmove"
    elif name not in ("classic.npz", "boxes.sqlite"):
        ask, answer = "eval", r"^eval: (\S+)"
    start = "fen" if section == "tables" else "startpos moves"
    script = "".join(f"position {start} {it}\n{ask}\n" for it in positions)
    flags = [f"--option={it}" for it in options]
    done = anyply("--game", game, *flags, stdin=script, cwd=folder, env=UNCOMPILED)
    assert done.returncode == 0 and "info string" not in done.stdout + done.stderr, done
    return dict(zip(positions, re.findall(answer, done.stdout, re.M), strict=True))


def saved_reviews(folder, names):
    return {it: json_lines(run(folder, "analyse", it, "--saved", "--json")) for it in names}


def data_sets(folder, games):
    """For each folder that `games` names: its game, its rows and each array's checksum."""
    text = subprocess.check_output(
        [sys.executable, "-P", "-c", _DATA_SETS],
        input=json.dumps(games).encode(),
        cwd=folder,
        env=os.environ | UNCOMPILED,
        timeout=PATIENCE,
    )
    return json.loads(text)
