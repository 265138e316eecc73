"""Reviewed records as one HTML file, which has no script and fetches nothing."""

import contextlib
import html
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from ...base.errors import InputError, counted
from ...base.files import open_binary
from ...base.outputs import FileKind
from ...games.records import notation
from ...games.records.record import Record, one_line
from ...games.records.tree import Node
from ...games.state import State
from ...games.svg import position_svg
from ..playing import display
from . import labels
from .annotation import PV_LENGTH
from .moves import SIGNS, MoveAnalysis, chance_after, loss_text, points_after, summaries
from .positions import is_position
from .saved import NOTE, saved_review

_START = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
_START += '<meta name="generator" content="anyply">\n'
_SETTINGS = """<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""
_TICKS = 8  # at most, below a graph
_SMALL_BOARD = 12  # the most columns that can be read with three diagrams abreast
Rows = Mapping[Node, MoveAnalysis]


class Html(str):
    """Markup. Any other string is text, and is escaped."""


def _tag(name: str, *children: object, **attributes: object) -> Html:
    """`kind` is the attribute `class`."""
    names = {"kind": "class"}
    pairs = (f' {names.get(key, key)}="{html.escape(str(it))}"' for key, it in attributes.items())
    parts = (it if isinstance(it, Html) else html.escape(one_line(str(it))) for it in children)
    return Html(f"<{name}{''.join(pairs)}>{''.join(parts)}</{name}>")


def review_html(records: Iterable[Record]) -> str:
    """The report on the reviews that these records hold. A game without one has only its moves."""
    games, positions = list[tuple[Record, Rows]](), list[Html]()
    for number, record in enumerate(records, 1):
        if is_position(record):
            positions.append(_position(record, number))
        else:
            games.append((record, saved_review(record)))
    if len(games) == 1:
        title, parts = _players(games[0][0]), [_game(*games[0], 1, "h1")]
    else:
        amount = counted(len(games), "game") if games else counted(len(positions), "position")
        title = f"A review of {amount}"
        parts = [_tag("h1", title), _totals(games), _contents(games)]
        parts += [_game(*game, number, "h2") for number, game in enumerate(games, 1)]
    if positions:
        parts.append(_tag("div", *positions, kind="diagrams"))
    style = Html(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))
    page = _tag("title", title), _tag("style", style), _tag("main", *parts), "</html>\n"
    return (_START + _SETTINGS + "\n".join(page)).encode(errors="replace").decode()


def _verify_report(path: Path) -> None:
    with open_binary(path) as stream:
        if stream.read(len(_START)) != _START.encode():
            raise InputError("anyply did not write it")


REPORT = FileKind("review", (".html", ".htm"), _verify_report)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _player(record: Record, side: str) -> str:
    name = labels.name_of(record, side)
    return f"{name} ({side})" if name else _capitalised(side)


def _players(record: Record) -> str:
    return " v ".join(labels.name_of(record, it) or _capitalised(it) for it in record.game.sides)


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    """The first cell of each row is its heading."""
    lines = [
        _tag("tr", _tag("th", name, scope="row"), *(_tag("td", it) for it in cells))
        for name, *cells in rows
    ]
    head = _tag("thead", _tag("tr", *(_tag("th", it, scope="col") for it in headings)))
    table = _tag("table", head, _tag("tbody", *lines))
    return _tag("div", table, kind="table") if lines else Html()


def _totals(games: Sequence[tuple[Record, Rows]]) -> Html:
    """Losses are in chances, which mean the same in every game."""
    results: dict[str, Counter[str]] = {}
    moves: dict[str, list[MoveAnalysis]] = {}
    for record, rows in games:
        for place, side in enumerate(record.game.sides):
            if name := labels.name_of(record, side):
                results.setdefault(name, Counter())[_outcome(record, place)] += 1
                moves.setdefault(name, []).extend(it for it in rows.values() if it.side == side)
    lines = []
    for name in sorted(results, key=lambda it: (-results[it].total(), it.casefold())):
        count, marks = results[name], Counter(row.mark for row in moves[name])
        score = f"+{count['won']} ={count['drawn']} \u2212{count['lost']}"
        lost = f"{fmean(row.chance_lost for row in moves[name]):.1%}" if moves[name] else ""
        faults = marks["mistake"], marks["blunder"]
        lines.append([name, count.total(), score, len(moves[name]), *faults, lost])
    headings = "Player", "Games", "Results", "Moves", "Mistakes", "Blunders", "Chance lost per move"
    return _table(headings, lines)


def _outcome(record: Record, side: int) -> str:
    if not (result := record.result):
        return "unfinished"
    if result.winner is None:
        return "drawn"
    return "won" if result.winner == side else "lost"


def _contents(games: Sequence[tuple[Record, Rows]]) -> Html:
    items = (
        _tag("li", _tag("a", _players(record), href=f"#game-{number}"), " ", _result(record))
        for number, (record, _) in enumerate(games, 1)
    )
    return _tag("nav", _tag("ol", *items))


def _result(record: Record) -> str:
    return _capitalised(record.result.describe(record.game)) if record.result else ""


def _game(record: Record, rows: Rows, number: int, heading: str) -> Html:
    tags = (record.tags.get(name, "").replace(".??", "") for name in ("event", "site", "date"))
    facts = [display.title_of(record.game), *tags, _result(record)]
    top = [
        _tag(heading, _players(record)),
        _tag("p", " \u00b7 ".join(it for it in facts if it.strip("?. ")), kind="quiet"),
    ]
    if rows:
        top += [_graph(record, rows, number), _summary(record, rows)]
    diagrams = [_mistake(record, node, row, number) for node, row in rows.items() if row.mark]
    if diagrams:
        board = display.cell_board(record.game)
        is_large = board is not None and board.columns > _SMALL_BOARD
        middle = _tag("div", *diagrams, kind="diagrams large" if is_large else "diagrams")
    else:
        middle = _tag("p", "No mistakes were found." if rows else "This game has no review.")
    moves = _tag("p", *_moves(record, rows, number), kind="moves")
    return _tag("section", _tag("header", *top), middle, moves, id=f"game-{number}")


def _summary(record: Record, rows: Rows) -> Html:
    sides = record.game.sides
    lines = [
        [_player(record, it.side), it.moves, it.mistakes, it.blunders, labels.mean_loss_text(it)]
        for it in sorted(summaries(list(rows.values())), key=lambda it: sides.index(it.side))
    ]
    return _table(["Player", "Moves", "Mistakes", "Blunders", "Mean loss"], lines)


def _graph(record: Record, rows: Rows, number: int) -> Html:
    """The first player's chance. Places are in percent, so that it fits any width."""
    game, history = record.game, record.state.history()
    places = {
        row.ply: (
            round(100 * row.ply / record.state.plies, 2),
            round(100 - 100 * chance_after(row, game), 1),
        )
        for row in rows.values()
    }
    start, end = places[min(places)], places[max(places)]
    line = " ".join(f"{x},{y}" for x, y in [(0, start[1]), *places.values()])
    area = _tag("polygon", points=f"0,50 {line} {end[0]},50")
    curve = area, _tag("polyline", points=line)
    parts = [_tag("svg", *curve, viewBox="0 0 100 100", preserveAspectRatio="none")]
    parts.append(_tag("line", x2="100%", y1="50%", y2="50%"))
    step = 2 * (len(history) // (2 * _TICKS) + 1)
    for state in history[step:-1:step]:
        label = labels.number_of_move(state).rstrip(".")
        x = f"{100 * (state.plies + 1) / record.state.plies:.2f}%"
        parts.append(_tag("text", label, x=x, y="100%", dy="1.5em"))
    for node, row in rows.items():
        if row.mark:
            cx, cy = (f"{it}%" for it in places[row.ply])
            dot = (
                _tag("circle", cx=cx, cy=cy, r=5),
                _tag("text", SIGNS[row.mark], x=cx, y=cy, dy=-8),
            )
            title = _tag("title", labels.move_label(node.state, row))
            parts.append(_tag("a", title, *dot, href=f"#{_anchor(number, row)}", kind=row.mark))
    first, second = (_player(record, side) for side in game.sides)
    caption = _tag("figcaption", f"The chance to win: \u25b2\u00a0{first}, \u25bc\u00a0{second}")
    return _tag("figure", caption, _tag("svg", *parts), kind="graph")


def _anchor(number: int, row: MoveAnalysis) -> str:
    return f"game-{number}-ply-{row.ply}"


def _diagram(state: State, moves: Mapping[str, int]) -> Html:
    """A white edge lies under each move, which then shows on any board."""
    paths = {}
    for kind, move in moves.items():
        paths[f"{kind} edge"] = paths[kind] = display.path_of(state, move)
    return Html(position_svg(state.game, state.position, display.cell_board(state.game), paths))


def _mistake(record: Record, node: Node, row: MoveAnalysis, number: int) -> Html:
    game, before = record.game, node.state.previous
    assert before
    moves = {"played": node.state.last_move}
    if row.points is None:
        score = labels.score_after_text(row, game)
    else:
        score = f"{game.sides[0]} has {points_after(row, game):+.1f} points"
    loss = f", loses {loss_text(row)}" if row.loss else ""
    words = [
        _tag(
            "p",
            _tag("b", labels.move_label(node.state, row), kind="played"),
            " ",
            _player(record, row.side),
        ),
        _tag("p", f"{_capitalised(row.mark or '')}{loss} ({score})", kind="quiet"),
    ]
    if row.pv:
        moves["better"] = before.after(row.pv[:1], resumes=True).last_move
        best, *line = notation.line_text(before, row.pv[:PV_LENGTH])
        sequel = f", then {' '.join(line)}" if line else ""
        words.append(_tag("p", _tag("b", f"Better is {best}", kind="better"), sequel))
    if comment := _users_comment(node):
        words.append(_tag("p", comment, kind="comment"))
    caption = _tag("figcaption", *words)
    return _tag("figure", _diagram(before, moves), caption, id=_anchor(number, row))


def _users_comment(node: Node) -> str:
    return NOTE.sub("", node.text).strip()


def _moves(record: Record, rows: Rows, number: int) -> Iterator[str]:
    counts_pairs, last_side = labels.counts_pairs(record.game), None
    for node in record.main_line():
        if node.has_move and (before := node.state.previous):
            text = notation.move_text(before, node.state)
            is_reply = counts_pairs and last_side == 0 and before.side == 1
            if not is_reply:
                text = f"{labels.number_of_move(before)}\u00a0{text}"
            last_side = before.side
            if (row := rows.get(node)) and row.mark:
                link = f"#{_anchor(number, row)}"
                yield _tag("a", text + SIGNS[row.mark], href=link, kind=row.mark)
            else:
                yield _tag("span", text + node.mark)
            yield " "
        if comment := _users_comment(node):
            yield _tag("i", f"{comment} ", kind="comment")


def _position(record: Record, number: int) -> Html:
    """With the operations of EPD that a review or a suite gives."""
    state, tags = record.state, record.tags
    name = tags.get("id") or f"Position {number}"
    words = [_tag("p", _tag("b", name), f" {_capitalised(state.game.sides[state.side])} to move")]
    moves = {}
    if line := tags.get("pv", "").split():
        with contextlib.suppress(InputError):  # another program may have written the line
            moves["better"] = state.parse_move(line[0])
        sequel = f", then {' '.join(line[1:PV_LENGTH])}" if line[1:] else ""
        words.append(_tag("p", _tag("b", f"Best is {line[0]}", kind="better"), sequel))
    if answers := [f"{key} {tags[key]}" for key in ("bm", "am", "dm") if key in tags]:
        words.append(_tag("p", f"The file has {'; '.join(answers)}", kind="quiet"))
    return _tag("figure", _diagram(state, moves), _tag("figcaption", *words))
