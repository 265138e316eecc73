"""Agents: users' functions from a `State` to a move.

Each runs in a process of its own. So one that hangs can be ended, a crash or a print harms nobody,
and the global generators that are seeded for its games are no one else's.
"""

import math
import operator
import os
import pickle
import queue
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from ..base.errors import InputError, brief, listing
from ..base.files import user_path
from ..base.seeding import seed_globals
from ..base.worker import Replies, Worker, connect_to_parent
from ..games.game import AnyGame, like
from ..games.plugins import function_in, function_of_state
from ..games.registry import GameSource, load_game
from ..games.rules import rules_of
from ..games.state import State
from ..jit.callbacks import UsersFunction
from ..jit.faults import describe_exception, users_line

AgentSource: TypeAlias = str | os.PathLike[str] | Callable[[State], object] | UsersFunction

PATIENCE = 60  # seconds for a move, where no clock says otherwise
_SECONDS_AFTER_STOP = 3
_SECONDS_TO_SAY_WHERE = 5
_POLL_SECONDS = 0.1
_WHERE = b"?"  # asks for the line that it has reached; the other messages are pickles


class AgentError(InputError):
    """The agent loses its game. The message completes a sentence: `the agent raised ...`."""

    def __init__(self, deed: str, kind: str = "crash") -> None:
        super().__init__(f"the agent {deed}")
        self.deed, self.kind = deed, kind


class _Turn(NamedTuple):
    seed: int | None  # for a new game
    kept: int  # so many first states of the last turn's history are this one's too
    states: list[tuple[list[int], int]]  # the others: each position, and the move that led to it


def load_agent(source: AgentSource, trusted: bool = True) -> UsersFunction:
    """Only a `trusted` source may run a Python file that is not loaded yet."""
    if not isinstance(source, str | os.PathLike):
        return function_of_state(source, "an agent")
    file = os.fspath(source)
    if not file.lower().endswith(".py"):
        raise InputError(f"an agent is a function or a .py file, not '{brief(file)}'")
    if function := function_in(file, "choose_move", trusted):
        return function
    raise InputError(f"{file} defines no function choose_move(state)")


def agent_label(source: AgentSource) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else load_agent(source).name


