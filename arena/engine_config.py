"""One engine's settings in a match, and its default name."""

import dataclasses
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import InputError, brief
from ..base.files import user_path
from ..evaluators.registry import EvaluatorSource
from ..games.registry import GameSource
from ..search.limits import Limits

# Many engines overrun a move time, so its margin is wider than a clock's.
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
    evaluator: EvaluatorSource | None = None  # an object, for which `options` has only a label
    ponders: bool = False
    restarts: bool = False  # after each game
    margin: float | None = None  # how late a move may come
    timeout: float | None = None  # for a move of an outside engine that has no limit of time

    def time_allowed(self, limits: Limits) -> float:
        """The seconds after which a move loses on time."""
        allowed = []
        for seconds, margin in (limits.clock, _CLOCK_MARGIN), (limits.movetime, _MOVETIME_MARGIN):
            if seconds is not None:
                allowed.append(seconds + (margin if self.margin is None else self.margin))
        timeout = self.timeout or DEFAULT_TIMEOUT
        return min(allowed, default=timeout if self.command else float("inf"))

    def keywords(self) -> dict[str, str]:
        """The settings other than name and command, as `--engine` spells them."""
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
            "ponder": "true" if self.ponders else None,
            "restart": "on" if self.restarts else None,
            "dir": self.folder,
            "proto": self.protocol if self.command else None,
        }
        return {key: str(value) for key, value in found.items() if value is not None}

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
