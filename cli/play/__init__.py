"""Play any game in the terminal, against the engine or another person.

At the prompt, type a move, or hint, undo, save, level N, resign, rematch, help or quit.

examples:
  anyply play --game draughts --side black --level 3
  anyply play --game bachet:stones=21,take=3 --evaluator matchbox-hard
"""

import argparse
import contextlib
import sys

from ...base.errors import InputError
from ...games.state import State
from ...search.limits import Limits
from ...search.player import Player
from ...training.matchbox_opponents import evaluator_spec
from ..arguments import UsageError
from .opponent import add_opponent_arguments, opponent_options, people_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_opponent_arguments(parser)
    parser.add_argument("--no-colour", "--no-color", action="store_true", help="plain text")


def run(given: argparse.Namespace) -> int:
    from rich.console import Console

    from .session import Session

    options, game = opponent_options(given)
    try:
        start = State.start(game, given.fen)
        people = people_of(given.side, game)
        options["Evaluator"] = evaluator_spec(options["Evaluator"], game)
        player = Player(options, lambda message: print(f"anyply: {message}", file=sys.stderr))
    except InputError as error:
        raise UsageError(str(error)) from None
    player.prepare(0)  # the compiler works while the person thinks

    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 - it gives `input` line editing and a history
    console = Console(soft_wrap=True)
    if given.no_colour or console.no_color or not console.encoding.startswith("utf"):
        console = Console(soft_wrap=True, color_system=None)
    session = Session(player, start, people, Limits(movetime=given.movetime / 1000), console)
    session.greet()
    session.run()
    return 0
