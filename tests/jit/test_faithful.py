"""A user's code gives Python's result when it is compiled, or it is refused at its line."""

import itertools
import os
import re
import time
from collections import Counter
from pathlib import Path

from differential_support import compare
from program_support import random_program

SNIPPETS = [
    paragraph
    for paragraph in Path(__file__).with_name("snippets.txt").read_text().strip().split("\n\n")
    if not paragraph.splitlines()[-1].startswith("#")
]
MINUTES = float(os.environ.get("ANYPLY_FUZZ_MINUTES", 0))
FIRST_SEED = int(os.environ.get("ANYPLY_FUZZ_SEED", 0))


def test_ordinary_snippets_agree_with_python_or_are_refused():
    wrong = []
    for snippet, (kind, detail) in zip(SNIPPETS, compare(SNIPPETS), strict=True):
        if cause := re.match(r"# refused: (.*)", snippet):
            is_right = kind == "refused" and cause[1] in detail and re.search(r"line \d+", detail)
        else:
            is_right = kind == "agrees"
        if not is_right:
            wrong.append(f"{snippet}\n{kind} {detail}")
    assert not wrong, "\n\n".join(wrong)


def test_random_programs_agree_with_python_or_are_refused():
    size, end, counts = 100 if MINUTES else 10, time.monotonic() + 60 * MINUTES, Counter()
    for first in itertools.count(FIRST_SEED, size):
        programs = [random_program(seed) for seed in range(first, first + size)]
        for program, (kind, detail) in zip(programs, compare(programs), strict=True):
            assert kind != "differs" and "has a bug" not in detail, f"{program}\n{detail}"
            counts[kind] += 1
        print(f"from seed {FIRST_SEED}: {dict(counts)}")
        if time.monotonic() > end:
            break
    assert counts["agrees"] >= counts.total() / 2
