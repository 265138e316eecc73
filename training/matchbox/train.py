"""`anyply.train("matchbox", ...)`: trains a store, or only shows it."""

import math
import time
from collections.abc import Iterator, Mapping

from ...base.arguments import FileName, argument, file_path, one_of
from ...base.errors import InputError, UsageError, counted
from ...base.outputs import claim_output, clear_other_kind
from ...evaluators.policies.matchbox_store import PLAYS, Store, store_kind
from ...records.formats import records_kind, write_records
from ..budget import Budget
from ..run import Output, Run, TrainingResult, training_result
from . import learners

_DEFAULT_GAMES = 10_000


def train(
    run: Run, out: Output, show: bool = False, log: FileName | None = None, play: str | None = None
) -> TrainingResult:
    game, logged = run.game, None if log is None else file_path("log", log)
    play = None if play is None else one_of("play", play, PLAYS)
    if logged:
        if logged.resolve() == out.path.resolve():
            raise UsageError(f"{argument('log')} needs a file of its own, and {log} is the store")
        claim_output(logged, records_kind(logged, game), [out.path], out.force)
    only_queries = out.path.exists() and (show or play or logged)
    trains = run.games or run.minutes or not only_queries
    if trains or play:
        out.claim(store_kind(game))
        clear_other_kind(out.path, store_kind(game))
    with Store(out.path, game, run.seed or run.fresh_seed) as store:
        if run.seed not in (0, store.header.seed):
            raise InputError(f"{out.path} was made with seed {store.header.seed}, not {run.seed}")
        if play:
            store.set_play(play)
        if trains:
            _play_games(run, store, bool(logged))
        if logged:
            write_records(logged, learners.logged_records(store, game), game)
        boxes, header = store.boxes(0), store.header
    summary = (
        f"{out.path}: {counted(header.games, 'game')}, {len(boxes):,} boxes, seed {header.seed};"
        f" the engine plays by {header.play}"
    )
    text = "\n".join([*(_box_lines(boxes) if show else ()), summary])
    return training_result("matchbox", run, out, text, header.seed, header.games, boxes=boxes)


def _play_games(run: Run, store: Store, logs: bool) -> None:
    seconds, listener = 60 * (run.minutes or math.inf), run.listener
    games = run.games or (math.inf if run.minutes else _DEFAULT_GAMES)
    if run.cluster:
        listener.say("each game builds on the last, so they are played here, not on a cluster")
    if store.header.games >= games:
        listener.say(
            f"it has {counted(store.header.games, 'game')};"
            f" give more {argument('games')} to train on"
        )
    began = time.monotonic()
    for played in learners.train(store, run.game, games, seconds, logs):
        done, total = Budget(games, seconds).progress(Budget(played, time.monotonic() - began))
        listener.update("training", done, total, counted(played, "game"))


def _box_lines(boxes: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    width = max(map(len, boxes), default=0)
    for name in sorted(boxes, key=lambda name: (len(name), name)):
        tokens = "  ".join(f"{move}: {count}" for move, count in boxes[name].items())
        yield f"{name:>{width}} | {tokens}"
