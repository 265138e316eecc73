"""Fits the `regression` evaluator by ridge regression.

Reading order: `trainer`, `recipe`, `shape`, `ridge` (with `design`), `state`.
"""
