"""The standard commands that make sense for Go alone."""

import re
from typing import TYPE_CHECKING

from ...base.errors import InputError
from ...search.control import Control
from ..server import Role, command
from . import wire
from .session import GtpSession

if TYPE_CHECKING:
    from .go_board import GoBoard


class GoCommands(GtpSession):
    # printsgf must not replace these, since a board has no variations.
    _loaded_files: tuple[str, ...] = ()

    @property
    def _go_board(self) -> "GoBoard":
        from .go_board import GoBoard

        if not isinstance(self.board, GoBoard):
            raise InputError(f"{self.request.name} is for Go, not for {self.board.game.name}")
        return self.board

    @command("fixed_handicap", "place_free_handicap")
    def _place_handicap(self, arguments: str) -> str:
        count = wire.integer(arguments, "the number of stones")
        is_fixed = self.request.name == "fixed_handicap"
        self.board, vertices = self._go_board.place_handicap(count, is_fixed)
        return vertices

    @command("set_free_handicap")
    def _set_handicap(self, arguments: str) -> None:
        self.board = self._go_board.set_handicap(arguments.split())

    @command("final_status_list")
    def _final_status_list(self, arguments: str) -> str:
        return self._go_board.points_with_status(arguments.lower())

    @command("loadsgf")
    def _load(self, arguments: str) -> None:
        found = re.fullmatch(r"(.+?)(?:\s([0-9]{1,9}))?", arguments)
        if not found:
            raise wire.syntax_error("write loadsgf FILE, then perhaps a move's number")
        move_limit = max(int(found[2]) - 1, 0) if found[2] else None
        self.board = self._go_board.loaded(found[1].strip(), move_limit)
        self._loaded_files = (*self._loaded_files[-99:], found[1].strip())

    @command("printsgf")
    def _print(self, arguments: str) -> str:
        return self._go_board.sgf(arguments, self._loaded_files)

    @command("kgs-rules")
    def _rules(self, arguments: str) -> None:
        self.board = self._go_board.with_rules(arguments.lower())

    @command("kgs-genmove_cleanup", role=Role.SEARCH)
    def _clean_up(self, arguments: str) -> None:
        """Like genmove, but it does not pass while the opponent has dead stones on the board."""
        from ...games.go.closing import cleanup_moves

        side = self._go_board.side(arguments)
        state = self.board.with_to_move(side)

        def think(control: Control) -> None:
            self.reply(self.generate_move(side, state, control, tuple(cleanup_moves(state))))

        self.start_search(think)
