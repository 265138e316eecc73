"""Arguments that several commands share."""

import argparse
from typing import Any

from ..base.errors import UsageError, usage_errors
from ..games.registry import built_in_games
from ..search.options import OPTIONS, find_option


def help_parts(docstring: str | None, listing: str = "") -> dict[str, Any]:
    """Keywords for a parser, which put the docstring's example below the flags and `listing`."""
    description, mark, example = (docstring or "").partition("\nexample")
    return {
        "description": description,
        "epilog": listing + mark.lstrip() + example,
        "formatter_class": argparse.RawDescriptionHelpFormatter,
    }


def add_game_argument(parser: argparse.ArgumentParser, required: bool = False) -> None:
    parser.add_argument(
        "--game",
        required=required,
        help=f"{', '.join(built_in_games())} or FILE.py; with parameters: draughts:variant=english",
    )


def add_force_argument(parser: argparse.ArgumentParser) -> None:
    """For a command that writes, which must call `claim_output` for each of its outputs."""
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace even an input, a read-only file, or a file of another kind",
    )


def add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_argument(parser)
    parser.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"one of {', '.join(option.name for option in OPTIONS)}; may be repeated",
    )


def engine_options(args: argparse.Namespace) -> dict[str, str]:
    """What `add_engine_arguments` read, under the options' canonical names."""
    options = {"Game": args.game} if args.game else {}
    for setting in args.option:
        name, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"--option takes NAME=VALUE, not '{setting}'")
        with usage_errors():
            option = find_option(name)
            options[option.name] = option.normalise(value)
    return options
