"""What a played move loses against the best one, in numbers and words; and each side's totals."""

from collections.abc import Sequence
from statistics import fmean

from ...base.errors import InputError
from ...base.results import Fields
from ...evaluators.wdl import Wdl
from ...games.game import AnyGame, part_of
from ...games.parts.estimates import Estimates
from ...games.parts.tablebase import Tablebase
from ...games.state import State
from ...protocol.client import Finding
from ...search.scores import Score
from ...search.tables.probe import TABLE_WIN
from ..playing.display import score_text
from .analysts import Analyst

MATE_VALUE = 100_000  # stands for any forced win, where a score must be one number
SIGNS = {"blunder": "??", "mistake": "?", None: ""}
_MARKS = {"blunder": 0.25, "mistake": 0.09}  # the least drop in the mover's chance to win
_CLEAR_CHANCE = 2 / 3  # playouts mark no move if one side has this chance before and after it
_POINT_MARKS = {"blunder": 12, "mistake": 2}  # the least points lost, by a net
_DECIDED_CHANCE = 0.9  # from which points alone mark no move
_PLAYOUTS = 200, 2000  # the least and the most, for an estimate of the points
_FORCED = 1000  # what a forced win counts as in a mean, which MATE_VALUE would swamp
_COSTLIEST = 3


class MoveAnalysis(Fields):
    """docs/analysis.md explains each key. The numbers are for the side that moves."""

    game: int
    ply: int
    side: str
    move: str
    best: str | None  # a saved review may not name it
    score: int
    mate: int | None
    loss: int
    mark: str | None
    depth: int
    pv: list[str]
    exact: bool
    played_score: int
    played_mate: int | None
    chance: float
    chance_lost: float
    points: float | None
    points_lost: float | None


def as_number(score: Score, game: AnyGame) -> int:
    is_table_win = isinstance(game, Tablebase) and abs(score.value) > 0.95 * TABLE_WIN
    if score.unit == "mate" or is_table_win:
        return MATE_VALUE if score.value > 0 else -MATE_VALUE
    return min(max(score.value, 1 - MATE_VALUE), MATE_VALUE - 1)


def mate_of(score: Score) -> int | None:
    return score.value if score.unit == "mate" else None


def analyse_move(analyst: Analyst, after: State, number: int = 1) -> MoveAnalysis:
    """Of the move that led to `after`, in the game of that `number`.

    A sacrifice looks like a mistake until the search sees its point, so a mark needs a deeper one.
    """
    state = after.previous
    assert state
    for searcher in analyst, analyst.deeper():
        best, played = _best_and_played(searcher, state, after.last_move)
        row = compare_moves(after, best, played, analyst.wdl, number)
        if best.lead is not None and played.lead is not None:
            row["mark"] = _mark_by_points(row, best.lead - played.lead)
        elif analyst.uses_playouts and not _is_contested(row, _CLEAR_CHANCE):
            row["mark"] = None  # playouts leave the loser a chance that is only their own noise
        if not row.mark or (best.is_exact and played.is_exact):
            break
    row["points"], row["points_lost"] = _points(state, after, best, played)
    return row


def _is_contested(row: MoveAnalysis, clear_chance: float) -> bool:
    """Unless one side has that chance both before the move and after it."""
    return row.chance < clear_chance and row.chance + row.chance_lost > 1 - clear_chance


def _mark_by_points(row: MoveAnalysis, points_lost: float) -> str | None:
    """Early on a large board, even a wasted move hardly changes the chances."""
    if row.mark == "blunder" or not _is_contested(row, _DECIDED_CHANCE):
        return row.mark
    return next((it for it in _POINT_MARKS if points_lost >= _POINT_MARKS[it]), row.mark)


def compare_moves(
    after: State, best: Finding, played: Finding, wdl: Wdl, number: int
) -> MoveAnalysis:
    """The row of the move that led to `after`, without points."""
    state, game = after.previous, after.game
    assert state
    score, played_score = _score_of(best), _score_of(played)
    numbers = as_number(score, game), as_number(played_score, game)
    is_proven = best.is_exact and played.is_exact
    if is_proven:
        best_chance, chance = (0.5 if it == 0 else (1.0 if it > 0 else 0.0) for it in numbers)
    else:
        best_chance, chance = (it.win_chance(wdl) for it in (score, played_score))
    drop = max(best_chance - chance, 0)
    pv = [state.move_text(after.last_move)] if state.is_over else state.line_text(best.moves)
    return MoveAnalysis(
        game=number,
        ply=after.plies,
        side=game.sides[state.side],
        move=state.move_text(after.last_move),
        best=pv[0] if pv else None,
        score=numbers[0],
        mate=mate_of(score),
        loss=numbers[0] - numbers[1],
        mark=next((it for it in _MARKS if drop >= _MARKS[it]), None),
        depth=best.depth,
        pv=pv,
        exact=is_proven or (best.is_exact and abs(numbers[0]) == MATE_VALUE),
        played_score=numbers[1],
        played_mate=mate_of(played_score),
        chance=round(chance, 4),
        chance_lost=round(drop, 4),
        points=None,
        points_lost=None,
    )


