"""Plays Bachet's game with a take of 2, the better the nearer its options are to their best."""

import random
import sys

BEST = {"Aim": 70, "Nerve": 0.2}
SPREAD = {"Aim": 100, "Nerve": 1}
values, heap = {"Aim": 70.0, "Nerve": 0.2}, 0
for line in sys.stdin:
    word, *rest = line.split()
    if word == "ugi":
        print("option name Aim type spin default 70 min 0 max 100")
        print("option name Nerve type string default 0.2\nugiok")
    elif word == "isready":
        print("readyok")
    elif word == "setoption":
        values[rest[1]] = float(rest[3])
    elif word == "position":
        heap = 11 - sum(map(int, rest[2:]))
    elif word == "go":
        error = sum(abs(values[name] - BEST[name]) / SPREAD[name] for name in BEST)
        slips = random.Random(f"{values} {heap}").random() < error / 2
        right = heap % 3 or 1
        print("bestmove", min(3 - right if slips else right, heap))
    elif word == "quit":
        break
    sys.stdout.flush()
