"""`anyply.tune`: finds an engine's best parameters by SPSA, in games against itself."""

import contextlib
import dataclasses
import functools
import json
import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

from ...base.arguments import FileName, wrong_value
from ...base.errors import InputError, UsageError, brief, counted, usage_errors
from ...base.files import atomic_write, open_regular
from ...base.outputs import (
    FileKind,
    claim_output,
    clear_other_kind,
    has_content,
    hold_output,
    make_folder,
)
from ...base.plots import Curve, claim_plot, save_plot
from ...base.results import Summary, WorkInterrupt
from ...base.settings import FILE, FOLDER, Kind, library_function, setting, whole_from
from ...base.sqlite import is_sealed, sealed
from ...evaluators.registry import load_evaluator
from ...games.game import AnyGame
from ...jit.struct import shape_of
from ...protocol.client import LimitError
from ...search.options import FIELD_PREFIX, find_option, is_listed, plain_name
from ...search.player import Player
from ...search.tunables import fields_of, find_tunable
from ..parallel.jobs import NOT_YET, Workers
from ..parallel.settings import Clustering, Forcing, Reporting
from .engine_config import ENGINE_KEYS, EngineConfig, EngineKeys, parse_engine_config
from .identity import check_terms, inputs_of, terms_of
from .match import Notices, check_engine
from .openings import BALANCED
from .results import half_points
from .settings import RefereeSettings, openings_setting
from .spsa import Estimate, Parameter, Spsa
from .store import MatchTerms, give_another_out
from .worker import FinishedGame, GameJob, MatchWorker

# START, MIN, MAX and maybe STEP by name, or texts such as "margin=80,0,200".
Ranges: TypeAlias = Mapping[str, str | Sequence[float]] | Sequence[str] | str

STATE_NAME = "tuning.json"
_VERSION, _MARK = 1, b'{"anyply": "tuning", '
_MAX_STATE_BYTES = 64 << 20
_RANGE = "the range of "  # among the terms, before each parameter's name
_STEPS_IN_A_RANGE = 6
_MIN_LAG = 8  # pairs
_SECONDS_BETWEEN_SAVES = 1
_PAIRS_WITHOUT_EFFECT = 20
_NAMES = ("plus", "minus")


def _ranges(name: str, given: Any) -> dict[str, tuple[float, ...]]:
    if isinstance(given, Mapping):
        items = list(given.items())
    else:
        texts = given if isinstance(given, list | tuple) else [given]
        items = [(key, numbers) for key, _, numbers in (str(it).partition("=") for it in texts)]
    ranges = {}
    for key, numbers in items:
        found = _numbers(numbers)
        if not str(key).strip() or len(found) not in (3, 4):
            raise wrong_value(name, "NAME=START,MIN,MAX, maybe with ,STEP", f"{key}={numbers}")
        start, least, most, *step = found
        if not (least <= start <= most and least < most and all(it > 0 for it in step)):
            wanted = "a START from MIN to a higher MAX, with any STEP above 0"
            raise wrong_value(name, wanted, f"{key}={numbers}")
        ranges[str(key).strip().removeprefix("option.")] = found
    if len(ranges) < len(items) or not ranges:
        raise wrong_value(name, "one parameter or more, each given once", given)
    return ranges


def _numbers(given: object) -> tuple[float, ...]:
    """Those that are written as whole numbers are of type int. Empty if any is no number."""

    def number(item: Any) -> float:
        is_whole = isinstance(item, Integral) or str(item).strip().lstrip("+-").isdigit()
        return int(item) if is_whole else float(item)

    with contextlib.suppress(TypeError, ValueError, OverflowError):
        items = given.split(",") if isinstance(given, str) else cast(Iterable[Real], given)
        if all(map(math.isfinite, found := tuple(map(number, items)))):
            return found
    return ()


