"""The one loop of rounds, with its budget, checkpoint, report and plot. A `Learner` does the rest.

A checkpoint is a weights file that holds the learner's state, the terms that it began with, and
the rounds so far. It is written after the files that it names, so a kill loses one round at most.
"""

import contextlib
import json
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from ...base.arguments import argument, command_or
from ...base.errors import InputError, counted
from ...base.files import clear_partial_files
from ...base.outputs import FileKind, claim_output, clear_other_kind, has_content, hold_output
from ...base.plots import Curve, claim_plot, save_plot
from ...base.results import Fields, Summary
from ...evaluators.digest import is_older_form, values_digest
from ...evaluators.registry import (
    EvaluatorSource,
    evaluator_identity,
    evaluator_names,
    load_evaluator,
)
from ...evaluators.weights import Weights, read_weights, write_weights
from ...games.checks.trials import rules_digest
from ..arena.results import Results
from ..parallel.jobs import Workers
from ..parallel.portable import PortableSpec
from .settings import DEFAULT_MINUTES, RoundsSettings, TrainingSettings
from .trial import against_mcts, mcts_reserve


class Budget(NamedTuple):
    """Limits for a whole training, so what it did before it was resumed counts too."""

    games: float = math.inf
    seconds: float = math.inf
    rounds: float = math.inf

    @classmethod
    def of(cls, games: int | None, minutes: float | None, rounds: int | None = None) -> Self:
        """None is no limit."""
        return cls(games or math.inf, 60 * (minutes or math.inf), rounds or math.inf)

    def progress(self, used: "Budget") -> tuple[float, float | None]:
        """What is `used` of the first limit that is set, and that limit; or the games so far."""
        for done, most in zip(used, self, strict=True):
            if most < math.inf:
                return min(done, most), most
        return used.games, None


class Round(NamedTuple):
    """Counts and seconds run from the training's start. Errors are root mean squares."""

    games: int
    positions: int = 0
    seconds: float = 0
    fit_seconds: float = 0
    fitted_error: float | None = None
    held_out_error: float | None = None
    # Of its test, if it had one:
    outcomes: list[int] | None = None
    pairs: list[int] | None = None
    is_best: bool = False  # whether its weights took the place of those that they met
    score: float | None = None
    policy_error: float | None = None  # of a policy net on new games: the divergence, in nats

    @property
    def results(self) -> Results | None:
        return Results(self.outcomes, self.pairs) if self.outcomes and self.pairs else None

    def __str__(self) -> str:
        counts = f"{counted(self.games, 'game')}, {self.positions:,} positions"
        named = (
            ("error", self.fitted_error),
            ("held out", self.held_out_error),
            ("policy", self.policy_error),
        )
        errors = ", ".join(f"{name} {error:.4f}" for name, error in named if error is not None)
        test = f"; against the best before it, {self.results}" if self.results else ""
        return f"{counts}, {self.seconds:.0f} s; {errors}{test}"


class TrainingResult(Summary):
    kind: str
    game: str
    out: str  # the file, which the option Evaluator takes
    seed: int
    games: int  # with those before it was resumed
    rounds: list[Fields]  # or generations
    match: Fields | None  # the last test: `opponent`, `games` and `score`
    against_mcts: Fields | None  # `games`, `score`, and `movetime` in milliseconds
    boxes: dict[str, dict[str, int]]  # only of a matchbox

    @classmethod
    def of(cls, settings: TrainingSettings, seed: int, games: int, **more: object) -> Self:
        names = {"kind": settings.kind, "game": settings.loaded_game.spec, "out": str(settings.out)}
        tests: dict[str, object] = {"rounds": [], "match": None, "against_mcts": None}
        return cls(names | {"seed": seed, "games": games} | tests | more)


class Conclusion(NamedTuple):
    text: str
    opponent: str = ""  # of the last test, if there was one
    games: int = 0
    score: float = 0
    is_changed: bool = False  # whether the weights must be saved again


