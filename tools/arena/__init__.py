"""Matches between engines. Read `match.py` first, then `worker.py` and `referee.py`."""
