"""Self-play in compiled code: games with a small search for each move, and some random moves."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arena.portable import Portable
from ...evaluators.regression import Model, Regression
from ...games.game import AnyGame, Position
from ...games.registry import load_game
from ...jit.bits import as_words, mix, signed
from ...jit.call import Call
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ...search.alphabeta.root import search_root
from ...search.alphabeta.searcher import UNLIMITED, Searcher
from ...search.alphabeta.solving import Solving
from ...search.alphabeta.table import Table
from ...search.scores import DECIDED, INFINITY, final_score
from ...search.search import Setup
from ...search.techniques import parse_techniques
from .runner import Court

MAX_PLIES = 600  # a longer game is broken off, and its last score stands
_SOLVING_PATIENCE = 10  # a solver's nodes are cheap, and its labels have no error
QUIET, FOLLOWED = 1, 2  # a position is fit to learn from; the next one came by the best move


class Style(NamedTuple):
    """How the games are played."""

    nodes: int  # a move's search starts no further depth after so many
    opening: int  # up to so many plies at the start are random
    exploration: int  # so many later moves in a thousand are random
    hopeless: int = INFINITY  # a game is broken off at such a score


class Trace(NamedTuple):
    """The positions of some games, in order. The last of a game has no FOLLOWED mark."""

    planes: Array  # [position, word]
    sides: Array
    phases: Array
    scores: Array  # on the search's scale, for the side to move
    marks: Array
    lengths: Array  # how many positions each game has

    @classmethod
    def empty(cls, game: AnyGame, size: int) -> "Trace":
        words = len(game.planes(game.start()))
        kinds = np.uint8, np.uint16, np.int32, np.uint8
        sides, phases, scores, marks = (zeros(size, kind) for kind in kinds)
        return cls(zeros((size, words), np.uint64), sides, phases, scores, marks, zeros(0))

    @classmethod
    def joined(cls, traces: list["Trace"]) -> "Trace":
        return cls(*map(np.concatenate, zip(*traces, strict=True)))


class Sparring(Struct):
    """One thread's game against itself."""

    searcher: Searcher
    judge: Regression
    court: Court
    trace: Trace
    length = Variable()

    def note(self, pos: Position, score: int, marks: int) -> None:
        game, trace, row = self.searcher.game, self.trace, self.length
        for index, word in enumerate(as_words(game.planes(pos))):
            trace.planes[row, index] = word
        trace.sides[row], trace.phases[row] = game.side(pos), self.judge.phase(game, pos)
        trace.scores[row], trace.marks[row] = score, marks
        self.length += 1


def play_game(sparring: Sparring, style: Style, seed: int, number: int) -> None:
    """The random opening is left out of the trace."""
    s, court = sparring.searcher, sparring.court
    game, random, pos = s.game, court.random, s.game.start()
    random.seed(signed(mix(mix(0, seed), number)))
    opening = random.below(style.opening + 1)
    sparring.length = court.plies = 0
    while court.goes_on(pos):
        move = court.random_move()
        if court.plies >= opening:
            court.brief(s, pos)
            score, best = deepen(s, pos, style.nodes), int(s.moves[0, 0])
            if random.below(1000) >= style.exploration:
                move = best
            is_quiet = not game.has_captures or (not game.forced(pos) and game.is_quiet(pos, best))
            is_last = court.plies == MAX_PLIES - 1 or style.hopeless <= abs(score) < DECIDED
            sparring.note(pos, score, QUIET * is_quiet + FOLLOWED * (move == best and not is_last))
            if is_last:
                return
        pos = court.advance(pos, move)
    sparring.note(pos, final_score(court.outcome(pos), 0), 0)


def deepen(s: Searcher, pos: Position, nodes: int) -> int:
    """The score of the last depth, whose best move is left first among the root's."""
    game = s.game
    score = s.nodes = 0
    can_solve = game.has_solver and game.solving_nodes(pos) <= _SOLVING_PATIENCE * nodes
    for depth in range(game.plies_left(pos) if can_solve else 1, game.max_depth + 1):
        guesses = s.guesses
        score = search_root(s, pos, 0, depth, -INFINITY, INFINITY)
        if s.nodes >= nodes or s.guesses == guesses:
            break
    return score


class SelfPlay:
    def __init__(self, game: AnyGame, model: Model) -> None:
        judge = Regression.create(game, model)
        setup = Setup(game, judge, parse_techniques("-probcut", game), megabytes=1, threads=1)
        searcher = Solving.create(setup, Table.of_size(setup.megabytes))
        searcher.node_limit = UNLIMITED
        self._sparring = Sparring(searcher, judge, Court.create(game), Trace.empty(game, MAX_PLIES))
        self.call = Call(play_game, self._sparring, Style(0, 0, 0), 0, 0)

    def play(self, style: Style, seed: int, numbers: range) -> Trace:
        """A game depends on the seed and its number, and not on the games before it."""
        self.call.compile()
        sparring, traces = self._sparring, []
        for number in numbers:
            sparring.searcher.forget()
            sparring.searcher.table.forget()
            sparring.searcher.table.next_search()
            self.call(style, seed, number)
            rows = [column[: sparring.length].copy() for column in sparring.trace[:-1]]
            traces.append(Trace._make([*rows, np.array([sparring.length])]))
        return Trace.joined(traces)


@dataclass
class Assignment:
    """What a worker needs to play a round's games."""

    game: Portable
    model: Model
    style: Style
    seed: int

    @cached_property
    def _self_play(self) -> SelfPlay:
        return SelfPlay(load_game(self.game.here()), self.model)

    def play(self, numbers: range) -> Trace:
        return self._self_play.play(self.style, self.seed, numbers)
