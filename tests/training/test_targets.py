import numpy as np
import pytest

from anyply.games.records.record import Record
from anyply.games.registry import load_game
from anyply.games.state import State
from anyply.search.runner import BEST_PLAYED, QUIET
from anyply.search.scores import DECIDED, MATE
from anyply.tools.training.selfplay.games import Trajectories, from_records
from anyply.tools.training.selfplay.targets import HELD_OUT, Link, label
from support import OVER

MARGIN, BOTH = Link(True, 6400), QUIET + BEST_PLAYED


def trajectories(*games):
    scores, flags = np.array([row for game in games for row in game]).T
    nothing = np.zeros(len(scores))
    sides = np.arange(len(scores)) % 2
    return Trajectories(nothing, sides, nothing, scores, flags, np.array(list(map(len, games))))


def test_a_label_blends_the_search_with_the_next_target():
    fitted, _ = label(trajectories([(100, BOTH), (-200, BOTH), (DECIDED + 800, 0)]), 0, MARGIN, 0.5)
    assert fitted.labels.tolist() == [300, -500]


def test_nothing_is_carried_across_a_random_move_a_proof_or_the_end_of_a_game():
    first = [(100, QUIET), (-DECIDED - 200, BOTH), (900, QUIET)]
    fitted, _ = label(trajectories(first, [(50, BOTH), (0, 0)]), 0, MARGIN, 1)
    assert fitted.labels.tolist() == [100, -200, 900, 0]


def test_wins_count_as_one_and_unquiet_positions_only_pass_them_on():
    game = [(0, BOTH), (0, BEST_PLAYED), (100, BOTH), (-MATE, 0)]
    fitted, _ = label(trajectories(game), 0, Link(False, 100), 0.5)
    last = (np.tanh(1) + 1) / 2
    assert fitted.labels == pytest.approx([last / 4, last])


def test_whole_games_are_held_out():
    games = [[(number, QUIET)] * 2 for number in range(3)]
    fitted, held_out = label(trajectories(*games), HELD_OUT - 2, MARGIN, 0)
    assert (fitted.labels.tolist(), held_out.labels.tolist()) == ([0, 0, 2, 2], [1, 1])


def test_a_record_is_labelled_with_its_margin():
    game = load_game("othello")
    record = Record(State.start(game).after(OVER))
    fitted, _ = label(from_records([record]), 0, MARGIN, 1)
    assert fitted.labels.tolist() == [6400, -6400] * 4 + [6400]
    assert fitted.sides.tolist() == [0, 1] * 4 + [0]
