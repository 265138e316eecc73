"""`anyply.train("matchbox", ...)`: trains a store, or only shows it."""

import contextlib
import math
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from ....base.arguments import argument
from ....base.errors import InputError, UsageError, counted
from ....base.outputs import claim_output, clear_other_kind, hold_output
from ....evaluators.policies.matchbox_store import Store, store_kind
from ....games.records.formats import records_kind, write_records
from ...parallel import open_workers
from ..rounds import Budget, TrainingResult
from ..settings import MatchboxSettings
from ..trial import against_mcts, mcts_reserve
from . import learners

_DEFAULT_GAMES = 10_000


def train(settings: MatchboxSettings) -> TrainingResult:
    game, out, play = settings.loaded_game, settings.path, settings.play
    log = None if settings.log is None else Path(settings.log)
    if log:
        if log.resolve() == out.resolve():
            raise UsageError(f"{argument('log')} needs a file of its own, and {log} is the store")
        claim_output(log, records_kind(log, game), [out], settings.force)
    only_queries = out.exists() and (settings.show or play or log)
    trains = settings.games or settings.minutes or not only_queries
    budget, began = 60 * (settings.minutes or math.inf), time.monotonic()
    with contextlib.ExitStack() as held:
        if trains or play:
            claim_output(out, store_kind(game), force=settings.force)
            held.enter_context(hold_output(out))
            clear_other_kind(out, store_kind(game))
        store = held.enter_context(Store(out, game, settings.seed or settings.fresh_seed))
        if settings.seed and settings.seed != store.header.seed:
            raise InputError(f"{out} was made with seed {store.header.seed}, not {settings.seed}")
        if play:
            store.set_play(play)
        if trains:
            _play_games(settings, store, budget - mcts_reserve(budget))
        if log:
            write_records(log, learners.logged_records(store, game), game)
        boxes, header = store.boxes(0), store.header
    summary = (
        f"{out}: {counted(header.games, 'game')}, {len(boxes):,} boxes, seed {header.seed};"
        f" the engine plays by {header.play}"
    )
    lines = [*(_box_lines(boxes) if settings.show else ()), summary]
    result = TrainingResult.of(settings, header.seed, header.games, boxes=boxes)
    if trains:
        spent = time.monotonic() - began
        result["against_mcts"], verdict = against_mcts(settings, open_workers(), budget, spent)
        lines.append(verdict)
    return result.described("\n".join(lines))


def _play_games(settings: MatchboxSettings, store: Store, seconds: float) -> None:
    listener = settings.listener
    games = settings.games or (math.inf if settings.minutes else _DEFAULT_GAMES)
    if settings.cluster:
        listener.say("each game builds on the last, so they are played here, not on a cluster")
    if store.header.games >= games:
        listener.say(
            f"it has {counted(store.header.games, 'game')};"
            f" give more {argument('games')} to train on"
        )
    began = time.monotonic()
    for played in learners.train(store, settings.loaded_game, games, seconds, bool(settings.log)):
        done, total = Budget(games, seconds).progress(Budget(played, time.monotonic() - began))
        listener.update("training", done, total, counted(played, "game"))


def _box_lines(boxes: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    width = max(map(len, boxes), default=0)
    for name in sorted(boxes, key=lambda name: (len(name), name)):
        tokens = "  ".join(f"{move}: {count}" for move, count in boxes[name].items())
        yield f"{name:>{width}} | {tokens}"
