"""Fits the `regression` evaluator by ridge regression.

Reading order: `learner`, `shape`, `ridge` (with `design`), `closing`.
"""
