"""Trains a regression model in rounds: play with the last model, then fit the recent games.

Reading order: `recipe`, `selfplay`, `labels`, `ridge` (with `design` and `ties`), `checkpoint`.
"""

import dataclasses
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...arena.jobs import Workers
from ...arena.portable import Portable
from ...evaluators.registry import load_evaluator
from ...evaluators.regression import Regression
from ...evaluators.weights import write_weights
from ...games.errors import InputError
from ...games.registry import load_game
from ...jit.call import Call
from ...search.scores import DECIDED, INFINITY, MATE_BOUND
from ..selfplay.generate import Assignment, SelfPlay, Style
from ..selfplay.targets import label
from .archive import Archive, played
from .checkpoint import Batch, Checkpoint, Round, Standing
from .design import Rows, Samples
from .recipe import Frame, Recipe, are_opposed
from .ridge import Link, Ridge

MAX_SAMPLE_BYTES = 5 << 29  # of memory; beyond it the oldest rounds are dropped
_FITTING_BYTES = 40  # for each sample: its residual, its importance and the like
_FIRST_ROUND = 200  # games
_GROWTH = 0.25  # a later round adds this share to the games so far
_STALE = 0.25  # this share of them, the oldest, was labelled by models too weak to be kept
_ITERATIONS, _LAST_ITERATIONS = 8, 30  # each fit starts from the last, so most need few
_MAX_OPENING = 12
_FIRST_SCALE, _SCALES = 250.0, (50.0, 1000.0)
_HOPELESS = 3  # times the link's scale


class Budget(NamedTuple):
    """Both count what was done before a resumption."""

    games: float = math.inf
    seconds: float = math.inf


