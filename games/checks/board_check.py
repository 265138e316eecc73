"""Holds the symmetries that a game declares against those that it has, for `anyply check`."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...base.errors import InputError
from ...jit.memory import Array
from ..board import Board
from ..cells.adapter import CellAdapter
from ..cells.symmetry import SymmetryTrial, images
from ..game import AnyGame, Game, Position
from ..state import State

_VIEWS = "same", "flipped", "rotated", "transposed"


def check_symmetries(game: AnyGame, states: Sequence[State]) -> Iterator[str]:
    """Notes for the game's author. Raises InputError if a declared symmetry does not hold."""
    if isinstance(game, CellAdapter):
        yield from _survey_notes(game)
    elif game.board and not game.board.piles and type(game).set_up is not Game.set_up:
        yield from _trial_notes(game, game.board, states)
    elif game.board and game.board.second_view == "same" and _starts_apart(game, game.board):
        yield (
            "the sides start at opposite ends, so the board likely needs second_view='flipped' or"
            " 'rotated', or evaluators will learn badly; with a `set_up`, that can be tried"
        )


def _survey_notes(game: CellAdapter) -> Iterator[str]:
    found = game.found
    if found.doubts:
        raise InputError(found.doubts[0])
    yield f"symmetries: {', '.join(list(found.symmetries)[1:]) or 'none'}"
    pairs = [f"{one} and {other}" for one, other in sorted(found.swap.items()) if one < other]
    swapped = f", with the values {', '.join(pairs)} swapped" if pairs else ""
    view = found.view_name or "none, so evaluators learn each side by itself"
    yield f"the second player's view: {view}{swapped}"


def _trial_notes(game: AnyGame, board: Board, states: Sequence[State]) -> Iterator[str]:
    """A `Game` keeps what it declares, since its stored weights rest on that."""
    places = {cell: place for place, cell in enumerate(board.cells)}

    def read(pos: Position) -> Array:
        cells = np.zeros(len(places), int)
        for cell, side, kind in board.occupants(game.planes(pos)):
            cells[places[cell]] = 1 + 2 * kind + side
        return cells

    def write(cells: Array, side: int, _: Sequence[int]) -> Position:
        pieces = zip(board.cells, (cells - 1).tolist(), strict=True)
        occupants = [(cell, code % 2, code // 2) for cell, code in pieces if code >= 0]
        return game.set_up(board.planes_of(occupants), side)

    games: list[list[Position]] = []
    for state in states:
        if state.plies == 0:
            games.append([])
        games[-1].append(state.position)
    trial, grid = SymmetryTrial(game, games, read, write), np.full((board.rows, board.columns), -1)
    for cell, place in places.items():
        grid[cell.row, cell.column] = place
    turns = images(grid)
    found = trial.symmetries(turns)
    if not set(board.symmetries) <= set(found.values()):
        raise InputError(
            f"the board's symmetry is '{board.symmetry}', but an image has other moves"
        )
    yield f"symmetries: {', '.join(list(found)[1:]) or 'none'}"
    if "mirrored" in found and board.symmetry == "none":
        word = "all" if len(found) == len(turns) > 2 else "mirror"
        yield f"give the board symmetry='{word}', and evaluators will learn sooner"

    firsts = range(1, 2 * len(board.pieces), 2)  # the second player's value is one more
    swap = {value: value + 1 for value in firsts} | {value + 1: value for value in firsts}
    views = {name: turns[name] for name in _VIEWS if name in turns}
    if trial.holds(board.view(1), swap):
        yield f"the second player's view: {board.second_view}"
    elif view := trial.view(views, [swap]):
        yield f"give the board second_view='{view[0]}', or evaluators will learn badly"


def _starts_apart(game: AnyGame, board: Board) -> bool:
    pieces = list(board.occupants(game.planes(game.start())))
    rows = [[cell.row for cell, owner, _ in pieces if owner == side] for side in (0, 1)]
    return all(rows) and bool(abs(np.mean(rows[0]) - np.mean(rows[1])) > board.rows / 3)
