"""GGF, the format of the Generic Game Server and of NBoard.

NBoard refuses a game with a property that it does not know, and skips comments. So what GGF has no
property for goes in one: `CO[%tag round=3]`, `CO[%result 0 white crashed]`.
"""

import io
import itertools
import re
import urllib.parse
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ....base.errors import IllegalMoveError, InputError, brief
from ....base.files import decode_stream
from ...game import AnyGame
from ...registry import load_game
from ...state import Result, State
from ..record import NO_REASON, Format, Record, RecordEntry, encoded, one_line, split_before
from .notation import plain_move, recorded_result, result_by_lead, size_of, start

_START = re.compile(r"\(\s{0,9};(?=\s{0,9}[A-Za-z]{1,9}\[)")
_PROPERTY = re.compile(r"\s*+;?\s*+([A-Za-z]{1,9})\[([^\]]*)\]")
_HEADER = re.compile(r"(?i)[\];]\s*(P[BWC]|DT|RE)\[([^\]]*)")
_TAG_COMMENT = re.compile(r"CO\[%tag ([^=\[\]]*)=([^\]]*)")
_END = re.compile(r"\s*(?:;\s*)?\)")
_LAST_PROPERTY = re.compile(r"\]\s*+;?\s*+\)")
_NUMBER = r"[+-]?(?:[0-9]{1,9}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"
_IS_NUMBER = re.compile(_NUMBER).fullmatch
_EVALUATION = re.compile(rf"\[%eval ({_NUMBER})\]")  # for Black
_TAGS = {"PB": "first", "PW": "second", "PC": "site", "DT": "date"}
_PLAIN_TAG = re.compile(r"(?!GM|RE|BO|CO|PB|PW|PC|DT)[A-Z]{2}")  # keeps its name in a record
_REASONS = {"r": "resignation", "t": "time forfeit", "s": "agreement"}


class Move(NamedTuple):
    """A move with its notes: `F5/1.25/3.1`."""

    text: str
    score: float | None = None  # in discs, for the mover
    seconds: float | None = None

    @classmethod
    def parse(cls, field: str) -> "Move":
        if "/" not in field:
            return cls(plain_move(field.strip()))
        text, score, time, *_ = (part.strip() for part in [*field.split("/"), "", ""])
        return cls(plain_move(text), _number(score), read_seconds(time))

    def __str__(self) -> str:
        score = "" if self.score is None else f"{self.score:.2f}"
        time = "" if self.seconds is None else f"{self.seconds:.2f}"
        return f"{'PA' if self.text == 'pass' else self.text.upper()}/{score}/{time}".rstrip("/")

    @property
    def comment(self) -> str:
        score = "" if self.score is None else f"{self.score:+.2f}"
        return (score + ("" if self.seconds is None else f" {self.seconds:.2f}s")).strip()

    @classmethod
    def from_comment(cls, text: str, comment: str) -> "Move":
        if not comment:
            return cls(text)
        score = re.match(rf"(?=[+-])({_NUMBER})(?:/|\s|$)", comment)
        time = re.search(rf"(?:^|\s)({_NUMBER})s\b", comment)
        return cls(text, float(score[1]) if score else None, float(time[1]) if time else None)


def _number(text: str) -> float | None:
    return float(text) if _IS_NUMBER(text) else None


def read_seconds(text: str) -> float | None:
    """From `[[hours:]minutes:]seconds`."""
    total = 0.0
    for part in text.split(":", 2):
        if (number := _number(part.strip())) is None:
            return None
        total = 60 * total + number
    return total


