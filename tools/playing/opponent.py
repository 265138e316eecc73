"""Sets up a game between a person and the engine, for `play` and `board`."""

import random
from typing import NamedTuple

from ...base.errors import InputError, brief, usage_errors
from ...base.settings import ANYTHING, setting, whole_from
from ...games.game import AnyGame, part_of
from ...games.parts.customs import Customs
from ...games.registry import load_game, split_spec
from ...games.state import State
from ...search.options import find_option
from ...search.player import Player
from ...search.settings import AgentSettings
from ..parallel.settings import Reporting
from ..training.matchbox.opponents import evaluator_spec

DEFAULT_LEVEL = 4
_SIDES = "first (the default), second, a colour, random, both for two people, or none"


class OpponentSettings(AgentSettings, Reporting):
    side: str = setting(ANYTHING, f"yours: {_SIDES}", default="first")
    level: str | None = setting(
        ANYTHING, f"from 1 to 10, which is full strength; default {DEFAULT_LEVEL}", default=None
    )
    evaluator: str | None = setting(
        ANYTHING, "a name, a file, matchbox-easy or matchbox-hard", default=None
    )
    movetime: int = setting(whole_from(1), "level 10's", default=1000, metavar="MS")
    fen: str | None = setting(ANYTHING, "start from here", default=None, metavar="POSITION")


class GameSetup(NamedTuple):
    player: Player
    start: State
    human_sides: set[int]
    evaluator: str  # as the user named it; for a matchbox, the player's option is its file


@usage_errors()
def set_up_game(settings: OpponentSettings) -> GameSetup:
    flags = {"Evaluator": settings.evaluator, "Level": settings.level}
    options = {name: find_option(name).default for name in ("Game", "Evaluator")}
    options |= settings.option_texts() | {name: value for name, value in flags.items() if value}
    if options["Evaluator"] == "auto" and not options.keys() & {"Search", "Agent"}:
        # An evaluator, search or agent that was asked for by name plays at full strength.
        options.setdefault("Level", str(DEFAULT_LEVEL))
    options["Game"] = _with_handicap_customs(options["Game"])
    game, fen = load_game(options["Game"]), settings.fen
    if fen is None and (starts := game.start_fens()):
        fen = random.choice(starts)
    start, human_sides = State.start(game, fen), _human_sides(settings.side, game)
    spec = evaluator_spec(options["Evaluator"], game, settings.listener)
    player = Player(options | {"Evaluator": spec}, settings.listener.say)
    player.prepare(0)  # starts the compiler, which works while the person thinks
    return GameSetup(player, start, human_sides, options["Evaluator"])


def _with_handicap_customs(spec: str) -> str:
    """A handicap game gets its customary values, such as Go's half point, unless they are given."""
    customs, (name, given) = part_of(load_game(spec), Customs), split_spec(spec)
    if not customs.has_handicap():
        return spec
    usual = [f"{key}={value}" for key, value in customs.customary_values().items()]
    return f"{name}:{','.join([*usual, given])}"  # of two values, the later counts


def _human_sides(side: str, game: AnyGame) -> set[int]:
    choices = {
        "first": {0},
        "second": {1},
        **{name.lower(): {index} for index, name in enumerate(game.sides)},
        "random": {random.randrange(2)},
        "both": {0, 1},
        "none": set[int](),
    }
    name = {"1": "first", "2": "second"}.get(side, side.lower())
    if name not in choices:
        raise InputError(f"--side must be one of {', '.join(choices)}, not '{brief(side)}'")
    return choices[name]
