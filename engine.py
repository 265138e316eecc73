"""The entry point: it runs a protocol's server, or hands a subcommand to `tools/cli`."""

import gc
import importlib
import itertools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

if __name__ == "__main__" and not __package__:  # run as a file, so relative imports cannot work
    _bootstrap: dict[str, Any] = {"__file__": os.path.join(sys.path.pop(0), "base", "bootstrap.py")}
    with open(_bootstrap["__file__"], "rb") as _source:
        exec(_source.read(), _bootstrap)
    _bootstrap["run"]("anyply.engine")

from .base.errors import InputError
from .protocol.console import Console
from .protocol.server import Server


class Protocol(NamedTuple):
    server: str  # its module under `protocol`, and its class
    first_line: str  # a pattern for the first commands that select it


# The first protocol whose pattern matches is chosen; the last matches anything.
PROTOCOLS = {
    "gtp": Protocol(
        "gtp.server.GtpServer",
        r"(?i)\d+\s|(?!setoption|ucinewgame)\w+_\w|(anyply|gogui|kata|kgs|lz)-"
        r"|(name|version|boardsize|komi|play|genmove|showboard|loadsgf)\b",
    ),
    "hub": Protocol("hub.server.HubServer", r"(?i)(hub|init|pos|level|set-param|new-game)\b"),
    "nboard": Protocol("nboard.server.NBoardServer", r"(?i)(nboard|set|ping|hint)\b"),
    "uci": Protocol("uci.server.UciServer", r""),
}


def main(arguments: Sequence[str] | None = None, game: str | None = None) -> int:
    """`game` is the default of `--game`."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if not arguments:  # as a GUI starts us; skip the argument parser's imports
            return serve(None, {}, game)
        from .tools.cli.main import run

        return run(arguments, list(PROTOCOLS), partial(serve, game=game), game)
    except InputError as error:  # a protocol that is not for this game
        print(f"anyply: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


# The commands anyply-othello and so on, for GUIs that pass no arguments.
othello = partial(main, game="othello")
draughts = partial(main, game="draughts")
checkers = partial(main, game="draughts:variant=english")
chess = partial(main, game="chess")
go = partial(main, game="go")


def serve(protocol: str | None, options: dict[str, str], game: str | None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads slow numpy's import
    gc.set_threshold(5000)  # fewer garbage collections during the imports
    console = Console()
    has_options = bool(options)  # `game` needs no check, whose imports would delay the handshake
    if game:
        options = {"Game": game} | options
    if has_options:
        _check_options([protocol] if protocol else [*reversed(PROTOCOLS)], options)
    batches = console.batches
    if protocol is None:
        first = next((batch for batch in batches if any(line.text[0] != "#" for line in batch)), [])
        command = next((line.text for line in first if line.text[0] != "#"), "")
        protocol = next(
            name for name, known in PROTOCOLS.items() if re.match(known.first_line, command)
        )
        batches = itertools.chain([first], batches)
    try:
        _server_class(protocol)(console.write, options).serve(batches)
    except KeyboardInterrupt:
        os._exit(130)
    os._exit(0)  # without clean-up, since other threads may be in compiled code or a read


def _server_class(protocol: str) -> type[Server]:
    module, _, name = PROTOCOLS[protocol].server.rpartition(".")
    found: type[Server] = getattr(importlib.import_module(f".protocol.{module}", __package__), name)
    return found


def _check_options(protocols: list[str], options: dict[str, str]) -> None:
    """Refuse a bad command line at once, rather than at the first command that needs it."""
    from .search.player import Player

    errors = []
    for game in [options["Game"]] if "Game" in options else _possible_games(protocols):
        try:
            Player({"Game": game} | options)
        except InputError as error:
            errors.append(error)
        else:
            return
    raise errors[0]


def _possible_games(protocols: list[str]) -> Iterator[str]:
    """The games that a handshake may still choose."""
    for protocol in protocols:
        server = _server_class(protocol)
        yield from (server.default_game, *server.other_games)


if __name__ == "__main__":
    sys.exit(main())
