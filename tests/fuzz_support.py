"""Seeded damage to a file's bytes, to JSON values and to arrays."""

import random

import numpy as np

ODD_VALUES = [None, True, -1, 0, 1.5, 2**31, 2**70, float("nan"), "", "x", "\ud800", [], [[]], {}]


def mangled(sample, marks, count):
    """Copies of the bytes, each with a few of them replaced by one of `marks`, or dropped."""
    rng = random.Random(1)
    for _ in range(count):
        data = bytearray(sample)
        for _ in range(rng.randint(1, 3)):
            cut = rng.randrange(len(data))
            data[cut : cut + rng.randrange(4)] = rng.choices(marks, k=rng.random() < 0.9)
        yield bytes(data)


def damaged(sample, count):
    """Copies of the bytes as a disk or a transfer spoils them. Headers get a larger share."""
    rng = random.Random(1)
    for _ in range(count):
        at = rng.randrange(rng.choice([min(100, len(sample)), len(sample), len(sample)]))
        head, tail = sample[:at], sample[at + 1 :]
        flipped = head + bytes([sample[at] ^ 1 << rng.randrange(8)]) + tail
        zeroed = head + bytes(len(sample[at : at + 512])) + sample[at + 512 :]
        yield rng.choice([flipped] * 5 + [zeroed, head, head + tail, sample + head])


def with_odd_values(value):
    """Copies of a JSON value, each with one part left out or replaced by one of ODD_VALUES."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key, item in value.items():
            yield {name: it for name, it in value.items() if name != key}
            yield from (value | {key: odd} for odd in with_odd_values(item))
    elif isinstance(value, list) and value:
        yield value[:-1]
        yield from ([*value[:-1], odd] for odd in with_odd_values(value[-1]))


def with_odd_arrays(arrays):
    """Copies of a dict of arrays, each with one missing, or of another shape, type or range."""
    for name, array in arrays.items():
        yield {key: it for key, it in arrays.items() if key != name}
        kind = (np.finfo if array.dtype.kind == "f" else np.iinfo)(array.dtype)
        ends = [kind.min, kind.max, 0, *[np.nan] * (array.dtype.kind == "f")]
        odd = [array[:0], array[:-1], array[..., :-1], array[None], np.array(1, array.dtype)]
        odd += [array.astype(it) for it in (np.float64, bool, "S2", array.dtype.newbyteorder())]
        odd += [np.full_like(array, end) for end in ends]
        yield from (arrays | {name: it} for it in odd)
