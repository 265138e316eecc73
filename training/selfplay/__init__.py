"""The games that trainers play in compiled code, and the targets that they learn from them.

Reading order: `runner` (one game), `players`, `generate` (many games), `games`, `targets`.
"""
