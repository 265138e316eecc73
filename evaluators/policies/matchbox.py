"""Matchboxes: a box for each position, with tokens for its moves. They need no search."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...games.game import AnyGame, like
from ...games.state import State
from ..evaluator import Policy
from .matchbox_store import Store


def box_name(state: State) -> str:
    """The position's text, less the side to move where both sides would face the same task."""
    game, pos, fen = state.game, state.position, state.fen
    name = fen.rpartition(" ")[0]
    if game.board is None or not name or int(pos[-1]) != state.side:
        return fen
    twin = like(pos, [*map(int, pos[:-1]), 1 - state.side])
    planes = tuple(game.planes(pos))
    half = len(planes) // 2
    owners_swap = tuple(game.planes(twin)) == planes[half:] + planes[:half]
    return name if owners_swap and game.position_text(twin).rpartition(" ")[0] == name else fen


class Matchboxes(Policy):
    def __init__(self, boxes: Mapping[str, Mapping[str, int]], draws: bool) -> None:
        """`boxes` count the tokens of each move. One that they leave out has one token."""
        self.boxes, self.draws = boxes, draws

    def choose(self, state: State, moves: Sequence[int], rng: random.Random) -> int:
        box = self.boxes.get(box_name(state), {})
        tokens = [box.get(state.move_text(move), 1) for move in moves]
        if not self.draws:
            tokens = [count == max(tokens) for count in tokens]
        return rng.choices(moves, tokens)[0]


def load(path: Path, game: AnyGame) -> Matchboxes:
    """The first learner of the store."""
    with Store(path, game) as store:
        return Matchboxes(store.boxes(0), store.facts.play == "drawing")
