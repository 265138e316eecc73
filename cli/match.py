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
from collections.abc import Iterator
from typing import Any

from ..arena import report
from ..arena.engine_syntax import engine_words, parse_engine_config, split_words
from ..arena.folder import MatchFolder
from ..arena.identity import inputs_of
from ..arena.match import Match
from ..arena.openings import RANDOM
from ..arena.referee import Adjudication, ScoreRule
from ..arena.settings import MatchSettings
from ..arena.statistics import Sprt
from ..base.errors import InputError, brief
from ..base.files import user_path
from ..base.outputs import OutputRefusedError
from ..games.state import MAX_PLIES
from ..parallel import open_workers
from ..protocol.client import LimitError
from .arguments import UsageError, add_force_argument, add_game_argument, at_least
from .plots import Curve, plot_path, save_plot
from .progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_game_argument(parser, required=True)
    add("--engine", action="append", nargs="+", required=True, metavar="KEYS", help="two or more")
    add("--each", nargs="+", default=[], metavar="KEYS", help="keys for every engine")
    add("--games", type=at_least(0), metavar="N", help="for each pairing (100; SPRT: 40,000)")
    add("--out", type=user_path, required=True, metavar="DIR", help="where the games are kept")
    add("--gauntlet", action="store_true", help="only the first engine meets the others")
    add("--seed", type=at_least(0, 2**63 - 1), default=1, metavar="N", help="default: 1")
    add("--concurrency", type=at_least(1, 4096), metavar="N", help="games at once (1)")
    add("--cluster", metavar="ADDRESS", help="play on this Dask scheduler's workers")

    add = parser.add_argument_group("openings, each played with both colours").add_argument
    add("--openings", default=RANDOM, metavar="SOURCE", help="random (default), none, or a file")
    add("--opening-plies", type=at_least(0, MAX_PLIES), metavar="N", help="their length")
    add("--in-order", action="store_true", help="do not shuffle the file")

    add = parser.add_argument_group("ending a game early").add_argument
    add("--max-plies", type=at_least(1, MAX_PLIES), default=MAX_PLIES, metavar="N", help="a draw")
    add("--win", type=_score_rule, metavar="RULE", help='such as "score=800 moves=3"')
    add("--draw", type=_score_rule, metavar="RULE", help='such as "score=10 moves=8 after=80"')

    add = parser.add_argument_group("ending the match early").add_argument
    add("--sprt", type=_sprt, metavar="TEST", help='"elo0=0 elo1=5", and alpha, beta, model')
    add("--until-clear", type=_share, metavar="SCORE", help="until the interval excludes it: 60%%")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the result as one JSON object")
    add("--plot", metavar="FILE", help="draw Elo against games played")
    add("--export", type=user_path, metavar="FILE", help="the games, in the format of the suffix")
    add("--log", action="store_true", help="keep each game's dialogue and stderr in DIR/logs")
    add_force_argument(parser)


def _keywords(text: str, kinds: dict[str, type], needed: list[str]) -> dict[str, Any]:
    """Parse `KEY=VALUE ...`, or bare values in the order of `kinds`."""
    try:
        words = split_words(text.replace(",", " "))
        if not any("=" in word for word in words) and len(words) <= len(kinds):
            words = [f"{key}={word}" for key, word in zip(kinds, words, strict=False)]
        found = {key: kinds[key](it) for key, _, it in (word.partition("=") for word in words)}
        return found | {key: found[key] for key in needed}
    except (KeyError, ValueError):
        form = " ".join(f"{key}=..." if key in needed else f"[{key}=...]" for key in kinds)
        raise argparse.ArgumentTypeError(f"write \"{form}\", not '{brief(text)}'") from None


def _score_rule(text: str) -> ScoreRule:
    rule = ScoreRule(**_keywords(text, dict.fromkeys(ScoreRule._fields, int), ["score"]))
    if min(rule.score, rule.moves - 1, rule.after) < 0:
        raise argparse.ArgumentTypeError("moves must be 1 or more, and no number negative")
    return rule


def _sprt(text: str) -> Sprt:
    kinds: dict[str, type] = dict.fromkeys(Sprt._fields, float)
    kinds["model"] = str
    return Sprt(**_keywords(text, kinds, ["elo0", "elo1"]))


def _share(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = 0
    share = number / 100 if text.endswith("%") or number > 1 else number
    if not 0 < share < 1:
        raise argparse.ArgumentTypeError(f"write a score such as 60% or 0.6, not '{brief(text)}'")
    return share


def _settings(given: argparse.Namespace) -> MatchSettings:
    return MatchSettings(
        given.game,
        [parse_engine_config(engine_words(given.each) + engine_words(it)) for it in given.engine],
        gauntlet=given.gauntlet,
        seed=given.seed,
        openings=given.openings,
        opening_plies=given.opening_plies,
        in_order=given.in_order,
        adjudication=Adjudication(given.max_plies, given.win, given.draw),
        sprt=given.sprt,
        until_clear=given.until_clear,
    )


def run(given: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Keep a plug-in's prints out of the result on stdout.
    with _as_usage_error(InputError), contextlib.redirect_stdout(sys.stderr):
        match = Match(_settings(given), given.games)
        folder = MatchFolder(match, given.out, given.export, given.log, given.force)
    plot = plot_path(given, inputs_of(match))  # after the folder is made, since it may lie there
    with _as_usage_error(LimitError), folder:
        try:
            _play(given, match, folder)
        except KeyboardInterrupt:
            print("anyply: interrupted; the same command resumes the match", file=sys.stderr)
        try:
            folder.write_records()
        finally:
            print(json.dumps(report.summary(match)) if given.json else report.describe(match))
    if plot and (match.standings.games or not plot.exists()):
        curves = list(_curves(match))
        save_plot(plot, {"Elo, with its 95% interval": curves}, match.game.spec, "games")
    return 0 if match.is_finished else 130


@contextlib.contextmanager
def _as_usage_error(kind: type[InputError]) -> Iterator[None]:
    try:
        yield
    except OutputRefusedError as error:
        raise UsageError(f"{error}; write elsewhere, or give --force to replace it") from None
    except kind as error:
        raise UsageError(str(error)) from None


def _play(given: argparse.Namespace, match: Match, folder: MatchFolder) -> None:
    # Without a terminal, progress lines begin after a minute; an SPRT's begin at once.
    progress = Progress(match.game.name, match.total, first_line_after=0 if given.sprt else 60)

    def show_progress() -> None:
        if progress.is_due:
            progress.update(match.standings.games, report.status(match))

    # Isolated, so that Ctrl-C need not wait for a search.
    with open_workers(given.concurrency, given.cluster, isolated=True) as workers, progress:
        folder.play(workers, show_progress, progress.say)


def _curves(match: Match) -> Iterator[Curve]:
    engines = match.engines
    for player, engine in enumerate(engines[:1] if len(engines) == 2 else engines):
        points = match.standings.history(player)
        lows, highs = ([it.elo_bounds[end] for it in points.values()] for end in (0, 1))
        yield Curve(engine.name, list(points), [it.elo for it in points.values()], (lows, highs))
