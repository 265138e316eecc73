"""A fixed piece of work, whose node count shows whether a change altered the search."""

import random
from collections.abc import Iterator, Sequence

from ..base.errors import usage_errors
from ..base.results import Listener, Notify, Summary
from ..base.settings import ANYTHING, library_function, setting, whole_from
from ..games.game import AnyGame
from ..games.registry import GameSource
from ..games.state import State
from .control import Control
from .limits import Limits
from .options import is_listed
from .player import Player
from .search import Report
from .settings import GAME_HELP, EngineSettings

_OPENING_PLIES = (0, 4, 8, 12, 16, 20, 24, 28)
_PLAYOUTS = 5_000
_KEPT = ("Game", "Evaluator", "Search", "Techniques")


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


def bench_reports(model: Player, control: Control, depth: int | None = None) -> Iterator[Report]:
    """Search each position as `model` would, but on one thread, and with a fixed table and seed."""
    kept = {name: it for name, it in model.sources.items() if name in _KEPT or not is_listed(name)}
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


class BenchResult(Summary):
    nodes: int
    nps: int

    @classmethod
    def of(cls, reports: Sequence[Report]) -> "BenchResult":
        nodes = sum(report.nodes for report in reports)
        nps = int(nodes / max(sum(report.seconds for report in reports), 1e-6))
        return cls(nodes=nodes, nps=nps).described(f"{nodes} nodes {nps} nps")


class BenchSettings(EngineSettings):
    game: "GameSource | None" = setting(ANYTHING, GAME_HELP, default=None, kw_only=False)
    depth: int | None = setting(whole_from(1), "default: the game's own", default=None)
    notify: Notify | None = setting(ANYTHING, None, default=None)


def run_bench(settings: BenchSettings) -> BenchResult:
    """Search fixed positions. The `nodes` are the same in every run, and `nps` is the speed."""
    with usage_errors():
        model = Player(settings.player_options(), Listener(notify=settings.notify).say)
    return BenchResult.of(list(bench_reports(model, Control(), settings.depth)))


bench = library_function("bench", BenchSettings, run_bench)
