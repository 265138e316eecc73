"""The settings of a match: all that must stay the same when it is resumed."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from ..base.arguments import MAX_SEED, argument, optional_whole, whole, wrong_value
from ..base.errors import InputError
from ..games.registry import GameSource
from ..games.state import MAX_PLIES
from .engine_config import EngineConfig
from .engine_syntax import split_words
from .openings import NONE, RANDOM
from .referee import Adjudication, ScoreRule
from .statistics import Sprt

# "score=800 moves=3", a dict of those keys, or the bare values in order.
Rule: TypeAlias = str | float | Sequence[float | str] | Mapping[str, float | str]


class MatchSettings(NamedTuple):
    game: GameSource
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

    def checked(self) -> "MatchSettings":
        """With plain numbers and switches, since they are stored as text."""
        if self.openings == NONE and self.opening_plies:
            raise InputError(
                f"{argument('opening_plies')} needs openings,"
                f" so leave out {argument('openings', NONE)}"
            )
        if self.adjudication.win and not self.adjudication.win.score:
            raise InputError(f"{argument('win')} needs a score above 0")
        if len(self.engines) < 2:
            raise InputError(f"a match needs two engines; give each in {argument('engines')}")
        if len(self.engines) > 2 and (self.sprt or self.until_clear is not None):
            rules = f"{argument('sprt')} and {argument('until_clear')}"
            raise InputError(f"{rules} are for a match of two engines")
        if self.sprt:
            self.sprt.check()
        max_plies = whole("max_plies", self.adjudication.max_plies, 1, MAX_PLIES)
        return self._replace(
            gauntlet=bool(self.gauntlet),
            seed=whole("seed", self.seed, 0, MAX_SEED),
            opening_plies=optional_whole("opening_plies", self.opening_plies, 0, MAX_PLIES),
            in_order=bool(self.in_order),
            adjudication=self.adjudication._replace(max_plies=max_plies),
        )


def parse_score_rule(name: str, rule: Rule | None) -> ScoreRule | None:
    if rule is None:
        return None
    found = ScoreRule(**_keywords(name, rule, dict.fromkeys(ScoreRule._fields, int), ["score"]))
    if min(found.score, found.moves - 1, found.after) < 0:
        raise wrong_value(name, "of 1 move or more, with no negative number", rule)
    return found


def parse_sprt(rule: Rule | None) -> Sprt | None:
    kinds: dict[str, type] = {**dict.fromkeys(Sprt._fields, float), "model": str}
    return None if rule is None else Sprt(**_keywords("sprt", rule, kinds, ["elo0", "elo1"]))


def parse_share(score: float | str | None) -> float | None:
    if score is None:
        return None
    try:
        number = float(str(score).removesuffix("%"))
    except ValueError:
        number = 0
    share = number / 100 if str(score).endswith("%") or number > 1 else number
    if not 0 < share < 1:
        raise wrong_value("until_clear", "a score such as 60% or 0.6", score)
    return share


def _keywords(
    name: str, rule: Rule, kinds: Mapping[str, type], needed: list[str]
) -> dict[str, Any]:
    try:
        if isinstance(rule, Mapping):
            words = [f"{key}={value}" for key, value in rule.items()]
        elif isinstance(rule, list | tuple):
            words = list(map(str, rule))
        else:
            words = split_words(str(rule).replace(",", " "))
        if not any("=" in word for word in words) and len(words) <= len(kinds):
            words = [f"{key}={word}" for key, word in zip(kinds, words, strict=False)]
        found = {key: kinds[key](it) for key, _, it in (word.partition("=") for word in words)}
        return found | {key: found[key] for key in needed}
    except (KeyError, ValueError):
        form = " ".join(f"{key}=..." if key in needed else f"[{key}=...]" for key in kinds)
        raise wrong_value(name, f'"{form}"', rule) from None
