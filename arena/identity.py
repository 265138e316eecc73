"""What makes a match the same match: its settings and its files, under names that a user knows."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from .. import __version__
from ..base.files import open_binary, user_path
from ..evaluators.registry import shipped_path
from ..games.game import AnyGame
from ..parallel.portable import Portable
from ..protocol.client import usual_protocol
from .entrant import USUAL_TIMEOUT, Entrant
from .match import Match
from .openings import NONE, RANDOM
from .venue import evaluator_of

Facts = Iterator[tuple[str, object]]


def settings_of(match: Match) -> dict[str, str]:
    """Those that are not set are left out, so that a later version can add to them."""
    terms, rules = match.terms, match.terms.adjudication
    facts: dict[str, object] = {
        "--game": match.game.spec,
        "the number of engines": len(match.entrants),
        "--gauntlet": terms.gauntlet or None,
        "--seed": terms.seed,
        "--openings": terms.openings,
        "--opening-plies": terms.opening_plies,
        "--in-order": terms.in_order or None,
        "--max-plies": rules.max_plies,
        "--win": rules.win and tuple(rules.win),
        "--draw": rules.draw and tuple(rules.draw),
        "--sprt": terms.sprt and tuple(terms.sprt),
        "--until-clear": terms.until_clear,
    }
    for number, entrant in enumerate(match.entrants, 1):
        facts |= {f"engine {number}'s {key}": it for key, it in _keys(entrant, match.game)}
    return {name: str(value) for name, value in facts.items() if value is not None}


def name_key(player: int) -> str:
    """The setting that holds the name of the entrant at this index."""
    return f"engine {player + 1}'s name"


def _keys(entrant: Entrant, game: AnyGame) -> Facts:
    yield "name", entrant.name
    yield from entrant.keywords().items()
    if entrant.command:
        yield "cmd", " ".join(entrant.command)
        yield "proto", entrant.protocol or usual_protocol(game)
        yield "timeout", f"{entrant.timeout or USUAL_TIMEOUT:g}"


def files_of(match: Match) -> dict[str, str]:
    """A digest of each file that bears on the games."""
    found = {}
    if digest := Portable.of(match.terms.game).digest:
        found["the game's file"] = digest
    if match.terms.openings not in (RANDOM, NONE):
        found[f"the openings file {match.terms.openings}"] = _digest(match.terms.openings)
    for number, entrant in enumerate(match.entrants, 1):
        files = _outside_files(entrant) if entrant.command else _own_files(entrant, match.game)
        found |= {f"engine {number}'s {name}": str(digest) for name, digest in files}
    return found


def is_built_in(key: str) -> bool:
    """Whether a key of `files_of` changes with an upgrade of anyply, which nobody can undo."""
    return key.partition("'s ")[2].startswith(("version of anyply", "shipped weights"))


def inputs_of(match: Match) -> list[str]:
    """The paths of the user's files that the match reads."""
    paths = [Portable.of(match.terms.game).path]
    if match.terms.openings not in (RANDOM, NONE):
        paths.append(match.terms.openings)
    for entrant in match.entrants:
        if entrant.command:
            paths += [entrant.find_command()[0], *(path for _, path in _named_files(entrant))]
        else:
            paths.append(evaluator_of(entrant, match.game).path)
    return list(filter(None, paths))


def _outside_files(entrant: Entrant) -> Facts:
    yield f"executable {entrant.command[0]}", _digest(entrant.find_command()[0])
    yield from ((f"file {name}", _digest(path)) for name, path in _named_files(entrant))


def _named_files(entrant: Entrant) -> Iterator[tuple[str, str]]:
    """The name and path of each file that an argument or option names: a script, or weights."""
    for word in *entrant.command[1:], *entrant.options.values():
        for name in dict.fromkeys([word, word.rpartition("=")[2]]):
            if os.path.isfile(path := os.path.join(entrant.folder or "", name)):
                yield name, path


def _own_files(entrant: Entrant, game: AnyGame) -> Facts:
    yield "version of anyply", __version__
    evaluator = evaluator_of(entrant, game)
    spec = evaluator.spec
    shipped = shipped_path(game, game.default_evaluator if spec.lower() == "auto" else spec.lower())
    if evaluator.files:
        yield f"file {spec}", evaluator.digest
    elif os.path.isfile(shipped):
        yield f"shipped weights {shipped.name}", _digest(shipped)


def _digest(path: str | Path) -> str:
    if not user_path(path).is_file():  # a pipe, which is used up
        return ""
    with open_binary(user_path(path)) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:20]
