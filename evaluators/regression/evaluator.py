"""A linear model for each phase: a weight for each piece on each cell, pattern and feature."""

import dataclasses
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...base.errors import InputError
from ...games.game import AnyGame, Position, part_of
from ...games.parts.features import Features
from ...jit.bits import U64, as_words, popcount, signed, unsigned
from ...jit.marks import routine
from ...jit.memory import Array, aligned, zeros
from ...jit.struct import Static
from ..accumulator import Accumulator
from ..evaluator import MAX_EVALUATION, Evaluator, board_of
from ..weights import MAX_UNPACKED_BYTES, Weights
from .patterns import PatternLayout, parse_patterns

MAX_PHASES = 512
FEATURES_KEY = "traits"  # what stored files call the tables of features
_CACHE_SLOTS, _SCORE_BITS = 1 << 16, 23
_SCORE_MASK = (1 << _SCORE_BITS) - 1
_SCORE_OFFSET = 1 << (_SCORE_BITS - 1)  # makes a cached score unsigned


@dataclass(frozen=True)
class Model:
    """Weights are 16-bit hundredths for the side to move, who is owner 0.

    They are stored for a few stages, spread evenly from the first phase to the last. The phases
    between two stages blend them, so each weight learns from the positions of several phases.
    """

    layout: PatternLayout
    tables: Array  # [stage, entry]
    squares: Array  # [stage, owner, piece, cell], as the mover sees the board
    tempo: Array  # [stage]: the bonus for the side to move
    phases: int  # the game's own phases are grouped into so many
    by_pieces: bool = False  # the phase is the count of pieces on the board, not the game's own

    def as_weights(self, game: AnyGame, games: int, command: str, seed: int) -> Weights:
        """For a weights file, which also records how the model was trained."""
        arrays = {"tables": self.tables, "squares": self.squares, "tempo": self.tempo}
        settings = {
            "patterns": self.layout.names,
            FEATURES_KEY: self.layout.feature_tables,
            "phases": self.phases,
            "by_pieces": self.by_pieces,
            "games": games,
        }
        return Weights("regression", game.spec, arrays, settings, command, seed)


def stage_shares(stages: int, phases: int) -> Array:
    """[phase, stage]: the coefficients of linear interpolation between stages."""
    places = np.linspace(0, stages - 1, phases)
    return np.maximum(1 - np.abs(places[:, None] - np.arange(stages)), 0).astype(np.float32)


def _for_each_phase(by_stage: Array, phases: int) -> Array:
    blended = zeros((phases, by_stage[0].size), np.int16)
    rows = by_stage.reshape(len(by_stage), -1)
    for row, shares in zip(blended, stage_shares(len(by_stage), phases), strict=True):
        first, *others = np.flatnonzero(shares)
        if others:
            mixed = shares[first] * rows[first]
            mixed += shares[others[0]] * rows[others[0]]
            np.rint(mixed, out=row, casting="unsafe")
        else:
            row[:] = rows[first]
    return blended.reshape(phases, *by_stage.shape[1:])


