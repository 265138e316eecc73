"""A playtest's games: who plays them, and what they add up to.

No move is forced on the players, since a random opening would hand away the very advantage that is
being measured. They vary their play as a level does, by choosing among moves that are nearly equal.
"""

import collections
import itertools
import json
import random
import re
import statistics
import time
from collections.abc import Iterator

from ...games.game import AnyGame
from ...games.records.jsonl import from_json
from ...games.state import random_game
from ...search.limits import Limits
from ...search.player import Player
from ..arena.engine_config import EngineConfig
from ..arena.openings import Opening
from ..arena.results import Results, Standings, half_points
from ..arena.statistics import ScoreEstimate, estimate
from ..arena.worker import FinishedGame, GameJob
from .start import EXACT_SEARCH

MAX_PLIES = 1000
LEAST_NODES = 64
MOST_NODES = 8000  # the level itself allows no more playouts than that
_LEVEL = "9"
_MAIN = 0  # among the engines
_WEAKER, _RANDOM = (2, 3, 4), 4
# A search may misjudge one common line just at its own horizon, and so favour a side. So the equal
# players come in several strengths: each pair of engines, and its share of the nodes.
_EQUALS = {(0, 1): 1.0, (5, 6): 0.5, (7, 8): 2.0, (9, 10): 0.7, (11, 12): 1.4}
_GAMES_WANTED = 400  # gives an interval of about 5% each way
_TIMED_POSITIONS = 8
_REPEATS_IN_A_ROW = 200  # after so many, good play has no new game to offer


def options_for(game: AnyGame, is_tiny: bool = False) -> dict[str, str]:
    """Monte Carlo search needs no knowledge of a game, so it plays those that have no evaluator.

    It plays the likes of Nim badly, though. So a game that one search solves gets that search.
    """
    search = "mcts" if game.default_evaluator == "none" else "auto"
    return {
        "Level": _LEVEL,
        "Hash": "16",
        "Move Overhead": "0",
        **(EXACT_SEARCH if is_tiny else {"Search": search}),
    }


def weaker_nodes(nodes: int) -> list[int]:
    """With 0, it moves at random."""
    return [nodes // 4, nodes // 16, 0]


def engines_for(options: dict[str, str], nodes: int, is_tiny: bool) -> list[EngineConfig]:
    def engine(count: int) -> EngineConfig:
        if not count:
            return EngineConfig(name="random", options={"Search": "random", "Evaluator": "none"})
        return EngineConfig(name=f"{count} nodes", limits=Limits(nodes=count), options=options)

    counts = dict(zip(_WEAKER, weaker_nodes(nodes), strict=True))
    for pair, share in _EQUALS.items():  # a tiny game's players all see the end
        counts |= dict.fromkeys(pair, nodes if is_tiny else round(share * nodes))
    return [engine(count) for _, count in sorted(counts.items())]


def nodes_within(player: Player, seconds: float) -> int:
    """As many as leave time for enough games, to judge by the moves of one random game."""
    state = random_game(player.game, random.Random(0), MAX_PLIES)
    timed = state.history()[: -1 : max(state.plies // _TIMED_POSITIONS, 1)]
    began = time.monotonic()
    for position in timed:
        player.think(position, Limits(nodes=LEAST_NODES))
    seconds_a_game = (time.monotonic() - began) / len(timed) * state.plies
    nodes = LEAST_NODES * seconds / _GAMES_WANTED / max(seconds_a_game, 1e-9)
    return min(max(int(float(f"{nodes:.2g}")), LEAST_NODES), MOST_NODES)


def jobs() -> Iterator[GameJob]:
    """Without end. Each pair of unequal games begins at an odd id, as in a match."""
    first, *others = _EQUALS
    one_round = [first] * 2
    for weaker in _WEAKER:
        one_round += [(_MAIN, weaker), (weaker, _MAIN)]
    one_round += others * 2
    for number, players in enumerate(itertools.cycle(one_round), 1):
        yield GameJob(number, 0, players, Opening())


class GameSample:
    """The games between equals, and the results against the weaker players.

    As in a match, a repeat counts in the means but not in the sample's size. To leave it out would
    give a rare blunder the weight of the usual line.
    """

    def __init__(self, game: AnyGame) -> None:
        self._game, self._standings = game, Standings(_RANDOM + 1)
        self._pooled = Standings(_RANDOM + 1)  # without the random player
        self.records: dict[int, str] = {}  # of the distinct games, by fingerprint
        # For each game:
        self.distinct_so_far: list[int] = []
        self.half_points: list[int] = []  # the first player's
        self._pairs: list[tuple[int, int]] = []  # of engines
        self.lengths: list[int] = []
        self.endings = collections.Counter[str]()
        self.unfinished = self.most_moves = 0
        # By ply: in how many games someone moved there, and how many moves they had in all.
        self.turns, self.choices = collections.Counter[int](), collections.Counter[int]()
        self._repeats_in_a_row = 0

    @property
    def is_exhausted(self) -> bool:
        return self._repeats_in_a_row >= _REPEATS_IN_A_ROW

    @property
    def against_weaker(self) -> list[Results]:
        return [self._standings.against[_MAIN, weaker] for weaker in _WEAKER]

    @property
    def thought_wins(self) -> bool:
        return self._pooled.totals[_MAIN].estimate.low > 0.5

    def first_score(self, games: int) -> ScoreEstimate:
        """After so many games. They count as fewer if the strengths disagree beyond chance."""
        points, by_pair = self.half_points[:games], collections.defaultdict(list)
        for pair, won in zip(self._pairs, points, strict=False):
            by_pair[pair].append(won)
        design_effect = 1.0
        if len(by_pair) > 1 and (variance := statistics.pvariance(points)):
            means = [statistics.fmean(it) for it in by_pair.values()]
            design_effect = max(statistics.variance(means) / len(means) / (variance / games), 1)
        distinct = min(self.distinct_so_far[games - 1], games / design_effect)
        return estimate([points.count(it) for it in range(3)], distinct=distinct / games)

    def add(self, played: FinishedGame) -> None:
        """In the order of the ids."""
        summary = played.summary
        if summary.players not in _EQUALS:
            self._standings.add(summary)
            if _RANDOM not in summary.players:
                self._pooled.add(summary)
            return
        if summary.fingerprint in self.records:
            self._repeats_in_a_row += 1
        else:
            self.records[summary.fingerprint], self._repeats_in_a_row = played.record, 0
        last = from_json(json.loads(played.record), self._game).state
        self.distinct_so_far.append(len(self.records))
        self.half_points.append(half_points(summary.winner, 0))
        self._pairs.append(summary.players)
        self.lengths.append(last.plies)
        self.endings[re.sub(r"\d+-\d+", "N-N", played.reason)] += 1  # whatever the count
        if not last.result:
            self.unfinished += 1
        for state in last.history()[:-1]:
            count = len(state.legal_moves)
            self.turns[state.plies] += 1
            self.choices[state.plies] += count
            self.most_moves = max(self.most_moves, count)
