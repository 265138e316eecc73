"""The commands with which GoGui lets the engine referee a game that is not Go."""

from typing import TYPE_CHECKING

from ...base.errors import InputError
from ..server import command
from . import wire
from .session import GtpSession

if TYPE_CHECKING:
    from ...games.board import Board


class GoGuiCommands(GtpSession):
    @property
    def _grid(self) -> "Board":
        game = self.board.game
        if game.board is None:
            raise InputError(f"{game.name} has no board")
        return game.board

    @command("gogui-rules_game_id")
    def _game_id(self, _: str) -> str:
        return self.board.game.name.capitalize()

    @command("gogui-rules_board_size")
    def _rules_board_size(self, _: str) -> str:
        return str(max(self._grid.rows, self._grid.columns))

    @command("gogui-rules_board")
    def _rows(self, _: str) -> str:
        board, state = self._grid, self.board.state
        rows = [["."] * board.columns for _ in range(board.rows)]
        for cell, side, _piece in board.occupants(state.game.planes(state.position)):
            rows[cell.row][cell.column] = "X" if self.board.colours[side] == "black" else "O"
        if board.row_labels[:1] == ("1",):  # GoGui has row 1 at the bottom
            rows.reverse()
        return "\n".join(map("".join, rows))

    @command("gogui-rules_legal_moves")
    def _legal_moves(self, _: str) -> str:
        state = self.board.state
        legal = [] if state.is_over else state.legal_moves
        return " ".join(wire.vertex(state, move) for move in legal)

    @command("gogui-rules_side_to_move")
    def _side_to_move(self, _: str) -> str:
        return self.board.colours[self.board.state.side]

    @command("gogui-rules_final_result")
    def _final_result(self, _: str) -> str:
        state = self.board.state
        return state.describe_result(state.final_result).capitalize()
