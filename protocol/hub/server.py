"""The Hub server. As the protocol asks, it ignores commands and names that it does not know."""

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING

from ... import __version__
from ...base.errors import InputError, brief
from ...search.control import Control
from ...search.limits import Limits
from ...search.options import OPTIONS, Option
from ..server import Request, Role, Server, command
from . import wire

if TYPE_CHECKING:
    from ...games.state import State
    from ...search.search import Report

_VARIANT = Option("variant", "combo", "normal", choices=tuple(wire.VARIANT_NAMES.values()))
_GAMES = {name: spec for spec, name in wire.VARIANT_NAMES.items()}
_GAMES |= dict.fromkeys(("standard", "international"), "draughts")
_NOT_OFFERED = ("Game", "MultiPV", "Ponder", "Resign", "GTP_Name")
_PARAMS = {
    wire.plain_name(option.name): option
    for option in OPTIONS
    if option.name not in _NOT_OFFERED and not option.name.startswith("UCI_")
}


class HubServer(Server):
    title = "Hub"
    default_game = "draughts"
    ignores_unknown = True
    has_controller = False

    def __init__(self, write: Callable[[str], None], options: Mapping[str, str]) -> None:
        super().__init__(write, options)
        self._state: State | None = None  # None for the start position
        self._limits = Limits()
        self._new_level: dict[str, str] = {}  # what `level` has said since the last search
        self._refused: set[str] = set()  # `go` must not fall back on an older `pos` or `level`
        self._refused_variant: str | None = None  # nor on another game's rules
        # lidraughts-bot sends `pos` and `go ponder` from one thread, and `stop` from another. After
        # a quick reply the `stop` comes first, and the bot then waits for ever for `done`.
        self._stop_may_be_early = self._has_early_stop = False
        if self.option_values["Game"] not in wire.VARIANT_NAMES:
            from ...games.draughts.rules import Draughts

            if not isinstance(self.player.game, Draughts):
                raise InputError(f"Hub is for draughts only; play {options['Game']} over UCI")

    def notify(self, message: str) -> None:
        # pydraughts splits a field at every equals sign, inside quotes too.
        self.send(wire.line("info", {"message": message.replace("=", ":")}))

    def report_error(self, request: Request, message: str) -> None:
        self.send(wire.line("error", {"message": message}))
        if request.name in ("pos", "level"):
            self._refused.add(request.name)
        elif request.name == "go":
            modes = request.arguments.lower().split()
            self.send_no_move("done", self._limits_for(modes).infinite, "ponder" in modes)

    def _limits_for(self, modes: Collection[str]) -> Limits:
        is_endless = "analyze" in modes and self._limits == Limits()
        return Limits(infinite=True) if is_endless else self._limits

    @command("hub", role=Role.QUERY)
    def _identify(self, _: str) -> None:
        self.has_controller = True
        values = self.option_values
        game = self.player.game.spec if self.has_player else values["Game"]
        identity = {"name": "anyply", "version": __version__, "author": "the anyply developers"}
        self.send(
            wire.line("id", identity),
            wire.param_line(_VARIANT, wire.VARIANT_NAMES.get(game, _VARIANT.default)),
            *(wire.param_line(option, values[option.name]) for option in _PARAMS.values()),
            "wait",
        )
        self.import_player()

    @command("init", role=Role.QUERY)
    def _get_ready(self, _: str) -> None:
        self.has_controller = True
        self.get_ready()
        self.send("ready")

    @command("ping", role=Role.QUERY)
    def _ping(self, _: str) -> None:
        self.send("pong")

    @command("set-param")
    def _set_param(self, arguments: str) -> None:
        fields = wire.parse_fields(arguments)
        name, value = wire.plain_name(fields.get("name", "")), fields.get("value", "")
        if name in _PARAMS:
            self.player.set_option(name, value)
        elif name == _VARIANT.name:
            self._set_variant(value)
        elif name == "initial-time":  # which only lidraughts-bot sends
            self._stop_may_be_early = True

    def _set_variant(self, name: str) -> None:
        self._refused_variant = None if name.lower() in _GAMES else name
        self._check_variant()
        if _GAMES[name.lower()] != self.player.game.spec:
            self.player.set_option("Game", _GAMES[name.lower()])
            self._state = None

    def _check_variant(self) -> None:
        if self._refused_variant is not None:
            raise InputError(
                f"the variant '{brief(self._refused_variant)}' is not supported, so there will be"
                f" no move; set one of {', '.join(_VARIANT.choices)}"
            )

    @command("new-game")
    def _new_game(self, _: str) -> None:
        self.player.new_game()

    @command("pos")
    def _set_position(self, arguments: str) -> None:
        from .notation import fen_of

        self._check_variant()
        fields = wire.parse_fields(arguments)
        is_start = "pos" not in fields and ("start" in fields or set(fields) == {"moves"})
        has_stray_move = any(name[0].isdigit() for name in fields)
        if has_stray_move or not (is_start or "pos" in fields):
            raise InputError(
                f"cannot read 'pos {brief(arguments)}'; write pos start or pos pos=P,"
                " then moves= with the moves in quotes"
            )
        game, moves = self.player.game, fields.get("moves", "").split()
        fen = None if is_start else fen_of(game, fields["pos"])
        self._state = self.replayer.state_after(game, fen, moves)
        self._refused.discard("pos")

    @command("level")
    def _set_level(self, arguments: str) -> None:
        """Several `level` lines before a search combine. The next one after it starts afresh."""
        fields = self._new_level | wire.parse_fields(arguments)
        self._limits = wire.parse_level(fields)
        self._new_level = {name: fields[name] for name in wire.LEVEL_FIELDS if name in fields}
        self._refused.discard("level")

    @command("go", role=Role.SEARCH)
    def _go(self, arguments: str) -> None:
        from . import notation

        self._new_level, modes = {}, wire.parse_fields(arguments)
        if self._has_early_stop and "ponder" in modes:
            self.request.is_cancelled = True
        self._has_early_stop = False
        state = self._state_to_search()
        limits, is_analysis = self._limits_for(modes), "analyze" in modes

        def send_info(report: "Report") -> None:
            fields = {
                "depth": report.depth,
                "score": notation.score_text(report.score),
                "nodes": report.nodes,
                "time": f"{report.seconds:.3f}",
                "nps": f"{report.nodes / max(report.seconds, 0.001) / 1e6:.1f}",
                "pv": " ".join(notation.line_text(state, report.line.moves)),
            }
            self.send(wire.line("info", fields))

        def think(control: Control) -> None:
            report = self.think(state, limits, control, send_info, 1, full_strength=is_analysis)
            moves = notation.line_text(state, report.line.moves[:2])
            self.send(wire.line("done", dict(zip(("move", "ponder"), moves, strict=False))))

        self.start_search(think, infinite=limits.infinite, pondering="ponder" in modes)

    def _state_to_search(self) -> "State":
        self._check_variant()
        if self._refused:
            raise InputError(f"the last {min(self._refused)} was refused; send a good one")
        state = self._state or self.replayer.state_after(self.player.game, None, [])
        if not state.legal_moves:
            raise InputError(f"the game is over: {state.describe_result()}")
        if state.is_over:  # controllers differ on the draw rules, so theirs decide
            self.notify(f"playing on after {state.describe_result()}")
            return state.start(state.game, state.fen)
        return state

    @command("stop", role=Role.STOP)
    def _stop(self, _: str) -> None:
        self._has_early_stop = self._stop_may_be_early and not self.task

    @command("ponder-hit", role=Role.CONTROL)
    def _ponder_hit(self, _: str) -> None:
        if self.task:
            self.task.control.ponder_hit()
