"""Evolves nets, with no gradients.

Reading order: `run` (generations and checkpoints), `recipe`, then either `classic` or `strategy`
with its `episodes` and `mutants`.
"""
