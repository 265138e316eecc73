"""Othello. `bitboards` finds moves and flips, `rules` is the game, `solver` solves endgames."""

from .rules import Othello

GAME = Othello
