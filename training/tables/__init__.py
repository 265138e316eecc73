"""Builds endgame tables by retrograde analysis. search/tables says how they are laid out.

Reading order: `cells` (a position's value while it is solved), `exits` (the moves that leave a
slice), `retrograde` (the rest of the slice), `solver` (a whole table), then `build`.
"""
