"""The command loop that all protocols share.

One thread reads lines, one runs the commands in order, and a search runs on a third. A command's
`Role` says what it does if it arrives during a search.
"""

import contextlib
import enum
import importlib
import math
import queue
import re
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from ..base.errors import InputError, brief
from ..search.control import Control
from ..search.limits import Limits
from ..search.options import OPTIONS, find_option
from .console import MAX_LINE, Received

if TYPE_CHECKING:
    from ..games.state import Replayer, State
    from ..search.player import Player
    from ..search.search import Report

_SECONDS_TO_COMPILE = 8.0  # at a ready check; controllers give up after ten
_BURST_SECONDS = 0.05  # lines this close together count as sent at once, as by a script
# Each protocol's first commands, so that a server can say that it speaks another.
_HANDSHAKES = {
    "UCI": "uci",
    "UGI": "ugi",
    "Hub": "hub",
    "NBoard": "nboard",
    "GTP": "protocol_version|list_commands|name|boardsize",
    "XBoard": "xboard",
}

Handler = TypeVar("Handler", bound=Callable[[Any, str], str | None])


class Role(enum.Enum):
    """What a command does when it arrives during a search."""

    QUEUED = enum.auto()  # waits for the search to end
    SEARCH = enum.auto()  # waits too, and starts the search that a later CONTROL or STOP means
    QUERY = enum.auto()  # changes nothing, so it is answered at once
    CONTROL = enum.auto()  # runs during its search, as `ponderhit` does
    STOP = enum.auto()  # runs during its search, and ends it
    INTERRUPT = enum.auto()  # ends the search, and runs after its answer
    QUIT = enum.auto()  # ends the search, unless that is bounded and was sent with this line


_ENDS_SEARCH = (Role.STOP, Role.INTERRUPT, Role.QUIT)


class Command(NamedTuple):
    run: Callable[[Any, str], str | None]
    role: Role = Role.QUEUED


def command(*names: str, role: Role = Role.QUEUED) -> Callable[[Handler], Handler]:
    """Marks a server's method as a command. It gets the rest of the line."""

    def mark(handler: Handler) -> Handler:
        vars(handler)["commands"] = dict.fromkeys(names, Command(handler, role))
        return handler

    return mark


def names_game(spec: str, name: str) -> bool:
    """For a built-in game. The registry is too slow to import during a handshake."""
    return spec.partition(":")[0].strip().lower() == name


@dataclass(eq=False)
class Request:
    line: Received
    name: str
    arguments: str
    role: Role
    started: float = math.inf
    is_cancelled: bool = False  # a search that was stopped before its turn came


class SearchTask(NamedTuple):
    request: Request
    control: Control
    is_infinite: bool
    stops_on_input: bool  # it ends as soon as any command or a lone blank line arrives

    @property
    def waits_for_stop(self) -> bool:
        return self.is_infinite or self.control.pondering