def parse_game(text: str, game: AnyGame | None) -> tuple[Record, list[tuple[int, Move]]]:
    """The first game in `text`, and each of its moves with its side."""
    properties = _properties(text)
    fields = dict(properties)
    state = _first_state(fields, game)
    size = str(size_of(state.game))
    comments: dict[int, str] = {}
    moves = [("BW".index(name), Move.parse(it)) for name, it in properties if name in ("B", "W")]
    tags: dict[str, str] = {}
    remarks: dict[int, list[str]] = {}
    exact: dict[str, Any] = {}  # the margin and reason, where RE cannot express them
    played = enumerate(_states_after(state, moves))
    for name, value in properties:
        if name in ("B", "W"):
            index, state = next(played)
            if comment := moves[index][1].comment:
                comments[state.plies] = comment
        elif name == "CO" and (tag := re.fullmatch(r"%tag ([^=]*)=(.*)", value)):
            tags[_unquoted(tag[1])] = _unquoted(tag[2])
        elif name == "CO" and (ending := re.fullmatch(rf"%result ({_NUMBER}) ?(.*)", value)):
            exact = {"margin": abs(float(ending[1])), "reason": _unquoted(ending[2])}
        elif name == "CO" and value:
            remarks.setdefault(state.plies, []).append(_unquoted(value))
        elif name not in ("GM", "RE", "BO") and value and (name, value) != ("TY", size):
            tags[_TAGS.get(name, name)] = value
    for ply, texts in remarks.items():
        comments[ply] = _joined(comments.get(ply, ""), " ".join(texts))
    result = _result(fields.get("RE", ""), state)
    return Record(state, result and result._replace(**exact), tags, comments), moves


def _joined(notes: str, remark: str) -> str:
    """Put a move's score and time before its comment, unless the comment already has them."""
    if _EVALUATION.search(remark):  # the move's score is only a copy of this
        return remark
    return remark if notes in ("", Move.from_comment("", remark).comment) else f"{notes} {remark}"


def _states_after(state: State, moves: list[tuple[int, Move]]) -> list[State]:
    texts, states = [move.text for _, move in moves], list[State]()
    while (first := len(states)) < len(moves):
        if texts[first].lower() == "pass" and not state.legal_moves:  # some end a game with passes
            states.append(state)
            continue
        for after in state.plain_line(texts, first) or [state.after([texts[first]], first + 1)]:
            side, move = moves[len(states)]
            states.append(state := after)
            if after.side == side:
                label = f"move {len(states)} ({brief(move.text)})"
                raise IllegalMoveError(f"{label} is not {state.game.sides[side]}'s turn")
    return states


def _properties(text: str) -> list[tuple[str, str]]:
    opening = _START.search(text)
    if not opening:
        raise InputError(f"'{brief(text)}' is no GGF game; one begins with (;GM[Othello]")
    found, offset = [], opening.end()
    text = text[:offset] + " ".join(filter(None, map(str.strip, text[offset:].splitlines())))
    while match := _PROPERTY.match(text, offset):
        found.append((match[1].upper(), match[2].strip()))
        offset = match.end()
    if not _END.match(text, offset):
        count = sum(name in ("B", "W") for name, _ in found)
        rest = f"has '{brief(text[offset:], 20)}'" if text[offset:] else "is cut short"
        raise InputError(f"after move {count} the game {rest}; it must end with ;)")
    return found


def _first_state(fields: dict[str, str], game: AnyGame | None) -> State:
    if fields.get("GM", "othello").lower() not in ("othello", "reversi"):
        raise InputError(f"GM[{brief(fields['GM'])}] is not Othello")
    kind = fields.get("TY", "8").lower()
    if "a" in kind:
        raise InputError(f"TY[{brief(kind)}] is anti-Othello, where the fewest discs win")
    size, _, board = " ".join(fields.get("BO", "8").split()).partition(" ")
    if size not in ("8", "6", "4"):
        raise InputError(f"the board's size is {brief(size, 10)}; only 8, 6 and 4 are played")
    if game is None or size_of(game) != int(size):
        game = load_game(f"othello:size={size}")
    return start(game, f"{board[:-1]} {board[-1]}" if board else None)


def _stated_result(text: str) -> tuple[float, str] | None:
    """Black's lead, and the reason."""
    score, _, ending = text.lower().partition(":")
    lead = _number(score)
    if lead is None or ending == "l":  # a player left, and the game is adjourned
        return None
    return lead, _REASONS.get(ending, NO_REASON)


def _result(text: str, state: State) -> Result | None:
    stated = _stated_result(text)
    return recorded_result(state, *stated) if stated else None


def game_text(record: Record) -> str:
    """The game without comments, for sending to an engine."""
    return _text((name, value) for name, value in _fields(record) if name != "CO")


def _text(fields: Iterable[tuple[str, str]]) -> str:
    return "(;" + "".join(f"{name}[{value}]" for name, value in fields) + ";)"


