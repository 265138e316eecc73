"""A game, its positions and their analysis, as plain data. page/types.d.ts has the shapes."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.errors import IllegalMoveError
from ...evaluators.nnue.evaluator import Nnue
from ...evaluators.regression.evaluator import Regression
from ...evaluators.squares.evaluator import Squares
from ...evaluators.wdl import Wdl
from ...games.board import Board, Piece
from ...games.game import DRAW, LOSS, WIN, AnyGame, Position, part_of
from ...games.parts.customs import Customs
from ...games.records.formats import formats_of, writable_formats
from ...games.records.jsonl import JSON_LINES
from ...games.records.notation import move_number, move_text
from ...games.state import Count, Result, State
from ...search.lookups import Lookups
from ...search.search import Report
from ...search.tables.root import TableResult
from ..analysis.moves import MoveAnalysis, loss_text, summaries
from ..playing import display
from ..playing.captures import captured_in

_LINE_LENGTH = 10


def describe_game(game: AnyGame) -> dict[str, Any]:
    board, usual_format = display.cell_board(game), formats_of(game)[0]
    return {
        "name": game.name,
        "title": display.title_of(game),
        "spec": game.spec,
        "sides": game.sides,
        "goal": game.goal_text,
        "unit": display.score_unit(game),
        "starts": game.start_fens(),
        "has_handicap": part_of(game, Customs).has_handicap(),
        "numbers_each_move": usual_format is not JSON_LINES and not usual_format.counts_pairs,
        "palette": [(side, _kind(game, side, it)) for side, it in game.placeable_pieces()],
        "board": board and _describe_board(board, game),
        "has_piles": bool(game.board and game.board.piles),
        "formats": [
            {"suffix": found.suffixes[0], "leaves_out": found.leaves_out}
            for found in writable_formats(game)
        ],
    }


def _describe_board(board: Board, game: AnyGame) -> dict[str, Any]:
    kings = (piece._asdict() for piece in board.pieces if piece.name == game.royal_piece)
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
        "layout": board.layout and board.layout._asdict(),
        "edge_owners": board.edge_owners,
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
    return result._asdict() | {"text": result.describe(game)}


def describe_count(count: Count, game: AnyGame) -> dict[str, Any]:
    cells = {"dead": count.dead, "territory": count.territory}
    return {"result": describe_result(count.result, game), "count": cells}


def describe_state(state: State) -> dict[str, Any]:
    game, result, previous = state.game, state.final_result, state.previous
    kinds = _Kinds(game)
    barred, king = display.barred_cells(state), display.checked_king(state)
    taken = sorted(captured_in(state).items(), key=lambda item: -item[0][1].value)
    view = {
        "fen": state.fen,
        "plies": state.plies,
        "side": state.side,
        "pieces": {name: kinds.number(*it) for name, it in display.pieces_of(state).items()},
        "captured": [{"piece": kinds.number(*piece), "count": count} for piece, count in taken],
        "can_win": [game.has_winning_material(state.position, side) for side in (0, 1)],
        "piles": _piles(state),
        "text": "" if game.board else game.draw(state.position),
        "variables": game.shown_variables(state.position),
        **_describe_moves(state, kinds),
        "kinds": kinds.described,
        "must_pass": state.must_pass,
        "barred": barred,
        "marks": {"ko": display.ko_cells(barred), "check": [king] if king else []},
        "remark": display.remark_on(state),
        "node": previous and describe_move(previous, state, move_number(previous)),
        "last": previous and _describe_last_move(previous, state),
        "result": result and describe_result(result, game),
    }
    return view | describe_count(state.count, game) if state.count else view


def _describe_last_move(before: State, after: State) -> dict[str, Any]:
    is_pass = after.last_move == after.game.pass_move
    return {"path": display.last_path(after), "piles": _piles(before), "is_pass": is_pass}


class _Kinds:
    """Numbers the kinds of piece in a view. In a game of counts, each count is a kind."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self.described: list[dict[str, Any]] = []

    def number(self, side: int | None, piece: Piece) -> tuple[int | None, int]:
        kind = _kind(self._game, side, piece)
        if kind not in self.described:
            self.described.append(kind)
        return side, self.described.index(kind)


def _kind(game: AnyGame, side: int | None, piece: Piece) -> dict[str, Any]:
    """The first kind is a plain disc. A later one without a figure shows its letter."""
    is_later = game.board and piece in game.board.pieces[1:]
    text = piece.figure or (piece.symbols[side or 0] if is_later else "")
    return {"name": piece.name, "figure": piece.figure, "text": text}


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
    has_piles = _piles(state) is not None
    moves = []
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


