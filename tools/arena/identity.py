"""What is compared when a match is resumed: its settings, and digests of its files.

The keys are stored, and shown in messages, so their spelling must not change.
"""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from ... import __version__
from ...base.arguments import argument, flag_of
from ...base.errors import InputError
from ...base.files import open_binary, user_path
from ...base.settings import changed_terms
from ...evaluators.digest import is_older_form, values_digest
from ...evaluators.registry import load_evaluator, shipped_path
from ...games.checks.trials import rules_digest
from ...games.game import AnyGame
from ...search.options import NO_FILE
from ..parallel.portable import PortableSpec
from .engine_config import DEFAULT_TIMEOUT, EngineConfig
from .match import Match
from .store import MatchTerms, give_another_out
from .worker import evaluator_of

_Items = Iterator[tuple[str, object]]
_VALUES = "(its values, or a file that it reads)"
_BUILT_IN = ("version of anyply", "shipped weights")


def resume(match: Match, stored: MatchTerms, now: MatchTerms, folder: Path) -> bool:
    """Refuse other terms. Returns whether anyply has been upgraded, which is only a warning."""
    settings = dict(now.settings)
    for player, engine in enumerate(match.settings.configs):
        key = f"engine {player + 1}'s name"
        if not engine.name and key in stored.settings:  # it keeps the one in the stored games
            match.rename(player, stored.settings[key])
            settings[key] = stored.settings[key]
    # A file that has appeared since is ignored: it is an engine's output, such as its log.
    changed = [name for name, digest in stored.files.items() if digest != now.files.get(name)]
    users_files = [name for name in changed if not name.partition("'s ")[2].startswith(_BUILT_IN)]
    # From now on the store is held to the digests that it lacks, or has in an older form.
    renewed = [name for name in changed if is_older_form(stored.files[name], now.files.get(name))]
    users_files = [name for name in users_files if name not in renewed]
    renewed += [name for name in now.files if name.endswith(_VALUES) and name not in stored.files]
    stored.files.update({name: now.files[name] for name in renewed})
    changes = changed_terms(stored.settings, settings, _spelt)
    changes = changes or [f"{name} has changed" for name in users_files]
    if changes:
        cause = f"cannot resume the match in {folder}: {'; '.join(changes)}"
        raise InputError(f"{cause}. Undo that, or {give_another_out()}")
    return bool(changed)


def _spelt(setting: str) -> str:
    """Settings are stored under the names of their flags."""
    return argument(setting[2:].replace("-", "_")) if setting.startswith("--") else setting


def terms_of(match: Match) -> MatchTerms:
    """Unset settings are left out, so that a later version can add new ones."""
    items: dict[str, object] = {
        "--game": match.game.spec,
        "the number of engines": len(match.engines),
    }
    for name, value in match.settings.terms().items():
        if value is not False:
            items[flag_of(name)] = tuple(value) if isinstance(value, tuple) else value
    for number, engine in enumerate(match.engines, 1):
        keys = {"name": engine.name, **engine.keywords()}
        if engine.command:
            keys["cmd"] = " ".join(engine.command)
            keys["proto"] = engine.protocol or match.game.default_protocol
            keys["timeout"] = f"{engine.timeout or DEFAULT_TIMEOUT:g}"
        items |= {f"engine {number}'s {key}": value for key, value in keys.items()}
    settings = {name: str(value) for name, value in items.items() if value is not None}
    return MatchTerms(settings, _files_of(match))


def _files_of(match: Match) -> dict[str, str]:
    """A digest of each file that affects the games."""
    found = {}
    if digest := PortableSpec.of(match.settings.game).digest:
        found["the game's file"] = digest
    if digest := rules_digest(match.game):
        found[f"the game {_VALUES}"] = digest
    if book := match.settings.openings_file:
        found[f"the openings file {book}"] = _digest(book)
    for number, engine in enumerate(match.engines, 1):
        files = _external_files(engine) if engine.command else _internal_files(engine, match.game)
        found |= {f"engine {number}'s {name}": str(digest) for name, digest in files}
    return found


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
    if digest := values_digest(load_evaluator(evaluator.spec, game), game):
        yield f"evaluator {_VALUES}", digest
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
