"""An SGF game's root node: the rules, the result, and the other tags."""

import re
from typing import Any

from sgfmill import sgf_grammar

from ...base.errors import InputError, brief
from ...games.go.editing import game_with, go_of
from ...games.go.rules import GoRules
from ...games.state import Result, State
from ..record import NO_REASON, Record
from .sgf_text import Properties, escaped, text_of, unescaped

_COMMON = {"PB": "first", "PW": "second", "EV": "event", "PC": "site", "DT": "date", "RO": "round"}
# These hold one text. Any other property may hold several values, which its tag writes as [a][b].
_SINGLE_VALUED = {*_COMMON, "AN", "BR", "BT", "CP", "GC", "GN", "ON", "OT", "SO", "US", "WR", "WT"}
_VALUE = r"\[((?s:[^\]\\]|\\.)*+)\]"
_EXTRA_TAGS = "XT"  # our own property, with NAME:VALUE for each tag that SGF cannot name
# Properties that a record holds as its game, moves and comments.
_NOT_TAGS = {"GM", "FF", "CA", "SZ", "KM", "AB", "AW", "AE", "PL", "B", "W", "C", _EXTRA_TAGS}
_MARKUP = {"AR", "CR", "DD", "LB", "LN", "MA", "SL", "SQ", "TB", "TR", "TW", "VW"}
_RULE_NAMES = {"chinese": "Chinese", "japanese": "Japanese", "aga": "AGA", "nz": "NZ"}
_RULE_PATTERNS = {
    "japanese": r"jap|korea|^(jp|jpn|kr)$|territory|日本|韩国|한국",
    "aga": r"\b(aga|bga|french)\b",
    "nz": r"\bnz\b|zealand|tromp",
    "chinese": r"chin|^cn$|goe|\bing\b|area|中国",
}
_REASONS = {"R": "resignation", "T": "time forfeit", "F": "forfeit"}
_NUMBER = re.compile(r"[+-]?[0-9]{1,9}(?:[.,][0-9]{1,20})?")
_JAPANESE_KOMI = re.compile(r"(\d{1,2})目(半)?")  # as the Nihon Ki-in writes it, in KO


def game_of(root: Properties, base: GoRules) -> GoRules:
    """`base` gives the defaults. Handicap stones count as freely placed."""
    if text_of(root, "GM") not in ("", "1"):
        raise InputError(f"GM[{brief(text_of(root, 'GM'))}] is not Go, which is GM[1]")
    size = text_of(root, "SZ") if "SZ" in root else "19"
    if not (square := re.fullmatch(r"([0-9]{1,3})(?::\1)?", size)):
        raise InputError(f"SZ[{brief(size)}] is not the size of a square board")
    found = _rules(text_of(root, "RU"))
    if text_of(root, "KM"):
        found["komi"] = _komi(root, found.get("rules") == "chinese")
    elif komi := _JAPANESE_KOMI.search(text_of(root, "KO")):
        found = {"rules": "japanese", "komi": int(komi[1]) + 0.5 * bool(komi[2])} | found
    game = game_with(base, size=int(square[1]), handicap=0, free_handicap=0, **found)
    if (stones := _handicap(text_of(root, "HA"))) >= game.size**2:
        raise InputError(f"HA[{stones}] is more stones than a board of {game.size} can take")
    return game_with(game, free_handicap=stones)


def _rules(text: str) -> dict[str, Any]:
    text = text.lower()
    names = (name for name, words in _RULE_PATTERNS.items() if re.search(words, text))
    found: dict[str, Any] = {"rules": name} if (name := next(names, None)) else {}
    if ", suicide" in text:
        found["suicide"] = True
    if ", simple ko" in text:
        found["superko"] = False
    return found


def allows_suicide(root: Properties) -> bool:
    return bool(re.search(r"nz|zealand|goe|\bing|tromp", text_of(root, "RU").lower()))


def _handicap(text: str) -> int:
    """HA[1] is a game without komi, in which no stones are set up."""
    return int(text) if re.fullmatch("[0-9]{1,4}", text) and int(text) > 1 else 0


def _komi(root: Properties, is_chinese: bool) -> float:
    """Fox writes hundredths, and under Chinese rules counts in stones, of two points each."""
    if not _NUMBER.fullmatch(text := text_of(root, "KM")):
        raise InputError(f"the komi KM[{brief(text)}] is no number")
    komi = float(text.replace(",", "."))
    is_fox = any(b"foxwq" in value for value in root.get("AP", ()))
    if text.isdigit() and komi % 25 == 0 and (is_fox or komi > 200):
        in_stones = komi % 50 or (is_chinese and komi < 500)
        return komi / (50 if in_stones else 100)
    return komi


