"""The groups of squares that the `regression` evaluator weighs together, on White's half."""

from itertools import pairwise

PATTERNS = [[file + rank for file in files for rank in "2345"] for files in pairwise("abcdefgh")]
