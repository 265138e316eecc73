"""A match's result, as JSON fields and as text."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from ...base.errors import counted
from ...base.results import Fields, Summary
from .match import Match
from .ratings import Rating, fit_ratings
from .results import Results, Scoreboard
from .statistics import Sprt


class Figures(Fields):
    """One engine's figures. With no games, the measures are None."""

    name: str
    games: int
    wins: int
    draws: int
    losses: int
    pairs: list[int]
    distinct_pairs: int
    score: float
    score_low: float
    score_high: float
    elo: float
    error: float
    elo_low: float | None
    elo_high: float | None
    normalized_elo: float | None
    los: float
    seconds_per_move: float | None
    faults: dict[str, int]


class Pairing(Figures):
    opponent: str


class MatchResult(Summary, Figures):
    """The first engine's figures, then everyone's. docs/matches.md explains the keys."""

    game: str
    finished: bool
    verdict: str | None
    seed: int
    total_games: int
    distinct_games: int
    engines: list[Figures]
    pairings: list[Pairing]
    sprt: Fields  # only with an SPRT


def _figures(results: Results, rating: Rating | None = None) -> dict[str, Any]:
    found = results.estimate
    measures = {
        "score": found.score,
        "score_low": found.low,
        "score_high": found.high,
        "elo": found.elo,
        "error": found.error,
        "elo_low": found.elo_bounds[0],
        "elo_high": found.elo_bounds[1],
        "normalized_elo": found.normalized_elo,
        "los": found.los,
        "seconds_per_move": results.seconds / results.moves if results.moves else None,
    }
    if rating:
        elo, error = rating.elo, rating.error
        measures |= {"elo": elo, "error": error, "elo_low": elo - error, "elo_high": elo + error}
    return {
        "games": results.games,
        "wins": results.wins,
        "draws": results.draws,
        "losses": results.losses,
        "pairs": list(results.pairs),
        "distinct_pairs": results.distinct_pairs,
        **{
            name: round(it, 6) if results.games and it is not None and math.isfinite(it) else None
            for name, it in measures.items()
        },
        "faults": dict(results.faults),
    }


def summary(match: Match) -> MatchResult:
    board = match.board
    standings, names, sprt = board.standings, board.names, board.test
    ratings = fit_ratings(standings.pairings) if len(names) > 2 else {}
    engines = [
        Figures(name=name, **_figures(standings.totals[player], ratings.get(player)))
        for player, name in enumerate(names)
    ]
    fields = {
        "game": match.game.spec,
        **engines[board.first],
        "finished": match.is_finished,
        "verdict": board.verdict,
        "seed": match.settings.seed,
        "total_games": standings.games,
        "distinct_games": standings.distinct_games,
        "engines": engines,
        "pairings": [
            Pairing(
                name=names[one], opponent=names[other], **_figures(standings.against[one, other])
            )
            for one, other in board.schedule.pairings
        ],
    }
    if sprt:
        llr = sprt.llr(standings.totals[0].effective_pairs)
        fields["sprt"] = Fields(sprt._asdict(), llr=round(llr, 4), bounds=list(sprt.bounds))
    return MatchResult(fields).described("\n".join(result_lines(board)))


def status(match: Match) -> str:
    """For the progress bar or line."""
    results, sprt = match.standings.totals[match.board.first], match.settings.test
    found = results.estimate
    llr = f"  {_llr(sprt, results)}" if sprt else ""
    counts = f"+{results.wins} ={results.draws} -{results.losses}"
    if len(match.engines) > 2:  # a fit after each game would slow a quick match
        return f"{counts}  score {found.score:.1%}"
    return f"{counts}  Elo {found.elo:+.0f} +/- {found.error:.0f}{llr}"


def _llr(sprt: Sprt, results: Results) -> str:
    lower, upper = sprt.bounds
    return f"LLR {sprt.llr(results.effective_pairs):.2f} ({lower:.2f}, {upper:.2f})"


def result_lines(board: Scoreboard) -> Iterator[str]:
    standings, names = board.standings, board.names
    games = counted(standings.games, "game")
    yield f"{board.spec}: {games}, {standings.distinct_games:,} distinct"
    if not standings.games:
        return
    yield from _head_to_head(board) if len(names) == 2 else _crosstable(board)
    if repeated := standings.repeated_pairs:
        yield f"pairs that repeat an earlier one, and so narrow no interval: {repeated:,}"
    sides = zip(board.sides, standings.wins_by_side, strict=True)
    yield "wins by side: " + ", ".join(f"{side} {wins}" for side, wins in sides)
    totals = list(zip(names, standings.totals, strict=True))
    times = [f"{name} {1000 * it.seconds / it.moves:,.1f}" for name, it in totals if it.moves]
    if times:
        yield "ms a move: " + ", ".join(times)
    for name, results in totals:
        if results.faults:
            faults = ", ".join(f"{count} by {kind}" for kind, count in results.faults.most_common())
            yield f"{name} forfeited {faults}"


def _head_to_head(board: Scoreboard) -> Iterator[str]:
    results = board.standings.totals[0]
    found = results.estimate
    yield f"{' v '.join(board.names)}: {results}"
    interval = "{:+.1f} to {:+.1f}".format(*found.elo_bounds)
    yield f"Elo {found.elo:+.1f} (95%: {interval}), likelihood of superiority {found.los:.1%}"
    yield f"pairs that scored 0, 0.5, 1, 1.5, 2: {', '.join(map(str, results.pairs))}"
    if sprt := board.test:
        verdict = f"{board.verdict} accepted" if board.verdict in ("H0", "H1") else "undecided"
        test = f"SPRT, {sprt.model} Elo {sprt.elo0:g} v {sprt.elo1:g}"
        yield f"{test}: {_llr(sprt, results)}, {verdict}"
    if board.verdict in ("above", "below"):
        yield f"stopped: the interval lies {board.verdict} {board.score_to_clear:.1%}"


def _crosstable(board: Scoreboard) -> Iterator[str]:
    """Best first, and then any engine that has not played yet."""
    standings, names = board.standings, board.names
    ratings = fit_ratings(standings.pairings)
    order = sorted(ratings, key=lambda player: -ratings[player].elo)
    order += [player for player in range(len(names)) if player not in ratings]
    ranks = [str(rank) for rank in range(1, len(order) + 1)]
    rows = [["", "", "games", "score", "Elo", "+/-", *ranks]]
    for rank, player in zip(ranks, order, strict=True):
        results, figures = standings.totals[player], [".", ".", "."]
        if rating := ratings.get(player):
            figures = [f"{results.score:.1%}", f"{round(rating.elo):+}", f"{rating.error:.0f}"]
        met = [standings.against[player, other] for other in order]
        cells = [f"+{it.wins}={it.draws}-{it.losses}" if it.games else "." for it in met]
        rows.append([rank, names[player], str(results.games), *figures, *cells])
    yield from aligned(rows)


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table whose rows hold a rank, a name and figures."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [cell.rjust(width) for cell, width in zip(row, widths, strict=True)]
        yield "  ".join([cells[0], row[1].ljust(widths[1]), *cells[2:]])
