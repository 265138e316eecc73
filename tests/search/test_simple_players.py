"""Each simple player picks among the moves that its plain definition ranks first."""

import statistics

import pytest

from anyply.games.checks.conformance import random_states
from anyply.games.state import State
from anyply.search.limits import Limits
from anyply.search.player import Player


def real_moves(state):
    return [move for move in state.legal_moves if move != state.game.pass_move]


def replies(state):
    return [state.play(move) for move in state.legal_moves]


DEFINITIONS = {
    "greedy": lambda player, after: -player.evaluate(after),
    "mean": lambda player, after: statistics.mean(map(player.evaluate, replies(after))) // 1,
    "fewest-replies": lambda _, after: -len(real_moves(after)),
    "most-moves": lambda _, after: statistics.mean(len(real_moves(r)) for r in replies(after)),
}


@pytest.mark.parametrize("search", DEFINITIONS)
def test_the_choice_is_best_by_the_definition(search):
    player = Player({"Search": search, "Evaluator": "corners", "Seed": 1})
    for state in list(random_states(player.game, 1, seed=3))[:45:2]:
        merit = {move: DEFINITIONS[search](player, state.play(move)) for move in state.legal_moves}
        assert merit[player.think(state, Limits(depth=2)).move] == max(merit.values())


@pytest.mark.parametrize(
    ("fen", "choices"),
    [
        ("XX-OO---- X", {"c1"}),  # wins rather than blocks
        ("XX--O---- O", {"c1"}),  # blocks
        ("XO--X---O X", {"a2", "a3"}),  # forks
        ("XOXXOOOX- X", {"c3"}),  # a full board is no win
    ],
)
def test_tactical_climbs_its_ladder(fen, choices):
    player = Player({"Game": "tictactoe", "Search": "tactical", "Seed": 1})
    state = State.start(player.game, fen)
    assert {state.move_text(player.think(state).move) for _ in range(30)} == choices


@pytest.mark.parametrize("search", ["random", "greedy", "minimax", "mean", "most-moves"])
def test_ties_break_by_seed(search):
    def openings(seed):
        player = Player({"Search": search, "Evaluator": "corners", "Seed": seed})
        return [player.think(State.start(player.game), Limits(depth=2)).move for _ in range(40)]

    assert openings(5) == openings(5) != openings(6)
    assert openings(0) != openings(0)
    assert len(set(openings(5))) == 4
