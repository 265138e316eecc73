"""Games, moves, results and scores as the terminal and the browser show them."""

import functools
import random
import re
from collections.abc import Collection

from ...base.errors import IllegalMoveError, InputError, brief
from ...games.board import Board, Piece
from ...games.game import NULL_MOVE, AnyGame, part_of
from ...games.parts.customs import Customs
from ...games.state import Count, HistoryRules, State, random_game
from ...search.scores import Score
from .captures import taken_by_last_move

Path = tuple[str, ...]  # the names of the cells that a move visits


def title_of(game: AnyGame) -> str:
    """Its name among players, or else its class name as words; then any unusual parameters."""
    title = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", type(game).__name__)
    usual = {field.name: field.default for field in game.parameters()}
    for name, values in part_of(game, Customs).titles.items():
        if all(getattr(game, key) == value for key, value in values.items()):
            title, usual = name, usual | values
    changed = [key for key, value in usual.items() if getattr(game, key) != value]
    words = [f"{key.replace('_', ' ')} {str(getattr(game, key)).lower()}" for key in changed]
    return ", ".join([title, *words])


def cell_board(game: AnyGame) -> Board | None:
    """The game's board as people are shown it, if they are shown its cells."""
    return game.board.visible if game.board and not game.board.piles else None


def bottom_side(game: AnyGame) -> int | None:
    """Who sits at the bottom of the board as it is drawn, if the sides have ends of their own."""
    if not (board := cell_board(game)):
        return None
    if board.is_oriented:
        return 0
    start = State.start(game)
    if board.layout and board.look == "pits":
        heights = dict(zip(board.by_name, (y for _, y in board.layout.points), strict=True))
        pits = [name for move in start.legal_moves for name in path_of(start, move)]
        return 0 if all(2 * heights[name] >= board.layout.size[1] for name in pits) else 1
    pieces = pieces_of(start).items()
    first, second = (
        [board.by_name[name].row for name, (owner, _) in pieces if owner == side] for side in (0, 1)
    )
    if not first or not second:
        return None
    return 0 if min(first) > max(second) else 1 if min(second) > max(first) else None


def pieces_of(state: State) -> dict[str, tuple[int | None, Piece]]:
    """Each piece and its side, by its cell's name. A count, or a neutral piece, has no side."""
    shown = state.game.shown_pieces(state.position) if cell_board(state.game) else ()
    return {cell.name: (side, piece) for cell, side, piece in shown}


def paths_of(state: State, move: int) -> list[Path]:
    """Each way to click a move. Without `Game.move_path`, it is where the mover's pieces differ."""
    game = state.game
    if not cell_board(game) or move in (game.pass_move, NULL_MOVE):
        return []
    if paths := [path for path in game.move_paths(state.position, move) if path]:
        return paths
    before, after = (
        {name for name, (side, _) in pieces_of(it).items() if side == state.side}
        for it in (state, state.play(move))
    )
    left, entered = before - after, after - before
    return [(*left, *entered)] if len(left) <= 1 and len(entered) == 1 else []


def path_of(state: State, move: int) -> Path:
    return next(iter(paths_of(state, move)), ())


def passes_through(state: State, move: int) -> bool:
    """Whether a path's middle cells are only on the way, as in a capture, and not as in Amazons."""
    path, pieces = path_of(state, move), pieces_of(state.play(move))
    return not any(name in pieces for name in path[1:-1] if name != path[-1])


def last_path(state: State) -> Path:
    return path_of(state.previous, state.last_move) if state.previous else ()


def moves_by_column(state: State) -> dict[int, int]:
    """The move in each column, if each move is a cell in a column of its own."""
    board, paths = cell_board(state.game), [path_of(state, move) for move in state.legal_moves]
    if not board or any(len(path) != 1 for path in paths):
        return {}
    moves = dict(
        zip((board.by_name[path[0]].column for path in paths), state.legal_moves, strict=True)
    )
    return moves if len(moves) == len(paths) else {}


@functools.lru_cache(maxsize=64)
def has_gravity(game: AnyGame) -> bool:
    """Whether a move is the choice of a column, as in Connect Four. One random game tells."""
    board, start = cell_board(game), State.start(game)
    if not board or board.layout or board.rows == 1 or len(moves_by_column(start)) != board.columns:
        return False
    *played, _ = random_game(game, random.Random(1), len(board.cells)).history()
    return all(map(moves_by_column, played))


def checked_king(state: State) -> str | None:
    """The cell of the mover's king, if that is in check."""
    game = state.game
    if not (king := game.royal_piece) or not game.forced(state.position):
        return None
    pieces = pieces_of(state).items()
    return next((at for at, (side, it) in pieces if side == state.side and it.name == king), None)


def barred_cells(state: State) -> dict[str, str]:
    """On a board of lines, why each empty point that may not be played is barred."""
    game, board, reasons = state.game, cell_board(state.game), {}
    if not board or board.look != "lines" or not state.legal_moves:
        return {}
    usable = {*pieces_of(state), *map(state.move_text, state.legal_moves)}
    for name in board.by_name.keys() - usable:
        try:
            game.parse_move(state.position, name, state.legal_moves)
        except IllegalMoveError as error:
            if ": " in str(error):
                reasons[name] = f"{name} {error}"
        except InputError:  # a move is more than a point
            pass
    return reasons


def ko_cells(barred: dict[str, str]) -> list[str]:
    return [name for name, reason in barred.items() if re.search(r"\b(ko|repeats)\b", reason)]


def remark_on(state: State) -> str:
    """What the mover should be told: a check, a compulsory capture, or a ko."""
    if checked_king(state):
        return "check"
    if fewest := _fewest_taken(state):
        return f"a capture{f' of {fewest} pieces' if fewest > 1 else ''} is compulsory"
    kos = sorted(ko_cells(barred_cells(state)))
    return f"ko at {' and '.join(kos)}" if kos else ""


def _fewest_taken(state: State) -> int:
    """By any legal move."""
    counts = []
    for move in state.legal_moves:
        counts.append(taken_by_last_move(state.play(move)).total())
        if counts[-1] == 0:
            break
    return min(counts, default=0)


def recount(state: State, dead: Collection[str], cell: str) -> Count:
    """The final count, once the chain on `cell` has joined the `dead` stones or left them."""
    rules = part_of(state.game, HistoryRules)
    chain = state.count and rules.final_count(state, [cell])
    if not chain:
        raise InputError("stones are marked dead only when a game is counted")
    if not chain.dead:
        raise InputError(f"there is no stone on {brief(cell)}")
    count = rules.final_count(state, {*dead} ^ {*chain.dead})
    assert count
    return count


def score_unit(game: AnyGame) -> str:
    """What a score of 1.00 stands for, in the plural."""
    board = cell_board(game)
    if board and board.look == "felt":
        return "discs"
    return {"pawn": "pawns", "man": "men"}.get(board.pieces[0].name if board else "", "points")


def score_text(score: Score) -> str:
    if score.unit == "cp":
        return f"{score.value / 100:+.2f}"
    return f"{'wins' if score.value > 0 else 'loses'} in {abs(score.value)}"
