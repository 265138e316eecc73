"""Evolves nets, with no backpropagation.

Reading order: `learner`, `recipe`, then either `classic`, or `strategy`
with its `episodes` and `perturbations`.
"""
