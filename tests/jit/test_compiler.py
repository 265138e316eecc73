"""Compiled code gives what the same source gives uncompiled."""

import os
import random
from typing import NamedTuple

import numpy as np
import pytest

from anyply.jit import bits, vectors
from anyply.jit.bits import U64
from anyply.jit.build import CompiledCodeError
from anyply.jit.call import Call, compile_all
from anyply.jit.marks import routine
from anyply.jit.memory import atomic_add, compare_and_swap, zeros
from anyply.jit.randomness import Random
from anyply.jit.struct import Static, Struct, Variable

pytestmark = pytest.mark.usefixtures("optimised")


class Pair(NamedTuple):
    word: U64
    side: int


class Scratch(Struct):
    out: np.ndarray
    rows: np.ndarray
    lanes: int
    rng: Random
    label: str = "compiled code never sees this"
    calls = Variable()
    STEP = 3

    def side(self, pair, times=2):  # the name of a field of Pair too
        return pair.side + self.STEP * times


def odd(scratch, pair, depth):
    return even(scratch, Pair(pair.word & pair.word - 1, 1 - pair.side), depth - 1)


@routine
def even(scratch, pair, depth) -> int:
    scratch.calls += 1
    return odd(scratch, pair, depth) if depth else bits.popcount(pair.word) + scratch.side(pair)


def everything(scratch, pair):
    out, word = scratch.out, pair.word
    gathered = 0
    if low := word & 0xFFFF:
        gathered |= low << 48
    out[0], out[1], out[2] = bits.lowest(word), bits.highest(word), bits.signed(gathered - 1)
    out[3] = bits.signed(bits.swap_bytes(word) ^ bits.bit(pair.side + 62))
    out[4] = bits.signed(bits.mix(word, 1))
    out[5] = bits.scale_down(word, 1000) + scratch.rng.below(50)
    out[6] = atomic_add(out, 7, 2) + compare_and_swap(out, 7, 4, 9)
    row = vectors.load(scratch.rows[1], scratch.lanes)
    row = vectors.minimum(vectors.maximum((row + 3) * row >> 1, -20), 90)
    vectors.store(scratch.rows[0], vectors.where_nonzero(row & 2, ~row))
    out[8] = int(vectors.sum_lanes(vectors.convert(row, np.float32) / 2))
    return even(scratch, pair, 5)


def test_compiled_code_agrees_with_its_source():
    rows = np.arange(-12, 4, dtype=np.int16).reshape(2, 8)
    plain, fast = (Scratch(zeros(9), rows.copy(), Static(8), Random()) for _ in range(2))
    call = Call(everything, fast, Pair(U64(0), 0))
    call.compile()
    assert call.is_compiled, call.failure
    rng = random.Random(1)
    for word in [0, 1, 2**63, 2**64 - 1, *(rng.getrandbits(64) for _ in range(50))]:
        pair = Pair(U64(word), word & 1)
        assert call(pair) == everything(plain, pair)
        assert (fast.out == plain.out).all() and (fast.rows == plain.rows).all()
    assert fast.calls == plain.calls == 6 * 54


word = "a global that only shares its name with an attribute"


def test_a_global_named_like_an_attribute_is_not_part_of_the_code():
    call = Call(lambda pair: bits.popcount(pair.word), Pair(U64(7), 0))
    call.compile()
    assert (call(), call.failure) == (3, None)


def item(array, index):
    return array[index]


@pytest.mark.skipif(os.environ["ANYPLY_BOUNDS_CHECK"] == "0", reason="bounds checks are off")
def test_bounds_checks_raise():
    call = Call(item, np.arange(3), 0)
    call.compile()
    assert call(2) == 2
    with pytest.raises(CompiledCodeError):
        call(3)


def reads_a_file(number):
    return len(open(os.devnull).read()) + number


def test_what_does_not_compile_still_runs_and_says_why():
    call = Call(reads_a_file, 4)
    call.compile()
    assert call() == 4
    assert "reads_a_file" in call.failure


def test_a_failure_spares_the_calls_that_are_compiled_with_it(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYPLY_CACHE", str(tmp_path))
    calls = [Call(item, np.ones(2, np.int8), 0), Call(reads_a_file, 4.0), Call(item, (5, 6), 1)]
    compile_all(calls, (said := []).append)
    assert [(call.is_compiled, call()) for call in calls] == [(True, 1), (False, 4), (True, 6)]
    assert said == ["compiling ...", said[-1]] and "reads_a_file" in said[-1]