class TuningSettings(RefereeSettings, Clustering, Forcing, Reporting):
    engine: EngineKeys = setting(ENGINE_KEYS, "as in a match, with its limits", kw_only=False)
    params: Ranges = setting(
        Kind(_ranges, {"nargs": "+", "action": "extend", "metavar": "NAME=START,MIN,MAX"}),
        "an option to tune; may be repeated",
        kw_only=False,
    )
    games: int = setting(whole_from(2), "in all", kw_only=False)
    out: FileName | None = setting(FOLDER, None, default=None)
    plot: FileName | None = setting(FILE, "draw each value against games played", default=None)
    openings: FileName = openings_setting(BALANCED)

    def check(self) -> None:
        self.config = parse_engine_config(self.engine)
        if self.config.agent:
            raise InputError("an agent has no options to tune; give its evaluator to our search")
        ranges = cast(dict[str, tuple[float, ...]], self.params)
        self.parameters = [self._parameter(name, numbers) for name, numbers in ranges.items()]
        self.bounds = [
            {it.name: str(it.least) for it in self.parameters},
            {it.name: str(it.most) for it in self.parameters},
        ]
        for options in self.bounds:
            check_engine(self.config.with_options(options), self.loaded_game)

    def _parameter(self, name: str, numbers: tuple[float, ...]) -> Parameter:
        start, least, most, *step = numbers
        is_whole = all(isinstance(number, int) for number in (start, least, most))
        if not self.config.command:
            is_whole = _is_whole(name, self.config, self.loaded_game)
        if is_whole and (least % 1 or most % 1):
            raise InputError(f"{name} is a whole number, so its MIN and MAX must be whole too")
        kind = int if is_whole else float
        (size,) = step or [(most - least) / _STEPS_IN_A_RANGE]
        return Parameter(name, start, kind(least), kind(most), size, is_whole)


def _is_whole(name: str, engine: EngineConfig, game: AnyGame) -> bool:
    """Of an option of our own engine."""
    evaluator = load_evaluator(engine.evaluator or engine.options.get("Evaluator", "auto"), game)
    option = find_option(name)
    if not is_listed(option.name):
        return find_tunable(name, evaluator).is_whole
    if plain_name(FIELD_PREFIX + name) in (plain_name(it.name) for it in fields_of(evaluator)):
        raise InputError(f"{name} is an option too; call the field {FIELD_PREFIX}{name}")
    if option.kind != "spin":
        raise InputError(f"{option.name} is no number, so it cannot be tuned")
    return True


class TuningResult(Summary):
    game: str
    games: int
    finished: bool
    params: dict[str, float]
    options: str  # the same, as keys for an engine


def run_tuning(settings: TuningSettings) -> TuningResult:
    """Tune an engine's numeric options by SPSA, in pairs of games against itself.

    `engine` is as in `match`. `params` gives each option's start, least and greatest value, as in
    {"futility_margin": (80, 20, 200)}. With `out`, the same call resumes the tuning.
    """
    with contextlib.ExitStack() as stack:
        with usage_errors():
            tuning, inputs = _Tuning(settings), inputs_of(settings, [settings.config])
            if settings.out:
                make_folder(Path(settings.out))
                claim_output(Path(settings.out, STATE_NAME), _STATE_KIND, inputs, settings.force)
        plot = claim_plot(settings.plot, inputs, settings.force)
        if settings.out:
            stack.enter_context(hold_output(Path(settings.out)))
            tuning.resume(Path(settings.out, STATE_NAME))
        try:
            # Isolated, so that Ctrl-C need not wait for a search, and a crash ends only a worker.
            with settings.workers(isolated=True) as workers:
                tuning.play(workers)
        except LimitError as error:
            raise UsageError(str(error)) from None
        except KeyboardInterrupt:
            raise WorkInterrupt(tuning.result()) from None
        finally:
            tuning.save()
            if plot and tuning.estimate.pairs:
                tuning.draw(plot)
    return tuning.result()


tune = library_function("tune", TuningSettings, run_tuning)


