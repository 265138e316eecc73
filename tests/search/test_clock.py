import math

from hypothesis import given
from hypothesis import strategies as st

from anyply import Limits, Player, State
from anyply.search.control import Control
from anyply.search.time_management import allocate_time, patience

seconds = st.floats(-1, 10_000)


@given(seconds, seconds, st.none() | st.integers(-1, 100), st.integers(1, 100))
def test_a_move_never_gets_the_whole_clock(clock, increment, moves_to_go, planned):
    budget = allocate_time(
        Limits(clock=clock, increment=increment, moves_to_go=moves_to_go), planned, 0.03
    )
    assert 0 <= budget.soft <= budget.hard <= max(clock - 0.03, 0) * 0.75


def test_sudden_death_lasts_a_long_game_at_the_hard_limit():
    clock = 10.0
    for _ in range(500):
        clock -= allocate_time(Limits(clock=clock), 30, 0.03).hard
    assert clock > 0.029


def test_a_hard_move_gets_more_time_than_an_easy_one():
    usual = patience(best_share=0.6, stable_depths=3, drop=0)
    assert patience(0.3, 3, 0) > usual > patience(0.9, 3, 0)
    assert patience(0.6, 0, 0) > usual > patience(0.6, 8, 0)
    assert patience(0.6, 3, 0.2) > usual > patience(0.6, 3, -0.2)
    assert patience(1, 99, -1e6) > 0 and patience(0, 0, 1e6) < 3


class Spent(Control):
    """A clock that stands still, at so many soft budgets."""

    budget_used = 0.7


def test_a_forced_recapture_saves_time_that_even_shares_would_spend():
    state = State.start("chess").after("e2e4 d7d5 e4d5 d8d5 d1g4 d5d7 g4d7")
    limits = Limits(clock=10_000, depth=9)
    saving, even = Player("chess"), Player({"Game": "chess", "patience_percent": 0})
    assert even.think(state, limits, control=Spent()).depth == 9
    assert saving.think(state, limits, control=Spent()).depth < 9


def test_zero_is_a_limit_and_none_is_not():
    assert allocate_time(Limits(movetime=0), 30, 0.03).hard == 0
    assert allocate_time(Limits(depth=0), 30, 0.03).hard == math.inf
    assert 0.9 < allocate_time(Limits(), 30, 0.03).hard <= 1
