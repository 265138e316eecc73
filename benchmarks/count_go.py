"""How often our count of a finished 9x9 game names GNU Go's winner, under each rule set.

GNU Go plays itself and leaves its dead stones on the board. The games are kept in FOLDER, so a
second run only counts them.

    python benchmarks/count_go.py /usr/games/gnugo FOLDER
"""

import argparse
import itertools
from pathlib import Path

from harness import Pipe

from anyply.games.records.formats import read_records

_KOMI = {"chinese": 7.5, "japanese": 6.5}
_MOST_PLIES = 300


def play(gnugo: str, rules: str, level: int, seed: int) -> str:
    """One game as SGF, with GNU Go's count as its result."""
    flags = ["--mode=gtp", f"--level={level}", f"--seed={seed}", f"--{rules}-rules"]
    with Pipe([gnugo, *flags, "--never-resign", "--boardsize=9", f"--komi={_KOMI[rules]}"]) as pipe:

        def ask(command: str) -> str:
            pipe.send(command)
            return pipe.until("=")[-1][2:]

        points: list[str] = []
        while points[-2:] != ["", ""] and len(points) < _MOST_PLIES:
            vertex = ask(f"genmove {'bw'[len(points) % 2]}")
            if vertex == "PASS":
                points.append("")
            else:
                column, row = "ABCDEFGHJ".index(vertex[0]), 9 - int(vertex[1])
                points.append("abcdefghi"[column] + "abcdefghi"[row])
        result = ask("final_score")
    moves = "".join(f";{'BW'[ply % 2]}[{point}]" for ply, point in enumerate(points))
    return f"(;GM[1]FF[4]SZ[9]KM[{_KOMI[rules]}]RU[{rules.capitalize()}]RE[{result}]{moves})\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gnugo")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--level", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=1)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    for rules in _KOMI:
        games: dict[str, Path] = {}  # by their text, since two seeds can give the same game
        for seed in itertools.count(given.first_seed):
            path = given.folder / f"{rules}-{given.level}-{seed}.sgf"
            if not path.exists():
                path.write_text(play(given.gnugo, rules, given.level, seed))
            games.setdefault(path.read_text(), path)
            if len(games) >= given.games:
                break
        compare(rules, list(games.values()))


def compare(rules: str, paths: list[Path]) -> None:
    winners = margins = with_dead = 0
    for path in paths:
        (record,) = read_records(path)
        theirs, count = record.result, record.state.count
        winners += count.result.winner == theirs.winner
        is_same = (count.result.winner, count.result.margin) == (theirs.winner, theirs.margin)
        margins += is_same
        with_dead += bool(count.dead)
        if not is_same:
            print(f"{path.name}: GNU Go {theirs}, we {count.result}")
    print(
        f"{rules}: of {len(paths)} games, {with_dead} with dead stones,"
        f" the same winner in {winners} and the same margin too in {margins}"
    )


if __name__ == "__main__":
    main()
