"""Who plays: what one `--engine` says."""

import dataclasses
import itertools
import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import InputError, brief, whole_number
from ..base.files import user_path
from ..search.limits import Limits
from ..search.options import find_option

_LIMIT_KEYS = ("depth", "nodes", "movetime", "tc", "timemargin", "timeout")
_KEYS = ("name", "cmd", "arg", "dir", "proto", *_LIMIT_KEYS)
_NUMBER = r"(?:[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)"
_TIME_CONTROL = re.compile(
    rf"(?:([1-9][0-9]{{0,5}})/)?(?:([0-9]{{1,6}}):)?({_NUMBER})(?:\+({_NUMBER}))?"
)
# A move time is a request that many engines round up; a clock is a rule.
_CLOCK_MARGIN, _MOVETIME_MARGIN = 0.1, 2.0
DEFAULT_TIMEOUT = 60


@dataclass(frozen=True, kw_only=True)
class EngineConfig:
    """With no `command`, it is our own engine. Times are seconds."""

    name: str = ""
    command: tuple[str, ...] = ()
    folder: str | None = None
    protocol: str | None = None
    limits: Limits = field(default_factory=Limits)
    options: Mapping[str, str] = field(default_factory=dict)
    margin: float | None = None  # how late a move may come
    timeout: float | None = None  # for a move of an outside engine that has no limit of time

    def time_allowed(self, limits: Limits) -> float:
        """After how long a move loses the game."""
        allowed = [
            seconds + (usual if self.margin is None else self.margin)
            for seconds, usual in (
                (limits.clock, _CLOCK_MARGIN),
                (limits.movetime, _MOVETIME_MARGIN),
            )
            if seconds is not None
        ]
        timeout = self.timeout or DEFAULT_TIMEOUT
        return min(allowed, default=timeout if self.command else float("inf"))

    def keywords(self) -> dict[str, str]:
        """What is set, but for its name and command, as `--engine` would give it."""
        limits = self.limits
        moves = f"{limits.moves_to_go}/" if limits.moves_to_go else ""
        tc = None if limits.clock is None else f"{moves}{limits.clock:g}+{limits.increment:g}"
        found = {
            "depth": limits.depth,
            "nodes": limits.nodes,
            "movetime": None if limits.movetime is None else f"{1000 * limits.movetime:g}",
            "tc": tc,
            "timemargin": None if self.margin is None else f"{1000 * self.margin:g}",
            **{f"option.{name}": value for name, value in self.options.items()},
            "dir": self.folder,
            "proto": self.protocol if self.command else None,
        }
        return {key: str(value) for key, value in found.items() if value is not None}

    def find_command(self) -> list[str]:
        """With the program's full path on this machine."""
        if self.folder and not os.path.isdir(self.folder):
            raise InputError(f"dir={brief(self.folder, 200)} is no folder")
        program = str(user_path(self.command[0]))
        written = program if self.command[0].startswith("~") else self.command[0]
        in_folder = self.folder and shutil.which(str(Path(self.folder, program).absolute()))
        # Debian keeps its engines in a folder that is often not on PATH.
        found = in_folder or shutil.which(written) or shutil.which(written, path="/usr/games")
        if not found:
            if os.path.isfile(program):
                raise InputError(f"cannot run {program}: make it executable, and give its path")
            raise InputError(f"cannot find the program {brief(self.command[0], 200)}")
        return [os.path.abspath(found), *self.command[1:]]


def split_words(text: str) -> list[str]:
    """At spaces outside quotes. Backslashes are kept, for Windows' paths."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    lexer.whitespace = "".join(filter(str.isspace, set(text)))  # pasted text has no-break spaces
    try:
        return list(lexer)
    except ValueError:
        raise InputError(f"a quote is not closed in: {brief(text, 200)}") from None


def engine_words(arguments: Sequence[str]) -> list[str]:
    """The KEY=VALUE words in what follows `--engine` on a command line.

    One argument holds all the words. Several are a word each, as in Cute Chess, so that a value
    may hold spaces and quotes; but one of them that is a list of words is still split.
    """
    if len(arguments) == 1:
        return split_words(arguments[0])
    words = []
    for argument in arguments:
        try:
            parts = _join_option_names(split_words(argument))
        except InputError:
            parts = [argument]
        words += parts if len(parts) > 1 and all(map(_has_known_key, parts)) else [argument]
    return words


def _has_known_key(word: str) -> bool:
    return word.startswith(("option.", *(f"{key}=" for key in _KEYS)))


def _join_option_names(words: Sequence[str]) -> list[str]:
    """An option's name runs on to the equals sign, as in `option.Skill Level=3`."""
    joined: list[str] = []
    for word in words:
        is_open = joined and joined[-1].lower().startswith("option.") and "=" not in joined[-1]
        if is_open and not _has_known_key(word):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def _stray_word(words: Sequence[str], index: int) -> InputError:
    cause = f"'{brief(words[index])}' is not KEY=VALUE"
    if not index or _has_known_key(words[index]):
        return InputError(f"{cause}; write, for example, cmd=stockfish or option.Ponder=true")
    key, _, value = words[index - 1].partition("=")
    rest = itertools.takewhile(lambda word: not _has_known_key(word), words[index:])
    quoted = brief(f"{key}='{' '.join([value, *rest])}'", 200)
    return InputError(f'{cause}; put quotes round a value\'s spaces: --engine "{quoted}"')


