"""A mate that is announced is true, and one that is called exact is the quickest."""

import functools
import importlib
import itertools
import random

import pytest

from anyply import Limits, Player, State
from support import ROOT, outside_program

# A token walks a random graph, and who cannot move it loses. A step that does not go down a level
# runs a clock, which draws the game and which the hash leaves out.
MAZE = """
import numpy as np
from anyply import LOSS, U64, Game

_rng = np.random.default_rng(5)
EXITS = np.array([_rng.choice(n // 12 * 12 + 12, 3, replace=False) for n in range(60)])
for n in range(24, 60):
    EXITS[n] = n // 12 * 12 - 4 + _rng.choice(16, 3, replace=False)

class Maze(Game):
    max_moves = 3
    max_depth = 40

    def start(self):
        return 59, 0, 0

    def moves(self, pos, out):
        for index in range(3):
            out[index] = EXITS[pos[0], index]
        return 0 if pos[0] % 7 == 0 else 3

    def play(self, pos, move):
        return move, 0 if move // 12 < pos[0] // 12 else pos[1] + 1, 1 - pos[2]

    def outcome(self, pos):
        return LOSS

    def hash(self, pos):
        return U64(2 * pos[0] + pos[2] + 1) * U64(0x2545F4914F6CDD1D)

    def drawn(self, pos):
        return pos[1] >= 5 and pos[0] % 7 != 0

    def reversible_plies(self, pos):
        return pos[1]
"""


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("bench_mates")


@functools.cache
def player(game, **options):
    return Player({"Game": game, "Seed": 1} | options, notify=pytest.fail)


def think(fen, moves="", **limits):
    engine = player("chess")
    return engine.think(State.start(engine.game, fen).after(moves), Limits(**limits))


@pytest.mark.parametrize("game", ["chess", "draughts"])
def test_go_mate_gives_the_quickest(bench, game):
    assert bench.wrong_mates(player(game), each=8, longest=3) == []


@pytest.mark.parametrize("game", ["chess", "draughts"])
def test_an_ordinary_search_announces_only_true_mates(bench, game):
    engine, exact = player(game), 0
    for state, length in bench.mate_problems(engine.game, each=8, longest=3):
        reports = []
        engine.think(state, Limits(nodes=30_000), on_report=reports.append)
        for report in reports:
            assert report.score.unit == "cp" or report.score.value >= length
            assert not report.is_exact or report.score == ("mate", length)
        exact += reports[-1].is_exact
    assert exact >= 16


@pytest.mark.parametrize("limits", [{"mate": 2}, {"mate": 4}, {"nodes": 500_000}])
def test_a_quicker_mate_that_pruning_hides_is_found(limits):
    player("chess").new_game()
    fen = "7n/1nB1k3/4pp2/1p6/2P4r/3p3r/3q2B1/1K6 b - - 2 80"
    report = think(fen, **limits)
    assert (report.score, report.is_exact) == (("mate", 2), True)
    assert State.start(player("chess").game, fen).move_text(report.move) == "h3h1"


def test_a_mate_in_the_table_does_not_outlast_the_fifty_move_rule():
    fen = "8/8/8/8/8/2K5/7R/k7 b - - {} 90"
    assert think(fen.format(0), nodes=200_000).score.unit == "mate"
    assert think(fen.format(97), nodes=20_000).score == ("cp", 0)


def test_a_mate_in_the_table_does_not_pass_through_a_third_repetition():
    engine = player("chess")
    state = State.start(engine.game, "k7/8/1K6/8/8/8/8/2R5 w").after("Rd1 Kb8 Rc1 Ka8 Rh1 Kb8")
    # After Rc1, Black's only move brings back the first position.
    limits = Limits(depth=9, searchmoves=(state.parse_move("Rc1"),))
    assert engine.think(State.start(engine.game, state.fen), limits).score == ("mate", 2)
    assert engine.think(state, limits).score == ("cp", 0)


def test_a_plug_in_with_a_hidden_clock_gets_true_mates(tmp_path):
    (tmp_path / "maze.py").write_text(MAZE)
    engine = player(str(tmp_path / "maze.py"), Techniques="reductions,futility")
    game = engine.game

    @functools.cache
    def value(pos):
        """100 less the plies to a win, or 0, or minus."""
        moves = [0] * 3
        if game.drawn(pos) or not game.moves(pos, moves):
            return 0 if game.drawn(pos) else -100
        best = max(-value(game.play(pos, int(move))) for move in moves)
        return best - (best > 0) + (best < 0)

    exact = 0
    for clock, room, side in itertools.product(range(5), range(60), range(2)):
        state, truth = State.start(game, f"{room} {clock} {side}"), value((room, clock, side))
        if not state.is_over:
            report = engine.think(state, Limits(depth=12))  # with what earlier searches left
            moves = (101 - abs(truth)) // 2 * (1 if truth > 0 else -1) if truth else 0
            if report.score.unit == "mate":
                assert moves and report.score.value / moves >= 1
            assert not report.is_exact or report.score.value == moves
            exact += report.is_exact
    assert exact > 100


@pytest.mark.parametrize("pieces", ["Q", "R", "BB"])
def test_a_bare_king_is_mated_and_the_mate_never_recedes(bench, pieces):
    engine = player("chess")
    start = bench.ending_start(engine.game, pieces, random.Random(2))
    with bench.Pipe([outside_program("stockfish")]) as defender:
        end, is_kept = bench.play_ending(engine, defender, start, 50_000)
    assert (end.result.winner, is_kept) == (0, True)


def test_the_score_against_a_bare_king_owes_nothing_to_the_evaluator():
    game = player("chess").game
    for fen, sign in ("8/8/8/4k3/8/8/8/KR6 w", 1), ("8/8/8/4k3/8/8/8/KR6 b", -1):
        (score,) = {
            game.adjusted_score(game.parse_position(fen), guess) for guess in (-300, 0, 900)
        }
        assert sign * score > 1000


def test_a_board_full_of_queens_is_searched():
    assert think("qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w", nodes=100_000).depth >= 2


def test_the_lines_of_a_halted_search_are_of_one_depth_and_best_first():
    engine = player("chess", MultiPV=4)
    for nodes in range(300, 6000, 450):
        engine.new_game()
        reports = []
        engine.think(State.start(engine.game), Limits(nodes=nodes), on_report=reports.append)
        values = [line.score.value for line in reports[-1].lines]
        assert values == sorted(values, reverse=True) and len(values) == 4
        assert (reports[-1].depth, reports[-1].lines) == (reports[-2].depth, reports[-2].lines)


def test_on_a_clock_a_mate_in_one_is_played_at_once_whatever_the_other_lines():
    engine = player("chess", MultiPV=3)
    state = State.start(engine.game).after("f3 e5 g4")
    report = engine.think(state, Limits(clock=10_000, depth=8))
    assert (report.score, len(report.lines)) == (("mate", 1), 3) and report.depth <= 2
    assert engine.think(state, Limits(depth=8)).depth == 8
