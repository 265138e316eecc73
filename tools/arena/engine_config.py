"""One engine's settings in a match, from KEY=VALUE words in Cute Chess's syntax, or a dict."""

import dataclasses
import itertools
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from ...base.arguments import argument, is_command_line, wrong_value
from ...base.errors import InputError, brief, whole_number
from ...base.files import user_path
from ...base.settings import Kind
from ...evaluators.python import is_function
from ...evaluators.registry import EvaluatorSource, evaluator_label
from ...games.plugins import function_of_state
from ...games.registry import GameSource
from ...games.state import State
from ...jit.callbacks import UsersFunction
from ...search.agent import PATIENCE, agent_label, load_agent
from ...search.limits import Limits
from ...search.options import NO_FILE, find_option

# Many engines overrun a move time, so its margin is wider than a clock's.
_CLOCK_MARGIN, _MOVETIME_MARGIN = 0.1, 2.0

EngineKeys: TypeAlias = str | Sequence[str] | Mapping[str, object] | Callable[[State], object]

_LIMIT_KEYS = ("depth", "nodes", "movetime", "st", "tc", "timemargin", "timeout")
_PROGRAM_KEYS = ("cmd", "arg", "dir", "initstr", "proto")
_KEYS = ("name", "agent", *_PROGRAM_KEYS, "ponder", "restart", *_LIMIT_KEYS)
_SWITCHES = {"true": True, "on": True, "false": False, "off": False}
_NUMBER = r"(?:[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)"
_TIME_CONTROL = re.compile(
    rf"(?:([1-9][0-9]{{0,5}})/)?(?:([0-9]{{1,6}}):)?({_NUMBER})(?:\+({_NUMBER}))?"
)


@dataclass(frozen=True, kw_only=True)
class EngineConfig:
    """With no `command` or `agent`, it is our own engine. Times are seconds."""

    name: str = ""
    agent: str | UsersFunction | None = None  # a file, or the function itself
    command: tuple[str, ...] = ()
    folder: str | None = None
    first_lines: tuple[str, ...] = ()  # sent before the handshake
    protocol: str | None = None
    limits: Limits = field(default_factory=Limits)
    options: Mapping[str, str] = field(default_factory=dict)
    evaluator: EvaluatorSource | None = None  # an object, for which `options` has only a label
    ponders: bool = False
    restarts: bool = False  # after each game
    margin: float | None = None  # how late a move may come
    timeout: float | None = None  # for a move of an agent or outside engine with no limit of time

    def time_allowed(self, limits: Limits) -> float:
        """The seconds after which a move loses on time."""
        allowed = []
        for seconds, margin in (limits.clock, _CLOCK_MARGIN), (limits.movetime, _MOVETIME_MARGIN):
            if seconds is not None:
                allowed.append(seconds + (margin if self.margin is None else self.margin))
        timeout = self.timeout or PATIENCE
        return min(allowed, default=timeout if self.command or self.agent else float("inf"))

    def keywords(self) -> dict[str, str]:
        """The settings other than name and command, as `--engine` spells them."""
        limits = self.limits
        moves = f"{limits.moves_to_go}/" if limits.moves_to_go else ""
        tc = None if limits.clock is None else f"{moves}{limits.clock:g}+{limits.increment:g}"
        found = {
            "agent": self.agent and agent_label(self.agent),
            "depth": limits.depth,
            "nodes": limits.nodes,
            "movetime": None if limits.movetime is None else f"{1000 * limits.movetime:g}",
            "tc": tc,
            "timemargin": None if self.margin is None else f"{1000 * self.margin:g}",
            **{f"option.{name}": value for name, value in self.options.items()},
            "ponder": "true" if self.ponders else None,
            "restart": "on" if self.restarts else None,
            "dir": self.folder,
            "initstr": "\\n".join(self.first_lines) or None,
            "proto": self.protocol if self.command else None,
        }
        return {key: str(value) for key, value in found.items() if value is not None}

    def with_options(self, options: Mapping[str, str]) -> "EngineConfig":
        """These come last, so they win over another spelling of the same name."""
        options = options if self.command else _internal_options(options)
        others = {name: value for name, value in self.options.items() if name not in options}
        return dataclasses.replace(self, options={**others, **options})

    def player_options(self, game: GameSource) -> dict[str, object]:
        """For our own engine."""
        evaluator = {} if self.evaluator is None else {"Evaluator": self.evaluator}
        return {**self.options, **evaluator, "Game": game}

    def find_command(self) -> list[str]:
        """The command, with the program's full path on this machine."""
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


def with_names(engines: Sequence[EngineConfig]) -> list[EngineConfig]:
    """Give each unnamed engine a unique name: its program's, and the settings that differ."""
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
    if engine.agent:
        return Path(agent_label(engine.agent)).stem
    return Path(engine.command[0]).stem if engine.command else "anyply"


def _default_name(engine: EngineConfig, engines: Sequence[EngineConfig]) -> str:
    program = _program(engine)
    same_program = [other for other in engines if not other.name and _program(other) == program]
    if engine.command and any(other.command != engine.command for other in same_program):
        program = " ".join(engine.command)
    differences = [
        f"{key.removeprefix('option.')}={value}"
        for key, value in engine.keywords().items()
        if any(other.keywords().get(key) != value for other in same_program)
    ]
    return " ".join([program, *differences])


def split_words(text: str) -> list[str]:
    """Split at spaces outside quotes. Backslashes are kept, for Windows paths."""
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
    for text in arguments:
        try:
            parts = _join_option_names(split_words(text))
        except InputError:
            parts = [text]
        words += parts if len(parts) > 1 and all(map(_has_known_key, parts)) else [text]
    return words


