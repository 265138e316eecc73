"""Which game of a match has which id. An odd id and the next are a pair, with colours swapped.

In each round every pairing plays one pair. An id does not depend on how many games are asked for,
and stays when engines are added: their pairings first catch up with the rounds that the others
have begun, and then all go on together.
"""

import itertools
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple


class LineUp(NamedTuple):
    engines: int
    rounds: int  # that had begun when more engines were added


class Fixture(NamedTuple):
    round: int  # from 0; its games share an opening
    players: tuple[int, int]  # by side


class _Block(NamedTuple):
    ids: range
    rounds: range
    pairings: list[tuple[int, int]]


class MatchSchedule:
    def __init__(self, engines: int, is_gauntlet: bool, earlier: Sequence[LineUp] = ()) -> None:
        self.engines, self.is_gauntlet, self.earlier = engines, is_gauntlet, tuple(earlier)
        self.pairings = self._pairings_of(engines)
        self._blocks: list[_Block] = []
        before = LineUp(engines=0, rounds=0)
        for line_up in *earlier, LineUp(engines, sys.maxsize):
            pairings = self._pairings_of(line_up.engines)
            new = [(one, other) for one, other in pairings if other >= before.engines]
            self._add_block(range(before.rounds), new)
            self._add_block(range(before.rounds, line_up.rounds), pairings)
            before = line_up

    def _pairings_of(self, engines: int) -> list[tuple[int, int]]:
        round_robin = list(itertools.combinations(range(engines), 2))
        return round_robin[: engines - 1] if self.is_gauntlet else round_robin

    def _add_block(self, rounds: range, pairings: list[tuple[int, int]]) -> None:
        first = self._blocks[-1].ids.stop if self._blocks else 1
        ids = range(first, first + 2 * len(rounds) * len(pairings))
        self._blocks.append(_Block(ids, rounds, pairings))

    def __getitem__(self, game_id: int) -> Fixture:
        """Raises KeyError for what is no id."""
        for ids, rounds, pairings in self._blocks:
            if game_id in ids:
                pair, is_second = divmod(game_id - ids.start, 2)
                rounds_before, pairing = divmod(pair, len(pairings))
                one, other = pairings[pairing]
                return Fixture(rounds[rounds_before], (other, one) if is_second else (one, other))
        raise KeyError(game_id)

    def includes(self, game_id: int, games: int) -> bool:
        """Whether the game is among the first `games` of its pairing."""
        return game_id > 0 and 2 * self[game_id].round + (game_id - 1) % 2 < games

    def ids(self, games: int) -> Iterator[int]:
        """Of the first `games` of each pairing, in order."""
        for ids, rounds, pairings in self._blocks:
            wanted_rounds = max((games + 1) // 2 - rounds.start, 0)
            candidates = ids[: 2 * wanted_rounds * len(pairings)]
            yield from (game_id for game_id in candidates if self.includes(game_id, games))

    def as_played(self, last_id: int) -> "MatchSchedule":
        """Without the engines that were added after the game with this id."""
        schedule = self
        while schedule.earlier and last_id < schedule._blocks[-2].ids.start:
            *earlier, last = schedule.earlier
            schedule = MatchSchedule(last.engines, self.is_gauntlet, earlier)
        return schedule

    def line_ups_after(self, last_id: int) -> tuple[LineUp, ...]:
        """The `earlier` of a schedule that adds engines after the game with this id."""
        begun = max([self[last_id].round + 1, *(line_up.rounds for line_up in self.earlier)])
        return *self.earlier, LineUp(self.engines, begun)
