"""Othello's record formats."""

from .ggf import GGF
from .lists import MOVE_LISTS, OBF
from .wthor import WTHOR

FORMATS = (GGF, MOVE_LISTS, WTHOR, OBF)
