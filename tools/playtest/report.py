"""A playtest's findings: as fields, in words, and as a chart."""

import collections
import itertools
import statistics
from collections.abc import Iterator
from pathlib import Path

from ...base.errors import counted
from ...base.plots import Curve, save_plot
from ...base.results import Fields, Summary
from ...games.game import AnyGame
from .games import MAX_PLIES, GameSample, weaker_nodes
from .start import FirstMove, Solution

_SHOWN_MOVES = 10
_PLOTTED_POINTS = 100


class Thought(Fields):
    """The results of the playtest's player against a weaker one."""

    opponent_nodes: int  # 0 for random moves
    games: int
    score: float
    score_low: float
    score_high: float


class PlaytestResult(Summary):
    """docs/matches.md describes the keys."""

    game: str
    seed: int
    nodes: int
    games: int
    repeats: int
    first_score: float
    first_score_low: float
    first_score_high: float
    draws: float
    unfinished: int
    endings: dict[str, int]
    mean_plies: float
    least_plies: int
    most_plies: int
    mean_moves: float
    most_moves: int
    thought_wins: bool
    thought: list[Thought]
    first_moves: list[FirstMove]
    solved: Solution | None


def findings(
    game: AnyGame,
    seed: int,
    nodes: int,
    sample: GameSample,
    moves: list[FirstMove],
    solved: Solution | None,
) -> PlaytestResult:
    """The sample has at least one game."""
    first = sample.first_score(len(sample.lengths))
    against = [results.estimate for results in sample.against_weaker]
    result = PlaytestResult(
        game=game.spec,
        seed=seed,
        nodes=nodes,
        games=len(sample.records),
        repeats=first.games - len(sample.records),
        first_score=first.score,
        first_score_low=first.low,
        first_score_high=first.high,
        draws=sample.half_points.count(1) / first.games,
        unfinished=sample.unfinished,
        endings=dict(sample.endings.most_common()),
        mean_plies=statistics.fmean(sample.lengths),
        least_plies=min(sample.lengths),
        most_plies=max(sample.lengths),
        mean_moves=sample.choices.total() / sample.turns.total(),
        most_moves=sample.most_moves,
        thought_wins=sample.thought_wins,
        thought=[
            Thought(
                opponent_nodes=count,
                games=found.games,
                score=found.score,
                score_low=found.low,
                score_high=found.high,
            )
            for count, found in zip(weaker_nodes(nodes), against, strict=True)
            if found.games
        ],
        first_moves=moves,
        solved=solved,
    )
    return result.described("\n".join(_lines(result, game, sample.is_exhausted)))


def _lines(result: PlaytestResult, game: AnyGame, is_exhausted: bool) -> Iterator[str]:
    played = result.games + result.repeats
    repeats = f" and {counted(result.repeats, 'repeat')}" if result.repeats else ""
    games = f"{counted(result.games, 'distinct game')}{repeats}"
    ending = "; good play finds no more" if is_exhausted else ""
    yield f"{result.game}: {games}, at {result.nodes:,} nodes a move{ending}"
    low, high = result.first_score_low, result.first_score_high
    verdict = "no advantage is shown"
    if not low <= 0.5 <= high:
        verdict = f"{game.sides[0 if low > 0.5 else 1]} has the advantage"
    yield f"first player   scores {_interval(result.first_score, low, high)}: {verdict}"
    cut_off = f", with {counted(result.unfinished, 'game')} cut off at {MAX_PLIES:,} plies"
    yield f"draws          {result.draws:.1%}{cut_off if result.unfinished else ''}"
    if len(result.endings) > 1:
        shares = (f"{why} {count / played:.0%}" for why, count in result.endings.items())
        yield f"endings        {', '.join(itertools.islice(shares, _SHOWN_MOVES))}"
    span = f"from {result.least_plies} to {result.most_plies}"
    yield f"length         {result.mean_plies:.1f} plies on average, {span}"
    yield f"choices        {result.mean_moves:.1f} moves on average, at most {result.most_moves}"
    yield f"more thought   {'wins' if result.thought_wins else 'is not shown to win'}"
    for it in result.thought:
        opponent = f"{it.opponent_nodes:,} nodes" if it.opponent_nodes else "random moves"
        score = _interval(it.score, it.score_low, it.score_high)
        yield f"               scores {score} against {opponent}, in {counted(it.games, 'game')}"
    shown = [f"{it.move} {_value(it)}" for it in result.first_moves]
    if len(shown) > _SHOWN_MOVES:
        shown[_SHOWN_MOVES - 2 : -2] = ["..."]
    yield f"first moves    {', '.join(shown)}"
    if result.solved is None:
        yield "perfect play   not known"
    elif result.solved.winner is None:
        yield "perfect play   a draw"
    else:
        yield f"perfect play   {game.sides[result.solved.winner]} wins"


def _interval(score: float, low: float, high: float) -> str:
    return f"{score:.1%} (95%: {low:.1%} to {high:.1%})"


def _value(move: FirstMove) -> str:
    if move.proven:
        return {1: "wins", 0.5: "draws", 0: "loses"}[move.score]
    return f"{move.score:.0%}"


def draw_findings(path: Path, result: PlaytestResult, sample: GameSample) -> None:
    played = len(sample.lengths)
    counts = [*range(1, played, played // _PLOTTED_POINTS + 1), played]
    scores = [sample.first_score(count) for count in counts]
    band = [it.low for it in scores], [it.high for it in scores]
    draws = [sample.half_points[:count].count(1) / count for count in counts]
    lengths = collections.Counter(sample.lengths)
    plies = range(result.most_plies + 1)
    choices = [sample.choices[ply] / sample.turns[ply] for ply in plies[:-1]]
    thought = result.thought[::-1]
    against = Curve(
        f"{result.nodes:,} nodes",
        [it.opponent_nodes for it in thought],
        [it.score for it in thought],
        ([it.score_low for it in thought], [it.score_high for it in thought]),
    )
    panels = {
        "share": [
            Curve("first player's score", counts, [it.score for it in scores], band),
            Curve("draws", counts, draws),
        ],
        "games": [Curve("that end here", plies, [lengths[ply] for ply in plies])],
        "moves": [Curve("to choose from, on average", plies[:-1], choices)],
        "score": [against],
    }
    x_labels = ["games", "plies", "plies", "the opponent's nodes; 0 is random moves"]
    save_plot(path, panels, result.game, x_labels)
