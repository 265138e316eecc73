"""Monte Carlo tree search for every game.

Read `simulation` (select, expand, evaluate, backpropagate), then `tree` for what it stores,
`lines` for how the tree becomes a choice, and `search` for limits, threads and tree reuse.
"""
