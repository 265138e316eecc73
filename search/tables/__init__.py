"""Endgame tables, as the engine reads them. training/tables builds them.

Reading order: `layout` (how a table numbers its positions), `probe` (the compiled look-up),
`files`, then `root`, which plays from them.
"""
