"""Games in compiled code follow the same rules as `State` does."""

import numpy as np
import pytest

from anyply import State, load_game, selfplay
from anyply.search.runner import GameRunner, Seat, Terms


@pytest.mark.parametrize("fen", ["W:WK50,K49:BK1,K2", "W:WK46:BK15", "W:W31,32:B18,19"])
def test_the_runner_ends_games_as_the_rules_do(fen):
    game = load_game("draughts")
    runner = GameRunner.create(game)
    for seed in range(10):
        state = State.start(game, fen)
        runner.play([runner.seat(Seat())], Terms(1000), seed, state)
        for move in runner.moves[: runner.plies].tolist():
            assert state.result is None
            state = state.play(move)
        assert np.sign(runner.final_score()) == {0: 1, 1: -1, None: 0}[state.result.winner]


def illegal_games(spec, moves_of_games):
    count = 0
    for moves in moves_of_games:
        state = State.start(spec)
        while moves and moves[0] in state.legal_moves:
            state = state.play(moves.pop(0))
        count += bool(moves)
    return count


@pytest.mark.parametrize("rules", ["go:size=2", "go:size=3,suicide=true"])
def test_random_games_of_go_keep_superko_if_the_rules_do(rules):
    def games(spec):
        runner = GameRunner.create(load_game(spec))
        for seed in range(100):
            runner.play([runner.seat(Seat())], Terms(200), seed)
            yield runner.moves[: runner.plies].tolist()

    assert illegal_games(rules, games(rules)) == 0
    assert illegal_games(rules, games(f"{rules},superko=false")) > 0


def test_self_play_in_go_replays_under_the_default_rules():
    data = selfplay("go:size=3", games=200, nodes=10, seed=1, concurrency=1)
    games = (data.moves[data.game_ids == number].tolist() for number in range(data.games))
    assert data.games == 200 and illegal_games("go:size=3", games) == 0
