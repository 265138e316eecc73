"""Compiles many small programs at once, and compares each with its own source in Python.

A program is the body of a method of `Rules`, with `cells`, `a` and `b`. It agrees if it returns the
same number and leaves the same cells, or if it raises both ways.

The compiler changes Numba, so `compare` runs this file as a process of its own.
"""

import ctypes
import gc
import json
import linecache
import random
import subprocess
import sys
import warnings
from typing import NamedTuple

HEADER = '''
import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from anyply import U64, bit, lowest, popcount
from anyply.jit.marks import checked, routine
from anyply.jit.packed import unpack_bytes
from anyply.jit.struct import Struct

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))
VALUES = (3, -1, 0, 7)
TABLE = np.arange(16).reshape(4, 4) * 5 % 7 - 2
BYTES = np.array((100, -100, 3, 127), np.int8)
UNSIGNED = np.array((200, 0, 3, 255), np.uint8)
FLOATS = np.sin(np.arange(16.0)).reshape(4, 4)
SINGLES = FLOATS[0].astype(np.float32)
WORD = U64(0x8100_0000_0000_0081)

NUMBERS = [3, -1, 0, 7]
PAIRS = [(0, 1), (3, 2), (1, 1), (2, 0)]
ROWS = [[1, 2], [], [0, 3, 1], [2]]
RAGGED = ((1,), (0, 2), (1, 3, 0), ())
NEIGHBOURS = {2: (1, 3), 0: (1,), 3: (2,), 1: (0, 2), -1: (), 8: (3, 2, 1)}
PRICES = {0: 0, 1: 100, 2: -100, 17: 5}
PATHS = {(r, c): [(r, n) for n in range(c)] for r in range(4) for c in range(4)}
NEXT = [1, 2, None, 0]
CORNERS = {0, 3, 12, 15}
WEIGHTS = {"man": 100, "rate": 0.5, "steps": [1, -1]}
FROM_NUMPY = list(np.arange(4))

class Point(NamedTuple):
    row: int
    col: int

class Kind(IntEnum):
    MAN = 1
    KING = 2

def neighbours(row, col):
    for down, right in STEPS:
        if 0 <= row + down < 4 and 0 <= col + right < 4:
            yield row + down, col + right

def gaps(line):
    for index in range(4):
        if line[index] == 1:
            last = index
        elif line[index]:
            yield (index - last) << line[index]

def sign(number):
    return (number > 0) - (number < 0)

def scaled(number, times=2):
    return number * times

def find(line, value):
    for index, item in enumerate(line):
        if item == value:
            return index
    return None

def near(cell):
    if cell < 0:
        return []
    return [(cell, n) for n in range(cell % 3)]

def collect(found, line):
    for index in range(4):
        if line[index]:
            found.append((index, line[index]))

def listed(items):
    """A number that depends on the items and their order."""
    total = 1
    for item in items:
        total = (31 * total + int(item * 8)) % 1_000_003
    return total

def digest(array):
    """A number that depends on the shape, the items and their order."""
    total = 0
    for length in array.shape:
        total = 7 * total + length
    for item in array.flat:
        total = (31 * total + int(float(item) * 8 % 1000)) % 1_000_003
    return total

class Rules(Struct):
    weights: np.ndarray
    size: int = 4
    rate: float = 0.75
    flag: bool = True
    pair: tuple = (1, 2)
    LIMIT = 3
    LINES = ((0, 1, 2), (1, 2, 3))
    GRID = TABLE.T.copy()
    LINKS = {0: [1, 2], 1: [0], 2: [0, 3], 3: [2]}

    def __post_init__(self):
        self.rays = [list(range(n, self.size)) for n in range(self.size)]

    @property
    def area(self):
        return self.size * self.size

    @staticmethod
    def other(side):
        return 1 - side

    def owned(self, cells, value):
        for row, col in np.ndindex(self.size, self.size):
            if cells[row, col] == value:
                yield row, col
'''

