"""The flags `--game`, `--option` and `--agent`, for the engine and the commands that run one."""

from collections.abc import Mapping, Sequence

from ..base.arguments import wrong_value
from ..base.errors import UsageError
from ..base.settings import ANYTHING, Kind, Settings, setting
from ..games.registry import GameSource, built_in_games
from .options import OPTIONS, find_option

GAME_HELP = f"{', '.join(built_in_games())} or FILE.py; with parameters: draughts:variant=english"


def _by_canonical_name(name: str, options: object) -> dict[str, object]:
    if not isinstance(options, Mapping):
        raise wrong_value(name, "a dict, such as {'Hash': 64}", options)
    return {find_option(key).name: value for key, value in options.items()}


def _parse_options(words: Sequence[str]) -> dict[str, str]:
    options = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise UsageError(f"--option takes NAME=VALUE, not '{word}'")
        options[name] = find_option(name).normalise(value)
    return options


class EngineSettings(Settings):
    game: "GameSource | None" = setting(ANYTHING, GAME_HELP, default=None)
    options: Mapping[str, object] | None = setting(
        Kind(_by_canonical_name, {"action": "append", "metavar": "NAME=VALUE"}, _parse_options),
        f"one of {', '.join(option.name for option in OPTIONS)}; may be repeated",
        default=None,
    )

    def player_options(self) -> dict[str, object]:
        game = {"Game": self.game} if self.game else {}
        return {**(self.options or {}), **game}

    def option_texts(self) -> dict[str, str]:
        """For settings that came from flags."""
        return {name: str(value) for name, value in self.player_options().items()}


class AgentSettings(EngineSettings):
    """For an engine that plays."""

    agent: str | None = setting(
        ANYTHING, "let its choose_move(state) play", default=None, metavar="FILE.py"
    )

    def player_options(self) -> dict[str, object]:
        return super().player_options() | ({"Agent": self.agent} if self.agent else {})
