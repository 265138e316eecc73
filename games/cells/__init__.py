"""Games in plain Python. `game` has `CellGame`, and `adapter` makes a `Game` of one."""