ENTRY = """
@routine
@checked
def run(rules, after, result, a, b, low, high) -> None:
    cells = unpack_bytes((low, high), (4, 4))
    result[0] = rules.program(cells, a, b)
    for index in range(16):
        after[index] = cells[index // 4, index % 4]
"""
INPUTS = 40


class Verdict(NamedTuple):
    kind: str  # agrees, raises (both ways, always), refused or differs
    detail: str


def compare(programs):
    """A verdict for each program."""
    done = subprocess.run(
        [sys.executable, __file__], input=json.dumps(programs), text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return [Verdict(*it) for it in json.loads(done.stdout)]


def _load(text, file, names):
    linecache.cache[file] = len(text), None, text.splitlines(True), file
    exec(compile(text, file, "exec"), names)


def _inputs():
    rng = random.Random(1)
    for _ in range(INPUTS):
        values = rng.choice([(0, 0, 1, 2), (0, 1), (-2, -1, 0, 1, 2, 3), range(-9, 10)])
        cells = bytes(rng.choice(values) % 256 for _ in range(16))
        numbers = rng.choice([range(4), range(4), range(-5, 7)])
        words = (int.from_bytes(half, "little", signed=True) for half in (cells[:8], cells[8:]))
        yield rng.choice(numbers), rng.choice(numbers), *words


def _judge(in_python, compiled):
    kind = "raises"
    for given in _inputs():
        found = compiled(given)
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                expected, note = in_python(given), ""
            except Exception as error:
                expected, note = None, repr(error)
        # Where numpy only warns of a division by zero, compiled code may raise.
        if found is None and any(
            "divide" in str(it.message) or "remainder" in str(it.message) for it in warned
        ):
            continue
        if found != expected:
            return Verdict("differs", f"for {given}: {found}, but in Python {expected} {note}")
        if expected is not None:
            kind = "agrees"
    return Verdict(kind, "")


def _main():
    import numpy as np

    from anyply.jit.compiler import link
    from anyply.jit.machine import load_object
    from anyply.jit.struct import shape_of, to_words

    gc.disable()  # as in the compiler's own process
    programs, shared = json.load(sys.stdin), {"__name__": "programs"}
    _load(HEADER, "header.py", shared)
    rules, after, result = shared["Rules"](np.arange(4) * 3 - 4), np.zeros(16, int), np.zeros(1)
    arguments, verdicts = (rules, after, result, 0, 0, 0, 0), {}
    runs = {}
    for index, body in enumerate(programs):
        print(body, file=sys.stderr)
        names = dict(shared)
        text = "def program(self, cells, a, b):\n    " + body.replace("\n", "\n    ")
        _load(text, f"program{index}.py", names)
        names["__name__"] = "anyply.adapter"  # it stands for a game's adapter, which is ours
        _load(ENTRY.replace("rules.program(", "program(rules, "), "entry.py", names)
        names["__name__"] = "programs"
        try:
            link.add_program(names["run"], shape_of(arguments))
            runs[index] = names["run"]
        except RuntimeError as error:
            verdicts[index] = Verdict("refused", str(error))

    names = {"__name__": "anyply.adapter", **{f"run{index}": run for index, run in runs.items()}}
    cases = "".join(
        f"\n    if index == {index}: run{index}(rules, after, result, a, b, low, high)"
        for index in runs
    )
    _load(
        f"def choose(rules, after, result, a, b, low, high, index):{cases}\n    pass",
        "all.py",
        names,
    )
    entry = load_object(link.compile_object(names["choose"], shape_of((*arguments, 0))))

    def outcome():
        return repr(float(result[0]) + 0.0), after.tolist()

    for index, run in runs.items():

        def compiled(given, index=index):
            words = [0, *to_words((rules, after, result, *given, index))]
            words = (ctypes.c_int64 * len(words))(*words)
            return None if entry(words) else outcome()

        def in_python(given, run=run):
            run(rules, after, result, *given)
            return outcome()

        print(programs[index], file=sys.stderr, flush=True)  # in case it crashes
        verdicts[index] = _judge(in_python, compiled)
    json.dump([verdicts[index] for index in range(len(programs))], sys.stdout)


if __name__ == "__main__":
    _main()
