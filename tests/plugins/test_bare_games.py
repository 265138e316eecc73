"""Plug-ins that have only the four required methods."""

import re

import pytest

from anyply import InputError, State
from support import ROOT, anyply, starting, talk

HIGH_BITS = """
from anyply import LOSS, U64, Game, bit

class HighBits(Game):
    def start(self):
        return bit(63) | bit(62), 0, 0

    def moves(self, pos, out):
        out[0], out[1] = 1, 2
        return 2 if pos[1] < 9 else 0

    def play(self, pos, move):
        return pos[0] ^ bit(61 - pos[1]), pos[1] + move, 1 - pos[2]

    def outcome(self, pos):
        return LOSS
"""


def test_the_bitboard_game_compiles_before_it_has_a_board(tmp_path):
    section = (
        (ROOT / "docs" / "python.md").read_text("utf-8").partition("## A game on bitboards")[2]
    )
    file = tmp_path / "four.py"
    file.write_text(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1])
    lines = talk("position startpos moves 21 22 14 15 / go depth 4", "--game", file)
    assert not starting(lines, "info string") and "score mate 2" in lines[-2]


def test_a_position_may_use_all_64_bits(tmp_path):
    (file := tmp_path / "high.py").write_text(HIGH_BITS)
    done = anyply("check", file)
    assert done.returncode == 0 and "ok: the compiled search plays it" in done.stdout
    full = f"{2**64 - 1} {-(2**63)} 1"
    assert State.start(str(file), full).fen == full
    for text in f"{2**64} 0 0", f"0 {2**63} 0", f"0 {-(2**63) - 1} 0":
        with pytest.raises(InputError, match="too large"):
            State.start(str(file), text)
