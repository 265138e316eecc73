"""An SGF game's root node: the rules, the result, and the other tags."""

import re
from typing import Any

from sgfmill import sgf_grammar

from ....base.errors import InputError, brief
from ...go.editing import game_with, go_of
from ...go.rules import USUAL_KOMI, GoRules
from ...state import Result
from ..record import NO_REASON, Record
from ..tree import Node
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
# Results in Korean, Chinese and Japanese, as in 170수 백불계승 or 黑中盘胜.
_ASIAN_WIN = re.compile(r"(?:([흑黑黒])|[백白])(.{0,20})[승胜勝]")
_ASIAN_ENDINGS = {"R": "불계|中[盘盤押]", "T": "시간|超时|时间|時間", "F": "기권|반칙|反則"}
_ASIAN_POINTS = re.compile(r"\s*(?:([0-9]{1,3}(?:\.5)?)\s*[집目호]\s*([반半])?|([반半])[집目])")
_NUMBER = re.compile(r"[+-]?[0-9]{1,9}(?:[.,][0-9]{1,20})?")


def game_of(root: Properties, base: GoRules) -> GoRules:
    """`base` gives the defaults. Handicap stones count as freely placed.

    Cyberoro, Sina and the Nihon Ki-in write KO for the komi, and HD for the handicap.
    """
    if text_of(root, "GM") not in ("", "1"):
        raise InputError(f"GM[{brief(text_of(root, 'GM'))}] is not Go, which is GM[1]")
    size = text_of(root, "SZ") if "SZ" in root else "19"
    if not (square := re.fullmatch(r"([0-9]{1,3})(?::\1)?", size)):
        raise InputError(f"SZ[{brief(size)}] is not the size of a square board")
    stones = _handicap(text_of(root, "HA") or text_of(root, "HD"))
    found, other_komi = _rules(text_of(root, "RU"), stones), text_of(root, "KO")
    if _lacks_komi(root):
        found["komi"] = USUAL_KOMI[found.get("rules", base.rules)]
    elif text_of(root, "KM"):
        found["komi"] = _komi(root, "KM", found.get("rules") == "chinese")
    elif _NUMBER.fullmatch(other_komi):
        found["komi"] = _komi(root, "KO", found.get("rules") == "chinese")
    elif words := _ASIAN_POINTS.search(other_komi[:100]):
        found = {"rules": "japanese", "komi": _points(words)} | found
    game = game_with(base, size=int(square[1]), handicap=0, free_handicap=0, **found)
    if stones >= game.size**2:
        raise InputError(f"HA[{stones}] is more stones than a board of {game.size} can take")
    return game_with(game, free_handicap=stones)


def _rules(text: str, handicap: int) -> dict[str, Any]:
    """From a name, or from KataGo's list, such as koSIMPLEscoreAREAtaxNONEsui1whbN."""
    text = text.lower()
    names = (name for name, words in _RULE_PATTERNS.items() if re.search(words, text))
    name = next(names, None)
    found: dict[str, Any] = {"rules": name} if name else {}
    if handicap and "scorearea" in text:  # the area rules differ in what White gets for the stones
        bonus = re.search("whb(n-1|n)", text)
        found["rules"] = {"n": "chinese", "n-1": "aga"}.get(bonus[1] if bonus else "", "nz")
    if re.search(', suicide|sui1|"suicide": ?true', text):
        found["suicide"] = True
    if re.search(', simple ko|^kosimple|"ko": ?"simple', text):
        found["superko"] = False
    return found


def allows_suicide(root: Properties) -> bool:
    return bool(re.search(r"nz|zealand|goe|\bing|tromp", text_of(root, "RU").lower()))


def _handicap(text: str) -> int:
    """HA[1] is a game without komi, in which no stones are set up."""
    return int(text) if re.fullmatch("[0-9]{1,4}", text) and int(text) > 1 else 0


def _is_from_fox(root: Properties) -> bool:
    return any(b"foxwq" in value for value in root.get("AP", ()))


def _lacks_komi(root: Properties) -> bool:
    """Fox writes KM[0] for an even game. One that has no komi is HA[1] there."""
    is_even = text_of(root, "HA") in ("", "0") and "AB" not in root
    return is_even and text_of(root, "KM") == "0" and _is_from_fox(root)


def _komi(root: Properties, name: str, is_chinese: bool) -> float:
    """Fox writes hundredths. In China a komi may be counted in stones, of two points each."""
    if not _NUMBER.fullmatch(text := text_of(root, name)):
        raise InputError(f"the komi {name}[{brief(text)}] is no number")
    komi = float(text.replace(",", "."))
    if text.isdigit() and komi % 25 == 0 and (_is_from_fox(root) or komi > 200):
        in_stones = komi % 50 or (is_chinese and komi < 500)
        return komi / (50 if in_stones else 100)
    return 2 * komi if name == "KO" and komi % 0.5 == 0.25 else komi


def _points(words: re.Match[str]) -> float:
    whole, *halves = words.groups()
    return float(whole or 0) + (0.5 if any(halves) else 0)


