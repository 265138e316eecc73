"""A match resumes with more engines, and plays only what is missing."""

import collections
import json

import pytest
from arena_support import RANDOM, arguments, mock, stored
from hypothesis import given
from hypothesis import strategies as st

from anyply.tools.arena.schedule import MatchSchedule

A, B, C, D = "depth=1", "depth=2", RANDOM, "depth=9"


@given(st.booleans(), st.lists(st.tuples(st.integers(1, 2), st.integers(1, 7)), max_size=3))
def test_each_game_keeps_its_id_and_has_one(is_gauntlet, additions):
    schedule, known = MatchSchedule(2, is_gauntlet), {}
    for added, games in additions:
        known |= {game_id: schedule[game_id] for game_id in schedule.ids(games)}
        earlier = schedule.line_ups_after(max(known))
        before, schedule = schedule, MatchSchedule(schedule.engines + added, is_gauntlet, earlier)
        assert schedule.as_played(max(known)).engines == before.engines
        assert all(schedule[game_id] == fixture for game_id, fixture in known.items())
        for count in 3, 8:
            fixtures = {schedule[game_id] for game_id in schedule.ids(count)}
            met = collections.Counter(tuple(sorted(it.players)) for it in fixtures)
            assert met == dict.fromkeys(schedule.pairings, count)
            assert max(it.round for it in fixtures) == (count - 1) // 2


def results(out):
    pairings = json.loads(out)["pairings"]
    return {frozenset([it["name"], it["opponent"]]): (it["games"], it["draws"]) for it in pairings}


@pytest.mark.parametrize("more", [[], ["--gauntlet"]])
def test_the_old_games_stay_and_the_result_is_that_of_a_new_match(more, run, tmp_path):
    a, b, c, d = (f"name={depth} depth={depth}" for depth in (1, 2, 3, 9))
    out, before = tmp_path / "grown", {}
    for games, engines in (4, [a, b]), (4, [a, b, c]), (6, [a, d, b, c]), (6, [a, d, b, c]):
        flags = more if len(engines) > 2 else []
        code, grown, _ = run(*arguments(out, games, "--json", *flags, engines=engines))
        assert code == 0 and before.items() <= stored(out).items()
        before = stored(out)
    whole = run(*arguments(tmp_path / "whole", 6, "--json", *more, engines=engines))[1]
    assert results(grown) == results(whole)
    assert sorted(before.values()) == sorted(stored(tmp_path / "whole").values())
    assert len((out / "games.jsonl").read_text().splitlines()) == len(before) == max(before)


def test_the_first_engine_of_the_command_heads_the_result(run, tmp_path):
    run(*arguments(tmp_path, 2, engines=[A, B]))
    found = json.loads(run(*arguments(tmp_path, 2, "--json", engines=[D, A, B]))[1])
    assert (found["name"], found["total_games"]) == ("anyply depth=9", 6)


def test_an_added_engine_that_never_played_may_be_mended(run, tmp_path):
    run(*arguments(tmp_path, 2, engines=[A, B]))
    code, _, errors = run(*arguments(tmp_path, 2, engines=[A, B, f"{mock('none')} option.Hsah=1"]))
    assert code == 1 and "no option" in errors
    assert run("ratings", tmp_path)[1].startswith(run(*arguments(tmp_path, 2, engines=[A, B]))[1])
    assert run(*arguments(tmp_path, 2, engines=[A, B, C]))[0] == 0 and len(stored(tmp_path)) == 6


@pytest.mark.parametrize(
    ("engines", "cause"),
    [
        ([A, B], "the number of engines was 3 and is now 2"),
        ([A, "depth=3", C, D], "engine 2's depth was 2 and is now 3"),
        ([D, A, B, C], "engine 1's depth was 1 and is now 9"),
    ],
)
def test_no_engine_may_leave_or_change_and_a_gauntlet_keeps_its_first(
    engines, cause, run, tmp_path
):
    run(*arguments(tmp_path, 2, "--gauntlet", engines=[A, B, C]))
    code, _, errors = run(*arguments(tmp_path, 2, "--gauntlet", engines=engines))
    assert code == 1 and cause in errors and len(stored(tmp_path)) == 4
