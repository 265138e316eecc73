import functools
import random

import pytest

from anyply import InputError, Limits, Player, State, load_game
from anyply.evaluators.registry import load_evaluator, shipped_path
from anyply.games.records.formats import read_records, write_records
from anyply.games.records.record import Record
from support import starting, talk

UNCOMPILED = {"ANYPLY_UNCOMPILED": "1"}
STEPS = [complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


def flips_by_move(size, own, other):
    """The rules in plain Python, on sets of squares that are complex numbers."""
    moves = {}
    for square in {complex(x, y) for x in range(size) for y in range(size)} - own - other:
        for step in STEPS:
            run = []
            while square + step * (len(run) + 1) in other:
                run.append(square + step * (len(run) + 1))
            if run and run[-1] + step in own:
                moves.setdefault(square, set()).update(run)
    return moves


@functools.cache
def minimax(size, own, other):
    if moves := flips_by_move(size, own, other):
        return max(-minimax(size, other - it, own | it | {move}) for move, it in moves.items())
    if flips_by_move(size, other, own):
        return -minimax(size, other, own)
    lead = len(own) - len(other)
    return lead + (size * size - len(own | other)) * ((lead > 0) - (lead < 0))


def discs(state):
    pieces = list(state.game.board.occupants(state.game.planes(state.position)))
    return [
        frozenset(complex(cell.column, cell.row) for cell, side, _ in pieces if side == owner)
        for owner in (state.side, 1 - state.side)
    ]


def random_game(size, rng):
    state = State.start(f"othello:size={size}")
    while not state.result:
        state = state.play(rng.choice(state.legal_moves))
    return state.history()


@pytest.mark.parametrize("size", [4, 6])
def test_random_games_follow_the_plain_rules(size):
    rng = random.Random(1)
    for *states, last in (random_game(size, rng) for _ in range(10)):
        for state in states:
            moves = flips_by_move(size, *discs(state))
            names = {f"{'abcdef'[int(it.real)]}{int(it.imag) + 1}" for it in moves}
            assert set(map(state.move_text, state.legal_moves)) == (names or {"pass"})
        assert last.game.outcome(last.position) == 100 * minimax(size, *discs(last))


def test_solving_4x4_agrees_with_plain_minimax():
    player, rng = Player("othello:size=4"), random.Random(1)
    for state in (state for _ in range(5) for state in random_game(4, rng)[:-1]):
        report = player.think(state, Limits(depth=16))
        assert report.is_exact and report.score.value == 100 * minimax(4, *discs(state))
    assert minimax(4, *discs(State.start(player.game))) == -10  # White wins 11-3, with two empty


def test_sizes_and_their_weights():
    assert load_game("othello:size=8").spec == "othello"
    with pytest.raises(InputError, match="8, 6, 4"):
        load_game("othello:size=10")
    small = load_game("othello:size=6")
    with pytest.raises(InputError, match="the weights are for othello, not"):
        load_evaluator(str(shipped_path(load_game("othello"), "regression")), small)


@pytest.mark.parametrize("suffix", [".ggf", ".jsonl"])
def test_records_name_the_size(tmp_path, suffix):
    states = [random_game(size, random.Random(1))[-1] for size in (6, 8, 4)]
    write_records(tmp_path / f"a{suffix}", map(Record, states))
    assert [(it.state, it.tags) for it in read_records(tmp_path / f"a{suffix}")] == [
        (state, {}) for state in states
    ]


def test_gtp_and_nboard():
    script = "boardsize 4 / gogui-rules_legal_moves / boardsize 5"
    lines = talk(script, "gtp", "--game=othello", env=UNCOMPILED)
    assert "= b1 a2 d3 c4" in map(str.lower, lines) and "? unacceptable size" in lines
    script = "nboard 2 / set depth 1 / set game (;GM[Othello]BO[4 -----O*--*O----- *]B[B1];) / go"
    assert "--game othello:size=4" in starting(talk(script, env=UNCOMPILED), "status error")[0]
    (move,) = starting(talk(script, "--game=othello:size=4", env=UNCOMPILED), "===")
    assert move[4:6] in ("A1", "C1", "A3")
