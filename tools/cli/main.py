"""anyply: a board-game engine that reads commands on stdin and answers on stdout.

example:
  printf 'position startpos moves f5 d6\\ngo movetime 1000\\n' | anyply --game othello
"""

import argparse
import contextlib
import importlib
import inspect
import io
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ... import __version__
from ...base.arguments import from_command_line
from ...base.errors import InputError, UsageError, usage_errors
from ...base.settings import add_flags, from_flags
from ...games.registry import built_in_games, split_spec
from ...search.settings import AgentSettings

SUBCOMMANDS = {
    "play": "play in the terminal",
    "board": "play and review games in the browser",
    "match": "let engines play each other, and say which is stronger",
    "ratings": "put the players of matches and game records on one scale",
    "tune": "find the best values of an engine's parameters",
    "bench": "count the nodes of fixed searches, and time them",
    "selfplay": "play games to train on, and keep them",
    "train": "train an evaluator",
    "book": "make an opening book",
    "tables": "solve endgame tables",
    "analyse": "find the mistakes in a game",
    "replay": "check game records, or convert them",
    "check": "test your own game or evaluator",
    "playtest": "find out whether a game is fair, decisive and deep",
    "warm": "compile ahead of time",
}
_ALIASES = {"analyze": "analyse", "version": "--version"}
_WITH_POSITIONALS = (
    "analyse",
    "replay",
    "check",
    "warm",
    "ratings",
)  # elsewhere a bare word may be a game

Serve = Callable[[str | None, dict[str, str]], int]


def run(arguments: Sequence[str], protocols: list[str], serve: Serve, game: str | None) -> int:
    """Exit code 0 is success, 1 a failure, and 2 wrong usage. `game` is a subcommand's default."""
    arguments = _normalised(arguments)
    try:
        if arguments[0] in SUBCOMMANDS:
            code = _run_subcommand(arguments[0], arguments[1:], game)
            sys.stdout.flush()
            return code
        return _run_engine(arguments, protocols, serve)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would fail again
        return 1
    except (InputError, OSError) as error:
        print(f"anyply: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        if os.environ.get("ANYPLY_TRACEBACK"):
            raise
        from ...jit.faults import describe_exception

        print(f"anyply: error: {describe_exception(error)}", file=sys.stderr)
        print("Set ANYPLY_TRACEBACK=1 to see where.", file=sys.stderr)
        return 1


def _normalised(arguments: Sequence[str]) -> list[str]:
    """Rewrite shorthand, such as `help match` or `play chess`, for the parsers."""
    if arguments[0] == "help":
        arguments = [*(word for word in arguments[1:] if word != "help"), "--help"]
    words = [_ALIASES.get(arguments[0], arguments[0]), *arguments[1:]]
    if words[0] in _WITH_POSITIONALS or any(word.partition("=")[0] == "--game" for word in words):
        return words
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        is_value = before.startswith("-") and "=" not in before
        if not is_value and _names_a_game(word):
            return _normalised([*words[:index], *words[index + 1 :], "--game", word])
    return words


def _names_a_game(word: str) -> bool:
    name = split_spec(word)[0]
    return name in built_in_games() or (name.lower().endswith(".py") and "=" not in name)


def _run_subcommand(name: str, arguments: Sequence[str], game: str | None) -> int:
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a record's names may not fit the locale
    if game and not any(word.partition("=")[0] == "--game" for word in arguments):
        arguments = [*arguments, "--game", game]
    flags = _subcommand_parser(name).parse_args(arguments)
    with from_command_line(shlex.join(["anyply", name, *arguments])):
        with contextlib.redirect_stdout(sys.stderr):  # a plug-in may print as it loads
            settings = from_flags(flags.settings_class, flags)
        return flags.run(settings) or 0


def _subcommand_parser(name: str) -> argparse.ArgumentParser:
    module = importlib.import_module(f".{name}", __package__)
    parser = argparse.ArgumentParser(f"anyply {name}", **_help_parts(module.__doc__))
    settings_class = inspect.get_annotations(module.run)["settings"]
    parser.set_defaults(run=module.run, settings_class=settings_class)
    if not hasattr(module, "KINDS"):
        add_flags(parser, settings_class)
        return parser
    kinds = parser.add_subparsers(required=True, metavar="KIND")
    for kind, settings_class in module.KINDS.items():
        parts = _help_parts(inspect.getdoc(settings_class))
        subparser = kinds.add_parser(kind, help=parts["description"].partition("\n")[0], **parts)
        subparser.set_defaults(settings_class=settings_class)
        add_flags(subparser, settings_class)
    return parser


def _help_parts(docstring: str | None, listing: str = "") -> dict[str, Any]:
    """Keywords for a parser, which put the docstring's example below the flags and `listing`."""
    description, mark, example = (docstring or "").partition("\nexample")
    return {
        "description": description,
        "epilog": listing + mark.lstrip() + example,
        "formatter_class": argparse.RawDescriptionHelpFormatter,
    }


def _run_engine(arguments: Sequence[str], protocols: list[str], serve: Serve) -> int:
    rows = "".join(f"  {name:9} {summary}\n" for name, summary in SUBCOMMANDS.items())
    listing = f"subcommands, each with its own --help:\n{rows}\n"
    parser = argparse.ArgumentParser("anyply", **_help_parts(__doc__, listing))
    parser.add_argument("word", nargs="?", metavar="SUBCOMMAND", help=argparse.SUPPRESS)
    add_flags(parser, AgentSettings)
    parser.add_argument("--protocol", choices=protocols, help="default: the first command decides")
    parser.add_argument("--version", action="version", version=f"anyply {__version__}")
    args = parser.parse_args(arguments)
    if args.word not in (None, *protocols):
        parser.error(_unknown_word_message(args.word, protocols))
    with usage_errors():
        return serve(args.protocol or args.word, from_flags(AgentSettings, args).option_texts())


def _unknown_word_message(word: str, protocols: list[str]) -> str:
    import difflib

    if word in SUBCOMMANDS:
        return f"'{word}' must come first"
    known = [*SUBCOMMANDS, *built_in_games(), *protocols]
    guesses = difflib.get_close_matches(word.lower(), known, 1)
    remedy = f"did you mean {guesses[0]}?" if guesses else f"use one of {', '.join(known)}"
    return f"'{word}' is no subcommand, game or protocol; {remedy}"
