"""Drives an external engine. Each protocol's `client.py` has a subclass of `Client`.

A subclass writes the dialogue with `send` and `receive`; deadlines, the log and restarts are
handled here. It raises EngineError to forfeit the game, and InputError to stop the match, as for
a refused option or a position that cannot be sent.
"""

import contextlib
import importlib
import itertools
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple, Self, TypeVar

from ..base.errors import InputError, brief, whole_number
from ..games.game import AnyGame
from ..games.state import State
from ..search.limits import Limits
from ..search.scores import Score
from ..search.search import Report
from .process import EngineMoveError, Log, Process

T = TypeVar("T")

SECONDS_TO_GET_READY = 60.0
_SECONDS_TO_STOP = 10
_CLIENTS = {  # each value of `proto`, with its module under `protocol` and its class
    "gtp": "gtp.client.GtpClient",
    "hub": "hub.client.HubClient",
    "nboard": "nboard.client.NBoardClient",
    "uci": "uci.client.UciClient",
    "ugi": "uci.client.UgiClient",
}


class LimitError(InputError):
    """The engine cannot play under these limits."""


class MoveRequest(NamedTuple):
    """A request for a move. The referee plays forced passes itself: they are in the history."""

    state: State
    limits: Limits  # `clock` is what the mover has left
    opponent: Limits
    is_analysis: bool = False  # so a score and a line are wanted, even where that costs time

    def line(self, move: int, texts: Sequence[str]) -> tuple[int, ...]:
        """The move, and as much of its line as is legal, with the forced passes put in."""
        if not self.is_analysis:
            return (move,)
        last = self.state
        with contextlib.suppress(InputError):
            for text in texts:
                last = last.after([text])
        line = tuple(it.last_move for it in last.since(self.state))
        return line if line[:1] == (move,) else (move,)


class Finding(NamedTuple):
    """What an engine found, whether it is our own or an outside one."""

    moves: tuple[int, ...]  # its move, and the line that it expects; with none, it resigns
    score: Score | None = None  # for the mover
    depth: int = 0  # 0 if it is not known, like `nodes`
    nodes: int = 0
    is_exact: bool = False
    ponder: int | None = None  # the reply that it expects, if it is to ponder
    pv: Sequence[str] = ()  # an outside engine's last principal variation, unchecked
    lead: float | None = None  # the mover's, in points, from our own net

    @classmethod
    def of(cls, report: Report) -> Self:
        line, is_exact = report.line, report.is_exact
        return cls(line.moves, line.score, report.depth, report.nodes, is_exact, lead=line.lead)


class DeclaredOption(NamedTuple):
    """An option as an engine offers it. Most engines ignore a wrong value in silence."""

    name: str
    is_number: bool = False
    least: str = ""  # as the engine wrote it, if it did
    most: str = ""
    choices: Sequence[str] = ()

    def checked(self, value: str) -> str:
        """In the engine's spelling."""
        what = f"the engine's option {self.name}"
        if self.is_number:
            number = whole_number(value.strip(), what)
            if number < _bound(self.least, -math.inf) or number > _bound(self.most, math.inf):
                allowed = f"from {self.least or 'any'} to {self.most or 'any'}"
                raise InputError(f"{what} must be {brief(allowed)}, not {number}")
            return str(number)
        fitting = [it for it in self.choices if it.lower() == value.strip().lower()]
        if self.choices and not fitting:
            known = brief(", ".join(self.choices), 400)
            raise InputError(f"{what} must be one of {known}, not '{brief(value)}'")
        return fitting[0] if fitting and value not in fitting else value


def _bound(text: str, default: float) -> float:
    try:
        return int(text)
    except ValueError:
        return default


