"""Trains a policy net in rounds: it plays itself, and is fitted to the newest games.

The newest net always plays on. A test of each against the last would cost more than it saves.
"""

import hashlib
import math
import os
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np

from ....base.arguments import argument
from ....base.errors import InputError, UsageError, counted, error_context
from ....base.files import atomic_write
from ....evaluators.policy_net.evaluator import PolicyNet
from ....evaluators.policy_net.onnx_file import OnnxModel, net_kind, net_of, runtime
from ....evaluators.registry import EvaluatorSource, evaluator_files, load_evaluator
from ....evaluators.weights import Weights
from ....games.game import AnyGame
from ....games.registry import GameSource, load_game
from ....games.state import State
from ....jit.call import compile_all
from ...parallel.jobs import Workers, usable_cores
from ..rounds import Budget, Conclusion, Learner, Round, TrainingResult, train_in_rounds
from ..selfplay.dataset import Dataset, Shard
from ..selfplay.generate import SelfPlay, add_games
from ..settings import AlphaZeroSettings
from .window import Window

# On a busy machine, threads that spin while they wait make a fit many times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
try:
    import torch

    from .export import fitted_weights, onnx_bytes
    from .fit import Losses, NetFitter
    from .network import NetShape
except ImportError as error:
    raise InputError(
        f"training this net needs {error.name}; install it with: pip install 'anyply[alphazero]'"
    ) from None

_BLOCKS, _CHANNELS = 4, 32
_NODES, _FIRST_NODES = 24, 8  # the first nets know too little to search with
_FIRST_POSITIONS = 30_000
_REUSE = 3  # how often a row is fitted, on average
_FEWEST_STEPS = 24  # of a fit, since a small game's round has few rows
_PLAY_SHARE, _MOST_PLAY_SECONDS = 0.02, 45  # of the time so far, for a round's games
_MAIN_SHARE = 0.5  # of the time, for the game itself among other sizes
_DECAY_SHARE, _LAST_RATE = 0.3, 0.1  # the learning rate falls over this last share of the budget


def train(settings: AlphaZeroSettings) -> TrainingResult:
    runtime()
    threads = torch.get_num_threads()
    try:
        return train_in_rounds(AlphaZeroLearner(settings))
    finally:
        torch.set_num_threads(threads)


class _Board:
    """One of the games that the net learns, with its data."""

    def __init__(
        self, source: GameSource, dataset: Dataset, share: float, earlier_steps: int
    ) -> None:
        """`earlier_steps` are those of the net that the training starts from."""
        self.source, self.dataset, self.game = source, dataset, dataset.game
        self.share = share  # of the time
        self.window = Window(self.game)
        self.new_rows = 0  # that no fit has seen
        self.seconds = 0.0  # of its play, in this run
        self._earlier_positions = int(earlier_steps * share * self.window.batch_size / _REUSE)

    def room(self, positions: int) -> int:
        """In the window. A trained net's games are all worth keeping, from the first."""
        return Window.size_after(positions + self._earlier_positions)

    def caution(self) -> float:
        """A share of the learning rate, or a trained net would forget much for a few games."""
        if not self._earlier_positions:
            return 1
        return math.sqrt(min(self.dataset.positions / self.room(0), 1))

    def load(self, seed: int, is_fitted: bool) -> None:
        """Fill the window from the newest games. Those of this training's `seed` count as newer.

        Games that no fit has seen get more room, since they may be all that the net is to learn.
        """
        positions = self.dataset.positions
        shards = sorted(self.dataset.shards, key=lambda it: (it.seed == seed, it.numbers.start))
        wanted = 2 * self.room(positions)  # since not every position gives a row
        newest: list[Shard] = []
        while shards and wanted > 0:
            newest.insert(0, shards.pop())
            wanted -= newest[0].positions
        room = self.room(positions if is_fitted else 4 * positions)
        self.window.add(list(self.dataset.games_of(newest)), room)
        self.new_rows = 0 if is_fitted else len(self.window)


