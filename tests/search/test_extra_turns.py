"""Every search against plain minimax, in games where a side may move again."""

import functools
import random

import numpy as np
import pytest

from anyply import LOSS, Game, Limits, Player, State, load_game
from support import ROOT

KALAH = str(ROOT / "examples" / "kalah.py")


class Heaps(Game):
    """Take one or two from a heap. Two from the first heap give an extra turn."""

    def start(self):
        return 5, 4, 0

    def moves(self, pos, out):
        count = 0
        for move in range(4):
            if pos[move // 2] > move % 2:
                out[count] = move
                count += 1
        return count

    def play(self, pos, move):
        taken, side = 1 + move % 2, pos[2] if move == 1 else 1 - pos[2]
        return pos[0] - taken * (move < 2), pos[1] - taken * (move >= 2), side

    def outcome(self, pos):
        return LOSS


def minimax(state, leaf, depth=1000):
    """The values of the moves. A win is 1,000,000 less its plies; `leaf` scores at depth 0."""

    @functools.cache
    def value(fen, depth):
        here = State.start(state.game, fen)
        if here.is_over:
            outcome = state.game.outcome(here.position)
            return outcome * 1_000_000 if abs(outcome) == 1 else outcome
        return max(values(here, depth).values()) if depth else leaf(here)

    def values(here, depth):
        found = {}
        for move in here.legal_moves:
            after = here.play(move)
            score = value(after.fen, depth - 1 if depth < 1000 else depth)
            score -= np.sign(score) * (abs(score) > 900_000)
            found[move] = score if after.side == here.side else -score
        return found

    return values(state, depth)


def kalah_endings(count):
    game, rng = load_game(KALAH), random.Random(1)
    while count:
        cells = [0] * 14
        for _ in range(7):
            cells[rng.choice([*range(6), *range(7, 13)])] += 1
        cells[6], cells[13] = rng.randrange(19, 23), rng.randrange(19, 23)
        state = State.start(game, f"{','.join(map(str, cells))} {count % 2}")
        if not state.is_over:
            count -= 1
            yield state


def test_alphabeta_solves_kalah_endings():
    player, extra_turns = Player({"Game": KALAH, "MultiPV": 6}), 0
    for state in kalah_endings(40):
        expected, report = minimax(state, None), player.think(state, Limits(depth=60))
        assert report.is_exact
        assert {line.moves[0]: line.score.value for line in report.lines} == expected
        extra_turns += state.play(report.move).side == state.side
    assert extra_turns >= 5


def test_mcts_proves_the_winner_of_kalah_endings():
    player = Player({"Game": KALAH, "Search": "mcts", "Seed": 1})
    for state in kalah_endings(40):
        expected, report = minimax(state, None), player.think(state, Limits(nodes=200_000))
        best = np.sign(max(expected.values()))
        assert np.sign(expected[report.move]) == best
        assert report.lines[0].win_rate == (1 + best) / 2


def test_mcts_takes_the_opening_extra_turn():
    """Pit 2 ends in the store, and is the known best first move of Kalah."""
    player = Player({"Game": KALAH, "Search": "mcts", "Seed": 1})
    report = player.think(State.start(KALAH), Limits(nodes=30_000))
    assert report.move == 2 and report.lines[0].win_rate > 0.5


@pytest.mark.parametrize(("search", "depth"), [("alphabeta", 2), ("minimax", 3), ("greedy", 1)])
def test_evaluations_keep_their_sign(search, depth, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    player = Player({"Game": KALAH, "Search": search, "Evaluator": "material", "MultiPV": 6})
    state, rng = State.start(KALAH), random.Random(3)
    for _ in range(8):
        player.new_game()
        lines = player.think(state, Limits(depth=depth)).lines
        found = {line.moves[0]: line.score.value for line in lines}
        assert found == minimax(state, player.evaluate, depth)
        state = state.play(rng.choice(state.legal_moves))


@pytest.mark.parametrize("search", ["alphabeta", "minimax"])
@pytest.mark.parametrize("techniques", ["none", "reductions futility singular-extension"])
def test_a_bitboard_game_gets_its_mates_right(search, techniques, monkeypatch):
    monkeypatch.setenv("ANYPLY_UNCOMPILED", "1")
    game, signs = Heaps(), set()
    player = Player({"Game": game, "Search": search, "Techniques": techniques})
    for first, second, side in np.ndindex(6, 3, 2):
        state = State.start(game, f"{first + 1} {second} {side}")
        expected, report = minimax(state, None), player.think(state, Limits(depth=20))
        best = max(expected.values())
        assert expected[report.move] == best
        assert report.score == ("mate", np.sign(best) * ((1_000_001 - abs(best)) // 2))
        signs.add(np.sign(best))
    assert signs == {-1, 1}