def _result(text: str) -> Result | None:
    if won := _ASIAN_WIN.search(text):
        ending = next((key for key, it in _ASIAN_ENDINGS.items() if re.search(it, text)), "")
        points = _ASIAN_POINTS.search(text[won.start() : won.end() + 10])
        text = f"{'B' if won[1] else 'W'}+{_points(points) if points else ending}"
    winner, plus, how = (part.strip() for part in text.upper().partition("+"))
    if winner in ("0", "DRAW", "JIGO"):
        return Result(None, NO_REASON)
    if not plus or winner not in ("B", "W", "BLACK", "WHITE"):
        return None
    number = _NUMBER.match(how)
    margin = abs(float(number[0].replace(",", "."))) if number else 0
    return Result("BW".index(winner[0]), _REASONS.get(how[:1], NO_REASON), margin)


def _result_text(result: Result | None) -> str:
    if result is None or result.winner is None:
        return "0" if result else ""
    ending = next((key for key, word in _REASONS.items() if word[:4] in result.reason), "")
    return f"{'BW'[result.winner]}+{f'{result.margin:g}' if result.margin else ending}"


def _derived_properties(record: Record) -> dict[str, str]:
    """Properties that follow from the game. If the source spells one otherwise, a tag keeps it."""
    game = go_of(record.state)
    extras = (", suicide" if game.suicide else "") + ("" if game.superko else ", simple ko")
    return {
        "RU": _RULE_NAMES[game.rules] + extras,
        "HA": str(game.handicap + game.free_handicap or ""),
        "RE": _result_text(record.result),
    }


def _still_holds(name: str, text: str, record: Record) -> bool:
    """Whether a kept spelling is still true: the game may have changed since it was read."""
    derived = _derived_properties(record)[name]
    if name == "RU":
        game = go_of(record.state)
        named = _rules(text, game.handicap + game.free_handicap)
        return game.rules == str(named.get("rules", "chinese"))
    if name == "HA":
        return _handicap(text) == _handicap(derived)
    if _result(text) is None:  # such as RE[Void], which must not hide a result given since
        return record.result == record.state.final_result
    return _result(text) == _result(derived)


def header_of(root: Properties) -> tuple[dict[str, str], str, Result | None]:
    """The common tags, the result as written, and its meaning."""
    tags = {tag: text for name, tag in _COMMON.items() if (text := text_of(root, name))}
    result = text_of(root, "RE")
    return tags, result, _result(result)


def notes_of(root: Properties) -> Properties:
    """What belongs to the first node, and is no tag: its comment, markup and empty properties."""
    kept = {"C", *_MARKUP} | ({name for name, it in root.items() if it == [b""]} - _NOT_TAGS)
    return {name: values for name, values in root.items() if name in kept}


def record_of(root: Properties, tree: Node) -> Record:
    record, result = Record(tree), _result(text_of(root, "RE"))
    counted = result and result.reason == NO_REASON and record.state.final_result
    record.result = counted if counted and counted._replace(reason=NO_REASON) == result else result
    if _lacks_komi(root):
        komi = go_of(tree.state).komi
        record.warning = f"Fox writes KM[0] for an even game, so the komi is taken to be {komi:g}"
    tags, derived = record.tags, _derived_properties(record)
    for name, values in root.items():
        if len(values) == 1 or name in _SINGLE_VALUED or name in derived:
            text = "; ".join(dict.fromkeys(filter(None, map(unescaped, values))))
        else:
            text = "".join(f"[{value.decode()}]" for value in values)
        if text and name not in (_NOT_TAGS | _MARKUP) and text != derived.get(name):
            tags[_COMMON.get(name, name)] = text
    for value in root.get(_EXTRA_TAGS, ()):
        key, rest = sgf_grammar.parse_compose(value)
        tags.setdefault(unescaped(key), unescaped(rest or b""))
    return record


def root_of(record: Record) -> Properties:
    game, derived = go_of(record.state), _derived_properties(record)
    may_look_like_foxs = game.komi >= 25 or "foxwq" in record.tags.get("AP", "")
    komi = str(game.komi) if may_look_like_foxs else f"{game.komi:g}"
    texts = {"GM": "1", "FF": "4", "CA": "UTF-8", "SZ": str(game.size), "KM": komi} | derived
    root = {name: [escaped(text)] for name, text in texts.items() if text}
    names = {tag: name for name, tag in _COMMON.items()}
    reserved = {*_NOT_TAGS, *_MARKUP, *_COMMON}
    for tag, text in record.tags.items():
        name = names.get(tag, tag)
        if name in derived:
            if _still_holds(name, text, record):
                root[name] = [escaped(text)]
        elif not sgf_grammar.is_valid_property_identifier(name) or tag in reserved or not text:
            pair = sgf_grammar.compose(escaped(tag), escaped(text))
            root.setdefault(_EXTRA_TAGS, []).append(pair)
        elif name not in _SINGLE_VALUED and re.fullmatch(f"(?:{_VALUE}){{2,}}", text):
            root[name] = [value.encode(errors="replace") for value in re.findall(_VALUE, text)]
        else:
            root[name] = [escaped(text)]
    return root
