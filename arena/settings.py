"""The settings of a match: all that must stay the same when it is resumed."""

from collections.abc import Sequence
from typing import NamedTuple

from ..base.errors import InputError
from .engine_config import EngineConfig
from .openings import NONE, RANDOM
from .referee import Adjudication
from .statistics import Sprt


class MatchSettings(NamedTuple):
    game: str
    engines: Sequence[EngineConfig]
    gauntlet: bool = False  # only the first engine meets the others
    seed: int = 1
    openings: str = RANDOM
    opening_plies: int | None = None
    in_order: bool = False
    adjudication: Adjudication = Adjudication()
    sprt: Sprt | None = None
    until_clear: float | None = None  # stop once the first engine's interval excludes this score

    @property
    def openings_file(self) -> str | None:
        return None if self.openings in (RANDOM, NONE) else self.openings

    def check(self) -> None:
        if self.openings == NONE and self.opening_plies:
            raise InputError("--opening-plies needs openings, so leave out --openings none")
        if self.adjudication.win and not self.adjudication.win.score:
            raise InputError("--win needs a score above 0")
        if len(self.engines) < 2:
            raise InputError("a match needs two engines; give --engine for each")
        if len(self.engines) > 2 and (self.sprt or self.until_clear is not None):
            raise InputError("--sprt and --until-clear are for a match of two engines")
        if self.sprt:
            self.sprt.check()
