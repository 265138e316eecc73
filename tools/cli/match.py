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

from ...base.arguments import FileName
from ...base.settings import FOLDER, setting
from ..arena.run import MatchRun, run_match
from .printing import Printing, print_result


class MatchFlags(MatchRun, Printing):
    out: FileName = setting(FOLDER, "where the games are kept")


def run(settings: MatchFlags) -> int:
    # Without a terminal, progress lines begin after a minute; an SPRT's begin at once.
    return print_result(run_match, settings, 0 if settings.sprt else 60, resumes="match")
