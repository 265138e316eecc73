"""Fits the `regression` evaluator by ridge regression.

Reading order: `trainer`, `recipe`, `ridge` (with `design` and `ties`), `checkpoint`.
"""
