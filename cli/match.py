"""Let engines play each other, and say which is stronger. The same command resumes a match.

An --engine is KEY=VALUE words, in one argument or several. Put quotes round a value with spaces:
  name          what to call it
  cmd           an outside program with its arguments; left out, anyply itself
  proto         uci, ugi, gtp, hub or nboard; default: the game's usual one
  dir, arg      the folder to start it in; one more argument
  depth, nodes  limits for each move
  movetime      milliseconds for each move
  tc            a clock in seconds: 10+0.1, or 40/60
  timemargin    by how many milliseconds a move may be late
  timeout       seconds to wait for a move that has no limit of time (60)
  ponder        think on the opponent's time
  restart       on: start an outside engine anew for each game
  option.NAME   one of the engine's options

example:
  anyply match --game othello --engine "name=deep depth=4" --engine "name=shallow depth=2" \\
      --games 100 --out deep-v-shallow
"""

import argparse
import contextlib
import json
import signal
import sys

from ..arena.engine_syntax import engine_words
from ..arena.openings import RANDOM
from ..arena.run import MatchInterrupt, match
from ..base.errors import usage_errors
from ..games.state import MAX_PLIES
from .arguments import add_force_argument, add_game_argument
from .progress import ProgressBar, notify, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_game_argument(parser, required=True)
    add("--engine", action="append", nargs="+", required=True, metavar="KEYS", help="two or more")
    add("--each", nargs="+", default=[], metavar="KEYS", help="keys for every engine")
    add("--games", type=int, metavar="N", help="for each pairing (100; SPRT: 40,000)")
    add("--out", required=True, metavar="DIR", help="where the games are kept")
    add("--gauntlet", action="store_true", help="only the first engine meets the others")
    add("--seed", type=int, default=1, metavar="N", help="default: 1")
    add("--concurrency", type=int, metavar="N", help="games at once (1)")
    add("--cluster", metavar="ADDRESS", help="play on this Dask scheduler's workers")

    add = parser.add_argument_group("openings, each played with both colours").add_argument
    add("--openings", default=RANDOM, metavar="SOURCE", help="random (default), none, or a file")
    add("--opening-plies", type=int, metavar="N", help="their length")
    add("--in-order", action="store_true", help="do not shuffle the file")

    add = parser.add_argument_group("ending a game early").add_argument
    add("--max-plies", type=int, default=MAX_PLIES, metavar="N", help="a draw")
    add("--win", metavar="RULE", help='such as "score=800 moves=3"')
    add("--draw", metavar="RULE", help='such as "score=10 moves=8 after=80"')

    add = parser.add_argument_group("ending the match early").add_argument
    add("--sprt", metavar="TEST", help='"elo0=0 elo1=5", and alpha, beta, model')
    add("--until-clear", metavar="SCORE", help="until the interval excludes it: 60%%")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the result as one JSON object")
    add("--plot", metavar="FILE", help="draw Elo against games played")
    add("--export", metavar="FILE", help="the games, in the format of the suffix")
    add("--log", action="store_true", help="keep each game's dialogue and stderr in DIR/logs")
    add_force_argument(parser)


def run(given: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    flags = vars(given)
    as_json = flags.pop("json")
    with usage_errors():
        each, *engines = map(engine_words, [flags.pop("each"), *flags.pop("engine")])
    try:
        # Without a terminal, progress lines begin after a minute; an SPRT's begin at once.
        # A plug-in's prints must stay out of the result on stdout.
        with (
            contextlib.redirect_stdout(sys.stderr),
            ProgressBar(0 if given.sprt else 60) as bar,
        ):
            result = match(engines=engines, each=each, **flags, progress=bar.show, notify=say)
    except MatchInterrupt as interrupt:
        notify("interrupted; the same command resumes the match")
        result = interrupt.result
    print(json.dumps(result) if as_json else result)
    return 0 if result.finished else 130