class Agent:
    """The parent's end. The process starts when it is needed, and anew after a hang or a crash."""

    def __init__(self, source: AgentSource, game: GameSource) -> None:
        is_file = isinstance(source, str | os.PathLike)
        self._source = user_path(agent_label(source)).absolute() if is_file else load_agent(source)
        self._game, self._place = game, agent_label(source)
        self._worker: Worker | None = None
        self._is_ready = False
        self._seed: int | None = None
        self._history: list[State] = []  # as the process has it

    def set_game(self, game: GameSource) -> None:
        self.close()
        self._game = game

    def new_game(self, seed: int) -> None:
        self._seed = seed

    def prepare(self, timeout: float = math.inf) -> bool:
        """Returns whether the process has loaded the agent. If it cannot, that is an InputError."""
        if self._worker is None:
            from ..jit.packing import pack

            message, self._replies = pack((self._source, self._game)), Replies()
            self._worker = Worker(__name__, self._replies)
            self._kill = weakref.finalize(self, self._worker.kill)
            self._worker.send(message)
        if not self._is_ready and (reply := self._reply(timeout)):
            self._place, error = reply
            if error:
                self.close()
                raise InputError(error)
            self._is_ready = True
        return self._is_ready

    def choose(
        self, state: State, seconds: float, is_stopped: Callable[[], bool] = lambda: False
    ) -> int:
        """A legal move, or else an AgentError. A stop shortens the `seconds` that it may take."""
        self.prepare()
        assert self._worker
        self._worker.send(pickle.dumps(self._turn(state)))
        began = time.monotonic()
        try:
            while not (reply := self._reply(min(seconds, _POLL_SECONDS))):
                waited = time.monotonic() - began
                if is_stopped():
                    seconds = min(seconds, waited + _SECONDS_AFTER_STOP)
                if waited >= seconds:
                    self._worker.send(_WHERE)
                    place = (self._reply(_SECONDS_TO_SAY_WHERE) or ("", ""))[1] or self._place
                    raise AgentError(f"gave no move in {seconds:.3g} s ({place})", "time")
        except BaseException:  # Ctrl-C too, or its late answer would pass for the next one
            self.close()
            raise
        answer, fault = reply
        if fault:
            raise AgentError(fault)
        return self._legal_move(state, answer)

    def _turn(self, state: State) -> _Turn:
        """Only what the process lacks, so that a move's cost does not grow with the game."""
        new, known = [state], state.previous
        while known and not (
            known.plies < len(self._history) and self._history[known.plies] is known
        ):
            new.append(known)
            known = known.previous
        kept = len(self._history[: known.plies + 1]) if known else 0
        self._history[kept:] = reversed(new)
        seed, self._seed = self._seed, None
        states = [(list(map(int, it.position)), it.last_move) for it in reversed(new)]
        return _Turn(seed, kept, states)

    def _reply(self, timeout: float) -> tuple[Any, str] | None:
        """What was asked for, and else why not. None if the time runs out first."""
        deadline = time.monotonic() + timeout
        while True:
            try:  # on Windows, Ctrl-C cannot interrupt a long wait
                _, reply = self._replies.get(timeout=min(max(deadline - time.monotonic(), 0), 1))
                break
            except queue.Empty:
                if time.monotonic() >= deadline:
                    return None
        if reply is None:
            code = self._kill()
            self.close()
            raise AgentError(f"ended its process, with code {code} ({self._place})")
        found: tuple[Any, str] = pickle.loads(reply)
        return found

    def _legal_move(self, state: State, answer: "int | str | _Other") -> int:
        if isinstance(answer, int) and answer in state.legal_moves:
            return answer
        if isinstance(answer, str):
            try:
                return state.parse_move(answer.strip())
            except InputError:
                pass
        legal = listing(map(state.move_text, state.legal_moves), 8)
        shown = answer.text if isinstance(answer, _Other) else repr(answer)
        cause = f"returned {brief(shown, 40)}, which is not one of state.legal_moves or its text"
        raise AgentError(f"{cause} ({self._place}); legal moves: {legal}", "illegal move")

    def close(self) -> None:
        if self._worker:
            self._kill()
        self._worker, self._is_ready, self._history = None, False, []


class _Other(NamedTuple):
    """Stands for an answer that is neither an integer nor text, and may not pickle."""

    text: str


def _portable(answer: Any) -> int | str | _Other:
    if isinstance(answer, str):
        return str(answer)
    try:
        return _Other(repr(answer)) if isinstance(answer, bool) else operator.index(answer)
    except TypeError:
        return _Other(repr(answer))


def _state_of(turn: _Turn, game: AnyGame, history: list[State]) -> State:
    """From positions, since a GUI may have edited the board between two moves."""
    del history[turn.kept :]
    model = game.start()
    for numbers, move in turn.states:
        state = State(game, like(model, numbers), history[-1] if history else None)
        state.last_move = move
        history.append(state)
    return history[-1]


def main() -> None:
    """The agent's process."""
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def on_message(message: bytes) -> None:
        if message == _WHERE:
            frame = sys._current_frames()[threading.main_thread().ident or 0]
            reply(pickle.dumps((None, users_line(traceback.walk_stack(frame)))))
        else:
            messages.put(message)

    reply = connect_to_parent(on_message)
    seed_globals(0)  # for what it draws as it loads
    try:
        source, game_source = pickle.loads(messages.get())
        game = load_game(game_source)
        rules_of(game).call.compile(0)
        function = load_agent(source)
    except Exception as error:
        reply(pickle.dumps(("", f"the agent's process cannot load: {describe_exception(error)}")))
        return
    reply(pickle.dumps((function.place, "")))
    history: list[State] = []
    while True:
        turn = pickle.loads(messages.get())
        state = _state_of(turn, game, history)
        if turn.seed is not None:
            seed_globals(turn.seed)
        try:
            reply(pickle.dumps((_portable(function.call(state)), "")))
        except BaseException as error:
            told = describe_exception(error, fallback=function.place, limit=100)
            reply(pickle.dumps((None, f"raised {told}")))
