"""With endgame tables, an analysis is exact."""

from anyply import Player, State, analyse
from anyply.tools.analysis.moves import MATE_VALUE


def test_a_slow_win_is_no_mistake_and_a_lost_rook_is_a_blunder(folder_of):
    game = State.start("chess", "8/8/8/8/8/2k5/1R6/K7 w - - 0 1").after("Rb8 Kc4 Rb4+ Kxb4")
    rows = analyse(game, depth=1, options={"Tables": folder_of("chess")})
    assert all(row.exact for row in rows) and rows[0].mate == 16
    assert [row.mark for row in rows] == [None, None, "blunder", None]
    assert (rows[2].score, rows[2].played_score, rows[2].chance) == (MATE_VALUE, 0, 0.5)
    assert not analyse(game, depth=1)[0].exact


def test_each_row_of_a_draughts_ending_has_the_tables_results(folder_of):
    options = {"Tables": folder_of("draughts")}
    tables = Player({"Game": "draughts"} | options).lookups.tables
    game = State.start("draughts", "W:WK46,K50:B1").after("46-5 1-7 50-11 7x16")
    rows, history = analyse(game, depth=1, options=options), game.history()
    outcomes = [tables.result(state).outcome for state in history]
    for row, before, after in zip(rows, outcomes, outcomes[1:], strict=False):
        assert row.exact and (row.score, row.played_score) == (
            before * MATE_VALUE,
            -after * MATE_VALUE,
        )
    assert outcomes[0] == 1
