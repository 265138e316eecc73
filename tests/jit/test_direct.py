"""The short way to LLVM IR: it agrees with Python, and the built-in games need no other."""

import random
import subprocess
import sys

import cloudpickle
import numpy as np
import pytest

from anyply.games.rules import rules_of
from anyply.jit.call import Call
from anyply.jit.struct import Static, Struct
from anyply.search.player import Player
from support import PATIENCE

THROUGH_NUMBA = """
import pickle, sys
from anyply.jit.compiler import functions, link

for job in pickle.load(sys.stdin.buffer):
    link.add_program(*pickle.loads(job))
print(*{it.function.__name__ for it in functions.units.values() if it.module})
"""


def through_numba(calls):
    """The names of the functions that take Numba's passes."""
    jobs = cloudpickle.dumps([call._build.job()[2] for call in calls])
    command = [sys.executable, "-P", "-c", THROUGH_NUMBA]
    return set(subprocess.check_output(command, input=jobs, timeout=PATIENCE).decode().split())


def test_the_built_in_games_need_none_of_numbas_passes():
    """They would still compile, but slowly."""
    players = [Player(game) for game in ("othello", "draughts", "chess", "go")]
    players.append(Player({"Game": "go", "Evaluator": "none"}))
    calls = [call for it in players for call in (*it.search.calls, rules_of(it.game).call)]
    assert through_numba(calls) == set()


class Program:
    """Random Python, in which every number stays small."""

    def __init__(self, seed):
        self.rng, self.loops = random.Random(seed), 0

    def value(self, depth=2):
        leaves = ["a", "b", "c", "a", "b", "c", "0", "1", "-3", "s.off", "s.on", "s.STEPS[-1]"]
        if not depth:
            return self.rng.choice(leaves)
        x, y, z = (self.value(self.rng.randrange(depth)) for _ in range(3))
        forms = [
            *(f"({x} {sign} {y})" for sign in "+-*^&"),
            f"({x} // (abs({y}) + 1))",
            f"({x} and {y})",
            f"({x} or {y})",
            f"({x} if {self.test()} else {y})",
            f"min({x}, {y}, {z})",
            f"int({self.test()})",
            f"int(s.grid[{x} % 3, {y} % 4 - 2])",
            f"int(TABLE[{x} % 3][{y} % 4])",
            f"s.STEPS[{x} % 3]",
            f"(*({self.value(0)}, b)[1:], c)[{x} % 2]",
            f"s.scaled({x})",
            f"s.scaled(times={x}, number={y})",
            f"s.scaled(*({x}, {y}))",
        ]
        return self.rng.choice(forms)

    def test(self):
        x, y, z = (self.value(0) for _ in range(3))
        forms = [f"{x} < {y} <= {z}", f"not {x}", f"{x} != {y}", f"{x} in ({y}, {z})", "s.is_on()"]
        return self.rng.choice([*forms, f"{x} > 0 and {y} or not s.YES", f"(c := {x}) > {y}"])

    def block(self, depth, in_loop=False):
        return [line for _ in range(self.rng.randint(1, 3)) for line in self.step(depth, in_loop)]

    def step(self, depth, in_loop):
        def inner(in_loop):
            return ["    " + line for line in self.block(depth - 1, in_loop)]

        name, kind = self.rng.choice("abc"), self.rng.randrange(10 if depth else 5)
        if kind < 2:
            return [f"{name} = {self.rng.choice([f'{self.value()} % 50', self.value(0)])}"]
        if kind == 2:
            return ["a, b, c = b, c, a"]
        if kind == 3:
            return [f"s.grid[{name} % 3, -1] ^= {self.value()} % 50"]
        if kind == 4:
            ways = ["break", "continue"] * in_loop or [f"return {self.value()}"]
            return [f"if {self.test()}:", f"    {self.rng.choice(ways)}"]
        if kind < 7:
            return [f"if {self.test()}:", *inner(in_loop), "else:", *inner(in_loop)]
        if kind == 7:
            count, self.loops = f"n{self.loops}", self.loops + 1
            head = [f"{count} = 0", f"while {count} < 3:", f"    {count} += 1"]
            return [*head, *inner(True)]
        x, y = self.value(0), self.value(0)
        items = ["s.STEPS", f"range({x} % 4)", f"range({x} % 5, {y} % 7)", f"range({x} % 7, 0, -2)"]
        head = f"for {name} in {self.rng.choice(items)}:"
        return [head, *inner(True), "else:", *inner(in_loop)]

    def source(self, name):
        body = [*self.block(3), *self.block(2), "return a + 100 * b + 10_000 * c"]
        return "\n    ".join([f"def {name}(s, a, b, c):", *body])


class Fields(Struct):
    grid: np.ndarray
    off: int
    on: int
    STEPS = (2, 7, -1)
    YES = True
    unchecked = True  # as the built-in games are

    def is_on(self):
        return self.on != 0

    def scaled(self, number, times=2):
        return number * times


def test_random_programs_agree_with_python():
    count, table = 40, np.arange(12, dtype=np.int16).reshape(3, 4)
    sources = [Program(seed).source(f"program{seed}") for seed in range(count)]
    calls = [f"out[{index}] = program{index}(s, a, b, c)" for index in range(count)]
    names = {"TABLE": table}
    exec("\n".join([*sources, "\n    ".join(["def run(s, out, a, b, c):", *calls])]), names)
    cloudpickle.register_pickle_by_value(sys.modules[__name__])

    plain, fast = (Fields(table.astype(np.int32), Static(0), Static(3)) for _ in range(2))
    expected, found, rng = np.zeros(count, int), np.zeros(count, int), random.Random(1)
    call = Call(names["run"], fast, found, 0, 0, 0)
    assert call.compile() and call.is_compiled, call.failure
    assert through_numba([call]) == set()
    for _ in range(300):
        numbers = [rng.randint(-4, 9) for _ in range(3)]
        call(*numbers), names["run"](plain, expected, *numbers)
        assert found.tolist() == expected.tolist() and (fast.grid == plain.grid).all(), numbers


def squared(number):
    if number < 0:
        raise ValueError("negative")
    return number**2


def one_more(number):
    return squared(number) + 1


def test_a_function_that_needs_numbas_passes_takes_them_alone():
    call = Call(one_more, 0)
    assert call.compile() and call.is_compiled, call.failure
    assert call(7) == 50 and through_numba([call]) == {"squared"}
    with pytest.raises(RuntimeError, match="compiled code failed"):
        call(-1)
