"""Answers a game designer's questions, with no training. `run.py` is the entry."""