class Learner(ABC):
    """Fits weights round by round. It must write nothing before `begin`, when `out` is held."""

    round_name: ClassVar[str] = "round"
    seconds_between_saves: ClassVar[float] = 0
    compresses: ClassVar[bool] = False  # its weights, which then take longer to load
    keeps_games: ClassVar[bool] = False  # which a kill in the first round must not lose

    kind: FileKind  # of the weights
    reads: list[str | Path]  # files that no output may replace
    budget: Budget  # from which the loop takes the time of its own last match
    default_budget = Budget(seconds=60 * DEFAULT_MINUTES)

    def __init__(self, settings: RoundsSettings) -> None:
        self.settings, self.game = settings, settings.loaded_game
        self.say = settings.listener.say
        self.command = command_or(f"anyply.train({settings.kind!r})")
        self.folder = settings.path.with_name(f"{settings.path.name}.checkpoint")
        self.checkpoint: Path | None = self.folder / "state.npz"
        self.seed, self.rounds = 0, list[Round]()
        self.began = time.monotonic()  # as if it had never been interrupted, nor compiled

    @abstractmethod
    def begin(self, stored: Weights | None) -> dict[str, Any]:
        """Set up for a first round. Returns its terms: what may not change when it is resumed."""

    def restore(self, stored: Weights) -> None:  # noqa: B027 - it may have no checkpoint
        """Take up a `state` that has the same terms."""

    def compile(self) -> None:  # noqa: B027 - it may need nothing
        """All that would otherwise take time from the budget."""

    @abstractmethod
    def next_round(self, workers: Workers) -> Round | None:
        """Play and fit, unless the budget is spent."""

    def weights(self) -> Weights:
        """What `out` is to hold, unless the learner writes it in another format."""
        raise NotImplementedError

    def write(self, path: Path) -> None:
        write_weights(path, self.weights(), compress=self.compresses)

    def state(self) -> Weights:
        """All that `restore` needs, apart from the `parts`."""
        return self.weights()

    def parts(self) -> dict[str, Weights]:
        """Large parts of the state, by file name. A name always has the same contents."""
        return {}

    @abstractmethod
    def conclude(self, workers: Workers) -> Conclusion:
        """After the last round, once `out` is written."""

    def describe(self, found: Round) -> str:
        return str(found)

    def draw(self, path: Path) -> None:
        def curve(label: str, values: Iterable[float | None]) -> Curve:
            points = [it for it in enumerate(values, 1) if it[1] is not None]
            return Curve(label, [x for x, _ in points], [y or 0 for _, y in points])

        rounds, panels = self.rounds, {}
        if rounds[-1].fitted_error is not None:
            panels["root mean square error"] = [
                curve("fitted", (it.fitted_error for it in rounds)),
                curve("held out", (it.held_out_error for it in rounds)),
            ]
        if rounds[-1].policy_error is not None:
            panels["policy error (nats)"] = [curve("held out", (it.policy_error for it in rounds))]
        if rounds[-1].score is not None:
            scores = curve("its test", (100 * (it.score or 0) for it in rounds))
            if tests := [it.results.estimate for it in rounds if it.results]:
                band = [100 * it.low for it in tests], [100 * it.high for it in tests]
                scores = scores._replace(band=band)
            panels["score (%)"] = [scores]
        save_plot(path, panels, self.game.spec, self.round_name)

    @property
    def resumes_from_out(self) -> bool:
        """Whether the weights file is its own checkpoint."""
        return self.checkpoint == self.settings.path

    # For subclasses.

    @property
    def last_round(self) -> Round:
        return self.rounds[-1] if self.rounds else Round(0)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def deadline(self, seconds: float) -> float:
        """So many seconds from now, or else the end of the budget."""
        return min(time.monotonic() + seconds, self.began + self.budget.seconds)

    def show(self, games: int, note: str = "") -> None:
        progress = self.budget.progress(Budget(games, self.seconds, len(self.rounds)))
        self.settings.listener.update("training", *progress, note or counted(games, "game"))

    def evaluator_terms(self, name: str, source: EvaluatorSource) -> dict[str, str]:
        contents = PortableSpec.of(source, ["auto", *evaluator_names(self.game)]).digest
        contents += values_digest(load_evaluator(source, self.game), self.game)
        return {name: evaluator_identity(source), f"contents of {name}": contents}


def train_in_rounds(learner: Learner) -> TrainingResult:
    settings, listener = learner.settings, learner.settings.listener
    claim_output(settings.path, learner.kind, learner.reads, settings.force)
    plot = claim_plot(settings.plot, learner.reads, settings.force)
    with hold_output(settings.path), _held_folder(learner), settings.workers() as workers:
        checkpoint = _Checkpoint(learner)
        checkpoint.resume()
        if learner.budget == Budget():
            learner.budget = learner.default_budget
        seconds = learner.budget.seconds
        learner.budget = learner.budget._replace(seconds=seconds - mcts_reserve(seconds))
        learner.compile()
        learner.began, saved_at = time.monotonic() - learner.last_round.seconds, -math.inf
        if learner.keeps_games:
            checkpoint.save_state()
        try:
            while found := learner.next_round(workers):
                learner.rounds.append(found)
                if time.monotonic() - saved_at >= learner.seconds_between_saves:
                    checkpoint.save(plot)
                    saved_at = time.monotonic()
                listener.say(
                    f"{learner.round_name} {len(learner.rounds)}: {learner.describe(found)}"
                )
            if checkpoint.saved_rounds < len(learner.rounds):
                checkpoint.save(plot)
            text, opponent, games, score, is_changed = learner.conclude(workers)
            if is_changed:
                checkpoint.save(None)
            figures, verdict = against_mcts(settings, workers, seconds, learner.seconds)
        except KeyboardInterrupt:
            listener.say(
                f"interrupted; the same command resumes after the last {learner.round_name}"
            )
            raise
    return TrainingResult.of(
        settings,
        learner.seed,
        learner.last_round.games,
        rounds=[Fields(found._asdict()) for found in learner.rounds],
        match=Fields(opponent=opponent, games=games, score=score) if opponent else None,
        against_mcts=figures,
    ).described(f"wrote {settings.path}: {text}\n{verdict}")


