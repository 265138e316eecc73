"""Othello's record formats."""

from .ggf import GGF
from .lists import MOVE_LISTS, OBF
from .pgn import PGN
from .wthor import WTHOR

FORMATS = (GGF, MOVE_LISTS, WTHOR, OBF, PGN)