def result_of(root: Properties, state: State) -> Result | None:
    result = _result(text_of(root, "RE"))
    if result and result.reason == NO_REASON and (counted := state.final_result):
        return counted if counted._replace(reason=result.reason) == result else result
    return result


def _result(text: str) -> Result | None:
    winner, plus, how = (part.strip() for part in text.upper().partition("+"))
    if winner in ("0", "DRAW", "JIGO"):
        return Result(None, NO_REASON)
    if not plus or winner not in ("B", "W", "BLACK", "WHITE"):
        return None
    margin = abs(float(number[0].replace(",", "."))) if (number := _NUMBER.match(how)) else 0
    return Result("BW".index(winner[0]), _REASONS.get(how[:1], NO_REASON), margin)


def _result_text(result: Result | None) -> str:
    if result is None or result.winner is None:
        return "0" if result else ""
    ending = next((key for key, word in _REASONS.items() if word[:4] in result.reason), "")
    return f"{'BW'[result.winner]}+{f'{result.margin:g}' if result.margin else ending}"


def _derived_properties(record: Record) -> dict[str, str]:
    """Properties that follow from the game. If the source spells one otherwise, a tag keeps it."""
    game = go_of(record.state)
    extras = ", suicide" * game.suicide + ", simple ko" * (not game.superko)
    return {
        "RU": _RULE_NAMES[game.rules] + extras,
        "HA": str(game.handicap + game.free_handicap or ""),
        "RE": _result_text(record.result),
    }


def _still_holds(name: str, text: str, record: Record) -> bool:
    """Whether a kept spelling is still true: the game may have changed since it was read."""
    derived = _derived_properties(record)[name]
    if name == "RU":
        return go_of(record.state).rules == str(_rules(text).get("rules", "chinese"))
    if name == "HA":
        return _handicap(text) == _handicap(derived)
    if _result(text) is None:  # such as RE[Void], which must not hide a result given since
        return record.result == record.state.final_result
    return _result(text) == _result(derived)


def header_of(root: Properties) -> tuple[dict[str, str], str]:
    """The common tags, and the result as written."""
    tags = {tag: text for name, tag in _COMMON.items() if (text := text_of(root, name))}
    return tags, text_of(root, "RE")


def notes_of(root: Properties) -> Properties:
    """What belongs to the first node, and is no tag: its comment, markup and empty properties."""
    kept = {"C", *_MARKUP} | ({name for name, it in root.items() if it == [b""]} - _NOT_TAGS)
    return {name: values for name, values in root.items() if name in kept}


def tags_of(root: Properties, record: Record) -> dict[str, str]:
    tags, derived = {}, _derived_properties(record)
    for name, values in root.items():
        if len(values) == 1 or name in _SINGLE_VALUED or name in derived:
            text = "; ".join(dict.fromkeys(filter(None, map(unescaped, values))))
        else:
            text = "".join(f"[{value.decode()}]" for value in values)
        if text and name not in _NOT_TAGS | _MARKUP and text != derived.get(name):
            tags[_COMMON.get(name, name)] = text
    for value in root.get(_EXTRA_TAGS, ()):
        key, rest = sgf_grammar.parse_compose(value)
        tags.setdefault(unescaped(key), unescaped(rest or b""))
    return tags


def root_of(record: Record) -> Properties:
    game, derived = go_of(record.state), _derived_properties(record)
    komi = f"{game.komi:g}" if game.komi < 25 else str(game.komi)  # a bare 375 is Fox's
    texts = {"GM": "1", "FF": "4", "CA": "UTF-8", "SZ": str(game.size), "KM": komi} | derived
    root = {name: [escaped(text)] for name, text in texts.items() if text}
    names = {tag: name for name, tag in _COMMON.items()}
    reserved = {*_NOT_TAGS, *_MARKUP, *_COMMON}
    for tag, text in record.tags.items():
        name = names.get(tag, tag)
        if name in derived:
            if _still_holds(name, text, record):
                root[name] = [escaped(text)]
        elif not re.fullmatch("[A-Z]{1,64}", name) or tag in reserved or not text:
            root.setdefault(_EXTRA_TAGS, []).append(
                sgf_grammar.compose(escaped(tag), escaped(text))
            )
        elif name not in _SINGLE_VALUED and re.fullmatch(f"(?:{_VALUE}){{2,}}", text):
            root[name] = [value.encode(errors="replace") for value in re.findall(_VALUE, text)]
        else:
            root[name] = [escaped(text)]
    return root
