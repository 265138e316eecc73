"""What is compared when a match or a tuning is resumed: its settings, and digests of its files.

The keys are stored, and shown in messages, so their spelling must not change.
"""

import dataclasses
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ... import __version__
from ...base.arguments import argument, flag_of
from ...base.errors import InputError
from ...base.files import open_binary, user_path
from ...base.settings import changed_terms
from ...evaluators.digest import code_digest, is_older_form, values_digest
from ...evaluators.registry import default_evaluator, load_evaluator, shipped_path
from ...games.checks.trials import rules_digest
from ...games.game import AnyGame
from ...search.agent import PATIENCE, AgentSource, agent_label, load_agent
from ...search.options import NO_FILE
from ..parallel.portable import PortableSpec
from .engine_config import EngineConfig, with_names
from .match import Match
from .schedule import LineUp
from .settings import RefereeSettings
from .store import ENGINE_COUNT, LINE_UPS, MatchTerms, give_another_out
from .worker import agent_of, evaluator_of

_Items = Iterator[tuple[str, object]]
_VALUES = "(its values, or a file that it reads)"
_BUILT_IN = ("version of anyply", "shipped weights")


def resume(match: Match, stored: MatchTerms, last_id: int, folder: Path) -> tuple[MatchTerms, bool]:
    """Refuse other terms, but for added engines. `last_id` is that of the last stored game.

    Returns the terms to store, and whether anyply has been upgraded.
    """
    # An engine that has not played yet may still be changed, as after a mistyped option.
    played = stored.schedule.as_played(last_id)
    earlier = played.earlier
    if len(match.engines) > played.engines:
        earlier = played.line_ups_after(last_id)
    _line_up(match, stored, played.engines, earlier)
    now = match_terms(match)
    compared_engines = min(played.engines, len(match.engines))

    def is_compared(key: str) -> bool:
        if number := re.match(r"engine (\d+)'s ", key):
            return int(number[1]) <= compared_engines
        if key == "--gauntlet":
            return played.engines > 2
        return key not in (ENGINE_COUNT, LINE_UPS)

    def compared(terms: MatchTerms, engines: int) -> MatchTerms:
        settings, files = ({k: v for k, v in part.items() if is_compared(k)} for part in terms)
        return MatchTerms({ENGINE_COUNT: str(engines)} | settings, files)

    kept, is_upgraded = check_terms(
        compared(stored, played.engines), compared(now, compared_engines), f"the match in {folder}"
    )
    added = {name: digest for name, digest in now.files.items() if not is_compared(name)}
    return MatchTerms(now.settings, kept | added), is_upgraded


def _line_up(match: Match, stored: MatchTerms, count: int, earlier: Sequence[LineUp]) -> None:
    """The `count` stored engines keep their places, and their names if the user gives none."""
    configs = match.settings.configs
    order = _stored_order(match, stored, count) or list(range(len(configs)))
    names = stored.names[:count]
    engines = []
    for place, given in enumerate(order):
        name = names[place] if place < count else match.engines[given].name
        if place >= count and name in names:
            name = ""  # it gets another
        engines.append(dataclasses.replace(configs[given], name=configs[given].name or name))
    match.line_up(with_names(engines), earlier, first=order.index(0))


def _stored_order(match: Match, stored: MatchTerms, count: int) -> list[int] | None:
    """The places of the stored engines among the user's, and then of the new ones.

    None if one is missing, or if the order would change what the match means.
    """
    left = {at: _keys_of(it, match.game) for at, it in enumerate(match.settings.configs)}
    order = []
    for player in range(count):
        keys = stored.keys_of(player)
        fitting = [at for at, own in left.items() if keys == {"name": keys["name"]} | own]
        if not fitting:
            return None
        order.append(fitting[0])
        del left[fitting[0]]
    first_matters = match.settings.gauntlet or len(match.engines) == 2
    return None if first_matters and order[0] != 0 else [*order, *left]


