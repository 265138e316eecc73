"""Compile the search now, so that the first game does not wait for it.

example:
  anyply warm othello tictactoe
"""

import sys
import time

from ...base.errors import usage_errors
from ...base.settings import ANYTHING, setting
from ...games.registry import built_in_games
from ...search.player import Player
from ...search.settings import EngineSettings
from .progress import notify


class WarmSettings(EngineSettings):
    games: list[str] = setting(
        ANYTHING, "default: every built-in game", is_bare=True, nargs="*", metavar="GAME"
    )


def run(settings: WarmSettings) -> int:
    options, warnings = settings.option_texts(), list[str]()
    games = [*settings.games, *filter(None, [options.get("Game")])] or built_in_games()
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
