"""Trains a regression model in rounds: play with the last model, then fit the recent games."""

import itertools
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ....base.errors import InputError
from ....evaluators.evaluator import board_of
from ....evaluators.registry import (
    POLICY_NET,
    EvaluatorSource,
    evaluator_label,
    evaluator_names,
    load_evaluator,
)
from ....evaluators.regression.evaluator import FEATURES_KEY, Regression
from ....evaluators.weights import Weights, read_weights
from ....games.records.record import Record
from ....games.records.usable import usable_records
from ....jit.call import compile_all
from ....jit.memory import Array
from ....search.limits import Limits
from ....search.scores import INFINITY
from ...parallel.jobs import Workers, usable_cores
from ...parallel.portable import PortableSpec
from ..rounds import Round, TrainingResult, train_in_rounds
from ..selfplay.dataset import Dataset
from ..selfplay.games import Games, Trajectories, concatenated, from_records, replay
from ..selfplay.generate import Exploration, SelfPlay, add_games, play_games, survey
from ..selfplay.targets import Link, Samples, label
from ..settings import RegressionSettings
from ..trial import Trial, engine
from .classic import ClassicLearner
from .closing import LinearLearner
from .design import DesignRows
from .ridge import Ridge
from .shape import ModelShape, is_antisymmetric

_FITTING_BYTES = 40  # for each sample: its residual, its weight and the like
_FIRST_ROUND = 200  # games
_GROWTH = 0.25  # a later round adds this share to the games so far
_STALE = 0.25  # the oldest games, up to this share, are dropped: weak models labelled them
_ITERATIONS, _LAST_ITERATIONS = 8, 30  # each fit starts from the last, so most need few
_FIRST_SCALE, _SCALE_RANGE = 250.0, (50.0, 1000.0)  # of the link, for wins and losses
_ADJUDICATION = 3  # times the link's scale
_RECORDS_AT_ONCE = 50


class Tuning(NamedTuple):
    features: str = "patterns"  # or "squares" alone
    stages: int = 8
    nodes: int = 40  # for a move
    explore: float = 0.08  # epsilon: the share of random moves
    blend: float = 0.85  # the λ of TD(λ)
    ridge: float = 20.0  # the L2 penalty on the distance from the prior
    smoothing: float = 40.0  # the L2 penalty on the difference between neighbouring stages


# Games of material are long, one blunder decides them, and neighbouring plies are much alike.
_WITH_MATERIAL = Tuning(stages=3, explore=0.02, blend=0.9, ridge=150.0, smoothing=150.0)


class RoundSamples(NamedTuple):
    fitted: Samples
    held_out: Samples

    @property
    def samples(self) -> int:
        return len(self.fitted.labels) + len(self.held_out.labels)


def train(settings: RegressionSettings) -> TrainingResult:
    is_classic = settings.recipe == "classic"
    return train_in_rounds(ClassicLearner(settings) if is_classic else RegressionLearner(settings))


