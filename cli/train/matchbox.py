"""Let two matchbox learners play a small game, and keep their boxes in a SQLite file.

--games counts all the store's games, so a larger number trains it further. With no budget it is
10,000, unless you only ask to --show, --play or --log a store that exists.

example:
  anyply train matchbox --game bachet --out boxes.sqlite --games 1000 --show
  anyply play --game bachet --option Evaluator=boxes.sqlite
"""

import argparse
import math
import time
from collections.abc import Mapping

from ...base.errors import InputError
from ...base.files import user_path
from ...base.outputs import clear_other_kind
from ...evaluators.policies.matchbox_store import PLAYS, Store, store_kind
from ...records.formats import records_kind, write_records
from ...training.matchbox.learners import logged_records, train
from ..arguments import UsageError, require_output
from ..progress import Progress

_DEFAULT_GAMES = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--show", action="store_true", help="print the boxes that the engine plays from")
    add("--log", type=user_path, metavar="FILE", help="keep the games, and write them as records")
    add("--play", choices=PLAYS, help="how the engine picks a token from now on; at first majority")


def run(args: argparse.Namespace) -> int:
    game = args.loaded_game
    if args.log:
        if args.log.resolve() == args.out.resolve():
            raise UsageError(f"--log needs a file of its own, and {args.log} is the store")
        require_output(args, args.log, records_kind(args.log, game), [args.out])
    only_queries = args.out.exists() and (args.show or args.play or args.log)
    trains = args.games or args.minutes or not only_queries
    if trains or args.play:
        require_output(args, args.out, store_kind(game))
        clear_other_kind(args.out, store_kind(game))
    with Store(args.out, game, args.seed or args.fresh_seed) as store:
        if args.seed not in (0, store.header.seed):
            raise InputError(f"{args.out} was made with seed {store.header.seed}, not {args.seed}")
        if args.play:
            store.set_play(args.play)
        if trains:
            _train(store, args)
        if args.log:
            write_records(args.log, logged_records(store, game), game)
        boxes, header = store.boxes(0), store.header
    if args.show:
        _show(boxes)
    print(
        f"{args.out}: {header.games:,} games, {len(boxes):,} boxes, seed {header.seed};"
        f" the engine plays by {header.play}"
    )
    return 0


def _train(store: Store, args: argparse.Namespace) -> None:
    seconds = 60 * (args.minutes or math.inf)
    games = args.games or (math.inf if args.minutes else _DEFAULT_GAMES)
    began = time.monotonic()
    with Progress("training", seconds if args.minutes else games) as progress:
        if args.cluster:
            progress.say("each game builds on the last, so they are played here, not on a cluster")
        if store.header.games >= games:
            progress.say(f"it has {store.header.games:,} games; give more --games to train on")
        for played in train(store, args.loaded_game, games, seconds, bool(args.log)):
            done = time.monotonic() - began if args.minutes else played
            progress.update(done, f"{played:,} games")


def _show(boxes: Mapping[str, Mapping[str, int]]) -> None:
    width = max(map(len, boxes), default=0)
    for name in sorted(boxes, key=lambda name: (len(name), name)):
        tokens = "  ".join(f"{move}: {count}" for move, count in boxes[name].items())
        print(f"{name:>{width}} | {tokens}")
