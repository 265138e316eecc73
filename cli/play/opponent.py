"""The choice of an opponent, which `play` and `board` share."""

import argparse
import random

from ...base.errors import InputError, brief
from ...games.game import AnyGame
from ...games.registry import load_game
from ...search.options import find_option
from ..arguments import UsageError, add_engine_arguments, at_least, engine_options

_USUAL_LEVEL = "4"


def add_opponent_arguments(parser: argparse.ArgumentParser) -> None:
    add_engine_arguments(parser)
    parser.add_argument(
        "--side",
        default="first",
        help="yours: first (the default), second, a colour, random, both for two people, or none",
    )
    parser.add_argument(
        "--level", help=f"from 1 to 10, which is full strength; default {_USUAL_LEVEL}"
    )
    parser.add_argument("--evaluator", help="a name, a file, matchbox-easy or matchbox-hard")
    parser.add_argument(
        "--movetime", type=at_least(1), default=1000, metavar="MS", help="at level 10; default 1000"
    )
    parser.add_argument("--fen", metavar="POSITION", help="start from this position")


def opponent_options(given: argparse.Namespace) -> tuple[dict[str, str], AnyGame]:
    """The engine's options, always with Game, Evaluator and Level; and that game."""
    options = {"Game": "othello", "Evaluator": "auto"} | engine_options(given)
    options["Evaluator"] = given.evaluator or options["Evaluator"]
    # Who names an evaluator or a search wants to meet that, and not a weakened form of it.
    is_named = options["Evaluator"] != "auto" or "Search" in options
    level = given.level or options.get("Level", "10" if is_named else _USUAL_LEVEL)
    try:
        options["Level"] = find_option("Level").normalise(level)
        return options, load_game(options["Game"])
    except InputError as error:
        raise UsageError(str(error)) from None


def people_of(side: str, game: AnyGame) -> set[int]:
    """The sides that people play."""
    choices = {
        "first": {0},
        "second": {1},
        **{name.lower(): {index} for index, name in enumerate(game.sides)},
        "random": {random.randrange(2)},
        "both": {0, 1},
        "none": set[int](),
    }
    wanted = {"1": "first", "2": "second"}.get(side, side.lower())
    if wanted not in choices:
        raise InputError(f"--side must be one of {', '.join(choices)}, not '{brief(side)}'")
    return choices[wanted]
