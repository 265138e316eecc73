"""NNUE: an efficiently updated net, for any game with a board.

One hidden layer of squared clipped ReLUs sees the board from each player's side, with the same
weights. The phase of the game chooses the output weights.

Reading order: `architecture`, `quantised`, `evaluator`.
"""