class AlphaZeroLearner(Learner):
    settings: AlphaZeroSettings

    keeps_games = True

    def __init__(self, settings: AlphaZeroSettings) -> None:
        super().__init__(settings)
        self.kind = net_kind(self.game)
        self.reads = [*evaluator_files(self.game, settings.start)]
        self.budget = Budget.of(settings.games, settings.minutes, settings.rounds)

    def begin(self, stored: Weights | None) -> dict[str, Any]:
        settings = self.settings
        start = None if settings.start is None else _own_net(settings.start, self.game)
        earlier = stored.settings if stored else (start.header["shape"] if start else {})
        blocks = settings.blocks or earlier.get("blocks", _BLOCKS)
        channels = settings.channels or earlier.get("channels", _CHANNELS)
        if blocks < earlier.get("blocks", 0) or channels != earlier.get("channels", channels):
            size = f"{earlier['blocks']} blocks of {earlier['channels']} channels"
            raise UsageError(f"the net so far has {size}, and it can only gain blocks")
        self._shape = NetShape.of(self.game, blocks, channels)
        self._fitter = NetFitter(self._shape, self.seed)
        steps = start.header.get("steps", 0) if start else 0
        if start:
            with error_context(argument("start")):
                self._fitter.load(fitted_weights(start.content), steps)
        own_games = self.folder / "games"
        folders = settings.data_folders(own_games) or [own_games]
        share = _MAIN_SHARE if settings.also else 1
        self._boards = [_Board(settings.game, Dataset(folders, self.game, self.say), share, steps)]
        self._boards += [self._other_board(source, steps) for source in settings.also]
        self._games, self._is_started = 0, bool(start)
        return {
            "trainer": "alphazero",
            "start": hashlib.sha256(start.content).hexdigest()[:20] if start else None,
        }

    def _other_board(self, source: GameSource, earlier_steps: int) -> _Board:
        game = load_game(source)
        blocks, channels = self._shape.blocks, self._shape.channels
        if game.name != self.game.name or NetShape.of(game, blocks, channels) != self._shape:
            raise UsageError(f"{argument('also')}: one net cannot play {game.spec} too")
        folder = self.folder / f"games-{hashlib.sha256(game.spec.encode()).hexdigest()[:8]}"
        share = (1 - _MAIN_SHARE) / len(self.settings.also)
        return _Board(source, Dataset(folder, game, self.say), share, earlier_steps)

    def restore(self, stored: Weights) -> None:
        self._fitter.load(stored.arrays, int(stored.settings["steps"]))
        self._games = self.last_round.games

    def state(self) -> Weights:
        settings = self._shape._asdict() | {"steps": self._fitter.steps}
        return Weights("alphazero checkpoint", self.game.spec, self._fitter.arrays(), settings)

    def write(self, path: Path) -> None:
        with atomic_write(path) as stream:
            stream.write(self._content)

    def compile(self) -> None:
        self._export(np.random.default_rng(self.seed))
        first = self._boards[0]
        compile_all([self._self_play(first).call, *first.window.encoder.calls], self.say)
        for board in self._boards:
            board.load(self.seed, is_fitted=self.last_round.positions > 0)
        self._export(np.random.default_rng(self.seed))  # now with real positions to quantise by

    def next_round(self, workers: Workers) -> Round | None:
        budget, last, began = self.budget, self.last_round, self.seconds
        before = self.rounds[-2].seconds if len(self.rounds) > 1 else 0
        left = budget.seconds - began
        if self.rounds and (
            len(self.rounds) >= budget.rounds
            or last.games >= budget.games
            or left < (last.seconds - before) / 2
        ):
            return None
        torch.set_num_threads(min(workers.count, usable_cores()))
        if not any(board.new_rows for board in self._boards):
            self._play(workers, min(_PLAY_SHARE * began, _MOST_PLAY_SECONDS, left / 2))
        fit_began, rng = time.monotonic(), np.random.default_rng([self.seed, len(self.rounds)])
        unseen, fitted = self._fit(rng)
        self._export(rng)
        return Round(
            self._games,
            sum(board.dataset.positions for board in self._boards),
            self.seconds,
            fit_seconds=time.monotonic() - fit_began,
            fitted_error=math.sqrt(fitted.value),
            held_out_error=math.sqrt(unseen.value),
            policy_error=unseen.policy,
        )

    def conclude(self, workers: Workers) -> Conclusion:
        size = f"{counted(self._shape.blocks, 'block')} of {self._shape.channels} channels"
        return Conclusion(f"{size}; {self.last_round}", is_changed=True)

    def _self_play(self, board: _Board) -> SelfPlay:
        is_early = not self._is_started and self.last_round.positions < _FIRST_POSITIONS
        nodes = self.settings.nodes or (_FIRST_NODES if is_early else _NODES)
        net = net_of(self._content, "the net", board.game)
        self_play = SelfPlay.for_dataset(board.source, net, nodes, self.seed)
        self_play.hurries = True
        return self_play

    def _play(self, workers: Workers, seconds: float) -> None:
        """The boards take turns, so that each gets its share of the time."""
        end = time.monotonic() + seconds
        for number, board in enumerate(sorted(self._boards, key=lambda it: it.seconds / it.share)):
            began, left = time.monotonic(), self.budget.games - self._games
            if left <= 0 or (number and began >= end):
                break
            self_play, played = self._self_play(board), []
            count = None if left == math.inf else int(left)
            turn = seconds * board.share
            for games in add_games(board.dataset, self_play, workers, count, turn, self.command):
                played.append(games)
                self._games += len(games.lengths)
                self.show(self._games, f"playing game {self._games:,}")
            board.new_rows = board.window.add(played, board.room(board.dataset.positions))
            board.seconds += time.monotonic() - began

    def _fit(self, rng: np.random.Generator) -> tuple[Losses, Losses]:
        """The losses on the new games before they were fitted, and those during the fit."""
        fresh = [board for board in self._boards if board.new_rows]
        if not fresh:
            raise InputError(f"the games of {self.game.spec} have no moves to learn from")
        unseen = [self._fitter.measure(it.window.draw(rng, it.new_rows)) for it in fresh * 2]
        steps = sum(math.ceil(_REUSE * it.new_rows / it.window.batch_size) for it in fresh)
        steps = max(steps, _FEWEST_STEPS)
        # Each fit mixes all the boards, or the net would lean towards the last one played.
        boards = [board for board in self._boards if len(board.window)]
        shares = np.array([board.share for board in boards])
        fitted: list[Losses] = []
        while len(fitted) < steps and not (fitted and self.seconds >= self.budget.seconds):
            self.show(self._games, f"fitting, {len(fitted) / steps:.0%}")
            board = boards[rng.choice(len(boards), p=shares / shares.sum())]
            fitted.append(self._fitter.step(board.window.draw(rng), self._rate() * board.caution()))
        for board in fresh:
            board.new_rows = 0
        return _mean(unseen), _mean(fitted)

    def _rate(self) -> float:
        used = Budget(self._games, self.seconds, len(self.rounds))
        done = max(part / whole for part, whole in zip(used, self.budget, strict=True))
        return min(max((1 - done) / _DECAY_SHARE, _LAST_RATE), 1)

    def _export(self, rng: np.random.Generator) -> None:
        windows = [board.window for board in self._boards if len(board.window)]
        samples = [window.draw(rng).observations.copy() for window in windows]
        samples.append(State.start(self.game).observation()[None].repeat(2, axis=0))
        header = {"game": self.game.spec, "command": self.command, "seed": self.seed}
        header["steps"] = self._fitter.steps
        self._content = onnx_bytes(self._fitter.average, samples, header)


def _own_net(source: EvaluatorSource, game: AnyGame) -> OnnxModel:
    net = load_evaluator(source, game)
    if not (isinstance(net, PolicyNet) and isinstance(net.model, OnnxModel) and net.model.header):
        raise UsageError(
            f"{argument('start')} takes a net from `anyply train alphazero`; to learn from another"
            f" evaluator, give its games from `anyply selfplay` as {argument('data')}"
        )
    return net.model


def _mean(losses: list[Losses]) -> Losses:
    return Losses._make(map(statistics.fmean, zip(*losses, strict=True)))
