"""Go's record format."""

from .sgf import FORMATS

__all__ = ["FORMATS"]
