"""Played games in two forms: moves, which are small, and positions, which trainers need."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ....base.errors import InputError
from ....games.game import AnyGame, Position
from ....games.records.record import Record
from ....jit.bits import as_words, signed
from ....jit.call import Call
from ....jit.memory import Array, zeros
from ....search.runner import NOT_ASKED, QUIET, GameRunner, is_quiet
from ....search.scores import DECIDED, MATE

MAX_PLIES = 1024  # a longer game is a draw
UNSCORED = 4  # a flag beside the runner's: the score says nothing, so learn from the result

Columns = TypeVar("Columns", bound=tuple[Array, ...])


class Games(NamedTuple):
    """Games from the usual start, with a row for each position. A game's last row has no move."""

    moves: Array
    scores: Array  # on the search's scale, for the side to move
    flags: Array
    lengths: Array  # for each game, its rows
    # Only from a policy net: its search's improved policies, one after another.
    policy_sizes: Array = zeros(0, np.int32)  # for each row; 0 if it has none
    policy_moves: Array = zeros(0)
    policy_shares: Array = zeros(0, np.float16)


class Trajectories(NamedTuple):
    """The same rows, with the positions as evaluators see them."""

    planes: Array  # [position, word]
    sides: Array
    phases: Array  # the game's own
    scores: Array
    flags: Array
    lengths: Array
    positions: Array = zeros((0, 1))  # [position, word], if they were asked for


def concatenated(parts: Sequence[Columns]) -> Columns:
    return tuple.__new__(type(parts[0]), map(np.concatenate, zip(*parts, strict=True)))


def position_columns(game: AnyGame, size: int) -> tuple[Array, Array, Array]:
    """Room for planes, sides and phases."""
    words = len(game.planes(game.start()))
    return zeros((size, words), np.uint64), zeros(size, np.uint8), zeros(size, np.uint16)


def write_planes(game: AnyGame, pos: Position, out: Array) -> None:
    for index, word in enumerate(as_words(game.planes(pos))):
        out[index] = word


def last_game(runner: GameRunner, is_scored: bool) -> Games:
    rows = runner.plies + 1
    moves, scores, flags = (it[:rows].copy() for it in (runner.moves, runner.scores, runner.flags))
    if not is_scored:
        flags[runner.depths[:rows] != NOT_ASKED] |= UNSCORED
        flags[-1] = 0
    return Games(moves, scores, flags, np.array([rows], np.int32))


def result_of(game: AnyGame, final_score: Array) -> Array:
    """From -1 to 1. A game that was adjudicated is a draw, unless one side was far ahead."""
    return np.where(np.abs(final_score) > 2 * game.clear_lead, np.sign(final_score), 0)


def _phase(game: AnyGame, pos: Position) -> int:
    return min(max(game.phase(pos), 0), game.phases - 1)


def _replay(game: AnyGame, moves: Array, out: Trajectories, legal: Array, start: Position) -> bool:
    """Returns whether every move was legal."""
    row = 0
    for length in out.lengths:
        pos = start  # `game.start` need not compile
        for left in range(length, 0, -1):
            write_planes(game, pos, out.planes[row])
            out.sides[row], out.phases[row] = game.side(pos), _phase(game, pos)
            if len(out.positions):
                for index, word in enumerate(as_words(pos)):
                    out.positions[row, index] = signed(word)
            if left > 1:
                move, is_legal = int(moves[row]), False
                for index in range(game.moves(pos, legal)):
                    is_legal |= legal[index] == move
                if not is_legal:
                    return False
                pos = game.play(pos, move)
            row += 1
    return True


def replay(game: AnyGame, games: Games, keeps_positions: bool = False) -> Trajectories:
    rows, start = len(games.moves), game.start()
    positions = zeros((rows if keeps_positions else 0, len(start)))
    columns = position_columns(game, rows)
    found = Trajectories(*columns, games.scores, games.flags, games.lengths, positions)
    call = Call(_replay, game, games.moves, found, zeros(game.max_moves), start)
    call.compile()
    if not call():
        raise InputError(f"it holds a move that the rules of {game.spec} do not allow")
    return found


def from_records(records: Sequence[Record]) -> Trajectories:
    """Of games that have a result. Only each one's last position has a score."""
    game = records[0].game
    lengths = np.array([record.state.plies + 1 for record in records])
    size, row = int(lengths.sum()), 0
    planes, sides, phases = position_columns(game, size)
    scores, flags = zeros(size, np.int32), zeros(size, np.uint8)
    for record in records:
        for state in record.state.history():
            pos = state.position
            planes[row], sides[row], phases[row] = game.planes(pos), state.side, _phase(game, pos)
            if before := state.previous:
                was_quiet = is_quiet(game, before.position, state.last_move)
                flags[row - 1] = UNSCORED | QUIET if was_quiet else UNSCORED
            row += 1
        scores[row - 1] = _last_score(record)
    return Trajectories(planes, sides, phases, scores, flags, lengths)


def _last_score(record: Record) -> int:
    """For the side to move at the end."""
    result = record.result
    assert result
    if result.winner is None:
        return 0
    score = DECIDED + round(100 * result.margin) if result.margin else MATE
    return score if result.winner == record.state.side else -score
