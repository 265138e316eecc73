"""`anyply.analyse`: reviews the games and positions of a file, on the workers."""

import contextlib
import dataclasses
import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ...base.arguments import FileName, argument, file_name, wrong_value
from ...base.errors import InputError, UsageError, error_context, usage_errors
from ...base.files import atomic_write
from ...base.outputs import FileKind, claim_output
from ...base.results import Listener
from ...base.settings import ANYTHING, FILE, SWITCH, library_function, setting, whole_from
from ...games.game import AnyGame
from ...games.records.formats import (
    read_records,
    records_kind,
    writable_format,
    writable_formats,
    writer_for,
)
from ...games.records.library import as_records
from ...games.records.record import Record
from ...games.records.tree import Node
from ...games.registry import load_game
from ...games.state import Replayer, State
from ...search.limits import Limits
from ...search.player import Player
from ...search.settings import EngineSettings
from ...search.simple import PolicyMover
from ..arena.engine_config import ENGINE_KEYS, EngineConfig, EngineKeys, parse_engine_config
from ..parallel import open_workers
from ..parallel.jobs import usable_cores
from ..parallel.settings import CONCURRENCY, Forcing, Reporting
from .analysts import Analyst, OutsideAnalyst, OwnAnalyst
from .annotation import annotate, annotate_position
from .moves import MoveAnalysis, SideSummary, analyse_move, summaries
from .positions import PositionAnalysis, Problem, analyse_position, is_position, problem_of
from .report import REPORT, review_html
from .saved import chosen_moves, saved_review

Numbered = tuple[int, Record | InputError]
DEFAULT_MOVETIME = 300  # in milliseconds
Games: TypeAlias = FileName | Record | State | Iterable[Record | State]


class Review(NamedTuple):
    """Of one game or position of a file."""

    number: int
    record: Record
    moves: list[MoveAnalysis]
    position: PositionAnalysis | None = None


class _Job(NamedTuple):
    number: int
    fen: str | None
    moves: list[str]  # the last is the one to analyse
    problem: Problem | None = None


