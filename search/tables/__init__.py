"""Endgame tables.

Reading order: `layout` (how a table numbers its positions), `probe` (the compiled look-up),
`files`, and `root`, which plays from them. `solver` builds one, with `exits` and `retrograde`.
"""