@contextlib.contextmanager
def _held_folder(learner: Learner) -> Iterator[None]:
    """The checkpoint's folder, if it has one. It is removed if it ends empty."""
    folder, settings = learner.folder, learner.settings
    if learner.checkpoint is None or learner.resumes_from_out:
        yield
        return
    # Their contents are not checked here, since resuming does that with a better message.
    for file in sorted(folder.glob("*.npz")):
        kind = FileKind("checkpoint", (".npz",), lambda _: None)
        claim_output(file, kind, learner.reads, settings.force)
    folder.mkdir(exist_ok=True)
    clear_partial_files(folder / "games")
    try:
        with hold_output(folder):
            yield
    finally:
        with contextlib.suppress(OSError):
            folder.rmdir()


class _Checkpoint:
    def __init__(self, learner: Learner) -> None:
        self._learner, self._terms = learner, dict[str, Any]()
        self._parts: set[str] = set()  # that are on disk
        self.saved_rounds = 0

    def resume(self) -> None:
        learner, settings, path = self._learner, self._learner.settings, self._learner.checkpoint
        if learner.resumes_from_out:
            clear_other_kind(settings.path, learner.kind)
        with self._reading():
            stored = read_weights(path, learner.game) if path and has_content(path) else None
        learner.seed = settings.seed or (stored.seed if stored else settings.fresh_seed)
        rules = PortableSpec.of(settings.game).digest
        terms = {"seed": learner.seed, "rules": rules, "values": rules_digest(learner.game)}
        self._terms = json.loads(json.dumps(terms | learner.begin(stored)))
        if not stored:
            return
        with self._reading():
            old_terms, learner.rounds = _terms_and_rounds(stored)
            for name, value in self._terms.items():
                old = old_terms.get(name, value)
                if old != value and not is_older_form(old, value):
                    values = f" ({old}, not {value})" if len(f"{old}{value}") < 60 else ""
                    raise InputError(f"it is of a training with other {name}{values}")
            learner.restore(stored)
        self._parts = {name for name in learner.parts() if (learner.folder / name).exists()}
        done = f"{learner.round_name} {len(learner.rounds):,}"
        learner.say(f"resuming {self._name} after {done}")

    @property
    def _name(self) -> Path:
        learner = self._learner
        return learner.settings.path if learner.resumes_from_out else learner.folder

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        """Explain a fault in the stored state, and what to do about it."""
        try:
            yield
        except (InputError, KeyError, TypeError) as error:
            cause = error if isinstance(error, InputError) else "it is damaged"
            remedy = f"delete it to start again, or choose another {argument('out')}"
            raise InputError(f"cannot resume {self._name}: {cause}; {remedy}") from None

    def save(self, plot: Path | None) -> None:
        learner, out = self._learner, self._learner.settings.path
        self.save_state()  # first, since a resumed training writes `out` again
        if not learner.resumes_from_out:
            learner.write(out)
        self.saved_rounds = len(learner.rounds)
        if plot:
            learner.draw(plot)

    def save_state(self) -> None:
        learner, parts = self._learner, self._learner.parts()
        if not learner.checkpoint:
            return
        for name in parts.keys() - self._parts:
            write_weights(learner.folder / name, parts[name], compress=False)
        state, rounds = learner.state(), [found._asdict() for found in learner.rounds]
        settings = state.settings | {"terms": self._terms, "rounds": rounds}
        state = state._replace(settings=settings, seed=learner.seed)
        write_weights(learner.checkpoint, state, compress=False)
        for name in self._parts - parts.keys():
            (learner.folder / name).unlink(missing_ok=True)
        self._parts = set(parts)


def _terms_and_rounds(stored: Weights) -> tuple[Mapping[str, Any], list[Round]]:
    """Each trainer of 0.1 and 0.2 has a layout of its own. A term that it lacks may be anything."""
    settings = stored.settings
    if "terms" in settings:
        return settings["terms"], [Round(**found) for found in settings["rounds"]]
    if "scores" in stored.arrays:  # evolution, whose learner counts the games
        seconds = float(stored.array("seconds", float, (1,))[0])
        scores = stored.array("scores", float, (None,)).tolist()
        rounds = [Round(0, seconds=seconds, score=score) for score in scores]
        return settings | {"seed": stored.seed}, rounds
    if stored.evaluator == "regression checkpoint":
        names = "games", "positions", "seconds", "fitted_error", "held_out_error"
        rows = (dict(zip(names, values, strict=False)) for values in settings["rounds"])
        return settings["recipe"], [Round(**row) for row in rows]
    rounds = []
    for found in (Round(*values) for values in settings["rounds"]):
        test = found.results or Results()
        rounds.append(found._replace(is_best=test.wins >= test.losses, score=test.score))
    return settings["recipe"], rounds
