"""Compile the search now, so that the first game does not wait for it.

example:
  anyply warm othello tictactoe
"""

import argparse
import sys
import time

from ..base.errors import InputError
from ..games.registry import built_in_games
from ..search.player import Player
from .arguments import UsageError, add_engine_arguments, engine_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="GAME", help="default: every built-in game")
    add_engine_arguments(parser)


def run(given: argparse.Namespace) -> int:
    options, warnings = engine_options(given), list[str]()
    games = [*given.games, *filter(None, [options.get("Game")])] or built_in_games()
    try:
        players = [Player(options | {"Game": game}, warnings.append) for game in games]
    except InputError as error:
        raise UsageError(str(error)) from None
    for game, player in zip(games, players, strict=True):
        began = time.monotonic()
        if not player.prepare(0):
            print(f"compiling {game} ...", end=" ", file=sys.stderr, flush=True)
            player.prepare()
            print(f"{time.monotonic() - began:.1f} s", file=sys.stderr)
    for warning in warnings:
        print(f"anyply: {warning}", file=sys.stderr)
    return 1 if warnings else 0
