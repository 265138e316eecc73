"""Trains a net in rounds: play, fit, test against the best so far, and let the winner play on."""

import dataclasses
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...arena.engine_config import EngineConfig
from ...arena.match import play_match
from ...arena.results import Results
from ...base.errors import counted
from ...evaluators.nnue.architecture import Architecture
from ...evaluators.nnue.evaluator import Nnue
from ...evaluators.nnue.quantised import SEARCHES, QuantisedNet
from ...evaluators.registry import EvaluatorSource, evaluator_identity, load_evaluator
from ...evaluators.weights import Weights, read_weights, write_weights
from ...games.registry import GameSource, load_game
from ...jit.call import compile_all
from ...jit.memory import Array
from ...parallel.jobs import Workers
from ...parallel.portable import PortableSpec
from ...search.limits import Limits
from ..budget import Budget
from ..checkpoint import CheckpointFolder
from ..selfplay.dataset import Dataset, Shard
from ..selfplay.games import concatenated, replay
from ..selfplay.generate import SelfPlay, add_games, survey
from ..selfplay.targets import Link, Samples
from ..trial import Trial, engine
from .calibration import fit_scale, fit_wdl, scores_and_results
from .fit import Fitter, Schedule
from .network import from_layers, initial_weights, to_layers

_FIRST_GAMES, _FIRST_SECONDS = 1000, 4
_GROWTH = 0.5  # a round adds this share to the games, or to the time, so far
_STALE = 0.25  # this share of its own games, the oldest, came from nets too weak to learn from
_FIT_SHARE, _MATCH_SHARE = 0.3, 0.08  # of a round's time
_MATCH_NODES = 6  # times those of self-play, which finishes its last depth
_MARGIN_UNIT = 2.5  # clear leads that an output of 1 stands for, in a game of margins
_CALIBRATION_SHARDS = 3
_SEARCH_GAMES, _SEARCH_LIMITS = 60, Limits(movetime=0.01)  # the match that chooses the search


class Recipe(NamedTuple):
    """cli/train/nnue.py explains each field."""

    seed: int
    start: EvaluatorSource = "auto"
    units: int | None = None
    nodes: int | None = None
    epochs: int = 4
    blend: float = 0.85
    match: int = 400
    search: str = "auto"


class Round(NamedTuple):
    """Counts and seconds run from the training's start. Errors are root mean squares."""

    games: int  # that the training has played
    positions: int  # in the data set
    seconds: float
    fit_seconds: float
    fitted_error: float
    held_out_error: float | None
    outcomes: list[int]  # of the match against the best evaluator so far
    pairs: list[int]

    @property
    def results(self) -> Results:
        return Results(self.outcomes, self.pairs)

    @property
    def is_best(self) -> bool:
        return self.outcomes[2] >= self.outcomes[0]


