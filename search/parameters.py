"""The search's margins, reductions and time plan. A game may have its own `search_tuning`."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from ..games.game import AnyGame
from ..jit.struct import Static, Struct


class SearchParameters(Struct):
    """The whole numbers are compiled in, unless an option sets any: then one compile serves all."""

    techniques: str = "quiescence"  # the game's own choice, as the option Techniques takes it
    bench_depth: int = 8

    # Margins, in hundredths. These defaults are for a `clear_lead` of 200, and scale with it.
    futility_margin: int = 80  # for each ply: more than a quiet move is likely to gain
    razoring_margin: int = 250  # for each ply: so far behind, only a capture can help
    see_margin: int = 70  # for each ply: the material that a move may give up
    delta_margin: int = 150  # what a capture may gain beyond its material
    null_move_margin: int = 160  # so far above beta, the null move's search is a ply shallower
    singular_margin: int = 2  # for each ply
    double_extension_margin: int = 25
    correction_margin: int = 1024  # bounds an entry of correction history
    hindsight_margin: int = 70  # a reduced move that lost so much is reduced by another ply
    worsening_margin: int = 28  # off the futility margin, after a move that lost ground
    deeper_margin: int = 30  # a reduced move that beats alpha by so much is extended
    aspiration_margin: int = 0  # half the first window around the last score; 0 for none
    widest_aspiration_margin: int = 3000  # beyond it, the window opens fully
    ordering_margin: int = 150  # in a shallow search's score, worth one step of `Game.priority`

    # The depths at which each technique applies.
    max_futility_depth: int = 7
    max_razoring_depth: int = 3
    min_null_move_depth: int = 3
    min_null_verification_depth: int = 12
    min_singular_depth: int = 6
    min_probcut_depth: int = 3
    min_reduction_depth: int = 3
    min_iir_depth: int = 4
    min_aspiration_depth: int = 5
    min_shallow_ordering_depth: int = 4
    min_shared_depth: int = 2  # of a node whose moves threads divide between them

    # Reductions.
    null_move_reduction: int = 4  # plies, and a third of the depth
    reduction_percent: int = 100  # scales the late-move reductions
    # `adaptive-reductions` add these, in hundredths of a ply.
    base_reduction: int = 70
    cut_node_reduction: int = 100
    worsening_reduction: int = 50
    table_capture_reduction: int = 100  # where the table's move is not quiet
    killer_reduction: int = -100
    shortfall_reduction: int = 50  # for each half of a `clear_lead` that alpha is out of reach
    history_per_ply: int = 8192  # so much history score takes a ply off a reduction
    late_move_count: int = 5  # and the square of the depth: later quiet moves are pruned
    full_quiescence_plies: int = 4  # then two captures for as many plies, and then one

    # With `continuation-history`, whose sparse entries must learn quickly.
    history_bonus: int = 400  # for each ply
    max_history_bonus: int = 2400
    fail_low_percent: int = 60  # of that bonus, for a move that no reply could refute
    bad_history: int = 2400  # for each ply: with `futility`, a move so far below 0 is pruned
    forcing_bonus: int = 8000  # with `capture-history`: in ordering, for a check or the like

    doubt_percent: int = 60  # of a position's correction, which widens its futility margin

    # ProbCut. benchmarks/fit_probcut.py can fit the coefficients of `probcut.error_terms`.
    probcut_percent: int = 120  # of a standard deviation
    probcut_gate_percent: int = 0  # with the evaluation nearer to beta, no cut is tried
    probcut_error: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    min_probcut_error: int = 0
    # The selective endgame search, for a game that knows its `plies_left`.
    selective_depths: int = 0  # so many depths before the exact one also search to the end
    confidence_percent: int = 50  # each after the first adds this to `probcut_percent`
    uncut_plies: int = 10  # they search so many last plies in full
    skipped_depths: int = 5  # deepening leaves out so many before them

    # A clock is spread over so many more moves, counting the board's pieces and empty cells.
    base_moves: float = 30.0
    moves_per_piece: float = 0.0
    moves_per_empty_cell: float = 0.0
    min_moves: int = 1
    patience_percent: int = 0  # scales `time_management.patience`; with 0, moves get even shares


# Beyond these, the search would divide by zero, recurse for ever or overflow a table.
_LIMITS = {
    **dict.fromkeys(("null_move_margin", "ordering_margin", "history_per_ply"), (1, 1_000_000)),
    **dict.fromkeys(("min_probcut_depth", "min_reduction_depth", "min_iir_depth"), (2, 1000)),
    **dict.fromkeys(("null_move_reduction", "min_moves"), (1, 1000)),
    "min_singular_depth": (3, 1000),
    "correction_margin": (4, 32_000),
    "max_history_bonus": (0, 8192),
    "fail_low_percent": (0, 200),
}


def limits_of(name: str) -> tuple[int, int]:
    """The least and the greatest value that an option may give a parameter."""
    may_be_negative = name.endswith("_reduction") or name.startswith(("base_moves", "moves_per"))
    usual = (1, 1000) if name.endswith("_depth") else (0, 100_000)
    return _LIMITS.get(name, (-1000, 1000) if may_be_negative else usual)


def parameters_for(game: AnyGame, changed: Mapping[str, float] | None = None) -> SearchParameters:
    values = {field.name: field.default for field in dataclasses.fields(SearchParameters)}
    for name, default in values.items():
        if name.endswith("_margin") and isinstance(default, int) and default:
            values[name] = max(default * int(game.clear_lead) // 200, 1)
    found: dict[str, Any] = {**values, **game.search_tuning, **(changed or {})}
    if not changed:
        found |= {name: Static(value) for name, value in found.items() if isinstance(value, int)}
    return SearchParameters(**found)
