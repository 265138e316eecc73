"""The UGI server that the page speaks to: more commands, fewer options, and no files.

The added commands answer with `data` and one JSON value. They serve the page alone, and may change.
"""

import base64
import json
from collections.abc import Callable, Iterator

from ..analysis.display import cell_board, result_text
from ..analysis.heat_map import cell_values
from ..base.errors import InputError, brief, whole_number
from ..evaluators.evaluator import Evaluator, Policy
from ..evaluators.registry import load_evaluator
from ..games.game import AnyGame
from ..protocol.replaying import Replayer
from ..protocol.server import command
from ..protocol.uci import wire
from ..protocol.uci.server import UciServer
from ..records.formats import read_bytes, writer_for
from ..records.jsonl import from_json, to_json
from ..records.record import Record
from ..search.options import find_option
from . import views
from .menu import Menu

_PAGE_OPTIONS = ("Game", "Evaluator", "Search", "Level", "MultiPV", "Seed", "UCI_ShowWDL")


class BoardServer(UciServer):
    def __init__(self, write: Callable[[str], None], menu: Menu) -> None:
        super().__init__(write, menu.options)
        self._menu = menu
        self.replayer = Replayer(resumes=True)  # an opened record may play on after two passes
        self._evaluators: dict[tuple[AnyGame, str], Evaluator | Policy] = {}
        self._unread: Iterator[Record | InputError] = iter(())
        self._records: list[Record | InputError] = []

    def _send_data(self, value: object) -> None:
        self.send("data " + json.dumps(value))

    @command("setoption")
    def _set_option(self, arguments: str) -> None:
        name, value, _ = wire.parse_setoption(arguments)
        name = find_option(name).name
        if name not in _PAGE_OPTIONS:
            raise InputError(f"{name} is set on the command line, with --option")
        if name == "Game":
            value = self._menu.game_spec(value)
        elif name == "Evaluator":
            value = self._menu.evaluator_spec(value, self.player.game)
        self.player.set_option(name, value)

    @command("sync")
    def _sync(self, _: str) -> None:
        """Marks the end of the answers to all earlier commands."""
        self.send("synced")

    @command("compiled")
    def _compiled(self, _: str) -> None:
        """Whether a search could begin now. Code that is in the cache needs a moment to load."""
        self._send_data(self.player.prepare(1))

    @command("catalogue")
    def _catalogue(self, _: str) -> None:
        self._send_data(self._menu.catalogue())

    @command("describe")
    def _describe(self, _: str) -> None:
        game = self.player.game
        heat_maps = [name for name in self._menu.evaluators(game) if self._has_heat_map(name)]
        self._send_data(views.describe_game(game) | {"heat_maps": heat_maps})

    @command("view")
    def _view(self, _: str) -> None:
        self._send_data(views.describe_state(self.state))

    @command("heat")
    def _heat(self, label: str) -> None:
        game = self.player.game
        values = cell_values(self._evaluator(label), game, self.state.position)
        if values is None or game.board is None:
            raise InputError(f"{label} has no heat map")
        self._send_data({cell.name: it for cell, it in zip(game.board.cells, values, strict=True)})

    def _evaluator(self, label: str) -> Evaluator | Policy:
        game = self.player.game
        if (game, label) not in self._evaluators:
            spec = self._menu.evaluator_spec(label, game)
            self._evaluators[game, label] = load_evaluator(spec, game, trusted=False)
        return self._evaluators[game, label]

    def _has_heat_map(self, label: str) -> bool:
        game = self.player.game
        if not cell_board(game):
            return False
        if label in self._menu.evaluator_files:
            try:
                return cell_values(self._evaluator(label), game, game.start()) is not None
            except InputError:  # it was made for other parameters
                return False
        # Without a table, `squares` is the same on every cell.
        tables = list(game.tables())
        return label in ("regression", "nnue", *tables) or (label == "squares" and bool(tables))

    @command("load")
    def _load(self, arguments: str) -> None:
        """load SUFFIX BASE64: take a file's bytes, for `record`."""
        suffix, _, encoded = arguments.partition(" ")
        try:
            data = base64.b64decode(encoded, validate=True)
        except ValueError:
            raise InputError("load takes a suffix, and a file's bytes in base64") from None
        records = read_bytes(data, suffix, self.player.game)
        if (first := next(records, None)) is None:
            raise InputError("this file holds no game")
        self._unread, self._records = records, [first]

    @command("record")
    def _record(self, arguments: str) -> None:
        """record N: the loaded file's Nth game, and whether there is another."""
        number = whole_number(arguments, "a game's number")
        while len(self._records) <= number and (found := next(self._unread, None)) is not None:
            self._records.append(found)
        if not 1 <= number <= len(self._records):
            raise InputError(f"the file has no game {number}")
        record, rest = self._records[number - 1], {"has_more": number < len(self._records)}
        if isinstance(record, InputError):
            self._send_data({"error": str(record)} | rest)
        else:
            text = record.result and result_text(record.result, record.game)
            self._send_data({"record": to_json(record) | {"result_text": text}} | rest)

    @command("export")
    def _export(self, arguments: str) -> None:
        """export FORMAT JSON: the bytes of that record in that format, in base64."""
        name, _, text = arguments.partition(" ")
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(f"export takes a format and a record, not '{brief(text)}'") from None
        game = self.player.game
        self._send_data(base64.b64encode(writer_for(name, game)(from_json(fields, game))).decode())
