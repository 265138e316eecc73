"""Play, watch and review any game in the browser. It listens on this machine only.

With no --game, the page begins by asking for the game and the players. Your games are kept in the
browser, so they are still there after a reload or a restart.

examples:
  anyply board
  anyply board --game examples/connect_four.py --level 6 --side second
"""

import argparse
import importlib.util

from ..base.errors import InputError, UsageError
from .opponent import add_opponent_arguments, game_setup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_opponent_arguments(parser)
    parser.add_argument("--port", type=int, help="default: 8642, or the next free one; 0 is any")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> int:
    if not 0 <= (args.port or 0) <= 65535:
        raise UsageError(f"--port must be from 0 to 65535, not {args.port}")
    if importlib.util.find_spec("aiohttp") is None:
        raise InputError("the board needs aiohttp: pip install 'anyply[board]'")
    from ..web.menu import Menu
    from ..web.server import serve

    menu = Menu(game_setup(args), args.side, args.fen, args.movetime, asks_first=args.game is None)
    serve(menu, args.port, opens_browser=not args.no_browser)
    return 0
