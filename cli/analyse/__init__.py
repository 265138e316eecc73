"""Review the games in a record file: the best move at each turn, and what the played one lost.

Scores are for the side that moves. A mistake is marked ?, and a blunder ??. In a file of
positions, such as EPD, each is searched, and checked against the answer that the file names.

examples:
  anyply analyse game.ggf
  anyply analyse games.pdn --only 3 --depth 12 --out annotated.pdn --plot scores.png
  anyply analyse games.pgn --engine "cmd=stockfish depth=16" --out annotated.pgn
  anyply analyse problems.epd --movetime 2000
"""

import contextlib

from ...analysis.games import Review
from ...analysis.library import AnalysisSettings, reviews
from ...base.errors import InputError
from ...base.plots import Curve, claim_plot, save_plot
from ...base.results import Listener
from ...base.settings import FILE, SWITCH, setting
from ...parallel.settings import Concurrency
from ..progress import ProgressBar, notify
from . import output

_MAX_CURVES = 10


class AnalyseFlags(Concurrency, AnalysisSettings):
    json: bool = setting(SWITCH, "a line of JSON for each move, and no table", default=False)
    plot: str | None = setting(
        FILE, "draw the course of the games (.png, .svg or .pdf)", default=None
    )


SETTINGS = AnalyseFlags


def run(settings: AnalyseFlags) -> int:
    plot = claim_plot(settings.plot, [str(settings.games)], settings.force)
    bar, positions, curves, failures = ProgressBar(), list[Review](), list[Curve](), 0
    settings.listener = Listener(bar.show, notify)
    with contextlib.ExitStack() as stack:
        stack.callback(output.print_positions, positions)  # also after Ctrl-C
        stack.enter_context(bar)
        for review in stack.enter_context(contextlib.closing(reviews(settings))):
            if isinstance(review, Review) and review.position and not settings.json:
                positions.append(review)  # they share one table
                continue
            bar.hide()
            if isinstance(review, InputError):
                failures += 1
                notify(f"error: {review}")
                continue
            (output.print_json if settings.json else output.print_game)(review)
            if review.moves and len(curves) < _MAX_CURVES:
                curves.append(output.curve_of(review))
    if plot and curves:
        save_plot(plot, {"expected score, %": curves}, "The first player's expected score", "ply")
    return 1 if failures else 0
