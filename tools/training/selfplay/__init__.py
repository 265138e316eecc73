"""The games that trainers play in compiled code, and the targets that they learn from them.

Reading order: `generate` (which plays in `search/runner.py`), `games`, `dataset`, `targets`.
"""
