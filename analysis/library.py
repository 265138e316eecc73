"""The public function `analyse`, and the same work a game at a time, for `anyply analyse`."""

import contextlib
import dataclasses
import itertools
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ..arena.engine_config import EngineConfig
from ..arena.engine_syntax import EngineKeys, parse_engine_config
from ..base.arguments import (
    FileName,
    argument,
    file_name,
    file_path,
    optional_whole,
    worker_count,
    wrong_value,
)
from ..base.errors import InputError, UsageError, error_context, usage_errors
from ..base.files import atomic_write
from ..base.outputs import claim_output
from ..base.results import Listener, Notify, OnProgress
from ..games.game import AnyGame
from ..games.registry import GameSource, load_game
from ..games.state import State
from ..parallel import open_workers
from ..parallel.jobs import usable_cores
from ..records.formats import (
    read_records,
    records_kind,
    writable_format,
    writable_formats,
    writer_for,
)
from ..records.library import as_records
from ..records.record import Record
from ..search.limits import Limits
from ..search.options import find_option
from .annotation import annotate, annotate_position
from .games import Numbered, Review, ReviewRun
from .summary import SideSummary, summaries

DEFAULT_MOVETIME = 300  # in milliseconds
Games: TypeAlias = FileName | Record | State | Iterable[Record | State]


class Analysis(list[Any]):
    """A row for each move, or for each position that stands alone."""

    summaries: list[SideSummary]  # for each side of each game
    records: list[Record]  # copies, with the analysis written in


def analyse(
    games: Games,
    *,
    game: "GameSource | None" = None,
    depth: int | None = None,
    nodes: int | None = None,
    movetime: int | None = None,
    options: Mapping[str, object] | None = None,
    engine: EngineKeys | None = None,
    only: int | None = None,
    out: FileName | None = None,
    force: bool = False,
    concurrency: int | None = 1,
    progress: OnProgress | None = None,
    notify: Notify | None = None,
) -> Analysis:
    """Find the best move at each turn, and what the played one lost.

    `games` is a State with its history, a Record, several of those, or a file. One with no moves
    is analysed as a position. The other arguments are the flags of `anyply analyse`: `movetime` is
    in milliseconds, and a `concurrency` of None uses every core. A bad game raises InputError.
    """
    rows = Analysis()
    rows.summaries, rows.records = [], []
    limits, listener = limits_of(depth, nodes, movetime), Listener(progress, notify)
    found = reviews(games, game, limits, options, engine, only, out, force, concurrency, listener)
    with contextlib.closing(found):
        for review in found:
            if isinstance(review, InputError):
                raise review
            rows += [review.position] if review.position else review.moves
            rows.summaries += summaries(review.moves)
            rows.records.append(review.record)
    return rows


def limits_of(depth: int | None, nodes: int | None, movetime: int | None) -> Limits:
    movetime = optional_whole("movetime", movetime, 1)
    return Limits(
        depth=optional_whole("depth", depth, 1),
        nodes=optional_whole("nodes", nodes, 1),
        movetime=movetime and movetime / 1000,
    )


def reviews(
    games: Games,
    game: "GameSource | None",
    limits: Limits,
    options: Mapping[str, object] | None,
    engine: EngineKeys | None,
    only: int | None,
    out: FileName | None,
    force: bool,
    concurrency: int | None,
    listener: Listener,
) -> Generator[Review | InputError, None, None]:
    """Each game's review, with an annotated copy of its record, or else its error."""
    only = optional_whole("only", only, 1)
    concurrency = worker_count(concurrency)
    path = None if out is None else file_path("out", out)
    with usage_errors():
        config, settings = _analyst(engine, limits, options)
        named: Any = settings.pop("Game", None)
        known_game = None if game is None and named is None else load_game(game or named)
        if path:
            reads = [file_name("games", games)] if isinstance(games, str | os.PathLike) else []
            claim_output(path, records_kind(path, known_game), reads, force)
    records = _chosen(games, known_game, only, path)
    count = concurrency or max(usable_cores() // _threads(config, settings), 1)
    with open_workers(count) as workers, _output(path) as written:
        may_warn = True
        for found in ReviewRun(config, settings, workers, listener).reviews(records):
            if isinstance(found, Review):
                found = _annotated(found)
                if path:
                    written.append(writer_for(path.suffix, found.record.game)(found.record))
                    if may_warn and (warning := _warning(path, found)):
                        listener.say(warning)
                        may_warn = False
            yield found


def _analyst(
    engine: EngineKeys | None, limits: Limits, options: Mapping[str, object] | None
) -> tuple[EngineConfig, dict[str, object]]:
    """The engine with its limits, which go before the others; and our own search's options."""
    if not isinstance(options, Mapping | None):
        raise wrong_value("options", "a dict, such as {'Hash': 64}", options)
    settings = {find_option(name).name: value for name, value in (options or {}).items()}
    if not isinstance(engine, Sequence | Mapping | None):
        raise wrong_value("engine", "text such as 'cmd=stockfish depth=12', or a dict", engine)
    with error_context(argument("engine")):
        config = parse_engine_config(engine or "")
        if config.limits.clock is not None:
            raise UsageError("an analysis has no clock; give depth, nodes or movetime")
    if config.command and (own := [name for name in settings if name != "Game"]):
        remedy = f"give it within {argument('engine')}, as option.{own[0]}=VALUE"
        raise UsageError(f"{argument('options')} is for anyply's own search; {remedy}")
    default = Limits(movetime=DEFAULT_MOVETIME / 1000)
    limits = next(it for it in (config.limits, limits, default) if it != Limits())
    return dataclasses.replace(config, limits=limits), settings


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
        if out and isinstance(record, Record):
            writer_for(out.suffix, record.game)  # refuse the wrong format before the long work
        yield number, record
    if not number and (is_file or only):
        raise InputError(f"{name} has no game {only or 'in it'}")


def _annotated(review: Review) -> Review:
    record = review.record.copy()
    annotate(record, review.moves)
    if review.position:
        annotate_position(record, review.position)
    return review._replace(record=record)


def _warning(path: Path, review: Review) -> str | None:
    game = review.record.game
    if not review.moves or writable_format(path.suffix, game).has_comments:
        return None
    usual = writable_formats(game)[0].suffixes[0]
    return f"warning: {path.suffix} has no place for a game's analysis; write {usual}"


@contextlib.contextmanager
def _output(path: Path | None) -> Iterator[list[bytes]]:
    """Collects the games' bytes, and writes them at the end.

    After an interruption the finished games are written too, unless they would replace a file.
    """
    games: list[bytes] = []
    is_whole = False
    try:
        yield games
        is_whole = True
    finally:
        if path and games and (is_whole or not path.exists()):
            with atomic_write(path) as stream:
                stream.writelines(games)