class Trainer:
    def __init__(
        self,
        game_spec: GameSource,
        recipe: Recipe,
        out: Path,
        data: Sequence[Path] = (),
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Resumes from the checkpoint of `out`, if there is one. The clock starts once compiled."""
        self._game = game = load_game(game_spec)
        self._spec, self._recipe, self._out, self._say = game_spec, recipe, out, say
        self.search = "" if recipe.search == "auto" else recipe.search
        self._checkpoint = checkpoint = CheckpointFolder(out, game)
        self._best_path = checkpoint.folder / "best.npz"
        start = load_evaluator(recipe.start, game)
        self._start: QuantisedNet | None = None
        self._shape = Architecture.for_game(game, recipe.units)
        if isinstance(start, Nnue):
            shape = start.net.architecture
            if (units := recipe.units or shape.units) >= shape.units:
                self._start, self._shape = start.net, dataclasses.replace(shape, units=units)
        self._identity = {
            "trainer": "nnue",
            "seed": recipe.seed,
            "start": evaluator_identity(recipe.start),
        }
        self._identity |= self._shape.settings | {"rules": PortableSpec.of(game_spec).digest}
        self.dataset = Dataset(data or [checkpoint.folder / "games"], game, say)

        self._weights = initial_weights(self._shape, np.random.default_rng(recipe.seed))
        self._first_number = self.dataset.next_number(recipe.seed)
        self._link: Link | None = None
        self._best, self._newest = self._start, self._start
        self.rounds: list[Round] = []
        with checkpoint.reading():
            if stored := checkpoint.read_state(self._identity):
                self._restore(stored)
                say(f"resuming {checkpoint.folder} after {counted(self.games, 'game')}")

        blank = self._quantised(self._weights, 1, [])
        fitter = Fitter(self._shape, self._weights, Link(False, 1), 1)
        calls = [self._self_play(net).call for net in (self._best, blank)]
        compile_all([*calls, *fitter.calls(Samples.empty(game))], say)
        # Replaying one game compiles that step too, before the clock starts.
        replay(game, self._self_play(blank).play(range(1)))
        self._save()
        self._began = time.monotonic() - (self.rounds[-1].seconds if self.rounds else 0)

    @property
    def games(self) -> int:
        return max(self.dataset.next_number(self._recipe.seed) - self._first_number, 0)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def train(
        self,
        budget: Budget,
        workers: Workers,
        command: str,
        on_progress: Callable[[str], None] = lambda _: None,
    ) -> Iterator[Round]:
        """Each round, once its net and checkpoint are on disk."""
        while length := self._round_length(budget):
            end = time.monotonic() + length
            if not self._has_new_games():
                self._play(budget, workers, length, command, on_progress)
            self._fit_and_test(workers, end, length, on_progress)
            self._save()
            self._write_net(command)
            yield self.rounds[-1]
        self._write_net(command)
        if not self.search:
            on_progress("choosing the search")
            self.search = self._better_search(workers)
            self._write_net(command)

    def _better_search(self, workers: Workers) -> str:
        """By a match at equal time, with the net that has been written."""
        first, second = (
            EngineConfig(
                limits=_SEARCH_LIMITS,
                options={"Search": search, "Evaluator": str(self._out.absolute())},
            )
            for search in SEARCHES
        )
        results = play_match(
            self._spec, first, second, _SEARCH_GAMES, workers=workers, until_clear=0.5
        )
        better = SEARCHES[results.score < 0.5]
        self._say(f"the net will play with {better}: {' against '.join(SEARCHES)}, {results}")
        return better

    def _last_fit_seconds(self) -> float:
        return self.rounds[-1].fit_seconds if self.rounds else 0

    def _has_new_games(self) -> bool:
        """Whether the data set has grown enough since the last fit to be worth another."""
        fitted = self.rounds[-1].positions if self.rounds else 0
        return self.dataset.positions > (1 + _GROWTH / 2) * fitted

    def _round_length(self, budget: Budget) -> float:
        """Seconds for the next round, which may be infinite; 0 if there is to be none."""
        left = budget.seconds - self.seconds
        if self.rounds and (
            len(self.rounds) >= budget.rounds
            or self.rounds[-1].games >= budget.games
            or left < max(2.5 * self._last_fit_seconds(), 0.02 * budget.seconds)
        ):
            return 0
        wanted = max(_FIRST_SECONDS, _GROWTH * self.seconds, 4 * self._last_fit_seconds())
        takes_all = left == math.inf or left < 2 * wanted or self._has_new_games()
        return max(left if takes_all else wanted, 1e-3)

    def _play(
        self,
        budget: Budget,
        workers: Workers,
        length: float,
        command: str,
        on_progress: Callable[[str], None],
    ) -> None:
        count, seconds = None, length
        if length < math.inf:
            fitting = max(_FIT_SHARE * length, 1.5 * self._last_fit_seconds())
            seconds -= fitting + _MATCH_SHARE * length
        else:
            wanted = max(_FIRST_GAMES, _GROWTH * self.dataset.games)
            count = int(min(wanted, budget.games - self.games))
            if count <= 0:
                return
        games, self_play = self.games, self._self_play(self._best)
        for found in add_games(self.dataset, self_play, workers, count, seconds, command):
            games += len(found.lengths)
            on_progress(f"playing game {games:,}")

    def _fit_and_test(
        self, workers: Workers, end: float, length: float, on_progress: Callable[[str], None]
    ) -> None:
        game, recipe, began = self._game, self._recipe, time.monotonic()
        rng = np.random.default_rng([recipe.seed, len(self.rounds)])
        shards = sorted(self._fresh_shards(), key=lambda shard: (shard.seed, shard.numbers.start))
        link = self._link or self._first_link(shards)
        unit = _MARGIN_UNIT * game.clear_lead if link.is_margin else link.scale
        if self._start and not self._link:
            self._weights = from_layers(self._start.floats(), unit, self._weights)
        fitter = Fitter(self._shape, self._weights, link, unit)
        match_seconds = _MATCH_SHARE * length if length < math.inf else 0
        schedule = Schedule(recipe.epochs, recipe.blend, end - match_seconds)
        parts = fitter.fit(
            self.dataset, shards, schedule, rng, lambda done: on_progress(f"fitting, {done:.0%}")
        )
        fitted, held_out = (link.error(fitter.scores(part), part.labels) for part in parts)
        self._link, self._weights = link, fitter.network.weights
        net = self._newest = self._quantised(self._weights, unit, shards)
        fit_seconds = time.monotonic() - began

        on_progress("testing")
        limits = Limits(nodes=_MATCH_NODES * self._self_play(net).settings.nodes)
        old = Nnue.create(self._best) if self._best else recipe.start
        trial = Trial(self._spec, engine(Nnue.create(net), limits), engine(old, limits))
        deadline, seed = time.monotonic() + _MATCH_SHARE * length, int(rng.integers(1 << 62))
        results = trial.play(recipe.match, workers, deadline, seed)
        counts = self.games, self.dataset.positions, self.seconds, fit_seconds
        self.rounds.append(Round(*counts, fitted or 0, held_out, results.outcomes, results.pairs))
        if self.rounds[-1].is_best:
            self._best = net

    def _fresh_shards(self) -> Iterator[Shard]:
        stale = self._first_number + _STALE * self.games
        for shard in self.dataset.shards:
            is_own = shard.seed == self._recipe.seed and shard.numbers.start >= self._first_number
            if not is_own or shard.numbers.stop > stale:
                yield shard

    def _first_link(self, shards: Sequence[Shard]) -> Link:
        if margin := survey(self._game).widest_margin:
            return Link(True, float(margin))
        return Link(False, fit_scale(self._game, *self._results(shards)))

    def _results(self, shards: Sequence[Shard]) -> tuple[Array, Array]:
        """Scores and results of the newest games."""
        own = [shard for shard in shards if shard.seed == self._recipe.seed]
        parts = [games for _, games in self.dataset.read((own or shards)[-_CALIBRATION_SHARDS:])]
        if not parts:
            return np.zeros(0), np.zeros(0)
        scores, results = scores_and_results(self._game, concatenated(parts))
        return scores[::3], results[::3]  # an odd step, so both sides count

    def _quantised(self, weights: Array, unit: float, shards: Sequence[Shard]) -> QuantisedNet:
        wdl = fit_wdl(self._game, *self._results(shards))
        return QuantisedNet.of(self._shape, to_layers(self._shape, weights, unit), wdl)

    def _self_play(self, net: QuantisedNet | None) -> SelfPlay:
        """With the start evaluator, until a net has beaten it."""
        evaluator = Nnue.create(net) if net else self._recipe.start
        return SelfPlay.for_dataset(self._spec, evaluator, self._recipe.nodes, self._recipe.seed)

    def _write_net(self, command: str) -> None:
        net = self._best or self._newest
        assert net
        positions = self.rounds[-1].positions
        net = dataclasses.replace(net, search=self.search)
        stored = net.as_weights(self._game, command, self._recipe.seed, positions=positions)
        write_weights(self._out, stored, compress=False)  # which loads quicker

    def _save(self) -> None:
        if net := self._best or self._newest:
            write_weights(self._best_path, net.as_weights(self._game, "", 0), compress=False)
        settings = {
            "recipe": self._identity,
            "first_number": self._first_number,
            "link": self._link,
            "rounds": self.rounds,
        }
        arrays, seed = {"weights": self._weights}, self._recipe.seed
        state = Weights("nnue checkpoint", self._game.spec, arrays, settings, seed=seed)
        self._checkpoint.write_state(state)

    def _restore(self, stored: Weights) -> None:
        settings = stored.settings
        self._weights = stored.array("weights", np.float32, self._weights.shape)
        self._first_number = int(settings["first_number"])
        self._link = settings["link"] and Link(*settings["link"])
        self.rounds = [Round(*values) for values in settings["rounds"]]
        if self.rounds:
            self._newest = QuantisedNet.read(read_weights(self._best_path, self._game), self._game)
            if self._start or any(found.is_best for found in self.rounds):
                self._best = self._newest
