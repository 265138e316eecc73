"""Alpha-beta against plain minimax and against the known theory of small games."""

import functools
import random

import pytest

from anyply.games.checks.conformance import random_states
from anyply.games.state import State
from anyply.search.limits import Limits
from anyply.search.player import Player
from anyply.search.scores import Score


@functools.cache
def player(**options):
    ready = Player({"Hash": 4, "Seed": 1} | options, notify=pytest.fail)
    ready.prepare()
    return ready


def think(engine, state, **limits):
    engine.new_game()
    return engine.think(state, Limits(**limits))


def othello_positions(step):
    game = player(Evaluator="corners").game
    return [state for state in random_states(game, 240, seed=2) if not state.is_over][::step]


def plain_minimax(engine, state, depth):
    """A sure result outranks any evaluation, and a pass costs no depth."""
    if state.is_over:
        margin = state.game.outcome(state.position)
        return (margin > 0) - (margin < 0), margin
    if depth == 0:
        return 0, engine.evaluate(state)
    left = depth if state.must_pass else depth - 1
    replies = [plain_minimax(engine, state.play(move), left) for move in state.legal_moves]
    return max((-rank, -value) for rank, value in replies)


def test_the_minimax_player_is_plain_minimax():
    oracle = player(Evaluator="corners", Search="minimax")
    for state in othello_positions(step=7):
        assert think(oracle, state, depth=3).score.value == plain_minimax(oracle, state, 3)[1]


@pytest.mark.parametrize("threads", [1, 2])
def test_alphabeta_scores_as_minimax_does(threads):
    oracle = player(Evaluator="corners", Search="minimax")
    engine = player(Evaluator="corners", Threads=threads)
    for index, state in enumerate(othello_positions(step=2)):
        depth = 1 + index % 5
        assert think(engine, state, depth=depth).score == think(oracle, state, depth=depth).score


def test_multipv_scores_each_move_as_minimax_does():
    oracle = player(Evaluator="corners", Search="minimax", MultiPV=64)
    engine = player(Evaluator="corners", MultiPV=3)
    for state in othello_positions(step=5):
        truth = think(oracle, state, depth=4).lines
        lines = think(engine, state, depth=4).lines
        assert [line.score for line in lines] == [line.score for line in truth[:3]]
        by_move = {line.moves[0]: line.score for line in truth}
        assert all(by_move[line.moves[0]] == line.score for line in lines)
        assert len({line.moves[0] for line in lines}) == len(lines)


def test_the_principal_variation_leads_to_its_score():
    engine = player(Evaluator="corners")
    for state in othello_positions(step=9):
        report, end = think(engine, state, depth=6), state
        for move in report.lines[0].moves:
            end = end.play(move)
        if not report.is_exact:
            value = end.game.outcome(end.position) if end.is_over else engine.evaluate(end)
            assert report.score.value == (value if end.side == state.side else -value)


def test_searchmoves_limits_the_choice():
    engine = player(Evaluator="corners")
    state = State.start(engine.game).after("f5 d6")
    for move in state.legal_moves:
        assert think(engine, state, depth=5, searchmoves=(move,)).move == move


@functools.cache
def tictactoe_theory():
    """For each reachable position: its state, and 100 less the plies to a win, or 0, or minus."""
    known = {}

    def solve(state):
        if state.key not in known:
            values = [-solve(state.play(move)) for move in state.legal_moves]
            best = max(values, default=0 if state.result and state.result.winner is None else -100)
            known[state.key] = state, best - (best > 0) + (best < 0) if values else best
        return known[state.key][1]

    solve(State.start(player(Game="tictactoe").game))
    return known


@pytest.mark.parametrize("search", ["alphabeta", "minimax"])
def test_tictactoe_keeps_the_best_result_and_the_quickest_win_everywhere(search):
    engine, theory = player(Game="tictactoe", Search=search), tictactoe_theory()
    for state, value in theory.values():
        if not state.is_over:
            report = engine.think(state, Limits(depth=9))  # with what earlier searches left
            best = max(-theory[state.play(move).key][1] for move in state.legal_moves)
            assert -theory[state.play(report.move).key][1] == best
            moves = (100 - abs(value) + 1) // 2 * (1 if value > 0 else -1)
            assert report.score == (Score("mate", moves) if value else Score("cp", 0))


@pytest.mark.parametrize("take", [1, 2, 3, 7, 30, 111, 499, 999, 1000])
def test_bachet_wins_every_won_position(take):
    engine = player(Game=f"bachet:stones=1000,take={take}")
    heaps = {*range(1, 40), 999, 1000, *random.Random(take).sample(range(1000), 2)}
    for stones in sorted(heaps):
        if stones % (take + 1):
            report = think(engine, State.start(engine.game, f"{stones} 1"), nodes=20_000_000)
            assert report.move == stones % (take + 1)
            assert report.score == Score("mate", stones // (take + 1) + 1)


def test_the_table_starts_afresh_when_its_ages_run_out():
    engine = player(Game="tictactoe")
    state = State.start(engine.game)
    first = think(engine, state, depth=4).nodes
    assert {think(engine, state, depth=4).nodes for _ in range(8300)} == {first}