class Reviewer:
    """For one game and its parameters. Each worker gets a copy, and starts its own analyst."""

    def __init__(self, game: AnyGame, engine: EngineConfig, options: Mapping[str, object]) -> None:
        """`options` are those of our own search, which is used if `engine` has no command."""
        self._game, self._engine, self._options = game, engine, options
        self._analyst: Analyst | None = None
        self._replayer = Replayer(resumes=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reviewer, (self._game, self._engine, self._options)

    def start(self, listener: Listener) -> Analyst:
        """Checks the options, and compiles the search, which then serves all workers."""
        if self._engine.command:
            outside = self._analyst = OutsideAnalyst(self._engine, self._game)
            for warning in outside.warnings:
                listener.say(f"warning: about the engine: {warning}")
            return outside
        options = {"Seed": 1, **self._options, **self._engine.player_options(self._game)}
        player = Player(options, listener.say)
        if isinstance(player.search, PolicyMover):
            name = player.options["Evaluator"]
            raise InputError(f"{name} picks moves, and gives no scores to compare")
        player.prepare()
        self._analyst = OwnAnalyst(player, self._engine.limits)
        return self._analyst

    def analyse(self, job: _Job) -> MoveAnalysis | PositionAnalysis:
        analyst = self._analyst or self.start(Listener())
        state = self._replayer.state_after(self._game, job.fen, job.moves)
        if job.problem:
            return analyse_position(analyst, state, job.problem, job.number)
        return analyse_move(analyst, state, job.number)

    def close(self) -> None:
        analyst, self._analyst = self._analyst, None
        if isinstance(analyst, OutsideAnalyst):
            analyst.close()


def _by_game(records: Iterable[Numbered]) -> Iterator[tuple[AnyGame | None, Iterable[Numbered]]]:
    """An error goes with the records before it, so only those at the start have no game."""
    last_game: AnyGame | None = None

    def game_of(item: Numbered) -> AnyGame | None:
        nonlocal last_game
        last_game = item[1].game if isinstance(item[1], Record) else last_game
        return last_game

    return itertools.groupby(records, game_of)


def _review(
    number: int, original: Record, rows: Iterator[Any], keeps_saved: bool, listener: Listener
) -> Review:
    """Takes the record's rows, and writes them into a copy of it."""
    record, moves = original.copy(), dict[Node, MoveAnalysis]()
    if original.warning:
        listener.say(f"warning: game {number}: {original.warning}")
    if is_position(original):
        annotate_position(record, position := next(rows))
        listener.update("positions", number, None, f"{number} done")
        return Review(number, record, [], position)
    saved = saved_review(record, number) if keeps_saved else {}
    plies = original.state.plies  # once, since it walks the whole line
    for node in chosen_moves(record):
        moves[node] = saved.get(node) or next(rows)
        listener.update(f"game {number}", node.state.plies, plies)
    annotate(record, {node: row for node, row in moves.items() if node not in saved})
    return Review(number, record, list(moves.values()))


def _jobs(records: Iterable[Numbered], keeps_saved: bool) -> Iterator[_Job]:
    for number, record in records:
        if isinstance(record, Record):
            fen, moves = record.fen, record.moves
            if is_position(record):
                yield _Job(number, fen, [], problem_of(record))
            saved = saved_review(record) if keeps_saved else {}
            for node in chosen_moves(record):
                if node not in saved:
                    yield _Job(number, fen, moves[: node.state.plies])


class Analysis(list[Any]):
    """A row for each move, or for each position that stands alone."""

    summaries: list[SideSummary]  # for each side of each game
    records: list[Record]  # copies, with the analysis written in


class AnalysisSettings(EngineSettings, Forcing, Reporting):
    games: Games = setting(
        ANYTHING,
        "games or positions, in any format of replay's; - is stdin",
        kw_only=False,
        is_bare=True,
        metavar="FILE",
    )
    depth: int | None = setting(whole_from(1), "plies to search at each move", default=None)
    nodes: int | None = setting(whole_from(1), "nodes or playouts for each move", default=None)
    movetime: int | None = setting(
        whole_from(1), f"default: {DEFAULT_MOVETIME}", default=None, metavar="MS"
    )
    engine: EngineKeys | None = setting(
        ENGINE_KEYS, "the analyst, with the keys of match", default=None, metavar="KEY=VALUE"
    )
    only: int | None = setting(whole_from(1), "only the file's Nth game", default=None)
    saved: bool = setting(SWITCH, "search only the moves that have no review yet", default=False)
    out: FileName | None = setting(
        FILE, "write the games with the analysis in them, or an .html report", default=None
    )
    concurrency: int | None = setting(CONCURRENCY, None, default=1)

    def check(self) -> None:
        """The analyst's own limits go before the others."""
        if not isinstance(self.engine, Sequence | Mapping | None):
            wanted = "text such as 'cmd=stockfish depth=12', or a dict"
            raise wrong_value("engine", wanted, self.engine)
        with error_context(argument("engine")):
            config = parse_engine_config(self.engine or "")
            if config.limits.clock is not None:
                raise UsageError("an analysis has no clock; give depth, nodes or movetime")
        if config.agent:
            raise UsageError("an agent gives no scores, so it cannot analyse")
        if config.command and (own := [name for name in self.options or () if name != "Game"]):
            remedy = f"give it within {argument('engine')}, as option.{own[0]}=VALUE"
            raise UsageError(f"{argument('options')} is for anyply's own search; {remedy}")
        movetime = self.movetime and self.movetime / 1000
        given = Limits(depth=self.depth, nodes=self.nodes, movetime=movetime)
        default = Limits(movetime=DEFAULT_MOVETIME / 1000)
        limits = next(it for it in (config.limits, given, default) if it != Limits())
        self.analyst = dataclasses.replace(config, limits=limits)


def _analyse(settings: AnalysisSettings) -> Analysis:
    """Find the best move at each turn, and what the played one lost.

    `games` is a State with its history, a Record, several of those, or a file. One with no moves
    is analysed as a position. The other arguments are the flags of `anyply analyse`: `movetime` is
    in milliseconds, and a `concurrency` of None uses every core. A bad game raises InputError.
    """
    rows = Analysis()
    rows.summaries, rows.records = [], []
    with contextlib.closing(reviews(settings)) as found:
        for review in found:
            if isinstance(review, InputError):
                raise review
            rows += [review.position] if review.position else review.moves
            rows.summaries += summaries(review.moves)
            rows.records.append(review.record)
    return rows


analyse = library_function("analyse", AnalysisSettings, _analyse)


def reviews(settings: AnalysisSettings) -> Generator[Review | InputError, None, None]:
    """Each game's review, with an annotated copy of its record, or else its error."""
    games, config, listener = settings.games, settings.analyst, settings.listener
    path, options = Path(settings.out) if settings.out else None, settings.player_options()
    with usage_errors():
        named: Any = options.pop("Game", None)
        known_game = None if named is None else load_game(named)
        if path:
            reads = [file_name("games", games)] if isinstance(games, str | os.PathLike) else []
            claim_output(path, _kind_of(path, known_game), reads, settings.force)
    count = settings.concurrency or max(usable_cores() // _threads(config, options), 1)
    with open_workers(count) as workers, _output(path, listener) as keep:
        for game, run in _by_game(_chosen(games, known_game, settings.only, path)):
            if not game:
                yield from (error for _, error in run if isinstance(error, InputError))
                continue
            # The workers run ahead into later records, so a file of positions keeps them all busy.
            records, ahead = itertools.tee(run)
            reviewer = Reviewer(game, config, options)
            jobs = _jobs(ahead, settings.saved)
            rows = workers.map(Reviewer.analyse, reviewer, jobs, ordered=True)
            with contextlib.closing(reviewer), contextlib.closing(rows):
                with usage_errors():
                    reviewer.start(listener)
                if workers.count > 1:
                    reviewer.close()  # each worker has its own
                for number, record in records:
                    if isinstance(record, InputError):
                        yield record
                    else:
                        keep(review := _review(number, record, rows, settings.saved, listener))
                        yield review


def _is_report(path: Path) -> bool:
    return path.suffix.lower() in REPORT.suffixes


def _kind_of(path: Path, game: AnyGame | None) -> FileKind:
    try:
        return REPORT if _is_report(path) else records_kind(path, game)
    except InputError as error:
        raise InputError(f"{error}, or .html for a report") from None


def _threads(config: EngineConfig, settings: Mapping[str, object]) -> int:
    options = {name.lower(): str(it) for name, it in [*settings.items(), *config.options.items()]}
    text = options.get("threads", "")
    return max(int(text), 1) if text.isdecimal() else 1


def _chosen(
    games: Games, game: AnyGame | None, only: int | None, out: Path | None
) -> Iterator[Numbered]:
    is_file, number = isinstance(games, str | os.PathLike), 0
    name = file_name("games", games) if is_file else argument("games")
    found = read_records(name, game) if is_file else as_records("games", games)
    for number, record in itertools.islice(enumerate(found, 1), (only or 1) - 1, only):
        if out and not _is_report(out) and isinstance(record, Record):
            writer_for(out.suffix, record.game)  # refuse the wrong format before the long work
        try:
            if isinstance(record, InputError):
                raise record
            if is_position(record):
                problem_of(record)
        except InputError as error:
            record = type(error)(f"game {number}: {error}")
        yield number, record
    if not number and (is_file or only):
        raise InputError(f"{name} has no game {only or 'in it'}")


@contextlib.contextmanager
def _output(path: Path | None, listener: Listener) -> Iterator[Callable[[Review], None]]:
    """Gives the function that keeps a game, and writes them all at the end.

    After an interruption the finished games are written too, but beside any file of that name.
    """
    games: list[bytes] = []
    reported: list[Record] = []
    is_whole = has_warned = False

    def keep(review: Review) -> None:
        nonlocal has_warned
        if not path:
            return
        if _is_report(path):
            reported.append(review.record)
            return
        game = review.record.game
        games.append(writer_for(path.suffix, game)(review.record))
        if review.moves and not has_warned and not writable_format(path.suffix, game).has_comments:
            usual, has_warned = writable_formats(game)[0].suffixes[0], True
            listener.say(
                f"warning: {path.suffix} has no place for a game's analysis; write {usual}"
            )

    try:
        yield keep
        is_whole = True
    finally:
        if reported:
            games.append(review_html(reported).encode())
        if path and games:
            if path.exists() and not is_whole:
                names = (path.with_stem(f"{path.stem}-part{n}") for n in itertools.count(1))
                path = next(name for name in names if not name.exists())
                listener.say(f"interrupted; the finished games are in {path}")
            with atomic_write(path) as stream:
                stream.writelines(games)
