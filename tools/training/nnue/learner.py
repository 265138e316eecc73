"""Trains a net in rounds: play, fit, test against the best so far, and let the winner play on."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ....base.arguments import MAX_SEED
from ....evaluators.nnue.architecture import Architecture
from ....evaluators.nnue.evaluator import Nnue
from ....evaluators.nnue.quantised import SEARCHES, QuantisedNet
from ....evaluators.policy_net.evaluator import PolicyNet
from ....evaluators.registry import EvaluatorSource, evaluator_files, load_evaluator
from ....evaluators.weights import Weights, read_weights, weights_kind
from ....jit.call import compile_all
from ....jit.memory import Array
from ....search.limits import Limits
from ...arena.results import Results
from ...parallel.jobs import Workers, usable_cores
from ..rounds import Budget, Conclusion, Learner, Round, TrainingResult, train_in_rounds
from ..selfplay.dataset import Dataset, Shard
from ..selfplay.games import concatenated, replay
from ..selfplay.generate import SelfPlay, add_games, survey
from ..selfplay.targets import Link, Samples
from ..settings import NnueSettings
from ..trial import Trial, engine
from .calibration import fit_scale, fit_wdl, scores_and_results
from .fit import Fitter, Schedule
from .network import from_layers, initial_weights, to_layers
from .piles import Piles

_FIRST_GAMES, _FIRST_SECONDS = 1000, 4
_GROWTH = 0.5  # a round adds this share to the games, or to the time, so far
_STALE = 0.25  # this share of its own games, the oldest, came from nets too weak to learn from
_FIT_SHARE, _MATCH_SHARE = 0.3, 0.08  # of a round's time
_READING_SHARE = 0.4  # of a fit's time, at most
_MIN_MATCH_SECONDS = 1.5
_MATCH_NODES = 6  # times those of self-play, which finishes its last depth
_MARGIN_UNIT = 2.5  # clear leads that an output of 1 stands for, in a game of margins
_CALIBRATION_SHARDS = 3
# The match that chooses the search. Its moves are shorter if too few games would fit.
_SEARCH_SHARE = 0.06  # of the budget, at most. The rounds seldom use all of theirs
_SEARCH_RESERVE = 0.01
_SEARCH_GAMES, _FEWEST_SEARCH_GAMES = 60, 20
_SEARCH_MOVETIMES = 0.002, 0.01


def train(settings: NnueSettings) -> TrainingResult:
    return train_in_rounds(NnueLearner(settings))


def is_clear_win(wins: int, losses: int) -> bool:
    """By one and a half standard deviations, so that luck seldom replaces what was given."""
    return wins - losses > 1.5 * math.sqrt(wins + losses)


class NnueLearner(Learner):
    settings: NnueSettings

    keeps_games = True

    def __init__(self, settings: NnueSettings) -> None:
        super().__init__(settings)
        self.kind = weights_kind(self.game, "nnue")
        self.reads = [*evaluator_files(self.game, settings.start)]
        self.budget = Budget.of(settings.games, settings.minutes, settings.rounds)
        self._threads = min(settings.concurrency or usable_cores(), usable_cores())

    def begin(self, stored: Weights | None) -> dict[str, Any]:
        game, settings, own_games = self.game, self.settings, self.folder / "games"
        start = load_evaluator(settings.start, game)
        self._start: QuantisedNet | None = None
        self._shape = Architecture.for_game(game, settings.units)
        if isinstance(start, Nnue):
            shape = start.net.architecture
            if (units := settings.units or shape.units) >= shape.units:
                self._start, self._shape = start.net, dataclasses.replace(shape, units=units)
        self._dataset = Dataset(settings.data_folders(own_games) or [own_games], game, self.say)
        self._first_number = self._dataset.next_number(self.seed)
        self._weights = initial_weights(self._shape, np.random.default_rng(self.seed))
        self._link: Link | None = None
        # The best so far, or the newest while a start that is no such net is unbeaten.
        self._net, self._net_file = self._start, ""
        self._better_search = ""  # for that net, once a match has shown it
        terms = self.evaluator_terms("start", settings.start)
        return {"trainer": "nnue", **terms, **self._shape.settings}

    def restore(self, stored: Weights) -> None:
        found = stored.settings
        self._weights = stored.array("weights", np.float32, self._weights.shape)
        self._first_number = int(found["first_number"])
        self._link = found["link"] and Link(*found["link"])
        self._better_search = found.get("search", "")
        self._net_file = found.get("net", "best.npz" if self.rounds else "")
        if self._net_file:
            weights = read_weights(self.folder / self._net_file, self.game)
            self._net = QuantisedNet.read(weights, self.game)

    def state(self) -> Weights:
        settings = {
            "first_number": self._first_number,
            "link": self._link,
            "net": self._net_file,
            "search": self._better_search,
        }
        return Weights("nnue checkpoint", self.game.spec, {"weights": self._weights}, settings)

    def parts(self) -> dict[str, Weights]:
        return {self._net_file: self.weights()} if self._net_file else {}

    def weights(self) -> Weights:
        assert self._net
        search = self._better_search if self.settings.search == "auto" else self.settings.search
        net, positions = dataclasses.replace(self._net, search=search), self.last_round.positions
        return net.as_weights(self.game, self.command, self.seed, positions=positions)

    def compile(self) -> None:
        blank = Nnue.create(self._quantised(self._weights, 1, []))
        fitter = Fitter(self._shape, self._weights, Link(False, 1), 1)
        calls = [self._self_play(it).call for it in (self._best(), blank)]
        compile_all([*calls, *fitter.calls(Samples.empty(self.game))], self.say)
        replay(self.game, self._self_play(blank).play(range(1)))  # which compiles that step
        if self.settings.search == "auto":
            self._search_trial(blank, movetime=0).compile()

    def next_round(self, workers: Workers) -> Round | None:
        if not (length := self._round_length()):
            return None
        end = time.monotonic() + length
        if not self._has_new_games():
            self._play(workers, length)
        match_seconds = _MATCH_SHARE * length
        net, found = self._fit(end - match_seconds if length < math.inf else end)
        results = self._test(net, workers, max(match_seconds, _MIN_MATCH_SECONDS))
        is_beaten = any(it.is_best for it in self.rounds)  # the start
        wins, losses = results.wins, results.losses
        is_best = wins >= losses if is_beaten else is_clear_win(wins, losses)
        if is_best or not (is_beaten or self._start):
            self._net, self._net_file = net, f"net-{len(self.rounds) + 1}.npz"
            self._better_search = ""
        found = found._replace(outcomes=results.outcomes, pairs=results.pairs, score=results.score)
        return found._replace(seconds=self.seconds, is_best=is_best)

    def conclude(self, workers: Workers) -> Conclusion:
        is_changed = self.settings.search == "auto" and not self._better_search
        if is_changed:
            self._choose_search(workers)
        winners = [number for number, found in enumerate(self.rounds, 1) if found.is_best]
        if winners:
            which, found = f"the net of round {winners[-1]}", self.rounds[winners[-1] - 1]
        else:
            held = "the start" if self._start else "the newest"
            which, found = f"no net has beaten the start yet, so it holds {held}", self.last_round
        assert found.results
        test = "the best before it", found.results.games, found.results.score
        return Conclusion(f"{which}; {found}", *test, is_changed)

    def _choose_search(self, workers: Workers) -> None:
        assert self._net
        self.show(self._games, "choosing the search")
        deadline = self.deadline(_SEARCH_SHARE * self.budget.seconds)
        moves = _FEWEST_SEARCH_GAMES * self._dataset.positions / max(self._dataset.games, 1)
        affordable = workers.count * (deadline - time.monotonic()) / max(moves, 1)
        trial = self._search_trial(Nnue.create(self._net), np.clip(affordable, *_SEARCH_MOVETIMES))
        results = trial.play(_SEARCH_GAMES, workers, deadline, until_clear=0.5)
        if is_clear_win(results.wins, results.losses):
            self._better_search = "alphabeta"
        elif is_clear_win(results.losses, results.wins):
            self._better_search = "mcts"
        else:
            self._better_search = self.game.default_search
        self.say(f"the net will play with {self._better_search}: alphabeta against mcts, {results}")

    def _search_trial(self, net: Nnue, movetime: float) -> Trial:
        first, second = (engine(net, Limits(movetime=movetime), search) for search in SEARCHES)
        return Trial(self.settings.game, first, second)

    @property
    def _games(self) -> int:
        return max(self._dataset.next_number(self.seed) - self._first_number, 0)

    def _best(self) -> EvaluatorSource:
        """The start, until a net has beaten it."""
        is_net = self._start or any(found.is_best for found in self.rounds)
        return Nnue.create(self._net) if is_net and self._net else self.settings.start

    def _self_play(self, evaluator: EvaluatorSource) -> SelfPlay:
        return SelfPlay.for_dataset(self.settings.game, evaluator, self.settings.nodes, self.seed)

    def _has_new_games(self) -> bool:
        """Whether the data set has grown enough since the last fit to be worth another."""
        return self._dataset.positions > (1 + _GROWTH / 2) * self.last_round.positions

    def _round_length(self) -> float:
        """Seconds for the next round, which may be infinite; 0 if there is to be none."""
        budget, last = self.budget, self.last_round
        share = 1 - _SEARCH_RESERVE if self.settings.search == "auto" else 1
        left = share * budget.seconds - self.seconds
        if self.rounds and (
            len(self.rounds) >= budget.rounds
            or last.games >= budget.games
            or left < max(2.5 * last.fit_seconds, 0.02 * budget.seconds)
        ):
            return 0
        wanted = max(_FIRST_SECONDS, _GROWTH * self.seconds, 4 * last.fit_seconds)
        takes_all = left == math.inf or left < 2 * wanted or self._has_new_games()
        return max(left if takes_all else wanted, 1e-3)

    def _play(self, workers: Workers, length: float) -> None:
        count, seconds, games = None, length, self._games
        if length < math.inf:
            fitting = max(_FIT_SHARE * length, 1.5 * self.last_round.fit_seconds)
            seconds -= fitting + _MATCH_SHARE * length
        else:
            wanted = max(_FIRST_GAMES, _GROWTH * self._dataset.games)
            count = int(min(wanted, self.budget.games - games))
            if count <= 0:
                return
        self_play = self._self_play(self._best())
        for found in add_games(self._dataset, self_play, workers, count, seconds, self.command):
            games += len(found.lengths)
            self.show(games, f"playing game {games:,}")

    def _fit(self, deadline: float) -> tuple[QuantisedNet, Round]:
        games, began = self._games, time.monotonic()
        rng = np.random.default_rng([self.seed, len(self.rounds)])
        shards = sorted(self._fresh_shards(), key=lambda shard: (shard.seed, shard.numbers.start))
        link = self._link or self._first_link(shards)
        unit = _MARGIN_UNIT * self.game.clear_lead if link.is_margin else link.scale
        if self._start and not self._link:
            self._weights = from_layers(self._start.floats(), unit, self._weights)
        settings = self.settings
        fitter = Fitter(self._shape, self._weights, link, unit, self._threads)
        self.show(games, "shuffling")
        with contextlib.closing(Piles(self.folder, rng)) as piles:
            reading_end = began + _READING_SHARE * (deadline - began)
            piles.deal(self._dataset, shards, link, settings.blend, reading_end)
            schedule = Schedule(settings.epochs, settings.rate, deadline)
            some = fitter.fit(
                piles, schedule, rng, lambda it: self.show(games, f"fitting, {it:.0%}")
            )
        parts = some, concatenated(piles.held_out)
        fitted, held_out = (link.error(fitter.scores(part), part.labels) for part in parts)
        self._link, self._weights = link, fitter.weights
        net = self._quantised(self._weights, unit, shards)
        found = Round(games, self._dataset.positions, fit_seconds=time.monotonic() - began)
        return net, found._replace(fitted_error=fitted or 0, held_out_error=held_out)

    def _test(self, net: QuantisedNet, workers: Workers, seconds: float) -> Results:
        self.show(self._games, "testing")
        best = self._best()
        limits = Limits(nodes=_MATCH_NODES * self._self_play(best).settings.nodes)
        search = "mcts" if isinstance(load_evaluator(best, self.game), PolicyNet) else "alphabeta"
        ours, theirs = engine(Nnue.create(net), limits), engine(best, limits, search)
        trial = Trial(self.settings.game, ours, theirs)
        seed = (self.seed + len(self.rounds)) % MAX_SEED
        return trial.play(self.settings.match, workers, self.deadline(seconds), seed)

    def _fresh_shards(self) -> Iterator[Shard]:
        stale = self._first_number + _STALE * self._games
        for shard in self._dataset.shards:
            is_own = shard.seed == self.seed and shard.numbers.start >= self._first_number
            if not is_own or shard.numbers.stop > stale:
                yield shard

    def _first_link(self, shards: Sequence[Shard]) -> Link:
        if margin := survey(self.game).widest_margin:
            return Link(True, float(margin))
        return Link(False, fit_scale(self.game, *self._results(shards)))

    def _results(self, shards: Sequence[Shard]) -> tuple[Array, Array]:
        """Scores and results of the newest games."""
        own = [shard for shard in shards if shard.seed == self.seed]
        parts = [games for _, games in self._dataset.read((own or shards)[-_CALIBRATION_SHARDS:])]
        if not parts:
            return np.zeros(0), np.zeros(0)
        scores, results = scores_and_results(self.game, concatenated(parts))
        return scores[::3], results[::3]  # an odd step, so both sides count

    def _quantised(self, weights: Array, unit: float, shards: Sequence[Shard]) -> QuantisedNet:
        wdl = fit_wdl(self.game, *self._results(shards))
        return QuantisedNet.of(self._shape, to_layers(self._shape, weights, unit), wdl)
