"""Adds up finished games into each engine's results."""

import collections
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .schedule import MatchSchedule
from .statistics import ScoreEstimate, Sprt, estimate

_MIN_GAMES_UNTIL_CLEAR = 20


class GameSummary(NamedTuple):
    """What the statistics need of one game. The tuples are indexed by side."""

    id: int  # from 1; an odd one and the next are a pair
    players: tuple[int, int]  # indices into the match's engines
    winner: int | None
    fault: str  # of the engine that ended the game by one, or empty
    fingerprint: int  # equal for games with equal moves
    seconds: tuple[float, float]
    moves: tuple[int, int]


@dataclass
class Results:
    """One player's results against one opponent, or against all."""

    outcomes: list[int] = field(default_factory=lambda: [0] * 3)  # losses, draws, wins
    pairs: list[int] = field(default_factory=lambda: [0] * 5)  # pentanomial: by half points won
    repeated_pairs: int = 0  # pairs that repeat an earlier one move for move
    faults: collections.Counter[str] = field(default_factory=collections.Counter)  # its forfeits
    seconds: float = 0
    moves: int = 0
    as_first: list[int] = field(default_factory=lambda: [0] * 3)  # its outcomes on the first side

    def add(self, side: int, winner: int | None) -> None:
        """A game that it played on this side."""
        self.outcomes[half_points(winner, side)] += 1
        if side == 0:
            self.as_first[half_points(winner, side)] += 1

    def copy(self) -> "Results":
        return replace(
            self,
            outcomes=self.outcomes.copy(),
            pairs=self.pairs.copy(),
            faults=self.faults.copy(),
            as_first=self.as_first.copy(),
        )

    @property
    def games(self) -> int:
        return sum(self.outcomes)

    @property
    def losses(self) -> int:
        return self.outcomes[0]

    @property
    def draws(self) -> int:
        return self.outcomes[1]

    @property
    def wins(self) -> int:
        return self.outcomes[2]

    @property
    def distinct_pairs(self) -> int:
        return sum(self.pairs) - self.repeated_pairs

    @property
    def distinct_share(self) -> float:
        return self.distinct_pairs / sum(self.pairs) if self.repeated_pairs else 1

    @property
    def effective_pairs(self) -> list[float]:
        """`pairs`, scaled down to the number of distinct pairs, since a repeat is no new sample."""
        return [count * self.distinct_share for count in self.pairs]

    @property
    def estimate(self) -> ScoreEstimate:
        return estimate(self.outcomes, self.pairs, self.distinct_share)

    @property
    def score(self) -> float:
        return self.estimate.score

    def __str__(self) -> str:
        found = self.estimate
        return (
            f"+{self.wins} ={self.draws} -{self.losses}, score {found.score:.1%}"
            f" (95%: {found.low:.1%} to {found.high:.1%})"
        )


class Standings:
    def __init__(self, count: int) -> None:
        self.games = 0
        self.totals = [Results() for _ in range(count)]
        self.against: dict[tuple[int, int], Results] = collections.defaultdict(Results)
        self.wins_by_side = [0, 0]
        # The pairings' results by the number of games in the match, at steps of 2%.
        self.history: dict[int, dict[tuple[int, int], Results]] = {}
        self._fingerprints: set[int] = set()
        self._pair_fingerprints: set[int] = set()
        self._last: GameSummary | None = None

    @property
    def distinct_games(self) -> int:
        return len(self._fingerprints)

    @property
    def repeated_pairs(self) -> int:
        return sum(results.repeated_pairs for results in self.totals) // 2

    def add(self, game: GameSummary) -> None:
        """In the order of the ids, so the second game of a pair follows the first."""
        self.games += 1
        self._fingerprints.add(game.fingerprint)
        if game.winner is not None:
            self.wins_by_side[game.winner] += 1
        last = self._last
        partner = last if last and game.id % 2 == 0 and last.id == game.id - 1 else None
        self._last, is_repeat = game, False
        if partner:
            fingerprint = hash((partner.players, partner.fingerprint, game.fingerprint))
            is_repeat = fingerprint in self._pair_fingerprints
            self._pair_fingerprints.add(fingerprint)
        for side, player in enumerate(game.players):
            for results in self.totals[player], self.against[player, game.players[1 - side]]:
                results.add(side, game.winner)
                results.seconds += game.seconds[side]
                results.moves += game.moves[side]
                if partner:
                    before = half_points(partner.winner, 1 - side)
                    results.pairs[before + half_points(game.winner, side)] += 1
                if is_repeat:
                    results.repeated_pairs += 1
                if game.fault and game.winner == 1 - side:
                    results.faults[game.fault] += 1

    def update_history(self) -> None:
        if self.games % 2 == 0 and self.games > 1.02 * next(reversed(self.history), 0):
            self.history[self.games] = {pair: it.copy() for pair, it in self.pairings.items()}

    @property
    def pairings(self) -> dict[tuple[int, int], Results]:
        """Each one once, with the results of its earlier player."""
        return {(one, other): it for (one, other), it in self.against.items() if one < other}


@dataclass
class Scoreboard:
    """All that the result of a match shows, whether it is being played or is read from a store."""

    spec: str  # of the game
    sides: tuple[str, str]
    names: list[str]
    schedule: MatchSchedule
    seed: int
    test: Sprt | None
    score_to_clear: float | None
    first: int = 0  # the engine that the user named first

    def __post_init__(self) -> None:
        self.standings = Standings(len(self.names))
        self.verdict: str | None = None  # why it stopped early, if it did

    def judge(self) -> None:
        """After a pair, see whether the match may stop."""
        results = self.standings.totals[0]
        if results.games % 2:
            return
        if self.test and (accepted := self.test.verdict(results.effective_pairs)):
            self.verdict = accepted
        elif (score := self.score_to_clear) and results.games >= _MIN_GAMES_UNTIL_CLEAR:
            found = results.estimate
            if not found.low <= score <= found.high:
                self.verdict = "above" if found.low > score else "below"


def half_points(winner: int | None, side: int) -> int:
    if winner is None:
        return 1
    return 2 if winner == side else 0
