"""The settings of a match: all that must stay the same when it is resumed."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, cast

from ...base.arguments import FileName, argument, file_name, wrong_value
from ...base.errors import InputError
from ...base.settings import SEED, SWITCH, Kind, setting, whole_from
from ...games.state import MAX_PLIES
from ..parallel.settings import GameSettings
from .engine_config import (
    ENGINE_KEYS,
    EngineConfig,
    EngineKeys,
    engine_words,
    parse_engine_config,
    split_words,
)
from .openings import NONE, RANDOM, SOURCES, Openings
from .referee import Adjudication, ResignRule, ScoreRule
from .statistics import Sprt

# "score=800 moves=3", a dict of those keys, or the bare values in order.
Rule: TypeAlias = str | float | Sequence[float | str] | Mapping[str, float | str]

_OPENINGS = "openings, each played with both colours"
_GAME_END, _MATCH_END = "ending a game early", "ending the match early"


def _engine_list(name: str, engines: Any) -> list[Any]:
    if isinstance(engines, str | Mapping) or not hasattr(engines, "__iter__"):
        raise wrong_value(name, "a list, with text or a dict for each engine", engines)
    return list(engines)


def _score_rule(name: str, rule: Rule) -> ScoreRule:
    kinds = dict.fromkeys([*ScoreRule._fields, "movecount", "movenumber"], int)
    given = _keywords(name, rule, kinds, ["score"])
    if "movecount" in given:  # these two are Cute Chess's words
        given["moves"] = given.pop("movecount")
    if "movenumber" in given:
        given["after"] = 2 * given.pop("movenumber")
    found = ScoreRule(**given)
    if found.moves < 1 or found.score < 0 or found.after < 0:
        raise wrong_value(name, "of 1 move or more, with no negative number", rule)
    return found


def _resign_rule(name: str, rule: Rule) -> ResignRule:
    kinds: dict[str, Callable[[str], object]] = {"score": int, "movecount": int}
    kinds["twosided"] = lambda word: {"true": True, "false": False}[word.lower()]
    found = ResignRule(**_keywords(name, rule, kinds, ["score"]))
    if found.movecount < 1 or found.score < 1:
        raise wrong_value(name, "of 1 move or more, with a score above 0", rule)
    return found


def _sprt(name: str, rule: Rule) -> Sprt:
    kinds: dict[str, type] = {**dict.fromkeys(Sprt._fields, float), "model": str}
    test = Sprt(**_keywords(name, rule, kinds, ["elo0", "elo1"]))
    test.check()
    return test


def _share(name: str, score: float | str) -> float:
    try:
        number = float(str(score).removesuffix("%"))
    except ValueError:
        number = 0
    share = number / 100 if str(score).endswith("%") or number > 1 else number
    if not 0 < share < 1:
        raise wrong_value(name, "a score such as 60% or 0.6", score)
    return share


_ENGINES = Kind(
    _engine_list,
    {**ENGINE_KEYS.flag, "action": "append"},
    from_flag=lambda engines: [engine_words(words) for words in engines],
)
_WORDS = {"nargs": "+", "metavar": "RULE"}  # in one argument or, as in Cute Chess, in several
_RULE, _RESIGN = Kind(_score_rule, _WORDS, " ".join), Kind(_resign_rule, _WORDS, " ".join)
_TEST = Kind(_sprt, _WORDS | {"metavar": "TEST"}, " ".join)
_SOURCE, _SCORE = Kind(file_name, {"metavar": "SOURCE"}), Kind(_share, {"metavar": "SCORE"})
_term = functools.partial(setting, default=None, is_term=True)


def openings_setting(default: str) -> Any:
    sources = f"{', '.join(SOURCES)}, or a file; default: {default}"
    return _term(_SOURCE, sources, default=default, group=_OPENINGS)


class RefereeSettings(GameSettings):
    """How each game begins and ends, in a match or a tuning."""

    seed: int = _term(SEED, "", default=1)
    openings: FileName = openings_setting(RANDOM)
    opening_plies: int | None = _term(whole_from(0, MAX_PLIES), "their length", group=_OPENINGS)
    in_order: bool = _term(SWITCH, "do not shuffle the file", default=False, group=_OPENINGS)
    max_plies: int = _term(whole_from(1, MAX_PLIES), "a draw", default=MAX_PLIES, group=_GAME_END)
    win: Rule | None = _term(_RULE, 'such as "score=800 moves=3"', group=_GAME_END)
    draw: Rule | None = _term(_RULE, 'such as "score=10 moves=8 after=80"', group=_GAME_END)
    resign: Rule | None = _term(_RESIGN, 'such as "movecount=3 score=400"', group=_GAME_END)

    def check(self) -> None:
        win, draw = cast(ScoreRule | None, self.win), cast(ScoreRule | None, self.draw)
        resign = cast(ResignRule | None, self.resign)
        self.adjudication = Adjudication(self.max_plies, win, draw, resign)
        self.openings_file = None if self.openings in SOURCES else str(self.openings)
        if self.openings == NONE and self.opening_plies:
            raise InputError(
                f"{argument('opening_plies')} needs openings,"
                f" so leave out {argument('openings', NONE)}"
            )
        if win and not win.score:
            raise InputError(f"{argument('win')} needs a score above 0")

    def openings_for(self, rounds: int) -> Openings:
        seed = None if self.in_order else self.seed
        return Openings(self.loaded_game, str(self.openings), self.opening_plies, seed, rounds)


class MatchSettings(RefereeSettings):
    engines: Sequence[EngineKeys | EngineConfig] = setting(_ENGINES, "two or more", kw_only=False)
    each: EngineKeys = setting(ENGINE_KEYS, "keys for every engine", default="")
    gauntlet: bool = _term(SWITCH, "only the first engine meets the others", default=False)
    sprt: Rule | None = _term(_TEST, '"elo0=0 elo1=5", and alpha, beta, model', group=_MATCH_END)
    until_clear: float | str | None = _term(
        _SCORE, "until the interval excludes it: 60%", group=_MATCH_END
    )

    def check(self) -> None:
        self.configs = [
            it if isinstance(it, EngineConfig) else parse_engine_config(self.each, it)
            for it in self.engines
        ]
        self.test = cast(Sprt | None, self.sprt)
        self.score_to_clear = cast(float | None, self.until_clear)
        if len(self.engines) < 2:
            raise InputError(f"a match needs two engines; give each in {argument('engines')}")
        if len(self.engines) > 2 and (self.sprt or self.until_clear):
            rules = f"{argument('sprt')} and {argument('until_clear')}"
            raise InputError(f"{rules} are for a match of two engines")


def _keywords(
    name: str, rule: Rule, kinds: Mapping[str, Callable[[str], object]], needed: list[str]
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
