"""Parses and formats the lines of UCI and UGI."""

import contextlib
import re
from typing import TYPE_CHECKING

from ...base.errors import InputError, MalformedMoveError, brief, whole_number
from ...search.limits import Limits
from ...search.options import Option

if TYPE_CHECKING:
    from ...evaluators.wdl import Wdl
    from ...games.game import AnyGame
    from ...games.state import State
    from ...search.scores import Score
    from ...search.search import Report

CHESS960 = "chess:variant=960"  # the game that the option UCI_Chess960 selects
# A chess GUI's list leaves these out. They are accepted all the same.
NOT_FOR_CHESS = ("Game", "Agent", "Resign", "GTP_Name")

_CLOCKS = [owner + part for owner in ("w", "b", "p1", "p2") for part in ("time", "inc")]
_NUMBERS = {*_CLOCKS, "movestogo", "movetime", "depth", "nodes", "mate"}
_KEYWORDS = {*_NUMBERS, "infinite", "ponder", "searchmoves"}
_NULL_MOVE = "0000"


def words_of(arguments: str) -> list[str]:
    """The words before any `#` comment."""
    return re.split(r"(?:^|\s)#", arguments, maxsplit=1)[0].split()


def colour_letter(game: "AnyGame", side: int) -> str:
    """The `w` or `b` of a side's clock. In a game without colours the first player is `w`."""
    letters = "bw" if game.sides[0] == "black" else "wb"
    return letters[side]


def parse_position(arguments: str, game: "AnyGame") -> tuple[str | None, list[str], list[str]]:
    """The `fen`, or None for the start; the moves; and the unknown words, which are ignored."""
    words = words_of(arguments)
    lowered = [word.lower() for word in words]
    cut = lowered.index("moves") if "moves" in lowered else len(words)
    first = next((at for at in range(cut) if lowered[at] in ("startpos", "fen")), None)
    if first is not None:
        before, after = words[:first], words[first + 1 : cut]
        moves = [_with_null_as_pass(text, game) for text in words[cut + 1 :]]
        if lowered[first] == "fen":
            is_start = lowered[first + 1 : cut] == ["startpos"]
            return None if is_start else " ".join(after), moves, before
        # Never ignore a word that may be a move, or the boards would differ. Moves have a digit.
        if not re.search(r"[0-9]", "".join(after)):
            return None, moves, before + after
    raise InputError(
        f"cannot read 'position {brief(arguments)}'; write position startpos or position fen F,"
        " then moves M ..."
    )


def _with_null_as_pass(text: str, game: "AnyGame") -> str:
    """UCI's null move means a pass in a game that has one."""
    if text == _NULL_MOVE and game.pass_move >= 0:
        return game.move_text(game.start(), game.pass_move)
    return text


def game_of_fen(fen: str, in_use: "AnyGame") -> str | None:
    """The built-in game that reads `fen`, if the one in use does not."""
    from ...games.registry import built_in_games, load_game

    for game in (in_use, *map(load_game, built_in_games())):
        with contextlib.suppress(InputError):
            game.parse_position(fen)
            return None if game.name == in_use.name else game.name
    return None


def parse_setoption(arguments: str) -> tuple[str, str, list[str]]:
    """The name, the value, and the unknown words before them."""
    found = re.search(
        r"(?<!\S)name\s+(\S.*?)(?:(?<!\s)\s+value(?:\s+(.*))?)?$", arguments, re.I | re.S
    )
    if not found:
        raise InputError("write setoption name NAME value VALUE")
    value = "" if found[2] in (None, "<empty>") else found[2]
    return found[1], value, arguments[: found.start()].split()


def parse_go(arguments: str, state: "State") -> tuple[Limits, bool, list[str]]:
    """The limits for the side to move, whether to ponder, and the words that are ignored."""
    given: dict[str, int] = {}
    moves: list[int] = []
    ignored = []
    words, keyword = iter(words_of(arguments)), ""
    for word in words:
        if word.lower() in _KEYWORDS:
            keyword = word.lower()
            given[keyword] = whole_number(next(words, ""), keyword) if keyword in _NUMBERS else 1
        elif keyword == "searchmoves" and (move := _search_move(word, state)) is not None:
            moves.append(move)
        else:
            ignored.append(word)

    def seconds(part: str, side: int) -> float | None:
        names = f"p{side + 1}{part}", colour_letter(state.game, side) + part
        return next((given[name] / 1000 for name in names if name in given), None)

    # If only the opponent's clock is given, use it rather than none.
    side = state.side if seconds("time", state.side) is not None else 1 - state.side
    limits = Limits(
        depth=given.get("depth"),
        nodes=given.get("nodes"),
        movetime=given["movetime"] / 1000 if "movetime" in given else None,
        clock=seconds("time", side),
        increment=seconds("inc", side) or 0,
        moves_to_go=given["movestogo"] if given.get("movestogo", 0) > 0 else None,
        mate=given.get("mate"),
        infinite="infinite" in given,
        searchmoves=tuple(moves),
    )
    if "movestogo" in given and limits == Limits():
        limits = Limits(clock=0)  # a time control with no time on it
    return limits, "ponder" in given, ignored


def _search_move(word: str, state: "State") -> int | None:
    """None for a word that is no move to search. An illegal move is an error."""
    if word == _NULL_MOVE:
        return state.game.pass_move if state.game.pass_move in state.legal_moves else None
    try:
        return state.parse_move(word)
    except MalformedMoveError:
        return None


def option_line(option: Option, value: str) -> str:
    if option.kind == "button":
        return f"option name {option.name} type button"
    line = f"option name {option.name} type {option.kind} default {value}"
    if option.kind == "spin":
        # Controllers read these as 32-bit integers.
        return f"{line} min {option.least} max {max(min(option.most, 2**31 - 1), int(value))}"
    return line + "".join(f" var {choice}" for choice in option.choices)


def info_lines(report: "Report", state: "State", wdl: "Wdl | None" = None) -> list[str]:
    speed = int(report.nodes / max(report.seconds, 0.001))
    return [
        f"info depth {report.depth} seldepth {report.seldepth} multipv {rank} score {line.score}"
        f"{_wdl_field(line.score, report.is_exact, wdl) if wdl else ''}"
        f" nodes {report.nodes} nps {speed} time {int(1000 * report.seconds)}"
        f" hashfull {report.hashfull} pv {' '.join(state.line_text(line.moves))}"
        for rank, line in enumerate(report.lines, 1)
    ]


def _wdl_field(score: "Score", is_exact: bool, wdl: "Wdl") -> str:
    """In thousandths, which add up to 1000."""
    if is_exact or score.unit == "mate":
        return _certain_wdl_field(score.value)
    win, _, loss = (round(1000 * chance) for chance in wdl.chances(score.value))
    return f" wdl {win} {max(1000 - win - loss, 0)} {min(loss, 1000 - win)}"


def _certain_wdl_field(lead: float) -> str:
    if lead == 0:
        return " wdl 0 1000 0"
    return " wdl 1000 0 0" if lead > 0 else " wdl 0 0 1000"


def final_info_line(state: "State", shows_wdl: bool) -> str:
    """The score of a finished game, for the side to move."""
    result = state.result
    assert result
    sign = 1 if result.winner == state.side else -1
    if result.winner is None:
        score, sign = "cp 0", 0
    elif result.margin:
        score = f"cp {sign * round(100 * result.margin)}"
    else:
        score = "mate 1" if sign > 0 else "mate 0"  # controllers read `mate 0` as a loss
    return f"info depth 0 score {score}{_certain_wdl_field(sign) if shows_wdl else ''}"
