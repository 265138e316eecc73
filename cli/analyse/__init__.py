"""Review the games in a record file: the best move at each turn, and what the played one lost.

Scores are for the side that moves. A mistake is marked ?, and a blunder ??. In a file of
positions, such as EPD, each is searched, and checked against the answer that the file names.

examples:
  anyply analyse game.ggf
  anyply analyse games.pdn --only 3 --depth 12 --out annotated.pdn --plot scores.png
  anyply analyse games.pgn --engine "cmd=stockfish depth=16" --out annotated.pgn
  anyply analyse problems.epd --movetime 2000
"""

import argparse
import contextlib

from ...analysis.games import Review
from ...analysis.library import DEFAULT_MOVETIME, limits_of, reviews
from ...arena.engine_syntax import engine_words
from ...base.errors import InputError, usage_errors
from ...base.files import user_path
from ...base.plots import Curve, claim_plot, save_plot
from ...base.results import Listener
from ..arguments import add_engine_arguments, add_force_argument, engine_options
from ..progress import ProgressBar, notify
from . import output

_MAX_CURVES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="games or positions, in any format of replay's; - is stdin")
    add_engine_arguments(parser)
    add("--depth", type=int, metavar="N", help="plies to search at each move")
    add("--nodes", type=int, metavar="N", help="nodes or playouts for each move")
    add("--movetime", type=int, metavar="MS", help=f"default: {DEFAULT_MOVETIME}")
    add("--engine", nargs="+", metavar="KEY=VALUE", help="the analyst, with the keys of match")
    add("--only", type=int, metavar="N", help="only the file's Nth game")
    add("--json", action="store_true", help="a line of JSON for each move, in place of the table")
    add("--out", type=user_path, metavar="FILE", help="write the games with the analysis in them")
    add("--plot", metavar="FILE", help="draw the course of the games (.png, .svg or .pdf)")
    add("--concurrency", type=int, metavar="N", help="default: every core")
    add_force_argument(parser)


def run(args: argparse.Namespace) -> int:
    plot, options = claim_plot(args.plot, [args.file], args.force), engine_options(args)
    with usage_errors():
        engine = args.engine and engine_words(args.engine)
    limits = limits_of(args.depth, args.nodes, args.movetime)
    bar, positions, curves, failures = ProgressBar(), list[Review](), list[Curve](), 0
    settings = args.only, args.out, args.force, args.concurrency, Listener(bar.show, notify)
    with contextlib.ExitStack() as stack:
        stack.callback(output.print_positions, positions)  # also after Ctrl-C
        stack.enter_context(bar)
        found = reviews(args.file, None, limits, options, engine, *settings)
        for review in stack.enter_context(contextlib.closing(found)):
            if isinstance(review, Review) and review.position and not args.json:
                positions.append(review)  # they share one table
                continue
            bar.hide()
            if isinstance(review, InputError):
                failures += 1
                notify(f"error: {review}")
                continue
            (output.print_json if args.json else output.print_game)(review)
            if review.moves and len(curves) < _MAX_CURVES:
                curves.append(output.curve_of(review))
    if plot and curves:
        save_plot(plot, {"expected score, %": curves}, "The first player's expected score", "ply")
    return 1 if failures else 0
