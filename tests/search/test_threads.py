"""Alpha-beta on several threads gives the answers of one."""

import threading

import pytest

from anyply import Limits, Player, State
from anyply.games.checks.conformance import random_states


def player(game, **options):
    ready = Player({"Game": game, "Hash": 4, "Threads": 3} | options, notify=pytest.fail)
    ready.prepare()
    return ready


def think_slowly(engine, state, limits):
    """After its first depth, the main thread waits until the threads that help it have ended."""
    depths, earlier = [], set(threading.enumerate())

    def listen(report):
        if not depths:
            for helper in set(threading.enumerate()) - earlier:
                helper.join()
        depths.append(report.depth)

    return engine.think(state, limits, on_report=listen), depths


def test_the_first_thread_to_finish_answers():
    state = State.start("othello").after("f5 d6 c3 d3")
    truth = player("othello", Evaluator="corners", Threads=1).think(state, Limits(depth=7))
    report, depths = think_slowly(player("othello", Evaluator="corners"), state, Limits(depth=7))
    assert (report.depth, report.score) == (7, truth.score)
    assert 6 not in depths
    assert len(state.line_text(report.lines[0].moves)) >= 7


def test_a_helper_cuts_no_further_lines_short():
    state = State.start("othello").after("f5 d6 c3 d3")
    options = {"Evaluator": "corners", "MultiPV": 3}
    truth = player("othello", Threads=1, **options).think(state, Limits(depth=4))
    report, _ = think_slowly(player("othello", **options), state, Limits(depth=4))
    assert [line.score for line in report.lines] == [line.score for line in truth.lines]


def test_threads_prove_what_one_thread_proves():
    one, three = player("tictactoe", Threads=1), player("tictactoe")
    for state in random_states(one.game, 150, seed=5):
        if not state.is_over:
            three.new_game()
            truth, report = one.think(state, Limits(depth=9)), three.think(state, Limits(depth=9))
            assert (report.score, report.is_exact) == (truth.score, True)


@pytest.mark.parametrize("game", ["chess", "draughts", "othello"])
@pytest.mark.parametrize("limits", [Limits(depth=7), Limits(nodes=20_000)], ids=["depth", "nodes"])
def test_each_line_is_legal_whichever_thread_found_it(game, limits):
    engine = player(game)
    for state in list(random_states(engine.game, 200, seed=3))[::10]:
        if not state.is_over:
            report = engine.think(state, limits)
            assert limits.depth in (None, report.depth) or report.is_exact
            for move in report.lines[0].moves:
                assert move in state.legal_moves
                state = state.play(move)