class RegressionLearner(LinearLearner):
    """With data sets, the first round fits their games, and later ones add to them."""

    def __init__(self, settings: RegressionSettings, sample_bytes: int = 5 << 29) -> None:
        """Beyond `sample_bytes` of memory, the oldest rounds are dropped."""
        super().__init__(settings)
        self._sample_bytes = sample_bytes
        if settings.files:
            self.default_budget = self.budget  # all the records

    def begin(self, stored: Weights | None) -> dict[str, Any]:
        game, settings = self.game, self.settings
        has_material = game.counts_material or len(board_of(game, "regression").pieces) > 1
        tuning = _WITH_MATERIAL if has_material else Tuning()
        self._tuning = tuning = tuning._replace(**settings.chosen_terms())
        first_table = next(iter(game.tables()), "material" if has_material else "none")
        self._start = first_table if settings.start is None else settings.start
        # A linear model cannot start from a net's weights, which may be the game's default.
        is_default = evaluator_label(self._start).lower() == "auto"
        first = self._start
        if is_default and "regression" in evaluator_names(game):
            first = "regression"
        elif is_default and game.default_evaluator == POLICY_NET:
            first = "none"
        self._first = load_evaluator(first, game)
        folders = settings.data_folders(self.folder / "games")
        self._dataset = Dataset(folders, game, self.say) if folders else None
        self._shape = shape = ModelShape.for_game(game, tuning.features, tuning.stages)
        threads = min(settings.concurrency or usable_cores(), usable_cores())
        penalties = tuning.ridge, tuning.smoothing
        self._ridge = Ridge(game, shape, is_antisymmetric(game), *penalties, threads)
        self._prior = self._ridge.symmetric(shape.weights_of(self._first))
        each = sum(column.nbytes for column in Samples.empty(game, 1)) + _FITTING_BYTES
        self._max_samples = self._sample_bytes // (each + self._ridge.design.code_bytes)
        self._batches: dict[int, RoundSamples] = {}  # by round, from 0
        self._records: Iterator[Record] | None = None
        self._next_record: Record | None = None
        self._fit_seconds, self._is_finished = 0.0, False
        return {
            **tuning._asdict(),
            **self.evaluator_terms("start", self._start),
            "records": settings.files,
            "data": list(map(str, folders)) or None,
            "patterns": shape.layout.names,
            FEATURES_KEY: shape.layout.feature_tables or None,
            "phases": shape.phases,
        }

    def restore(self, stored: Weights) -> None:
        found = stored.settings
        self._weights = stored.array("weights", self._prior.dtype, self._prior.shape)
        self._link, self._opening = Link(*found["link"]), found["opening"]
        self._batches = {number: self._read_samples(number) for number in found["batches"]}

    def _read_samples(self, number: int) -> RoundSamples:
        path, parts = self.folder / _samples_file(number), []
        stored = read_weights(path, self.game)
        for part in RoundSamples._fields:
            count = len(stored.arrays[f"{part}_labels"])
            samples = Samples._make(
                stored.array(f"{part}_{name}", like.dtype, (count, *like.shape[1:]))
                for name, like in Samples.empty(self.game)._asdict().items()
            )
            if (samples.sides > 1).any() or (samples.phases >= self._shape.phases).any():
                raise InputError(f"{path} is damaged")
            parts.append(samples)
        return RoundSamples(*parts)

    def state(self) -> Weights:
        settings = {"link": self._link, "opening": self._opening, "batches": list(self._batches)}
        return Weights(
            "regression checkpoint", self.game.spec, {"weights": self._weights}, settings
        )

    def parts(self) -> dict[str, Weights]:
        parts = {}
        for number, batch in self._batches.items():
            arrays = {
                f"{part}_{name}": column
                for part, samples in batch._asdict().items()
                for name, column in samples._asdict().items()
            }
            parts[_samples_file(number)] = Weights("regression samples", self.game.spec, arrays, {})
        return parts

    def weights(self) -> Weights:
        model = self._shape.model(self._weights)
        return model.as_weights(self.game, self.last_round.games, self.command, self.seed)

    def compile(self) -> None:
        """It also takes the first link from some random games, which are compiled."""
        game, blank = self.game, self._shape.zeros()
        self_play = self._self_play(blank, Exploration(1, range(1)))
        compile_all([self_play.call, *self._ridge.design.calls(Samples.empty(game))], self.say)
        if self.settings.match:
            self.closing_match(Regression.create(game, self._shape.model(blank)))[1].compile()
        margin, opening = survey(game)
        if margin and not isinstance(self._first, Regression):
            self._prior = blank  # a table's numbers are not on the scale of margins
        if not self.rounds:
            self._weights, self._opening = self._prior, opening
            self._link = Link(margin > 0, float(margin or _FIRST_SCALE))

    def closing_match(self, model: EvaluatorSource) -> tuple[str, Trial]:
        ours, theirs = (engine(it, Limits(depth=4)) for it in (model, self._start))
        return evaluator_label(self._start), Trial(self.settings.game, ours, theirs)

    def _self_play(self, weights: Array, exploration: Exploration) -> SelfPlay:
        evaluator = Regression.create(self.game, self._shape.model(weights))
        return SelfPlay(PortableSpec.of(self.settings.game), evaluator, exploration, self.seed)

    def next_round(self, workers: Workers) -> Round | None:
        done, files = self.last_round.games, self.settings.files
        if files and self._records is None:
            usable = usable_records(self.game, files, self.say, self._link.is_margin)
            self._records = itertools.islice(usable, done, None)
            self._next_record = next(self._records, None)
            if not self._next_record and not done:
                raise InputError("the records hold no game to learn from")
        if self._is_finished or (self.rounds and not self._fit_seconds and self._is_spent(done)):
            return None
        numbers = self._next_games()
        if self._records:
            source = self._recorded_games(self._records, len(numbers))
        elif self._dataset is not None and self._dataset.shards and not self.rounds:
            source = self._stored_games(self._dataset)
        else:
            source = self._new_games(workers, numbers)
        batch, games = self._label(source, done)
        self._is_finished, began = self._is_spent(games), time.monotonic()
        positions = self.last_round.positions + batch.samples
        if self._is_finished and not positions:
            raise InputError("the games hold no quiet position to learn from; give more games")
        errors = self._fit(batch, games, _LAST_ITERATIONS if self._is_finished else _ITERATIONS)
        self._fit_seconds = time.monotonic() - began
        return Round(games, positions, self.seconds, self._fit_seconds, *errors)

    def _last_game_due(self) -> float:
        last_fit = self._fit_seconds * (1 + _GROWTH) * _LAST_ITERATIONS / _ITERATIONS
        return self.began + self.training_seconds - last_fit

    def _is_spent(self, games: int) -> bool:
        """Whether no further round fits into the budget."""
        is_late = time.monotonic() + 2 * self._fit_seconds >= self._last_game_due()
        is_read = self._records is not None and not self._next_record
        return is_late or is_read or games >= self.budget.games

    def _next_games(self) -> range:
        done, positions = self.last_round.games, self.last_round.positions
        count = max(_FIRST_ROUND, int(_GROWTH * done))
        if positions:  # a round may fill a quarter of the memory
            count = min(count, 1 + self._max_samples // 4 * done // positions)
        return range(done, int(min(done + count, self.budget.games)))

    def _recorded_games(self, records: Iterator[Record], count: int) -> Iterator[Trajectories]:
        while count and self._next_record:
            more = itertools.islice(records, min(count, _RECORDS_AT_ONCE) - 1)
            some = [self._next_record, *more]
            self._next_record = next(records, None)
            count -= len(some)
            yield from_records(some)
            if time.monotonic() >= self._last_game_due():
                return

    def _stored_games(self, dataset: Dataset) -> Iterator[Trajectories]:
        """The newest that fit in memory, in an order that a copy of the files does not change."""
        shards, room = [], self._max_samples
        for shard in sorted(dataset.shards, key=lambda shard: -shard.path.stat().st_mtime):
            if room > 0:
                shards.append(shard)
            room -= shard.positions
        if len(shards) < len(dataset.shards):
            self.say(f"only the newest {self._max_samples:,} positions fit in memory")
        self.say(f"fitting {sum(len(shard.numbers) for shard in shards):,} stored games")
        shards.sort(key=lambda shard: (shard.seed, shard.numbers.start, shard.path.name))
        return (games for _, games in dataset.read(shards))

    def _new_games(self, workers: Workers, numbers: range) -> Iterator[Trajectories]:
        game, link, deadline = self.game, self._link, self._last_game_due()
        adjudicates = game.counts_material and not link.is_margin
        exploration = Exploration(
            self._tuning.nodes,
            range(self._opening + 1),
            self._tuning.explore,
            is_scored=bool(self._weights.any()),
            adjudication=int(_ADJUDICATION * link.scale) if adjudicates else INFINITY,
        )
        self_play = self._self_play(self._weights, exploration)
        played: Iterator[Games]
        if self._dataset is not None:
            limits = len(numbers), deadline - time.monotonic()
            played = add_games(self._dataset, self_play, workers, *limits, self.command)
        else:
            played = play_games(workers, self_play, numbers, deadline)
        return (replay(game, games) for games in played)

    def _label(self, source: Iterator[Trajectories], games: int) -> tuple[RoundSamples, int]:
        """A round's samples, and the count of `games` once this round's are added."""
        parts = []
        for found in source:
            phases = found.phases.astype(int) * self._shape.phases // self.game.phases
            found = found._replace(phases=phases.astype(np.uint16))
            parts.append(label(found, games, self._link, self._tuning.blend))
            games += len(found.lengths)
            self.show(games)
        if not parts:
            raise InputError("none of the games to fit can be read")
        return RoundSamples._make(map(concatenated, zip(*parts, strict=True))), games

    def _fit(self, batch: RoundSamples, games: int, iterations: int) -> tuple[float, float | None]:
        """Returns the errors on the fitted and the held-out games."""
        batches = self._batches
        batches[len(self.rounds)] = batch
        for number in list(batches)[:-1]:
            is_stale = not self.settings.files and self.rounds[number].games <= _STALE * games
            if is_stale or sum(kept.samples for kept in batches.values()) > self._max_samples:
                del batches[number]
        fitted, held_out = map(self._ridge.design.rows, zip(*batches.values(), strict=True))
        steps = 1 if self._link.is_margin or iterations == _ITERATIONS else 3
        for _ in range(steps):
            self._weights = self._ridge.fit(
                fitted, self._link, self._weights, self._prior, iterations // steps
            )
            if not self._link.is_margin and self._prior.any():
                self._rescale(fitted)
        return self._error(fitted) or 0, self._error(held_out)

    def _rescale(self, phases: list[DesignRows]) -> None:
        """A logistic fit has no unit, so rescale it to the prior's: a man or pawn stays 100."""
        old, new = (
            np.concatenate(self._ridge.predict(phases, weights), dtype=float)
            for weights in (self._prior, self._weights)
        )
        if old.any():
            slope = np.clip(old @ new / (old @ old), 0.5, 2)
            scale = float(np.clip(self._link.scale / slope, *_SCALE_RANGE))
            self._weights = self._weights * np.float32(scale / self._link.scale)
            self._link = self._link._replace(scale=scale)

    def _error(self, phases: list[DesignRows]) -> float | None:
        scores = np.concatenate(self._ridge.predict(phases, self._weights))
        return self._link.error(scores, np.concatenate([rows.labels for rows in phases]))


def _samples_file(number: int) -> str:
    return f"samples-{number + 1}.npz"
