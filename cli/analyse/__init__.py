"""Review the games in a record file: the best move at each turn, and what the played one lost.

Scores are for the side that moves. A mistake is marked ?, and a blunder ??.

examples:
  anyply analyse game.ggf
  anyply analyse games.pdn --only 3 --depth 12 --out annotated.pdn --plot scores.png
"""

import argparse
import itertools
import json
import sys
from collections.abc import Iterator

from ...analysis.moves import Question, Reviewer, Verdict
from ...base.errors import InputError
from ...base.files import user_path
from ...games.game import AnyGame
from ...games.registry import load_game, split_spec
from ...parallel import open_workers
from ...parallel.jobs import Workers, usable_cores
from ...records.formats import read_records, records_kind, writable_format, write_records
from ...records.record import Record
from ...search.limits import Limits
from ...search.player import Player
from ...search.policy import PolicyMover
from ..arguments import (
    UsageError,
    add_engine_arguments,
    add_force_argument,
    at_least,
    engine_options,
    require_output,
)
from ..plots import Curve, plot_path, save_plot
from ..progress import Progress

_USUAL_MOVETIME = 300
_MOST_CURVES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="game records in any format that replay reads; - is stdin")
    add_engine_arguments(parser)
    add("--depth", type=at_least(1), metavar="N", help="plies to search at each move")
    add("--nodes", type=at_least(1), metavar="N", help="nodes or playouts for each move")
    add("--movetime", type=at_least(1), metavar="MS", help=f"default: {_USUAL_MOVETIME}")
    add("--only", type=at_least(1), metavar="N", help="only the file's Nth game")
    add("--json", action="store_true", help="a line of JSON for each move, in place of the table")
    add("--out", type=user_path, metavar="FILE", help="write the games with a comment on each move")
    add("--plot", metavar="FILE", help="draw the course of the games (.png, .svg or .pdf)")
    add("--concurrency", type=at_least(1), metavar="N", help="default: every core")
    add_force_argument(parser)


def run(given: argparse.Namespace) -> int:
    from . import output

    plot = plot_path(given, [given.file])
    options = {"Seed": "1"} | engine_options(given)
    try:
        game = load_game(options["Game"]) if "Game" in options else None
        if given.out:
            require_output(given, given.out, records_kind(given.out, game), [given.file])
    except InputError as error:
        raise UsageError(str(error)) from None
    records: list[Record] = []
    curves: list[Curve] = []
    seen = failures = 0
    cores = max(usable_cores() // int(options.get("Threads", 1)), 1)
    with open_workers(given.concurrency or cores) as workers:
        analyst = _Analyst(options, given, workers)
        for number, record in _numbered(read_records(given.file, game), given.only):
            seen += 1
            if isinstance(record, InputError):
                failures += 1
                print(f"anyply: error: game {number}: {record}", file=sys.stderr)
                continue
            if given.out:
                writable_format(given.out.suffix, record.game)
            verdicts = analyst.review(number, record)
            if given.json:
                for verdict in verdicts:
                    print(json.dumps(output.as_json(number, record, verdict)), flush=True)
            else:
                output.print_table(number, record, verdicts)
            if given.out:
                records.append(output.annotated(record, verdicts))
            if len(curves) < _MOST_CURVES:
                curves.append(output.curve_of(number, record, verdicts))
    if not seen:
        raise InputError(f"{given.file} has no game {given.only or 'in it'}")
    if records:
        games = {record.game for record in records}
        write_records(given.out, records, games.pop() if len(games) == 1 else None)
    if plot and curves:
        save_plot(plot, {"expected score, %": curves}, "The first player's prospects", "ply")
    return 1 if failures else 0


def _numbered(
    records: Iterator[Record | InputError], only: int | None
) -> Iterator[tuple[int, Record | InputError]]:
    numbered = enumerate(records, 1)
    return itertools.islice(numbered, only - 1, only) if only else numbered


class _Analyst:
    def __init__(
        self, options: dict[str, str], given: argparse.Namespace, workers: Workers
    ) -> None:
        self._options, self._given, self._workers = options, given, workers
        self._reviewers: dict[str, Reviewer] = {}

    def review(self, number: int, record: Record) -> list[Verdict]:
        if record.game.spec not in self._reviewers:
            self._reviewers[record.game.spec] = self._reviewer(record.game)
        fen, moves = record.fen, tuple(record.moves)
        questions = (Question(fen, moves[:ply]) for ply in range(1, len(moves) + 1))
        verdicts: list[Verdict] = []
        with Progress(f"game {number}", len(moves)) as progress:
            reviewer = self._reviewers[record.game.spec]
            for verdict in self._workers.map(Reviewer.judge, reviewer, questions, ordered=True):
                verdicts.append(verdict)
                progress.update(len(verdicts))
        return verdicts

    def _reviewer(self, game: AnyGame) -> Reviewer:
        """Compiles here, once, rather than in each worker."""
        given = self._given
        source = split_spec(self._options.get("Game", game.name))[0]  # a plug-in's is its file
        options = self._options | {"Game": f"{source}:{split_spec(game.spec)[1]}"}
        try:
            player = Player(options, lambda message: print(f"anyply: {message}", file=sys.stderr))
        except InputError as error:
            raise UsageError(str(error)) from None
        if isinstance(player.search, PolicyMover):
            raise UsageError(f"{options['Evaluator']} picks moves, and gives no scores to compare")
        player.prepare()
        is_bounded = given.nodes or given.depth
        movetime = given.movetime or (None if is_bounded else _USUAL_MOVETIME)
        limits = Limits(depth=given.depth, nodes=given.nodes, movetime=movetime and movetime / 1000)
        return Reviewer(options, limits)
