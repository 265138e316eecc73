"""An engine in a match: our own in this process, or an external one behind a pipe."""

import contextlib
import hashlib
import sys
from typing import Protocol

from .. import __version__
from ..base.errors import InputError, brief
from ..games.game import AnyGame
from ..games.state import State
from ..protocol.client import LimitError, MoveReply, MoveRequest, client_class, default_protocol
from ..protocol.process import EngineError, EngineTimeoutError, Log
from ..search.limits import Limits
from ..search.player import Player
from .engine_config import EngineConfig

_TRIAL_MOVE_SECONDS = 10


class MatchPlayer(Protocol):
    config: EngineConfig
    engine_name: str  # what the engine calls itself; may be empty
    warning: str | None  # about a limit that it cannot be given

    def new_game(self, state: State, seed: str) -> None: ...
    def think(self, request: MoveRequest, seconds: float) -> MoveReply: ...
    def close(self) -> None: ...


class InternalPlayer:
    engine_name = f"anyply {__version__}"
    warning: str | None = None

    def __init__(self, config: EngineConfig, options: dict[str, str], log: Log | None) -> None:
        self.config, self._log = config, log
        self._player = Player(options, lambda message: print(f"anyply: {message}", file=sys.stderr))
        self._player.prepare()

    def new_game(self, state: State, seed: str) -> None:
        own_seed = self.config.options.get("Seed", "")
        self._player.set_option("Seed", stable_hash(f"{seed} {own_seed}") or 1)
        self._player.new_game()

    def think(self, request: MoveRequest, seconds: float) -> MoveReply:
        report = self._player.think(request.state, request.limits)
        if self._log:
            line = " ".join(request.state.line_text(report.lines[0].moves))
            self._log(
                "<", f"depth {report.depth} score {report.score} nodes {report.nodes} pv {line}"
            )
        has_searched = report.depth > 0 or report.nodes > 0
        return MoveReply(report.move, report.score if has_searched else None, report.depth)

    def close(self) -> None:
        pass


class ExternalPlayer:
    def __init__(self, config: EngineConfig, game: AnyGame, log: Log | None) -> None:
        """A failed first handshake is a configuration error, so it stops the match."""
        self.config = config
        protocol = config.protocol or default_protocol(game)
        self._client = client_class(protocol)(
            config.find_command(), game, config.options, folder=config.folder, log=log
        )
        try:
            self.warning = self._client.start(config.limits)
        except EngineError as error:
            raise InputError(f"it {error} in the handshake; is proto={protocol} right?") from None
        self.engine_name = brief(self._client.name, 200)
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

    def think(self, request: MoveRequest, seconds: float) -> MoveReply:
        return self._client.think(request, seconds)

    def close(self) -> None:
        self._client.close()


def stable_hash(text: str) -> int:
    """A 63-bit hash that is the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
