"""Monte Carlo tree search for every game.

Read `tree` for what is stored, proven and ranked, and `searcher` for what each thread has. Then:
- `uct` simulates with playouts or a compiled evaluator: select, expand, evaluate, backpropagate.
- `puct` does the same with a policy net, which scores the leaves in batches, and
  `puct_tree` has its arithmetic.
- `gumbel` changes only the root of that, for self-play.
- `search` has the limits, threads, tree reuse and reports.

Compiled code can search on one thread by itself. Python builds the struct:

    searcher = UctSearcher.create(setup)        # setup.megabytes sizes the tree

and these methods are compiled. `pos`, which has a move, follows `moves[:plies]` from `start`:

    searcher.reset(start, moves, plies, seed)   # an empty tree, and the history for repetitions
    searcher.allow(move)                        # optional, for each move that it may choose
    searcher.search(pos, simulations)           # a further call adds to the same tree
    searcher.best_move()
    searcher.best_score()                       # hundredths for the mover, or a proof: scores.py

Such a search judges the end by `Game.outcome`. A rule that needs the whole history, as superko
does, is kept at the root only through `allow`.
"""
