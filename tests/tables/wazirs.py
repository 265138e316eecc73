"""A plug-in with endgame tables. Pieces step and capture along the lines; who cannot move loses."""

from typing import NamedTuple

import numpy as np

from anyply import LOSS, U64, Board, Game, bit
from anyply.games.parts.tablebase import PieceRules, Tablebase, TableRules

STEPS = np.array(
    [
        sum(1 << to for to in range(9) if abs(to // 3 - at // 3) + abs(to % 3 - at % 3) == 1)
        for at in range(9)
    ],
    np.uint64,
)


class Position(NamedTuple):
    own: U64
    other: U64
    side: int


class Wazirs(Game[Position], Tablebase):
    board = Board.grid(3, 3, symmetry="all")

    def start(self):
        return Position(U64(0o007), U64(0o700), 0)

    def moves(self, pos, out):
        count = 0
        for move in range(81):
            if pos.own & bit(move // 9) and STEPS[move // 9] & ~pos.own & bit(move % 9):
                out[count] = move
                count += 1
        return count

    def play(self, pos, move):
        moved = pos.own ^ bit(move // 9) ^ bit(move % 9)
        return Position(pos.other & ~moved, moved, 1 - pos.side)

    def outcome(self, pos):
        return LOSS

    def planes(self, pos):
        return (pos.other, pos.own) if pos.side else (pos.own, pos.other)

    def set_up(self, planes, side):
        return self.place(planes, side)

    def table_rules(self):
        return TableRules("wazirs", (PieceRules("W"),), "all")

    def place(self, planes, side):
        return Position(U64(planes[side]), U64(planes[1 - side]), side)

    def is_reversible(self, pos, move):
        return not pos.other & bit(move % 9)

    def origins(self, plane, square, empty):
        return STEPS[square] & empty
