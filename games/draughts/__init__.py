"""Draughts: international, English, Russian and Brazilian.

`variants` says how they differ, `bitboards` finds moves, `draws` counts towards a draw, `board` and
`notation` name squares and moves, and `rules` is the game.
"""

from .rules import Draughts

GAME = Draughts