class _PairJob(NamedTuple):
    games: list[GameJob]
    options: list[dict[str, str]]  # of each engine


class _PairWorker(MatchWorker):
    bounds: Sequence[dict[str, str]] = ()  # tried first, so that an engine refuses them at once

    def play_pair(self, job: _PairJob) -> list[FinishedGame]:
        for options in self.bounds:
            self.change_options([options] * 2)
        self.bounds = ()
        self.change_options(job.options)
        return [self.play(game) for game in job.games]


class _Tuning:
    def __init__(self, settings: TuningSettings) -> None:
        self._settings, self._pairs = settings, settings.games // 2
        self._spsa = Spsa(settings.parameters, settings.seed)
        self._openings = settings.openings_for(rounds=self._pairs)
        self._notices = Notices(settings.listener.say)
        self.estimate = self._spsa.start()
        self._file: Path | None = None
        self._saved_pairs = 0

    def resume(self, file: Path) -> None:
        settings, self._file = self._settings, file
        self._terms = terms_of(settings, {"the engine": settings.config})
        self._terms.settings["--param"] = " ".join(it.name for it in settings.parameters)
        for it in settings.parameters:
            numbers = ",".join(
                f"{number:.12g}" for number in (it.start, it.least, it.most, it.step)
            )
            self._terms.settings[_RANGE + it.name] = numbers
        if settings.force:
            clear_other_kind(file, _STATE_KIND)
        if not has_content(file):
            return
        stored, self.estimate = _read_state(file)
        files, is_upgraded = check_terms(stored, self._terms, f"the tuning in {file.parent}")
        self._terms, self._saved_pairs = self._terms._replace(files=files), self.estimate.pairs
        if self.estimate.pairs < self._pairs:
            settings.listener.say(f"resuming after {counted(2 * self.estimate.pairs, 'game')}")
            if is_upgraded:
                self._notices.warn("the earlier games were played by another version of anyply")

    def save(self) -> None:
        estimate = self.estimate
        if self._file and estimate.pairs > self._saved_pairs:
            _write_state(self._file, self._terms, estimate)
            self._saved_pairs = estimate.pairs

    def play(self, workers: Workers) -> None:
        settings = self._settings
        values = {it.name: str(it.rounded(it.start)) for it in settings.parameters}
        start = settings.config.with_options(values)
        engines = [dataclasses.replace(start, name=name) for name in _NAMES]
        worker = _PairWorker(settings, engines, keeps_log=False)
        worker.bounds = settings.bounds
        if _recompiles(settings):
            self._notices.warn(
                "each value costs a compile, since a list or the size of an array in the evaluator"
                " depends on it; keep such values in a numpy array of a fixed size"
            )
        saved_at, pairs_alike = time.monotonic(), 0
        pairs = workers.map(_PairWorker.play_pair, worker, self._jobs(workers), ordered=True)
        with contextlib.closing(pairs):
            for number, (first, second) in enumerate(pairs, 1):
                points = half_points(first.summary.winner, 0) + half_points(
                    second.summary.winner, 1
                )
                self.estimate = self._spsa.after(self.estimate, points - 2, _lag(workers))
                for played in first, second:
                    self._notices.report(played, _NAMES)
                if first.summary.fingerprint == second.summary.fingerprint:
                    pairs_alike += 1
                if number == pairs_alike == _PAIRS_WITHOUT_EFFECT:
                    self._notices.warn(
                        "the parameters have changed no move yet; see whether the engine uses them"
                        " at these limits, or widen their ranges"
                    )
                if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    self.save()
                    saved_at = time.monotonic()
                note = brief(" ".join(f"{name}={it}" for name, it in self._values().items()), 60)
                settings.listener.update("tuning", 2 * self.estimate.pairs, 2 * self._pairs, note)

    def _jobs(self, workers: Workers) -> Iterator[Any]:
        for pair in range(self.estimate.pairs, self._pairs):
            while pair - self.estimate.pairs >= _lag(workers):
                yield NOT_YET
            trial = self._spsa.trial(self.estimate, pair, _lag(workers))
            game = functools.partial(GameJob, round=pair, opening=self._openings[pair])
            games = [game(2 * pair + 1, players=(0, 1)), game(2 * pair + 2, players=(1, 0))]
            yield _PairJob(games, [{name: str(it) for name, it in own.items()} for own in trial])

    def _values(self) -> dict[str, float]:
        averages = zip(self._settings.parameters, self.estimate.averages, strict=True)
        return {parameter.name: parameter.rounded(value) for parameter, value in averages}

    def result(self) -> TuningResult:
        values, games = self._values(), 2 * self.estimate.pairs
        spec = self._settings.loaded_game.spec
        options = " ".join(f"option.{name}={value}" for name, value in values.items())
        lines = [f"{spec}: {counted(games, 'game')}"]
        for it in self._settings.parameters:
            is_at_end = min(values[it.name] - it.least, it.most - values[it.name]) < it.step / 4
            hint = f", at an end of {it.least} to {it.most}" if is_at_end else ""
            lines.append(f"{it.name}: from {it.start} to {values[it.name]}{hint}")
        is_finished = self.estimate.pairs >= self._pairs
        found = TuningResult(
            game=spec, games=games, finished=is_finished, params=values, options=options
        )
        return found.described("\n".join([*lines, options]))

    def draw(self, path: Path) -> None:
        now = self.estimate
        history = [*now.history, (now.pairs, now.recent[-1], now.averages)]
        pairs, values, averages = zip(*history, strict=True)
        games = [2 * count for count in pairs]
        panels = {
            parameter.name: [
                Curve("value", games, [row[at] for row in values]),
                Curve("average", games, [row[at] for row in averages]),
            ]
            for at, parameter in enumerate(self._settings.parameters)
        }
        save_plot(path, panels, self._settings.loaded_game.spec, "games")


