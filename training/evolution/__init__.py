"""Evolves nets, with no backpropagation.

Reading order: `run` (generations and checkpoints), `recipe`, then either `classic`, or `strategy`
with its `episodes` and `perturbations`.
"""
