"""The agent of the soak."""

import random


def choose_move(state):
    return random.choice(state.legal_moves)
