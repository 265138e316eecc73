"""Evaluators and policies, written once for all games. Start with `evaluator.py`."""
