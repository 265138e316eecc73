"""Follows the pages on writing a game: Python blocks join the file, and console blocks are run."""

import json
import re
import shlex
import subprocess

import pytest

from support import ANYPLY, PATIENCE, ROOT, outside_program

TUTORIAL, INTERFACE = (
    (ROOT / "docs" / it).read_text("utf-8") for it in ("tutorial.md", "python.md")
)
BITBOARDS = INTERFACE.partition("## A game on bitboards")[2].partition("\n## ")[0]


def run(command, expected, folder):
    """Each expected line must be printed. `...` stands for anything."""
    define = f'anyply() {{ {shlex.join(ANYPLY)} "$@"; }}'
    done = subprocess.run(
        [outside_program("sh"), "-c", f"{define}\n{command}"],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stdout + done.stderr
    for line in expected:
        pattern = ".*".join(map(re.escape, line.split("...")))
        assert re.search(f"^{pattern}$", done.stdout, re.MULTILINE), done.stdout


def follow(page, tmp_path):
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "python":
            with (tmp_path / "connect_four.py").open("a") as file:
                file.write(block + "\n")
            continue
        for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *expected = step.splitlines()
            run(command, expected, tmp_path)


def test_the_bitboard_version_has_the_same_rules(tmp_path):
    follow(BITBOARDS, tmp_path)
    counts = [re.search(r"nodes: \d+", page)[0] for page in (TUTORIAL, BITBOARDS)]
    assert counts == ["nodes: 823536"] * 2


@pytest.mark.timeout(1200)  # it compiles all that a new game needs
def test_the_tutorial_leads_to_a_won_match(tmp_path):
    follow(TUTORIAL, tmp_path)
    lines = (tmp_path / "trained-v-blind" / "games.jsonl").read_text().splitlines()
    games = [json.loads(line) for line in lines]
    seats = {"p1win": "first", "p2win": "second"}
    winners = [game["tags"][seats[game["result"]]] for game in games if game["result"] in seats]
    assert len(games) == 100
    assert winners.count("trained") > 2 * winners.count("blind")
