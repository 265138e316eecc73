"""Play, watch and review any game in the browser. It listens on this machine only.

With no --game, the page begins by asking for the game and the players. Your games are kept in the
browser, so they are still there after a reload or a restart.

examples:
  anyply board
  anyply board --game examples/connect_four.py --level 6 --side second
"""

import importlib.util

from ...base.errors import InputError
from ...base.settings import SWITCH, setting, whole_from
from ..playing.opponent import OpponentSettings, set_up_game
from .progress import notify, reported


class BoardSettings(OpponentSettings):
    port: int | None = setting(
        whole_from(0, 65535), "default: 8642, or the next free one; 0 is any", default=None
    )
    no_browser: bool = setting(SWITCH, "only print the address", default=False)


def run(settings: BoardSettings) -> None:
    if importlib.util.find_spec("aiohttp") is None:
        raise InputError("the board needs aiohttp: pip install 'anyply[board]'")
    from ..web.menu import Menu
    from ..web.server import serve

    with reported(settings, on_notice=notify):
        menu = Menu(set_up_game(settings), settings)
    serve(menu, settings.port, opens_browser=not settings.no_browser)
