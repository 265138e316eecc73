"""Othello's exact and selective endgame search against published scores and plain minimax."""

import functools
import random

import pytest

from anyply.games.checks.conformance import random_states
from anyply.games.othello.solver import stable_discs
from anyply.games.state import State
from anyply.search.limits import Limits
from anyply.search.player import Player
from anyply.search.scores import Score
from support import reference_data


def problems(name):
    for line in filter(None, reference_data(f"othello/{name}").read_text().splitlines()):
        fen, *answers = (part.strip() for part in line.split(";") if part.strip())
        pairs = (answer.split(":") for answer in answers)
        yield fen, {move.lower(): 100 * int(score) for move, score in pairs}


def empties(state):
    return state.fen.count("-")


def test_ffo_1_to_19_with_the_score_of_every_move():
    player = Player({"MultiPV": 64})
    for fen, published in problems("fforum-1-19.obf"):
        state = State.start(player.game, fen)
        report = player.think(state, Limits(depth=empties(state)))
        assert report.is_exact
        assert {
            state.move_text(line.moves[0]): line.score.value for line in report.lines
        } == published


@pytest.mark.parametrize("number", range(40, 45))
def test_ffo_40_to_44(number):
    fen, published = list(problems("fforum-40-59.obf"))[number - 40]
    player = Player()
    state = State.start(player.game, fen)
    report = player.think(state, Limits(depth=empties(state)))
    assert report.score.value == published[state.move_text(report.move)] == max(published.values())


@functools.cache
def late_positions():
    """With their scores by plain minimax."""
    oracle = Player({"Search": "minimax", "Evaluator": "corners"})
    states = random_states(oracle.game, 1500, seed=4)
    late = [state for state in states if empties(state) <= 10 and not state.is_over]
    assert any(state.must_pass for state in late)
    return [(state, oracle.think(state, Limits(depth=60)).score) for state in late]


@pytest.mark.parametrize("options", [{}, {"Evaluator": "corners"}, {"Threads": 2}])
def test_a_depth_of_the_empty_squares_is_exact(options):
    player = Player(options)
    for state, score in late_positions():
        report = player.think(state, Limits(depth=empties(state)))
        assert report.is_exact
        assert report.score == score
        end = state
        for move in report.lines[0].moves:
            end = end.play(move)
        sign = 1 if end.side == state.side else -1
        assert end.is_over and report.score == Score("cp", sign * end.game.outcome(end.position))


@pytest.mark.parametrize("options", [{}, {"Threads": 2}])
def test_a_selective_result_is_no_proof_and_misleads_none(options):
    """Every depth is searched by itself, so the exact one finds what the others left."""
    player = Player(options)
    for fen, published in problems("fforum-1-19.obf"):
        state = State.start(player.game, fen)
        for depth in range(empties(state) - 5, empties(state) + 1):
            report = player.think(state, Limits(depth=depth))
            assert report.is_exact == (depth == empties(state))
        assert report.score.value == published[state.move_text(report.move)]
        assert report.score.value == max(published.values())


@pytest.mark.parametrize("short_by", [1, 4])
def test_the_last_depths_before_the_end_see_the_final_margin(short_by):
    player = Player()
    for state, score in late_positions():
        if empties(state) > short_by:
            player.new_game()
            assert player.think(state, Limits(depth=empties(state) - short_by)).score == score


def test_lopsided_boards_are_solved_exactly():
    """Where stability cut-offs, passes and early ends are the rule."""
    player, oracle = Player(), Player({"Search": "minimax", "Evaluator": "corners"})
    rng = random.Random(5)
    for _ in range(300):
        share = rng.choice([0.03, 0.15, 0.85, 0.97])
        cells = ["X" if rng.random() < share else "O" for _ in range(64)]
        for square in rng.sample(range(64), rng.randint(1, 9)):
            cells[square] = "-"
        state = State.start(player.game, "".join(cells) + " X")
        if not state.is_over:
            limits = Limits(depth=60)
            assert player.think(state, limits).score == oracle.think(state, limits).score


def test_a_stable_disc_is_never_turned():
    game, stable, found = Player().game, 0, 0
    for state in random_states(game, 600, seed=6):
        black, white = game.planes(state.position)
        stable = stable if state.plies else 0
        assert black & stable == stable
        if ~(black | white):
            stable |= stable_discs(black, ~(black | white))
        found = max(found, int(stable).bit_count())
    assert found > 20


def test_under_a_clock_it_stops_once_the_game_is_solved():
    player = Player()
    state = next(s for s in random_states(player.game, 1, seed=7) if empties(s) == 14)
    assert player.think(state, Limits(clock=100_000)).is_exact
