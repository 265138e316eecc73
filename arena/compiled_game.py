"""Plays the moves between two of our alpha-beta players without the referee's work at each move.

In a match at a low depth, Python would take five times as long as the searches. Here compiled code
plays each move and prepares the next search, and Python only passes the turn. The referee gets the
finished line and gives the result. The games are the same either way.
"""

import functools
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..games.game import AnyGame, Position
from ..games.repetition import is_repetition
from ..games.state import MAX_PLIES, HistoryRules, State
from ..jit.bits import as_words, signed
from ..jit.call import Call
from ..jit.memory import Array, zeros
from ..jit.struct import Struct, Variable
from ..search.alphabeta.aspiration import NO_SCORE, RootSearch
from ..search.alphabeta.begin import begin_search
from ..search.alphabeta.deepening import AlphaBeta
from ..search.alphabeta.searcher import UNLIMITED
from .players import InternalPlayer, MatchPlayer

_GAME_OVER = -1
_ENTER, _BEGIN, _PLAY = range(3)  # the steps of `_take_step`


class Line(Struct):
    """The game so far."""

    game: AnyGame
    legal_moves: Array
    # By ply:
    keys: Array
    words: Array  # the position's
    moves: Array
    scores: Array  # NO_SCORE for a forced pass

    plies = Variable()
    max_plies = Variable()

    def enter(self, pos: Position) -> int:
        """Note the position, and play forced passes. Returns the side to move, or _GAME_OVER."""
        game = self.game
        while True:
            ply, count = self.plies, game.moves(pos, self.legal_moves)
            self.keys[ply] = signed(game.hash(pos))
            for index, word in enumerate(as_words(pos)):
                self.words[ply, index] = signed(word)
            is_drawn = game.drawn(pos) or is_repetition(self.keys, ply, game.reversible_plies(pos))
            if count == 0 or is_drawn or ply >= self.max_plies:
                return _GAME_OVER
            if count > 1 or self.legal_moves[0] != game.pass_move:
                return int(game.side(pos))
            pos = self.play(pos, game.pass_move, NO_SCORE)

    def play(self, pos: Position, move: int, score: int) -> Position:
        self.moves[self.plies], self.scores[self.plies] = move, score
        self.plies += 1
        return self.game.play(pos, move)


def _take_step(line: Line, root: RootSearch, nodes: int, pos: Position, step: int) -> int:
    """One function for all three steps, since each compiled function costs seconds to compile."""
    if step == _BEGIN:
        begin_search(root, pos, line.keys, line.plies, nodes)
        return 0
    after = line.play(pos, int(root.line[3]), int(root.line[0])) if step == _PLAY else pos
    return line.enter(after)


class Seat(NamedTuple):
    """A player's two compiled calls."""

    step: Call
    search: Call
    root: RootSearch
    depth: int


class PlayedLine(NamedTuple):
    """From the opening on. The last position has no move."""

    positions: list[Position]
    moves: list[int]
    scores: list[int]
    depths: list[int]  # for each move but the forced passes, like `seconds`
    seconds: list[float]


class CompiledGame:
    def __init__(self, game: AnyGame, players: Sequence[MatchPlayer]) -> None:
        """Waits for the compiler."""
        self._game, self._seats = game, dict[MatchPlayer, Seat]()
        rows = MAX_PLIES + 1
        columns = zeros(rows), zeros((rows, len(game.start()))), zeros(rows), zeros(rows)
        self._line = Line(game, zeros(game.max_moves), *columns)
        searches = {player: search for player in players if (search := _search_of(player))}
        if len(searches) > 1 and not isinstance(game, HistoryRules):
            for player, search in searches.items():
                self._add_seat(player, search)

    def _add_seat(self, player: MatchPlayer, search: AlphaBeta) -> None:
        game, limits = self._game, player.config.limits
        nodes = min(limits.nodes or UNLIMITED, UNLIMITED)
        step = Call(_take_step, self._line, search.root, nodes, game.start(), _ENTER)
        step.compile()
        if step.is_compiled:
            depth = min(limits.depth or game.max_depth, game.max_depth)
            self._seats[player] = Seat(step, search.calls[0], search.root, depth)

    def suits(self, players: Sequence[MatchPlayer]) -> bool:
        return all(player in self._seats for player in players)

    def play(self, players: Sequence[MatchPlayer], opening: State, max_plies: int) -> PlayedLine:
        line, seats = self._line, [self._seats[player] for player in players]
        keys = opening.recent_keys()
        line.keys[: opening.plies] = 0
        line.keys[opening.plies - len(keys) : opening.plies] = keys
        line.plies, line.max_plies = opening.plies, max_plies
        for seat in seats:
            seat.root.last_depth = seat.depth
        depths, seconds, words, clock = [], [], line.words, time.perf_counter
        side = seats[0].step(opening.position, _ENTER)
        while side != _GAME_OVER:
            step, search, _, depth = seats[side]
            pos, began = tuple(words[line.plies].tolist()), clock()
            step(pos, _BEGIN)
            depths.append(max(search(pos, 0, 0, depth, NO_SCORE), 0))
            seconds.append(clock() - began)
            side = step(pos, _PLAY)
        played = slice(opening.plies, line.plies)
        positions = _positions(opening.position, words[opening.plies : line.plies + 1])
        moves, scores = line.moves[played].tolist(), line.scores[played].tolist()
        return PlayedLine(positions, moves, scores, depths, seconds)


def _search_of(player: MatchPlayer) -> AlphaBeta | None:
    """None for a player that needs the referee at each move."""
    limits = player.config.limits
    search = player.bare_search if isinstance(player, InternalPlayer) else None
    is_counted = not limits.is_timed and 0 not in (limits.depth, limits.nodes)
    return search if search and is_counted and search.calls[0].is_compiled else None


def _positions(model: Position, words: Array) -> list[Position]:
    columns = (
        column.tolist() if type(part) is int else column.view(np.uint64)
        for part, column in zip(model, words.T, strict=True)
    )
    return list(map(functools.partial(tuple.__new__, type(model)), zip(*columns, strict=True)))
