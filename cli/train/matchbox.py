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
from ...games.rules import rules_of
from ..arguments import UsageError, require_output
from ..progress import Progress

_DEFAULT_GAMES = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--show", action="store_true", help="print the boxes that the engine plays from")
    add("--log", type=user_path, metavar="FILE", help="keep the games, and write them as records")
    add("--play", choices=PLAYS, help="how the engine picks a token from now on; at first majority")


def run(given: argparse.Namespace) -> int:
    from ...records.formats import records_kind, write_records
    from ...training.matchbox import logged_records

    game = given.loaded_game
    if given.log:
        if given.log.resolve() == given.out.resolve():
            raise UsageError(f"--log needs a file of its own, and {given.log} is the store")
        require_output(given, given.log, records_kind(given.log, game), [given.out])
    only_asks = given.out.exists() and (given.show or given.play or given.log)
    trains = given.games or given.minutes or not only_asks
    if trains or given.play:
        require_output(given, given.out, store_kind(game))
        clear_other_kind(given.out, store_kind(game))
    with Store(given.out, game, given.seed or given.fresh_seed) as store:
        if given.seed not in (0, store.facts.seed):
            raise InputError(f"{given.out} was made with seed {store.facts.seed}, not {given.seed}")
        if given.play:
            store.set_play(given.play)
        if trains:
            _train(store, given)
        if given.log:
            write_records(given.log, logged_records(store, game), game)
        boxes, facts = store.boxes(0), store.facts
    if given.show:
        _show(boxes)
    print(
        f"{given.out}: {facts.games:,} games, {len(boxes):,} boxes, seed {facts.seed};"
        f" the engine plays by {facts.play}"
    )
    return 0


def _train(store: Store, given: argparse.Namespace) -> None:
    from ...training.matchbox import train

    seconds = 60 * (given.minutes or math.inf)
    games = given.games or (math.inf if given.minutes else _DEFAULT_GAMES)
    rules_of(given.loaded_game).call.compile(0)  # the games get faster once it is done
    began = time.monotonic()
    with Progress("training", seconds if given.minutes else games) as progress:
        if given.cluster:
            progress.say("each game builds on the last, so they are played here, not on a cluster")
        if store.facts.games >= games:
            progress.say(f"it has {store.facts.games:,} games; give more --games to train on")
        for played in train(store, given.loaded_game, games, seconds, bool(given.log)):
            done = time.monotonic() - began if given.minutes else played
            progress.update(done, f"{played:,} games")


def _show(boxes: Mapping[str, Mapping[str, int]]) -> None:
    width = max(map(len, boxes), default=0)
    for name in sorted(boxes, key=lambda name: (len(name), name)):
        tokens = "  ".join(f"{move}: {count}" for move, count in boxes[name].items())
        print(f"{name:>{width}} | {tokens}")
