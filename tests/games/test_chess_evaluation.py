"""Evaluation features and known endings, against python-chess and endgame theory."""

import collections
import random

import pytest

from anyply import State, load_game
from anyply.evaluators.registry import load_evaluator
from anyply.games.chess.features import TABLES
from anyply.jit.call import Call
from support import Engine

chess = pytest.importorskip("chess")
GAME = load_game("chess")


def random_boards(count=150):
    rng, board = random.Random(1), chess.Board()
    for _ in range(count):
        for _ in range(7):
            board = chess.Board() if board.is_game_over() else board
            board.push(rng.choice(list(board.legal_moves)))
        yield board.copy(stack=False)


def features_of(board):
    """By table, each (owner, entry)."""
    pos, out = GAME.parse_position(board.fen()), [0] * GAME.max_features
    entries = [(name, entry) for name, size in TABLES.items() for entry in range(size)]
    found = collections.defaultdict(list)
    for code in out[: GAME.list_features(GAME.planes(pos), GAME.side(pos), out)]:
        name, entry = entries[code // 2]
        found[name].append((code % 2, entry))
    return {name: sorted(listed) for name, listed in found.items()}


def is_passed(board, square, colour):
    file, rank, way = chess.square_file(square), chess.square_rank(square), 1 if colour else -1
    return not any(
        abs(chess.square_file(other) - file) <= (owner != colour)
        and way * (chess.square_rank(other) - rank) > 0
        for owner in chess.COLORS
        for other in board.pieces(chess.PAWN, owner)
    )


def test_features_are_colour_symmetric_and_agree_with_python_chess():
    for board in random_boards():
        found = features_of(board)
        assert found == features_of(board.mirror())
        passers = [
            (colour != board.turn, chess.square_rank(square if colour else square ^ 56) - 1)
            for colour in chess.COLORS
            for square in board.pieces(chess.PAWN, colour)
            if is_passed(board, square, colour)
        ]
        assert [(owner, entry // 10) for owner, entry in found.get("passer", [])] == sorted(passers)
        pieces = chess.popcount(board.occupied & ~board.pawns & ~board.kings)
        assert len(found.get("mobility", [])) == pieces


@pytest.mark.parametrize(
    "fen",
    [
        "qqqqqqqk/qqqqqqqq/8/8/8/8/QQQQQQQQ/KQQQQQQQ w",
        "knnnnnbn/8/PPPPPPPP/8/8/pppppppp/8/KRRRRRBR w",
        "7k/8/8/8/8/8/8/K7 b",
    ],
)
def test_the_most_crowded_boards_fit_and_score_alike_compiled(fen):
    def score(evaluator, game, pos):
        return evaluator.evaluate(game, pos)

    pos, evaluator = GAME.parse_position(fen), load_evaluator("regression", GAME)
    call = Call(score, evaluator.for_thread(), GAME, pos)
    assert call.compile() and not call.failure
    assert call() == evaluator.evaluate(GAME, pos)


@pytest.mark.parametrize(
    ("fen", "verdict"),
    [
        ("8/8/8/4k3/8/8/8/KR6 w", "wins"),
        ("8/8/8/4k3/8/8/8/KBN5 w", "wins"),
        ("8/8/8/4k3/8/8/8/KNN5 w", "draws"),
        ("8/8/8/4k3/4b3/8/8/KR6 w", "draws"),
        ("8/8/8/4k3/4r3/8/8/KRB5 w", "draws"),
        ("7k/8/8/8/8/7P/8/KB6 w", "draws"),  # the bishop cannot reach h8
        ("7k/8/8/8/8/7P/8/K1B5 w", "as scored"),
        ("8/8/8/4k3/4r3/8/8/KQ6 w", "as scored"),
    ],
)
def test_known_endings(fen, verdict):
    for board in chess.Board(fen), chess.Board(fen).mirror():
        score = GAME.adjusted_score(GAME.parse_position(board.fen()), 400)
        assert verdict == ("wins" if score > 1000 else "draws" if score < 50 else "as scored")


@pytest.mark.parametrize(
    "fen",
    [
        *("8/8/8/4k3/8/8/8/KR6 w", "8/8/8/4k3/8/8/8/KBB5 w", "8/8/8/4k3/8/8/8/KBN5 w"),
        "7k/8/5K2/8/8/8/8/1BN5 w",  # in the corner that the bishop cannot reach
    ],
)
def test_a_lone_king_is_mated_in_time(fen):
    state, moves = State.start(GAME, fen), []
    with Engine("--game=chess") as engine:
        while not state.result:
            script = f"position fen {fen} moves {' '.join(moves)} / go nodes 50000"
            moves.append(engine.ask(script, "bestmove")[-1].split()[1])
            state = state.after(moves[-1:])
    assert state.result.winner == 0