def check_terms(stored: MatchTerms, now: MatchTerms, work: str) -> tuple[dict[str, str], bool]:
    """Refuse other terms. Returns the digests to keep, and whether anyply has been upgraded."""
    # A file that has appeared since is ignored: it is an engine's output, such as its log.
    changed = [name for name, digest in stored.files.items() if digest != now.files.get(name)]
    users_files = [name for name in changed if not name.partition("'s ")[2].startswith(_BUILT_IN)]
    # From now on the store is held to the digests that it lacks, or has in an older form.
    renewed = [name for name in changed if is_older_form(stored.files[name], now.files.get(name))]
    users_files = [name for name in users_files if name not in renewed]
    renewed += [name for name in now.files if name.endswith(_VALUES) and name not in stored.files]
    changes = changed_terms(stored.settings, now.settings, _spelt)
    changes = changes or [f"{name} has changed" for name in users_files]
    if changes:
        cause = f"cannot resume {work}: {'; '.join(changes)}"
        raise InputError(f"{cause}. Undo that, or {give_another_out()}")
    return stored.files | {name: now.files[name] for name in renewed}, bool(changed)


def _spelt(setting: str) -> str:
    """Settings are stored under the names of their flags."""
    return argument(setting[2:].replace("-", "_")) if setting.startswith("--") else setting


def match_terms(match: Match) -> MatchTerms:
    engines = {f"engine {number}": engine for number, engine in enumerate(match.engines, 1)}
    terms = terms_of(match.settings, engines)
    terms.settings[ENGINE_COUNT] = str(len(engines))
    if earlier := match.board.schedule.earlier:
        terms.settings[LINE_UPS] = json.dumps(earlier)
    return terms


def terms_of(settings: RefereeSettings, engines: Mapping[str, EngineConfig]) -> MatchTerms:
    """`engines` are by what messages call them.

    Unset settings are left out, so that a later version can add new ones.
    """
    game = settings.loaded_game
    items = {"--game": game.spec}
    for name, value in settings.terms().items():
        if value is not False and value is not None:
            items[flag_of(name)] = str(tuple(value) if isinstance(value, tuple) else value)
    for label, engine in engines.items():
        items |= {f"{label}'s {key}": value for key, value in _keys_of(engine, game).items()}
    return MatchTerms(items, _files_of(settings, engines))


def _keys_of(engine: EngineConfig, game: AnyGame) -> dict[str, str]:
    keys = ({"name": engine.name} if engine.name else {}) | engine.keywords()
    if engine.command:
        keys["cmd"] = " ".join(engine.command)
        keys["proto"] = engine.protocol or game.default_protocol
    if engine.command or engine.agent:
        keys["timeout"] = f"{engine.timeout or PATIENCE:g}"
    return keys


def _files_of(settings: RefereeSettings, engines: Mapping[str, EngineConfig]) -> dict[str, str]:
    """A digest of each file that affects the games."""
    found, game = {}, settings.loaded_game
    if digest := PortableSpec.of(settings.game).digest:
        found["the game's file"] = digest
    if digest := rules_digest(game):
        found[f"the game {_VALUES}"] = digest
    if book := settings.openings_file:
        found[f"the openings file {book}"] = _digest(book)
    for label, engine in engines.items():
        if engine.agent:
            files = _agent_files(engine.agent)
        elif engine.command:
            files = _external_files(engine)
        else:
            files = _internal_files(engine, game)
        found |= {f"{label}'s {name}": str(digest) for name, digest in files}
    return found


def inputs_of(settings: RefereeSettings, engines: Sequence[EngineConfig]) -> list[str]:
    """The paths of the user's files that their games read."""
    paths = [PortableSpec.of(settings.game).path, settings.openings_file]
    for engine in engines:
        if engine.command:
            paths += [engine.find_command()[0], *(path for _, path in _named_files(engine))]
        elif engine.agent:
            paths.append(agent_of(engine).path)
        else:
            paths += [evaluator_of(engine, settings.loaded_game).path, _book_of(engine)]
    return list(filter(None, paths))


def _agent_files(agent: AgentSource) -> _Items:
    digest = code_digest(load_agent(agent), PortableSpec.of(agent).digest)
    yield f"agent {agent_label(agent)} {_VALUES}", digest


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
    shipped = shipped_path(
        game, default_evaluator(game) if spec.lower() == "auto" else spec.lower()
    )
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