def _fields(record: Record) -> Iterator[tuple[str, str]]:
    states, result = record.state.history(), record.result
    yield "GM", "Othello"
    yield from _tag_fields(record.tags, size_of(record.game))
    yield "RE", _result_text(result)
    if result and result != _result(_result_text(result), record.state):
        yield "CO", f"%result {result.margin:.10g} {_quoted(result.reason)}".strip()
    yield "BO", f"{size_of(record.game)} " + states[0].fen.replace("X", "*")
    comments = record.comments
    for state in states:
        comment, notes = comments.get(state.plies, ""), ""
        if before := state.previous:
            move = Move.from_comment(before.move_text(state.last_move), comment)
            if found := _EVALUATION.search(comment):  # NBoard's graph is of the moves' scores
                lead = float(found[1])
                move = move._replace(score=(-lead if before.side else lead) + 0.0)
            yield "BW"[before.side], str(move)
            notes = move.comment
        if comment != notes:
            remark = comment.removeprefix(f"{notes} ")
            yield "CO", _quoted(remark if remark and _joined(notes, remark) == comment else comment)


def _tag_fields(tags: dict[str, str], size: int) -> Iterator[tuple[str, str]]:
    kind = tags.get("TY", "")
    is_playable_type = re.fullmatch(rf"s?{size}[b-z0-9]+|s{size}", kind)  # and no anti-Othello
    names = {tag: name for name, tag in _TAGS.items()}
    names |= {tag: tag for tag in tags if _PLAIN_TAG.fullmatch(tag) and tag != "TY"}
    for tag, value in tags.items():
        # GGF has no escapes, and NBoard ends a game at the first `;)`.
        plain = one_line(value).replace("[", "(").replace("]", ")").replace(";)", ",)").strip()
        if tag in names:
            yield names[tag], plain
        if not (is_playable_type if tag == "TY" else tag in names and plain == value != ""):
            yield "CO", f"%tag {_quoted(tag).replace('=', '%3D')}={_quoted(value)}"
    yield "TY", kind if is_playable_type else str(size)


def _quoted(text: str) -> str:
    """Percent-encode only those characters that would not read back."""
    unsafe = r"[\[\]\0-\x1f\x7f\x85\u2028\u2029\ufeff]|;(?=\))|^[\s%]|\s\Z|%(?=[0-9A-F]{2})"
    return re.sub(unsafe, lambda found: urllib.parse.quote(found[0]), text)


def _unquoted(text: str) -> str:
    return re.sub(r"(%[0-9A-F]{2})+", lambda found: urllib.parse.unquote(found[0]), text)


def _result_text(result: Result | None) -> str:
    """Without `:s` for an agreed score, which NBoard refuses."""
    if result is None:
        return "?"
    if result.winner is None:
        lead, is_forfeit = 0.0, False
    else:
        margin, is_forfeit = result.margin or 64, not result.margin
        lead = margin if result.winner == 0 else -margin
    if "time" in result.reason:
        return f"{lead:+.2f}:t"
    return f"{lead:+.2f}:r" if is_forfeit or "resign" in result.reason else f"{lead:+.2f}"


def _read(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[RecordEntry]:
    games = itertools.islice(split_before(decode_stream(stream), _START, 1), 1, None)
    if (first := next(games, None)) is None:
        raise InputError("there is no GGF game; one begins with (;GM[Othello]")
    return (_entry(text, game) for text in itertools.chain([first], games))


def _entry(text: str | InputError, game: AnyGame | None) -> RecordEntry:
    if isinstance(text, InputError):
        return RecordEntry.failing(text)
    own = _LAST_PROPERTY.split(text, 1)[0]  # a game that has lost its start may follow
    fields = {name.upper(): value.strip() for name, value in _HEADER.findall(own)}
    tags = {tag: fields[name] for name, tag in _TAGS.items() if fields.get(name)}
    tags |= {_unquoted(name): _unquoted(value) for name, value in _TAG_COMMENT.findall(own)}
    result, source = fields.get("RE", "").strip("?"), f"{text.strip()}\n".encode()
    outcome = result_by_lead(*stated) if (stated := _stated_result(result)) else None
    return RecordEntry(tags, result, lambda: parse_game(text, game)[0], source, "othello", outcome)


def _write(record: Record) -> bytes:
    return encoded(_text(_fields(record)) + "\n", "a GGF game")


def _recognises(text: str) -> bool:
    return "gm[othello]" in text.lower()


GGF = Format(
    "ggf", (".ggf",), _read, _write, _recognises, has_variations=False, leaves_out="variations"
)
