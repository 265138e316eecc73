"""Compile the search now, so that the first game does not wait for it.

example:
  anyply warm othello tictactoe
"""

import argparse
import sys
import time

from ..base.errors import usage_errors
from ..games.registry import built_in_games
from ..search.player import Player
from .arguments import add_engine_arguments, engine_options
from .progress import notify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="GAME", help="default: every built-in game")
    add_engine_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options, warnings = engine_options(args), list[str]()
    games = [*args.games, *filter(None, [options.get("Game")])] or built_in_games()
    with usage_errors():
        players = [Player(options | {"Game": game}, warnings.append) for game in games]
    for game, player in zip(games, players, strict=True):
        started = time.monotonic()
        if not player.prepare(0):
            print(f"compiling {game} ...", end=" ", file=sys.stderr, flush=True)
            player.prepare()
            print(f"{time.monotonic() - started:.1f} s", file=sys.stderr)
    for warning in warnings:
        notify(warning)
    return 1 if warnings else 0
