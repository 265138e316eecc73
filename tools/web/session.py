"""The UGI server that the page speaks to: more commands, fewer options, and no files.

The added commands answer with `data` and one JSON value. They serve the page alone, and may change.
"""

import base64
import contextlib
import json
from collections.abc import Callable
from typing import Any

from ...base.errors import InputError, brief, whole_number
from ...evaluators.evaluator import Evaluator, Policy
from ...evaluators.registry import load_evaluator
from ...games.game import AnyGame
from ...games.records.formats import list_games
from ...games.registry import load_game
from ...games.state import Replayer
from ...protocol.server import Role, command
from ...protocol.uci import wire
from ...protocol.uci.server import UciServer
from ...search.control import Control
from ...search.options import NO_FILE, find_option
from ...search.search import Report
from ..analysis.analysts import CancelledError, OwnAnalyst
from ..analysis.moves import analyse_move
from ..playing.display import cell_board, recount
from . import views
from .files import OpenFile
from .menu import Menu
from .pasting import PastedFile, read_pasted
from .records import describe_record, describe_unreviewed
from .views import cell_values

_PAGE_OPTIONS = ("Game", "Evaluator", "Search", "Level", "MultiPV", "Seed", "UCI_ShowWDL")
_LOOKUP_OPTIONS = ("Book", "Tables")


class BoardServer(UciServer):
    def __init__(self, write: Callable[[str], None], menu: Menu) -> None:
        super().__init__(write, menu.options)
        self._menu = menu
        self.replayer = Replayer(resumes=True)  # an opened record may play on after two passes
        self._evaluators: dict[tuple[AnyGame, str], Evaluator | Policy] = {}
        self._file = OpenFile()

    def _send_data(self, value: object) -> None:
        self.send("data " + json.dumps(value))

    @command("setoption")
    def _set_option(self, arguments: str) -> None:
        name, value, _ = wire.parse_setoption(arguments)
        name = find_option(name).name
        if name not in _PAGE_OPTIONS:
            raise InputError(f"{name} is set on the command line, with --option")
        if name == "Game":
            self._set_game(self._menu.game_spec(value))
        elif name == "Evaluator":
            self.player.set_option(name, self._menu.evaluator_spec(value, self.player.game))
            self.player.set_option("Agent", self._menu.agent_files.get(value, NO_FILE))
        else:
            self.player.set_option(name, value)

    def _set_game(self, spec: str) -> None:
        """The command line's book and tables are for its own game, so they are off in another."""
        game, player = load_game(spec, trusted=False), self.player
        if game is not player.game:
            for name in _LOOKUP_OPTIONS:
                player.set_option(name, NO_FILE)
            player.set_option("Game", spec)
            if game.is_played_as(self._menu.first_game.spec):
                for name in _LOOKUP_OPTIONS:
                    player.set_option(name, self._menu.options[name])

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

    @command("offer")
    def _offer(self, spec: str) -> None:
        self._send_data(self._menu.offer(load_game(self._menu.game_spec(spec), trusted=False)))

    @command("describe")
    def _describe(self, _: str) -> None:
        game = self.player.game
        heat_maps = [name for name in self._menu.evaluators(game) if self._has_heat_map(name)]
        self._send_data(views.describe_game(game) | {"heat_maps": heat_maps})

    @command("view")
    def _view(self, _: str) -> None:
        lookups = views.describe_lookups(self.player.lookups, self.state)
        self._send_data(views.describe_state(self.state) | {"lookups": lookups})

    @command("arrange")
    def _arrange(self, arguments: str) -> None:
        """arrange JSON: the text of the position with another `side` to move and other `pieces`."""
        game, wanted = self.player.game, _parse_json(arguments)
        if not (game.board and game.placeable_pieces()):
            raise InputError(f"a position of {game.name} is given as text")
        pieces = {game.board.by_name[name]: it for name, it in wanted["pieces"].items()}
        pos = game.with_pieces(self.state.position, pieces, 1 if wanted["side"] else 0)
        self._send_data(game.position_text(pos))

    @command("toggle")
    def _toggle(self, arguments: str) -> None:
        """toggle CELL DEAD...: the count, once that cell's chain joins the dead or leaves them."""
        cell, *dead = arguments.split() or [""]
        self._send_data(views.describe_count(recount(self.state, dead, cell), self.player.game))

    @command("lines", role=Role.SEARCH)
    def _lines(self, arguments: str) -> None:
        """lines COUNT LIMITS: the best lines, after each step of a search."""
        text, _, rest = arguments.partition(" ")
        state = self.state
        count = max(whole_number(text, "the number of lines", 3), 1)
        limits = wire.parse_go(rest, state)[0]

        def send(report: Report) -> None:
            self._send_data(views.describe_report(report, state, self.player.wdl))

        def think(control: Control) -> None:
            self.think(state, limits, control, send, count, full_strength=True)

        if not state.is_over:
            self.start_search(think, infinite=limits.infinite)

    @command("review", role=Role.SEARCH)
    def _review(self, arguments: str) -> None:
        """review LIMITS: what the position's last move loses. After a stop there is no answer."""
        after = self.state
        if not (before := after.previous):
            raise InputError("there is no move to review")
        limits = wire.parse_go(arguments, before)[0]

        def think(control: Control) -> None:
            with contextlib.suppress(CancelledError):
                row = analyse_move(OwnAnalyst(self.player, limits, control), after)
                self._send_data(views.describe_row(row, before))

        self.start_search(think)

    @command("unreview")
    def _unreview(self, record: str) -> None:
        self._send_data(describe_unreviewed(_parse_json(record), self.player.game))

    @command("summary")
    def _summary(self, rows: str) -> None:
        """summary JSON: each player's totals, from the answers to `review`."""
        self._send_data(views.describe_summaries(_parse_json(rows), self.player.game))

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
        """load SUFFIX BASE64 [NAME BASE64]...: take a file, and those that go with it."""
        suffix, _, rest = arguments.partition(" ")
        content, *words = rest.split(" ")
        self._file = OpenFile()
        try:
            data = base64.b64decode(content, validate=True)
            pairs = zip(words[::2], words[1::2], strict=True)
            companions = {name: base64.b64decode(text, validate=True) for name, text in pairs}
        except ValueError:
            raise InputError("load takes a suffix, and a file's bytes in base64") from None
        if not data or not (entries := list_games(data, suffix, self.player.game, companions)):
            raise InputError("this file holds no game")
        self._file = OpenFile(entries, suffix.lower())

    @command("paste")
    def _paste(self, arguments: str) -> None:
        """paste JSON: the one `record` that a text holds, or else a `file` of its games."""
        found = read_pasted(str(_parse_json(arguments)), self.state, self._menu.games())
        if isinstance(found, PastedFile):
            self._send_data({"file": found._asdict()})
        else:
            self._send_data({"record": describe_record(found)})

    @command("list")
    def _list(self, _: str) -> None:
        self._send_data(self._file.rows())

    @command("record")
    def _record(self, arguments: str) -> None:
        """record N: the loaded file's Nth game."""
        self._send_data(self._file.describe(whole_number(arguments, "a game's number")))

    @command("export")
    def _export(self, arguments: str) -> None:
        """export FORMAT JSON: a file in base64, of a list for `OpenFile.export`."""
        name, _, text = arguments.partition(" ")
        games = _parse_json(text)
        if not isinstance(games, list):
            raise InputError("export takes a list of games")
        self._send_data(base64.b64encode(self._file.export(name, games, self.player.game)).decode())


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"'{brief(text)}' is no JSON") from None
