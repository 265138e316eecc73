"""Arguments that several commands share."""

import argparse

from ..search.settings import GAME_HELP


def add_game_argument(parser: argparse.ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--game", required=required, help=GAME_HELP)


def add_force_argument(parser: argparse.ArgumentParser) -> None:
    """For a command that writes, which must call `claim_output` for each of its outputs."""
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace even an input, a read-only file, or a file of another kind",
    )
