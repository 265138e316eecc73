"""Trains a regression model in rounds: play with the last model, then fit the recent games."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ...base.errors import InputError, counted
from ...evaluators.registry import (
    evaluator_identity,
    evaluator_label,
    evaluator_names,
    load_evaluator,
)
from ...evaluators.regression.evaluator import FEATURES_KEY, Regression
from ...evaluators.weights import write_weights
from ...games.registry import GameSource, load_game
from ...jit.call import compile_all
from ...jit.memory import Array
from ...parallel.jobs import Workers
from ...parallel.portable import PortableSpec
from ...search.scores import INFINITY
from ..budget import Budget
from ..checkpoint import CheckpointFolder
from ..selfplay.dataset import Dataset
from ..selfplay.games import Games, Trajectories, concatenated, replay
from ..selfplay.generate import Exploration, SelfPlay, add_games, play_games, survey
from ..selfplay.targets import Link, Samples, label
from .design import DesignRows
from .recipe import Recipe
from .record_source import RecordSource
from .ridge import Ridge
from .shape import ModelShape, is_antisymmetric
from .state import Batch, Round, TrainerState, load_state, save_state

MAX_SAMPLE_BYTES = 5 << 29  # of memory; beyond it the oldest rounds are dropped
_FITTING_BYTES = 40  # for each sample: its residual, its weight and the like
_FIRST_ROUND = 200  # games
_GROWTH = 0.25  # a later round adds this share to the games so far
_STALE = 0.25  # the oldest games, up to this share, are dropped: weak models labelled them
_ITERATIONS, _LAST_ITERATIONS = 8, 30  # each fit starts from the last, so most need few
_FIRST_SCALE, _SCALE_RANGE = 250.0, (50.0, 1000.0)  # of the link, for wins and losses
_ADJUDICATION = 3  # times the link's scale


class Trainer:
    def __init__(
        self,
        game_spec: GameSource,
        recipe: Recipe,
        out: Path,
        threads: int = 1,
        say: Callable[[str], None] = lambda _: None,
        data: Sequence[Path] = (),
    ) -> None:
        """Resumes from the checkpoint of `out`, if there is one. The clock starts once compiled.

        With `data`, the first round fits the games of those data sets, and later ones add to them.
        """
        self._game = game = load_game(game_spec)
        self._portable = PortableSpec.of(game_spec)
        self._recipe, self._out, self._say = recipe, out, say
        self._dataset = Dataset(data, game, say) if data else None
        self._shape = shape = ModelShape.for_game(game, recipe.features, recipe.stages)
        # A linear model cannot start from a net's weights, which may be the game's default.
        is_default = evaluator_label(recipe.start).lower() == "auto"
        is_shipped = is_default and "regression" in evaluator_names(game)
        start = load_evaluator("regression" if is_shipped else recipe.start, game)
        penalties = recipe.ridge, recipe.smoothing
        self._ridge = Ridge(game, shape, is_antisymmetric(game), *penalties, threads)
        self._prior = self._ridge.symmetric(shape.weights_of(start))
        sample_bytes = sum(column.nbytes for column in Samples.empty(game, 1)) + _FITTING_BYTES
        self._max_samples = MAX_SAMPLE_BYTES // (sample_bytes + self._ridge.design.code_bytes)
        # What must stay the same on resuming. None also matches a key that a checkpoint lacks.
        self._identity = vars(recipe) | {
            "start": evaluator_identity(recipe.start),
            "patterns": shape.layout.names,
            FEATURES_KEY: shape.layout.feature_tables or None,
            "data": list(map(str, data)) or None,
            "phases": shape.phases,
            "rules": self._portable.digest,
        }
        self._checkpoint = CheckpointFolder(out, game)
        stored = load_state(self._checkpoint, self._identity, self._prior)
        if stored:
            games = counted(stored.rounds[-1].games, "game")
            say(f"resuming {self._checkpoint.folder} after {games}")

        self_play = self._self_play(shape.zeros(), Exploration(1, range(1)))
        compile_all([self_play.call, *self._ridge.design.calls(Samples.empty(game))], say)
        margin, opening = survey(game)
        link = stored.link if stored else Link(margin > 0, float(margin or _FIRST_SCALE))
        if link.is_margin and not isinstance(start, Regression):
            self._prior = shape.zeros()  # a table's numbers are not on the scale of margins
        self.state = stored or TrainerState(self._prior, link, opening)
        self._began = time.monotonic() - self.last_round.seconds

    def _self_play(self, weights: Array, settings: Exploration) -> SelfPlay:
        evaluator = Regression.create(self._game, self._shape.model(weights))
        return SelfPlay(self._portable, evaluator, settings, self._recipe.seed)

    @property
    def last_round(self) -> Round:
        return self.state.rounds[-1] if self.state.rounds else Round(0, 0, 0, 0, None)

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
        state, records, fit_seconds = self.state, None, 0.0
        if self._recipe.records:
            done = self.last_round.games
            records = RecordSource(self._recipe.records, self._game, state.link, done, self._say)
            if records.is_exhausted and not done:
                raise InputError("the records hold no game to learn from")

        def deadline() -> float:
            last_fit = fit_seconds * (1 + _GROWTH) * _LAST_ITERATIONS / _ITERATIONS
            return self._began + budget.seconds - last_fit

        def is_spent(games: int) -> bool:
            is_late = time.monotonic() + 2 * fit_seconds >= deadline()  # for one more round
            return is_late or games >= budget.games or bool(records and records.is_exhausted)

        is_last = bool(state.rounds) and is_spent(self.last_round.games)
        if is_last:
            self._write_model(command)
        while not is_last:
            numbers = self._next_games(budget)
            if records:
                source = records.read(len(numbers), deadline())
            elif self._dataset is not None and self._dataset.shards and not state.rounds:
                source = self._stored_games(self._dataset)
            else:
                source = self._new_games(workers, numbers, deadline(), command)
            batch, games = self._label(source, numbers.start, on_games)
            is_last, fit_began = is_spent(games), time.monotonic()
            if is_last and not (self.last_round.positions or batch.samples):
                raise InputError("the games hold no quiet position to learn from; give more games")
            self._fit(batch, games, _LAST_ITERATIONS if is_last else _ITERATIONS)
            fit_seconds = time.monotonic() - fit_began
            self._write_model(command)
            save_state(self._checkpoint, self._identity, state)
            yield self.last_round

    def _next_games(self, budget: Budget) -> range:
        done, positions = self.last_round.games, self.last_round.positions
        count = max(_FIRST_ROUND, int(_GROWTH * done))
        if positions:  # a round may fill a quarter of the memory
            count = min(count, 1 + self._max_samples // 4 * done // positions)
        return range(done, int(min(done + count, budget.games)))

    def _stored_games(self, dataset: Dataset) -> Iterator[Trajectories]:
        """The newest that fit in memory, in an order that a copy of the files does not change."""
        shards, room = [], self._max_samples
        for shard in sorted(dataset.shards, key=lambda shard: -shard.path.stat().st_mtime):
            if room > 0:
                shards.append(shard)
            room -= shard.positions
        if len(shards) < len(dataset.shards):
            self._say(f"only the newest {self._max_samples:,} positions fit in memory")
        self._say(f"fitting {sum(len(shard.numbers) for shard in shards):,} stored games")
        shards.sort(key=lambda shard: (shard.seed, shard.numbers.start, shard.path.name))
        return (games for _, games in dataset.read(shards))

    def _new_games(
        self, workers: Workers, numbers: range, deadline: float, command: str
    ) -> Iterator[Trajectories]:
        game, recipe, state = self._game, self._recipe, self.state
        adjudicates = game.counts_material and not state.link.is_margin
        settings = Exploration(
            recipe.nodes,
            range(state.opening + 1),
            recipe.explore,
            is_scored=bool(state.weights.any()),
            adjudication=int(_ADJUDICATION * state.link.scale) if adjudicates else INFINITY,
        )
        self_play = self._self_play(state.weights, settings)
        played: Iterator[Games]
        if self._dataset is not None:
            seconds = deadline - time.monotonic()
            played = add_games(self._dataset, self_play, workers, len(numbers), seconds, command)
        else:
            played = play_games(workers, self_play, numbers, deadline)
        return (replay(game, games) for games in played)

    def _label(
        self, source: Iterator[Trajectories], games: int, on_games: Callable[[int], None]
    ) -> tuple[Batch, int]:
        """A round's samples, and the count of `games` once this round's are added."""
        parts = []
        for found in source:
            phases = found.phases.astype(int) * self._shape.phases // self._game.phases
            found = found._replace(phases=phases.astype(np.uint16))
            parts.append(label(found, games, self.state.link, self._recipe.blend))
            games += len(found.lengths)
            on_games(games)
        if not parts:
            raise InputError("none of the games to fit can be read")
        return Batch._make(map(concatenated, zip(*parts, strict=True))), games

    def _fit(self, batch: Batch, games: int, iterations: int) -> None:
        state, batches = self.state, self.state.batches
        batches[len(state.rounds)] = batch
        for number in list(batches)[:-1]:
            is_stale = not self._recipe.records and state.rounds[number].games <= _STALE * games
            if is_stale or sum(kept.samples for kept in batches.values()) > self._max_samples:
                del batches[number]
        fitted, held_out = map(self._ridge.design.rows, zip(*batches.values(), strict=True))
        steps = 1 if state.link.is_margin or iterations == _ITERATIONS else 3
        for _ in range(steps):
            state.weights = self._ridge.fit(
                fitted, state.link, state.weights, self._prior, iterations // steps
            )
            if not state.link.is_margin and self._prior.any():
                self._rescale(fitted)
        positions = self.last_round.positions + batch.samples
        errors = self._error(fitted) or 0, self._error(held_out)
        state.rounds.append(Round(games, positions, self.seconds, *errors))

    def _rescale(self, phases: list[DesignRows]) -> None:
        """A logistic fit has no unit, so rescale it to the prior's: a man or pawn stays 100."""
        state = self.state
        old, new = (
            np.concatenate(self._ridge.predict(phases, weights), dtype=float)
            for weights in (self._prior, state.weights)
        )
        if old.any():
            slope = np.clip(old @ new / (old @ old), 0.5, 2)
            scale = float(np.clip(state.link.scale / slope, *_SCALE_RANGE))
            state.weights = state.weights * np.float32(scale / state.link.scale)
            state.link = state.link._replace(scale=scale)

    def _error(self, phases: list[DesignRows]) -> float | None:
        scores = np.concatenate(self._ridge.predict(phases, self.state.weights))
        return self.state.link.error(scores, np.concatenate([rows.labels for rows in phases]))

    def _write_model(self, command: str) -> None:
        model = self._shape.model(self.state.weights)
        origin = self.last_round.games, command, self._recipe.seed
        write_weights(self._out, model.as_weights(self._game, *origin))
