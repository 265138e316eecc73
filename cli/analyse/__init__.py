"""Review the games in a record file: the best move at each turn, and what the played one lost.

Scores are for the side that moves. A mistake is marked ?, and a blunder ??.

examples:
  anyply analyse game.ggf
  anyply analyse games.pdn --only 3 --depth 12 --out annotated.pdn --plot scores.png
"""

import argparse
import functools
import itertools
import json

from ...analysis.games import GameAnalyser, annotated
from ...base.errors import InputError
from ...base.files import user_path
from ...games.game import AnyGame
from ...games.registry import load_game
from ...parallel import open_workers
from ...parallel.jobs import usable_cores
from ...records.formats import read_records, records_kind, write_records, writer_for
from ...search.limits import Limits
from ..arguments import (
    add_engine_arguments,
    add_force_argument,
    at_least,
    engine_options,
    require_output,
    usage_errors,
)
from ..plots import Curve, plot_path, save_plot
from ..progress import Progress, notify
from . import output

_DEFAULT_MOVETIME = 300
_MAX_CURVES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="game records in any format that replay reads; - is stdin")
    add_engine_arguments(parser)
    add("--depth", type=at_least(1), metavar="N", help="plies to search at each move")
    add("--nodes", type=at_least(1), metavar="N", help="nodes or playouts for each move")
    add("--movetime", type=at_least(1), metavar="MS", help=f"default: {_DEFAULT_MOVETIME}")
    add("--only", type=at_least(1), metavar="N", help="only the file's Nth game")
    add("--json", action="store_true", help="a line of JSON for each move, in place of the table")
    add("--out", type=user_path, metavar="FILE", help="write the games with a comment on each move")
    add("--plot", metavar="FILE", help="draw the course of the games (.png, .svg or .pdf)")
    add("--concurrency", type=at_least(1), metavar="N", help="default: every core")
    add_force_argument(parser)


def run(args: argparse.Namespace) -> int:
    plot, options = plot_path(args, [args.file]), engine_options(args)
    with usage_errors():
        named_game = load_game(options["Game"]) if "Game" in options else None
        if args.out:
            require_output(args, args.out, records_kind(args.out, named_game), [args.file])
    movetime = args.movetime or (None if args.nodes or args.depth else _DEFAULT_MOVETIME)
    limits = Limits(depth=args.depth, nodes=args.nodes, movetime=movetime and movetime / 1000)

    @functools.cache
    def analyser_for(game: AnyGame) -> GameAnalyser:
        if args.out:
            writer_for(args.out.suffix, game)  # refuse the wrong format before the long work
        with usage_errors():
            return GameAnalyser(game, options, limits, notify)

    numbered = enumerate(read_records(args.file, named_game), 1)
    chosen = itertools.islice(numbered, (args.only or 1) - 1, args.only)
    records, curves, number, failures = [], list[Curve](), 0, 0
    cores = max(usable_cores() // int(options.get("Threads", 1)), 1)
    with open_workers(args.concurrency or cores) as workers:
        for number, record in chosen:
            if isinstance(record, InputError):
                failures += 1
                notify(f"error: game {number}: {record}")
                continue
            analyser, rows = analyser_for(record.game), []
            with Progress(f"game {number}", record.state.plies) as progress:
                for row in analyser.analyse(record, workers):
                    rows.append(row)
                    progress.update(row.ply)
            if args.json:
                for row in rows:
                    print(json.dumps(output.as_json(number, record, row)), flush=True)
            else:
                output.print_table(number, record, rows)
            if args.out:
                records.append(annotated(record, rows))
            if len(curves) < _MAX_CURVES:
                curves.append(output.curve_of(number, record, rows))
    if not number:
        raise InputError(f"{args.file} has no game {args.only or 'in it'}")
    if records:
        write_records(args.out, records)
    if plot and curves:
        save_plot(plot, {"expected score, %": curves}, "The first player's expected score", "ply")
    return 1 if failures else 0
