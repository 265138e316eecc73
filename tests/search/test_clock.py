import math

from hypothesis import given
from hypothesis import strategies as st

from anyply.search.limits import Limits
from anyply.search.time_management import allocate_time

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


def test_zero_is_a_limit_and_none_is_not():
    assert allocate_time(Limits(movetime=0), 30, 0.03).hard == 0
    assert allocate_time(Limits(depth=0), 30, 0.03).hard == math.inf
    assert 0.9 < allocate_time(Limits(), 30, 0.03).hard <= 1
