"""Go's rules as KGS and KataGo name them, and the parameters of our game that they come to."""

import json
from typing import TYPE_CHECKING, Any

from ...base.errors import InputError, brief
from .wire import syntax_error

if TYPE_CHECKING:
    from ...games.go.rules import GoRules

Parameters = dict[str, Any]

_KGS_NAMES = {"chinese": "chinese", "japanese": "japanese", "aga": "aga", "new_zealand": "nz"}
_KATA_NAMES: dict[str, Parameters] = {
    name: {"rules": rules, "suicide": suicide, "superko": superko}
    for names, rules, suicide, superko in [
        ("chinese", "chinese", False, False),
        ("chinese-kgs chinese-ogs", "chinese", False, True),
        ("japanese korean", "japanese", False, False),
        ("aga bga", "aga", False, True),
        ("new-zealand tromp-taylor", "nz", True, True),
    ]
    for name in names.split()
}
# Each value of our parameter `rules`, in KataGo's words.
_SCORINGS = {
    "chinese": {"scoring": "AREA", "tax": "NONE", "whiteHandicapBonus": "N"},
    "aga": {"scoring": "AREA", "tax": "NONE", "whiteHandicapBonus": "N-1"},
    "nz": {"scoring": "AREA", "tax": "NONE", "whiteHandicapBonus": "0"},
    "japanese": {"scoring": "TERRITORY", "tax": "SEKI", "whiteHandicapBonus": "0"},
}
# Our superko is positional. That is the stricter kind, so our moves obey the situational too.
_IS_SUPERKO = {"SIMPLE": False, "POSITIONAL": True, "SITUATIONAL": True}


def from_kgs(text: str) -> Parameters:
    if (rules := _KGS_NAMES.get(text.lower())) is None:
        raise syntax_error(f"the rules are one of {', '.join(_KGS_NAMES)}, not '{brief(text)}'")
    return {"rules": rules, "suicide": rules == "nz"}


def kata_fields(game: "GoRules") -> dict[str, object]:
    ko = "POSITIONAL" if game.superko else "SIMPLE"
    return {"hasButton": False, "ko": ko, "suicide": game.suicide, **_SCORINGS[game.rules]}


def from_kata(text: str, game: "GoRules") -> Parameters:
    """A name, or JSON. What that leaves out stays as in `game`, as far as it can."""
    if named := _KATA_NAMES.get(text.lower().replace("_", "-")):
        return named
    try:
        given = {**json.loads(text)}
    except (ValueError, TypeError, RecursionError):
        known = ", ".join(_KATA_NAMES)
        raise InputError(f"unsupported rules '{brief(text)}'; give JSON, or {known}") from None
    fields = kata_fields(game) | given
    if str(fields["ko"]) not in _IS_SUPERKO or not isinstance(fields["suicide"], bool):
        raise InputError(f"ko is one of {', '.join(_IS_SUPERKO)}, and suicide is true or false")
    if fields["hasButton"]:
        raise InputError("unsupported rules: there is no button Go")
    for rules in game.rules, *_SCORINGS:
        if all(str(given.get(key, value)) == value for key, value in _SCORINGS[rules].items()):
            superko = _IS_SUPERKO[str(fields["ko"])]
            return {"rules": rules, "suicide": fields["suicide"], "superko": superko}
    raise InputError(
        "unsupported rules: scoring is AREA with tax NONE,"
        " or TERRITORY with tax SEKI and whiteHandicapBonus 0"
    )
