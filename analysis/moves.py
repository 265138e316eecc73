"""Analyses one move: the best move in its position, and what the played one loses."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..protocol.replaying import Replayer
from ..search.limits import Limits
from ..search.player import Player
from ..search.scores import Score

MATE_VALUE = 100_000  # stands for any forced win, where a score must be one number
_MARKS = {"blunder": 0.25, "mistake": 0.09}  # the least drop in the mover's chance to win
_CLEAR_CHANCE = 2 / 3  # MCTS marks no move if one side has this chance before and after it


class MoveAnalysis(NamedTuple):
    """Scores are for the side that moves."""

    ply: int  # from 1
    side: int
    move: str
    pv: list[str]  # begins with the best move
    best_score: Score
    played_score: Score
    depth: int
    mark: str | None
    win_chance: float  # after the played move

    @property
    def loss(self) -> int:
        return as_number(self.best_score) - as_number(self.played_score)


def as_number(score: Score) -> int:
    if score.unit == "mate":
        return MATE_VALUE if score.value > 0 else -MATE_VALUE
    return min(max(score.value, 1 - MATE_VALUE), MATE_VALUE - 1)


class MoveAnalyser:
    """Each worker gets a copy, and makes its own Player on first use."""

    def __init__(self, options: dict[str, str], limits: Limits) -> None:
        self._options, self._limits = options, limits
        self._replayer = Replayer(resumes=True)

    @cached_property
    def _player(self) -> Player:
        return Player(self._options)

    def analyse(self, fen_and_moves: tuple[str | None, Sequence[str]]) -> MoveAnalysis:
        """Analyse the last of the moves."""
        player, (fen, moves) = self._player, fen_and_moves
        after = self._replayer.state_after(player.game, fen, list(moves))
        state, move = after.previous, after.last_move
        assert state
        text = state.move_text(move)
        if state.is_over:  # the record plays on past a draw by rule
            draw = Score("cp", 0)
            return MoveAnalysis(after.plies, state.side, text, [text], draw, draw, 0, None, 0.5)
        player.new_game()  # with an empty table, the result does not depend on the worker
        report = player.think(state, self._limits, full_strength=True)
        best = played = report.lines[0]
        if move != report.move and move in state.legal_moves:  # a null move is not searched
            limits = self._limits_for(move, report.depth, report.is_exact)
            played = player.think(state, limits, full_strength=True).lines[0]
            if played.score == best.score or as_number(played.score) > as_number(best.score):
                best = played
        chance = played.score.win_chance(player.wdl)
        drop = best.score.win_chance(player.wdl) - chance
        stays_clear = chance >= _CLEAR_CHANCE or chance + drop <= 1 - _CLEAR_CHANCE
        if stays_clear and not player.search.has_depth:
            drop = 0  # playouts leave the loser a chance that is only their own noise
        mark = next((mark for mark, least in _MARKS.items() if drop >= least), None)
        pv = state.line_text(best.moves)
        return MoveAnalysis(
            after.plies, state.side, text, pv, best.score, played.score, report.depth, mark, chance
        )

    def _limits_for(self, move: int, depth: int, is_exact: bool) -> Limits:
        """Search `move` alone to the best move's depth, so that the two scores are comparable."""
        limits = dataclasses.replace(self._limits, searchmoves=(move,))
        if not self._player.search.has_depth or limits.depth is not None:
            return limits
        return dataclasses.replace(
            limits,
            depth=None if is_exact else max(depth, 1),
            nodes=limits.nodes and 4 * limits.nodes,
            movetime=limits.movetime and 4 * limits.movetime,
        )
