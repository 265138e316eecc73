"""Judges one move: what was best, and how much less the played move is worth."""

import dataclasses
from functools import cached_property
from typing import NamedTuple

from ..protocol.replaying import Replayer
from ..search.limits import Limits
from ..search.player import Player
from ..search.scores import Score

WON = 100_000  # what a forced win counts as, where a score must be one number
# By how much a move must lower the mover's chance to win.
_MARKS = {"blunder": 0.25, "mistake": 0.09}


class Question(NamedTuple):
    fen: str | None
    moves: tuple[str, ...]  # the last is the one to judge


class Verdict(NamedTuple):
    """Scores are for the mover."""

    ply: int  # from 1
    side: int
    move: str
    line: list[str]  # the best move, and what should follow
    score: Score
    played: Score
    depth: int
    mark: str | None
    win_chance: float  # after the played move

    @property
    def best(self) -> str:
        return self.line[0]

    @property
    def loss(self) -> int:
        return as_number(self.score) - as_number(self.played)


def as_number(score: Score) -> int:
    if score.unit == "mate":
        return WON if score.value > 0 else -WON
    return min(max(score.value, 1 - WON), WON - 1)


class Reviewer:
    """Each worker has its own copy."""

    def __init__(self, options: dict[str, str], limits: Limits) -> None:
        self.options, self.limits = options, limits

    @cached_property
    def _player(self) -> Player:
        return Player(self.options)

    @cached_property
    def _replayer(self) -> Replayer:
        return Replayer(resumes=True)

    def judge(self, question: Question) -> Verdict:
        player = self._player
        after = self._replayer.state_after(player.game, question.fen, list(question.moves))
        state, move = after.previous, after.last_move
        assert state
        player.new_game()  # so that no verdict depends on which worker gives it
        if state.is_over:  # the record plays on past a draw by rule
            drawn, text = Score("cp", 0), state.move_text(move)
            return Verdict(after.plies, state.side, text, [text], drawn, drawn, 0, None, 0.5)
        report = player.think(state, self.limits, full_strength=True)
        best = played = report.lines[0]
        if move != report.move and move in state.legal_moves:  # a null move is not judged
            limits = self._only(move, report.depth, report.is_exact)
            played = player.think(state, limits, full_strength=True).lines[0]
            if played.score == best.score or as_number(played.score) > as_number(best.score):
                best = played
        chance = played.score.win_chance(player.wdl)
        drop = best.score.win_chance(player.wdl) - chance
        return Verdict(
            after.plies,
            state.side,
            state.move_text(move),
            state.line_text(best.moves),
            best.score,
            played.score,
            report.depth,
            next((mark for mark, least in _MARKS.items() if drop >= least), None),
            chance,
        )

    def _only(self, move: int, depth: int, is_exact: bool) -> Limits:
        """Limits under which the score of `move` compares with one that was found at `depth`."""
        limits = dataclasses.replace(self.limits, searchmoves=(move,))
        if not self._player.search.has_depth or limits.depth is not None:
            return limits
        return dataclasses.replace(
            limits,
            depth=None if is_exact else max(depth, 1),
            nodes=limits.nodes and 4 * limits.nodes,
            movetime=limits.movetime and 4 * limits.movetime,
        )
