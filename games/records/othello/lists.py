"""A game on each line: moves such as `f5d6c3`, a position as in `.obf` files, or both."""

import io
import re
from collections.abc import Iterator

from ....base.files import content_lines
from ...game import AnyGame
from ..positions import NAMES_ANSWER, operations
from ..record import NO_REASON, Format, Record, RecordEntry, encoded, one_line, parse_lines
from .notation import plain_move, recorded_result, size_of, start

_POSITION = re.compile(r"[-.XO*]{8}[-.XO*\s/]*[XO*]", re.I)
_DISCS = re.compile(r"(?<!\w)([0-9]{1,2})-([0-9]{1,2})$")
_TOKEN = re.compile(r"[0-9]{1,3}\.|(pass|pa|ps|--|[a-z][0-9]|[^\s,\"'-]+)", re.I)
_STARTS_WITH_MOVE = re.compile(r"\W{0,3}(1\.\s*)?[a-h][1-8]", re.I)
_TWO_MOVES = re.compile(r"[a-h][1-8]\W{0,3}[a-h][1-8]", re.I)


def _parse(line: str, game: AnyGame | None) -> Record:
    text, *comment = re.split("[;#%]", line, maxsplit=1)
    position = _POSITION.match(text)
    moves = text[position.end() if position else 0 :].strip()
    discs = _DISCS.search(moves)
    tokens = _TOKEN.findall(moves[: discs.start() if discs else None])
    state = start(game, position[0] if position else None)
    state = state.after(plain_move(token) for token in tokens if token)
    is_problem = position and not moves and NAMES_ANSWER.search(line)
    record = Record(state, tags=operations(line.partition(";")[2]) if is_problem else {})
    if discs and not record.result:
        record.result = recorded_result(state, int(discs[1]) - int(discs[2]))
    if remark := "".join(comment).strip():
        record.comments = {state.plies: remark}
    return record


def _is_game(line: str) -> bool:
    return bool(_POSITION.match(line) or _STARTS_WITH_MOVE.match(line) or _TWO_MOVES.search(line))


def _read(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[RecordEntry]:
    lines = content_lines(stream, _is_game, "a game, such as f5d6c3")
    return parse_lines(lines, lambda line: _parse(line, game))


def _write(record: Record) -> bytes:
    *earlier, last = record.moves or [""]
    # A pass is implied by the next move, so only a final pass is written.
    moves = "".join(move for move in earlier if move != "pass") + last.replace("pass", "pa")
    position = record.fen if moves else record.state.history()[0].fen
    line = " ".join(filter(None, (position, moves, _discs(record))))
    if list(record.comments) == [record.state.plies]:  # a line has room for one comment
        line += f"; {one_line(record.comments[record.state.plies])}".rstrip()
    return encoded(f"{line}\n", "a game's line")


def _discs(record: Record) -> str:
    """The score of a game that stops before its end."""
    result, cells = record.result, size_of(record.game) ** 2
    if not result or record.state.result or result.reason != NO_REASON:
        return ""
    if result.winner is not None and result.margin not in range(1, cells + 1):
        return ""
    lead = {None: 0, 0: int(result.margin), 1: -int(result.margin)}[result.winner]
    return f"{(cells + lead) // 2}-{(cells - lead) // 2}"


def _recognises(text: str) -> bool:
    """Strict, since other games' text files have cells such as `e4` too."""
    if re.search(r'(?m)^ *\[\w+ +"|^2\. *[a-hA-H][1-8]', text):  # a game in PGN's form
        return False
    first_move = r"(1\. ?)?(f5\W{0,2}[df][46]|e6\W{0,2}[df][46]|[cd][34]\W{0,2}[ce][35]|f5\s*$)"
    return bool(re.search(rf"(?im)^\W{{0,3}}{first_move}|^\s?[-.XO*]{{64}}\s+[XO*]", text))


MOVE_LISTS = Format(
    "moves",
    (".txt",),
    _read,
    _write,
    _recognises,
    takes_bare_moves=True,
    has_comments=False,
    leaves_out="variations, comments and names",
)
OBF = Format("obf", (".obf",), _read)
