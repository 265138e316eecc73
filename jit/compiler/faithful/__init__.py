"""Makes a user's function mean what it means in Python, or refuses it and names the line.

Numba's rules are C's in many places. Nothing here patches Numba: these are passes over its IR.

Reading order: `pipeline`; `scan`, `idioms` and `variables`, before types are known; `inference`;
then `steps`, `allowed` with `lists`, `origins` and `guards`.
"""
