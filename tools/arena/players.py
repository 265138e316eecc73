"""An engine in a match: our own in this process, an agent, or an external one behind a pipe."""

import contextlib
import functools
import hashlib
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, TypeAlias

from ... import __version__
from ...base.errors import InputError, brief
from ...games.game import AnyGame
from ...games.state import State
from ...protocol.client import Finding, LimitError, MoveRequest, PonderingClient, client_class
from ...protocol.process import (
    EngineCrashError,
    EngineError,
    EngineMoveError,
    EngineTimeoutError,
    Log,
)
from ...search.agent import Agent, AgentError
from ...search.control import Control
from ...search.limits import Limits
from ...search.player import Player
from ...search.search import Report
from ...search.seats import AlphaBetaSeat, seat_for
from .engine_config import EngineConfig

ILLEGAL_LINE = "its principal variation is illegal"
_TRIAL_MOVE_SECONDS = 10
_FORFEITS = {it.kind: it for it in (EngineCrashError, EngineMoveError, EngineTimeoutError)}


class _Pondering(NamedTuple):
    state: State
    control: Control
    report: Future[Report]


class InternalPlayer:
    """A new game makes it forget everything, so there is nothing to restart."""

    engine_name = f"anyply {__version__}"

    def __init__(self, config: EngineConfig, options: dict[str, object], log: Log | None) -> None:
        self.config, self._options, self._log = config, options, log
        self.warnings: list[str] = []
        self.seat = None if log or config.ponders else seat_for(options, config.limits)
        self._thread = ThreadPoolExecutor(1)
        self._pondering: _Pondering | None = None

    @functools.cached_property
    def _player(self) -> Player:
        """One that plays all its games from its seat needs none."""
        player = Player(
            self._options, lambda it: self.warnings.append(it.removeprefix("warning: "))
        )
        player.prepare()
        return player

    def new_game(self, state: State, seed: str) -> None:
        own_seed = self.config.options.get("Seed", "")
        self._player.set_option("Seed", stable_hash(f"{seed} {own_seed}") or 1)
        self._player.new_game()

    def think(self, request: MoveRequest, seconds: float) -> Finding:
        report = self._end_pondering(request.state)
        report = report or self._player.think(request.state, request.limits)
        line = report.line.moves
        if self._log:
            text = " ".join(request.state.line_text(line))
            self._log(
                "<", f"depth {report.depth} score {report.score} nodes {report.nodes} pv {text}"
            )
        score = report.score if report.depth > 0 or report.nodes > 0 else None
        ponder = line[1] if self.config.ponders and len(line) > 1 else None
        return Finding.of(report)._replace(score=score, ponder=ponder)

    def ponder(self, request: MoveRequest) -> None:
        state, control = request.state, Control(pondering=True)
        report = self._thread.submit(self._player.think, state, request.limits, control=control)
        self._pondering = _Pondering(state, control, report)

    def _end_pondering(self, state: State | None) -> Report | None:
        """The report, if it has pondered on this state."""
        pondering, self._pondering = self._pondering, None
        if not pondering:
            return None
        is_hit = pondering.state == state
        if self._log:
            self._log(">", "ponderhit" if is_hit else "stop")
        if is_hit:
            pondering.control.ponder_hit()
            return pondering.report.result()
        pondering.control.stop()
        pondering.report.result()
        return None

    def end_game(self) -> None:
        self._end_pondering(None)

    def close(self) -> None:
        self._thread.shutdown()
        # A worker may live long, so it keeps no table of a size that one match asked for.
        if isinstance(self.seat, AlphaBetaSeat) and "Hash" not in self.config.options:
            self.seat.root.searcher.table.give_back()


