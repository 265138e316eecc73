"""Python's and numpy's global generators, which users' agents and evaluators draw from."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np


def seed_globals(seed: int | str) -> None:
    random.seed(seed)
    np.random.seed(random.getrandbits(32))


@contextlib.contextmanager
def seeded_globals(seed: int | str) -> Iterator[None]:
    """Afterwards they are as they were."""
    pythons, numpys = random.getstate(), np.random.get_state()
    seed_globals(seed)
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)