class Client(ABC):
    may_search_forever: ClassVar[bool] = False  # when it is asked for a move with no limit

    def __init__(
        self,
        command: Sequence[str],
        game: AnyGame,
        options: Mapping[str, str] | None = None,
        *,
        folder: str | None = None,
        log: Log | None = None,
        ponders: bool = False,
        first_lines: Sequence[str] = (),
    ) -> None:
        """The process is not started until `start` or `new_game`. It gets `first_lines` at once."""
        self.command, self.game, self.options = list(command), game, dict(options or {})
        self.name = ""  # what the engine calls itself, once it has said so
        self.known_plies = 0  # of this game, that the engine has been sent
        self.ponders, self._folder, self._log = ponders, folder, log
        self._first_lines = first_lines
        self._process: Process | None = None
        self._deadline = 0.0

    # To be implemented for each protocol.

    @classmethod  # noqa: B027 - a protocol may have nothing to refuse
    def check(cls, game: AnyGame) -> None:
        """Raise InputError if the protocol cannot carry this game."""

    @abstractmethod
    def handshake(self) -> None:
        """Do the handshake with a new process, send it `options`, and reset any cached state."""

    @abstractmethod
    def send_options(self, options: Mapping[str, str]) -> None:
        """Send new values to an engine that is between games."""

    def send_first_line(self, line: str) -> None:
        self.send(line)

    def check_limits(self, limits: Limits) -> str | None:
        """Raise LimitError if the engine cannot use `limits`; return a warning if only in part."""
        return None

    @abstractmethod
    def start_game(self, state: State, limits: Limits) -> None:
        """Start a game that goes on from `state`, and return once the engine is ready."""

    @abstractmethod
    def request_move(self, request: MoveRequest) -> Finding:
        """Send the moves that the engine has not seen, and ask for its move. This is timed."""

    # Helpers for subclasses.

    def send(self, *lines: str) -> None:
        assert self._process
        self._process.send(*lines)

    def receive(self) -> str:
        """The next line, stripped; it may be blank. Raises EngineError on a crash or time-out."""
        assert self._process
        return self._process.receive(self._deadline)

    def receive_until(self, *first_words: str) -> list[str]:
        """The lines up to and including the first that begins with one of these words."""
        lines = [self.receive()]
        while (lines[-1].split(maxsplit=1) or [""])[0] not in first_words:
            del lines[:-10_000]
            lines.append(self.receive())
        return lines

    def unsent_moves(self, state: State) -> list[tuple[State, int]]:
        """Each with the state in which it was played. From now on they count as sent."""
        moves, after = [], state
        while after.previous and after.plies > self.known_plies:
            moves.append((after.previous, after.last_move))
            after = after.previous
        self.known_plies = state.plies
        return moves[::-1]

    @staticmethod
    def legal_move(state: State, text: str) -> int:
        try:
            return state.parse_move(text)
        except InputError:
            raise EngineMoveError(f"played the illegal move '{brief(text)}'") from None

    # Called by the referee. Any error ends the process, and `new_game` starts another.

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def start(self, limits: Limits) -> str | None:
        """Start the engine unless it runs. Returns the warning of `check_limits`."""
        if self._process is None:
            self._process = Process(self.command, self._folder, self._log, self.ponders)
            self._with_deadline(SECONDS_TO_GET_READY, self._begin_dialogue)
        return self._with_deadline(SECONDS_TO_GET_READY, lambda: self.check_limits(limits))

    def _begin_dialogue(self) -> None:
        for line in self._first_lines:
            self.send_first_line(line)
        self.handshake()

    def change_options(self, options: Mapping[str, str]) -> None:
        """Between games. An engine that is not running gets them when it starts."""
        self.options |= options
        if self.is_running:
            self._with_deadline(SECONDS_TO_GET_READY, lambda: self.send_options(options))

    def new_game(self, state: State, limits: Limits) -> None:
        self.start(limits)
        self.known_plies = 0
        self._with_deadline(SECONDS_TO_GET_READY, lambda: self.start_game(state, limits))

    def think(self, request: MoveRequest, seconds: float) -> Finding:
        return self._with_deadline(seconds, lambda: self.request_move(request))

    def close(self, gracefully: bool = True) -> None:
        process, self._process = self._process, None
        if process:
            process.end(gracefully)

    def _with_deadline(self, seconds: float, dialogue: Callable[[], T]) -> T:
        self._deadline = time.monotonic() + seconds
        try:
            return dialogue()
        except BaseException:
            self.close(gracefully=False)
            raise


