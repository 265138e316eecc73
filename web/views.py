"""A game and its positions as plain data, from which the page draws them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..analysis import display
from ..games.board import Board, Piece
from ..games.game import AnyGame
from ..games.starts import start_fens
from ..games.state import Count, Result, State
from ..records.formats import writable_formats
from ..records.jsonl import result_fields
from ..records.notation import move_number, move_text


def describe_game(game: AnyGame) -> dict[str, Any]:
    board = display.cell_board(game)
    return {
        "name": game.name,
        "title": display.title_of(game),
        "spec": game.spec,
        "sides": game.sides,
        "goal": game.goal_text,
        "unit": display.score_unit(game),
        "starts": start_fens(game),
        "board": board and _describe_board(board, game),
        "has_piles": bool(game.board and game.board.piles),
        "formats": [found.suffixes[0] for found in writable_formats(game)],
    }


def _describe_board(board: Board, game: AnyGame) -> dict[str, Any]:
    kings = (piece._asdict() for piece in board.pieces if piece.name == game.net_inputs.king)
    has_discs = board.look == "felt" or (board.look == "chequered" and not board.pieces[0].figure)
    return {
        "rows": board.rows,
        "columns": board.columns,
        "look": board.look,
        "bottom_side": display.bottom_side(game),
        "has_gravity": display.has_gravity(game),
        "is_counted": has_discs,
        "king": next(kings, None),
        "cells": [cell._asdict() for cell in board.cells],
        "row_labels": board.row_labels,
        "column_labels": board.column_labels,
    }


def describe_move(before: State, after: State, number: int) -> dict[str, Any]:
    """The fields of a node in the page's tree."""
    return {
        "move": before.move_text(after.last_move),
        "label": move_text(before, after),
        "side": before.side,
        "number": number,
    }


def describe_result(result: Result, game: AnyGame) -> dict[str, Any]:
    text = result.describe(game)
    return result_fields(result) | {"winner": result.winner, "text": text}


def describe_count(count: Count, game: AnyGame) -> dict[str, Any]:
    cells = {"dead": count.dead, "territory": count.territory}
    return {"result": describe_result(count.result, game), "count": cells}


def describe_state(state: State) -> dict[str, Any]:
    game, result, previous = state.game, state.final_result, state.previous
    kinds, barred, king = _Kinds(game), display.barred_cells(state), display.checked_king(state)
    view = {
        "plies": state.plies,
        "side": state.side,
        "pieces": {name: kinds.number(*it) for name, it in display.pieces_of(state).items()},
        "piles": _piles(state),
        "text": "" if game.board else game.draw(state.position),
        **_describe_moves(state, kinds),
        "kinds": kinds.described,
        "must_pass": state.must_pass,
        "barred": barred,
        "marks": {"ko": display.ko_cells(barred), "check": [king] if king else []},
        "remark": display.remark_on(state),
        "node": previous and describe_move(previous, state, move_number(previous)),
        "last": previous and {"path": display.last_path(state), "piles": _piles(previous)},
        "result": result and describe_result(result, game),
    }
    return view | describe_count(state.count, game) if state.count else view


class _Kinds:
    """Numbers the kinds of piece in a view. In a game of counts, each count is a kind."""

    def __init__(self, game: AnyGame) -> None:
        self._pieces = game.board.pieces if game.board else ()
        self.described: list[dict[str, Any]] = []

    def number(self, side: int | None, piece: Piece) -> tuple[int | None, int]:
        # The first kind is a plain disc. A later one without a figure shows its letter.
        text = piece.figure or (piece.symbols[side or 0] if piece in self._pieces[1:] else "")
        kind = {"name": piece.name, "figure": piece.figure, "text": text}
        if kind not in self.described:
            self.described.append(kind)
        return side, self.described.index(kind)


def _piles(state: State) -> Sequence[int] | None:
    board = state.game.board
    return board.piles(state.game.planes(state.position)) if board and board.piles else None


def _describe_moves(state: State, kinds: _Kinds) -> dict[str, Any]:
    """With `may_skip`, a click on a long path's last cell stands for those before it."""
    legal = () if state.is_over else state.legal_moves
    all_paths = {move: display.paths_of(state, move) for move in legal}
    long = [move for move, paths in all_paths.items() if paths and len(paths[0]) > 2]
    may_skip = all(display.passes_through(state, move) for move in long)

    def clicks(path: display.Path) -> display.Path:
        return (path[0], path[-1]) if may_skip else path

    uses = Counter(it for paths in all_paths.values() for it in set(map(clicks, paths)))
    has_piles, moves = _piles(state) is not None, []
    for move, paths in all_paths.items():
        text = state.move_text(move)
        fields: dict[str, Any] = {"text": text, "label": text, "paths": paths}
        if has_piles:
            fields["piles"] = _piles(state.play(move))
        elif any(uses[clicks(path)] > 1 for path in paths):  # these need a picker
            after = state.play(move)
            fields["label"] = move_text(state, after)
            if arriving := display.pieces_of(after).get(paths[0][-1]):
                fields |= {"piece": kinds.number(*arriving), "value": arriving[1].value}
        moves.append(fields)
    return {"moves": moves, "may_skip": may_skip}
