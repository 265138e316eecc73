"""What searches of the first position show: who wins with perfect play, and the best moves."""

import time

from ...base.results import Fields
from ...games.game import AnyGame
from ...games.state import HistoryRules, State
from ...search.control import Control
from ...search.limits import Limits
from ...search.player import Player
from ...search.search import Report

_SOLVER_MEGABYTES = 256
EXACT_SEARCH = {"Evaluator": "none", "Search": "alphabeta", "Techniques": "none"}


class Solution(Fields):
    winner: int | None  # None for a draw


class FirstMove(Fields):
    move: str
    score: float  # of the side that plays it, from 0 to 1
    proven: bool


class StartSolver:
    """Alpha-beta with no evaluator and no selective technique, so any score but 0 is a proof."""

    def __init__(self, game: AnyGame) -> None:
        self.player = Player({"Game": game, "Hash": _SOLVER_MEGABYTES, **EXACT_SEARCH})

    @staticmethod
    def suits(game: AnyGame) -> bool:
        """The search knows nothing of superko, or of dead stones."""
        return not isinstance(game, HistoryRules)

    def sees_the_end(self, nodes: int) -> bool:
        return self.player.think(State.start(self.player.game), Limits(nodes=nodes)).is_exact

    def solve(self, state: State, deadline: float) -> Solution | None:
        if state.result:
            return Solution(winner=state.result.winner)
        control, found = Control(), list[Solution]()

        def look_at(report: Report) -> None:
            # A depth that was cut short has not tried every move.
            if report.is_exact or (report.score.value and report.depth and not control.halted):
                winner = state.side if report.score.value > 0 else 1 - state.side
                found.append(Solution(winner=winner if report.score.value else None))
                control.stop()

        if (seconds := deadline - time.monotonic()) > 0:
            self.player.think(state, Limits(movetime=seconds), control=control, on_report=look_at)
        return found[0] if found else None

    def solve_moves(self, state: State, deadline: float) -> dict[int, Solution]:
        """Of as many moves as there is time for. None may use up more than half of what is left."""
        solutions = {}
        for move in state.legal_moves:
            if found := self.solve(state.play(move), (time.monotonic() + deadline) / 2):
                solutions[move] = found
        return solutions


def first_moves(player: Player, limits: Limits, solutions: dict[int, Solution]) -> list[FirstMove]:
    """The best first. Each gets a search with these limits: one search would neglect the bad."""
    start, moves = State.start(player.game), []
    by_winner = {start.side: 1.0, None: 0.5, 1 - start.side: 0.0}
    for move in start.legal_moves:
        after = start.play(move)
        if ending := solutions.get(move) or after.result:
            score = by_winner[ending.winner]
        else:
            chance = player.think(after, limits, full_strength=True).line.win_chance(player.wdl)
            score = chance if after.side == start.side else 1 - chance
        moves.append(FirstMove(move=start.move_text(move), score=score, proven=bool(ending)))
    return sorted(moves, key=lambda it: -it.score)
