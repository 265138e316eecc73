"""Let engines play each other, and say which is stronger. The same command resumes a match.

An --engine is KEY=VALUE words, in one argument or several. Put quotes round a value with spaces:
  name          what to call it
  agent         a Python file whose choose_move(state) plays
  cmd           an outside program with its arguments; left out, anyply itself
  proto         uci, ugi, gtp, hub or nboard; default: the game's usual one
  dir, arg      the folder to start it in; one more argument
  initstr       lines to send it first, with \\n between them
  depth, nodes  limits for each move
  movetime, st  milliseconds, or seconds, for each move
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

import contextlib
import json
import signal
import sys
from collections.abc import Callable
from typing import TypeVar

from ...base.arguments import FileName
from ...base.results import Summary
from ...base.settings import FOLDER, SWITCH, setting
from ..arena.run import MatchInterrupt, MatchRun, run_match
from ..parallel.settings import Reporting
from .progress import notify, reported

S = TypeVar("S", bound=Reporting)


class MatchFlags(MatchRun):
    out: FileName = setting(FOLDER, "where the games are kept")
    json: bool = setting(SWITCH, "print the result as one JSON object", default=False)


def run(settings: MatchFlags) -> int:
    # Without a terminal, progress lines begin after a minute; an SPRT's begin at once.
    return print_result(run_match, settings, "match", settings.json, 0 if settings.sprt else 60)


def print_result(
    work: Callable[[S], Summary], settings: S, noun: str, as_json: bool, first_line_after: float
) -> int:
    """Also of work that is interrupted. Returns the exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # A plug-in's prints must stay out of the result on stdout.
        with contextlib.redirect_stdout(sys.stderr), reported(settings, first_line_after):
            result = work(settings)
    except MatchInterrupt as interrupt:
        notify(f"interrupted; the same command resumes the {noun}")
        result = interrupt.result
    print(json.dumps(result) if as_json else result)
    return 0 if result["finished"] else 130