class PonderingClient(Client):
    """For UCI and Hub: the engine declares its options, gets the whole game before each search,
    and may think on the opponent's time."""

    may_search_forever = True
    ponder_hit_command: ClassVar[str]
    reply_word: ClassVar[str]  # begins the line that has the move

    offered: Sequence[DeclaredOption] = ()  # in the handshake
    takes_unlisted_options = False  # or refuses them itself
    _pondered: State | None = None
    _moves: tuple[str, ...] = ()  # as they were last sent

    @abstractmethod
    def send_request(self, request: MoveRequest, moves: str, is_pondering: bool) -> None:
        """Send the first position with the game's `moves`, and start the search."""

    @abstractmethod
    def parse_reply(self, request: MoveRequest, lines: list[str]) -> tuple[Finding, str | None]:
        """From the lines up to the one with the move. The text is the move to ponder on."""

    def move_text(self, state: State, move: int) -> str:
        return state.move_text(move)

    def settings(
        self, options: Mapping[str, str], key: Callable[[str], str], noun: str
    ) -> Iterator[tuple[str, str]]:
        """The options as the engine spells them. Names match by `key`."""
        by_key = {key(option.name): option for option in self.offered}
        wanted = {"ponder": "true"} if self.ponders and "ponder" in by_key else {}
        wanted |= {key(name): value for name, value in options.items()}
        for name, value in wanted.items():
            option = by_key.get(name)
            if not option and self.takes_unlisted_options:
                option = DeclaredOption(name)
            if not option:  # the engine would ignore it silently
                known = ", ".join(it.name for it in by_key.values()) or "none"
                raise InputError(f"the engine has no {noun} '{brief(name)}'; it has {known}")
            yield option.name, option.checked(value)

    def request_move(self, request: MoveRequest) -> Finding:
        if self._pondered == request.state:
            self._pondered = None
            self.send(self.ponder_hit_command)
        else:
            self._stop_pondering()
            self._start_search(request, is_pondering=False)
        found, reply = self.parse_reply(request, self.receive_until(self.reply_word))
        if self.ponders and reply:
            with contextlib.suppress(InputError):  # an illegal move to ponder on is no fault
                return found._replace(ponder=request.state.play(found.moves[0]).parse_move(reply))
        return found

    def ponder(self, request: MoveRequest) -> None:
        """The request's state is the one after the move that the engine expects."""
        self._start_search(request, is_pondering=True)
        self._pondered = request.state
        self.known_plies -= 1  # the opponent may play another

    def _start_search(self, request: MoveRequest, is_pondering: bool) -> None:
        self._moves = self._moves[: self.known_plies]
        self._moves += tuple(itertools.starmap(self.move_text, self.unsent_moves(request.state)))
        self.send_request(request, " ".join(self._moves), is_pondering)

    def end_game(self) -> None:
        self._with_deadline(_SECONDS_TO_STOP, self._stop_pondering)

    def _stop_pondering(self) -> None:
        if self._pondered:
            self._pondered = None
            self.send("stop")
            self.receive_until(self.reply_word)

    def close(self, gracefully: bool = True) -> None:
        self._pondered = None
        super().close(gracefully)


def client_class(protocol: str) -> type[Client]:
    if protocol not in _CLIENTS:
        raise InputError(f"proto must be one of {', '.join(_CLIENTS)}, not '{brief(protocol)}'")
    module, _, name = _CLIENTS[protocol].rpartition(".")
    found: type[Client] = getattr(importlib.import_module(f".{module}", __package__), name)
    return found
