"""Builds all of a game's tables up to so many pieces, on threads, and keeps those that exist."""

import itertools
import shutil
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from ..base.arguments import FileName, argument
from ..base.errors import InputError, UsageError, usage_errors
from ..base.outputs import claim_output, hold_output, make_folder
from ..base.results import Listener, Summary
from ..base.settings import FOLDER, library_function, setting, whole_from
from ..games.game import WIN
from ..jit.call import compile_all
from ..jit.memory import Array
from ..search.options import machine_megabytes
from ..search.tables.files import TABLE_FILE, file_name, read_table, write_table
from ..search.tables.layout import MAX_PIECES, Layout, layouts
from ..search.tables.probe import ENTRY_WORDS, NEVER
from ..search.tables.solver import TableJob
from .parallel.jobs import usable_cores
from .parallel.settings import Concurrency, Forcing, GameSettings, Reporting

_SECONDS_BETWEEN_UPDATES = 0.2


class BuiltTables(Summary):
    tables: int  # of up to so many pieces, that the folder now holds
    built: int  # of those, by this call
    bytes: int
    longest: dict[str, int]  # for each table, the plies of its longest win


class TableSettings(GameSettings, Concurrency, Forcing, Reporting):
    pieces: int = setting(whole_from(2, MAX_PIECES), "of both sides, with the kings", kw_only=False)
    out: FileName = setting(FOLDER, "the folder of the tables", kw_only=False)


def solve_tables(settings: TableSettings) -> BuiltTables:
    """Solve every ending of up to `pieces` pieces, kings included, into the folder `out`.

    Sound tables in the folder are kept, so a second call resumes the first.
    """
    listener, folder, began = settings.listener, Path(settings.out), time.monotonic()
    threads, pieces = settings.concurrency or usable_cores(), settings.pieces
    with usage_errors():
        wanted = layouts(settings.loaded_game, pieces)
    _check_room(folder, [it for it in wanted if not (folder / file_name(it)).exists()])
    make_folder(folder)
    solved, todo = _read_solved(folder, wanted, listener)
    if todo and not folder.stat().st_mode & 0o200:
        raise UsageError(f"{folder} is read-only, and new tables must be added to it")
    for layout in todo:
        claim_output(folder / file_name(layout), TABLE_FILE, force=settings.force)
    if todo:
        with hold_output(folder):
            compile_all([TableJob(wanted[0], {}).call], listener.say)
            _solve(todo, solved, folder, threads, listener)

    size = sum((folder / file_name(layout)).stat().st_size for layout in wanted)
    longest = {layout.name: _longest_win(layout, solved[layout]) for layout in wanted}
    record = max(longest, key=longest.__getitem__)
    return BuiltTables(tables=len(wanted), built=len(todo), bytes=size, longest=longest).described(
        f"built {len(todo)} tables in {time.monotonic() - began:.0f} s\n"
        f"{folder} holds all {len(wanted)} of up to {pieces} pieces, in {_size_text(size)}\n"
        f"the longest win takes {longest[record]} plies, in {record}"
    )


build_tables = library_function("build_tables", TableSettings, solve_tables)


def _check_room(folder: Path, todo: list[Layout]) -> None:
    """Refuse at once what could not be finished."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise UsageError(f"{existing} is a file, and tables go in a folder; give another name")
    remedy = f"give fewer {argument('pieces')}"
    for layout in reversed(todo):  # the largest come last
        memory = TableJob.bytes_needed(layout)
        if memory > (machine_megabytes() << 20) or layout.slice_size >= 2**32:
            raise UsageError(
                f"solving {layout.name} takes {_size_text(memory)} of memory; {remedy}"
            )
    disk, free = sum(2 * layout.size for layout in todo), shutil.disk_usage(existing).free
    if disk > free:
        raise UsageError(
            f"these tables take {_size_text(disk)}, and {_size_text(free)} are free; {remedy}"
        )


def _read_solved(
    folder: Path, wanted: list[Layout], listener: Listener
) -> tuple[dict[Layout, Array], list[Layout]]:
    """The sound tables, and the rest."""
    solved = {}
    for layout in wanted:
        if (folder / file_name(layout)).exists():
            try:
                solved[layout] = read_table(folder, layout)
            except InputError as error:
                listener.say(f"warning: {error}")
    return solved, [layout for layout in wanted if layout not in solved]


def _solve(
    todo: list[Layout], solved: dict[Layout, Array], folder: Path, threads: int, listener: Listener
) -> None:
    """Adds to `solved`. Compiled code releases the GIL, so threads use all cores, and share it."""
    done, total = dict.fromkeys(todo, 0), sum(layout.size for layout in todo)
    stopped = threading.Event()

    def solve_one(layout: Layout) -> None:
        if stopped.is_set():
            return
        job = TableJob(layout, solved)
        for count in job.solve():
            done[layout] += count
            if stopped.is_set():
                return
        write_table(folder, layout, job.words)

    for _, independent in itertools.groupby(todo, lambda layout: layout.stage):
        stage = sorted(independent, key=lambda layout: -layout.size)
        fitting = (machine_megabytes() << 20) // 2 // max(map(TableJob.bytes_needed, stage))
        with ThreadPoolExecutor(min(threads, fitting) or 1) as pool:
            waiting = {pool.submit(solve_one, layout) for layout in stage}
            try:
                while waiting:
                    finished, waiting = wait(waiting, _SECONDS_BETWEEN_UPDATES, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    name = next((it.name for it in stage if done[it] < it.size), "")
                    listener.update("solving", sum(done.values()), total, name)
            except BaseException:
                stopped.set()
                raise
        solved |= {layout: read_table(folder, layout) for layout in stage}


def _longest_win(layout: Layout, words: Array) -> int:
    """Of those whose shortest way no draw rule bars."""
    outcomes, distances, _, needs = words[layout.size :].reshape(-1, ENTRY_WORDS).T
    return int(distances[(outcomes == WIN + 1) & (needs != NEVER)].max(initial=0))


def _size_text(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