def _recompiles(settings: TuningSettings) -> bool:
    if settings.config.command:
        return False
    configs = map(settings.config.with_options, settings.bounds)
    players = [Player(it.player_options(settings.loaded_game) | {"Hash": 1}) for it in configs]
    return len({shape_of(player.search.setup.evaluator) for player in players}) > 1


def _lag(workers: Workers) -> int:
    """With two pairs under way for each worker, one long pair seldom holds up the others."""
    return max(2 * workers.count, _MIN_LAG)


def _verify_state(path: Path) -> None:
    with open_regular(path) as stream:
        if stream.read(len(_MARK)) != _MARK:
            raise InputError("it is another program's, or damaged")


_STATE_KIND = FileKind("tuning", (".json",), _verify_state)


def _write_state(path: Path, terms: MatchTerms, estimate: Estimate) -> None:
    parts = {"terms": terms._asdict(), "estimate": estimate._asdict()}
    *_, checksum = sealed([*parts.values()])
    fields = {"anyply": "tuning", "version": _VERSION, **parts, "checksum": checksum}
    with atomic_write(path) as stream:
        stream.write(json.dumps(fields).encode() + b"\n")


def _read_state(path: Path) -> tuple[MatchTerms, Estimate]:
    fault = f"is damaged; delete it, or {give_another_out()}"
    damage = KeyError, TypeError, ValueError, AttributeError, RecursionError
    with open_regular(path) as stream, contextlib.suppress(*damage):
        fields = json.loads(stream.read(_MAX_STATE_BYTES))
        if fields["version"] > _VERSION:
            fault = "is of a newer format; upgrade anyply to use it"
        elif is_sealed((fields["terms"], fields["estimate"], fields["checksum"])):
            terms, estimate = MatchTerms(**fields["terms"]), Estimate(**fields["estimate"])
            estimate.check(sum(name.startswith(_RANGE) for name in terms.settings))
            if all(isinstance(text, str) for part in terms for text in part.values()):
                return terms, estimate
    raise InputError(f"{path} {fault}")
