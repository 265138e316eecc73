"""What the tables say, against published lengths, the rules, and a plain search."""

import random

import pytest
from table_support import assert_minimax_holds, random_ending, with_plies_left

from anyply import Player, State, load_game
from anyply.search.tables.layout import layouts
from anyply.search.tables.root import TableResult
from anyply.tools.tables import build_tables
from support import reference_data

GAMES = [
    ("chess", 3),
    ("draughts", 3),
    ("draughts:variant=english", 4),
    ("draughts:variant=russian", 4),
    ("draughts:variant=brazilian", 3),
]


def tables_in(folder, game):
    return Player({"Game": game, "Tables": folder, "Hash": 1}).lookups.tables


def test_the_longest_mates_are_the_published_ones(folder_of):
    longest = build_tables("chess", 3, folder_of("chess")).longest
    moves = {name: (plies + 1) // 2 for name, plies in longest.items()}
    assert moves == {"KvK": 0, "KQvK": 10, "KRvK": 16, "KBvK": 0, "KNvK": 0, "KPvK": 28}


def test_distances_to_mate_agree_with_gaviota(folder_of):
    """The folder is data/gaviota of python-chess's repository."""
    folder, gaviota = reference_data("gaviota"), pytest.importorskip("chess.gaviota")
    tables, rng = tables_in(folder_of("chess"), "chess"), random.Random(1)
    with gaviota.PythonTablebase() as peer:
        peer.add_directory(str(folder))
        for layout in layouts(load_game("chess"), 3) * 100:
            state = random_ending(layout, rng)
            outcome, plies = tables.result(state)
            assert outcome * (plies or 0) == peer.probe_dtm(gaviota.chess.Board(state.fen))


@pytest.mark.parametrize(("game", "pieces"), GAMES)
def test_a_result_is_the_best_of_its_moves_whatever_the_counts(folder_of, game, pieces):
    tables, rng = tables_in(folder_of(game, pieces), game), random.Random(1)
    all_layouts, outcomes = layouts(load_game(game), pieces), set()
    for _ in range(150):
        state = random_ending(rng.choice(all_layouts), rng)
        # The edge of a draw by rule is where a table is likeliest to be wrong.
        needs = tables.prober.probe(state.position).outcome_needs
        for plies in 999, needs, needs - 1:
            assert_minimax_holds(tables, worn := with_plies_left(state, max(plies, 1)))
            outcomes.add(tables.result(worn) and tables.result(worn).outcome)
    assert outcomes >= {-1, 0, 1}


def wins_within(state, plies, side):
    if state.result or not plies:
        return bool(state.result) and state.result.winner == side
    choose = any if state.side == side else all
    return choose(wins_within(state.play(move), plies - 1, side) for move in state.legal_moves)


@pytest.mark.parametrize(("game", "pieces"), GAMES)
def test_short_wins_agree_with_a_plain_search(folder_of, game, pieces):
    tables, rng = tables_in(folder_of(game, pieces), game), random.Random(2)
    all_layouts, checked = layouts(load_game(game), pieces), 0
    while checked < 5:
        state = random_ending(rng.choice(all_layouts), rng)
        result = tables.result(state)
        if result and result.plies in (2, 3):
            winner = state.side ^ (result.outcome < 0)
            assert wins_within(state, result.plies, winner), state.fen
            assert not wins_within(state, result.plies - 1, winner), state.fen
            checked += 1


@pytest.mark.parametrize(
    ("fen", "result"),
    [
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 1", TableResult(1, 1)),  # a mate on the last ply stands
        ("7k/8/5K2/8/8/8/8/R7 w - - 97 1", TableResult(1, 3)),
        ("7k/8/5K2/8/8/8/8/R7 w - - 98 1", TableResult(0)),
        ("8/8/8/8/8/k7/7P/K7 w - - 99 1", TableResult(1, 27)),  # the pawn's move restarts the count
        ("4k3/8/4K3/4P3/8/8/8/8 w - - 0 1", TableResult(1, 21)),
        ("4k3/8/4K3/4P3/8/8/8/8 w - - 99 1", TableResult(0)),
        ("8/8/8/8/8/8/8/R3K1k1 w Q - 0 1", TableResult(1, 7)),
        ("4k3/8/8/8/8/8/4P3/4K2R w - - 0 1", None),
    ],
)
def test_the_fifty_move_rule_and_castling_count(folder_of, fen, result):
    assert tables_in(folder_of("chess"), "chess").result(State.start("chess", fen)) == result


def test_castling_may_be_the_quickest_mate(folder_of):
    tables = tables_in(folder_of("chess"), "chess")
    with_right, without = (
        tables.result(State.start("chess", f"8/2k5/8/8/8/8/8/R3K3 w {rights} - 0 1"))
        for rights in "Q-"
    )
    assert with_right.plies < without.plies


def test_a_man_that_was_set_up_on_its_last_row_is_in_no_table(folder_of):
    tables = tables_in(folder_of("draughts"), "draughts")
    assert tables.result(State.start("draughts", "W:W1,K30:B45")) is None