class Server(ABC):
    title: ClassVar[str]  # the protocol's name
    default_game: ClassVar[str] = find_option("Game").default
    other_games: ClassVar[tuple[str, ...]] = ()  # that a handshake may choose instead
    role_of_unknown: ClassVar[Role] = Role.QUERY
    ignores_unknown: ClassVar[bool] = False
    unknown_command: ClassVar[str] = "unknown command '{}'"
    has_controller = True  # False while it may be a person, who sends no handshake

    def __init__(self, write: Callable[[str], None], options: Mapping[str, str]) -> None:
        """`options` are the command line's, under their proper names."""
        self.write = write
        self.startup_options = dict(options)
        self.commands: dict[str, Command] = {}
        for scope in reversed(type(self).__mro__):
            for member in vars(scope).values():
                self.commands |= getattr(member, "commands", {})
        self.commands.setdefault("quit", Command(lambda *_: None, Role.QUIT))
        self.task: SearchTask | None = None
        self.request: Request  # the command that is running
        self._queue: deque[Request] = deque()
        self._last_search: Request | None = None
        self._idle_since = 0.0
        self._input_ended = self._has_quit = False
        self._events: queue.SimpleQueue[list[Received] | SearchTask | None] = queue.SimpleQueue()

    @cached_property
    def player(self) -> "Player":
        """Created on first use, since its imports would delay the handshake."""
        return self.new_player(self.default_game)

    @cached_property
    def replayer(self) -> "Replayer":
        from ..games.state import Replayer

        return Replayer()

    def new_player(self, game: str) -> "Player":
        """A player for `game`, unless the command line names another."""
        from ..search.player import Player

        return Player({"Game": game} | self.startup_options, self.notify)

    @property
    def has_player(self) -> bool:
        return "player" in vars(self)

    @property
    def option_values(self) -> dict[str, str]:
        """The value of each option, without creating the player."""
        if self.has_player:
            return self.player.options
        defaults = {option.name: option.default for option in OPTIONS}
        return defaults | {"Game": self.default_game} | self.startup_options

    def import_player(self) -> None:
        """Do the slow imports while the controller reads the handshake, before any clock runs."""
        importlib.import_module("..search.player", __package__)

    def send(self, *lines: str) -> None:
        self.write("".join(line + "\n" for line in lines))

    def split(self, text: str) -> tuple[str, str] | None:
        """A line's command and its arguments, or None for a comment."""
        name, *rest = text.split(maxsplit=1)
        return None if name.startswith("#") else (name.lower(), "".join(rest))

    @abstractmethod
    def notify(self, message: str) -> None:
        """Send a message for the user that answers no command."""

    @abstractmethod
    def report_error(self, request: Request, message: str) -> None:
        """Report a failed command, and send any reply that the controller still waits for."""

    def role_of(self, name: str) -> Role:
        return self.commands[name].role if name in self.commands else self.role_of_unknown

    def execute(self, request: Request) -> str | None:
        if known := self.commands.get(request.name):
            return known.run(self, request.arguments)
        for title, pattern in _HANDSHAKES.items():
            if opening := re.match(rf"(?:\d+\s+)?({pattern})(?!\S)", request.line.text, re.I):
                raise InputError(
                    f"unknown command '{opening[1]}'; that is {title}, and this engine is speaking"
                    f" {self.title}, as its command line or first command chose"
                )
        if not self.ignores_unknown or "\ufffd" in request.line.text:  # bad UTF-8 is reported
            raise InputError(self.unknown_command.format(brief(request.name)))
        return None

    def start_search(
        self,
        work: Callable[[Control], None],
        *,
        infinite: bool = False,
        pondering: bool = False,
        stops_on_input: bool = False,
    ) -> None:
        """Run `work` in the background. It writes its own answer; an error is reported for it."""
        request = self.request
        control = Control(pondering, began=max(request.line.arrival, self._idle_since))
        task = self.task = SearchTask(request, control, infinite or stops_on_input, stops_on_input)
        if request.is_cancelled:
            control.stop()

        def run() -> None:
            with self.reporting_errors(request):
                work(control)
            self._events.put(task)

        threading.Thread(target=run, name="search", daemon=True).start()

    def send_no_move(self, line: str, infinite: bool, pondering: bool) -> None:
        """End a search that has no move to give, but no sooner than one that had."""
        if self.task or not (infinite or pondering):  # a search that failed has waited already
            self.send(line)
            return

        def wait(control: Control) -> None:
            control.finish(infinite)
            self.send(line)

        self.start_search(wait, infinite=infinite, pondering=pondering)

    def get_ready(self) -> None:
        """Wait a while for the compiler. The wait is not charged to a queued search."""
        if not self.task:
            self.player.prepare(_SECONDS_TO_COMPILE)
            self._idle_since = time.monotonic()

    def think(
        self,
        state: "State",
        limits: Limits,
        control: Control,
        on_report: Callable[["Report"], None] | None = None,
        lines: int | None = None,
        full_strength: bool = False,
    ) -> "Report":
        """Search. On a clock, it waits for the compiler for a twentieth of the time at most."""
        player = self.player
        if not self.has_controller:
            control.restart_clock()  # start-up is not charged to a person's move time
        elif limits.clock is not None and not control.pondering and not player.prepare(0):
            player.prepare(limits.clock / 20, control)
            limits = replace(limits, clock=limits.clock - control.elapsed)
            control.restart_clock()
        is_timed = limits.clock is not None or limits.movetime is not None or limits.infinite
        return player.think(
            state,
            limits,
            control=control,
            on_report=on_report,
            clock_is_running=self.has_controller and is_timed,
            lines=lines,
            full_strength=full_strength,
        )

    def serve(self, batches: Iterator[list[Received]]) -> None:
        """Answer commands until `quit` or the end of input."""

        def listen() -> None:
            for batch in batches:
                self._events.put(batch)
            self._events.put(None)

        threading.Thread(target=listen, name="input", daemon=True).start()
        while not (self._has_quit or (self._input_ended and not self.task and not self._queue)):
            event = self._events.get()
            if event is None:
                self._input_ended = True
            elif isinstance(event, SearchTask):
                self.task, self._idle_since = None, time.monotonic()
            elif not event and self.task and self.task.stops_on_input:
                self.task.control.stop()
            else:
                for line in event:
                    self._receive(line)
            self._run_queued()

    def _receive(self, line: Received) -> None:
        if (parts := self.split(line.text)) is None:
            return
        request = Request(line, *parts, self.role_of(parts[0]))
        if request.role == Role.SEARCH:
            self._last_search = request
        elif request.role in _ENDS_SEARCH and self._came_after_search(line):
            # The sender wants it now, so cancel the running search and all queued ones.
            for earlier in self._queue:
                earlier.is_cancelled = True
            if self.task:
                self.task.control.stop()
        self._queue.append(request)

    def _came_after_search(self, line: Received) -> bool:
        if (search := self._last_search) is None:
            return False
        return line.arrival > min(search.line.arrival + _BURST_SECONDS, search.started)

    def _run_queued(self) -> None:
        while self._queue and not self.task and not self._has_quit:
            self._run(self._queue.popleft())
        if task := self.task:
            self._run_during(task)

    def _run_during(self, task: SearchTask) -> None:
        """Run the commands that need not wait for `task`, and stop it if it would block them."""
        if task.stops_on_input:
            if self._queue or self._input_ended:
                task.control.stop()
            return
        deferred: list[Request] = []
        is_for_task = True
        while self._queue:
            request = self._queue.popleft()
            role, is_stopped = request.role, task.control.stopped
            is_endless = task.waits_for_stop and not is_stopped
            controls = role in (Role.CONTROL, Role.STOP) and is_for_task
            # After a stop, a query waits, so that its answer follows the search's.
            if controls or (role == Role.QUERY and (is_endless or not (deferred or is_stopped))):
                self._run(request)
                continue
            deferred.append(request)
            is_for_task = is_for_task and role != Role.SEARCH
            if (role == Role.INTERRUPT and is_for_task) or (is_endless and role in _ENDS_SEARCH):
                task.control.stop()
            if not is_for_task and not is_endless:
                break
        self._queue.extendleft(reversed(deferred))
        if self._input_ended and task.waits_for_stop:
            task.control.stop()

    def _run(self, request: Request) -> None:
        self.request, request.started = request, time.monotonic()
        with self.reporting_errors(request):
            if request.line.is_too_long:
                raise InputError(f"the line is longer than {MAX_LINE >> 20} MB")
            self.execute(request)
        if request.role == Role.STOP and self.task:
            self.task.control.stop()
        self._has_quit = request.role == Role.QUIT

    @contextlib.contextmanager
    def reporting_errors(self, request: Request) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            hint = " (the line is not valid UTF-8)" if "\ufffd" in request.line.text else ""
            self.report_error(request, " ".join(str(error).splitlines()) + hint)
        except Exception as error:  # a bug of ours or a plug-in's must not end the engine
            from ..jit.faults import describe_exception  # it needs numpy, unlike a handshake

            self.report_error(request, " ".join(describe_exception(error).splitlines()))
