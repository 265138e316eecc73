"""Trains the `nnue` evaluator by gradient descent on self-play.

Reading order: `learner` (the rounds), `fit` (one round's fit), `piles`, `inputs`, `network`,
`calibration`.
"""
