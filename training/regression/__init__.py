"""Fits the `regression` evaluator by ridge regression.

Reading order: `trainer`, `recipe`, `shape`, `ridge` (with `design` and `weight_tying`), `state`.
"""