def _best_and_played(analyst: Analyst, state: State, move: int) -> tuple[Finding, Finding]:
    if state.is_over:  # the record plays on past a draw by rule
        draw = Finding((move,), Score("cp", 0), is_exact=True)
        return draw, draw
    best = analyst.best(state)
    if move == best.moves[0] or move not in state.legal_moves:  # a null move is not searched
        return best, best
    score = _score_of(best)
    played = analyst.of_move(state, move, best)._replace(depth=best.depth)
    gain = as_number(_score_of(played), state.game) - as_number(score, state.game)
    return (played, played) if gain > 0 or played.score == score else (best, played)


def _score_of(finding: Finding) -> Score:
    if finding.score is None:
        raise InputError("the engine gives no scores, so it can only solve files of positions")
    return finding.score


def _points(
    state: State, after: State, best: Finding, played: Finding
) -> tuple[float | None, float | None]:
    """The mover's lead after the played move, and by how much the best move's is greater."""
    if best.lead is not None and played.lead is not None:
        return round(played.lead, 1), round(max(best.lead - played.lead, 0.0), 1)
    playouts = min(max(best.nodes // 4, _PLAYOUTS[0]), _PLAYOUTS[1])
    estimate, sign = part_of(state.game, Estimates).estimate, 1 - 2 * state.side
    if not (found := estimate(after, playouts)):
        return None, None
    is_best = best.moves[0] == after.last_move
    better = (not is_best and estimate(state.play(best.moves[0]), playouts)) or found
    return round(sign * found.lead, 1), round(max(sign * (better.lead - found.lead), 0.0), 1)


class SideSummary(Fields):
    game: int
    side: str
    moves: int
    best_moves: int  # that lost nothing
    mean_loss: float
    mean_chance_lost: float
    mean_points_lost: float | None
    mistakes: int
    blunders: int
    costliest: list[MoveAnalysis]  # the worst first


def summaries(rows: Sequence[MoveAnalysis]) -> list[SideSummary]:
    """Of one game's rows, for each side that moved, in the order of their first moves."""
    sides = dict.fromkeys(row.side for row in rows)
    return [_summary([row for row in rows if row.side == side]) for side in sides]


def _summary(rows: list[MoveAnalysis]) -> SideSummary:
    marks = [row.mark for row in rows]
    points = [row.points_lost for row in rows if row.points_lost is not None]
    return SideSummary(
        game=rows[0].game,
        side=rows[0].side,
        moves=len(rows),
        best_moves=sum(not row.loss for row in rows),
        mean_loss=round(fmean(map(_bounded_loss, rows)), 1),
        mean_chance_lost=round(fmean(row.chance_lost for row in rows), 4),
        mean_points_lost=round(fmean(points), 1) if points else None,
        mistakes=marks.count("mistake"),
        blunders=marks.count("blunder"),
        costliest=sorted(filter(_cost, rows), key=_cost, reverse=True)[:_COSTLIEST],
    )


def _bounded_loss(row: MoveAnalysis) -> int:
    if MATE_VALUE not in (row.score, -row.played_score):
        return row.loss
    best, played = (min(max(it, -_FORCED), _FORCED) for it in (row.score, row.played_score))
    return best - played


def _cost(row: MoveAnalysis) -> float:
    """Go's score is only its chance to win on another scale."""
    return _bounded_loss(row) if row.points is None else row.chance_lost


def score_after(row: MoveAnalysis, game: AnyGame) -> tuple[int, int | None]:
    """The first player's score after the move, and the moves left of a forced win or loss."""
    mate = row.played_mate
    if mate and mate > 0:
        mate -= 1  # the move itself was one of the winner's
    if row.side == game.sides[0]:
        return row.played_score, mate
    return -row.played_score, mate and -mate


def chance_after(row: MoveAnalysis, game: AnyGame) -> float:
    """The first player's."""
    return row.chance if row.side == game.sides[0] else 1 - row.chance


def points_after(row: MoveAnalysis, game: AnyGame) -> float:
    """The first player's lead, in a row that has points."""
    assert row.points is not None
    lead = row.points if row.side == game.sides[0] else -row.points
    return lead or 0.0  # and never -0.0


def number_text(score: int | None, mate: int | None) -> str:
    if score is None:
        return ""
    if abs(score) == MATE_VALUE and not mate:  # the tables know the result, but not how soon
        return "wins" if score > 0 else "loses"
    return score_text(Score("mate", mate) if mate else Score("cp", score))


def loss_text(row: MoveAnalysis) -> str:
    if not row.loss:
        return ""
    if row.points is not None:
        return f"{row.chance_lost:.0%} and {row.points_lost} points"
    if row.score == MATE_VALUE:
        return "a win"
    return "the game" if row.played_score == -MATE_VALUE else f"{row.loss / 100:.2f}"
