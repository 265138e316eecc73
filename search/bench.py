"""A fixed piece of work, whose node count shows whether a change altered the search."""

import random
from collections.abc import Iterator

from ..games.game import AnyGame
from ..games.state import State
from .control import Control
from .limits import Limits
from .player import Player
from .search import Report

_OPENING_PLIES = (0, 4, 8, 12, 16, 20, 24, 28)
_PLAYOUTS = 5_000


def bench_positions(game: AnyGame) -> list[State]:
    """From seeded random play, so that any game has some."""
    rng, states = random.Random(1), []
    for plies in _OPENING_PLIES:
        state = State.start(game)
        for _ in range(plies):
            after = state.play(rng.choice(sorted(state.legal_moves)))
            if after.is_over:
                break
            state = after
        states.append(state)
    return states


def bench(model: Player, control: Control, depth: int | None = None) -> Iterator[Report]:
    """Search each position as `model` would, but on one thread, and with a fixed table and seed."""
    kept = {name: model.options[name] for name in ("Game", "Evaluator", "Search", "Techniques")}
    player = Player(kept | {"Hash": "16", "Seed": "1"}, model.notify)
    player.prepare(control=control)
    if depth is None:
        depth = player.search.setup.parameters.bench_depth
    nodes = _PLAYOUTS // player.search.node_cost
    limits = Limits(depth=depth) if player.search.has_depth else Limits(nodes=nodes)
    for state in bench_positions(player.game):
        player.new_game()
        single = Control()
        control.on_halt(single.stop)
        report = player.think(state, limits, control=single)
        if control.stopped:
            return
        yield report
