"""An entrant at the board: our own engine in this process, or an outside one behind a pipe."""

import contextlib
import hashlib
import sys
from typing import Protocol

from .. import __version__
from ..base.errors import InputError, brief
from ..games.game import AnyGame
from ..games.state import State
from ..protocol.client import Answer, EngineError, LimitError, Turn, client_class, usual_protocol
from ..protocol.process import EngineTimeoutError, Log
from ..search.limits import Limits
from ..search.player import Player
from .entrant import Entrant

_SECONDS_FOR_A_TRIAL_MOVE = 10


class Seat(Protocol):
    entrant: Entrant
    engine_name: str  # what the engine calls itself; may be empty
    warning: str | None  # about a limit that it cannot be given

    def new_game(self, state: State, seed: str) -> None: ...
    def think(self, turn: Turn, seconds: float) -> Answer: ...
    def close(self) -> None: ...


class OwnSeat:
    engine_name = f"anyply {__version__}"
    warning: str | None = None

    def __init__(self, entrant: Entrant, options: dict[str, str], log: Log | None) -> None:
        self.entrant, self._log = entrant, log
        self._player = Player(options, lambda message: print(f"anyply: {message}", file=sys.stderr))
        self._player.prepare()

    def new_game(self, state: State, seed: str) -> None:
        own_seed = self.entrant.options.get("Seed", "")
        self._player.set_option("Seed", hash_of(f"{seed} {own_seed}") or 1)
        self._player.new_game()

    def think(self, turn: Turn, seconds: float) -> Answer:
        report = self._player.think(turn.state, turn.limits)
        if self._log:
            line = " ".join(turn.state.line_text(report.lines[0].moves))
            self._log(
                "<", f"depth {report.depth} score {report.score} nodes {report.nodes} pv {line}"
            )
        has_searched = report.depth > 0 or report.nodes > 0
        return Answer(report.move, report.score if has_searched else None, report.depth)

    def close(self) -> None:
        pass


class OutsideSeat:
    def __init__(self, entrant: Entrant, game: AnyGame, log: Log | None) -> None:
        """An engine that fails its first handshake is wrongly set up, and loses no game by it."""
        self.entrant = entrant
        protocol = entrant.protocol or usual_protocol(game)
        self._client = client_class(protocol)(
            entrant.find_command(), game, entrant.options, folder=entrant.folder, log=log
        )
        try:
            self.warning = self._client.start(entrant.limits)
        except EngineError as error:
            raise InputError(f"it {error} in the handshake; is proto={protocol} right?") from None
        self.engine_name = brief(self._client.name, 200)
        if self._client.may_search_for_ever and entrant.limits == Limits():
            self._try_a_move(State.start(game))

    def _try_a_move(self, state: State) -> None:
        """With no limit, some engines choose their own. Others would lose every game on time."""
        seconds = self.entrant.timeout or _SECONDS_FOR_A_TRIAL_MOVE
        with contextlib.suppress(EngineError):  # any other fault is for the referee to judge
            self._client.new_game(state, Limits())
            try:
                self._client.think(Turn(state, Limits(), Limits()), seconds)
            except EngineTimeoutError:
                raise LimitError(
                    f"it has no limit, and gave no move in {seconds:g} s; give it tc, movetime,"
                    " depth or nodes, or a longer timeout if it stops by itself"
                ) from None

    def new_game(self, state: State, seed: str) -> None:
        was_running = self._client.is_running
        try:
            self._client.new_game(state, self.entrant.limits)
        except EngineError:
            if not was_running:
                raise
            self._client.new_game(state, self.entrant.limits)  # it may have died between games

    def think(self, turn: Turn, seconds: float) -> Answer:
        return self._client.think(turn, seconds)

    def close(self) -> None:
        self._client.close()


def hash_of(text: str) -> int:
    """63 bits that are the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
