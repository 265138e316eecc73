"""Drives an external draughts engine over Hub 2."""

import contextlib
from collections.abc import Mapping

from ...base.errors import InputError, brief, whole_number
from ...games.draughts.rules import Draughts
from ...games.game import AnyGame
from ...games.state import State
from ...search.limits import Limits
from ..client import DeclaredOption, Finding, MoveRequest, PonderingClient
from ..process import EngineError
from . import notation, wire


class HubClient(PonderingClient):
    ponder_hit_command, reply_word = "ponder-hit", "done"

    @classmethod
    def check(cls, game: AnyGame) -> None:
        if not isinstance(game, Draughts):
            raise InputError(f"Hub is for draughts only; play {game.name} with another proto")

    def handshake(self) -> None:
        self.send("hub")
        greeting = self.receive_until("wait")
        for fields in _fields_of("id", greeting):
            self.name = f"{fields.get('name', '')} {fields.get('version', '')}".strip()
        params = {fields.get("name", ""): fields for fields in _fields_of("param", greeting)}
        self.offered = [*map(_declared_option, params.values())]
        self.send_options(self._variant(params.get("variant", {})) | self.options)

    def send_options(self, options: Mapping[str, str]) -> None:
        for name, value in self.settings(options, wire.plain_name, "parameter"):
            self.send(wire.line("set-param", {"name": name, "value": value}))
        self.send("init")
        for error in _fields_of("error", self.receive_until("ready")):
            raise InputError(brief(error.get("message", "the engine refused a parameter"), 300))

    def _variant(self, param: dict[str, str]) -> dict[str, str]:
        """The setting that selects the game's variant, unless the user has given one."""
        wanted = wire.VARIANT_NAMES.get(self.game.spec, "normal")
        if "variant" in map(wire.plain_name, self.options):
            return {}
        if wanted in param.get("values", "").split():
            return {"variant": wanted} if param.get("value") != wanted else {}
        if wanted != "normal":
            raise InputError(f"the engine does not offer the variant {wanted}")
        return {}

    def start_game(self, state: State, limits: Limits) -> None:
        self.send("new-game", "ping")
        self.receive_until("pong")

    def move_text(self, state: State, move: int) -> str:
        return notation.line_text(state, [move])[0]

    def send_request(self, request: MoveRequest, moves: str, is_pondering: bool) -> None:
        # Send the whole game, not only the last king moves, since endgame draw rules need it.
        first = notation.position_text(request.state.history()[0])
        self.send(wire.line("pos", {"pos": first, "moves": moves} if moves else {"pos": first}))
        self.send(_level_line(request.limits), "go ponder" if is_pondering else "go think")

    def parse_reply(self, request: MoveRequest, lines: list[str]) -> tuple[Finding, str | None]:
        done = next(iter(_fields_of("done", lines)), {})
        text = done.get("move")
        if not text:
            raise EngineError(f"gave no move: '{brief(' / '.join(lines[-2:]), 200)}'")
        move, ponder = self.legal_move(request.state, text), done.get("ponder")
        for fields in reversed(_fields_of("info", lines)):
            with contextlib.suppress(InputError, KeyError, OverflowError):
                score = notation.read_score(wire.real_number(fields["score"], "a score"))
                depth = whole_number(fields["depth"], "a depth") if "depth" in fields else 0
                pv = fields.get("pv", "").split()
                return Finding(request.line(move, pv), score, depth, pv=pv), ponder
        return Finding((move,)), ponder


def _declared_option(param: dict[str, str]) -> DeclaredOption:
    name, kind = param.get("name", ""), param.get("type")
    if kind == "int":
        return DeclaredOption(name, True, param.get("min", ""), param.get("max", ""))
    choices = "true false" if kind == "bool" else param.get("values", "")
    return DeclaredOption(name, choices=choices.split())


def _fields_of(word: str, lines: list[str]) -> list[dict[str, str]]:
    """The fields of each readable line that begins with `word`."""
    found = []
    for line in lines:
        first, *rest = line.split(maxsplit=1) or [""]
        if first == word:
            with contextlib.suppress(InputError):
                found.append(wire.parse_fields("".join(rest)))
    return found


def _level_line(limits: Limits) -> str:
    fields: dict[str, float | None] = {"depth": limits.depth, "nodes": limits.nodes}
    fields["move-time"] = limits.movetime
    if limits.clock is not None:
        # The engine adds the increment before its move, and the referee only after it.
        increment = min(limits.increment, max(limits.clock, 0))
        fields |= {"moves": limits.moves_to_go, "time": limits.clock - increment}
        fields["inc"] = increment or None
    given = {name: round(value, 3) for name, value in fields.items() if value is not None}
    return wire.line("level", given)
