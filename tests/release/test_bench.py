"""Each game's `bench`. A change to bench.json must come with a won match."""

import json
import re
from pathlib import Path

import pytest

from support import talk

COUNTS = json.loads(Path(__file__).with_name("bench.json").read_text())


@pytest.mark.parametrize("game", COUNTS)
def test_the_search_is_unchanged(game):
    """Monte Carlo search always makes the same number of playouts, so its visits count too."""
    if game == "go":  # whose net rounds differently on each kind of processor
        pytest.importorskip("onnxruntime")
    lines = [re.fullmatch(r"(.*): (\d+)", line) for line in talk("bench", "--game", *game.split())]
    found = {line[1]: int(line[2]) for line in lines if line}
    assert {name: found.get(name) for name in COUNTS[game]} == COUNTS[game]