class Regression(Evaluator):
    """The accumulator keeps the patterns' indices and the sums of the squares' weights.

    It has a lane for each place of a pattern, and then one for each phase, with its tempo.
    """

    model: Model
    features: Features
    accumulator: Accumulator
    tables: Array  # [phase, entry]
    starts: tuple[int, ...]  # of each place's table, compiled in
    active: Array  # scratch: a position's features
    cache: Array  # evaluation cache: the hash's high bits and the score, in one word
    places: int
    has_features: int
    first_feature: int
    phases: int
    by_pieces: int
    offset: int  # added to the sums of weights, since the lanes are unsigned

    predicts_margin = True

    @classmethod
    def create(cls, game: AnyGame, model: Model) -> Self:
        layout, phases, features = model.layout, model.phases, part_of(game, Features)
        squares = np.moveaxis(_for_each_phase(model.squares, phases), 0, -1).astype(np.int64)
        tempo = _for_each_phase(model.tempo, phases).astype(np.int64)
        largest_sum = (np.abs(squares).max(axis=(0, 1)).sum(axis=0) + np.abs(tempo)).max()
        # Allow for a board full of material too, so that the lanes' width, which is compiled in,
        # does not change during a training.
        material = 100 * max(piece.value for piece in layout.board.pieces) * len(layout.board.cells)
        bits = max(layout.index_bits, 16 if max(largest_sum, material) < 1 << 15 else 32)
        rows = np.concatenate([layout.digits(), squares], axis=-1).astype(f"uint{bits}")
        bias = np.concatenate([np.zeros(len(layout.places)), tempo + (1 << (bits - 1))])
        return cls(
            model=model,
            features=features,
            accumulator=Accumulator.create(layout.board, rows, bias),
            tables=_for_each_phase(model.tables, phases),
            starts=tuple(map(Static, layout.starts or [0])),
            active=zeros(features.max_features, np.uint32),
            cache=zeros(_CACHE_SLOTS if layout.feature_tables else 0),
            places=Static(len(layout.places)),
            has_features=Static(bool(layout.feature_tables)),
            first_feature=Static(layout.first_feature),
            phases=Static(phases),
            by_pieces=Static(model.by_pieces),
            offset=Static(1 << (bits - 1)),
        )

    def for_thread(self) -> Self:
        own = {"active": aligned(self.active), "cache": zeros(len(self.cache))}
        return dataclasses.replace(self, accumulator=self.accumulator.for_thread(), **own)

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        if not self.has_features:
            return self.score_cells(game.planes(pos), game.side(pos), self.phase(game, pos))
        # Features are slow to compute, and a search meets many positions again.
        key = signed(game.hash(pos))
        slot = key & (len(self.cache) - 1)
        if (int(self.cache[slot]) ^ key) >> _SCORE_BITS:
            score = self.score_with_features(game, pos) + _SCORE_OFFSET
            self.cache[slot] = (key & ~_SCORE_MASK) | score
        return (int(self.cache[slot]) & _SCORE_MASK) - _SCORE_OFFSET

    @routine
    def score_with_features(self, game: AnyGame, pos: Position) -> int:
        planes, side, phase = game.planes(pos), game.side(pos), self.phase(game, pos)
        total, table = self.score_cells(planes, side, phase), self.tables[phase]
        for index in range(self.features.list_features(planes, side, self.active)):
            total += int(table[self.first_feature + int(self.active[index])])
        return min(max(total, -MAX_EVALUATION), MAX_EVALUATION)

    def phase(self, game: AnyGame, pos: Position) -> int:
        if self.by_pieces:
            return min(piece_count(game, pos), self.phases - 1)
        return min(max(game.phase(pos), 0), game.phases - 1) * self.phases // game.phases

    def score_cells(self, planes: tuple[U64, ...], side: int, phase: int) -> int:
        self.accumulator.update(planes, side)
        lanes, table = self.accumulator.sums[side], self.tables[phase]
        total = int(lanes[self.places + phase]) - self.offset
        starts = as_words(self.starts)
        for place in range(self.places):
            total += int(table[starts[place] + unsigned(lanes[place])])
        return total


def piece_count(game: AnyGame, pos: Position) -> int:
    count = 0
    for word in as_words(game.planes(pos)):
        count += popcount(word)
    return count


def read_model(weights: Weights, game: AnyGame) -> Model:
    board, settings = board_of(game, "regression"), weights.settings
    groups, phases = settings.get("patterns"), settings.get("phases")
    stored, known = settings.get(FEATURES_KEY, {}), part_of(game, Features).feature_tables
    # A game may add tables after its old ones. An older file gives those weights of 0.
    if not isinstance(stored, dict) or list(stored.items()) != list(known.items())[: len(stored)]:
        raise InputError(f"its '{FEATURES_KEY}' are not those of {game.name}")
    layout = PatternLayout(board, parse_patterns(board, groups), known if stored else {})
    missing = int(2 * (sum(layout.feature_tables.values()) - sum(stored.values())))
    tempo = weights.array("tempo", np.int16, (None,))
    if type(phases) is not int or not 1 <= len(tempo) <= phases <= MAX_PHASES:
        raise InputError(f"it must have from 1 to {MAX_PHASES} phases, and no more stages")
    if 2 * phases * layout.entries >= MAX_UNPACKED_BYTES:
        raise InputError("the weights unpack to 1 GB or more, which is the limit")
    tables = weights.array("tables", np.int16, (len(tempo), layout.entries - missing))
    return Model(
        layout,
        np.pad(tables, ((0, 0), (0, missing))) if missing else tables,
        weights.array("squares", np.int16, (len(tempo), 2, len(board.pieces), len(board.cells))),
        tempo,
        phases,
        settings.get("by_pieces") is True,
    )


def from_weights(weights: Weights, game: AnyGame) -> Regression:
    return Regression.create(game, read_model(weights, game))
