"""A game and its positions as plain data, from which the page draws them."""

from collections import Counter
from typing import Any

from ..analysis.display import heap_of, last_path, path_of, pieces_of, title_of
from ..games.board import Board
from ..games.game import AnyGame
from ..games.state import State
from ..records.formats import formats_of


def describe_game(game: AnyGame) -> dict[str, Any]:
    formats = [found for found in formats_of(game) if found.write]
    return {
        "name": game.name,
        "title": title_of(game),
        "spec": game.spec,
        "sides": game.sides,
        "clear_lead": game.clear_lead,
        "board": game.board and _describe_board(game.board),
        "formats": [found.suffixes[0] for found in formats],
    }


def _describe_board(board: Board) -> dict[str, Any]:
    return {
        "rows": board.rows,
        "columns": board.columns,
        "look": board.look,
        "has_ends": board.second_view != "same",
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
        "heap": heap_of(previous),
    }
    return {
        "plies": state.plies,
        "side": state.side,
        "pieces": pieces_of(state),
        "heap": heap_of(state),
        "text": "" if state.game.board else state.game.draw(state.position),
        "moves": [] if result else _describe_moves(state),
        "must_pass": state.must_pass,
        "last": last,
        "result": result and {"winner": result.winner, "text": state.describe_result(result)},
        "count": state.count and {"dead": state.count.dead, "territory": state.count.territory},
    }


def _describe_moves(state: State) -> list[dict[str, Any]]:
    paths = {move: path_of(state, move) for move in state.legal_moves}
    uses, has_heap = Counter(paths.values()), heap_of(state) is not None
    described = []
    for move, path in paths.items():
        facts: dict[str, Any] = {"text": state.move_text(move), "path": path}
        if has_heap:
            facts["heap"] = heap_of(state.play(move))
        elif path and uses[path] > 1:  # as promotions do, which differ in the piece that arrives
            facts["piece"] = pieces_of(state.play(move)).get(path[-1])
        described.append(facts)
    return described
