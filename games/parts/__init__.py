"""The optional parts that a built-in game may inherit. Ask for one with `part_of`."""
