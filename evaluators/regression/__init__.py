"""Linear models over cells, patterns and a game's own features."""
