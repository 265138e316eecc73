"""Go with its optional parts. Their modules load on first use, which keeps the start quick."""

from collections.abc import Callable, Collection
from typing import ClassVar

from ...jit.call import Call
from ..observations import Observed, Observer
from ..parts.customs import Customs
from ..parts.estimates import Closing, CountEstimate, Estimates
from ..parts.patterns import CellMoves
from ..parts.simulator import Playouts, Simulator
from ..state import Count, HistoryRules, State
from .rules import USUAL_KOMI
from .superko import GoWithSuperko


class Go(GoWithSuperko, HistoryRules, Playouts, Estimates, Customs, CellMoves, Observed):
    titles: ClassVar = {f"Go {size}x{size}": {"size": size} for size in (9, 13, 19)}
    usual_parameters: ClassVar = {
        "handicap": {"0": "None"} | {str(stones): f"{stones} stones" for stones in range(2, 10)},
        "rules": {"chinese": "Chinese", "japanese": "Japanese", "aga": "AGA", "nz": "New Zealand"},
        "komi": {},
    }

    def customary_values(self) -> dict[str, object]:
        return {"komi": 0.5 if self.has_handicap() else USUAL_KOMI[self.rules]}

    def has_handicap(self) -> bool:
        return self.handicap + self.free_handicap > 0

    def observer(self) -> Observer:
        from .observer import GoObserver

        return GoObserver.of(self)

    def resumed(self, state: State) -> State:
        from .editing import with_turn

        return with_turn(state, state.side)

    def after_implied_pass(self, state: State) -> State:
        from .editing import with_turn

        return with_turn(state, 1 - state.side)

    def final_count(self, state: State, dead: Collection[str] | None = None) -> Count:
        from .scoring import count

        return count(state, dead)

    def is_decided_by_count(self) -> bool:
        """Under territory scoring, capturing dead stones would cost points."""
        return self.by_territory

    def estimate(self, state: State, playouts: int) -> CountEstimate:
        from .ownership import estimate

        return estimate(self, state, playouts)

    def closing(self, state: State, moves: list[int], is_halted: Callable[[], bool]) -> Closing:
        from .closing import closing

        return closing(state, moves, is_halted)

    def is_far_from_the_end(self, state: State, estimate: CountEstimate) -> bool:
        from .closing import is_far_from_the_end

        return is_far_from_the_end(state, estimate)

    def estimating_calls(self) -> list[Call]:
        from .ownership import owner_map_of

        return [owner_map_of(self).call]

    def simulator(self, is_light: bool) -> Simulator:
        from .simulator import GoSimulator

        return GoSimulator.of(self, is_light)
