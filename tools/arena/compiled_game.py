"""Seats a match's players in the compiled game runner, where their moves would be the same."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...games.game import NULL_MOVE, AnyGame, Position
from ...games.repetition import is_repetition
from ...games.state import DRAWN_BY_REPETITION, HistoryRules, Result, State
from ...jit.memory import Array
from ...search.runner import NOT_ASKED, GameRunner, Seated, Terms
from ...search.scores import NO_SCORE
from .players import InternalPlayer, MatchPlayer


class PlayedLine(NamedTuple):
    """From the opening on. The last position has no move."""

    positions: list[Position]
    moves: list[int]
    scores: list[int]  # NO_SCORE for a forced pass, and for a policy's move
    depths: list[int]
    result: Result | None  # None if it was cut short
    # By side:
    seconds: list[float]
    choices: list[int]  # how many moves it was asked for


class CompiledGame:
    def __init__(self, game: AnyGame, players: Sequence[MatchPlayer]) -> None:
        """Waits for the compiler."""
        self._runner, self._seats = GameRunner.create(game), dict[MatchPlayer, Seated]()
        seats = {it: it.seat for it in players if isinstance(it, InternalPlayer) and it.seat}
        # The referee alone knows which moves the history allows before a search.
        if len(seats) > 1 and not isinstance(game, HistoryRules):
            for player, seat in seats.items():
                seated = self._runner.seat(seat)
                if seated.call.compile() and seated.call.is_compiled:
                    self._seats[player] = seated

    def suits(self, players: Sequence[MatchPlayer], opening: State) -> bool:
        is_legal = all(state.last_move != NULL_MOVE for state in opening.history())
        return is_legal and all(player in self._seats for player in players)

    def play(self, players: Sequence[MatchPlayer], opening: State, max_plies: int) -> PlayedLine:
        runner, seats = self._runner, [self._seats[player] for player in players]
        seconds = runner.play(seats, Terms(max_plies, asks_for_passes=False), opening=opening)
        played = slice(opening.plies, runner.plies)
        sides, depths = runner.sides[played], runner.depths[played]
        has_scores = np.array([seat.has_scores for seat, _ in seats])[sides] & (depths != NOT_ASKED)
        positions = _positions(opening.position, runner.words[opening.plies : runner.plies + 1])
        result = State(opening.game, positions[-1]).result
        reversible = opening.game.reversible_plies(positions[-1])
        if not result and is_repetition(runner.keys, runner.plies, reversible):
            result = DRAWN_BY_REPETITION
        return PlayedLine(
            positions,
            runner.moves[played].tolist(),
            np.where(has_scores, runner.scores[played], NO_SCORE).tolist(),
            depths.tolist(),
            result,
            seconds,
            np.bincount(sides[depths != NOT_ASKED], minlength=2).tolist(),
        )


def _positions(model: Position, words: Array) -> list[Position]:
    columns = (
        column.tolist() if type(part) is int else column.view(np.uint64)
        for part, column in zip(model, words.T, strict=True)
    )
    return list(map(functools.partial(tuple.__new__, type(model)), zip(*columns, strict=True)))