def describe_report(report: Report, state: State, wdl: Wdl) -> dict[str, Any]:
    """For the first player. `lead` is the chance to win, less that to lose."""
    sign = 1 if state.side == 0 else -1
    lines = [
        {
            "unit": line.score.unit,
            "value": sign * line.score.value,
            "moves": _describe_line(state, state.line_text(line.moves[:_LINE_LENGTH])),
        }
        for line in report.lines
    ]
    effort = {"depth": report.depth, "nodes": report.nodes, "is_exact": report.is_exact}
    return {"lines": lines, "lead": sign * (2 * report.score.win_chance(wdl) - 1)} | effort


def _describe_line(state: State, moves: Sequence[str]) -> list[dict[str, Any]]:
    """As nodes of the page's tree. It ends before a move that the game's history forbids."""
    line = []
    with contextlib.suppress(IllegalMoveError):
        for text in moves:
            after = state.after([text])
            line.append(describe_move(state, after, move_number(state)))
            state = after
    return line


def describe_row(row: MoveAnalysis, state: State) -> dict[str, Any]:
    """Of the move from `state`. `line` has the better line, or only its first move if unmarked."""
    length = _LINE_LENGTH if row.mark else 1
    line = _describe_line(state, row.pv[:length]) if row.best != row.move else []
    return row | {"line": line, "loss_text": loss_text(row)}


def describe_summaries(rows: Sequence[dict[str, Any]], game: AnyGame) -> list[dict[str, Any]]:
    found = []
    for it in summaries([MoveAnalysis(row) for row in rows]):
        loss = it.mean_loss / 100 if it.mean_points_lost is None else it.mean_points_lost
        counts = {"side": it.side, "mistakes": it.mistakes, "blunders": it.blunders}
        found.append(counts | {"loss": f"{loss:.2f} {display.score_unit(game)}"})
    return found


def describe_lookups(lookups: Lookups, state: State) -> dict[str, Any] | None:
    """From the book and the tables, if they have the position: a title, and each move's note."""

    def entry(move: int, note: str) -> dict[str, str]:
        label = move_text(state, state.play(move))
        return {"move": state.move_text(move), "label": label, "note": note}

    found = {}
    if state.is_over:
        return None
    if lookups.book and (moves := lookups.book.moves(state)):
        found["book"] = {"title": "Book", "moves": [entry(it.move, it.note) for it in moves]}
    if lookups.tables and (result := lookups.tables.result(state)):
        verdict = f"{state.game.sides[state.side]} {_table_note(result)}"
        notes = [entry(it.move, _table_note(it.result)) for it in lookups.tables.moves(state)]
        found["table"] = {"title": f"Tables: {verdict}", "moves": notes}
    return found or None


def _table_note(result: TableResult | None) -> str:
    if result is None:
        return "unknown"
    if result.plies is None:
        return {WIN: "wins", DRAW: "draws", LOSS: "loses"}[result.outcome]
    return display.score_text(result.score)


def cell_values(evaluator: object, game: AnyGame, pos: Position) -> list[int] | None:
    """For each of `board.cells`, the value in hundredths of a piece of the mover's there.

    The piece is of the kind on that cell, or of the board's first kind. For patterns and nets, the
    value is half the change in score when the piece changes sides. Only the cells are scored, since
    the changed board may be no legal position. None for an evaluator of another family.
    """
    board = game.board
    if board is None or not isinstance(evaluator, Squares | Regression | Nnue):
        return None
    side = int(game.side(pos))
    occupants = list(board.occupants(game.planes(pos)))
    kinds = {cell: piece for cell, _, piece in occupants}
    if isinstance(evaluator, Squares):
        opening, ending = evaluator.values[0], evaluator.values[-1]
        values = opening + (ending - opening) * int(game.phase(pos)) / max(game.phases - 1, 1)
        seen = zip(board.cells, board.view(side), strict=True)
        return [int(np.rint(values[kinds.get(cell, 0), place])) for cell, place in seen]
    scorer, phase, result = evaluator.for_thread(), evaluator.phase(game, pos), []
    for cell in board.cells:
        rest = [occupant for occupant in occupants if occupant[0] != cell]
        kind = kinds.get(cell, 0)
        own, other = (
            scorer.score_cells(board.planes_of([*rest, (cell, owner, kind)]), side, phase)
            for owner in (side, 1 - side)
        )
        result.append((own - other) // 2)
    return result
