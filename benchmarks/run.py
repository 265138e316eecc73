"""Run the benchmarks beside the peers that are given, and print the figures.

example:
  python benchmarks/run.py --peer edax=../edax/bin/lEdax --only othello

Each `bench_TOPIC.py` lists functions in SPEED and in MATCHES. Each takes the peers, and yields
figures. docs/contributing/benchmarks.md names the peers.
"""

import argparse
import importlib
import sys
from pathlib import Path

import matches
from harness import MissingPeerError, Peers


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=PATH")
    parser.add_argument("--matches", action="store_true", help="add the matches, which take hours")
    parser.add_argument("--only", nargs="+", default=[], help="topics or functions, by name")
    parser.add_argument("--records", type=Path, metavar="FILE.jsonl", help="keep the games played")
    given = parser.parse_args()
    matches.records = given.records
    named = (text.partition("=") for text in given.peer)
    peers = Peers({name: Path(path).absolute() for name, _, path in named})

    for file in sorted(Path(__file__).parent.glob("bench_*.py")):
        topic, module = file.stem.removeprefix("bench_"), importlib.import_module(file.stem)
        for benchmark in *module.SPEED, *module.MATCHES:
            is_wanted = (not given.only or topic in given.only) and (
                given.matches or benchmark in module.SPEED
            )
            if not is_wanted and benchmark.__name__ not in given.only:
                continue
            try:
                for name, value, detail, unit in benchmark(peers):
                    print(f"{topic:9} {name:58} {value:8.2f}{unit:4} {detail}", flush=True)
            except MissingPeerError as missing:
                print(f"{benchmark.__name__} needs --peer {missing}=PATH", file=sys.stderr)


if __name__ == "__main__":
    main()