def parse_engine_config(text: str | Sequence[str]) -> EngineConfig:
    """From `KEY=VALUE ...`, or those words. Of a repeated key the last counts, except for `arg`."""
    words = _join_option_names(split_words(text) if isinstance(text, str) else text)
    given: dict[str, str] = {}
    options: dict[str, str] = {}
    arguments = []
    for index, word in enumerate(words):
        key, equals, value = word.partition("=")
        if re.search("[\0\r\n]", word):
            raise InputError(f"'{brief(word)}' holds a line break")
        if not equals:
            raise _stray_word(words, index)
        if key.lower().startswith("option."):
            options[key.partition(".")[2]] = value
        elif key.lower() not in _KEYS:
            raise InputError(f"unknown key '{brief(key)}'; use {', '.join(_KEYS)} or option.NAME")
        else:
            given[key.lower()] = value
            arguments += [value] * (key.lower() == "arg")
    command = _split_command(given["cmd"]) if "cmd" in given else []
    if not command:
        if stray := [key for key in ("arg", "dir") if key in given]:
            raise InputError(f"{stray[0]}= is for an outside engine, so it needs cmd=")
        options = _own_options(options)
    return EngineConfig(
        name=given.get("name", "").strip(),
        command=(*command, *arguments),
        folder=str(user_path(given["dir"])) if "dir" in given else None,
        protocol=given["proto"].lower() if "proto" in given else None,
        limits=_limits(given),
        options=options,
        margin=_number(given, "timemargin", 1000),
        timeout=_number(given, "timeout", 1),
    )


def _split_command(text: str) -> list[str]:
    words = [text] if os.path.isfile(text) else split_words(text)
    if not any(words[:1]):
        raise InputError("cmd= is empty; leave it out to play anyply itself")
    return words


def _own_options(options: Mapping[str, str]) -> dict[str, str]:
    found = {
        find_option(name).name: find_option(name).normalise(it) for name, it in options.items()
    }
    if "Game" in found:
        raise InputError("option.Game is the same for all engines; give it as --game")
    return found


def _number(given: Mapping[str, str], key: str, per_second: int) -> float | None:
    if key in given and not re.fullmatch(_NUMBER, given[key]):
        unit = "seconds" if per_second == 1 else "milliseconds"
        raise InputError(f"{key} must be a number of {unit}, not '{brief(given[key])}'")
    return float(given[key]) / per_second if key in given else None


def _limits(given: Mapping[str, str]) -> Limits:
    counts = {key: whole_number(given[key], key) for key in ("depth", "nodes") if key in given}
    if negative := [key for key, count in counts.items() if count < 0]:
        raise InputError(f"{negative[0]} must not be negative")
    limits = Limits(
        depth=counts.get("depth"),
        nodes=counts.get("nodes"),
        movetime=_number(given, "movetime", 1000),
    )
    if given.get("tc", "inf") == "inf":
        return limits
    found = _TIME_CONTROL.fullmatch(given["tc"])
    if not found:
        raise InputError(f"write tc in seconds, as 10+0.1 or 40/60, not '{brief(given['tc'])}'")
    moves, minutes, seconds, increment = found.groups("0")
    clock = 60 * int(minutes) + float(seconds)
    if not clock + float(increment):
        raise InputError("tc leaves no time at all")
    return dataclasses.replace(
        limits,
        clock=clock or float(increment),  # or the first move would have no time
        increment=float(increment),
        moves_to_go=int(moves) or None,
    )


def with_names(engines: Sequence[EngineConfig]) -> list[EngineConfig]:
    """Each with a name of its own. By default that is the program's, with what sets it apart."""
    taken = [engine.name for engine in engines if engine.name]
    if repeated := [name for name in taken if taken.count(name) > 1]:
        raise InputError(f"two engines have name={brief(repeated[0])}; give each its own")
    named = []
    for number, engine in enumerate(engines, 1):
        name = engine.name or _default_name(engine, engines)
        while not engine.name and name in taken:
            name += f"-{number}"
        taken.append(name)
        named.append(dataclasses.replace(engine, name=name))
    return named


def _program(engine: EngineConfig) -> str:
    return Path(engine.command[0]).stem if engine.command else "anyply"


def _default_name(engine: EngineConfig, engines: Sequence[EngineConfig]) -> str:
    program = _program(engine)
    namesakes = [other for other in engines if not other.name and _program(other) == program]
    if engine.command and any(other.command != engine.command for other in namesakes):
        program = " ".join(engine.command)
    differences = [
        f"{key.removeprefix('option.')}={value}"
        for key, value in engine.keywords().items()
        if any(other.keywords().get(key) != value for other in namesakes)
    ]
    return " ".join([program, *differences])
