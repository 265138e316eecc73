"""Rate the levels at chess, for LEVEL_ELOS in search/options.py.

example:
  python benchmarks/fit_elo.py /usr/games/stockfish --games 100

Each level plays Stockfish 15.1 at the Skill Level that is nearest to its present rating. A level
far below Skill Level 0 plays the level above it. If a score is outside 20-80%, store the new
ratings and run it again. Every limit is a depth or a node count, so load does not matter.
"""

import argparse
import math
from pathlib import Path

import anyply
from anyply.search.levels import LEVELS
from anyply.search.options import LEVEL_ELOS

# By Skill Level, on the CCRL scale, from Stockfish's pull request 4341 of January 2023. It
# found the UCI_Elo of 15.1 to be out of date, so the option is not used here.
STOCKFISH_ELOS = (1320, 1468, 1608, 1742, 1923, 2204, 2363, 2500, 2596, 2703, 2788)
MAX_GAP = 200  # a wider one is measured poorly
OPENINGS = Path(__file__).with_name("chess-openings.txt")


def at_level(level: int) -> dict[str, object]:
    return {"option.Level": level, "option.Hash": 1, "nodes": 10**6}  # beyond the level's budget


def stockfish(program: str, skill: int) -> dict[str, object]:
    """It picks its move at this depth however long it searches, so it is stopped there."""
    return {"cmd": program, "depth": 1 + skill, "option.Skill Level": skill, "option.Hash": 1}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stockfish", help="the program")
    parser.add_argument("--games", type=int, default=100, help="for each level")
    parser.add_argument("--levels", type=int, nargs="+", default=LEVELS, choices=list(LEVELS))
    parser.add_argument("--concurrency", type=int, default=1)
    given = parser.parse_args()

    ratings = dict(enumerate(LEVEL_ELOS, 1))
    below = above = 0.0  # the 95% interval's two sides, which add up along a chain of levels
    for level in sorted(given.levels, reverse=True):
        guess = ratings[level]
        if guess >= STOCKFISH_ELOS[0] - MAX_GAP:
            base, below, above = min(STOCKFISH_ELOS, key=lambda elo: abs(elo - guess)), 0, 0
            skill = STOCKFISH_ELOS.index(base)
            opponent, name = stockfish(given.stockfish, skill), f"Skill Level {skill} ({base})"
        else:
            base, opponent, name = ratings[level + 1], at_level(level + 1), f"level {level + 1}"
        result = anyply.match(
            "chess",
            [at_level(level), opponent],
            given.games,
            openings=OPENINGS,
            max_plies=300,
            concurrency=given.concurrency,
            notify=print,
        )
        ratings[level] = elo = base + result.elo
        low, high = result.elo_low, result.elo_high  # None where the interval is open
        below = math.inf if low is None else math.hypot(below, result.elo - low)
        above = math.inf if high is None else math.hypot(above, high - result.elo)
        rating = f"{elo:5.0f} ({elo - below:.0f} to {elo + above:.0f})"
        print(f"level {level}: {rating}  {result.score:6.1%} against {name}", flush=True)
    print(f"LEVEL_ELOS = {tuple(10 * round(it / 10) for it in ratings.values())}")


if __name__ == "__main__":
    main()
