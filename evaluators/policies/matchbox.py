"""Matchboxes, as in Michie's MENACE: a box for each position, with tokens for its moves."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...games.game import AnyGame, like
from ...games.state import State
from ..evaluator import Policy
from .matchbox_store import Store


def box_name(state: State) -> str:
    """The position's text. In an impartial game, both sides share a box, so it omits the side."""
    game, pos, fen = state.game, state.position, state.fen
    name = fen.rpartition(" ")[0]
    if game.board is None or not name or int(pos[-1]) != state.side:
        return fen
    other_side = like(pos, [*map(int, pos[:-1]), 1 - state.side])
    planes = tuple(game.planes(pos))
    half = len(planes) // 2
    owners_swap = tuple(game.planes(other_side)) == planes[half:] + planes[:half]
    is_impartial = owners_swap and game.position_text(other_side).rpartition(" ")[0] == name
    return name if is_impartial else fen


class Matchboxes(Policy):
    def __init__(self, boxes: Mapping[str, Mapping[str, int]], is_drawing: bool) -> None:
        """`boxes` count each move's tokens, and a move that they leave out has one.

        It plays the move with most tokens, or if it `is_drawing`, a token drawn at random.
        """
        self.boxes, self.is_drawing = boxes, is_drawing

    def choose(self, state: State, moves: Sequence[int], rng: random.Random) -> int:
        box = self.boxes.get(box_name(state), {})
        tokens = [box.get(state.move_text(move), 1) for move in moves]
        if not self.is_drawing:
            tokens = [1 if count == max(tokens) else 0 for count in tokens]
        return rng.choices(moves, tokens)[0]


def load_matchboxes(path: Path, game: AnyGame) -> Matchboxes:
    """The boxes of the store's first learner."""
    with Store(path, game) as store:
        return Matchboxes(store.boxes(0), store.header.play == "drawing")
