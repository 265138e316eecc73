"""One alpha-beta for all games.

Reading order: `tree` is the search, in steps that lead to `pruning`, `probcut`, `singular`,
`ordering`, `reductions` and `quiescence`. Above it are `root`, `aspiration` and `deepening`.
`searcher` and `table` hold the state.
"""