class AgentPlayer:
    """An agent has no options, and knows nothing of its limits."""

    engine_name = ""

    def __init__(self, config: EngineConfig, agent: Agent, log: Log | None) -> None:
        self.config, self._agent, self._log = config, agent, log
        self.warnings: list[str] = []
        agent.prepare()

    def new_game(self, state: State, seed: str) -> None:
        self._agent.prepare()  # after a hang or a crash, and before its clock runs
        self._agent.new_game(stable_hash(seed))

    def think(self, request: MoveRequest, seconds: float) -> Finding:
        try:
            move = self._agent.choose(request.state, seconds)
        except AgentError as error:
            raise _FORFEITS[error.kind](error.deed) from None
        if self._log:
            self._log("<", request.state.move_text(move))
        return Finding((move,))

    def ponder(self, request: MoveRequest) -> None:
        raise AssertionError("no reply of an agent's names a move to ponder")

    def end_game(self) -> None:
        if self.config.restarts:
            self._agent.close()

    def close(self) -> None:
        self._agent.close()


class ExternalPlayer:
    def __init__(self, config: EngineConfig, game: AnyGame, log: Log | None) -> None:
        """A failed first handshake is a configuration error, so it stops the match."""
        self.config = config
        protocol = config.protocol or game.default_protocol
        self._client = client_class(protocol)(
            config.find_command(),
            game,
            config.options,
            folder=config.folder,
            log=log,
            ponders=config.ponders,
            first_lines=config.first_lines,
        )
        try:
            self.warnings = list(filter(None, [self._client.start(config.limits)]))
        except EngineError as error:
            raise InputError(f"it {error} in the handshake; is proto={protocol} right?") from None
        if config.ponders and not isinstance(self._client, PonderingClient):
            self.warnings.append(
                f"proto={protocol} has no command to ponder; ask for it in its cmd"
            )
        self.engine_name, self._has_illegal_line = brief(self._client.name, 200), False
        if self._client.may_search_forever and config.limits == Limits():
            self._check_stops_by_itself(State.start(game))

    def _check_stops_by_itself(self, state: State) -> None:
        """Ask for one move. With no limit, some engines search forever, and would forfeit."""
        seconds = self.config.timeout or _TRIAL_MOVE_SECONDS
        with contextlib.suppress(EngineError):  # any other fault is for the referee to judge
            self._client.new_game(state, Limits())
            try:
                self._client.think(MoveRequest(state, Limits(), Limits()), seconds)
            except EngineTimeoutError:
                raise LimitError(
                    f"it has no limit, and gave no move in {seconds:g} s; give it tc, movetime,"
                    " depth or nodes, or a longer timeout if it stops by itself"
                ) from None

    def new_game(self, state: State, seed: str) -> None:
        was_running = self._client.is_running
        try:
            self._client.new_game(state, self.config.limits)
        except EngineError:
            if not was_running:
                raise
            self._client.new_game(state, self.config.limits)  # it may have died between games

    def think(self, request: MoveRequest, seconds: float) -> Finding:
        return self._client.think(request, seconds)

    def check_line(self, state: State, found: Finding) -> None:
        """Warn of the first principal variation that is illegal."""
        if self._has_illegal_line or not found.pv:
            return
        if len(found.pv) == 1 and found.pv[0] == state.move_text(found.moves[0]):
            return  # the move has been checked
        try:
            state.after(found.pv)
        except InputError as error:
            self._has_illegal_line = True
            line, cause = brief(" ".join(found.pv), 200), str(error).partition("; legal")[0]
            self.warnings.append(f"{ILLEGAL_LINE}: in '{line}' from {state.fen}, {cause}")

    def change_options(self, options: Mapping[str, str]) -> None:
        with contextlib.suppress(EngineError):  # it gets them when it is restarted
            self._client.change_options(options)

    def ponder(self, request: MoveRequest) -> None:
        assert isinstance(self._client, PonderingClient)  # no other reply names a move to ponder
        self._client.ponder(request)

    def end_game(self) -> None:
        if self.config.restarts:
            self._client.close()
        elif isinstance(self._client, PonderingClient):
            with contextlib.suppress(EngineError):  # the game is decided, and it will be restarted
                self._client.end_game()

    def close(self) -> None:
        self._client.close()


# Each has `engine_name`, which is what the engine calls itself, and `warnings` about its limits.
MatchPlayer: TypeAlias = InternalPlayer | AgentPlayer | ExternalPlayer


def stable_hash(text: str) -> int:
    """A 63-bit hash that is the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
