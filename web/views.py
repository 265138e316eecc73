"""A game and its positions as plain data, from which the page draws them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..analysis.display import cell_board, last_path, path_of, pieces_of, title_of
from ..games.board import Board
from ..games.game import AnyGame
from ..games.state import State
from ..records.formats import writable_formats


def describe_game(game: AnyGame) -> dict[str, Any]:
    board = cell_board(game)
    return {
        "name": game.name,
        "title": title_of(game),
        "spec": game.spec,
        "sides": game.sides,
        "board": board and _describe_board(board),
        "has_piles": bool(game.board and game.board.piles),
        "formats": [found.suffixes[0] for found in writable_formats(game)],
    }


def _describe_board(board: Board) -> dict[str, Any]:
    return {
        "rows": board.rows,
        "columns": board.columns,
        "look": board.look,
        "is_oriented": board.second_view != "same",
        "cells": [cell._asdict() for cell in board.cells],
        "pieces": [piece._asdict() for piece in board.pieces],
        "row_labels": board.row_labels,
        "column_labels": board.column_labels,
    }


def describe_state(state: State) -> dict[str, Any]:
    result, previous = state.final_result, state.previous
    last = previous and {
        "text": previous.move_text(state.last_move),
        "path": last_path(state),
        "piles": _piles(previous),
    }
    return {
        "plies": state.plies,
        "side": state.side,
        "pieces": pieces_of(state),
        "piles": _piles(state),
        "text": "" if state.game.board else state.game.draw(state.position),
        "moves": [] if result else _describe_moves(state),
        "must_pass": state.must_pass,
        "last": last,
        "result": result and {"winner": result.winner, "text": state.describe_result(result)},
        "count": state.count and {"dead": state.count.dead, "territory": state.count.territory},
    }


def _piles(state: State) -> Sequence[int] | None:
    board = state.game.board
    return board.piles(state.game.planes(state.position)) if board and board.piles else None


def _describe_moves(state: State) -> list[dict[str, Any]]:
    paths = {move: path_of(state, move) for move in state.legal_moves}
    path_counts, has_piles = Counter(paths.values()), _piles(state) is not None
    moves = []
    for move, path in paths.items():
        fields: dict[str, Any] = {"text": state.move_text(move), "path": path}
        if has_piles:
            fields["piles"] = _piles(state.play(move))
        elif path and path_counts[path] > 1:  # promotions differ only in the piece that arrives
            fields["piece"] = pieces_of(state.play(move)).get(path[-1])
        moves.append(fields)
    return moves
