"""Sets up a game between a person and the engine, for `play` and `board`."""

import random
from typing import NamedTuple

from ...base.errors import InputError, brief
from ...base.results import Listener
from ...games.game import AnyGame
from ...games.registry import load_game
from ...games.state import State
from ...search.player import Player
from ..training.matchbox.opponents import evaluator_spec

DEFAULT_LEVEL = 4


class GameSetup(NamedTuple):
    player: Player
    start: State
    human_sides: set[int]
    evaluator: str  # as the user named it; for a matchbox, the player's option is its file


def set_up_game(
    options: dict[str, str], side: str, fen: str | None, listener: Listener
) -> GameSetup:
    """`side` is the person's, as `--side` takes it."""
    options = {"Game": "othello", "Evaluator": "auto"} | options
    if options["Evaluator"] == "auto" and "Search" not in options:
        # An evaluator or search that was asked for by name plays at full strength.
        options.setdefault("Level", str(DEFAULT_LEVEL))
    game = load_game(options["Game"])
    start, human_sides = _first_state(game, fen), _human_sides(side, game)
    spec = evaluator_spec(options["Evaluator"], game, listener)
    player = Player(options | {"Evaluator": spec}, listener.say)
    player.prepare(0)  # starts the compiler, which works while the person thinks
    return GameSetup(player, start, human_sides, options["Evaluator"])


def _first_state(game: AnyGame, fen: str | None) -> State:
    """Without a `fen`, a game that has many start positions draws one."""
    starts = game.start_fens()
    return State.start(game, random.choice(starts) if starts and fen is None else fen)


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
