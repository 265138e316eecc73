"""What is compared when a match is resumed: its settings, and digests of its files.

The keys are stored, and shown in messages, so their spelling must not change.
"""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from .. import __version__
from ..base.arguments import flag_of
from ..base.files import open_binary, user_path
from ..evaluators.digest import values_digest
from ..evaluators.registry import load_evaluator, shipped_path
from ..games.game import AnyGame
from ..games.trials import rules_digest
from ..parallel.portable import PortableSpec
from ..protocol.client import default_protocol
from ..search.options import NO_FILE
from .engine_config import DEFAULT_TIMEOUT, EngineConfig
from .match import Match
from .worker import evaluator_of

_Items = Iterator[tuple[str, object]]


def settings_of(match: Match) -> dict[str, str]:
    """Unset settings are left out, so that a later version can add new ones."""
    items: dict[str, object] = {
        "--game": match.game.spec,
        "the number of engines": len(match.engines),
    }
    for name, value in match.settings.terms().items():
        if value is not False:
            items[flag_of(name)] = tuple(value) if isinstance(value, tuple) else value
    for number, engine in enumerate(match.engines, 1):
        items |= {
            f"engine {number}'s {key}": it for key, it in _engine_settings(engine, match.game)
        }
    return {name: str(value) for name, value in items.items() if value is not None}


def name_key(player: int) -> str:
    """The setting that holds the name of the engine at this index."""
    return f"engine {player + 1}'s name"


def _engine_settings(engine: EngineConfig, game: AnyGame) -> _Items:
    yield "name", engine.name
    yield from engine.keywords().items()
    if engine.command:
        yield "cmd", " ".join(engine.command)
        yield "proto", engine.protocol or default_protocol(game)
        yield "timeout", f"{engine.timeout or DEFAULT_TIMEOUT:g}"


def files_of(match: Match) -> dict[str, str]:
    """A digest of each file that affects the games."""
    found = {}
    if digest := PortableSpec.of(match.settings.game).digest:
        found["the game's file"] = digest
    if digest := rules_digest(match.game):
        found["the game (its values, or a file that it reads)"] = digest
    if book := match.settings.openings_file:
        found[f"the openings file {book}"] = _digest(book)
    for number, engine in enumerate(match.engines, 1):
        files = _external_files(engine) if engine.command else _internal_files(engine, match.game)
        found |= {f"engine {number}'s {name}": str(digest) for name, digest in files}
    return found


def is_built_in(key: str) -> bool:
    """Whether a key of `files_of` changes when anyply is upgraded, which is only a warning."""
    return key.partition("'s ")[2].startswith(("version of anyply", "shipped weights"))


def inputs_of(match: Match) -> list[str]:
    """The paths of the user's files that the match reads."""
    paths = [PortableSpec.of(match.settings.game).path, match.settings.openings_file]
    for engine in match.engines:
        if engine.command:
            paths += [engine.find_command()[0], *(path for _, path in _named_files(engine))]
        else:
            paths += [evaluator_of(engine, match.game).path, _book_of(engine)]
    return list(filter(None, paths))


def _external_files(engine: EngineConfig) -> _Items:
    yield f"executable {engine.command[0]}", _digest(engine.find_command()[0])
    yield from ((f"file {name}", _digest(path)) for name, path in _named_files(engine))


def _named_files(engine: EngineConfig) -> Iterator[tuple[str, str]]:
    """The name and path of each file that an argument or option names: a script, or weights."""
    for word in *engine.command[1:], *engine.options.values():
        for name in dict.fromkeys([word, word.rpartition("=")[2]]):
            if os.path.isfile(path := os.path.join(engine.folder or "", name)):
                yield name, path


def _internal_files(engine: EngineConfig, game: AnyGame) -> _Items:
    yield "version of anyply", __version__
    evaluator = evaluator_of(engine, game)
    spec = engine.options.get("Evaluator", "auto")
    shipped = shipped_path(game, game.default_evaluator if spec.lower() == "auto" else spec.lower())
    if engine.evaluator is not None:
        yield f"evaluator {engine.options['Evaluator']}", evaluator.digest
    elif evaluator.files:
        yield f"file {spec}", evaluator.digest
    elif os.path.isfile(shipped):
        yield f"shipped weights {shipped.name}", _digest(shipped)
    is_code = engine.evaluator is not None or evaluator.path.lower().endswith(".py")
    if is_code and (digest := values_digest(load_evaluator(evaluator.spec, game), game)):
        yield "evaluator (its values, or a file that it reads)", digest
    if book := _book_of(engine):
        yield f"book {book}", _digest(book)


def _book_of(engine: EngineConfig) -> str:
    book = engine.options.get("Book", NO_FILE)
    return "" if book == NO_FILE else book


def _digest(path: str | Path) -> str:
    if not user_path(path).is_file():  # a pipe cannot be read twice
        return ""
    with open_binary(user_path(path)) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:20]