class Trainer:
    def __init__(
        self,
        game_spec: str,
        recipe: Recipe,
        out: Path,
        threads: int = 1,
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Resumes from the checkpoint of `out`, if there is one. The clock starts once compiled."""
        self._game = game = load_game(game_spec)
        self._portable, self._recipe, self._out, self._say = (
            Portable.of(game_spec),
            recipe,
            out,
            say,
        )
        self._frame = frame = Frame.plan(game, recipe.features, recipe.stages)
        start = load_evaluator(recipe.start, game)
        self._ridge = Ridge(game, frame, are_opposed(game), recipe.ridge, recipe.smoothing, threads)
        self._prior = self._ridge.symmetric(frame.weights_of(start))
        sample_bytes = sum(column.nbytes for column in Samples.empty(game, 1)) + _FITTING_BYTES
        self._most_samples = MAX_SAMPLE_BYTES // (sample_bytes + self._ridge.design.code_bytes)
        self._identity = dataclasses.asdict(recipe) | {
            "patterns": frame.layout.names,
            "traits": frame.layout.traits or None,
            "phases": frame.phases,
            "rules": self._portable.digest,
        }
        self._checkpoint = Checkpoint(out, game)
        stored = self._checkpoint.load(self._identity, self._prior)
        if stored:
            say(f"resuming {self._checkpoint.folder} after {stored.rounds[-1].games:,} games")

        self_play = SelfPlay(game, frame.model(frame.zeros()))
        self._compile([self_play.call, *self._ridge.design.calls(Samples.empty(game))])
        link, opening = (stored.link, stored.opening) if stored else _size_up(self_play)
        if link.is_margin and not isinstance(start, Regression):
            self._prior = frame.zeros()  # a table's numbers are not on the scale of margins
        self.standing = stored or Standing(self._prior, link, opening)
        self._began = time.monotonic() - self.last_round.seconds

    def _compile(self, calls: list[Call]) -> None:
        if [call for call in calls if not call.compile(0)]:  # which starts them all
            self._say("compiling ...")
        for call in calls:
            call.compile()
            if call.failure:
                self._say(f"warning: training slowly, since this does not compile: {call.failure}")

    @property
    def last_round(self) -> Round:
        return self.standing.rounds[-1] if self.standing.rounds else Round(0, 0, 0, 0, None)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def rounds(
        self,
        budget: Budget,
        workers: Workers,
        command: str,
        on_games: Callable[[int], None] = lambda _: None,
    ) -> Iterator[Round]:
        """Each round, once its model and checkpoint are on disk."""
        standing, archive, fit_seconds = self.standing, None, 0.0
        if self._recipe.records:
            is_margin, done = standing.link.is_margin, self.last_round.games
            archive = Archive(self._recipe.records, self._game, is_margin, done, self._say)
            if archive.is_used_up and not done:
                raise InputError("the records hold no game to learn from")

        def deadline() -> float:
            last_fit = fit_seconds * (1 + _GROWTH) * _LAST_ITERATIONS / _ITERATIONS
            return self._began + budget.seconds - last_fit

        def is_spent(games: int) -> bool:
            used_up = archive is not None and archive.is_used_up
            is_late = time.monotonic() + 2 * fit_seconds >= deadline()  # for one more round
            return used_up or is_late or games >= budget.games

        is_last = bool(standing.rounds) and is_spent(self.last_round.games)
        if is_last:
            self._write_model(command)
        while not is_last:
            numbers = self._next_games(budget)
            batch, games = self._gather(workers, archive, numbers, deadline(), on_games)
            is_last, fit_began = is_spent(games), time.monotonic()
            self._fit(batch, games, _LAST_ITERATIONS if is_last else _ITERATIONS)
            fit_seconds = time.monotonic() - fit_began
            self._write_model(command)
            self._checkpoint.save(self._identity, standing)
            yield self.last_round

    def _next_games(self, budget: Budget) -> range:
        done, positions = self.last_round[:2]
        count = max(_FIRST_ROUND, int(_GROWTH * done))
        if positions:
            count = min(count, 1 + self._most_samples // 4 * done // positions)
        return range(done, int(min(done + count, budget.games)))

    def _gather(
        self,
        workers: Workers,
        archive: Archive | None,
        numbers: range,
        deadline: float,
        on_games: Callable[[int], None],
    ) -> tuple[Batch, int]:
        """A round's samples, and the count of all games with them."""
        recipe, link = self._recipe, self.standing.link
        model = self._frame.model(self.standing.weights)
        if archive:
            traces = archive.traces(len(numbers), Regression.create(self._game, model), deadline)
        else:
            is_decisive = self._game.has_captures and not link.is_margin
            hopeless = int(_HOPELESS * link.scale) if is_decisive else INFINITY
            explored = round(1000 * recipe.explore)
            style = Style(recipe.nodes, self.standing.opening, explored, hopeless)
            assignment = Assignment(self._portable, model, style, recipe.seed)
            traces = played(workers, assignment, numbers, deadline)
        # A model that knows nothing has no scores to blend in.
        blend = recipe.blend if self.standing.weights.any() and not archive else 1
        parts, games = [], numbers.start
        for trace in traces:
            parts.append(label(trace, games, link, blend))
            games += len(trace.lengths)
            on_games(games)
        return Batch._make(map(Samples.joined, zip(*parts, strict=True))), games

    def _fit(self, batch: Batch, games: int, iterations: int) -> None:
        standing, batches = self.standing, self.standing.batches
        batches[len(standing.rounds)] = batch
        for number in list(batches)[:-1]:
            is_stale = not self._recipe.records and standing.rounds[number].games <= _STALE * games
            if is_stale or sum(kept.samples for kept in batches.values()) > self._most_samples:
                del batches[number]
        fitted, held_out = map(self._ridge.design.rows, zip(*batches.values(), strict=True))
        steps = 1 if standing.link.is_margin or iterations == _ITERATIONS else 3
        for _ in range(steps):
            standing.weights = self._ridge.fit(
                fitted, standing.link, standing.weights, self._prior, iterations // steps
            )
            if not standing.link.is_margin and self._prior.any():
                self._keep_scale(fitted)
        positions = self.last_round.positions + batch.samples
        errors = self._error(fitted) or 0, self._error(held_out)
        standing.rounds.append(Round(games, positions, self.seconds, *errors))

    def _keep_scale(self, phases: list[Rows]) -> None:
        """Wins and losses have no unit, so keep the prior's: a man or pawn stays worth 100."""
        standing = self.standing
        old, new = (
            np.concatenate(self._ridge.predict(phases, weights), dtype=float)
            for weights in (self._prior, standing.weights)
        )
        if old.any():
            slope = np.clip(old @ new / (old @ old), 0.5, 2)
            scale = float(np.clip(standing.link.scale / slope, *_SCALES))
            standing.weights = standing.weights * np.float32(scale / standing.link.scale)
            standing.link = standing.link._replace(scale=scale)

    def _error(self, phases: list[Rows]) -> float | None:
        """In discs or points; or, where games are only won or lost, in wins."""
        link, labels = self.standing.link, np.concatenate([rows.labels for rows in phases])
        if len(labels) == 0:
            return None
        expected = link.labels(np.concatenate(self._ridge.predict(phases, self.standing.weights)))
        mean_square = np.square(expected - labels).mean(dtype=float)
        return math.sqrt(mean_square) / (100 if link.is_margin else 2)

    def _write_model(self, command: str) -> None:
        model = self._frame.model(self.standing.weights)
        made = self.last_round.games, command, self._recipe.seed
        write_weights(self._out, model.as_weights(self._game, *made))


def _size_up(self_play: SelfPlay) -> tuple[Link, int]:
    """From some random games: whether they end in margins, and how long an opening may be."""
    trace = self_play.play(Style(nodes=0, opening=0, exploration=1000), 1, range(16))
    finals = np.abs(trace.scores[np.cumsum(trace.lengths) - 1])
    margins = finals[(finals > DECIDED) & (finals < MATE_BOUND)] - DECIDED
    link = Link(True, float(margins.max())) if len(margins) else Link(False, _FIRST_SCALE)
    return link, min(int(trace.lengths.mean()) // 4, _MAX_OPENING)
