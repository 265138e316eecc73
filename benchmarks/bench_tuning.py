"""Whether `anyply tune` finds what is there to find. Load changes none of these results."""

import math
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, Peers

import anyply

BEST = {"first": 70.0, "second": -20.0, "third": 0.3}
RANGES = {"first": (10, 0, 100), "second": (40, -50, 50), "third": (0.9, 0, 1)}


class Blurred(anyply.Evaluator):
    """Perfect at Bachet's game, but for noise that grows with each field's distance from BEST."""

    first: float = 0
    second: float = 0
    third: float = 0

    def __post_init__(self) -> None:
        values = {name: getattr(self, name) for name in BEST}
        errors = [(values[it] - BEST[it]) / (RANGES[it][2] - RANGES[it][1]) for it in BEST]
        self.noise = int(100 + 200 * math.hypot(*errors))
        self.salt = hash(tuple(values.values())) % 10007

    def evaluate(self, game, pos):
        chance = (pos.stones + self.salt) ** 3 % 10007 % 201 - 100
        return (-100 if pos.stones % 4 == 0 else 100) + self.noise * chance // 100


def known_optimum(peers: Peers) -> Iterator[Figure]:
    games, engine = 2000, {"depth": 1, "option.Evaluator": Blurred}
    for seed in 1, 2:
        settings = {"openings": "random", "seed": seed, "concurrency": 1}
        found = anyply.tune("bachet:stones=30,take=3", engine, RANGES, games, **settings).params
        worst = max(abs(found[it] - BEST[it]) / (RANGES[it][2] - RANGES[it][1]) for it in BEST)
        detail = f"of its range, from 60%; {found} for {BEST}"
        yield Figure(
            f"seed {seed}: the largest error after {games} games", 100 * worst, detail, "%"
        )


def repaired_evaluator(peers: Peers) -> Iterator[Figure]:
    games = 2000
    engine = f"depth=2 option.Evaluator='{Path(__file__).with_name('othello_terms.py')}'"
    ranges = {"corner": (0, -200, 800), "x_square": (100, -400, 200)}
    ranges |= {"c_square": (100, -400, 200), "edge": (-50, -200, 200)}
    tuned = anyply.tune("othello", engine, ranges, games, concurrency=1)
    engines = [f"name=tuned {tuned.options}", "name=start"]
    test = anyply.match("othello", engines, each=engine, sprt=(0, 10), openings="balanced", seed=2)
    detail = f"{test.verdict} of an SPRT (0, 10) after {test.games} games; {tuned.params}"
    yield Figure(f"Othello, Elo gained by {games} games of tuning", test.elo, detail)


SPEED = []
MATCHES = [known_optimum, repaired_evaluator]