ENGINE_KEYS = Kind(flag={"nargs": "+", "metavar": "KEYS"}, from_flag=engine_words)


def _has_known_key(word: str) -> bool:
    return word == "ponder" or word.startswith(("option.", *(f"{key}=" for key in _KEYS)))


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


def _missing_key_error(words: Sequence[str], index: int) -> InputError:
    cause = f"'{brief(words[index])}' is not KEY=VALUE"
    if not index or _has_known_key(words[index]):
        return InputError(f"{cause}; write, for example, cmd=stockfish or option.Ponder=true")
    key, _, value = words[index - 1].partition("=")
    rest = itertools.takewhile(lambda word: not _has_known_key(word), words[index:])
    flag = "--engine " if is_command_line() else ""
    quoted = brief(f"{key}='{' '.join([value, *rest])}'", 200)
    return InputError(f'{cause}; put quotes round a value\'s spaces: {flag}"{quoted}"')


def _pairs(keys: EngineKeys) -> Iterator[tuple[str, Any]]:
    if callable(keys):
        yield "agent", keys
        return
    if isinstance(keys, Mapping):
        yield from ((str(key), value) for key, value in keys.items() if value is not None)
        return
    if not isinstance(keys, Sequence) or not all(isinstance(word, str) for word in keys):
        raise wrong_value(
            "engines", 'text such as "depth=3", a dict or a function, for each engine', keys
        )
    words = _join_option_names(split_words(keys) if isinstance(keys, str) else keys)
    for index, word in enumerate(words):
        key, equals, value = ("ponder=true" if word == "ponder" else word).partition("=")
        if not equals:
            raise _missing_key_error(words, index)
        yield key, value


def _text_of(key: str, value: object) -> str:
    if key.lower() == "cmd" and isinstance(value, list | tuple):
        value = shlex.join(map(str, value))
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if re.search("[\0\r\n]", key + text):
        raise InputError(f"'{brief(f'{key}={text}')}' holds a line break")
    return text


def parse_engine_config(*sources: EngineKeys) -> EngineConfig:
    """From `KEY=VALUE ...`, its words or a dict. `arg` and `initstr` add up; else the last wins."""
    given: dict[str, str] = {}
    options: dict[str, str] = {}
    first_lines: list[str] = []
    arguments, evaluator = [], None
    agent: str | UsersFunction | None = None
    for key, value in itertools.chain.from_iterable(map(_pairs, sources)):
        if key.lower() == "agent":
            agent = os.fspath(value) if isinstance(value, str | os.PathLike) else load_agent(value)
            value = agent_label(agent)
        if key.lower() == "option.agent" and callable(value):
            raise InputError("give the function as agent, not as option.Agent")
        if key.lower() == "option.evaluator":
            value = function_of_state(value, "an evaluator") if is_function(value) else value
            evaluator = None if isinstance(value, str | os.PathLike) else value
            value = evaluator_label(value)
        text = _text_of(key, value)
        if key.lower().startswith("option."):
            options[key.partition(".")[2]] = text
        elif key.lower() not in _KEYS:
            raise InputError(f"unknown key '{brief(key)}'; use {', '.join(_KEYS)} or option.NAME")
        else:
            given[key.lower()] = text
            if key.lower() == "arg":
                arguments.append(text)
            elif key.lower() == "initstr":
                first_lines += filter(str.strip, text.split("\\n"))
            elif key.lower() in ("st", "movetime"):  # they are one limit
                given.pop("movetime" if key.lower() == "st" else "st", None)
    command = _split_command(given["cmd"]) if "cmd" in given else []
    if command and evaluator is not None:
        raise InputError("an engine with cmd= needs its evaluator as a file; use save_evaluator")
    if command and agent:
        raise InputError("agent= and cmd= each say who plays; give one of them")
    if agent == "":
        raise InputError("agent= is empty; give a .py file that defines choose_move(state)")
    if not command:
        if stray := [key for key in ("arg", "dir", "initstr") if key in given]:
            raise InputError(f"{stray[0]}= is for an outside engine, so it needs cmd=")
        options = _internal_options(options)
        if options.get("Agent", NO_FILE) != NO_FILE:
            agent = options.pop("Agent")
    return EngineConfig(
        name=given.get("name", "").strip(),
        agent=agent,
        command=(*command, *arguments),
        folder=str(user_path(given["dir"])) if "dir" in given else None,
        first_lines=tuple(first_lines),
        protocol=given["proto"].lower() if "proto" in given else None,
        limits=_limits(given),
        options=options,
        evaluator=evaluator,
        ponders=_switch(given, "ponder", _SWITCHES),
        restarts=_switch(given, "restart", {"auto": False} | _SWITCHES),
        margin=_number(given, "timemargin", 1000),
        timeout=_number(given, "timeout", 1),
    )


def _split_command(text: str) -> list[str]:
    words = [text] if os.path.isfile(text) else split_words(text)
    if not any(words[:1]):
        raise InputError("cmd= is empty; leave it out to play anyply itself")
    return words


def _internal_options(options: Mapping[str, str]) -> dict[str, str]:
    found = {}
    for name, value in options.items():
        option = find_option(name)
        found[option.name] = option.normalise(value)
    if "Game" in found:
        raise InputError(f"option.Game is the same for all engines; give it as {argument('game')}")
    return found


def _switch(given: Mapping[str, str], key: str, values: Mapping[str, bool]) -> bool:
    text = given.get(key, "off")
    if text.lower() not in values:
        raise InputError(f"{key} must be one of {', '.join(values)}, not '{brief(text)}'")
    return values[text.lower()]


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
        movetime=_number(given, "st", 1) if "st" in given else _number(given, "movetime", 1000),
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
